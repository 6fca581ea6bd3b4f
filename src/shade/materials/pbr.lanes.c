// glTF's metallic-roughness model, as layers: a clear coat, over sheen, over a blend of metal, glass and
// glossy paint. Each layer hands down exactly the light that it does not reflect, so white loses none.
#include "shade/microfacet_lanes.h"

#define SHARE RANGE(0, 1), .flags = PARAM_TEXTURED

static const Param PARAMS[] = {
    {PARAM(MaterialParams, color, COLOR, "0.8", "Of the paint, the metal, or the light that is let through"),
     SHARE},
    {PARAM(MaterialParams, metallic, NUMBER, "0", "0 for paint, wood or plastic; 1 for bare metal"), SHARE},
    {PARAM(MaterialParams, roughness, NUMBER, "0.5", "From polished to matte"), SHARE},
    {PARAM(MaterialParams, transmission, NUMBER, "0", "The share of what is not metal that is glass"), SHARE},
    {PARAM(MaterialParams, ior, NUMBER, "1.5",
           "Index of refraction, which also sets the strength of the gloss"),
     RANGE(0.1, 10)},
    {PARAM(MaterialParams, absorption, COLOR, "0", "Light that travels d inside keeps exp(-absorption * d)"),
     .unit = "1/m"},
    {PARAM(MaterialParams, clearcoat, NUMBER, "0", "The strength of a layer of varnish"), SHARE},
    {PARAM(MaterialParams, clearcoat_roughness, NUMBER, "0.03", "Of that layer"), SHARE},
    {PARAM(MaterialParams, sheen, COLOR, "0", "The glow of cloth at grazing angles"), SHARE},
    {PARAM(MaterialParams, sheen_roughness, NUMBER, "0.5", "Low keeps the sheen to the rim"), SHARE},
    {PARAM(MaterialParams, specular, COLOR, "1", "Multiplies the paint's gloss straight on"), NOT_NEGATIVE,
     .flags = PARAM_TEXTURED},
    {PARAM(MaterialParams, specular_strength, NUMBER, "1", "Multiplies the paint's gloss at all angles"),
     SHARE},
    {PARAM(MaterialParams, thin, BOOL, "false",
           "Transmits as a sheet, such as a window or a bubble, with no inside")},
};

static const float COAT_STRAIGHT_ON = 0.04F; // an index of 1.5

static void finish(Material *material) {
    const MaterialParams *params = material->params;
    if (!params->thin)
        material->traits |= material->transmission > 0 ? TRAIT_ENCLOSES : 0;
    else if (material->transmission == 1 && material->metallic == 0 && material->roughness <= 0.1F &&
             !params->transmission.texture && !params->metallic.texture && !params->roughness.texture)
        material->traits |= TRAIT_THIN | TRAIT_UNBENDING | TRAIT_SEE_THROUGH;
    else
        material->traits |= TRAIT_THIN;
}

enum { COAT, GLOSS, GLASS, SHEET, MATTE, LOBES }; // sheen is sampled with the matte lobe

typedef struct Layers {
    Floats coat, coat_alpha;
    Floats3 sheen;
    Floats sheen_roughness;
    Floats3 straight_on, grazing; // of the gloss, which is the metal's and the paint's together
    Floats glass;
    Floats3 sheet, matte;
    Floats chances[LOBES];
} Layers;

static void weigh_layers(const Bsdf *bsdf, Layers *layers) {
    const Floats4 mixture = vread(&bsdf->materials, offsetof(Material, metallic)),
                  sheen = vread(&bsdf->materials, offsetof(Material, sheen));
    *layers = (Layers){.coat = vkeep(bsdf->active, mixture.xyz.z),
                       .coat_alpha = ggx_alpha(mixture.w),
                       .sheen_roughness = sheen.w};
    Floats left = vsplat(1), *chances = layers->chances;
    if (vany(layers->coat > 0)) {
        Floats3 albedo = ggx_albedo(bsdf, mixture.w);
        chances[COAT] = layers->coat * (COAT_STRAIGHT_ON * albedo.x + albedo.y);
        left -= chances[COAT];
    }
    if (vany(bsdf->active & (v3_largest(sheen.xyz) > 0))) {
        Floats albedo =
            albedo_look_up(bsdf->albedos->sheen, REFLECTION_STEPS, vsplat_int(0), bsdf->to_viewer.z, sheen.w)
                .x;
        layers->sheen = v3_keep(bsdf->active, v3_scale(sheen.xyz, left / vmax(albedo, vsplat(1))));
        chances[MATTE] = v3_largest(layers->sheen) * albedo;
        left -= chances[MATTE];
    }

    const Mask thin = ((Ints)vread(&bsdf->materials, offsetof(Material, emission)).w & TRAIT_THIN << 16) != 0;
    const Floats metal = left * mixture.xyz.x, solid = vkeep(~thin, mixture.xyz.y),
                 paint = (left - metal) * (1 - solid);
    const Floats3 albedo = ggx_albedo(bsdf, bsdf->roughness),
                  gain = v3_scale(ggx_metal_gain(bsdf->color, albedo), metal);
    const Floats strength = vread(&bsdf->materials, offsetof(Material, reflection)).xyz.z,
                 plain = fresnel_straight_on(bsdf->eta);
    const Floats3 tinted = v3_scale(vread(&bsdf->materials, offsetof(Material, specular)).xyz, plain);
    const Floats3 straight_on =
        v3_scale((Floats3){vclamp(tinted.x, 0, 1), vclamp(tinted.y, 0, 1), vclamp(tinted.z, 0, 1)}, strength);
    const Floats grazing = vmin(50 * plain, vsplat(1)) * strength; // an index of 1 has no gloss
    const Floats3 under =
        v3_scale(bsdf->color, paint * (1 - v3_largest(straight_on) * albedo.x - grazing * albedo.y));
    const Floats through = vkeep(thin & bsdf->active, mixture.xyz.y);
    layers->straight_on = v3_add_scaled(v3_mul(bsdf->color, gain), straight_on, paint);
    layers->grazing = v3_add(gain, v3_all(paint * grazing));
    layers->matte = v3_scale(under, 1 - through);
    layers->sheet = v3_scale(under, through / (albedo.x + albedo.y));
    layers->glass = vkeep(bsdf->active, (left - metal) * solid);

    // Faint reflections can show bright lights, so they get more than their share of the samples.
    chances[COAT] = vsqrt(chances[COAT]) * 0.5F;
    chances[GLOSS] =
        vsqrt_safe(v3_largest(layers->straight_on) * albedo.x + v3_largest(layers->grazing) * albedo.y) *
        0.7F;
    chances[GLASS] = layers->glass;
    chances[SHEET] = vmax(v3_largest(under) * through, vsplat(0));
    chances[MATTE] += vmax(v3_largest(layers->matte), vsplat(0));
    const Floats total = chances[COAT] + chances[GLOSS] + chances[GLASS] + chances[SHEET] + chances[MATTE];
    for (int lobe = 0; lobe < LOBES; lobe++)
        chances[lobe] = vkeep(total > 0, chances[lobe] / total);
}

static void evaluate_layers(const Bsdf *bsdf, const Layers *layers, const Floats3 *to_light,
                            BsdfValue *result) {
    *result = (BsdfValue){0};
    BsdfValue matte = bsdf_lambert(layers->matte, to_light->z);
    if (vany(v3_largest(layers->sheen) > 0))
        matte.value = v3_add_scaled(matte.value, layers->sheen,
                                    sheen_value(bsdf->to_viewer, *to_light, layers->sheen_roughness));
    bsdf_add_lobe(result, matte, layers->chances[MATTE]);
    bsdf_add_lobe(result,
                  ggx_reflection(bsdf->to_viewer, *to_light, ggx_alpha(bsdf->roughness), layers->straight_on,
                                 layers->grazing),
                  layers->chances[GLOSS]);
    if (vany(layers->coat > 0))
        bsdf_add_lobe(result,
                      ggx_reflection(bsdf->to_viewer, *to_light, layers->coat_alpha,
                                     v3_all(layers->coat * COAT_STRAIGHT_ON), v3_all(layers->coat)),
                      layers->chances[COAT]);
    if (vany(layers->chances[SHEET] > 0)) // the gloss's lobe, turned over
        bsdf_add_lobe(result,
                      ggx_reflection(bsdf->to_viewer, (Floats3){to_light->x, to_light->y, -to_light->z},
                                     ggx_alpha(bsdf->roughness), layers->sheet, layers->sheet),
                      layers->chances[SHEET]);
    if (vany(layers->glass > 0)) {
        BsdfValue glass;
        rough_glass_evaluate(bsdf, to_light, &glass);
        bsdf_add_lobe(result, (BsdfValue){v3_scale(glass.value, layers->glass), glass.pdf},
                      layers->chances[GLASS]);
    }
}

static void evaluate(const Bsdf *bsdf, const Floats3 *to_light, BsdfValue *result) {
    Layers layers;
    weigh_layers(bsdf, &layers);
    evaluate_layers(bsdf, &layers, to_light, result);
}

static void sample(const Bsdf *bsdf, const BsdfRandom *random, BsdfSample *result) {
    Layers layers;
    weigh_layers(bsdf, &layers);
    const Floats *chances = layers.chances, past_gloss = random->lobe - chances[COAT] - chances[GLOSS];
    const Floats alpha = vselect(random->lobe < chances[COAT], layers.coat_alpha, ggx_alpha(bsdf->roughness));
    const Mask sheet = (past_gloss >= 0) & (past_gloss < chances[SHEET]); // there is no glass beside it
    Floats3 direction = v3_select(
        (past_gloss < 0) | sheet,
        bsdf_reflect(bsdf->to_viewer, ggx_visible_facet(bsdf->to_viewer, alpha, random->u, random->v)),
        bsdf_cosine_direction(random->u, random->v));
    direction.z = vselect(sheet, -direction.z, direction.z);
    const Mask glass = (past_gloss >= 0) & (past_gloss < chances[GLASS]);
    if (vany(glass)) {
        Floats3 through;
        rough_glass_direction(bsdf, &(BsdfRandom){random->u, random->v, past_gloss / chances[GLASS]},
                              &through);
        direction = v3_select(glass, through, direction);
    }
    BsdfValue value;
    evaluate_layers(bsdf, &layers, &direction, &value);
    *result =
        bsdf_weigh(direction, &value, (~sheet & (direction.z > 0)) | ((glass | sheet) & (direction.z < 0)));
}

const MaterialType LANES_NAME(material_pbr) = {{"pbr",
                                                "Most everyday surfaces, by glTF's metallic-roughness model",
                                                PARAM_TABLE(MaterialParams, PARAMS)},
                                               finish,
                                               evaluate,
                                               sample};
