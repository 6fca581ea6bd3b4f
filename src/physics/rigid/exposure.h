// What the scene's forces do to bodies.
#pragma once

#include "physics/forces.h"
#include "physics/rigid/world.h"

// Zero is empty.
typedef struct Exposure {
    ARRAY(Mote) motes;
    ARRAY(Vec3) pulls;
} Exposure;

// Sets the acceleration and torque of the first `count` bodies, which have mass. To float, their shapes need
// rigid_shape_sample.
void exposure_apply(Exposure *exposure, RigidBody *bodies, size_t count, const Forces *forces, double step,
                    Pool *pool);
void exposure_free(Exposure *exposure);
