// Merges a hull's triangles into its true faces, so that subdivision sees a cube as six squares.
#include "geom/poly/hull.h"

#include "geom/poly/quickhull.h"
#include "geom/triangulate.h"

#include <string.h>

#define NONE UINT32_MAX

// Shares of the largest coordinate: how far a face may be from flat, and how thin the hull may be.
static const double COPLANAR = 2.5e-7, THINNEST = 2e-6;

typedef struct Merger {
    const Float3 *points;
    HullTriangles triangles;
    double tolerance;
    uint32_t *patch_of; // by triangle: the one that its patch grew from
    uint32_t *follower; // by point: the next one round the patch in hand, or NONE
    Indices patch;
    Faces faces;
} Merger;

typedef struct Seed {
    double area;
    uint32_t triangle;
} Seed;

static uint32_t *all_none(size_t count) {
    return memset(memory_zeroed(count, sizeof(uint32_t)), 0xff, count * sizeof(uint32_t));
}

static Vec3 corner_of(const Merger *merger, uint32_t triangle, int corner) {
    return vec3_from_float(merger->points[merger->triangles.items[triangle].corners[corner]]);
}

static Vec3 area_vector(const Merger *merger, uint32_t triangle) {
    const Vec3 first = corner_of(merger, triangle, 0);
    return vec3_cross(vec3_sub(corner_of(merger, triangle, 1), first),
                      vec3_sub(corner_of(merger, triangle, 2), first));
}

static int larger_first(const void *left, const void *right) {
    const Seed *a = left, *b = right;
    if (a->area != b->area)
        return a->area > b->area ? -1 : 1;
    return (a->triangle > b->triangle) - (a->triangle < b->triangle);
}

static void grow_patch(Merger *merger, uint32_t seed) {
    const Vec3 origin = corner_of(merger, seed, 0), normal = vec3_normalize(area_vector(merger, seed));
    merger->patch.count = 0;
    merger->patch_of[seed] = seed;
    ARRAY_PUSH(merger->patch, seed);
    for (size_t i = 0; i < 3 * merger->patch.count; i++) {
        const uint32_t other = merger->triangles.items[merger->patch.items[i / 3]].neighbours[i % 3];
        bool joins = merger->patch_of[other] == NONE && vec3_dot(area_vector(merger, other), normal) > 0;
        for (int corner = 0; joins && corner < 3; corner++)
            joins = fabs(vec3_dot(vec3_sub(corner_of(merger, other, corner), origin), normal)) <=
                    merger->tolerance;
        if (joins) {
            merger->patch_of[other] = seed;
            ARRAY_PUSH(merger->patch, other);
        }
    }
}

// Adds the patch's outline as a face, if it is one simple loop that is short enough to be a polygon.
static bool add_outline(Merger *merger, uint32_t seed) {
    uint32_t edge_count = 0, point = 0, size = 0;
    for (size_t i = 0; i < 3 * merger->patch.count; i++) {
        const HullTriangle *triangle = &merger->triangles.items[merger->patch.items[i / 3]];
        if (merger->patch_of[triangle->neighbours[i % 3]] != seed) {
            point = triangle->corners[i % 3];
            merger->follower[point] = triangle->corners[(i + 1) % 3];
            edge_count++;
        }
    }
    for (uint32_t next; (next = merger->follower[point]) != NONE; point = next, size++) {
        ARRAY_PUSH(merger->faces.corners, point);
        merger->follower[point] = NONE;
    }
    for (size_t i = 0; i < 3 * merger->patch.count; i++)
        merger->follower[merger->triangles.items[merger->patch.items[i / 3]].corners[i % 3]] = NONE;
    if (size != edge_count || size > TRIANGULATE_MAX_CORNERS) {
        merger->faces.corners.count -= size;
        return false;
    }
    ARRAY_PUSH(merger->faces.sizes, size);
    return true;
}

// Large triangles lead, since their planes suffer least from rounding.
static void merge_triangles(Merger *merger) {
    const size_t count = merger->triangles.count;
    Seed *seeds = memory_zeroed(count, sizeof *seeds);
    for (uint32_t i = 0; i < count; i++)
        seeds[i] = (Seed){vec3_length(area_vector(merger, i)), i};
    qsort(seeds, count, sizeof *seeds, larger_first);
    for (size_t i = 0; i < count; i++) {
        if (merger->patch_of[seeds[i].triangle] != NONE)
            continue;
        grow_patch(merger, seeds[i].triangle);
        if (add_outline(merger, seeds[i].triangle))
            continue;
        for (size_t k = 0; k < merger->patch.count; k++) {
            ARRAY_PUSH(merger->faces.sizes, 3);
            for (int corner = 0; corner < 3; corner++)
                ARRAY_PUSH(merger->faces.corners,
                           merger->triangles.items[merger->patch.items[k]].corners[corner]);
        }
    }
    free(seeds);
}

// A point that only two faces share lies along an edge, and is left out.
static bool write_polygons(const Merger *merger, size_t count, Polygons *polygons, Error *error) {
    uint32_t *uses = memory_zeroed(count, sizeof *uses), *places = all_none(count);
    const uint32_t *corners = merger->faces.corners.items;
    for (size_t i = 0; i < merger->faces.corners.count; i++)
        uses[corners[i]]++;
    for (size_t point = 0; point < count; point++) {
        if (uses[point] > 2) {
            places[point] = (uint32_t)polygons->positions.count;
            ARRAY_PUSH(polygons->positions, merger->points[point]);
        }
    }
    bool done = true;
    for (size_t face = 0; done && face < merger->faces.sizes.count; face++) {
        const size_t first = polygons->corners.count;
        for (const uint32_t *end = corners + merger->faces.sizes.items[face]; corners < end; corners++)
            if (places[*corners] != NONE)
                ARRAY_PUSH(polygons->corners, places[*corners]);
        if (polygons->corners.count < first + 3)
            polygons->corners.count = first;
        else
            done = polygons_add_face(polygons, polygons->corners.count - first, error);
    }
    free(uses);
    free(places);
    return done;
}

bool hull_build(const Vec3 *points, size_t count, Polygons *polygons, Error *error) {
    Float3 *rounded = memory_zeroed(count, sizeof *rounded);
    double reach = 0;
    for (size_t i = 0; i < count; i++) {
        rounded[i] = vec3_to_float(points[i]);
        reach = scalar_max(reach, vec3_largest(vec3_abs(points[i])));
    }
    Merger merger = {rounded, .tolerance = COPLANAR * reach};
    bool done =
        quickhull(rounded, (uint32_t)count, THINNEST * reach, &merger.triangles) ||
        error_input(error, "the points lie in one plane, so they enclose nothing; add one off that plane");
    if (done) {
        merger.patch_of = all_none(merger.triangles.count);
        merger.follower = all_none(count);
        merge_triangles(&merger);
        done = write_polygons(&merger, count, polygons, error);
    }
    free(rounded);
    free(merger.triangles.items);
    free(merger.patch_of);
    free(merger.follower);
    free(merger.patch.items);
    faces_free(&merger.faces);
    return done;
}
