// A seeded stream of random numbers, the same on every machine.
#pragma once

#include "base/hash.h"
#include "math/vec.h"

// Any seed will do: Random random = {7};
typedef struct Random {
    uint64_t state;
} Random;

static inline uint64_t random_bits(Random *random) {
    random->state += 0x9e3779b97f4a7c15U;
    return hash_mix(random->state);
}

// In [0, 1).
static inline double random_unit(Random *random) {
    return hash_unit(random_bits(random));
}

static inline double random_between(Random *random, double low, double high) {
    return scalar_lerp(low, high, random_unit(random));
}

static inline uint32_t random_below(Random *random, uint32_t count) {
    return (uint32_t)((random_bits(random) >> 32) * count >> 32);
}

// In the cube from -reach to reach.
static inline Vec3 random_in_cube(Random *random, double reach) {
    Vec3 point;
    point.x = random_between(random, -reach, reach);
    point.y = random_between(random, -reach, reach);
    point.z = random_between(random, -reach, reach);
    return point;
}

static inline Vec3 random_direction(Random *random) {
    double y = random_between(random, -1, 1), radius = sqrt(1 - y * y), sine, cosine;
    scalar_sincos_degrees(random_between(random, 0, 360), &sine, &cosine);
    return (Vec3){radius * cosine, y, radius * sine};
}
