// The entries of `physics.joints`.
#pragma once

#include "base/param.h"
#include "math/vec.h"

// In the order of the family's types.
typedef enum { JOINT_BALL, JOINT_HINGE, JOINT_SLIDER, JOINT_FIXED, JOINT_DISTANCE, JOINT_SPRING } JointKind;

// Drives a hinge, in degrees and newton metres, or a slider, in metres and newtons.
typedef struct MotorParams {
    double speed, target; // at most one is a number
    double strength;      // NaN for no limit
} MotorParams;

// One struct serves all types; what a type has no key for is zero. Points and axes are in the world, as it
// is when the simulation starts. Numbers without a default are NaN when absent.
typedef struct JointParams {
    NodeRef body, to;
    Vec3 anchor, to_anchor, axis;
    Vec2 limits;
    double swing;
    MotorParams motor;
    double friction;
    double length, stiffness, damping;
    double break_force, break_torque, break_time;
    bool collide;
} JointParams;

// Its members are read as variants.
extern const ParamFamily BODY_JOINT_FAMILY;
