// The same radiance from every direction.
#include "shade/light_lanes.h"

// It is never sampled: the BSDF's own samples follow even light exactly, with no shadow ray.
static void add(LightSet *set, const LightInput *input) {
    light_set_push_distant(set, (Light){vec3_to_float(input->strength), LIGHT_environment}, 0);
}

static void escape(const Light *light, const Floats3 *direction, Floats3 *radiance, Floats *pdf) {
    (void)direction;
    *radiance = v3_splat(light->strength);
    *pdf = vsplat(0);
}

const LightType LANES_NAME(light_environment) = {
    .params = {"environment", "Light from all around, and the backdrop. Intensity is its radiance"},
    .add = add,
    .escape = escape,
};
