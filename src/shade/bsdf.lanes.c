#include "shade/bsdf_lanes.h"

#define ADDRESS_OF(name) &LANES_NAME(material_##name),
const MaterialType *const material_types[] = {MATERIAL_TYPES(ADDRESS_OF)};

void bsdf_evaluate(Bsdf *bsdf, Mask active, const Floats3 *to_light, BsdfValue *result) {
    *result = (BsdfValue){0};
    for (unsigned left = vbits(active); left;) {
        int32_t type = bsdf->type[__builtin_ctz(left)];
        Mask same = active & (bsdf->type == type);
        BsdfValue own;
        bsdf->active = same;
        material_types[type]->evaluate(bsdf, to_light, &own);
        result->value = v3_select(same, own.value, result->value);
        result->pdf = vselect(same, own.pdf, result->pdf);
        left &= ~vbits(same);
    }
}

void bsdf_sample(Bsdf *bsdf, Mask active, const BsdfRandom *random, BsdfSample *result) {
    *result = (BsdfSample){0};
    for (unsigned left = vbits(active); left;) {
        int32_t type = bsdf->type[__builtin_ctz(left)];
        Mask same = active & (bsdf->type == type);
        BsdfSample own;
        bsdf->active = same;
        material_types[type]->sample(bsdf, random, &own);
        result->direction = v3_select(same, own.direction, result->direction);
        result->weight = v3_select(same, own.weight, result->weight);
        result->pdf = vselect(same, own.pdf, result->pdf);
        left &= ~vbits(same);
    }
}
