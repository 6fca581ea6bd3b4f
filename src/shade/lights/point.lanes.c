// Point and spot lights. In the Light, `a` is the position, `size` the radius, `b` the attenuation and `c`
// the axis. One with a radius is sampled over a disc that faces the lit point. Scattered rays do not find it.
#include "math/color.h"
#include "shade/light_lanes.h"
#include "shade/lights/aim.h"

// A beam is narrow if it is not this deep, which is 84 degrees from its axis.
static const float WIDE_DEPTH = 0.9F;
// The angle by which its cone is widened, which is more than rounding can take from it.
static const float CONE_MARGIN = 2e-3F;

typedef struct Bulb {
    Aim aim;
    Vec3 attenuation;
    double radius, angle, falloff, softness;
} Bulb;

#define BULB_PARAMS                                                                                          \
    {PARAM(Bulb, radius, NUMBER, "0", "Softens shadows and widens highlights"), NOT_NEGATIVE, .unit = "m"},  \
    {                                                                                                        \
        PARAM(Bulb, attenuation, VEC3, "[0, 0, 1]",                                                          \
              "At distance d the light is divided by a0 + a1 d + a2 d^2"),                                   \
            NOT_NEGATIVE                                                                                     \
    }

static const Param POINT_PARAMS[] = {
    {PARAM(Aim, position, VEC3, "[0, 0, 0]", "Where it is"), .unit = "m"},
    BULB_PARAMS,
};

static const Param SPOT_PARAMS[] = {
    AIM_PARAMS,
    {PARAM(Bulb, angle, NUMBER, "30", "From the axis to the edge of the beam"), RANGE(0, 180),
     .unit = "degrees"},
    {PARAM(Bulb, falloff, NUMBER, "0", "The exponent of the cosine from the axis"), RANGE(0, 1e6)},
    {PARAM(Bulb, softness, NUMBER, "0", "The share of the angle over which the edge fades"), RANGE(0, 1)},
    BULB_PARAMS,
};

static bool check_point(const void *values, Complaint *complaint) {
    return vec3_largest(((const Bulb *)values)->attenuation) > 0 ||
           param_complain(complaint, "attenuation",
                          "would divide by zero; [1, 0, 0] is a light that does not fade");
}

static bool check_spot(const void *values, Complaint *complaint) {
    return aim_check(values, complaint) && check_point(values, complaint);
}

static Affine place_point(const void *params, const Affine *world_from_parent) {
    return affine_translation(affine_point(world_from_parent, ((const Aim *)params)->position));
}

static Affine place_spot(const void *params, const Affine *world_from_parent) {
    Affine place = place_point(params, world_from_parent);
    place.y = vec3_normalize(affine_vector(world_from_parent, aim_direction(params)));
    return place;
}

// `spread` is how much it matters beside a light that shines all round.
static void add_bulb(LightSet *set, const LightInput *input, Light light, double spread) {
    const Bulb *bulb = input->params;
    const Vec3 position = place_point(bulb, &input->world_from_parent).origin;
    light.strength = vec3_to_float(input->strength);
    light.a = vec3_to_float(position);
    light.size = (float)bulb->radius;
    light.b = vec3_to_float(bulb->attenuation);
    const double usual_distance = 3; // the tree supposes an inverse square, and is right here
    const double fading =
        vec3_dot(bulb->attenuation, (Vec3){1 / (usual_distance * usual_distance), 1 / usual_distance, 1});
    const Bounds way = bounds_include(light_set_move(set, input, &light), position);
    const bool shines = spread * vec3_largest(input->strength) > 0;
    if (shines && set->bulb_count < LIGHT_MOST_BULBS) {
        light.flags |= LIGHT_BULB;
        set->bulbs[set->bulb_count++] = (int32_t)set->lights.count;
    }
    if (shines && light.beam[0] < WIDE_DEPTH && set->beam_count < LIGHT_MOST_BEAMS) {
        set->beams[set->beam_count++] = (int32_t)set->lights.count;
        ARRAY_PUSH(set->lights, light);
        return;
    }
    light_set_push_nearby(
        set, light,
        (Bounds){vec3_sub(way.min, vec3_all(bulb->radius)), vec3_add(way.max, vec3_all(bulb->radius))},
        spread / fading, vec3_all(1));
}

static void add_point(LightSet *set, const LightInput *input) {
    // No direction lies as deep as this beam's edge, so it can also be sampled as a spot.
    add_bulb(set, input, (Light){.kind = LIGHT_point, .beam = {4, 3}}, 1);
}

// 1 - cos, which stays accurate in a narrow beam.
static double cone_depth(double degrees) {
    const double sine = scalar_sin(scalar_radians(degrees / 2));
    return 2 * sine * sine;
}

static void add_spot(LightSet *set, const LightInput *input) {
    const Bulb *spot = input->params;
    const Vec3 axis = place_spot(spot, &input->world_from_parent).y;
    const Light light = {.kind = LIGHT_spot,
                         .c = vec3_to_float(axis),
                         .beam = {(float)cone_depth(spot->angle),
                                  (float)cone_depth(spot->angle * (1 - spot->softness)),
                                  (float)spot->falloff}};
    add_bulb(set, input, light, sqrt(cone_depth(spot->angle) / 2) * vec3_length(axis));
}

static void sample_point(const LightQuery *query, Floats u, Floats v, LightSample *result) {
    const Floats3 strength = vread(&query->lights, offsetof(Light, strength)).xyz,
                  terms = vread(&query->lights, offsetof(Light, b)).xyz;
    Floats4 ball = vread(&query->lights, offsetof(Light, a));
    light_follow(query, &ball.xyz, NULL);
    Floats3 offset = v3_sub(ball.xyz, query->point);
    if (vany(query->active & (ball.w > 0))) {
        Floats sine, cosine, radius = ball.w * vsqrt(u);
        vsincos_turns(v, &sine, &cosine);
        const Matrices basis = v3_basis(v3_normalize(offset));
        offset = v3_select(
            ball.w > 0,
            v3_add(offset, v3_transform_transposed(&basis, (Floats3){radius * cosine, radius * sine})),
            offset);
    }
    const Floats distance = v3_length(offset);
    *result = (LightSample){
        .direction = v3_scale(offset, 1 / distance),
        .weight = v3_keep(distance > 0,
                          v3_scale(strength, 1 / (terms.x + distance * (terms.y + distance * terms.z)))),
        .end =
            v3_add_scaled(query->point, offset, vsplat(1 - 0x1p-14F)), // a light on a wall is not behind it
    };
}

void light_bulb_sample(const LightQuery *query, Floats u, Floats v, LightSample *result) {
    sample_point(query, u, v, result);
    Floats3 axis = vread(&query->lights, offsetof(Light, c)).xyz;
    light_follow(query, NULL, &axis);
    const Floats3 beam = vread(&query->lights, offsetof(Light, beam)).xyz,
                  chord = v3_add(result->direction, axis);
    const Floats depth = 0.5F * v3_dot(chord, chord),
                 inward =
                     vselect(depth < beam.y, vsplat(1), vclamp((beam.x - depth) / (beam.x - beam.y), 0, 1));
    const Floats falloff = vselect(beam.z > 0, vpow(1 - depth, beam.z), vsplat(1));
    result->weight = v3_scale(result->weight, inward * inward * (3 - 2 * inward) * falloff);
}

void light_bulb_shape(const LightQuery *query, BulbShape *shape) {
    const Floats4 ball = vread(&query->lights, offsetof(Light, a));
    const Floats3 strength = vread(&query->lights, offsetof(Light, strength)).xyz;
    const Floats depth = vread(&query->lights, offsetof(Light, beam)).xyz.x;
    shape->position = ball.xyz;
    shape->radius = ball.w;
    shape->intensity = v3_dot(v3_splat(vec3_to_float(COLOR_LUMINANCE_WEIGHTS)), strength);
    shape->attenuation = vread(&query->lights, offsetof(Light, b)).xyz;
    shape->axis = vread(&query->lights, offsetof(Light, c)).xyz;
    light_follow(query, &shape->position, &shape->axis);
    shape->narrow = depth < WIDE_DEPTH;
    shape->sine = vsqrt(vkeep(shape->narrow, depth * (2 - depth))) + CONE_MARGIN;
    shape->cosine = vsqrt_safe(1 - shape->sine * shape->sine);
    shape->apex = v3_add_scaled(shape->position, shape->axis, -shape->radius / shape->sine);
}

const LightType LANES_NAME(light_point) = {
    .params = {"point", "Shines equally in all directions. Intensity is the irradiance at 1 m",
               PARAM_TABLE(Bulb, POINT_PARAMS), .check = check_point},
    .add = add_point,
    .place = place_point,
    .sample = sample_point,
};

const LightType LANES_NAME(light_spot) = {
    .params = {"spot", "Shines in a cone. Intensity is the irradiance at 1 m on its axis",
               PARAM_TABLE(Bulb, SPOT_PARAMS), .check = check_spot},
    .add = add_spot,
    .place = place_spot,
    .sample = light_bulb_sample,
};
