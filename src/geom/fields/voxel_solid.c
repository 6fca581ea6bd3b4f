// A line walks the octree from front to back, and opens only the nodes whose range spans the threshold.
// In a smooth solid the samples are blended trilinearly, which along a line through one cell is a cubic.
#include "geom/fields/voxel_solid.h"

#include "geom/fields/bernstein.h"
#include "geom/fields/crossings.h"
#include "geom/fields/octree.h"
#include "geom/fields/ramp.h"
#include "geom/uv.h"

// A crossing's face is one of these, plus the axis if it is flat.
enum { FACE_FLAT = 0, FACE_CUT = 4, FACE_SMOOTH = 8, FACE_AXIS = 3 };

typedef struct VoxelSolid {
    Octree octree, labels;
    Grid grid;
    double level;   // samples above it are solid
    Bounds cutaway; // in the grid's units
    double offset, unit;
    List ramp;
    bool color_all;
    Finish *finishes;
} VoxelSolid;

static Filling range_filling(const VoxelSolid *solid, double low, double high) {
    return low > solid->level ? FILLING_FULL : high <= solid->level ? FILLING_EMPTY : FILLING_MIXED;
}

static Filling voxel_filling(const VoxelSolid *solid, const double corners[8]) {
    double low = corners[0], high = corners[0];
    for (int i = 1; solid->octree.overlap && i < 8; i++) {
        low = scalar_min(low, corners[i]);
        high = scalar_max(high, corners[i]);
    }
    return range_filling(solid, low, high);
}

typedef struct Walk {
    const VoxelSolid *solid;
    GridLine line;
    Transit cut;
    int cut_faces_passed; // 1 inside the cutaway
    double next_cut_face; // infinite if there is none
    bool filled;          // before the cutaway is taken out
    Crossings crossings;
} Walk;

static void pass_cut_face(Walk *walk) {
    const bool leaving = walk->cut_faces_passed++;
    crossings_note(&walk->crossings, leaving ? walk->cut.to : walk->cut.from, leaving && walk->filled,
                   FACE_CUT + (uint64_t)(leaving ? walk->cut.to_axis : walk->cut.from_axis));
    walk->next_cut_face = leaving ? INFINITY : walk->cut.to;
}

static void pass_cut_faces_before(Walk *walk, double t) {
    while (walk->next_cut_face < t)
        pass_cut_face(walk);
}

static void note(Walk *walk, double t, bool filled, uint64_t face) {
    pass_cut_faces_before(walk, t);
    // Where a face of the cutaway is flush with a voxel's, the crossing is the cutaway's.
    if (walk->next_cut_face == t && walk->cut_faces_passed == 0)
        pass_cut_face(walk);
    walk->filled = filled;
    crossings_note(&walk->crossings, t, filled && walk->cut_faces_passed != 1, face);
}

// Everything before t must have been noted.
static bool is_complete(Walk *walk, double t) {
    pass_cut_faces_before(walk, t);
    return crossings_complete(&walk->crossings, t);
}

// The Bernstein coefficients are the means of the blend at the corners of the box that the stretch spans.
static void walk_smooth_voxel(Walk *walk, const Stretch *stretch, double corners[8]) {
    for (int axis = 0; axis < 3; axis++) {
        const double origin = walk->line.origin[axis] - stretch->cell.corner[axis];
        const double start = scalar_clamp(origin + stretch->from * walk->line.direction[axis], 0, 1);
        const double end = scalar_clamp(origin + stretch->to * walk->line.direction[axis], 0, 1);
        for (int i = 0, bit = 1 << axis; i < 8; i++) {
            if (i & bit)
                continue;
            const double low = corners[i], high = corners[i | bit];
            corners[i] = scalar_lerp(low, high, start);
            corners[i | bit] = scalar_lerp(low, high, end);
        }
    }
    const double level = walk->solid->level;
    const double cubic[] = {corners[0] - level, (corners[1] + corners[2] + corners[4]) / 3 - level,
                            (corners[3] + corners[5] + corners[6]) / 3 - level, corners[7] - level};
    double places[3];
    const int count = bernstein_sign_changes(cubic, 3, places);
    note(walk, stretch->from, cubic[0] > 0, FACE_SMOOTH);
    for (int i = 0; i < count; i++)
        note(walk, scalar_min(scalar_lerp(stretch->from, stretch->to, places[i]), stretch->to), !walk->filled,
             FACE_SMOOTH);
}

static void note_uniform(Walk *walk, const Stretch *stretch, Filling filling) {
    if ((filling == FILLING_FULL) != walk->filled)
        note(walk, stretch->from, filling == FILLING_FULL,
             walk->solid->octree.overlap ? FACE_SMOOTH : FACE_FLAT + (uint64_t)stretch->axis);
}

static void walk_voxel(Walk *walk, const OctreeNode *brick, const Stretch *stretch) {
    double corners[8] = {0};
    octree_corners(&walk->solid->octree, brick, stretch->cell.corner, corners);
    const Filling filling = voxel_filling(walk->solid, corners);
    if (filling == FILLING_MIXED)
        walk_smooth_voxel(walk, stretch, corners);
    else
        note_uniform(walk, stretch, filling);
}

// Steps from voxel to voxel, which costs less than halving twice more.
static void walk_brick(Walk *walk, const OctreeNode *brick, const Stretch *whole) {
    const double start = scalar_max(whole->from, walk->crossings.after);
    Stretch part = {whole->cell, whole->from, .axis = whole->axis};
    double planes[3][BRICK_SIZE]; // in the order that they are met
    int passed[3] = {0, 0, 0}, step[3];
    for (int axis = 0; axis < 3; axis++) {
        const bool backward = walk->line.backward >> axis & 1;
        const int entry = whole->cell.corner[axis] + backward * BRICK_SIZE;
        step[axis] = backward ? -1 : 1;
        for (int i = 0; i < BRICK_SIZE - 1; i++) {
            planes[axis][i] = grid_line_meets(&walk->line, axis, entry + (i + 1) * step[axis]);
            passed[axis] += planes[axis][i] <= start;
        }
        planes[axis][BRICK_SIZE - 1] = INFINITY;
        part.cell.corner[axis] = entry - backward + passed[axis] * step[axis];
        if (passed[axis])
            part.from = scalar_max(part.from, planes[axis][passed[axis] - 1]);
    }
    for (;;) {
        int axis = planes[1][passed[1]] < planes[0][passed[0]];
        axis = planes[2][passed[2]] < planes[axis][passed[axis]] ? 2 : axis;
        part.to = scalar_min(planes[axis][passed[axis]], whole->to);
        if (part.to > part.from)
            walk_voxel(walk, brick, &part);
        if (!(part.to < whole->to) || is_complete(walk, part.to))
            return;
        part.from = part.to;
        part.axis = axis;
        part.cell.corner[axis] += step[axis];
        passed[axis]++;
    }
}

static void walk_node(Walk *walk, const OctreeNode *node, const Stretch *stretch) {
    const bool cut_out = stretch->from > walk->cut.from && stretch->to < walk->cut.to;
    const Filling filling = cut_out ? FILLING_EMPTY : range_filling(walk->solid, node->low, node->high);
    if (filling != FILLING_MIXED) {
        note_uniform(walk, stretch, filling);
    } else if (stretch->cell.size == BRICK_SIZE) {
        walk_brick(walk, node, stretch);
    } else {
        const OctreeNode *children = &walk->solid->octree.nodes.items[node->first];
        Stretch parts[4];
        const int count = stretch_split(&walk->line, stretch, walk->crossings.after, parts);
        for (int i = 0; i < count && !is_complete(walk, parts[i].from); i++)
            walk_node(walk, &children[parts[i].octant], &parts[i]);
    }
}

static size_t cross(const void *data, const Line *line, double after, double before, Crossing *crossings,
                    size_t room) {
    const VoxelSolid *solid = data;
    Walk walk = {solid, grid_line(&solid->grid, line), .crossings = {after, before, crossings, room}};
    Transit box;
    if (!grid_line_clip(&walk.line, solid->grid.domain, &box) || box.to <= after || box.from > before)
        return 0;
    if (bounds_is_empty(solid->cutaway) || !grid_line_clip(&walk.line, solid->cutaway, &walk.cut))
        walk.cut = (Transit){INFINITY, INFINITY};
    walk.next_cut_face = walk.cut.from;
    const Stretch whole = {{.size = solid->grid.size}, box.from, box.to, box.from_axis};
    walk_node(&walk, &solid->octree.root, &whole);
    if (!is_complete(&walk, box.to))
        note(&walk, box.to, false, FACE_FLAT + (uint64_t)box.to_axis);
    // Where a smooth solid reaches the side of the volume, it is capped.
    if (walk.crossings.count && crossings[0].t == box.from && crossings[0].face == FACE_SMOOTH)
        crossings[0].face = FACE_FLAT + (uint64_t)box.from_axis;
    return walk.crossings.count;
}

// The way that the samples fall, in the shape's space, by differences over `reach` voxels each way.
static Vec3 downhill(const VoxelSolid *solid, Vec3 position, double reach) {
    double fall[3];
    for (int axis = 0; axis < 3; axis++)
        fall[axis] = (octree_sample(&solid->octree, vec3_add_scaled(position, vec3_unit_axis(axis), -reach)) -
                      octree_sample(&solid->octree, vec3_add_scaled(position, vec3_unit_axis(axis), reach))) /
                     vec3_axis(solid->grid.spacing, axis);
    return (Vec3){fall[0], fall[1], fall[2]};
}

static void describe(const void *data, const Line *line, const Crossing *crossing, SurfacePoint *point) {
    const double nudge = 1e-5; // into the voxel that the face belongs to
    const VoxelSolid *solid = data;
    Vec3 position = grid_from_shape(&solid->grid, line_at(line, crossing->t));
    if (crossing->face == FACE_SMOOTH) {
        point->normal = crossing_normal(line, crossing, downhill(solid, position, nudge));
        // The true normal jumps from cell to cell, and wider differences don't.
        const Vec3 blended = downhill(solid, position, 1);
        if (vec3_dot(blended, point->normal) > 0)
            point->shading_normal = blended;
    } else {
        const int axis = (int)(crossing->face & FACE_AXIS);
        const bool upward = (vec3_axis(line->direction, axis) > 0) != crossing->entering;
        point->normal = vec3_scale(vec3_unit_axis(axis), upward ? 1 : -1);
        position = vec3_add_scaled(position, point->normal, -nudge);
    }
    point->uv = uv_in_box(solid->grid.domain, position, point->normal);
    if (solid->color_all || crossing->face & FACE_CUT)
        point->color =
            ramp_color(solid->ramp, solid->offset + solid->unit * octree_sample(&solid->octree, position));
    if (solid->finishes) {
        const Vec3 voxel = vec3_sub(position, solid->grid.domain.min);
        const Finish *finish = &solid->finishes[(size_t)octree_sample(&solid->labels, voxel)];
        point->piece = finish->piece;
        point->color = vec3_mul(point->color, vec3_from_float(finish->color));
    }
}

static Filling filling_of(const void *data, const Cell *cell) {
    const VoxelSolid *solid = data;
    const Bounds box = bounds_overlap(cell_bounds(cell), solid->grid.domain), cut = solid->cutaway;
    if (vec3_largest(vec3_max(vec3_sub(cut.min, box.min), vec3_sub(box.max, cut.max))) <= 0)
        return FILLING_EMPTY;
    const OctreeNode *node = octree_find(&solid->octree, cell);
    Filling filling = range_filling(solid, node->low, node->high);
    if (cell->size == 1) {
        double corners[8] = {0};
        octree_corners(&solid->octree, node, cell->corner, corners);
        filling = voxel_filling(solid, corners);
    }
    // The cutaway can move the furthest point only by taking a corner.
    for (int corner = 0; filling == FILLING_FULL && corner < 8; corner++) {
        const Vec3 point = bounds_corner(box, corner);
        if (vec3_largest(vec3_max(vec3_sub(cut.min, point), vec3_sub(point, cut.max))) <= 0)
            filling = FILLING_MIXED;
    }
    return filling;
}

static Bounds bounds(const void *data, const Affine *transform) {
    return grid_filled_bounds(&((const VoxelSolid *)data)->grid, 1, filling_of, data, transform);
}

static void release(void *data) {
    VoxelSolid *solid = data;
    octree_free(&solid->octree);
    octree_free(&solid->labels);
    free((void *)solid->ramp.items);
    free(solid->finishes);
    free(solid);
}

static const SolidType SOLID = {.cross = cross, .describe = describe, .bounds = bounds, .release = release};

// A plane that rounding has left a hair from a voxel's face would leave a skin there.
static double snap(double plane) {
    const double nearest = floor(2 * plane + 0.5) / 2;
    return fabs(plane - nearest) < 1e-4 ? nearest : plane;
}

static Vec3 snapped_to_grid(const Grid *grid, Vec3 point) {
    point = grid_from_shape(grid, point);
    return (Vec3){snap(point.x), snap(point.y), snap(point.z)};
}

static Grid grid_over(const VoxelInput *input, int size) {
    const int *sides = input->volume->sides;
    const Vec3 extent = bounds_size(input->box), margin = vec3_all(input->smooth ? 0.5 : 0);
    const Vec3 spacing = {extent.x / sides[0], extent.y / sides[1], extent.z / sides[2]};
    return (Grid){vec3_sub(input->box.min, vec3_mul(margin, spacing)),
                  spacing,
                  size,
                  {margin, vec3_add(margin, (Vec3){sides[0], sides[1], sides[2]})}};
}

void voxel_solid_build(const VoxelInput *input, Geometry *geometry) {
    const Volume *volume = input->volume;
    VoxelSolid *solid = memory_zeroed(1, sizeof *solid);
    *solid = (VoxelSolid){octree_build(volume, input->smooth), .cutaway = bounds_empty(),
                          .offset = volume->offset, .unit = volume->unit, .color_all = input->color_all};
    solid->grid = grid_over(input, solid->octree.size);
    if (!bounds_is_empty(input->cutaway))
        solid->cutaway = (Bounds){snapped_to_grid(&solid->grid, input->cutaway.min),
                                  snapped_to_grid(&solid->grid, input->cutaway.max)};

    const OctreeNode root = solid->octree.root;
    const double halfway = scalar_max((root.low + root.high) / 2.0, 0.5);
    const double threshold =
        isnan(input->threshold) ? halfway : (input->threshold - volume->offset) / volume->unit;
    // Just below, so that a sample that equals the threshold is solid and no region lies in the surface.
    solid->level = threshold - 1e-6;
    const RampStop greys[] = {
        {volume->offset + volume->unit * threshold, vec3_all(0.05)},
        {volume->offset + volume->unit * scalar_max(root.high, threshold), vec3_all(1)}};
    solid->ramp =
        ramp_copy(input->ramp.count || input->labels ? input->ramp : (List){greys, COUNT_OF(greys)});
    if (input->labels) {
        solid->labels = octree_build(input->labels, false);
        solid->finishes = memory_copy(input->finishes.items, input->finishes.count, sizeof(Finish));
    }
    const Affine identity = affine_identity();
    const Bounds filled = bounds(solid, &identity);
    if (bounds_is_empty(filled))
        release(solid);
    else
        *geometry = (Geometry){.kind = GEOMETRY_SOLID, .solid = {&SOLID, solid, filled, .closed = true}};
}
