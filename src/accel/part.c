#include "accel/part.h"

#include "accel/leaf.h"
#include "base/memory.h"

enum { ITEMS_PER_TASK = 1 << 15 };

typedef struct Boxing {
    const Part *part;
    BvhItem *items;
    Bounds *bounds; // one for each task
} Boxing;

static BvhItem item_of(const Part *part, size_t index) {
    if (part->kind == PART_SPHERES)
        return leaf_box_item(
            (uint32_t)index, BVH_SPHERES,
            bounds_around(vec3_from_float(part_center(part, index)), vec3_all(part_radius(part, index))));
    Float3 corners[3];
    part_triangle(part, index, corners);
    return leaf_triangle_item((uint32_t)index, corners);
}

static void box_items(void *context, size_t task, int worker) {
    (void)worker;
    const Boxing *boxing = context;
    Bounds bounds = bounds_empty();
    for (size_t i = task * ITEMS_PER_TASK; i < (task + 1) * ITEMS_PER_TASK && i < boxing->part->count; i++) {
        BvhItem item = item_of(boxing->part, i);
        bounds = bounds_union(bounds, (Bounds){{item.min[0], item.min[1], item.min[2]},
                                               {item.max[0], item.max[1], item.max[2]}});
        boxing->items[i] = item;
    }
    boxing->bounds[task] = bounds;
}

static void fill_leaf(const void *context, const BvhItem *items, size_t count, void *leaf) {
    const Part *part = context;
    leaf_clear(leaf, items[0].kind);
    for (size_t slot = 0; slot < count; slot++) {
        const uint32_t id = items[slot].id;
        if (part->kind == PART_SPHERES) {
            const float radius = part_radius(part, id);
            leaf_set_sphere(leaf, slot, part_center(part, id), radius > 0 ? radius : NAN, id, 0);
        } else {
            Float3 corners[3];
            part_triangle(part, id, corners);
            leaf_set_triangle(leaf, slot, corners, id, 0);
        }
    }
}

static void build_tree(Part *part, Accelerator accelerator, Pool *pool) {
    size_t tasks = (part->count + ITEMS_PER_TASK - 1) / ITEMS_PER_TASK;
    Boxing boxing = {part, memory_aligned(part->count, sizeof(BvhItem)),
                     memory_zeroed(tasks, sizeof(Bounds))};
    pool_for(pool, tasks, box_items, &boxing);
    part->bounds = bounds_empty();
    for (size_t task = 0; task < tasks; task++)
        part->bounds = bounds_union(part->bounds, boxing.bounds[task]);
    part->bvh = bvh_build(&(BvhInput){boxing.items, part->count, true, fill_leaf, part, accelerator}, pool);
    free(boxing.items);
    free(boxing.bounds);
}

void part_build(Part *part, Accelerator accelerator, Pool *pool) {
    switch (part->kind) {
    case PART_TRIANGLES:
    case PART_SPHERES:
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

Part part_of_triangles(const Float3 *positions, const uint32_t *corners, size_t triangle_count, Pool *pool) {
    Part part = {.kind = PART_TRIANGLES, .count = triangle_count, .positions = positions, .corners = corners};
    part_build(&part, ACCELERATOR_BVH, pool);
    return part;
}

void part_free(Part *part) {
    bvh_free(&part->bvh);
}
