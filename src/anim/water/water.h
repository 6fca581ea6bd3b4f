// The keys of a water object.
#pragma once

#include "base/param.h"
#include "math/vec.h"

// Each type's table names the fields that it uses; the rest stay zero.
typedef struct Wave {
    double amplitude, wavelength, speed, phase, start, decay;
    double exponent, steepness, rings;
    Vec2 direction, center;
    bool spreading;
} Wave;

extern const ParamType WAVE_CIRCULAR;

typedef struct Water {
    Vec2 size, resolution;
    double depth, detail;
    List waves; // of Variants
    double wind, wind_wavelength, wind_steepness;
    Vec2 wind_direction, current;
    double ripples, ripple_size;
    int seed;
} Water;

static inline bool water_is_endless(const Water *water) {
    return isnan(water->size.x) && !isnan(water->wind);
}

// The size and the wind, with their defaults filled in. An endless sea's size is infinite.
static inline Vec2 water_size(const Water *water) {
    const double side = water_is_endless(water) ? INFINITY : 10;
    return isnan(water->size.x) ? (Vec2){side, side} : water->size;
}

static inline double water_wind(const Water *water) {
    return !isnan(water->wind) ? water->wind : water->waves.count || !isnan(water->ripples) ? 0 : 2;
}
