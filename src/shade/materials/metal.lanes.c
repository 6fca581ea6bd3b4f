// A mirror, smooth or rough, whose colour turns white at grazing angles.
#include "shade/microfacet_lanes.h"

static const Param PARAMS[] = {
    {PARAM(MaterialParams, color, COLOR, "0.9", "Reflectance straight on"), RANGE(0, 1),
     .flags = PARAM_TEXTURED},
    {PARAM(MaterialParams, roughness, NUMBER, "0", "0 is a mirror"), RANGE(0, 1), .flags = PARAM_TEXTURED},
};

static void evaluate(const Bsdf *bsdf, const Floats3 *to_light, BsdfValue *result) {
    const Mask rough = bsdf->active & (bsdf->roughness > GGX_SMOOTH);
    *result = (BsdfValue){0};
    if (!vany(rough))
        return;
    const Floats3 gain = ggx_metal_gain(bsdf->color, ggx_albedo(bsdf, bsdf->roughness));
    bsdf_add_lobe(result,
                  ggx_reflection(bsdf->to_viewer, *to_light, ggx_alpha(bsdf->roughness),
                                 v3_mul(bsdf->color, gain), gain),
                  vkeep(rough, vsplat(1)));
}

static void sample(const Bsdf *bsdf, const BsdfRandom *random, BsdfSample *result) {
    const Mask rough = bsdf->active & (bsdf->roughness > GGX_SMOOTH);
    *result = (BsdfSample){bsdf_mirror(bsdf->to_viewer),
                           v3_lerp(bsdf->color, v3_all(vsplat(1)), fresnel_schlick_share(bsdf->to_viewer.z))};
    if (!vany(rough))
        return;
    const Floats3 direction =
        bsdf_reflect(bsdf->to_viewer,
                     ggx_visible_facet(bsdf->to_viewer, ggx_alpha(bsdf->roughness), random->u, random->v));
    BsdfValue value;
    evaluate(bsdf, &direction, &value);
    *result = bsdf_select(rough, bsdf_weigh(direction, &value, rough), *result);
}

const MaterialType LANES_NAME(material_metal) = {
    {"metal", "Bare metal", PARAM_TABLE(MaterialParams, PARAMS)}, NULL, evaluate, sample};
