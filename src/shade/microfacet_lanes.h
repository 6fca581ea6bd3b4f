// Rough surfaces as tiny mirrors with the GGX distribution (Walter et al., "Microfacet Models for Refraction
// through Rough Surfaces", 2007), which shadow each other as in Heitz's height-correlated form of Smith's
// model.
#pragma once

#include "shade/bsdf_lanes.h"
#include "shade/fresnel_lanes.h"

// Below this roughness, metal and glass are exact mirrors, and other lobes get no narrower.
#define GGX_SMOOTH 0.03F

LANES_INLINE Floats ggx_alpha(Floats roughness) {
    return vmax(roughness * roughness, vsplat(GGX_SMOOTH * GGX_SMOOTH));
}

LANES_INLINE Floats ggx_density(Floats3 facet, Floats alpha) {
    Floats spread = (facet.x * facet.x + facet.y * facet.y) / alpha + facet.z * facet.z * alpha;
    return 1 / (PI_F * spread * spread);
}

// The length of the direction on a surface stretched to alpha 1.
LANES_INLINE Floats ggx_stretched(Floats3 a, Floats alpha) {
    return vsqrt(alpha * alpha * (a.x * a.x + a.y * a.y) + a.z * a.z);
}

// The share of the facets that the viewer sees which the light reaches too.
LANES_INLINE Floats ggx_unshadowed(Floats3 to_viewer, Floats3 to_light, Floats alpha) {
    Floats viewer = ggx_stretched(to_viewer, alpha), height = vabs(to_light.z);
    return height * (to_viewer.z + viewer) / (height * viewer + to_viewer.z * ggx_stretched(to_light, alpha));
}

// The density of the facets that the viewer sees, over their cosine to the viewer.
LANES_INLINE Floats ggx_visible_density(Floats3 to_viewer, Floats3 facet, Floats alpha) {
    return 2 * ggx_density(facet, alpha) / (to_viewer.z + ggx_stretched(to_viewer, alpha));
}

// Dupuy and Benyoub, "Sampling Visible GGX Normals with Spherical Caps", 2023.
LANES_INLINE Floats3 ggx_visible_facet(Floats3 to_viewer, Floats alpha, Floats u, Floats v) {
    Floats3 view = v3_normalize((Floats3){to_viewer.x * alpha, to_viewer.y * alpha, to_viewer.z});
    Floats height = (1 - u) * (1 + view.z), z = height - view.z, radius = vsqrt_safe(1 - z * z), sine, cosine;
    vsincos_turns(v, &sine, &cosine);
    return v3_normalize(
        (Floats3){(radius * cosine + view.x) * alpha, (radius * sine + view.y) * alpha, height});
}

// A lobe whose reflectance runs from one colour straight on to another at grazing.
LANES_INLINE BsdfValue ggx_reflection(Floats3 to_viewer, Floats3 to_light, Floats alpha, Floats3 straight_on,
                                      Floats3 grazing) {
    Floats3 facet = v3_normalize(v3_add(to_viewer, to_light));
    Floats pdf = 0.25F * ggx_visible_density(to_viewer, facet, alpha);
    Floats3 reflectance = v3_lerp(straight_on, grazing, fresnel_schlick_share(v3_dot(to_viewer, facet)));
    Mask above = to_light.z > 0;
    return (BsdfValue){
        v3_keep(above, v3_scale(reflectance, pdf * ggx_unshadowed(to_viewer, to_light, alpha))),
        vkeep(above, pdf)};
}

// Bilinear, in the table of the given number. Gives x and y.
LANES_INLINE Floats3 albedo_look_up(const Float2 *tables, int steps, Ints table, Floats cosine,
                                    Floats roughness) {
    Floats across = vclamp(vsqrt_safe(cosine), 0, 0.99999F) * (float)(steps - 1),
           down = vclamp(roughness, 0, 0.99999F) * (float)(steps - 1);
    Ints column = vto_int(across), row = vto_int(down);
    Records entries = VRECORDS(tables, (table * steps + row) * steps + column);
    Floats4 upper = vread(&entries, 0), lower = vread(&entries, (size_t)steps * sizeof *tables);
    across -= vto_float(column);
    down -= vto_float(row);
    return (Floats3){
        vlerp(vlerp(upper.xyz.x, upper.xyz.z, across), vlerp(lower.xyz.x, lower.xyz.z, across), down),
        vlerp(vlerp(upper.xyz.y, upper.w, across), vlerp(lower.xyz.y, lower.w, across), down)};
}

// A reflecting lobe returns x times its colour straight on, and y times that at grazing.
LANES_INLINE Floats3 ggx_albedo(const Bsdf *bsdf, Floats roughness) {
    return albedo_look_up(bsdf->albedos->reflection, REFLECTION_STEPS, vsplat_int(0), bsdf->to_viewer.z,
                          roughness);
}

// What multiplies a metal's lobe to stand for the later bounces, each of which takes on its colour again.
LANES_INLINE Floats3 ggx_metal_gain(Floats3 color, Floats3 albedo) {
    return v3_add_scaled(v3_all(vsplat(1)), color, 1 / (albedo.x + albedo.y) - 1);
}

// Fibres that stand up from a cloth (Estevez and Kulla, "Production Friendly Microfacet Sheen BRDF", 2017),
// with Neubelt and Pettineo's visibility. Times the light's cosine.
LANES_INLINE Floats sheen_value(Floats3 to_viewer, Floats3 to_light, Floats roughness) {
    Floats3 facet = v3_normalize(v3_add(to_viewer, to_light));
    Floats power = 1 / vmax(roughness * roughness, vsplat(0.07F));
    Floats density = (2 + power) * vpow(1 - facet.z * facet.z, 0.5F * power) / (2 * PI_F);
    return vkeep(to_light.z > 0,
                 density * to_light.z / (4 * (to_light.z + to_viewer.z - to_light.z * to_viewer.z)));
}

// The sky in water is several times as bright as its depths, so it is sampled that much more often.
LANES_INLINE Floats glass_reflection_chance(const Bsdf *bsdf, Floats reflectance) {
    return vselect((bsdf->type == MATERIAL_water) & (bsdf->eta > 1), 6 * reflectance / (1 + 5 * reflectance),
                   reflectance);
}

// Rough glass, with the later bounces put back. Transmitted light takes on the BSDF's colour.
#define rough_glass_evaluate LANES_NAME(rough_glass_evaluate)
#define rough_glass_direction LANES_NAME(rough_glass_direction)
void rough_glass_evaluate(const Bsdf *bsdf, const Floats3 *to_light, BsdfValue *result);
// Zero where the sample is lost.
void rough_glass_direction(const Bsdf *bsdf, const BsdfRandom *random, Floats3 *direction);
