// The `physics` block of a scene.
#pragma once

#include "base/param.h"
#include "math/vec.h"

typedef struct PhysicsSettings {
    Vec3 gravity;
    double step, preroll;
    List forces; // of Variants of FORCE_FAMILY
    List joints; // of Variants of BODY_JOINT_FAMILY
} PhysicsSettings;

extern const ParamType PHYSICS_SETTINGS_TYPE;
