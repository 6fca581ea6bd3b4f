// Materials: their parameters, and the flat form that the renderer reads.
#pragma once

#include "shade/albedo.h"
#include "shade/texture.h"

#include <stdalign.h>
#include <stdint.h>

// One line for each type. Its file defines its parameters and its BSDF.
// clang-format off
#define MATERIAL_TYPES(X) \
    X(pbr) X(diffuse) X(metal) X(glass) X(water) X(subsurface) X(hair) X(phong) X(blinn_phong) \
    X(volume) X(glow) X(mix) X(shadow_catcher)
// clang-format on

#define MATERIAL_KIND(name) MATERIAL_##name,
typedef enum { MATERIAL_TYPES(MATERIAL_KIND) } MaterialKind;
#undef MATERIAL_KIND

extern const ParamFamily MATERIAL_FAMILY;

// The keys that every type has.
typedef struct MaterialCommon {
    Paint emission, normal_map;
    Level opacity, bump;
    double emission_strength, bump_height, normal_strength;
    int priority;
    bool backface;
} MaterialCommon;

// Each type's table names the fields that it uses; the rest stay zero.
typedef struct MaterialParams {
    Paint color, specular, sheen, ambient;
    Level roughness, metallic, transmission, clearcoat, clearcoat_roughness, reflection, density, amount;
    Level specular_strength, sheen_roughness;
    Vec3 absorption, scattering, radius;
    double ior, anisotropy, shininess, softness;
    bool thin, caustics;
    List materials; // of entities
} MaterialParams;

enum {
    TRAIT_VARIES = 1 << 0,      // from place to place, so material_at must be asked
    TRAIT_ENCLOSES = 1 << 1,    // a path can go inside
    TRAIT_TURBID = 1 << 2,      // the inside scatters or glows
    TRAIT_SEE_THROUGH = 1 << 3, // shadow rays may pass
    TRAIT_READS_UV = 1 << 4,
    TRAIT_TINTED = 1 << 5, // vertex colours multiply its colour, as no texture of its own reads them
    TRAIT_GLOWS = 1 << 6,
    TRAIT_LAMP = 1 << 7,      // it glows from the front, and all rays pass through
    TRAIT_UNBENDING = 1 << 8, // clear, and light on its way to a matte surface crosses it in a straight line
    TRAIT_THIN = 1 << 9,      // what it transmits comes straight out again
    TRAIT_CULLED = 1 << 10,   // the camera sees through its back
};

// In groups of four words, which the vector units read together.
typedef struct Material {
    alignas(16) Float3 emission;
    uint16_t kind, traits;
    Float3 color;
    float roughness;
    Float3 absorption;
    float ior;
    Float3 scattering;
    float anisotropy;
    Float3 sheen;
    float sheen_roughness;
    float metallic, transmission, clearcoat, clearcoat_roughness;
    Float3 specular;
    float shininess;
    Float3 ambient;
    float opacity;
    float reflection;
    float boost; // makes up for the transparency that went into the opacity
    float specular_strength, unused;

    // What it was made from. NULL for an area light.
    const MaterialCommon *common;
    const MaterialParams *params;
} Material;

// The materials of one frame. Add the scene's in the order of its list, then call material_set_finish.
// Zero is an empty set.
typedef struct MaterialSet {
    ARRAY(Material) list;
    TextureSet textures;
    AlbedoTables albedos;
} MaterialSet;

// The parameters must outlive the frame.
void material_set_add(MaterialSet *set, const ParamType *type, const MaterialCommon *common,
                      const MaterialParams *params);
// The textures must be ready.
void material_set_finish(MaterialSet *set);
// Returns its place in the list.
int material_set_add_lamp(MaterialSet *set, Vec3 radiance);
void material_set_free(MaterialSet *set);

// A material that varies, as it is at one point. `random`, from 0 to 1, chooses within mixtures, and the
// result is the place of the one chosen. Tilts `normal`, an outward unit vector in the object's space, unless
// that is NULL.
int material_at(const MaterialSet *set, int material, const TexturePoint *point, double random,
                Material *result, Vec3 *normal);
// Whether its density has a texture.
static inline bool material_is_cloudy(const Material *material) {
    return material->params && material->params->density.texture;
}
