// What a light type provides. All is in the world's space.
#pragma once

#include "accel/pose_lanes.h"
#include "shade/light.h"

// Lights, and the points that they are to light.
typedef struct LightQuery {
    const World *world;
    const LightSet *set;
    Records lights;
    Mask active; // the lanes whose light is of the type that is asked
    Floats3 point;
    Floats3 normal; // lights behind it are not picked; zero if light may come from all round
    Floats time;
    Site *sites; // one for each lane, to be filled in by lights that vary; may be NULL
} LightQuery;

typedef struct LightSample {
    Floats3 direction; // of unit length, towards the light
    Floats3 weight;    // radiance over pdf; zero if there is no sample
    Floats pdf;        // per unit solid angle; zero if no scattered ray can find the light
    Floats3 end;       // just short of the light, for the shadow ray
    Mask distant;      // there is no end
    // These two are from light_set_sample alone.
    Mask varies;          // the weight lacks the radiance, which is that at the query's site
    Floats distant_share; // the chance that a distant light was picked
} LightSample;

// Where a ray from the query's point met an emitter.
typedef struct LightHit {
    Floats3 direction, normal;
    Floats distance;
} LightHit;

// A point or a spot light.
typedef struct BulbShape {
    Floats3 position, attenuation;
    Floats radius, intensity;
    // A narrow one lights nothing outside this cone, which has its ball inside.
    Mask narrow;
    Floats3 apex, axis;
    Floats sine, cosine;
} BulbShape;

// The functions run on all lanes, whatever their kind, and must come to no harm there.
typedef struct LightType {
    ParamType params;
    // Puts the light, or the several that it is made of, into the set.
    void (*add)(LightSet *set, const LightInput *input);
    Affine (*place)(const void *params, const Affine *world_from_parent); // see light_place; may be NULL
    void (*sample)(const LightQuery *query, Floats u, Floats v, LightSample *result);
    // For emitters: the pdf with which `sample` finds the hit.
    void (*hit_pdf)(const LightQuery *query, const LightHit *hit, Floats *pdf);
    // For distant lights: the radiance that a ray meets when it leaves the scene, and the pdf of its
    // direction.
    void (*escape)(const Light *light, const Floats3 *direction, Floats3 *radiance, Floats *pdf);
} LightType;

#define DECLARE_LIGHT(name) extern const LightType LANES_NAME(light_##name);
LIGHT_TYPES(DECLARE_LIGHT)
EMITTER_TYPES(DECLARE_LIGHT)
#undef DECLARE_LIGHT

#define light_types LANES_NAME(light_types)
#define light_set_distant_share LANES_NAME(light_set_distant_share)
#define light_set_sample LANES_NAME(light_set_sample)
#define light_set_hit_pdf LANES_NAME(light_set_hit_pdf)
#define light_set_escape LANES_NAME(light_set_escape)
#define light_bulb_shape LANES_NAME(light_bulb_shape)
#define light_bulb_sample LANES_NAME(light_bulb_sample)

extern const LightType *const light_types[]; // by LightKind

// The chance that light_set_sample picks a distant light.
Floats light_set_distant_share(const LightQuery *query);
// Picks a light for each lane and samples it; the weights and pdfs allow for the pick. The random numbers
// are fractions of 2^32. It fills in the query's lights.
void light_set_sample(LightQuery *query, Mask active, Uints pick, Uints spread, LightSample *result);
// The pdf with which light_set_sample finds hits on the given lights. Zero outside `active`.
Floats light_set_hit_pdf(LightQuery *query, Mask active, Ints light, const LightHit *hit);
// The light that rays meet when they leave the scene, weighted against light sampling.
void light_set_escape(const LightSet *set, const Floats3 *direction, Floats ray_pdf, Floats distant_share,
                      Floats3 *radiance);

// For a query whose lights are any mix of points and spots.
void light_bulb_shape(const LightQuery *query, BulbShape *shape);
void light_bulb_sample(const LightQuery *query, Floats u, Floats v, LightSample *result);

LANES_INLINE Floats light_bulb_irradiance(const BulbShape *bulb, Floats distance) {
    const Floats3 terms = bulb->attenuation;
    return bulb->intensity / (terms.x + distance * (terms.y + distance * terms.z));
}

// Picks one of the lights in proportion to its worth, and multiplies `chance` by its share, or by 0 if none
// has any. What is left of `u` is stretched over the unit interval again.
LANES_INLINE Ints light_pick_listed(const int32_t *lights, const Floats *worths, int count, Mask active,
                                    Floats *u, Floats *chance) {
    Floats total = {0}, passed = {0}, before = {0}, own = {0};
    Ints picked = vsplat_int(lights[0]);
    for (int i = 0; i < count; i++)
        total += worths[i];
    for (int i = 0; i < count; passed += worths[i++]) {
        const Mask reached = (worths[i] > 0) & (passed <= *u * total);
        picked = vselect_int(reached, vsplat_int(lights[i]), picked);
        before = vselect(reached, passed, before);
        own = vselect(reached, worths[i], own);
    }
    *u = vselect(active & (own > 0), vclamp((*u * total - before) / own, 0x1p-24F, 1 - 0x1p-24F), *u);
    *chance = vselect(active, vkeep(own > 0, *chance * (own / total)), *chance);
    return active & picked;
}

LANES_INLINE Mask light_has_flag(const LightQuery *query, int32_t flag) {
    return ((Ints)vread(&query->lights, offsetof(Light, strength)).w & flag << 16) != 0;
}

// Puts the lights that move where they are at the query's time.
LANES_INLINE void light_follow(const LightQuery *query, Floats3 *position, Floats3 *axis) {
    if (!query->set->places.count)
        return;
    const Mask moves = light_has_flag(query, LIGHT_MOVES);
    const Ints first = moves & (Ints)vread(&query->lights, offsetof(Light, b)).w;
    Records places = VRECORDS(query->set->places.items, first);
    const Floats place = vclamp(query->time, 0, 1 - 0x1p-23F) * vread(&places, 0).w,
                 share = place - vto_float(vto_int(place));
    places = VRECORDS(query->set->places.items, first + vto_int(place));
    const size_t next = sizeof(LightPlace), aim = offsetof(LightPlace, axis);
    if (position)
        *position =
            v3_select(moves, v3_lerp(vread(&places, 0).xyz, vread(&places, next).xyz, share), *position);
    if (axis)
        *axis = v3_select(
            moves, v3_normalize(v3_lerp(vread(&places, aim).xyz, vread(&places, next + aim).xyz, share)),
            *axis);
}

// The share that belongs to a strategy with `pdf` beside one with `other`, by Veach's power heuristic.
// A `pdf` of 0 stands for a direction that the other cannot find.
LANES_INLINE Floats light_mis_weight(Floats pdf, Floats other) {
    Floats ratio = other / pdf;
    return vselect(pdf > 0, 1 / (1 + ratio * ratio), vsplat(1));
}

// Uniform over the directions within a cone about the axis, whose cosine is 1 - `depth`.
// Gives the direction's squared sine too, which stays accurate in a narrow cone.
LANES_INLINE Floats3 light_cone_direction(Floats3 axis, Floats depth, Floats u, Floats v,
                                          Floats *sine_squared) {
    Floats drop = u * depth, sine, cosine;
    *sine_squared = drop * (2 - drop);
    Floats radius = vsqrt_safe(*sine_squared);
    vsincos_turns(v, &sine, &cosine);
    Matrices basis = v3_basis(axis);
    return v3_transform_transposed(&basis, (Floats3){radius * cosine, radius * sine, 1 - drop});
}
