// Light with no surface. Every ray passes, so there is no BSDF.
#include "shade/bsdf_lanes.h"

static const Param PARAMS[] = {
    {PARAM(MaterialParams, color, COLOR, "1", "Radiance, which adds to the emission"), NOT_NEGATIVE,
     .flags = PARAM_TEXTURED},
    {PARAM(MaterialParams, softness, NUMBER, "1",
           "Gathers the light of a round shape into its middle, so that the rim fades"),
     RANGE(0, 1)},
};

static void finish(Material *material) {
    const Vec3 color =
        material->params->color.texture ? vec3_from_float(material->color) : material->params->color.value;
    material->emission = vec3_to_float(
        vec3_add_scaled(vec3_from_float(material->emission), color, material->common->emission_strength));
    material->roughness = (float)material->params->softness;
    material->traits |= TRAIT_LAMP;
}

const MaterialType LANES_NAME(material_glow) = {
    {"glow", "Sparks and haloes: its outside adds light to what lies behind, and blocks none",
     PARAM_TABLE(MaterialParams, PARAMS)},
    finish};
