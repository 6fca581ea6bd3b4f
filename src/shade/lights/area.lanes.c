// Two lights that are never sampled as themselves: a panel becomes a glowing quad, and ambient light is added
// as it is.
#include "shade/light_lanes.h"
#include "shade/lights/aim.h"

typedef struct Panel {
    Aim aim;
    Vec2 size;
} Panel;

static const Param PANEL_PARAMS[] = {
    AIM_PARAMS,
    {PARAM(Panel, size, VEC2, "1", "Its width, which is level, and its height"), NOT_NEGATIVE,
     .flags = PARAM_UNIFORM, .unit = "m"},
};

static Affine place_panel(const void *params, const Affine *world_from_parent) {
    const Panel *panel = params;
    const Vec3 front = aim_direction(&panel->aim);
    const Vec3 level =
        front.x == 0 && front.z == 0 ? (Vec3){1, 0, 0} : vec3_normalize((Vec3){front.z, 0, -front.x});
    const Affine place = {vec3_scale(level, panel->size.x),
                          vec3_scale(front, scalar_min(panel->size.x, panel->size.y)),
                          vec3_scale(vec3_cross(level, front), panel->size.y), panel->aim.position};
    return affine_multiply(world_from_parent, &place);
}

static void add_panel(LightSet *set, const LightInput *input) {
    ARRAY_PUSH(set->lamps, (Lamp){place_panel(input->params, &input->world_from_parent), input->strength,
                                  input->places, input->step_count});
}

const LightType LANES_NAME(light_area) = {
    .params = {"area",
               "A panel that shines from one side. It shows in reflections, but not to the camera, and "
               "blocks nothing. Intensity is its radiance",
               PARAM_TABLE(Panel, PANEL_PARAMS), .check = aim_check},
    .add = add_panel,
    .place = place_panel,
};

static void add_ambient(LightSet *set, const LightInput *input) {
    set->ambient = vec3_add(set->ambient, input->strength);
}

const LightType LANES_NAME(light_ambient) = {
    .params = {"ambient", "The classic constant term: it adds intensity times colour to each surface that is "
                          "seen, with no shadows"},
    .add = add_ambient,
};
