// The boundary between two clear media, smooth or frosted.
#include "shade/microfacet_lanes.h"

#define CLEAR_PARAMS(ior_, absorption_, scattering_, anisotropy_, caustics_)                                 \
    {PARAM(MaterialParams, ior, NUMBER, ior_, "Index of refraction: water 1.33, glass 1.5, diamond 2.42"),   \
     RANGE(0.1, 10)},                                                                                        \
        {PARAM(MaterialParams, roughness, NUMBER, "0", "Frosts the surface"), RANGE(0, 1),                   \
         .flags = PARAM_TEXTURED},                                                                           \
        {PARAM(MaterialParams, absorption, COLOR, absorption_,                                               \
               "Light that travels d inside keeps exp(-absorption * d)"),                                    \
         .unit = "1/m"},                                                                                     \
        {PARAM(MaterialParams, scattering, COLOR, scattering_, "Clouds the inside"), .unit = "1/m"},         \
        {PARAM(MaterialParams, anisotropy, NUMBER, anisotropy_, "The mean cosine of a scattering inside"),   \
         RANGE(-0.99, 0.99)},                                                                                \
        {PARAM(MaterialParams, color, COLOR, "1", "Tints the light each time that it crosses the surface"),  \
         RANGE(0, 1), .flags = PARAM_TEXTURED},                                                              \
    {                                                                                                        \
        PARAM(MaterialParams, caustics, BOOL, caustics_,                                                     \
              "If false, light on its way to matte things goes straight through: less true, but clean, and " \
              "the sun gets in")                                                                             \
    }

static const Param GLASS_PARAMS[] = {CLEAR_PARAMS("1.5", "0", "0", "0", "true")};
static const Param WATER_PARAMS[] = {
    CLEAR_PARAMS("1.333", "[0.35, 0.065, 0.03]", "[0.004, 0.012, 0.02]", "0", "false")};

static void finish(Material *material) {
    material->traits |=
        TRAIT_ENCLOSES | (material->params->caustics ? 0 : TRAIT_UNBENDING | TRAIT_SEE_THROUGH);
    material->traits |= vec3_largest(material->params->scattering) > 0 ? TRAIT_TURBID : 0;
    material->ambient = (Float3){0, 0, 0};
}

LANES_INLINE Mask is_rough(const Bsdf *bsdf) {
    return bsdf->active & (bsdf->roughness > GGX_SMOOTH) & (bsdf->eta != 1);
}

static void evaluate(const Bsdf *bsdf, const Floats3 *to_light, BsdfValue *result) {
    *result = (BsdfValue){0};
    if (!vany(is_rough(bsdf)))
        return;
    BsdfValue rough;
    rough_glass_evaluate(bsdf, to_light, &rough);
    bsdf_add_lobe(result, rough, vkeep(is_rough(bsdf), vsplat(1)));
}

static void sample(const Bsdf *bsdf, const BsdfRandom *random, BsdfSample *result) {
    Floats cosine, shrink = 1 / bsdf->eta;
    const Floats reflectance = fresnel_dielectric(bsdf->to_viewer.z, bsdf->eta, &cosine),
                 chance = glass_reflection_chance(bsdf, reflectance);
    const Mask reflects = random->lobe < chance;
    const Floats3 refracted = {-bsdf->to_viewer.x * shrink, -bsdf->to_viewer.y * shrink, -cosine};
    // Radiance spreads out as it leaves the denser medium.
    *result =
        (BsdfSample){v3_select(reflects, bsdf_mirror(bsdf->to_viewer), refracted),
                     v3_select(reflects, v3_all(reflectance / chance),
                               v3_scale(bsdf->color, (1 - reflectance) / (1 - chance) * shrink * shrink))};
    if (!vany(is_rough(bsdf)))
        return;
    Floats3 direction;
    BsdfValue value;
    rough_glass_direction(bsdf, random, &direction);
    rough_glass_evaluate(bsdf, &direction, &value);
    *result = bsdf_select(is_rough(bsdf), bsdf_weigh(direction, &value, direction.z != 0), *result);
}

const MaterialType LANES_NAME(material_glass) = {
    {"glass", "Glass, water or any clear solid", PARAM_TABLE(MaterialParams, GLASS_PARAMS)},
    finish,
    evaluate,
    sample};

const MaterialType LANES_NAME(material_water) = {
    {"water", "Glass with the defaults of clear water, which also lies below an open surface",
     PARAM_TABLE(MaterialParams, WATER_PARAMS)},
    finish,
    evaluate,
    sample};
