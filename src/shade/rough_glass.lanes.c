#include "shade/microfacet_lanes.h"

// With equal indices every facet would send light the same way, and no facet could be told from that.
LANES_INLINE Floats distinct_eta(const Bsdf *bsdf) {
    return vselect(vabs(bsdf->eta - 1) < 0.01F, 1 + vflip(vsplat(0.01F), bsdf->eta - 1), bsdf->eta);
}

LANES_INLINE Floats glass_albedo(const Bsdf *bsdf, Floats eta) {
    Floats contrast = (eta - 1) / (eta + 1);
    Floats place =
        vclamp(0.5F + vflip(vsqrt(vabs(contrast)), contrast) * (0.5F / GLASS_INDEX_REACH), 0, 0.99999F) *
        (float)(GLASS_INDICES - 1);
    Ints table = vto_int(place);
    return vlerp(
        albedo_look_up(bsdf->albedos->glass, GLASS_STEPS, table, bsdf->to_viewer.z, bsdf->roughness).x,
        albedo_look_up(bsdf->albedos->glass, GLASS_STEPS, table + 1, bsdf->to_viewer.z, bsdf->roughness).x,
        place - vto_float(table));
}

void rough_glass_evaluate(const Bsdf *bsdf, const Floats3 *to_light, BsdfValue *result) {
    const Floats eta = distinct_eta(bsdf), alpha = ggx_alpha(bsdf->roughness);
    const Mask reflects = to_light->z > 0;
    Floats3 facet = v3_add_scaled(bsdf->to_viewer, *to_light, vselect(reflects, vsplat(1), eta));
    const Floats square = v3_dot(facet, facet);
    facet = v3_scale(facet, vflip(1 / vsqrt(square), facet.z));
    const Floats facing = v3_dot(bsdf->to_viewer, facet), leaving = v3_dot(*to_light, facet);
    Floats cosine, reflectance = fresnel_dielectric(facing, eta, &cosine);
    const Floats density = ggx_visible_density(bsdf->to_viewer, facet, alpha) *
                           vselect(reflects, vsplat(0.25F), facing * -leaving * eta * eta / square);
    const Floats chance = glass_reflection_chance(bsdf, reflectance);
    const Floats share = density * vselect(reflects, reflectance, 1 - reflectance);
    const Mask possible = (facing > 0) & (leaving * to_light->z > 0);
    const Floats3 tint = v3_select(reflects, v3_all(vsplat(1)), v3_scale(bsdf->color, 1 / (eta * eta)));
    result->value =
        v3_keep(possible, v3_scale(tint, share * ggx_unshadowed(bsdf->to_viewer, *to_light, alpha) /
                                             glass_albedo(bsdf, eta)));
    result->pdf = vkeep(possible, density * vselect(reflects, chance, 1 - chance));
}

void rough_glass_direction(const Bsdf *bsdf, const BsdfRandom *random, Floats3 *direction) {
    const Floats eta = distinct_eta(bsdf);
    const Floats3 facet =
        ggx_visible_facet(bsdf->to_viewer, ggx_alpha(bsdf->roughness), random->u, random->v);
    Floats cosine;
    const Mask reflects =
        random->lobe <
        glass_reflection_chance(bsdf, fresnel_dielectric(v3_dot(bsdf->to_viewer, facet), eta, &cosine));
    const Floats3 chosen = v3_select(reflects, bsdf_reflect(bsdf->to_viewer, facet),
                                     bsdf_refract(bsdf->to_viewer, facet, eta, cosine));
    *direction = v3_keep(reflects == (chosen.z > 0), chosen);
}
