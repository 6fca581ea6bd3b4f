// The light of a clear sky, from the scattering of sunlight by air and haze and its absorption by ozone.
// Light is in units of the sun's irradiance above the atmosphere, where it is white. Directions are given by
// their rise, the sine of their elevation, and their bearing, the cosine of their azimuth from the sun's.
#pragma once

#include "base/pool.h"
#include "math/vec.h"

typedef struct Atmosphere Atmosphere;

// `haze` is 1 on a clear day. `ground` is the colour of the land, from 0 to 1.
Atmosphere *atmosphere_create(double haze, Vec3 ground, Pool *pool);
void atmosphere_destroy(Atmosphere *atmosphere);

// The irradiance that faces the sun. Below the horizon it stays as it was there.
Vec3 atmosphere_sunlight(const Atmosphere *atmosphere, double sun_rise);

// The light along a line of sight, in parts that change only slowly with its direction.
typedef struct SkyGlow {
    Vec3 air, haze; // scattered once, and still to be multiplied by their phase functions
    Vec3 diffuse;   // scattered more often
} SkyGlow;

// For lines of sight that share a rise, which must not be negative.
void atmosphere_glows(const Atmosphere *atmosphere, double sun_rise, double rise, const double *bearings,
                      size_t count, SkyGlow *glows);
// `cosine` is that of the angle between the line of sight and the sun.
Vec3 atmosphere_radiance(const SkyGlow *glow, double cosine);
