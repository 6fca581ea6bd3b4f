// Elementary functions built from +, -, *, / and sqrt alone, so that they give the same bits on every
// machine. The C library's do not: use these wherever a result reaches a picture. They are good to a few
// units in the last place.
#pragma once

#include <math.h>

#define PI 3.14159265358979323846
#define PI_F 3.14159265358979323846F

// Exact at multiples of 90 degrees, however large.
void scalar_sincos_degrees(double degrees, double *sine, double *cosine);
double scalar_sin(double radians);
double scalar_cos(double radians);
double scalar_tan(double radians);
double scalar_atan2(double y, double x);
// These two clamp their argument to [-1, 1].
double scalar_acos(double x);
double scalar_asin(double x);
double scalar_exp(double x);
double scalar_log(double x);
// The error grows with |y log x|. Small whole powers are exact where the result can be.
double scalar_pow(double x, double y);

// Unlike fmin and fmax these compile to one instruction. A NaN in either place gives b.
static inline double scalar_min(double a, double b) {
    return a < b ? a : b;
}

static inline double scalar_max(double a, double b) {
    return a > b ? a : b;
}

// A NaN gives `low`.
static inline double scalar_clamp(double x, double low, double high) {
    return scalar_min(scalar_max(x, low), high);
}

static inline double scalar_lerp(double a, double b, double share) {
    return a + (b - a) * share;
}

// Rises from 0 to 1 as `share` does, and is level at both. It does not clamp.
static inline double scalar_smoothstep(double share) {
    return share * share * (3 - 2 * share);
}

// For a number that is NaN when absent.
static inline double scalar_or(double given, double otherwise) {
    return isnan(given) ? otherwise : given;
}

static inline double scalar_radians(double degrees) {
    return degrees * (PI / 180);
}

static inline double scalar_degrees(double radians) {
    return radians * (180 / PI);
}
