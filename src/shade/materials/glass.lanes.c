// A smooth boundary between two clear media.
#include "shade/bsdf_lanes.h"
#include "shade/fresnel_lanes.h"

static const Param PARAMS[] = {
    {PARAM(MaterialParams, ior, NUMBER, "1.5", "Index of refraction: water 1.33, glass 1.5, diamond 2.42"),
     RANGE(0.1, 10)},
    {PARAM(MaterialParams, absorption, COLOR, "0", "Light that travels d inside keeps exp(-absorption * d)"),
     .unit = "1/m"},
};

static void evaluate(const Bsdf *bsdf, const Floats3 *to_light, BsdfValue *result) {
    (void)bsdf, (void)to_light;
    *result = (BsdfValue){0};
}

static void sample(const Bsdf *bsdf, const BsdfRandom *random, BsdfSample *result) {
    Floats cosine, shrink = 1 / bsdf->eta;
    Mask reflects = random->lobe < fresnel_dielectric(bsdf->to_viewer.z, bsdf->eta, &cosine);
    Floats3 refracted = {-bsdf->to_viewer.x * shrink, -bsdf->to_viewer.y * shrink, -cosine};
    result->direction = v3_select(reflects, bsdf_mirror(bsdf->to_viewer), refracted);
    // Radiance spreads out as it leaves the denser medium.
    result->weight = v3_all(vselect(reflects, vsplat(1), shrink * shrink));
    result->pdf = vsplat(0);
}

const MaterialType LANES_NAME(material_glass) = {
    {"glass", "Glass, water or any clear solid", PARAM_TABLE(MaterialParams, PARAMS)}, evaluate, sample};
