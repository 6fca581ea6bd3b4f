// Smoke and flame on a grid, as they are drawn. Values lie at whole coordinates of the grid and are blended
// between them. The outermost ones are 0.
#pragma once

#include "math/lanes.h"
#include "math/vec.h"

enum { GAS_BRICK = 8, GAS_SHADES = 256, GAS_MOST_FLAMES = 256 };

typedef struct GasPoint {
    float density;
    float shade; // the temperature, as a position in `glows`; below 0 it is too cold to glow
} GasPoint;

// A velocity, in units of `drift_unit` spacings a second.
typedef struct GasDrift {
    int8_t steps[3];
} GasDrift;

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
    GasDrift *drifts; // one for each point
    float drift_unit;
    GasBrick *bricks, *swept_bricks; // the second allow for drift
    Floats last;                     // just short of the last point
    Float3 glows[GAS_SHADES + 1];    // radiance per metre; the first is 0
    GasFlame flames[GAS_MOST_FLAMES];
    int flame_count;
} Gas;

// Each size is at least 2. Fill in the points, drifts and glows, which are 0, and then call gas_finish.
Gas *gas_create(Vec3 origin, double spacing, const int size[3]);
// `lighting` multiplies the flames' intensities.
void gas_finish(Gas *gas, double lighting);

static inline size_t gas_index(const Gas *gas, int x, int y, int z) {
    return ((size_t)z * (size_t)gas->size[1] + (size_t)y) * (size_t)gas->size[0] + (size_t)x;
}

// The value at a place in the grid's coordinates, some seconds after the moment shown.
LANES_INLINE GasPoint gas_at(const Gas *gas, Vec3 point, float time) {
    _Static_assert(LANES == 4, "a vector holds two points");
    const Floats last = gas->last;
    Floats place = vmin(vmax((Floats){(float)point.x, (float)point.y, (float)point.z}, vsplat(0)), last);
    if (time != 0) {
        const Ints nearest = vto_int(place + 0.5F);
        const int8_t *drift = gas->drifts[gas_index(gas, nearest[0], nearest[1], nearest[2])].steps;
        const Floats way = (Floats){drift[0], drift[1], drift[2]} * (gas->drift_unit * time);
        place = vmin(vmax(place - vclamp(way, -GAS_BRICK, GAS_BRICK), vsplat(0)), last);
    }
    const Ints whole = vto_int(place);
    const Floats shares = place - vto_float(whole);
    const GasPoint *near = gas->points + gas_index(gas, whole[0], whole[1], whole[2]),
                   *far = near + gas_index(gas, 0, 0, 1);
    const Floats a = vload(&near->density), b = vload(&near[gas->size[0]].density), c = vload(&far->density),
                 d = vload(&far[gas->size[0]].density);
    const Floats front = a + (b - a) * shares[1], back = c + (d - c) * shares[1],
                 pair = front + (back - front) * shares[2];
    return (GasPoint){pair[0] + (pair[2] - pair[0]) * shares[0], pair[1] + (pair[3] - pair[1]) * shares[0]};
}

static inline Vec3 gas_glow(const Gas *gas, float shade) {
    const double place = scalar_clamp(shade, 0, GAS_SHADES - 1e-6);
    const Float3 *below = &gas->glows[(int)place];
    return vec3_lerp(vec3_from_float(below[0]), vec3_from_float(below[1]), place - (int)place);
}
