// Lambert's matte surface.
#include "shade/bsdf_lanes.h"

static const Param PARAMS[] = {
    {PARAM(MaterialParams, color, COLOR, "0.8", "The share of the light that is reflected"), RANGE(0, 1)},
};

static void evaluate(const Bsdf *bsdf, const Floats3 *to_light, BsdfValue *result) {
    result->pdf = vmax(to_light->z, vsplat(0)) * (1 / PI_F);
    result->value = v3_scale(bsdf->color, result->pdf);
}

static void sample(const Bsdf *bsdf, const BsdfRandom *random, BsdfSample *result) {
    result->direction = bsdf_cosine_direction(random->u, random->v);
    result->weight = bsdf->color;
    result->pdf = result->direction.z * (1 / PI_F);
}

const MaterialType LANES_NAME(material_diffuse) = {
    {"diffuse", "A matte surface, equally bright from all sides", PARAM_TABLE(MaterialParams, PARAMS)},
    evaluate,
    sample};
