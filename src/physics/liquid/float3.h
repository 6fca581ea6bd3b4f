// Arithmetic on single-precision points, for loops over particles.
#pragma once

#include "math/vec.h"

// A point and a number, which vectors load at once.
typedef struct Point4 {
    Float3 xyz;
    float w;
} Point4;

static inline float float_clamp(float x, float low, float high) {
    x = x > low ? x : low;
    return x < high ? x : high;
}

static inline float float_min(float a, float b) {
    return a < b ? a : b;
}

static inline float float_max(float a, float b) {
    return a > b ? a : b;
}

// The value must fit.
static inline int float_floor(float x) {
    const int whole = (int)x;
    return whole - (x < (float)whole);
}

static inline float f3_axis(Float3 a, int axis) {
    return axis == 0 ? a.x : axis == 1 ? a.y : a.z;
}

static inline Float3 f3_along(int axis, float length) {
    return (Float3){axis == 0 ? length : 0, axis == 1 ? length : 0, axis == 2 ? length : 0};
}

static inline Float3 f3_add(Float3 a, Float3 b) {
    return (Float3){a.x + b.x, a.y + b.y, a.z + b.z};
}

static inline Float3 f3_sub(Float3 a, Float3 b) {
    return (Float3){a.x - b.x, a.y - b.y, a.z - b.z};
}

static inline Float3 f3_scale(Float3 a, float factor) {
    return (Float3){a.x * factor, a.y * factor, a.z * factor};
}

static inline Float3 f3_add_scaled(Float3 a, Float3 b, float factor) {
    return f3_add(a, f3_scale(b, factor));
}

static inline Float3 f3_lerp(Float3 a, Float3 b, float share) {
    return f3_add_scaled(a, f3_sub(b, a), share);
}

static inline float f3_dot(Float3 a, Float3 b) {
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

static inline float f3_squared(Float3 a) {
    return f3_dot(a, a);
}

// What is next to zero becomes zero.
static inline Float3 f3_normalize(Float3 a) {
    const float squared = f3_squared(a);
    return f3_scale(a, squared > 1e-30F ? 1 / sqrtf(squared) : 0);
}

static inline Float3 f3_limit(Float3 a, float length) {
    return f3_squared(a) > length * length ? f3_scale(f3_normalize(a), length) : a;
}
