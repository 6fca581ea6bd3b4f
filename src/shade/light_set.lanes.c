#include "math/lanes_sobol.h"
#include "shade/light_lanes.h"

#define ADDRESS_OF(name) &LANES_NAME(light_##name),
const LightType *const light_types[] = {LIGHT_TYPES(ADDRESS_OF) EMITTER_TYPES(ADDRESS_OF)};

// The last light whose threshold is not above the random number, and what is left of that number.
static Ints pick_lights(const LightSet *set, Uints pick, Uints *rest) {
    const int32_t *thresholds = (const int32_t *)set->thresholds.items;
    Ints light = {0};
    Uints start = {0};
    for (int32_t count = (int32_t)set->lights.count; count > 1; count -= count / 2) {
        Uints threshold = (Uints)vgather_int(thresholds, light + count / 2);
        Mask above = pick >= threshold;
        light += above & count / 2;
        start = (Uints)vselect_int(above, (Ints)threshold, (Ints)start);
    }
    *rest = pick - start;
    return light;
}

void light_set_sample(LightQuery *query, Mask active, Uints pick, Uints spread, LightSample *result) {
    const LightSet *set = query->set;
    Uints rest;
    query->lights = VRECORDS(set->lights.items, pick_lights(set, pick, &rest));
    Ints word = (Ints)vread(&query->lights, offsetof(Light, strength)).w, kind = word & UINT16_MAX;
    Floats chance = vread(&query->lights, offsetof(Light, c)).w;
    // Using the pick's remainder keeps the samples of each light stratified.
    Floats u = vclamp((vto_float((Ints)(rest >> 1)) + 0.5F) * 0x1p-31F / chance, 0x1p-24F, 1 - 0x1p-24F);

    *result = (LightSample){0};
    active &= chance > 0;
    for (unsigned left = vbits(active); left;) {
        int32_t current = kind[__builtin_ctz(left)];
        Mask same = active & (kind == current);
        LightSample own;
        query->active = same;
        light_types[current]->sample(query, u, vunit(spread), &own);
        result->direction = v3_select(same, own.direction, result->direction);
        result->weight = v3_select(same, v3_scale(own.weight, 1 / chance), result->weight);
        result->pdf = vselect(same & (word == kind), own.pdf * chance, result->pdf);
        result->end = v3_select(same, own.end, result->end);
        result->distant |= same & own.distant;
        left &= ~vbits(same);
    }
}

Floats light_set_hit_pdf(LightQuery *query, Mask active, Ints light, const LightHit *hit) {
    query->lights = VRECORDS(query->set->lights.items, light & active);
    Ints kind = (Ints)vread(&query->lights, offsetof(Light, strength)).w & UINT16_MAX;
    Floats chance = vread(&query->lights, offsetof(Light, c)).w, pdf = {0};
    for (unsigned left = vbits(active); left;) {
        int32_t current = kind[__builtin_ctz(left)];
        Mask same = active & (kind == current);
        Floats own;
        light_types[current]->hit_pdf(query, hit, &own);
        pdf = vselect(same & (chance > 0), own * chance, pdf);
        left &= ~vbits(same);
    }
    return pdf;
}

void light_set_escape(const LightSet *set, const Floats3 *direction, Floats ray_pdf, Floats3 *radiance) {
    *radiance = (Floats3){0};
    for (size_t i = 0; i < set->distant.count; i++) {
        const Light *light = &set->lights.items[set->distant.items[i]];
        Floats3 own;
        Floats pdf;
        light_types[light->kind]->escape(light, direction, &own, &pdf);
        *radiance = v3_add_scaled(*radiance, own, light_mis_weight(ray_pdf, pdf * light->chance));
    }
}
