// Smoke and flame on a grid, as they are drawn. Values lie at whole coordinates of the grid and are blended
// between them. The outermost ones are 0.
#pragma once

#include "math/vec.h"

#include <stddef.h>

enum { GAS_BRICK = 8, GAS_SHADES = 256, GAS_MOST_FLAMES = 256 };

typedef struct GasPoint {
    float density;
    float shade; // the temperature, as a position in `glows`; below 0 it is too cold to glow
} GasPoint;

// Bounds on what lies in a cube of GAS_BRICK spacings.
typedef struct GasBrick {
    float densest;
    bool glows;
} GasBrick;

// A part of the fire, as a light.
typedef struct GasFlame {
    Vec3 center, intensity; // the irradiance at 1 m
    double radius;
} GasFlame;

// The arrays are in the same allocation, so free() releases it.
typedef struct Gas {
    Vec3 origin;
    double spacing;
    int size[3], brick_counts[3];
    GasPoint *points; // x varies fastest
    GasBrick *bricks;
    Float3 glows[GAS_SHADES + 1]; // radiance per metre; the first is 0
    GasFlame flames[GAS_MOST_FLAMES];
    int flame_count;
} Gas;

// Each size is at least 2. Fill in the points and glows, which are 0, and then call gas_finish.
Gas *gas_create(Vec3 origin, double spacing, const int size[3]);
// `lighting` multiplies the flames' intensities.
void gas_finish(Gas *gas, double lighting);

static inline size_t gas_index(const Gas *gas, int x, int y, int z) {
    return ((size_t)z * (size_t)gas->size[1] + (size_t)y) * (size_t)gas->size[0] + (size_t)x;
}

static inline GasPoint gas_blend(GasPoint a, GasPoint b, float share) {
    return (GasPoint){a.density + (b.density - a.density) * share, a.shade + (b.shade - a.shade) * share};
}

// The place is in the grid's coordinates.
static inline GasPoint gas_at(const Gas *gas, Vec3 place) {
    const double x = scalar_clamp(place.x, 0, gas->size[0] - 1.000001),
                 y = scalar_clamp(place.y, 0, gas->size[1] - 1.000001),
                 z = scalar_clamp(place.z, 0, gas->size[2] - 1.000001);
    const float u = (float)(x - (int)x), v = (float)(y - (int)y), w = (float)(z - (int)z);
    const GasPoint *a = gas->points + gas_index(gas, (int)x, (int)y, (int)z), *b = a + gas->size[0],
                   *c = a + gas_index(gas, 0, 0, 1), *d = c + gas->size[0];
    return gas_blend(gas_blend(gas_blend(a[0], a[1], u), gas_blend(b[0], b[1], u), v),
                     gas_blend(gas_blend(c[0], c[1], u), gas_blend(d[0], d[1], u), v), w);
}

static inline Vec3 gas_glow(const Gas *gas, float shade) {
    const double place = scalar_clamp(shade, 0, GAS_SHADES - 1e-6);
    const Float3 *below = &gas->glows[(int)place];
    return vec3_lerp(vec3_from_float(below[0]), vec3_from_float(below[1]), place - (int)place);
}
