// A whole fibre's scattering, from the point where a ray meets it (Chiang et al., "A Practical and
// Controllable Hair and Fur Model for Production Path Tracing", 2016). Light is reflected at once, or crosses
// the fibre once, twice or more. Each lobe is a product of two trimmed logistic curves, one over the sine
// of the angle along the fibre and one over the angle round it, so each integrates to exactly 1.
#include "shade/bsdf_lanes.h"
#include "shade/fresnel_lanes.h"

static const Param PARAMS[] = {
    {PARAM(MaterialParams, color, COLOR, "[0.35, 0.17, 0.07]", "Of a mass of the hair"), RANGE(0, 1),
     .flags = PARAM_TEXTURED},
    {PARAM(MaterialParams, roughness, NUMBER, "0.3", "Widens the highlights"), RANGE(0, 1),
     .flags = PARAM_TEXTURED},
    {PARAM(MaterialParams, ior, NUMBER, "1.55", "Index of refraction"), RANGE(1.01, 10)},
};

enum { LOBES = 4 };
static const float SCALE_TILT = 0.035F; // radians, of the scales on the surface

static void finish(Material *material) {
    material->traits |= TRAIT_VARIES | TRAIT_READS_UV | TRAIT_SEE_THROUGH; // UVs give its direction
}

typedef struct Fibre {
    Matrices from_shading; // X along the fibre, Z the normal
    Floats3 shares[LOBES];
    Floats chances[LOBES];
    Floats along[LOBES], along_width[LOBES], around[LOBES], around_width[LOBES];
} Fibre;

// The absorption over one radius that gives a mass of hair this colour, by the paper's fit.
LANES_INLINE Floats absorption_for(Floats color, Floats b) {
    Floats root = vlog(vmax(color, vsplat(1e-4F))) /
                  (5.969F + b * (-0.215F + b * (2.532F + b * (-10.73F + b * (5.574F + b * 0.245F)))));
    return root * root;
}

static void describe_fibre(const Bsdf *bsdf, Fibre *fibre) {
    static const float SHIFTS[LOBES] = {-2, 1, 4, 0}, WIDTHS[LOBES] = {1, 0.5F, 2, 2};
    const Floats3 tangent = bsdf->tangent;
    fibre->from_shading =
        (Matrices){tangent, {-tangent.y, tangent.x, vsplat(0)}, v3_splat((Float3){0, 0, 1})};
    const Floats3 view = v3_transform(&fibre->from_shading, bsdf->to_viewer);
    const Floats eta = bsdf->eta, b = vmax(bsdf->roughness, vsplat(0.03F)),
                 across = vsqrt_safe(1 - view.x * view.x);
    const Floats inner_along = vsqrt_safe(1 - view.x * view.x / (eta * eta)),
                 inner_sine = view.y / (eta * inner_along);
    const Floats inner_cosine = vsqrt_safe(1 - inner_sine * inner_sine),
                 chord = -2 * inner_cosine / inner_along;
    const Floats3 kept =
        v3_exp(v3_scale((Floats3){absorption_for(bsdf->color.x, b), absorption_for(bsdf->color.y, b),
                                  absorption_for(bsdf->color.z, b)},
                        chord));
    Floats unused, f = vmin(fresnel_dielectric(view.z, eta, &unused), vsplat(0.9999F));
    const Floats3 again = v3_scale(kept, f);
    fibre->shares[0] = v3_all(f);
    fibre->shares[1] = v3_scale(kept, (1 - f) * (1 - f));
    fibre->shares[2] = v3_mul(fibre->shares[1], again);
    fibre->shares[3] = v3_mul(fibre->shares[2], (Floats3){again.x / (1 - again.x), again.y / (1 - again.y),
                                                          again.z / (1 - again.z)});

    const Floats first = -vatan2(view.y, view.z), turn = 2 * vatan2(inner_sine, inner_cosine) + PI_F;
    Floats total = {0};
    for (int p = 0; p < LOBES; p++) {
        total += fibre->chances[p] = v3_sum(fibre->shares[p]);
        fibre->along[p] = vclamp(-view.x + SHIFTS[p] * SCALE_TILT * across, -1, 1);
        fibre->along_width[p] = 0.45F * WIDTHS[p] * b * vmax(across, vsplat(0.2F));
        fibre->around[p] = first + (float)p * turn;
        fibre->around_width[p] = p < LOBES - 1 ? b * (0.166F + 0.748F * b) : vsplat(10);
    }
    for (int p = 0; p < LOBES; p++)
        fibre->chances[p] /= total;
}

LANES_INLINE Floats logistic(Floats x, Floats width) {
    return 1 / (1 + vexp(-x / width));
}

LANES_INLINE Floats trimmed_density(Floats x, Floats width, Floats low, Floats high) {
    Floats e = vexp(-vabs(x) / width);
    return e / (width * (1 + e) * (1 + e) * (logistic(high, width) - logistic(low, width)));
}

LANES_INLINE Floats trimmed_sample(Floats u, Floats width, Floats low, Floats high) {
    Floats share = vclamp(vlerp(logistic(low, width), logistic(high, width), u), 1e-7F, 1 - 1e-7F);
    return vmin(vmax(width * vlog(share / (1 - share)), low), high);
}

// To between -1/2 and 1/2.
LANES_INLINE Floats wrapped_turns(Floats radians) {
    Floats turns = vclamp(radians / (2 * PI_F), -8, 8);
    return turns - vfloor(turns + 0.5F);
}

static void evaluate_fibre(const Fibre *fibre, Floats3 to_light, BsdfValue *result) {
    const Floats3 light = v3_transform(&fibre->from_shading, to_light);
    const Floats angle = vatan2(light.y, light.z), half_turn = vsplat(PI_F);
    *result = (BsdfValue){0};
    for (int p = 0; p < LOBES; p++) {
        Floats density = trimmed_density(light.x - fibre->along[p], fibre->along_width[p],
                                         -1 - fibre->along[p], 1 - fibre->along[p]) *
                         trimmed_density(2 * PI_F * wrapped_turns(angle - fibre->around[p]),
                                         fibre->around_width[p], -half_turn, half_turn);
        bsdf_add_lobe(result, (BsdfValue){v3_scale(fibre->shares[p], density), density}, fibre->chances[p]);
    }
}

static void evaluate(const Bsdf *bsdf, const Floats3 *to_light, BsdfValue *result) {
    Fibre fibre;
    describe_fibre(bsdf, &fibre);
    evaluate_fibre(&fibre, *to_light, result);
}

static void sample(const Bsdf *bsdf, const BsdfRandom *random, BsdfSample *result) {
    Fibre fibre;
    describe_fibre(bsdf, &fibre);
    Floats along = fibre.along[0], along_width = fibre.along_width[0], around = fibre.around[0],
           around_width = fibre.around_width[0], before = {0};
    for (int p = 1; p < LOBES; p++) {
        before += fibre.chances[p - 1];
        const Mask chosen = random->lobe >= before;
        along = vselect(chosen, fibre.along[p], along);
        along_width = vselect(chosen, fibre.along_width[p], along_width);
        around = vselect(chosen, fibre.around[p], around);
        around_width = vselect(chosen, fibre.around_width[p], around_width);
    }
    along += trimmed_sample(random->u, along_width, -1 - along, 1 - along);
    Floats sine, cosine, radius = vsqrt_safe(1 - along * along);
    vsincos_turns(
        1 + wrapped_turns(around + trimmed_sample(random->v, around_width, vsplat(-PI_F), vsplat(PI_F))),
        &sine, &cosine);
    const Floats3 direction =
        v3_transform_transposed(&fibre.from_shading, (Floats3){along, radius * sine, radius * cosine});
    BsdfValue value;
    evaluate_fibre(&fibre, direction, &value);
    *result = bsdf_weigh(direction, &value, bsdf->active);
}

const MaterialType LANES_NAME(material_hair) = {
    {"hair", "Hair and fur, for thin cylinders and sweeps; the fibre runs along the shape's v",
     PARAM_TABLE(MaterialParams, PARAMS)},
    finish,
    evaluate,
    sample};
