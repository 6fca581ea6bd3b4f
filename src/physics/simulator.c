#include "physics/simulator.h"

#include "physics/elastic/simulators.h"
#include "physics/liquid/simulators.h"
#include "physics/smoke/simulators.h"
#include "shade/material.h"

static const Param SIMULATOR_PARAMS[] = {
    {PARAM(SimulatorCommon, name, STRING, NULL, "For inspect and for messages")},
    {PARAM(SimulatorCommon, parent, STRING, NULL,
           "The name of something whose space it starts in, and whose motion its emitter follows")},
    {PARAM(SimulatorCommon, position, VEC3, "[0, 0, 0]", "Moves where it starts or is emitted"), .unit = "m"},
    {PARAM(SimulatorCommon, rotation, VEC3, "[0, 0, 0]",
           "Turns how it starts or is emitted, about the fixed X, then Y, then Z axes"),
     .unit = "degrees"},
    {PARAM(SimulatorCommon, material, ENTITY, NULL, "By default a matte light grey"),
     .family = &MATERIAL_FAMILY},
    {PARAM(SimulatorCommon, visible, BOOL, "true", "If false it is simulated, but not drawn")},
    {PARAM(SimulatorCommon, forces, LIST, "[]", "What acts on it alone, beside physics.forces"),
     ITEMS(VARIANT, .family = &FORCE_FAMILY), RANGE(0, FORCES_MAX)},
    {PARAM(SimulatorCommon, seed, INT, "0", "Picks another set of random choices"), RANGE(0, 1e9)},
};

static const ParamType SIMULATOR_COMMON = {"simulator", "Something that physics moves",
                                           PARAM_TABLE(SimulatorCommon, SIMULATOR_PARAMS)};

#define PARAMS_OF(name) &SIMULATOR_##name.params,
static const ParamType *const SIMULATOR_TYPES[] = {POINT_SIMULATORS(PARAMS_OF) ELASTIC_SIMULATORS(
    PARAMS_OF) LIQUID_SIMULATORS(PARAMS_OF) SMOKE_SIMULATORS(PARAMS_OF) NULL};

const ParamFamily SIMULATOR_FAMILY = {"simulator", SIMULATOR_TYPES, .common = &SIMULATOR_COMMON};

void setup_warn_if_placed(const Setup *setup, NodeRef object, const char *key) {
    const Affine *place = &setup->place->frame.after;
    const bool placed = vec3_length(place->origin) > 0 || place->x.x != 1 || place->y.y != 1;
    if (!placed || !object.name || !*object.name)
        return;
    Complaint complaint;
    param_format_complaint(&complaint, key,
                           "it starts where \"%.200s\" is, whatever its own \"position\", \"rotation\" and "
                           "\"parent\"; move those to that object",
                           object.name);
    setup->warn(setup, &complaint);
}
