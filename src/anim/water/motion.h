// What waves do to the water that rests at one point. Private to this folder.
#pragma once

#include "math/vec.h"

// Each Vec2 is [x, z], and derivatives are by the place of rest.
typedef struct Motion {
    Vec3 shift;
    Vec2 slope;
    double xx, xz, zz; // the derivatives of the level shift, which are symmetric
    double variance;   // the mean square slope that blurring took away
    Vec3 flow;
} Motion;

// The patch of water that a sample stands for, as the matrix of its squared widths. Zero is a point.
typedef struct Blur {
    double xx, xz, zz;
    double least; // no direction has a smaller squared width
} Blur;

typedef struct Sampling {
    Vec2 rest;
    double time;
    Blur blur;
    bool keeps_listed; // the listed waves are not blurred
    bool wants_flow;
    double depth; // of the flow, below the surface
} Sampling;

// A wave fades out as the square of the cycles across a patch goes from the first of these to the second.
// At 1/4 it would alias.
#define WAVE_CLEAR 0.04
#define WAVE_GONE 0.25

// The share of a wave that is left. `cycles` is its direction over its wavelength.
static inline double blur_keeps(const Blur *blur, Vec2 cycles) {
    const double square =
        blur->xx * cycles.x * cycles.x + 2 * blur->xz * cycles.x * cycles.y + blur->zz * cycles.y * cycles.y;
    return scalar_clamp((WAVE_GONE - square) / (WAVE_GONE - WAVE_CLEAR), 0, 1);
}

// Crests loop when the level shift's derivative reaches 1.
#define WAVE_MOST_PINCH 0.95
#define WAVE_GRAVITY 9.81
