// Lines run through the centres of the voxels along all three axes. Those along x say which centres are
// inside. Each voxel takes its finish, and its distance from the surface, from the nearest crossing on any of
// its three lines: the distance is to the tangent plane there, so that the iso-surface is smooth and not
// terraced.
#include "geom/fields/voxelize.h"

#include "base/table.h"
#include "geom/exact/as_solid.h"

enum { HALF = 0x8000, STEPS_IN_A_VOXEL = 128, COLOR_LEVELS = 31 };

// What a voxel knows of one operand.
typedef struct Sighting {
    uint16_t closeness; // of the nearest crossing so far; 0 if there is none
    uint16_t distance;  // from the surface, where HALF is the whole band
    uint16_t label;
    bool inside;
} Sighting;

typedef struct Meeting {
    double t;
    double lean; // the cosine between the line and the normal
    bool entering;
    uint16_t label;
} Meeting;

typedef struct Scan {
    Voxelized *result;
    Table known; // finishes, by their bytes
    double spacing;
    // Of the operand in hand:
    const Operand *operand;
    Solid solid;
    Affine operand_from_shape;
    int first[3];
    Volume region; // has no samples
    Sighting *sightings;
    ARRAY(Meeting) meetings; // on the line in hand
} Scan;

// Colours are rounded, evenly in their square roots, so that even a whole rainbow fits in 16-bit labels.
static float round_color(double value) {
    const double root = floor(sqrt(scalar_clamp(value, 0, 1)) * COLOR_LEVELS + 0.5) / COLOR_LEVELS;
    return (float)(root * root);
}

static int label_of(Scan *scan, const SurfacePoint *point) {
    const Finish finish = {
        scan->operand->piece + point->piece,
        {round_color(point->color.x), round_color(point->color.y), round_color(point->color.z)}};
    int *label = table_slot(&scan->known, &finish, sizeof finish);
    if (*label == TABLE_ABSENT) {
        *label = (int)scan->result->finishes.count;
        ARRAY_PUSH(scan->result->finishes, finish);
    }
    return *label;
}

// On the line, t counts voxels from the centre of the first.
static void find_meetings(Scan *scan, const int voxel[3], int axis) {
    const Vec3 center = {voxel[0] + 0.5, voxel[1] + 0.5, voxel[2] + 0.5};
    const Vec3 along = vec3_unit_axis(axis);
    const Line line = {affine_point(&scan->operand_from_shape,
                                    vec3_add_scaled(scan->result->box.min, center, scan->spacing)),
                       affine_vector(&scan->operand_from_shape, vec3_scale(along, scan->spacing))};
    const Solid *solid = &scan->solid;
    Crossing crossings[32];
    scan->meetings.count = 0;
    for (size_t count = COUNT_OF(crossings); count == COUNT_OF(crossings);) {
        const double after = scan->meetings.count ? crossings[count - 1].t : -INFINITY;
        count = solid->type->cross(solid->data, &line, after, INFINITY, crossings, COUNT_OF(crossings));
        for (size_t i = 0; i < count; i++) {
            SurfacePoint point = {.color = {1, 1, 1}};
            solid->type->describe(solid->data, &line, &crossings[i], &point);
            const Vec3 normal = affine_normal(&scan->operand->shape_from_operand, point.normal);
            ARRAY_PUSH(scan->meetings, (Meeting){crossings[i].t, fabs(vec3_axis(normal, axis)),
                                                 crossings[i].entering, (uint16_t)label_of(scan, &point)});
        }
    }
}

static void sight_along(Scan *scan, Sighting *sighting, size_t stride, int axis) {
    // Any plane within the band meets one of the three axes within this distance.
    const double reach = VOXELIZE_BAND * sqrt(3);
    const Meeting *meetings = scan->meetings.items;
    const size_t count = scan->meetings.count;
    size_t passed = 0;
    for (int i = 0; count && i < scan->region.sides[axis]; i++, sighting += stride) {
        while (passed < count && meetings[passed].t <= i)
            passed++;
        if (axis == 0)
            sighting->inside = passed && meetings[passed - 1].entering;
        const bool behind =
            passed == count || (passed && i - meetings[passed - 1].t < meetings[passed].t - i);
        const Meeting *nearest = &meetings[passed - behind];
        const double gap = fabs(nearest->t - i);
        const uint16_t closeness = (uint16_t)scalar_max(UINT16_MAX - gap * STEPS_IN_A_VOXEL, 1);
        if (closeness <= sighting->closeness)
            continue;
        const double share = gap > reach ? 1 : scalar_min(gap * nearest->lean / VOXELIZE_BAND, 1);
        *sighting = (Sighting){closeness, (uint16_t)(share * (HALF - 1)), nearest->label, sighting->inside};
    }
}

static void sight_all(Scan *scan) {
    const int *sides = scan->region.sides;
    const size_t strides[] = {1, (size_t)sides[0], (size_t)sides[0] * (size_t)sides[1]};
    for (int axis = 0; axis < 3; axis++) {
        const int u = axis == 0, v = axis == 2 ? 1 : 2;
        for (int j = 0; j < sides[v]; j++) {
            for (int i = 0; i < sides[u]; i++) {
                int voxel[] = {scan->first[0], scan->first[1], scan->first[2]};
                voxel[u] += i;
                voxel[v] += j;
                find_meetings(scan, voxel, axis);
                sight_along(scan, scan->sightings + (size_t)i * strides[u] + (size_t)j * strides[v],
                            strides[axis], axis);
            }
        }
    }
}

static void merge(const Scan *scan) {
    Volume *volume = &scan->result->volume;
    const Sighting *sighting = scan->sightings;
    for (int z = 0; z < scan->region.sides[2]; z++) {
        for (int y = 0; y < scan->region.sides[1]; y++) {
            size_t index = volume_index(volume, scan->first[0], scan->first[1] + y, scan->first[2] + z);
            for (int x = 0; x < scan->region.sides[0]; x++, index++, sighting++) {
                if (!sighting->closeness)
                    continue;
                const int sample =
                    sighting->inside ? HALF + sighting->distance : HALF - 1 - sighting->distance;
                if (sighting->inside || sample > volume->samples[index])
                    scan->result->labels.samples[index] = sighting->label;
                if (sample > volume->samples[index])
                    volume->samples[index] = (uint16_t)sample;
            }
        }
    }
}

static void scan_operand(Scan *scan, const Operand *operand, const Solid *solid, Bounds bounds) {
    const Voxelized *result = scan->result;
    scan->operand = operand;
    scan->solid = *solid;
    affine_invert(&operand->shape_from_operand, &scan->operand_from_shape);
    for (int axis = 0; axis < 3; axis++) {
        const double origin = vec3_axis(result->box.min, axis), side = result->volume.sides[axis];
        const double low = (vec3_axis(bounds.min, axis) - origin) / scan->spacing - VOXELIZE_BAND;
        const double high = (vec3_axis(bounds.max, axis) - origin) / scan->spacing + VOXELIZE_BAND;
        scan->first[axis] = (int)scalar_clamp(low, 0, side);
        scan->region.sides[axis] = (int)scalar_clamp(ceil(high), 0, side) - scan->first[axis];
    }
    scan->sightings = memory_zeroed(volume_count(&scan->region), sizeof(Sighting));
    sight_all(scan);
    merge(scan);
    free(scan->sightings);
}

static void create_volumes(Voxelized *result, Bounds bounds, double spacing) {
    Volume volume = {.unit = 1.0 / UINT16_MAX};
    for (int axis = 0; axis < 3; axis++)
        volume.sides[axis] =
            (int)ceil(vec3_axis(bounds_size(bounds), axis) / spacing - 1e-4) + 2 * VOXELIZE_BAND;
    const Vec3 sides = {volume.sides[0], volume.sides[1], volume.sides[2]};
    result->box = bounds_around(bounds_center(bounds), vec3_scale(sides, spacing / 2));
    result->volume = result->labels = volume;
    result->volume.samples = memory_zeroed(volume_count(&volume), sizeof(uint16_t));
    result->labels.samples = memory_zeroed(volume_count(&volume), sizeof(uint16_t));
}

static Bounds placed_bounds(const Operand *operand, const Solid *solid) {
    return geometry_bounds(&(Geometry){.kind = GEOMETRY_SOLID, .solid = *solid},
                           &operand->shape_from_operand);
}

static bool open_solid(const Operand *operand, Solid *solid, Error *error) {
    if (!geometry_as_solid(operand->geometry, solid, error)) {
        *solid = (Solid){0};
        return false;
    }
    return bounds_is_empty(solid->bounds) || vec3_is_finite(bounds_size(solid->bounds)) ||
           error_input(error, "an endless solid cannot be made of voxels; intersect it with a box");
}

bool voxelize(const Operand *operands, size_t count, int resolution, Voxelized *result, Error *error) {
    Solid *solids = memory_zeroed(count, sizeof *solids);
    Bounds all = bounds_empty();
    bool sound = true;
    for (size_t i = 0; sound && i < count; i++) {
        sound = open_solid(&operands[i], &solids[i], error);
        if (sound)
            all = bounds_union(all, placed_bounds(&operands[i], &solids[i]));
    }
    Scan scan = {result, .spacing = vec3_largest(bounds_size(all)) / resolution};
    if (sound && scan.spacing > 0) {
        create_volumes(result, all, scan.spacing);
        for (size_t i = 0; i < count; i++) {
            const Bounds bounds = placed_bounds(&operands[i], &solids[i]);
            if (!bounds_is_empty(bounds))
                scan_operand(&scan, &operands[i], &solids[i], bounds);
        }
    }
    for (size_t i = 0; i < count && solids[i].type; i++)
        solids[i].type->release(solids[i].data);
    free(solids);
    free(scan.meetings.items);
    table_free(&scan.known);
    return sound &&
           (result->finishes.count <= UINT16_MAX + 1 ||
            error_input(error, "its parts have %zu colours in all, and voxels can keep %d; use fewer",
                        result->finishes.count, UINT16_MAX + 1));
}

void voxelized_free(Voxelized *result) {
    free(result->volume.samples);
    free(result->labels.samples);
    free(result->finishes.items);
    *result = (Voxelized){0};
}
