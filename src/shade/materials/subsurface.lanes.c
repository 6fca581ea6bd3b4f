// Skin, wax and marble: a glossy surface lets light into a dense medium, in which it takes a random walk
// (Chiang, Kutz and Burley, "Practical and Controllable Subsurface Scattering", 2016).
// Light crosses the surface diffusely, so that lights can be sampled where a path comes out.
#include "shade/microfacet_lanes.h"

static const Param PARAMS[] = {
    {PARAM(MaterialParams, color, COLOR, "0.8", "Of a thick piece"), RANGE(0, 1), .flags = PARAM_TEXTURED},
    {PARAM(MaterialParams, radius, VEC3, "[0.05, 0.025, 0.015]",
           "How far red, green and blue light go between scatterings"),
     RANGE(1e-9, PARAM_LARGEST), .flags = PARAM_UNIFORM, .unit = "m"},
    {PARAM(MaterialParams, roughness, NUMBER, "0.4", "Of the gloss"), RANGE(0, 1), .flags = PARAM_TEXTURED},
    {PARAM(MaterialParams, ior, NUMBER, "1.4", "Sets the strength of the gloss; 1 has none"), RANGE(1, 10)},
};

// The albedo of one scattering that gives a half space this colour: a fit to van de Hulst's solution
// (Kulla and Conty, "Revisiting Physically Based Shading at Imageworks", 2017).
static double single_albedo(double color) {
    double root = 4.09712 + 4.20863 * color - sqrt(9.59217 + color * (41.6808 + 17.7126 * color));
    return scalar_clamp(1 - root * root, 0, 1);
}

static void finish(Material *material) {
    const Vec3 radius = material->params->radius, extinction = {1 / radius.x, 1 / radius.y, 1 / radius.z};
    const Vec3 albedo = {single_albedo(material->color.x), single_albedo(material->color.y),
                         single_albedo(material->color.z)};
    material->scattering = vec3_to_float(vec3_mul(extinction, albedo));
    material->absorption = vec3_to_float(vec3_mul(extinction, vec3_sub(vec3_all(1), albedo)));
    material->traits |= TRAIT_ENCLOSES | TRAIT_TURBID;
}

typedef struct Gloss {
    Floats straight_on, grazing, albedo, chance;
} Gloss;

LANES_INLINE Gloss gloss_of(const Bsdf *bsdf) {
    const Floats straight_on = vkeep(~bsdf->from_inside, fresnel_straight_on(bsdf->eta)),
                 grazing = vmin(50 * straight_on, vsplat(1));
    const Floats3 shares = ggx_albedo(bsdf, bsdf->roughness);
    const Floats albedo = straight_on * shares.x + grazing * shares.y;
    return (Gloss){straight_on, grazing, albedo, vmin(0.7F * vsqrt_safe(albedo), vsplat(0.9F))};
}

// The way in is left out: no light that could be sampled lies inside.
static void evaluate(const Bsdf *bsdf, const Floats3 *to_light, BsdfValue *result) {
    const Gloss gloss = gloss_of(bsdf);
    *result = bsdf_lambert(v3_all(vsplat(1)), vkeep(bsdf->from_inside, -to_light->z));
    bsdf_add_lobe(result,
                  ggx_reflection(bsdf->to_viewer, *to_light, ggx_alpha(bsdf->roughness),
                                 v3_all(gloss.straight_on), v3_all(gloss.grazing)),
                  gloss.chance);
}

static void sample(const Bsdf *bsdf, const BsdfRandom *random, BsdfSample *result) {
    const Gloss gloss = gloss_of(bsdf);
    const Floats3 through = v3_negate(bsdf_cosine_direction(random->u, random->v));
    const Floats3 reflected =
        bsdf_reflect(bsdf->to_viewer,
                     ggx_visible_facet(bsdf->to_viewer, ggx_alpha(bsdf->roughness), random->u, random->v));
    BsdfValue value;
    evaluate(bsdf, &reflected, &value);
    *result = bsdf_select(random->lobe < gloss.chance, bsdf_weigh(reflected, &value, reflected.z > 0),
                          (BsdfSample){through, v3_all((1 - gloss.albedo) / (1 - gloss.chance)),
                                       vkeep(bsdf->from_inside, -through.z / PI_F)});
}

const MaterialType LANES_NAME(material_subsurface) = {
    {"subsurface", "Skin, wax, milk or marble, which light sinks into; for closed shapes",
     PARAM_TABLE(MaterialParams, PARAMS)},
    finish,
    evaluate,
    sample};
