// What a material type provides. Directions are unit vectors that point away from the surface, in a space
// where the shading normal is +Z and the viewer is above.
#pragma once

#include "math/lanes_math.h"
#include "shade/material.h"

// A material at a point, seen from one direction.
typedef struct Bsdf {
    Ints type;
    Floats3 to_viewer;
    Floats3 color;
    Floats roughness;
    Floats eta; // the index of refraction below the surface over that above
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
    void (*evaluate)(const Bsdf *bsdf, const Floats3 *to_light, BsdfValue *result);
    void (*sample)(const Bsdf *bsdf, const BsdfRandom *random, BsdfSample *result);
} MaterialType;

#define DECLARE_MATERIAL(name) extern const MaterialType LANES_NAME(material_##name);
MATERIAL_TYPES(DECLARE_MATERIAL)
#undef DECLARE_MATERIAL

// Each lane by its own type. Results are zero outside `active`.
#define bsdf_evaluate LANES_NAME(bsdf_evaluate)
#define bsdf_sample LANES_NAME(bsdf_sample)
void bsdf_evaluate(const Bsdf *bsdf, Mask active, const Floats3 *to_light, BsdfValue *result);
void bsdf_sample(const Bsdf *bsdf, Mask active, const BsdfRandom *random, BsdfSample *result);

LANES_INLINE Floats3 bsdf_mirror(Floats3 direction) {
    return (Floats3){-direction.x, -direction.y, direction.z};
}

// With density cos / pi.
LANES_INLINE Floats3 bsdf_cosine_direction(Floats u, Floats v) {
    Floats sine, cosine, radius = vsqrt(u);
    vsincos_turns(v, &sine, &cosine);
    return (Floats3){radius * cosine, radius * sine, vsqrt(1 - u)};
}
