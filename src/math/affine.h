// Affine transforms of column vectors. Variables name both spaces, as in world_from_local.
#pragma once

#include "math/vec.h"

// The images of the three axes, and of the origin.
typedef struct Affine {
    Vec3 x, y, z, origin;
} Affine;

// By rows, for the vector units.
typedef struct FloatAffine {
    float rows[3][4];
} FloatAffine;

static inline Affine affine_translation(Vec3 offset) {
    return (Affine){{1, 0, 0}, {0, 1, 0}, {0, 0, 1}, offset};
}

static inline Affine affine_identity(void) {
    return affine_translation(vec3_all(0));
}

static inline Vec3 affine_vector(const Affine *a, Vec3 v) {
    return vec3_add_scaled(vec3_add_scaled(vec3_scale(a->x, v.x), a->y, v.y), a->z, v.z);
}

static inline Vec3 affine_point(const Affine *a, Vec3 p) {
    return vec3_add(affine_vector(a, p), a->origin);
}

// Of the linear part.
static inline Vec3 affine_row(const Affine *a, int axis) {
    return (Vec3){vec3_axis(a->x, axis), vec3_axis(a->y, axis), vec3_axis(a->z, axis)};
}

static inline double affine_determinant(const Affine *a) {
    return vec3_dot(a->x, vec3_cross(a->y, a->z));
}

// Scales and turns about `pivot`, and then moves. The turns are about the fixed X, Y and Z axes in that
// order.
Affine affine_place(Vec3 position, Vec3 degrees, Vec3 scale, Vec3 pivot);
// Applies `inner` first.
Affine affine_multiply(const Affine *outer, const Affine *inner);
// Fails if the transform flattens space.
bool affine_invert(const Affine *a, Affine *inverse);
// Gives a transform that flattens one direction a hair of thickness, so that it can be inverted.
// Fails if it leaves only a line or a point.
bool affine_thicken(Affine *a);
// The unit normal that a surface has after the transform; outward stays outward under a mirror.
Vec3 affine_normal(const Affine *a, Vec3 normal);
// Whether it scales alike in all directions, to within a relative tolerance.
bool affine_is_even(const Affine *a, double tolerance);
Bounds affine_bounds(const Affine *a, Bounds bounds);
// Tight round the image of a sphere about the origin.
Bounds affine_sphere_bounds(const Affine *a, double radius);
FloatAffine affine_to_float(const Affine *a);
Affine affine_from_float(const FloatAffine *a);
