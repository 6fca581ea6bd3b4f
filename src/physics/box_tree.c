#include "physics/box_tree.h"

#include "base/memory.h"
#include "math/lanes.h"

#include <float.h>

// To floats that lie just outside.
static void round_outward(Bounds box, float min[3], float max[3]) {
    for (int axis = 0; axis < 3; axis++) {
        const double low = scalar_clamp(vec3_axis(box.min, axis), -1e30, 1e30);
        const double high = scalar_clamp(vec3_axis(box.max, axis), -1e30, 1e30);
        min[axis] = (float)(low - fabs(low) * FLT_EPSILON);
        max[axis] = (float)(high + fabs(high) * FLT_EPSILON);
    }
}

void box_tree_build(BoxTree *tree, size_t count, BoxOf *box_of, const void *context, Pool *pool) {
    BvhItem *items = memory_aligned_zeroed(count, sizeof *items);
    for (size_t i = 0; i < count; i++) {
        items[i] = (BvhItem){.id = (uint32_t)i, .kind = BVH_INSTANCE};
        round_outward(box_of(context, i), items[i].min, items[i].max);
    }
    bvh_free(&tree->bvh);
    tree->bvh = bvh_build(&(BvhInput){.items = items, .count = count}, pool);
    free(items);
}

static Bounds triangle_box(const void *mesh, size_t triangle) {
    Bounds box = bounds_empty();
    for (int i = 0; i < 3; i++)
        box = bounds_include(box, mesh_corner(mesh, triangle, i));
    return box;
}

void box_tree_of_mesh(BoxTree *tree, const Mesh *mesh, Pool *pool) {
    box_tree_build(tree, mesh->triangle_count, triangle_box, mesh, pool);
}

static void refit(char *memory, BvhRef ref, BoxOf *box_of, const void *context, float min[3], float max[3]) {
    if ((ref & BVH_KIND_MASK) == BVH_INSTANCE) {
        round_outward(box_of(context, ref >> BVH_OFFSET_SHIFT), min, max);
        return;
    }
    BvhNode *node = (BvhNode *)(memory + bvh_offset(ref));
    for (int axis = 0; axis < 3; axis++)
        min[axis] = INFINITY, max[axis] = -INFINITY;
    for (int slot = 0; slot < BVH_WIDTH; slot++) {
        if (node->children[slot] == BVH_END)
            continue;
        float low[3], high[3];
        refit(memory, node->children[slot], box_of, context, low, high);
        for (int axis = 0; axis < 3; axis++) {
            node->planes[axis][0][slot] = low[axis];
            node->planes[axis][1][slot] = high[axis];
            min[axis] = low[axis] < min[axis] ? low[axis] : min[axis];
            max[axis] = high[axis] > max[axis] ? high[axis] : max[axis];
        }
    }
}

void box_tree_refit(BoxTree *tree, BoxOf *box_of, const void *context) {
    float min[3], max[3];
    if (tree->bvh.root != BVH_END)
        refit(tree->bvh.memory, tree->bvh.root, box_of, context, min, max);
}

void box_tree_free(BoxTree *tree) {
    bvh_free(&tree->bvh);
}

void box_search_start(BoxSearch *search, const BoxTree *tree, Bounds box) {
    search->memory = tree->bvh.memory;
    search->pending[0] = tree->bvh.root;
    search->gaps[0] = 0;
    search->count = tree->bvh.root != BVH_END;
    search->limit = INFINITY;
    round_outward(box, search->min, search->max);
    search->center = vec3_to_float(bounds_center((Bounds){{search->min[0], search->min[1], search->min[2]},
                                                          {search->max[0], search->max[1], search->max[2]}}));
}

void box_search_focus(BoxSearch *search, Vec3 center, double reach) {
    const double padded =
        scalar_min(reach * (1 + 1e-5) + 4 * FLT_EPSILON * vec3_largest(vec3_abs(center)), 1e18);
    search->center = vec3_to_float(center);
    search->limit = (float)(padded * padded);
}

// Leaves the nearest of the children that meet the box on top.
static void open_node(BoxSearch *search, const BvhNode *node) {
    const float center[3] = {search->center.x, search->center.y, search->center.z};
    float gaps[BVH_WIDTH];
    unsigned meeting = 0;
    for (int base = 0; base < BVH_WIDTH; base += LANES) {
        Floats squared = {0};
        Mask meets = vfirst(LANES);
        for (int axis = 0; axis < 3; axis++) {
            const Floats low = vload(node->planes[axis][0] + base),
                         high = vload(node->planes[axis][1] + base);
            const Floats gap = vmax(vmax(low - center[axis], center[axis] - high), vsplat(0));
            meets &= (low <= search->max[axis]) & (high >= search->min[axis]);
            squared += gap * gap;
        }
        vstore(gaps + base, squared);
        meeting |= vbits(meets & (squared <= search->limit)) << base;
    }
    const int first = search->count;
    FOR_BITS (slot, meeting) {
        int place = search->count++;
        for (; place > first && search->gaps[place - 1] < gaps[slot]; place--) {
            search->pending[place] = search->pending[place - 1];
            search->gaps[place] = search->gaps[place - 1];
        }
        search->pending[place] = node->children[slot];
        search->gaps[place] = gaps[slot];
    }
}

bool box_search_next(BoxSearch *search, uint32_t *item) {
    while (search->count) {
        const BvhRef ref = search->pending[--search->count];
        if (search->gaps[search->count] > search->limit)
            continue;
        if ((ref & BVH_KIND_MASK) == BVH_INSTANCE) {
            *item = ref >> BVH_OFFSET_SHIFT;
            return true;
        }
        open_node(search, (const BvhNode *)(search->memory + bvh_offset(ref)));
    }
    return false;
}
