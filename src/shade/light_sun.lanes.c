// An even disc in the sky. In the Light, `a` points to it, `size` is 1 - cos(its radius), and `b` is its
// radiance.
#include "shade/light_lanes.h"

// In a narrower cone, floats could not tell its directions apart.
static const double NARROWEST = 1e-9;

static const Param PARAMS[] = {
    {PARAM(LightParams, direction, VEC3, "[-1, -2, -1]", "The way that the light travels")},
    {PARAM(LightParams, angle, NUMBER, "0",
           "Its width in the sky, which softens shadows; the real sun's is 0.53"),
     RANGE(0, 180), .unit = "degrees"},
};

static bool check(const void *values, Complaint *complaint) {
    const LightParams *params = values;
    return vec3_length(params->direction) > 0 ||
           param_complain(complaint, "direction", "points nowhere; [0, -1, 0] shines straight down");
}

static double place(const LightParams *params, const Affine *world_from_local, Light *light) {
    Vec3 to_sun = vec3_normalize(vec3_scale(affine_vector(world_from_local, params->direction), -1));
    double sine = scalar_sin(scalar_radians(params->angle / 4)), depth = 2 * sine * sine;
    light->a = vec3_to_float(to_sun);
    if (depth > NARROWEST) {
        light->size = (float)depth;
        light->b =
            vec3_to_float(vec3_scale(vec3_from_float(light->strength), 1 / (PI * depth * (2 - depth))));
    }
    return vec3_length(to_sun);
}

static void sample(const LightQuery *query, Floats u, Floats v, LightSample *result) {
    Floats4 disc = vread(&query->lights, offsetof(Light, a));
    Floats sine_squared;
    *result = (LightSample){
        .direction = light_cone_direction(disc.xyz, disc.w, u, v, &sine_squared),
        .weight = v3_scale(vread(&query->lights, offsetof(Light, strength)).xyz, 2 / (2 - disc.w)),
        .pdf = vkeep(disc.w > 0, 1 / (2 * PI_F * disc.w)),
        .distant = vsplat_int(-1),
    };
}

static void escape(const Light *light, const Floats3 *direction, Floats3 *radiance, Floats *pdf) {
    Floats3 chord = v3_sub(*direction, v3_splat(light->a));
    Mask inside = v3_dot(chord, chord) < 2 * light->size;
    *radiance = v3_keep(inside, v3_splat(light->b));
    *pdf = vkeep(inside, 1 / vsplat(2 * PI_F * light->size));
}

const LightType LANES_NAME(light_sun) = {
    .params = {"sun", "Light from far away. Intensity is the irradiance on a surface that faces it",
               PARAM_TABLE(LightParams, PARAMS), .check = check},
    .place = place,
    .sample = sample,
    .escape = escape,
};
