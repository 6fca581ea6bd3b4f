// Materials: their parameters, and the flat form that the renderer reads.
#pragma once

#include "base/param.h"
#include "math/vec.h"

#include <stdalign.h>
#include <stdint.h>

// One line for each type. Its file defines its parameters and its BSDF.
#define MATERIAL_TYPES(X) X(diffuse) X(metal) X(glass)

extern const ParamFamily MATERIAL_FAMILY;

// The keys that every type has.
typedef struct MaterialCommon {
    Vec3 emission;
    double emission_strength;
} MaterialCommon;

// Each type's table names the fields that it uses; the rest stay zero.
typedef struct MaterialParams {
    Vec3 color, absorption;
    double roughness, ior;
} MaterialParams;

// In groups of four words, which the vector units read together.
typedef struct Material {
    alignas(16) Float3 emission;
    int32_t type; // a position in MATERIAL_TYPES
    Float3 color;
    float roughness;
    Float3 absorption;
    float ior;
} Material;

Material material_flatten(const ParamType *type, const MaterialCommon *common, const MaterialParams *params);
