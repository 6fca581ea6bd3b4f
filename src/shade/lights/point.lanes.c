// A light at one point. In the Light, `a` is its position and `b` its attenuation.
#include "shade/light_lanes.h"

typedef struct LightParams {
    Vec3 position, attenuation;
} LightParams;

static const Param PARAMS[] = {
    {PARAM(LightParams, position, VEC3, "[0, 0, 0]", "Where it is"), .unit = "m"},
    {PARAM(LightParams, attenuation, VEC3, "[0, 0, 1]",
           "At distance d the light is divided by a0 + a1 d + a2 d^2"),
     NOT_NEGATIVE},
};

static bool check(const void *values, Complaint *complaint) {
    const LightParams *params = values;
    return vec3_largest(params->attenuation) > 0 ||
           param_complain(complaint, "attenuation",
                          "would divide by zero; [1, 0, 0] is a light that does not fade");
}

static void add(LightSet *set, const LightInput *input) {
    const LightParams *params = input->params;
    light_set_push(set,
                   (Light){vec3_to_float(input->strength), LIGHT_point,
                           .a = vec3_to_float(affine_point(&input->world_from_parent, params->position)),
                           .b = vec3_to_float(params->attenuation)},
                   4 * PI);
}

static void sample(const LightQuery *query, Floats u, Floats v, LightSample *result) {
    (void)u, (void)v;
    Floats3 strength = vread(&query->lights, offsetof(Light, strength)).xyz;
    Floats3 position = vread(&query->lights, offsetof(Light, a)).xyz,
            terms = vread(&query->lights, offsetof(Light, b)).xyz;
    Floats3 offset = v3_sub(position, query->point);
    Floats distance = v3_length(offset);
    *result = (LightSample){
        .direction = v3_scale(offset, 1 / distance),
        .weight = v3_keep(distance > 0,
                          v3_scale(strength, 1 / (terms.x + distance * (terms.y + distance * terms.z)))),
        .end = v3_add_scaled(position, offset, vsplat(-0x1p-16F)), // a light on a wall is not behind it
    };
}

const LightType LANES_NAME(light_point) = {
    .params = {"point", "Shines equally in all directions. Intensity is the irradiance at 1 m",
               PARAM_TABLE(LightParams, PARAMS), .check = check},
    .add = add,
    .sample = sample,
};
