#include "accel/part.h"

#include "accel/leaf.h"
#include "base/memory.h"

enum { ITEMS_PER_TASK = 1 << 15 };

// A refitted tree gives way to a new one when rays would visit about this many times as much of it.
static const double MOST_SLACKENING = 1.4;

typedef struct Boxing {
    const Part *part;
    Accelerator accelerator;
    BvhItem *items;
    Bounds *bounds; // one for each task
} Boxing;

static Bounds ball_bounds(const Part *part, size_t vertex, Phase phase) {
    return bounds_around(vec3_from_float(part_position_at(part, vertex, phase)),
                         vec3_all(part_radius_at(part, vertex, phase)));
}

static inline void triangle_of(const Part *part, uint32_t id, uint32_t frame, Float3 corners[3]) {
    const Float3 *positions = part->positions + frame * part->set_size;
#pragma GCC unroll 3
    for (size_t corner = 0; corner < 3; corner++)
        corners[corner] = positions[part->corners[3 * (size_t)id + corner]];
}

static BvhItem round_item(const Part *part, uint32_t id, uint32_t frame) {
    const Phase phase = {frame, 0};
    if (part->kind == PART_SPHERES)
        return leaf_box_item(id, BVH_SPHERES, ball_bounds(part, id, phase));
    return leaf_box_item(id, BVH_CURVES,
                         bounds_union(ball_bounds(part, part->corners[id], phase),
                                      ball_bounds(part, part->corners[id] + 1, phase)));
}

static inline BvhItem item_of(const Part *part, uint32_t id, uint32_t frame) {
    if (part->kind != PART_TRIANGLES)
        return round_item(part, id, frame);
    Float3 corners[3];
    triangle_of(part, id, frame, corners);
    return leaf_triangle_item(id, corners);
}

// A hierarchy is shaped for the middle of the shutter, and then fitted to each frame. Cells hold for all.
static BvhItem item_to_sort(const Boxing *boxing, uint32_t id) {
    const Part *part = boxing->part;
    const bool hierarchy = boxing->accelerator == ACCELERATOR_BVH;
    const uint32_t first = hierarchy ? part->step_count / 2 : 0, last = part->step_count - first;
    BvhItem item = item_of(part, id, first);
    for (uint32_t frame = first + 1; frame <= last; frame++) {
        const BvhItem later = item_of(part, id, frame);
        for (int axis = 0; axis < 3; axis++) {
            item.min[axis] =
                hierarchy ? (item.min[axis] + later.min[axis]) / 2 : fminf(item.min[axis], later.min[axis]);
            item.max[axis] =
                hierarchy ? (item.max[axis] + later.max[axis]) / 2 : fmaxf(item.max[axis], later.max[axis]);
        }
    }
    return item;
}

static void box_items(void *context, size_t task, int worker) {
    (void)worker;
    const Boxing *boxing = context;
    Bounds bounds = bounds_empty();
    for (size_t i = task * ITEMS_PER_TASK; i < (task + 1) * ITEMS_PER_TASK && i < boxing->part->count; i++) {
        const BvhItem item = item_to_sort(boxing, (uint32_t)i);
        bounds = bounds_union(bounds, leaf_item_bounds(&item));
        boxing->items[i] = item;
    }
    boxing->bounds[task] = bounds;
}

static void fill_round_slot(const Part *part, void *leaf, size_t slot, uint32_t id, uint32_t frame) {
    const Phase phase = {frame, 0};
    if (part->kind == PART_SPHERES) {
        const float radius = part_radius_at(part, id, phase);
        leaf_set_sphere(leaf, slot, part_position_at(part, id, phase),
                        radius > 0 || part->step_count ? radius : NAN, id, 0);
    } else {
        const uint32_t first = part->corners[id];
        const Float3 ends[] = {part_position_at(part, first, phase),
                               part_position_at(part, first + 1, phase)};
        leaf_set_segment(
            leaf, slot, ends,
            (float[]){part_radius_at(part, first, phase), part_radius_at(part, first + 1, phase)}, id);
    }
}

static void fill_leaf(const void *context, const BvhItem *items, size_t count, void *leaf) {
    leaf_clear(leaf, items[0].kind);
    for (size_t slot = 0; slot < count; slot++) {
        if (items[0].kind != BVH_TRIANGLES) {
            fill_round_slot(context, leaf, slot, items[slot].id, 0);
            continue;
        }
        Float3 corners[3];
        triangle_of(context, items[slot].id, 0, corners);
        leaf_set_triangle(leaf, slot, corners, items[slot].id, 0);
    }
}

static size_t refill_leaf(const void *context, size_t frame, BvhRef ref, void *leaf,
                          BvhItem items[BVH_WIDTH]) {
    const BvhKind kind = ref & BVH_KIND_MASK;
    const LeafIds *ids = leaf_ids(leaf, kind);
    size_t slot = 0;
    for (; slot < BVH_WIDTH && ids->primitive[slot] >= 0; slot++) {
        const uint32_t id = (uint32_t)ids->primitive[slot];
        if (kind != BVH_TRIANGLES) {
            items[slot] = round_item(context, id, (uint32_t)frame);
            fill_round_slot(context, leaf, slot, id, (uint32_t)frame);
            continue;
        }
        Float3 corners[3];
        triangle_of(context, id, (uint32_t)frame, corners);
        items[slot] = leaf_triangle_item(id, corners);
        leaf_set_triangle(leaf, slot, corners, id, 0);
    }
    return slot;
}

// Returns the tree's slack.
static double refit(Part *part, Accelerator accelerator, Pool *pool) {
    const BvhFitness fitness =
        bvh_refit(&part->bvh, &(BvhRefit){part->step_count, refill_leaf, part, accelerator}, pool);
    part->bounds = fitness.bounds;
    return fitness.slack;
}

static void build_tree(Part *part, Accelerator accelerator, Pool *pool) {
    size_t tasks = (part->count + ITEMS_PER_TASK - 1) / ITEMS_PER_TASK;
    Boxing boxing = {part, accelerator, memory_aligned(part->count, sizeof(BvhItem)),
                     memory_zeroed(tasks, sizeof(Bounds))};
    pool_for(pool, tasks, box_items, &boxing);
    part->bounds = bounds_empty();
    for (size_t task = 0; task < tasks; task++)
        part->bounds = bounds_union(part->bounds, boxing.bounds[task]);
    part->bvh = bvh_build(&(BvhInput){boxing.items, part->count, true, fill_leaf, part, accelerator}, pool);
    free(boxing.items);
    free(boxing.bounds);
    part->built_slack = part->step_count ? refit(part, accelerator, pool) : 0;
}

void part_build(Part *part, Accelerator accelerator, Pool *pool) {
    switch (part->kind) {
    case PART_TRIANGLES:
    case PART_SPHERES:
    case PART_CURVES:
        build_tree(part, accelerator, pool);
        break;
    case PART_PLANE:
        part->endless = true;
        break;
    case PART_CUSTOM:
        part->bvh.root = BVH_CUSTOM | BVH_LOCAL;
        part->endless = !bounds_is_empty(part->bounds) && !vec3_is_finite(bounds_size(part->bounds));
        break;
    }
    if (part->endless)
        part->bounds = bounds_empty();
}

bool part_rebuild(Part *part, Part *earlier, Accelerator accelerator, Pool *pool) {
    const bool refittable = accelerator == ACCELERATOR_BVH && part->count && part->kind != PART_CUSTOM;
    if (refittable && part->kind == earlier->kind && part->count == earlier->count &&
        earlier->built_slack > 0) {
        part->bvh = earlier->bvh;
        part->built_slack = earlier->built_slack;
        earlier->bvh = (Bvh){0};
        if (refit(part, accelerator, pool) <= MOST_SLACKENING * part->built_slack)
            return true;
        part_free(part);
    }
    const bool changing = part->count == earlier->count;
    part_free(earlier);
    part_build(part, accelerator, pool);
    if (refittable && changing && !part->step_count) // only now is its slack worth measuring
        part->built_slack = refit(part, accelerator, pool);
    return false;
}

Part part_of_triangles(const Float3 *positions, const uint32_t *corners, size_t triangle_count, Pool *pool) {
    Part part = {.kind = PART_TRIANGLES, .count = triangle_count, .positions = positions, .corners = corners};
    part_build(&part, ACCELERATOR_BVH, pool);
    return part;
}

void part_free(Part *part) {
    bvh_free(&part->bvh);
    part->built_slack = 0;
}
