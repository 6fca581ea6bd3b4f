// Turns primitives into the items that a BVH is built from, and writes them into its leaves.
#pragma once

#include "accel/bvh.h"
#include "math/vec.h"

#include <string.h>

static inline BvhItem leaf_triangle_item(uint32_t id, const Float3 corners[3]) {
    BvhItem item = {{INFINITY, INFINITY, INFINITY}, id, {-INFINITY, -INFINITY, -INFINITY}, BVH_TRIANGLES};
#pragma GCC unroll 3
    for (int corner = 0; corner < 3; corner++) {
        const float point[3] = {corners[corner].x, corners[corner].y, corners[corner].z};
#pragma GCC unroll 3
        for (int axis = 0; axis < 3; axis++) {
            item.min[axis] = point[axis] < item.min[axis] ? point[axis] : item.min[axis];
            item.max[axis] = point[axis] > item.max[axis] ? point[axis] : item.max[axis];
        }
    }
    bvh_pad(&item);
    return item;
}

// Rounds the box outwards.
static inline BvhItem leaf_box_item(uint32_t id, BvhKind kind, Bounds box) {
    Vec3 rounding = vec3_scale(vec3_max(vec3_abs(box.min), vec3_abs(box.max)), 0x1p-21);
    Float3 min = vec3_to_float(vec3_sub(box.min, rounding)), max = vec3_to_float(vec3_add(box.max, rounding));
    BvhItem item = {{min.x, min.y, min.z}, id, {max.x, max.y, max.z}, kind};
    bvh_pad(&item);
    return item;
}

// An instance has no leaf. The ids come last in the others.
static inline size_t leaf_size(BvhKind kind) {
    return kind == BVH_TRIANGLES ? sizeof(TriangleLeaf)
           : kind == BVH_SPHERES ? sizeof(SphereLeaf)
           : kind == BVH_CURVES  ? sizeof(CurveLeaf)
                                 : 0;
}

static inline const LeafIds *leaf_ids(const void *leaf, BvhKind kind) {
    return (const LeafIds *)((const char *)leaf + leaf_size(kind)) - 1;
}

static inline Bounds leaf_item_bounds(const BvhItem *item) {
    return (Bounds){{item->min[0], item->min[1], item->min[2]}, {item->max[0], item->max[1], item->max[2]}};
}

// Marks every slot as unused: a float with all bits set is a NaN.
static inline void leaf_clear(void *leaf, BvhKind kind) {
    memset(leaf, 0xff, leaf_size(kind));
}

static inline void leaf_set_triangle(TriangleLeaf *leaf, size_t slot, const Float3 corners[3],
                                     uint32_t primitive, uint32_t owner) {
#pragma GCC unroll 3
    for (int corner = 0; corner < 3; corner++) {
        leaf->corners[0][corner][slot] = corners[corner].x;
        leaf->corners[1][corner][slot] = corners[corner].y;
        leaf->corners[2][corner][slot] = corners[corner].z;
    }
    leaf->ids.primitive[slot] = (int32_t)primitive;
    leaf->ids.owner[slot] = owner;
}

static inline void leaf_set_sphere(SphereLeaf *leaf, size_t slot, Float3 center, float radius,
                                   uint32_t primitive, uint32_t owner) {
    leaf->center[0][slot] = center.x;
    leaf->center[1][slot] = center.y;
    leaf->center[2][slot] = center.z;
    leaf->radius[slot] = radius;
    leaf->ids.primitive[slot] = (int32_t)primitive;
    leaf->ids.owner[slot] = owner;
}

static inline void leaf_set_segment(CurveLeaf *leaf, size_t slot, const Float3 ends[2], const float radii[2],
                                    uint32_t primitive) {
    for (int end = 0; end < 2; end++) {
        leaf->ends[end][0][slot] = ends[end].x;
        leaf->ends[end][1][slot] = ends[end].y;
        leaf->ends[end][2][slot] = ends[end].z;
        leaf->radii[end][slot] = radii[end];
    }
    leaf->ids.primitive[slot] = (int32_t)primitive;
    leaf->ids.owner[slot] = 0;
}
