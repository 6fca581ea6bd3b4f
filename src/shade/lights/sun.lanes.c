// An even disc in the sky. In the Light, `a` points to it, `size` is 1 - cos(its radius), and `c` is its
// radiance. One that moves is left to light sampling, as rays that leave the scene have no time.
#include "shade/lights/sun.h"
#include "shade/light_lanes.h"

typedef struct Sun {
    Vec3 direction;
    double angle;
} Sun;

static const Param PARAMS[] = {
    {PARAM(Sun, direction, VEC3, "[-1, -2, -1]", "The way that the light travels")},
    {PARAM(Sun, angle, NUMBER, "0", "Its width in the sky, which softens shadows; the real sun's is 0.53"),
     RANGE(0, 180), .unit = "degrees"},
};

static bool check(const void *values, Complaint *complaint) {
    const Sun *params = values;
    return vec3_length(params->direction) > 0 ||
           param_complain(complaint, "direction", "points nowhere; [0, -1, 0] shines straight down");
}

static Affine place(const void *params, const Affine *world_from_parent) {
    return (Affine){.y = vec3_normalize(
                        vec3_scale(affine_vector(world_from_parent, ((const Sun *)params)->direction), -1))};
}

static void add(LightSet *set, const LightInput *input) {
    const Sun *sun = input->params;
    sun_add(set, place(sun, &input->world_from_parent).y, sun->angle, input->strength);
    double wander = 0;
    for (size_t step = 1; step <= input->step_count; step++)
        wander = scalar_max(wander, vec3_distance(input->places[step].y, input->places[0].y));
    if (wander > 0.05 * scalar_radians(sun->angle)) // less is lost in its own penumbra
        light_set_move(set, input, &set->lights.items[set->lights.count - 1]);
}

static void sample(const LightQuery *query, Floats u, Floats v, LightSample *result) {
    Floats4 disc = vread(&query->lights, offsetof(Light, a));
    light_follow(query, NULL, &disc.xyz);
    Floats sine_squared;
    *result = (LightSample){
        .direction = light_cone_direction(disc.xyz, disc.w, u, v, &sine_squared),
        .weight = v3_scale(vread(&query->lights, offsetof(Light, strength)).xyz, 2 / (2 - disc.w)),
        .pdf = vkeep((disc.w > 0) & ~light_has_flag(query, LIGHT_MOVES), 1 / (2 * PI_F * disc.w)),
        .distant = vsplat_int(-1),
    };
}

static void escape(const Light *light, const Floats3 *direction, Floats3 *radiance, Floats *pdf) {
    Floats3 chord = v3_sub(*direction, v3_splat(light->a));
    Mask inside = v3_dot(chord, chord) < 2 * light->size;
    *radiance = v3_keep(inside, v3_splat(light->c));
    *pdf = vkeep(inside, light->flags & LIGHT_MOVES ? vsplat(1e30F) : 1 / vsplat(2 * PI_F * light->size));
}

const LightType LANES_NAME(light_sun) = {
    .params = {"sun", "Light from far away. Intensity is the irradiance on a surface that faces it",
               PARAM_TABLE(Sun, PARAMS), .check = check},
    .add = add,
    .place = place,
    .sample = sample,
    .escape = escape,
};
