// The same radiance from every direction.
#include "shade/light_lanes.h"

// It is never sampled: the BSDF's own samples follow even light exactly, with no shadow ray.
static double place(const LightParams *params, const Affine *world_from_local, Light *light) {
    (void)params, (void)world_from_local, (void)light;
    return 0;
}

static void escape(const Light *light, const Floats3 *direction, Floats3 *radiance, Floats *pdf) {
    (void)direction;
    *radiance = v3_splat(light->strength);
    *pdf = vsplat(0);
}

const LightType LANES_NAME(light_environment) = {
    .params = {"environment", "Light from all around, and the backdrop. Intensity is its radiance",
               sizeof(LightParams)},
    .place = place,
    .escape = escape,
};
