#include "shade/light.h"

#include "math/color.h"
#include "shade/light_lanes.h"

static const Param COMMON_PARAMS[] = {
    {PARAM(LightCommon, name, STRING, NULL, "For others to name as their parent")},
    {PARAM(LightCommon, parent, STRING, NULL,
           "The name of something whose motion it follows, and in whose space it is placed")},
    {PARAM(LightCommon, color, COLOR, "1", "Multiplies the intensity")},
    {PARAM(LightCommon, intensity, NUMBER, "1", "How strong it is; each type says in what sense"),
     NOT_NEGATIVE},
    {PARAM(
         LightCommon, temperature, NUMBER, NULL,
         "Tints it like a black body, as bright as before: a candle is 1900, a bulb 2800 and daylight 6500"),
     RANGE(500, 100000), .unit = "K"},
};

static const ParamType COMMON = {
    "light", "A source of light. Objects whose material has an emission light the scene too",
    PARAM_TABLE(LightCommon, COMMON_PARAMS)};

#define PARAMS_OF(name) &LANES_NAME(light_##name).params,
static const ParamType *const TYPES[] = {LIGHT_TYPES(PARAMS_OF) NULL};

const ParamFamily LIGHT_FAMILY = {"light", TYPES, .common = &COMMON};

void light_set_clear(LightSet *set) {
    set->lights.count = set->distant.count = set->lamps.count = set->tree.leaves.count = set->scene_lights =
        0;
    set->places.count = 0;
    set->beam_count = set->bulb_count = 0;
    set->ambient = vec3_all(0);
}

void light_set_push_nearby(LightSet *set, Light light, Bounds bounds, double area, Vec3 facing) {
    const double intensity = scalar_min(area * color_luminance(vec3_from_float(light.strength)), 1e30);
    if (intensity > 1e-30) {
        // Widened by more than its rounding, so that no light is ever taken to be below a horizon.
        const Vec3 center = bounds_center(bounds);
        const Vec3 half = vec3_add_scaled(vec3_scale(bounds_size(bounds), 0.500001), vec3_abs(center), 1e-7);
        ARRAY_PUSH(set->tree.leaves,
                   (LightCluster){vec3_to_float(center), (float)intensity, vec3_to_float(half),
                                  ~(int32_t)set->lights.count, vec3_to_float(facing)});
    }
    ARRAY_PUSH(set->lights, light);
}

// Until the set is finished, `chance` holds the irradiance.
void light_set_push_distant(LightSet *set, Light light, double irradiance) {
    light.chance = (float)scalar_min(irradiance, 1e30);
    ARRAY_PUSH(set->distant, (int32_t)set->lights.count);
    ARRAY_PUSH(set->lights, light);
}

bool light_place(const ParamType *type, const void *params, const Affine *world_from_parent, Affine *place) {
    const LightType *light = (const LightType *)type;
    if (light->place)
        *place = light->place(params, world_from_parent);
    return light->place;
}

Bounds light_set_move(LightSet *set, const LightInput *input, Light *light) {
    Bounds bounds = bounds_empty();
    if (!input->step_count)
        return bounds;
    light->flags |= LIGHT_MOVES;
    light->first_place = (int32_t)set->places.count;
    for (size_t step = 0; step <= input->step_count; step++) {
        const Affine *place = &input->places[step];
        ARRAY_PUSH(set->places, (LightPlace){vec3_to_float(place->origin), (float)input->step_count,
                                             vec3_to_float(place->y)});
        bounds = bounds_include(bounds, place->origin);
    }
    return bounds;
}

void light_set_add(LightSet *set, const ParamType *type, const LightCommon *common, LightInput input) {
    if (set->scene_lights == set->caches.count)
        ARRAY_PUSH(set->caches, (LightCache){0});
    const Vec3 color = isnan(common->temperature)
                           ? common->color
                           : vec3_mul(common->color, color_of_temperature(common->temperature));
    input.strength = vec3_scale(color, common->intensity);
    input.cache = &set->caches.items[set->scene_lights++];
    ((const LightType *)type)->add(set, &input);
}

void light_set_finish(LightSet *set) {
    double total = 0;
    for (size_t i = 0; i < set->distant.count; i++)
        total += set->lights.items[set->distant.items[i]].chance;
    for (size_t i = 0; i < set->distant.count && total > 0; i++) {
        Light *light = &set->lights.items[set->distant.items[i]];
        light->chance = (float)(light->chance / total);
        if (light->chance > 0)
            set->last_distant = set->distant.items[i];
    }
    set->distant_irradiance = (float)total;
    light_tree_build(&set->tree, set->lights.count);
    set->any_sampled = total > 0 || set->tree.nodes.count || set->beam_count;
}

void light_set_free(LightSet *set) {
    free(set->lights.items);
    free(set->distant.items);
    free(set->lamps.items);
    free(set->places.items);
    for (size_t i = 0; i < set->caches.count; i++)
        if (set->caches.items[i].release)
            set->caches.items[i].release(set->caches.items[i].data);
    free(set->caches.items);
    light_tree_free(&set->tree);
    *set = (LightSet){0};
}
