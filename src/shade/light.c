#include "shade/light.h"

#include "math/color.h"
#include "shade/light_lanes.h"

enum { MOST_LIGHTS = 1 << 23 };

static const Param COMMON_PARAMS[] = {
    {PARAM(LightCommon, name, STRING, NULL, "For others to name as their parent")},
    {PARAM(LightCommon, parent, STRING, NULL,
           "The name of something whose motion it follows, and in whose space it is placed")},
    {PARAM(LightCommon, color, COLOR, "1", "Multiplies the intensity")},
    {PARAM(LightCommon, intensity, NUMBER, "1", "How strong it is; each type says in what sense"),
     NOT_NEGATIVE},
};

static const ParamType COMMON = {
    "light", "A source of light. Objects whose material has an emission light the scene too",
    PARAM_TABLE(LightCommon, COMMON_PARAMS)};

#define PARAMS_OF(name) &LANES_NAME(light_##name).params,
static const ParamType *const TYPES[] = {LIGHT_TYPES(PARAMS_OF) NULL};

const ParamFamily LIGHT_FAMILY = {"light", TYPES, .common = &COMMON};

void light_set_clear(LightSet *set) {
    set->lights.count = set->distant.count = set->pieces.count = set->scene_lights = 0;
}

// Until the set is finished, `chance` holds the light's importance.
void light_set_push(LightSet *set, Light light, double importance) {
    light.chance = (float)scalar_min(importance * color_luminance(vec3_from_float(light.strength)), 1e38);
    ARRAY_PUSH(set->lights, light);
}

void light_set_push_distant(LightSet *set, Light light, double irradiance) {
    light.chance = (float)scalar_min(irradiance, 1e30);
    ARRAY_PUSH(set->distant, (int32_t)set->lights.count);
    ARRAY_PUSH(set->lights, light);
}

void light_set_add(LightSet *set, const ParamType *type, const LightCommon *common, const void *params,
                   const Affine *world_from_parent, Pool *pool) {
    if (set->scene_lights == set->caches.count)
        ARRAY_PUSH(set->caches, (LightCache){0});
    const LightInput input = {params, vec3_scale(common->color, common->intensity), *world_from_parent,
                              &set->caches.items[set->scene_lights++], pool};
    ((const LightType *)type)->add(set, &input);
}

static void add_triangles(LightSet *set, Light light, const Part *part, const Affine *place) {
    light.kind = LIGHT_triangle;
    for (size_t i = 0; i < part->count; i++) {
        Float3 corners[3];
        part_triangle(part, i, corners);
        light.a = corners[0], light.b = corners[1], light.c = corners[2];
        Vec3 ab = affine_vector(place, vec3_sub(vec3_from_float(light.b), vec3_from_float(light.a)));
        Vec3 ac = affine_vector(place, vec3_sub(vec3_from_float(light.c), vec3_from_float(light.a)));
        light_set_push(set, light, PI * vec3_length(vec3_cross(ab, ac))); // both sides
    }
}

static void add_balls(LightSet *set, Light light, const Part *part, const Affine *place) {
    const double area_scale = scalar_pow(fabs(affine_determinant(place)), 2.0 / 3);
    light.kind = LIGHT_ball;
    for (size_t i = 0; i < part->count; i++) {
        light.a = part_center(part, i);
        light.size = part_radius(part, i);
        light_set_push(set, light, 4 * PI * PI * light.size * light.size * area_scale);
    }
}

static void add_solid(LightSet *set, Light light, const Part *part, const Affine *place,
                      const Float3 *radiances, size_t piece_count) {
    light.kind = LIGHT_solid;
    light.first_piece = (int32_t)set->pieces.count;
    for (size_t i = 0; i < piece_count; i++) {
        ARRAY_PUSH(set->pieces, radiances[i]);
        light.strength =
            vec3_to_float(vec3_max(vec3_from_float(light.strength), vec3_from_float(radiances[i])));
    }
    const Vec3 size = bounds_size(part->bounds),
               half = vec3_add(vec3_scale(size, 0.5), vec3_all(1e-4 * vec3_largest(size)));
    light.a = vec3_to_float(bounds_center(part->bounds));
    light.b = vec3_to_float(half);
    const Vec3 edges =
        vec3_mul(size, (Vec3){vec3_length(place->x), vec3_length(place->y), vec3_length(place->z)});
    light_set_push(set, light,
                   PI * (edges.x * edges.y + edges.y * edges.z +
                         edges.z * edges.x)); // as if it had half the area of its box
}

int light_set_add_emitter(LightSet *set, const World *world, int32_t instance, const Float3 *radiances,
                          size_t piece_count, bool hidden) {
    const Part *part = world->instances.items[instance].part;
    const Affine place = affine_from_float(&world->instances.items[instance].world_from_local);
    const int first = (int)set->lights.count;
    const Light light = {.strength = radiances[0], .hidden = hidden, .instance = instance};
    if (bounds_is_empty(part->bounds) || set->lights.count + part->count + set->pieces.count > MOST_LIGHTS)
        return -1;
    if (part->kind == PART_TRIANGLES)
        add_triangles(set, light, part, &place);
    else if (part->kind == PART_SPHERES)
        add_balls(set, light, part, &place);
    else
        add_solid(set, light, part, &place, radiances, piece_count);
    return first;
}

// Nearby and distant lights have no common measure, so each group gets half of the picks.
void light_set_finish(LightSet *set) {
    double totals[2] = {0, 0};
    for (size_t i = 0; i < set->lights.count; i++)
        totals[light_types[set->lights.items[i].kind]->escape != NULL] += set->lights.items[i].chance;
    const int groups = (totals[0] > 0) + (totals[1] > 0);
    set->any_sampled = groups > 0;

    ARRAY_RESERVE(set->thresholds, set->lights.count);
    set->thresholds.count = set->lights.count;
    double sum = 0;
    for (size_t i = 0; i < set->lights.count; i++) {
        Light *light = &set->lights.items[i];
        double start = floor(scalar_min(sum, 1) * UINT32_MAX);
        if (light->chance > 0)
            sum += light->chance / (groups * totals[light_types[light->kind]->escape != NULL]);
        set->thresholds.items[i] = (uint32_t)start;
        light->chance = (float)((floor(scalar_min(sum, 1) * UINT32_MAX) - start) * 0x1p-32);
    }
}

void light_set_free(LightSet *set) {
    free(set->lights.items);
    free(set->distant.items);
    free(set->pieces.items);
    for (size_t i = 0; i < set->caches.count; i++)
        if (set->caches.items[i].release)
            set->caches.items[i].release(set->caches.items[i].data);
    free(set->caches.items);
    free(set->thresholds.items);
    *set = (LightSet){0};
}
