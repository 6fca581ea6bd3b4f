// What a kind of force must do.
#pragma once

#include "physics/forces.h"
#include "value/spot.h"

// `air` is the wind's velocity at each mote, for drag.
typedef struct ForceBatch {
    const Forces *forces;
    const Mote *motes;
    const Vec3 *air;
    size_t count;
    Push *pushes;
} ForceBatch;

typedef struct ForceType {
    ParamType params; // first, so that the two types convert
    void (*add)(const Force *force, const ForceBatch *batch);
    // For what moves the air: adds to the velocities, and returns the density.
    double (*blow)(const Force *force, double time, const Vec3 *positions, size_t count, Vec3 *velocities);
    // For what acts between motes.
    void (*add_pairs)(const Force *force, const Mote *motes, size_t count, Vec3 *accelerations, Pool *pool);
} ForceType;

#define FORCE_TYPES(X)                                                                                       \
    X(DRAG)                                                                                                  \
    X(WIND)                                                                                                  \
    X(BUOYANCY)                                                                                              \
    X(TURBULENCE)                                                                                            \
    X(GRAVITY) X(THRUST) X(ATTRACTOR) X(REPELLER) X(VORTEX) X(FIELD) X(MAGNETIC) X(GRAVITATION) X(CHARGE)

#define DECLARE_FORCE(name) extern const ForceType FORCE_##name;
FORCE_TYPES(DECLARE_FORCE)

typedef struct Drag {
    double linear, quadratic, rate;
} Drag;

// The object that a force's values name, which the clock turns into its `place`.
NodeRef force_named(const Variant *force);
// A `buoyancy` force with its defaults, in a `water` object.
Force force_of_water(const Affine *place, const struct Sea *sea);

// Pulls a mote's velocity towards another, at a rate per second.
static inline void push_drag(Push *push, Vec3 relative_velocity, double rate) {
    push->acceleration = vec3_add_scaled(push->acceleration, relative_velocity, -rate);
    push->damping += rate;
}
