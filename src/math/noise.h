// Seeded gradient noise and fractal sums of it. The same arguments give the same bits on every machine.
#pragma once

#include "math/vec.h"

#include <stddef.h>
#include <stdint.h>

enum { NOISE_MAX_OCTAVES = 24 };

// Smooth, between -1 and 1, with a mean of 0 and features about 1 apart. It is 0 at whole coordinates, and
// repeats only after 2^32 of them. The point must be finite. `slope` gets the gradient, and may be NULL.
double noise_gradient(Vec3 point, uint32_t seed, Vec3 *slope);

typedef struct Fractal {
    uint32_t seed;
    int octaves;       // from 1 to the limit
    double lacunarity; // each octave's frequency over that of the one before
    double gain;       // the same for amplitude; not negative
} Fractal;

// The weighted mean of octaves of noise (fractional Brownian motion), between -1 and 1.
double noise_fractal(const Fractal *fractal, Vec3 point);
