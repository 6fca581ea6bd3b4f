#include "shade/lights/sun.h"

#include "math/color.h"

// In a narrower cone, floats could not tell its directions apart.
static const double NARROWEST = 1e-9;

void sun_add(LightSet *set, Vec3 to_sun, double angle, Vec3 irradiance) {
    const double sine = scalar_sin(scalar_radians(angle / 4)), depth = 2 * sine * sine;
    Light light = {vec3_to_float(irradiance), LIGHT_sun, .a = vec3_to_float(to_sun)};
    if (depth > NARROWEST) {
        light.size = (float)depth;
        light.c = vec3_to_float(vec3_scale(irradiance, 1 / (PI * depth * (2 - depth))));
    }
    light_set_push_distant(set, light, color_luminance(irradiance) * vec3_length(to_sun));
}
