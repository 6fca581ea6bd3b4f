// A mixture has no BSDF: at each hit it becomes one of its two materials.
#include "shade/bsdf_lanes.h"

static const Param PARAMS[] = {
    {PARAM(MaterialParams, materials, LIST, "[{}, {\"type\": \"metal\"}]", "The two that are mixed"),
     ITEMS(ENTITY, .family = &MATERIAL_FAMILY), RANGE(2, 2)},
    {PARAM(MaterialParams, amount, NUMBER, "0.5", "The share of the second"), RANGE(0, 1),
     .flags = PARAM_TEXTURED},
};

static void finish(Material *material) {
    material->traits |= TRAIT_VARIES;
}

const MaterialType LANES_NAME(material_mix) = {
    {"mix", "One material in some places and another elsewhere, or a blend",
     PARAM_TABLE(MaterialParams, PARAMS)},
    finish};
