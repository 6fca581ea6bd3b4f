// The tests of one ray against a node or a leaf, and the preparation of rays for them.
#pragma once

#include "accel/row_lanes.h"
#include "accel/tracer.h"
#include "math/lanes_vec.h"

typedef struct ViewLanes {
    Floats3 origin, direction;
    Floats time;
    Ints ray, instance, ignore;
} ViewLanes;

// Takes the three axes in turn, ending on the one chosen; z where neither mask is set.
LANES_INLINE Floats3 rotate_axes(Floats3 a, Mask end_on_x, Mask end_on_y) {
    return v3_select(end_on_x, (Floats3){a.y, a.z, a.x}, v3_select(end_on_y, (Floats3){a.z, a.x, a.y}, a));
}

// A vector of rays, as the box test sees them; see RayView.
typedef struct SlabLanes {
    Floats3 inverse, near_bias, far_bias;
} SlabLanes;

LANES_INLINE SlabLanes slabs_of(Floats3 origin, Floats3 direction) {
    const Floats3 size = v3_abs(direction);
    // A component of zero becomes a tiny one, which keeps NaN out of the box test.
    const Floats tiny = v3_largest(size) * 0x1p-60F;
    const Floats3 inverse = {vflip(1 / vmax(size.x, tiny), direction.x),
                             vflip(1 / vmax(size.y, tiny), direction.y),
                             vflip(1 / vmax(size.z, tiny), direction.z)};
    const Floats3 bias = v3_negate(v3_mul(origin, inverse)),
                  margin = v3_scale(v3_abs(bias), vsplat(0x1p-21F));
    return (SlabLanes){inverse, v3_sub(bias, margin), v3_add(bias, margin)};
}

// The same for the triangle test.
typedef struct ShearLanes {
    Mask on_x, on_y;
    Floats3 shear, origin;
} ShearLanes;

LANES_INLINE ShearLanes shears_of(Floats3 origin, Floats3 direction) {
    const Floats3 size = v3_abs(direction);
    const Mask on_x = (size.x > size.y) & (size.x > size.z), on_y = ~on_x & (size.y > size.z);
    const Floats3 turned = rotate_axes(direction, on_x, on_y);
    const Floats scale = 1 / turned.z;
    return (ShearLanes){
        on_x, on_y, {turned.x * scale, turned.y * scale, scale}, rotate_axes(origin, on_x, on_y)};
}

// Fills in all of the views but `tree`.
LANES_INLINE void views_write(void *const views[LANES], const ViewLanes *lanes) {
    const Floats3 o = lanes->origin, d = lanes->direction;
    Uints signs = (Uints)d.x >> 31 | (Uints)d.y >> 31 << 1 | (Uints)d.z >> 31 << 2;
    Uints sides = ((Uints)d.x >> 31 | (Uints)d.y >> 31 << 8 | (Uints)d.z >> 31 << 16) *
                  (uint32_t)sizeof(float[BVH_WIDTH]);
    const SlabLanes slabs = slabs_of(o, d);
    vwrite(views, offsetof(RayView, inverse), slabs.inverse, (Floats)(sides | signs << 24));
    vwrite(views, offsetof(RayView, near_bias), slabs.near_bias, (Floats)lanes->ray);
    vwrite(views, offsetof(RayView, far_bias), slabs.far_bias, (Floats)lanes->instance);
    vwrite(views, offsetof(RayView, origin), o, lanes->time);
    vwrite(views, offsetof(RayView, direction), d, (Floats)lanes->ignore);
    const ShearLanes shears = shears_of(o, d);
    vwrite(views, offsetof(RayView, shear), shears.shear, (Floats)(2 + 2 * shears.on_x + shears.on_y));
    vwrite(views, offsetof(RayView, sheared_origin), shears.origin, 1 / v3_dot(d, d));
}

// Reads the rows of a tree at a ray's time, just as phase_blend would. `moves` is always a constant.
typedef struct Blend {
    bool moves;
    size_t stride;
    Row early, late;
} Blend;

LANES_INLINE Blend blend_of(const RayView *view, bool moves) {
    return (Blend){moves, (size_t)view->frame_lines * 64, row_splat(1 - view->share), row_splat(view->share)};
}

LANES_INLINE Row blend_load(const Blend *blend, const void *source) {
    return blend->moves ? row_load(source) * blend->early +
                              row_load((const char *)source + blend->stride) * blend->late
                        : row_load(source);
}

// The distances between which the ray is in each box. They err outwards by more than the errors of the
// tests on primitives, so no hit depends on how this test rounds or on the order of the visits.
LANES_INLINE void intersect_boxes(const RayView *view, const Blend *blend, float reach, const BvhNode *node,
                                  float near[BVH_WIDTH], float far[BVH_WIDTH]) {
    FOR_ROWS (first) {
        Row enter = row_splat(0), leave = row_splat(reach);
#pragma GCC unroll 3
        for (int axis = 0; axis < 3; axis++) {
            const char *planes = (const char *)&node->planes[axis][0][first];
            size_t near_side = view->near_sides[axis];
            Row inverse = row_splat(view->inverse[axis]);
            enter = row_max(row_multiply_add(blend_load(blend, planes + near_side), inverse,
                                             row_splat(view->near_bias[axis])),
                            enter);
            leave =
                row_min(row_multiply_add(blend_load(blend, planes + sizeof node->planes[0][0] - near_side),
                                         inverse, row_splat(view->far_bias[axis])),
                        leave);
        }
        row_store(near + first, enter * (1 - 0x1p-19F));
        row_store(far + first, leave);
    }
}

// Woop, Benthin and Wald, "Watertight Ray/Triangle Intersection", 2013. Neighbours compute their shared
// edge from the same two products, so its sign cannot put a ray outside both; zero counts as inside.
LANES_INLINE bool intersect_triangles(const RayView *view, const Blend *blend, float reach,
                                      const TriangleLeaf *leaf, Candidate *found) {
    static const uint8_t NEXT_AXIS[] = {1, 2, 0, 1};
    const float(*xs)[BVH_WIDTH] = leaf->corners[NEXT_AXIS[view->depth_axis]];
    const float(*ys)[BVH_WIDTH] = leaf->corners[NEXT_AXIS[view->depth_axis + 1]];
    const float(*zs)[BVH_WIDTH] = leaf->corners[view->depth_axis];
    unsigned bits = 0;
    FOR_ROWS (first) {
        Row x[3], y[3], z[3];
#pragma GCC unroll 3
        for (int corner = 0; corner < 3; corner++) {
            z[corner] = blend_load(blend, zs[corner] + first) - view->sheared_origin[2];
            x[corner] =
                blend_load(blend, xs[corner] + first) - view->sheared_origin[0] - view->shear[0] * z[corner];
            y[corner] =
                blend_load(blend, ys[corner] + first) - view->sheared_origin[1] - view->shear[1] * z[corner];
        }
        Row a = x[1] * y[2] - y[1] * x[2], b = x[2] * y[0] - y[2] * x[0], c = x[0] * y[1] - y[0] * x[1];
        Row total = a + b + c;
        Row t = (a * z[0] + b * z[1] + c * z[2]) / total * view->shear[2];
        RowInts inside = (row_min(row_min(a, b), c) >= 0) | (row_max(row_max(a, b), c) <= 0);
        RowInts hit = inside & (t > 0) & (t <= reach);
        row_store(found->distance + first, row_select(hit, t, row_splat(INFINITY)));
        row_store(found->u + first, b);
        row_store(found->v + first, c);
        row_store(found->total + first, total);
        bits |= row_bits(hit);
    }
    found->ids = &leaf->ids;
    return bits != 0;
}

// Works from the ray's nearest point to the centre, which stays accurate far away
// (Haines et al., "Precision Improvements for Ray/Sphere Intersection", 2019).
LANES_INLINE bool intersect_spheres(const RayView *view, const Blend *blend, float reach,
                                    const SphereLeaf *leaf, Candidate *found) {
    const float *d = view->direction;
    unsigned bits = 0;
    FOR_ROWS (first) {
        Row x = blend_load(blend, leaf->center[0] + first) - view->origin[0];
        Row y = blend_load(blend, leaf->center[1] + first) - view->origin[1];
        Row z = blend_load(blend, leaf->center[2] + first) - view->origin[2];
        Row middle = (x * d[0] + y * d[1] + z * d[2]) * view->inverse_square;
        x -= middle * d[0];
        y -= middle * d[1];
        z -= middle * d[2];
        Row radius = blend_load(blend, leaf->radius + first);
        Row half_chord = row_sqrt((radius * radius - (x * x + y * y + z * z)) * view->inverse_square);
        Row t = row_select(middle > half_chord, middle - half_chord, middle + half_chord);
        RowInts hit = (t > 0) & (t <= reach);
        if (blend->moves)
            hit &= radius > 0;
        row_store(found->distance + first, row_select(hit, t, row_splat(INFINITY)));
        bits |= row_bits(hit);
    }
    found->ids = &leaf->ids;
    return bits != 0;
}

// Keeps the segments whose capsules the ray passes through or very near, at distance 0, for the exact test.
LANES_INLINE bool cull_curves(const RayView *view, const Blend *blend, float reach, const CurveLeaf *leaf,
                              Candidate *found) {
    const float *d = view->direction;
    unsigned bits = 0;
    FOR_ROWS (first) {
        Row t[2], across[2][3], size = {0};
#pragma GCC unroll 2
        for (int end = 0; end < 2; end++) {
            const Row x = blend_load(blend, leaf->ends[end][0] + first) - view->origin[0],
                      y = blend_load(blend, leaf->ends[end][1] + first) - view->origin[1],
                      z = blend_load(blend, leaf->ends[end][2] + first) - view->origin[2];
            t[end] = (x * d[0] + y * d[1] + z * d[2]) * view->inverse_square;
            across[end][0] = x - t[end] * d[0];
            across[end][1] = y - t[end] * d[1];
            across[end][2] = z - t[end] * d[2];
            size += row_abs(x) + row_abs(y) + row_abs(z);
        }
        const Row *a = across[0];
        Row x = across[1][0] - a[0], y = across[1][1] - a[1], z = across[1][2] - a[2];
        Row along = -(a[0] * x + a[1] * y + a[2] * z) / (x * x + y * y + z * z);
        along = row_min(row_max(along, row_splat(0)), row_splat(1));
        x = a[0] + along * x, y = a[1] + along * y, z = a[2] + along * z;
        const Row radius =
            row_max(blend_load(blend, leaf->radii[0] + first), blend_load(blend, leaf->radii[1] + first)) *
                (1 + 0x1p-18F) +
            size * 0x1p-20F;
        const Row depth = radius * __builtin_sqrtf(view->inverse_square);
        const RowInts near = (x * x + y * y + z * z <= radius * radius) & (row_max(t[0], t[1]) + depth > 0) &
                             (row_min(t[0], t[1]) - depth <= reach);
        row_store(found->distance + first, row_select(near, row_splat(0), row_splat(INFINITY)));
        bits |= row_bits(near);
    }
    found->ids = &leaf->ids;
    return bits != 0;
}
