#include "shade/material.h"

#include "shade/bsdf_lanes.h"

static const Param COMMON_PARAMS[] = {
    {PARAM(MaterialCommon, emission, COLOR, "0", "Radiance that the surface gives off, from both sides")},
    {PARAM(MaterialCommon, emission_strength, NUMBER, "1",
           "Multiplies the emission, so that a named colour can be bright"),
     NOT_NEGATIVE},
};

static const ParamType COMMON = {"material", "How a surface scatters and gives off light",
                                 PARAM_TABLE(MaterialCommon, COMMON_PARAMS)};

#define PARAMS_OF(name) &LANES_NAME(material_##name).params,
static const ParamType *const TYPES[] = {MATERIAL_TYPES(PARAMS_OF) NULL};

const ParamFamily MATERIAL_FAMILY = {"material", TYPES, .default_type = "diffuse", .common = &COMMON,
                                     .map = "materials"};

Material material_flatten(const ParamType *type, const MaterialCommon *common, const MaterialParams *params) {
    return (Material){
        .emission = vec3_to_float(vec3_scale(common->emission, common->emission_strength)),
        .type = param_type_index(&MATERIAL_FAMILY, type),
        .color = vec3_to_float(params->color),
        .roughness = (float)params->roughness,
        .absorption = vec3_to_float(params->absorption),
        .ior = (float)params->ior,
    };
}
