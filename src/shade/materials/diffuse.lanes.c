// Lambert's matte surface, and the shadow catcher, which is one to all but the camera.
#include "shade/bsdf_lanes.h"

static const Param PARAMS[] = {
    {PARAM(MaterialParams, color, COLOR, "0.8", "The share of the light that is reflected"), RANGE(0, 1),
     .flags = PARAM_TEXTURED},
};

static void evaluate(const Bsdf *bsdf, const Floats3 *to_light, BsdfValue *result) {
    *result = bsdf_lambert(bsdf->color, to_light->z);
}

static void sample(const Bsdf *bsdf, const BsdfRandom *random, BsdfSample *result) {
    result->direction = bsdf_cosine_direction(random->u, random->v);
    result->weight = bsdf->color;
    result->pdf = result->direction.z * (1 / PI_F);
}

const MaterialType LANES_NAME(material_diffuse) = {
    {"diffuse", "A matte surface, equally bright from all sides", PARAM_TABLE(MaterialParams, PARAMS)},
    NULL,
    evaluate,
    sample};

const MaterialType LANES_NAME(material_shadow_catcher) = {
    {"shadow_catcher",
     "The camera sees only the shadows on it, over the backdrop; to other things it is matte",
     PARAM_TABLE(MaterialParams, PARAMS)},
    NULL,
    evaluate,
    sample};
