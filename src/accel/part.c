#include "accel/part.h"

#include "accel/leaf.h"
#include "base/memory.h"

enum { ITEMS_PER_TASK = 1 << 15 };

typedef struct Boxing {
    const Part *part;
    BvhItem *items;
    Bounds *bounds; // one for each task
} Boxing;

static void box_triangles(void *context, size_t task, int worker) {
    (void)worker;
    const Boxing *boxing = context;
    Bounds bounds = bounds_empty();
    for (size_t i = task * ITEMS_PER_TASK;
         i < (task + 1) * ITEMS_PER_TASK && i < boxing->part->triangle_count; i++) {
        Float3 corners[3];
        part_triangle(boxing->part, i, corners);
        BvhItem item = leaf_triangle_item((uint32_t)i, corners);
        bounds = bounds_union(bounds, (Bounds){{item.min[0], item.min[1], item.min[2]},
                                               {item.max[0], item.max[1], item.max[2]}});
        boxing->items[i] = item;
    }
    boxing->bounds[task] = bounds;
}

static void fill_triangles(const void *part, const BvhItem *items, size_t count, void *leaf) {
    leaf_clear(leaf, BVH_TRIANGLES);
    for (size_t slot = 0; slot < count; slot++) {
        Float3 corners[3];
        part_triangle(part, items[slot].id, corners);
        leaf_set_triangle(leaf, slot, corners, items[slot].id, 0);
    }
}

Part part_of_triangles(const Float3 *positions, const uint32_t *corners, size_t triangle_count, Pool *pool) {
    Part part = {.kind = PART_TRIANGLES,
                 .positions = positions,
                 .corners = corners,
                 .triangle_count = triangle_count,
                 .bounds = bounds_empty()};
    size_t tasks = (triangle_count + ITEMS_PER_TASK - 1) / ITEMS_PER_TASK;
    Boxing boxing = {&part, memory_aligned(triangle_count, sizeof(BvhItem)),
                     memory_zeroed(tasks, sizeof(Bounds))};
    pool_for(pool, tasks, box_triangles, &boxing);
    for (size_t task = 0; task < tasks; task++)
        part.bounds = bounds_union(part.bounds, boxing.bounds[task]);
    part.bvh = bvh_build(&(BvhInput){boxing.items, triangle_count, true, fill_triangles, &part}, pool);
    free(boxing.items);
    free(boxing.bounds);
    return part;
}

static void fill_sphere(const void *part, const BvhItem *items, size_t count, void *leaf) {
    (void)items, (void)count;
    leaf_clear(leaf, BVH_SPHERES);
    leaf_set_sphere(leaf, 0, (Float3){0, 0, 0}, ((const Part *)part)->radius, 0, 0);
}

Part part_of_sphere(float radius) {
    Part part = {
        .kind = PART_SPHERE, .radius = radius, .bounds = bounds_around(vec3_all(0), vec3_all(radius))};
    BvhItem item = leaf_box_item(0, BVH_SPHERES, part.bounds);
    part.bvh = bvh_build(&(BvhInput){&item, 1, true, fill_sphere, &part}, NULL);
    return part;
}

Part part_of_plane(void) {
    return (Part){.kind = PART_PLANE, .bounds = bounds_empty()};
}

void part_free(Part *part) {
    bvh_free(&part->bvh);
}
