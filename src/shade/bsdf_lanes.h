// What a material type provides. Directions are unit vectors that point away from the surface, in a space
// where the shading normal is +Z and the viewer is above.
#pragma once

#include "math/lanes_math.h"
#include "shade/material.h"

// A material at a point, seen from one direction.
typedef struct Bsdf {
    Records materials;
    Ints type;
    Mask active; // the lanes whose material is of the type that is asked
    Floats3 to_viewer;
    Floats3 color;
    Floats roughness;
    Floats eta; // the index of refraction below the surface over that above
    Mask from_inside;
    Floats3 tangent; // along a hair
    const AlbedoTables *albedos;
} Bsdf;

typedef struct BsdfValue {
    Floats3 value; // the BSDF times the cosine at the light's direction
    Floats pdf;    // per unit solid angle, of sampling that direction
} BsdfValue;

typedef struct BsdfSample {
    Floats3 direction;
    Floats3 weight; // value over pdf; zero if there is no sample
    Floats pdf;     // zero for a mirror-like direction, which evaluating never finds
} BsdfSample;

// Uniform in (0, 1).
typedef struct BsdfRandom {
    Floats u, v, lobe;
} BsdfRandom;

// The functions run on all lanes, whatever their type, and must come to no harm there.
typedef struct MaterialType {
    ParamType params;
    // Optional: works out the traits and whatever else follows from the parameters.
    void (*finish)(Material *material);
    void (*evaluate)(const Bsdf *bsdf, const Floats3 *to_light, BsdfValue *result);
    void (*sample)(const Bsdf *bsdf, const BsdfRandom *random, BsdfSample *result);
} MaterialType;

#define DECLARE_MATERIAL(name) extern const MaterialType LANES_NAME(material_##name);
MATERIAL_TYPES(DECLARE_MATERIAL)
#undef DECLARE_MATERIAL

#define material_types LANES_NAME(material_types)
extern const MaterialType *const material_types[]; // by MaterialKind

// Each lane by its own type. Results are zero outside `active`.
#define bsdf_evaluate LANES_NAME(bsdf_evaluate)
#define bsdf_sample LANES_NAME(bsdf_sample)
void bsdf_evaluate(Bsdf *bsdf, Mask active, const Floats3 *to_light, BsdfValue *result);
void bsdf_sample(Bsdf *bsdf, Mask active, const BsdfRandom *random, BsdfSample *result);

LANES_INLINE Floats3 bsdf_mirror(Floats3 direction) {
    return (Floats3){-direction.x, -direction.y, direction.z};
}

LANES_INLINE Floats3 bsdf_reflect(Floats3 direction, Floats3 normal) {
    return v3_add_scaled(v3_negate(direction), normal, 2 * v3_dot(direction, normal));
}

// `cosine` is the refracted direction's.
LANES_INLINE Floats3 bsdf_refract(Floats3 direction, Floats3 normal, Floats eta, Floats cosine) {
    return v3_add_scaled(v3_scale(direction, -1 / eta), normal, v3_dot(direction, normal) / eta - cosine);
}

LANES_INLINE BsdfValue bsdf_lambert(Floats3 color, Floats cosine) {
    Floats pdf = vmax(cosine, vsplat(0)) * (1 / PI_F);
    return (BsdfValue){v3_scale(color, pdf), pdf};
}

// Adds a lobe that sampling picks with the given chance.
LANES_INLINE void bsdf_add_lobe(BsdfValue *sum, BsdfValue lobe, Floats chance) {
    sum->value = v3_add(sum->value, v3_keep(chance > 0, lobe.value));
    sum->pdf += vkeep(chance > 0, lobe.pdf * chance);
}

// A sample from a direction and the whole BSDF's value there.
LANES_INLINE BsdfSample bsdf_weigh(Floats3 direction, const BsdfValue *value, Mask valid) {
    valid &= value->pdf > 0;
    return (BsdfSample){direction, v3_keep(valid, v3_scale(value->value, 1 / value->pdf)),
                        vkeep(valid, value->pdf)};
}

// With density cos / pi.
LANES_INLINE Floats3 bsdf_cosine_direction(Floats u, Floats v) {
    Floats sine, cosine, radius = vsqrt(u);
    vsincos_turns(v, &sine, &cosine);
    return (Floats3){radius * cosine, radius * sine, vsqrt(1 - u)};
}

LANES_INLINE BsdfSample bsdf_select(Mask mask, BsdfSample yes, BsdfSample no) {
    return (BsdfSample){v3_select(mask, yes.direction, no.direction), v3_select(mask, yes.weight, no.weight),
                        vselect(mask, yes.pdf, no.pdf)};
}

// The Henyey-Greenstein phase function, by the cosine of the turn that light makes.
LANES_INLINE Floats bsdf_phase(Floats g, Floats cosine) {
    const Floats base = 1 + g * g - 2 * g * cosine;
    return (1 - g * g) / (4 * PI_F * base * vsqrt(base));
}
