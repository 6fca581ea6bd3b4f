// Vectors and boxes in double precision, and the single-precision points that meshes store.
#pragma once

#include "math/scalar.h"

#include <stdbool.h>

typedef struct Vec2 {
    double x, y;
} Vec2;

typedef struct Vec3 {
    double x, y, z;
} Vec3;

typedef struct Float2 {
    float x, y;
} Float2;

typedef struct Float3 {
    float x, y, z;
} Float3;

static inline Vec3 vec3_all(double value) {
    return (Vec3){value, value, value};
}

static inline Vec3 vec3_from_float(Float3 a) {
    return (Vec3){a.x, a.y, a.z};
}

static inline Float3 vec3_to_float(Vec3 a) {
    return (Float3){(float)a.x, (float)a.y, (float)a.z};
}

static inline bool float3_equal(Float3 a, Float3 b) {
    return a.x == b.x && a.y == b.y && a.z == b.z;
}

static inline double vec3_axis(Vec3 a, int axis) {
    return axis == 0 ? a.x : axis == 1 ? a.y : a.z;
}

static inline Vec3 vec3_unit_axis(int axis) {
    return (Vec3){axis == 0, axis == 1, axis == 2};
}

static inline Vec3 vec3_add(Vec3 a, Vec3 b) {
    return (Vec3){a.x + b.x, a.y + b.y, a.z + b.z};
}

static inline Vec3 vec3_sub(Vec3 a, Vec3 b) {
    return (Vec3){a.x - b.x, a.y - b.y, a.z - b.z};
}

static inline Vec3 vec3_mul(Vec3 a, Vec3 b) {
    return (Vec3){a.x * b.x, a.y * b.y, a.z * b.z};
}

static inline Vec3 vec3_div(Vec3 a, Vec3 b) {
    return (Vec3){a.x / b.x, a.y / b.y, a.z / b.z};
}

static inline Vec3 vec3_scale(Vec3 a, double factor) {
    return (Vec3){a.x * factor, a.y * factor, a.z * factor};
}

// a + b * factor
static inline Vec3 vec3_add_scaled(Vec3 a, Vec3 b, double factor) {
    return vec3_add(a, vec3_scale(b, factor));
}

static inline Vec3 vec3_lerp(Vec3 a, Vec3 b, double share) {
    return vec3_add_scaled(a, vec3_sub(b, a), share);
}

static inline Vec3 vec3_min(Vec3 a, Vec3 b) {
    return (Vec3){scalar_min(a.x, b.x), scalar_min(a.y, b.y), scalar_min(a.z, b.z)};
}

static inline Vec3 vec3_max(Vec3 a, Vec3 b) {
    return (Vec3){scalar_max(a.x, b.x), scalar_max(a.y, b.y), scalar_max(a.z, b.z)};
}

// A NaN gives `low`.
static inline Vec3 vec3_clamp(Vec3 a, double low, double high) {
    return vec3_min(vec3_max(a, vec3_all(low)), vec3_all(high));
}

static inline Vec3 vec3_abs(Vec3 a) {
    return (Vec3){fabs(a.x), fabs(a.y), fabs(a.z)};
}

static inline double vec3_largest(Vec3 a) {
    return scalar_max(a.x, scalar_max(a.y, a.z));
}

static inline double vec3_dot(Vec3 a, Vec3 b) {
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

static inline Vec3 vec3_cross(Vec3 a, Vec3 b) {
    return (Vec3){a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

// What is left of a vector without its part along a unit axis.
static inline Vec3 vec3_across(Vec3 a, Vec3 axis) {
    return vec3_add_scaled(a, axis, -vec3_dot(a, axis));
}

static inline double vec3_length(Vec3 a) {
    return sqrt(vec3_dot(a, a));
}

static inline double vec3_distance(Vec3 a, Vec3 b) {
    return vec3_length(vec3_sub(a, b));
}

// The zero vector stays zero.
static inline Vec3 vec3_normalize(Vec3 a) {
    double length = vec3_length(a);
    return length > 0 ? (Vec3){a.x / length, a.y / length, a.z / length} : vec3_all(0);
}

// Some unit vector at right angles to a nonzero one.
static inline Vec3 vec3_perpendicular(Vec3 a) {
    return vec3_normalize(fabs(a.x) > fabs(a.z) ? (Vec3){-a.y, a.x, 0} : (Vec3){0, -a.z, a.y});
}

static inline bool vec3_is_finite(Vec3 a) {
    return isfinite(a.x) && isfinite(a.y) && isfinite(a.z);
}

typedef struct Bounds {
    Vec3 min, max;
} Bounds;

static inline Bounds bounds_empty(void) {
    return (Bounds){vec3_all(INFINITY), vec3_all(-INFINITY)};
}

static inline bool bounds_is_empty(Bounds bounds) {
    return !(bounds.min.x <= bounds.max.x && bounds.min.y <= bounds.max.y && bounds.min.z <= bounds.max.z);
}

static inline Bounds bounds_around(Vec3 center, Vec3 reach) {
    return (Bounds){vec3_sub(center, reach), vec3_add(center, reach)};
}

static inline Bounds bounds_union(Bounds a, Bounds b) {
    return (Bounds){vec3_min(a.min, b.min), vec3_max(a.max, b.max)};
}

// Empty if the two are apart.
static inline Bounds bounds_overlap(Bounds a, Bounds b) {
    return (Bounds){vec3_max(a.min, b.min), vec3_min(a.max, b.max)};
}

static inline Bounds bounds_include(Bounds bounds, Vec3 point) {
    return bounds_union(bounds, (Bounds){point, point});
}

static inline Vec3 bounds_center(Bounds bounds) {
    return vec3_scale(vec3_add(bounds.min, bounds.max), 0.5);
}

static inline Vec3 bounds_size(Bounds bounds) {
    return vec3_sub(bounds.max, bounds.min);
}

// The bits of `corner` choose the upper side on x, y and z.
static inline Vec3 bounds_corner(Bounds bounds, int corner) {
    return (Vec3){corner & 1 ? bounds.max.x : bounds.min.x, corner & 2 ? bounds.max.y : bounds.min.y,
                  corner & 4 ? bounds.max.z : bounds.min.z};
}
