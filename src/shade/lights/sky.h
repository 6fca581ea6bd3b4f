// Daylight: a sun, and a panorama of the sky that goes with it.
#pragma once

#include "shade/light.h"

typedef struct Sky {
    double elevation, azimuth, haze;
    Vec3 ground_color;
    double sun_size, sun_intensity, adaptation;
} Sky;

// The input's `params` is a Sky.
void sky_add(LightSet *set, const LightInput *input);
