#include "accel/walk.h"

void walk_start(Walk *walk, const Bvh *bvh, Vec3 origin, Vec3 direction) {
    const double rounding = 0x1p-48 * vec3_largest(vec3_abs(origin)) + 1e-100;
    walk->memory = bvh->memory;
    walk->signs = 0;
    for (int axis = 0; axis < 3; axis++) {
        double start = vec3_axis(origin, axis), step = vec3_axis(direction, axis);
        bool backward = step < 0;
        // A finite stand-in for 1 / 0 keeps NaN out of the products.
        walk->inverse[axis] = fabs(step) > 1e-200 ? 1 / step : backward ? -1e200 : 1e200;
        walk->near_origin[axis] = backward ? start - rounding : start + rounding;
        walk->far_origin[axis] = backward ? start + rounding : start - rounding;
        walk->signs |= (unsigned)backward << axis;
    }
    walk->refs[0] = bvh->root;
    walk->entries[0] = -INFINITY;
    walk->count = bvh->root != BVH_END;
}

static void push_children(Walk *walk, const BvhNode *node, double after, double before) {
    double entries[BVH_WIDTH], exits[BVH_WIDTH];
    for (int slot = 0; slot < BVH_WIDTH; slot++)
        entries[slot] = after, exits[slot] = before;
#pragma GCC unroll 3
    for (int axis = 0; axis < 3; axis++) {
        unsigned side = walk->signs >> axis & 1;
        const float *near = node->planes[axis][side], *far = node->planes[axis][!side];
        for (int slot = 0; slot < BVH_WIDTH; slot++) {
            entries[slot] =
                scalar_max((near[slot] - walk->near_origin[axis]) * walk->inverse[axis], entries[slot]);
            exits[slot] = scalar_min((far[slot] - walk->far_origin[axis]) * walk->inverse[axis], exits[slot]);
        }
    }
    int count = walk->count;
    uint32_t order = node->order[walk->signs];
#pragma GCC unroll 8
    for (int place = 0; place < BVH_WIDTH; place++, order >>= 4) {
        unsigned slot = order & 7;
        walk->refs[count] = node->children[slot];
        walk->entries[count] = entries[slot];
        count += entries[slot] <= exits[slot];
    }
    walk->count = count;
}

BvhRef walk_next(Walk *walk, double after, double before) {
    while (walk->count) {
        BvhRef ref = walk->refs[--walk->count];
        if (walk->entries[walk->count] > before || ref == BVH_END)
            continue;
        if ((ref & BVH_KIND_MASK) != BVH_NODE)
            return ref;
        push_children(walk, (const BvhNode *)(walk->memory + bvh_offset(ref)), after, before);
    }
    return BVH_END;
}
