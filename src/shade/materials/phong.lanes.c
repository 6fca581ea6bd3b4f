// The textbook's models. The Whitted integrator takes their terms as they stand. For the path tracer the
// highlights are normalised, and terms that add up to more than 1 are scaled down, so they make no light.
#include "shade/bsdf_lanes.h"
#include "shade/fresnel_lanes.h"

#define SHARE RANGE(0, 1), .flags = PARAM_TEXTURED

static const Param PARAMS[] = {
    {PARAM(MaterialParams, ambient, COLOR, NULL, "Multiplies ambient lights; by default the colour"), SHARE},
    {PARAM(MaterialParams, color, COLOR, "0.7", "Lambert's diffuse term"), SHARE},
    {PARAM(MaterialParams, specular, COLOR, "0.2", "The strength of the highlight"), SHARE},
    {PARAM(MaterialParams, shininess, NUMBER, "40", "The highlight's exponent"), RANGE(0, 100000)},
    {PARAM(MaterialParams, reflection, NUMBER, "0", "The share that is mirrored"), SHARE},
    {PARAM(MaterialParams, transmission, NUMBER, "0", "The share that is let through"), SHARE},
    {PARAM(MaterialParams, ior, NUMBER, "1", "Index of refraction; 1 is simple transparency"),
     RANGE(0.1, 10)},
};

// Light that goes through unbent passes as it does through a hole, so that shadow rays get through too.
static void finish(Material *material) {
    const float through = material->transmission;
    if (material->ior != 1) {
        material->traits |= through > 0 ? TRAIT_ENCLOSES : 0;
        return;
    }
    material->opacity *= 1 - through;
    material->boost = through < 1 ? 1 / (1 - through) : 0;
    material->transmission = 0;
}

typedef struct Terms {
    Floats3 matte, highlight;
    Floats power, mirrored, refracted;
    Floats matte_chance, highlight_chance, total; // the total of all four terms' largest channels
} Terms;

LANES_INLINE Terms terms_of(const Bsdf *bsdf) {
    const Floats4 specular = vread(&bsdf->materials, offsetof(Material, specular));
    const Floats3 extra = vread(&bsdf->materials, offsetof(Material, reflection)).xyz;
    const Floats through = vread(&bsdf->materials, offsetof(Material, metallic)).xyz.y;
    const Floats scale =
        extra.y /
        vmax(extra.y * (v3_largest(v3_add(bsdf->color, specular.xyz)) + extra.x + through), vsplat(1));
    Terms terms = {v3_scale(bsdf->color, scale), v3_scale(specular.xyz, scale), specular.w, extra.x * scale,
                   through * scale};
    terms.total = v3_largest(terms.matte) + v3_largest(terms.highlight) + terms.mirrored + terms.refracted;
    terms.matte_chance = v3_largest(terms.matte) / terms.total;
    terms.highlight_chance = v3_largest(terms.highlight) / terms.total;
    return terms;
}

LANES_INLINE void evaluate_terms(const Bsdf *bsdf, const Terms *terms, Floats3 to_light, bool blinn,
                                 BsdfValue *result) {
    const Floats n = terms->power;
    const Floats3 halfway = v3_normalize(v3_add(bsdf->to_viewer, to_light));
    const Floats lobe =
        vkeep(to_light.z > 0, vpow(blinn ? halfway.z : v3_dot(bsdf_mirror(bsdf->to_viewer), to_light), n)) /
        (2 * PI_F);
    // These make each reflect all of its share when seen straight on.
    const Floats normaliser = blinn ? (n + 2) * (n + 4) / (4 * (vexp(-0.34657359F * n) + n)) : n + 2;
    const Floats pdf = (n + 1) * lobe / (blinn ? 4 * v3_dot(halfway, to_light) : vsplat(1));
    *result = (BsdfValue){0};
    bsdf_add_lobe(result, bsdf_lambert(terms->matte, to_light.z), terms->matte_chance);
    bsdf_add_lobe(result, (BsdfValue){v3_scale(terms->highlight, normaliser * lobe * to_light.z), pdf},
                  vkeep(to_light.z > 0, terms->highlight_chance));
}

LANES_INLINE void sample_terms(const Bsdf *bsdf, const BsdfRandom *random, bool blinn, BsdfSample *result) {
    const Terms terms = terms_of(bsdf);
    Floats sine, cosine, height = vpow(random->u, 1 / (terms.power + 1)),
                         radius = vsqrt_safe(1 - height * height);
    vsincos_turns(random->v, &sine, &cosine);
    const Floats3 spread = {radius * cosine, radius * sine, height}, mirrored = bsdf_mirror(bsdf->to_viewer);
    const Matrices about_mirror = v3_basis(mirrored);
    const Floats3 direction = v3_select(
        random->lobe < terms.matte_chance, bsdf_cosine_direction(random->u, random->v),
        blinn ? bsdf_reflect(bsdf->to_viewer, spread) : v3_transform_transposed(&about_mirror, spread));
    BsdfValue value;
    evaluate_terms(bsdf, &terms, direction, blinn, &value);

    const Floats past = (random->lobe - terms.matte_chance - terms.highlight_chance) * terms.total;
    fresnel_dielectric(bsdf->to_viewer.z, bsdf->eta, &cosine);
    const Mask refracts = (past >= terms.mirrored) & (terms.refracted > 0) & (cosine > 0);
    const BsdfSample sharp = {
        v3_select(refracts, bsdf_refract(bsdf->to_viewer, v3_splat((Float3){0, 0, 1}), bsdf->eta, cosine),
                  mirrored),
        v3_all(vselect(refracts, terms.total / (bsdf->eta * bsdf->eta), terms.total))};
    *result = bsdf_select(past >= 0, sharp, bsdf_weigh(direction, &value, direction.z > 0));
}

static void evaluate_phong(const Bsdf *bsdf, const Floats3 *to_light, BsdfValue *result) {
    const Terms terms = terms_of(bsdf);
    evaluate_terms(bsdf, &terms, *to_light, false, result);
}

static void evaluate_blinn(const Bsdf *bsdf, const Floats3 *to_light, BsdfValue *result) {
    const Terms terms = terms_of(bsdf);
    evaluate_terms(bsdf, &terms, *to_light, true, result);
}

static void sample_phong(const Bsdf *bsdf, const BsdfRandom *random, BsdfSample *result) {
    sample_terms(bsdf, random, false, result);
}

static void sample_blinn(const Bsdf *bsdf, const BsdfRandom *random, BsdfSample *result) {
    sample_terms(bsdf, random, true, result);
}

const MaterialType LANES_NAME(material_phong) = {
    {"phong", "The classic model, with a highlight about the mirror direction",
     PARAM_TABLE(MaterialParams, PARAMS)},
    finish,
    evaluate_phong,
    sample_phong};

const MaterialType LANES_NAME(material_blinn_phong) = {
    {"blinn_phong", "The classic model, with a highlight about the halfway vector",
     PARAM_TABLE(MaterialParams, PARAMS)},
    finish,
    evaluate_blinn,
    sample_blinn};
