#include "physics/settings.h"

#include "physics/forces.h"
#include "physics/rigid/joint.h"

static const Param PHYSICS_PARAMS[] = {
    {PARAM(PhysicsSettings, gravity, VEC3, "[0, -9.81, 0]", "The acceleration of all that falls freely"),
     .unit = "m/s^2"},
    {PARAM(PhysicsSettings, step, NUMBER, "0.004166666666666667",
           "The length of a tick, 1/240 s by default, whatever the frame rate"),
     RANGE(1e-6, 10), .flags = PARAM_FIXED, .unit = "s"},
    {PARAM(PhysicsSettings, preroll, NUMBER, "0", "Time simulated before frame 0, for things to settle"),
     RANGE(0, 3600), .flags = PARAM_FIXED, .unit = "s"},
    {PARAM(PhysicsSettings, forces, LIST, "[]", "What acts on all simulators and bodies, beside gravity"),
     ITEMS(VARIANT, .family = &FORCE_FAMILY), RANGE(0, FORCES_MAX)},
    {PARAM(PhysicsSettings, joints, LIST, "[]", "What holds bodies together"),
     ITEMS(VARIANT, .family = &BODY_JOINT_FAMILY)},
};

const ParamType PHYSICS_SETTINGS_TYPE = {"physics", "The clock and the forces that all simulation shares",
                                         PARAM_TABLE(PhysicsSettings, PHYSICS_PARAMS)};
