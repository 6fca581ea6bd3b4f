// Light from all around. In the Light, `data` is a Panorama, or NULL for the same radiance everywhere.
#include "shade/light_lanes.h"
#include "shade/lights/panorama_lanes.h"

typedef struct Environment {
    const Picture *file;
    Vec3 rotation;
} Environment;

static const Param PARAMS[] = {
    {PARAM(Environment, file, FILE, NULL,
           "A latitude-longitude picture, with its middle towards -Z, that multiplies the colour"),
     .file = &PICTURE_FILE},
    {PARAM(Environment, rotation, VEC3, "[0, 0, 0]", "Turns the picture about X, then Y, then Z"),
     .unit = "degrees"},
};

static void release(void *panorama) {
    panorama_free(panorama);
    free(panorama);
}

static void add(LightSet *set, const LightInput *input) {
    const Environment *environment = input->params;
    if (!environment->file) {
        // Even light is never sampled: the BSDF's own samples follow it exactly, with no shadow ray.
        const Light light = {.strength = vec3_to_float(input->strength), .kind = LIGHT_environment};
        light_set_push_distant(set, light, 0);
        return;
    }
    if (!input->cache->data) {
        *input->cache = (LightCache){memory_zeroed(1, sizeof(Panorama)), release};
        panorama_build(input->cache->data, environment->file, input->pool);
    }
    Panorama *panorama = input->cache->data;
    const Affine parent = panorama_turn_of(&input->world_from_parent),
                 own = affine_place(vec3_all(0), environment->rotation, vec3_all(1), vec3_all(0)),
                 world_from_map = affine_multiply(&parent, &own);
    // A surface can face all of a highlight, but gets only a quarter of what is spread evenly.
    panorama_add(set, panorama, &world_from_map, input->strength,
                 panorama->highlight + (panorama->power - panorama->highlight) / 4);
}

// Takes the lights in turn; there is seldom more than one.
static void sample(const LightQuery *query, Floats u, Floats v, LightSample *result) {
    *result = (LightSample){.distant = vsplat_int(-1)};
    for (unsigned left = vbits(query->active); left;) {
        const Light *light = query->lights.at[__builtin_ctz(left)];
        Mask same = {0};
        FOR_LANES (lane)
            same[lane] = -(query->lights.at[lane] == light);
        left &= ~vbits(same);
        if (!light->data)
            continue;
        Floats3 direction;
        Floats pdf;
        const Floats3 radiance = panorama_sample(light->data, u, v, &direction, &pdf);
        result->direction = v3_select(same, direction, result->direction);
        same &= pdf > 1e-30F;
        result->weight =
            v3_select(same, v3_mul(v3_scale(radiance, 1 / pdf), v3_splat(light->strength)), result->weight);
        result->pdf = vselect(same, pdf, result->pdf);
    }
}

static void escape(const Light *light, const Floats3 *direction, Floats3 *radiance, Floats *pdf) {
    *radiance = v3_splat(light->strength);
    *pdf = vsplat(0);
    if (light->data)
        *radiance = v3_mul(*radiance, panorama_look_up(light->data, *direction, pdf));
}

const LightType LANES_NAME(light_environment) = {
    .params = {"environment", "Light from all around, and the backdrop. Intensity is its radiance",
               PARAM_TABLE(Environment, PARAMS)},
    .add = add,
    .sample = sample,
    .escape = escape,
};
