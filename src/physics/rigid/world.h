// Rigid bodies and their joints, a tick at a time. All is in the world's space, in metres, kilograms and
// radians. Results depend on neither the pool's size nor the instruction set.
#pragma once

#include "base/cpu.h"
#include "physics/archive.h"
#include "physics/rigid/joint.h"
#include "physics/rigid/shape.h"

typedef struct RigidSurface {
    double friction, static_friction, rolling_friction, restitution;
} RigidSurface;

// All that a tick changes. A pose is that of the shape's own space.
typedef struct RigidState {
    RigidPose pose, earlier; // at the end of the last tick, and at its start
    Vec3 velocity, spin;
    Vec3 resting_acceleration; // what it came to rest under
    double rest;               // for how long it has been still
    bool guided;               // it goes where rigid_guide sends it
    bool asleep;
} RigidState;

typedef struct RigidBody {
    const RigidShape *shape; // NULL if it collides with nothing
    RigidSurface surface;
    double mass; // 0 for one that is always guided
    double damping, angular_damping;
    bool can_sleep;
    int tag;                         // the caller's; see RigidExemption
    const struct RigidBody *carrier; // one that it does not collide with while it is guided, or NULL
    RigidState state;

    // For the coming tick.
    Vec3 acceleration, torque;
    RigidPose goal; // set by rigid_guide
    bool deforms;   // its shape is not the last tick's, or its shell moves
} RigidBody;

// What a joint is to do in the coming tick, in radians or metres. NaN stands for what it lacks.
typedef struct RigidJointControls {
    double low, high; // limits on its angle, travel or length; a ball's are on its twist
    double swing;
    double speed, target, last_target, strength; // of its motor; the targets are for the tick's end and start
    double friction;
    double length, last_length, stiffness, damping;
} RigidJointControls;

typedef struct RigidJoint {
    JointKind kind;
    int bodies[2];
    // In each body's space. The origin is the anchor and Z the axis; they agree where the joint reads zero.
    RigidPose frames[2];
    double break_force, break_torque, break_time; // may be infinite
    // Which controls are NaN, and whether the friction is above 0, is settled by their first values.
    RigidJointControls controls;
    bool changed; // they differ from those of the last tick
} RigidJoint;

// A body does not collide with those that have some tags.
typedef struct RigidExemption {
    int body;
    int first_tag, end_tag;
    int joint; // it ends when this breaks; -1 for never
} RigidExemption;

// A knock between two bodies.
typedef struct RigidHit {
    double time;
    int bodies[2];
    double impulse, speed; // along the normal: all that passed in the tick, and how fast they met
    Vec3 point, normal;    // from the first to the second
} RigidHit;

// Fill in the lists, and call rigid_start. After that, only bodies' and joints' values may change.
typedef struct RigidWorld {
    ARRAY(RigidBody) bodies;
    ARRAY(RigidJoint) joints;
    ARRAY(RigidExemption) exemptions;
    ARRAY(RigidHit) hits; // of the last tick, by time
    struct Engine *engine;
} RigidWorld;

typedef struct RigidTick {
    double time, step;
    Pool *pool;
} RigidTick;

// Controls that do nothing.
RigidJointControls rigid_no_controls(void);

// Every tick must have this step.
void rigid_start(RigidWorld *world, double step, Isa isa);
void rigid_free(RigidWorld *world);

// Sends a guided body to a pose in the coming tick. Without a call it goes to its last goal.
void rigid_guide(RigidBody *body, const RigidPose *goal, double step);
// Returns a body whose motion has left all reason, or -1.
int rigid_step(RigidWorld *world, const RigidTick *tick);
void rigid_archive(RigidWorld *world, Archive *archive);

// Keeps it still until something disturbs it. Its acceleration must be set.
void rigid_put_to_sleep(RigidBody *body);
// Zero while it is guided.
double rigid_inverse_mass(const RigidBody *body);
Affine rigid_inverse_inertia(const RigidBody *body);
// When it broke; infinite if it holds.
double rigid_joint_broke(const RigidWorld *world, size_t joint);

typedef struct RigidOverlap {
    int bodies[2];
    double depth;
} RigidOverlap;

// Counts the pairs that overlap by more than their tolerance, and gives the deepest. It leaves no trace.
size_t rigid_count_overlaps(RigidWorld *world, const RigidTick *tick, RigidOverlap *deepest);
