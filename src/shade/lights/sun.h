// The sun, for the lights that bring one with them.
#pragma once

#include "shade/light.h"

// `to_sun` is a unit vector in the world, `angle` the disc's width in degrees, and `irradiance` that on a
// surface facing it.
void sun_add(LightSet *set, Vec3 to_sun, double angle, Vec3 irradiance);
