// The `body` block of an object.
#pragma once

#include "base/param.h"
#include "math/vec.h"

typedef enum { BODY_COLLIDE_EXACT, BODY_COLLIDE_HULL } BodyCollision;

// Numbers without a default are NaN when absent.
typedef struct BodyParams {
    double mass, density;
    Vec3 velocity, angular_velocity;
    double friction, static_friction, rolling_friction, restitution;
    double damping, angular_damping;
    double release;
    bool asleep, can_sleep, ragdoll;
    int collision; // a BodyCollision
} BodyParams;

// By default that of light wood, which floats half out of the water.
static inline double body_density(const BodyParams *body) {
    return scalar_or(body->density, 500);
}

extern const ParamType BODY_TYPE;
