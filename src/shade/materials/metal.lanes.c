// A mirror whose colour turns white at grazing angles.
#include "shade/bsdf_lanes.h"
#include "shade/fresnel_lanes.h"

static const Param PARAMS[] = {
    {PARAM(MaterialParams, color, COLOR, "0.9", "Reflectance straight on"), RANGE(0, 1)},
    {PARAM(MaterialParams, roughness, NUMBER, "0", "0 is a mirror"), RANGE(0, 1e-9)},
};

static void evaluate(const Bsdf *bsdf, const Floats3 *to_light, BsdfValue *result) {
    (void)bsdf, (void)to_light;
    *result = (BsdfValue){0};
}

static void sample(const Bsdf *bsdf, const BsdfRandom *random, BsdfSample *result) {
    (void)random;
    *result = (BsdfSample){bsdf_mirror(bsdf->to_viewer), fresnel_schlick(bsdf->color, bsdf->to_viewer.z),
                           vsplat(0)};
}

const MaterialType LANES_NAME(material_metal) = {
    {"metal", "Bare metal", PARAM_TABLE(MaterialParams, PARAMS)}, evaluate, sample};
