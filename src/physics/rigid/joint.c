#include "physics/rigid/joint.h"

#define FIXED .flags = PARAM_FIXED

// clang-format off
#define ENDS(collides)                                                                                       \
    {PARAM(JointParams, body, NODE, NULL, "The name of a body"), .flags = PARAM_REQUIRED},                   \
    {PARAM(JointParams, to, NODE, NULL,                                                                      \
           "The name of another body, or of any object whose motion it follows; by default the world")},     \
    {PARAM(JointParams, collide, BOOL, collides, "Whether the two still collide with each other")},          \
    {PARAM(JointParams, break_force, NUMBER, NULL, "It breaks for good under a greater force"),              \
     POSITIVE, .unit = "N"},                                                                                 \
    {PARAM(JointParams, break_time, NUMBER, NULL, "It breaks at this time"), FIXED, .unit = "s"}
#define PIVOT                                                                                                \
    ENDS("false"),                                                                                           \
    {PARAM(JointParams, anchor, VEC3, NULL, "In the world at the start; by default the body's origin"),      \
     FIXED, .unit = "m"},                                                                                    \
    {PARAM(JointParams, break_torque, NUMBER, NULL, "It breaks for good under a greater torque"),            \
     POSITIVE, .unit = "N m"}
#define TETHER                                                                                               \
    ENDS("true"),                                                                                            \
    {PARAM(JointParams, anchor, VEC3, NULL,                                                                  \
           "The end on the body, in the world at the start; by default its origin"), FIXED, .unit = "m"},    \
    {PARAM(JointParams, to_anchor, VEC3, NULL,                                                               \
           "The other end, in the world at the start; by default the origin of \"to\""), FIXED, .unit = "m"},\
    {PARAM(JointParams, length, NUMBER, NULL, "By default the distance between its ends at the start"),      \
     NOT_NEGATIVE, .unit = "m"}
// clang-format on
#define AXIS(initial, help)                                                                                  \
    PARAM(JointParams, axis, VEC3, initial, help), .flags = PARAM_FIXED | PARAM_NONZERO

static bool check_motor(const void *values, Complaint *complaint) {
    const MotorParams *motor = values;
    if (!isnan(motor->speed) && !isnan(motor->target))
        return param_complain(complaint, "target", "the motor has a speed too; remove one of them");
    if (isnan(motor->speed) && isnan(motor->target) && !isnan(motor->strength))
        return param_complain(complaint, "", "add a \"speed\" or a \"target\"");
    return true;
}

static const Param MOTOR_PARAMS[] = {
    {PARAM(MotorParams, speed, NUMBER, NULL, "To keep, in degrees or metres per second"), RANGE(-1e6, 1e6)},
    {PARAM(MotorParams, target, NUMBER, NULL, "To reach, in degrees or metres from where it starts")},
    {PARAM(MotorParams, strength, NUMBER, NULL, "Its greatest torque or force; by default there is no limit"),
     NOT_NEGATIVE},
};

static const ParamType MOTOR = {"motor", "Drives a hinge or a slider", PARAM_TABLE(MotorParams, MOTOR_PARAMS),
                                .check = check_motor};

static bool check(const void *values, Complaint *complaint) {
    const JointParams *joint = values;
    if (joint->limits.x > joint->limits.y)
        return param_complain(complaint, "limits", "are in the wrong order; put the lower one first");
    return true;
}

static bool check_tether(const void *values, Complaint *complaint) {
    const JointParams *joint = values;
    if (!joint->to.name && isnan(joint->to_anchor.x))
        return param_complain(complaint, "", "has only one end; add \"to\" or \"to_anchor\"");
    return check(values, complaint);
}

static bool check_distance(const void *values, Complaint *complaint) {
    const JointParams *joint = values;
    if (!isnan(joint->length) && !isnan(joint->limits.x))
        return param_complain(complaint, "limits", "the joint has a length too; remove one of them");
    return check_tether(values, complaint);
}

static const Param BALL_PARAMS[] = {
    PIVOT,
    {AXIS(NULL, "What swing and twist are measured from; by default from the anchor to the centre of mass")},
    {PARAM(JointParams, swing, NUMBER, NULL, "How far the axis may lean from where it starts"), RANGE(0, 180),
     .unit = "degrees"},
    {PARAM(JointParams, limits, VEC2, NULL, "The least and greatest twist about the axis"), RANGE(-180, 180),
     .unit = "degrees"},
    {PARAM(JointParams, friction, NUMBER, "0", "The torque that resists turning"), NOT_NEGATIVE, FIXED,
     .unit = "N m"},
};

static const Param HINGE_PARAMS[] = {
    PIVOT,
    {AXIS("[0, 0, 1]", "What the body turns about, counter-clockwise; in the world at the start")},
    {PARAM(JointParams, limits, VEC2, NULL, "The least and greatest angle from where it starts"),
     .unit = "degrees"},
    {PARAM(JointParams, motor, BLOCK, "{}", "Turns it at a speed, or to an angle"), .block = &MOTOR},
    {PARAM(JointParams, friction, NUMBER, "0", "The torque that resists turning"), NOT_NEGATIVE, FIXED,
     .unit = "N m"},
};

static const Param SLIDER_PARAMS[] = {
    PIVOT,
    {AXIS("[1, 0, 0]", "What the body slides along; in the world at the start")},
    {PARAM(JointParams, limits, VEC2, NULL, "The least and greatest travel from where it starts"),
     .unit = "m"},
    {PARAM(JointParams, motor, BLOCK, "{}", "Moves it at a speed, or to a place"), .block = &MOTOR},
    {PARAM(JointParams, friction, NUMBER, "0", "The force that resists sliding"), NOT_NEGATIVE, FIXED,
     .unit = "N"},
};

static const Param FIXED_PARAMS[] = {PIVOT};

static const Param DISTANCE_PARAMS[] = {
    TETHER,
    {PARAM(JointParams, limits, VEC2, NULL, "In place of a length, the least and greatest; [0, L] is a cord"),
     NOT_NEGATIVE, .unit = "m"},
};

static const Param SPRING_PARAMS[] = {
    TETHER,
    {PARAM(JointParams, stiffness, NUMBER, "100", "Force for each metre of stretch"), NOT_NEGATIVE,
     .unit = "N/m"},
    {PARAM(JointParams, damping, NUMBER, "0", "Force for each metre per second of stretching"), NOT_NEGATIVE,
     .unit = "N s/m"},
    {PARAM(JointParams, limits, VEC2, NULL, "Its least and greatest length"), NOT_NEGATIVE, .unit = "m"},
};

#define JOINT(name, help, params, check_)                                                                    \
    &(const ParamType) {                                                                                     \
        name, help, PARAM_TABLE(JointParams, params), check_                                                 \
    }

static const ParamType *const TYPES[] = {
    [JOINT_BALL] = JOINT("ball", "Keeps two points together, and lets the body turn", BALL_PARAMS, check),
    [JOINT_HINGE] = JOINT("hinge", "Lets the body turn about one axis", HINGE_PARAMS, check),
    [JOINT_SLIDER] = JOINT("slider", "Lets the body move along one axis", SLIDER_PARAMS, check),
    [JOINT_FIXED] = JOINT("fixed", "Welds the two together", FIXED_PARAMS, check),
    [JOINT_DISTANCE] = JOINT("distance", "A weightless rod or cord", DISTANCE_PARAMS, check_distance),
    [JOINT_SPRING] = JOINT("spring", "A weightless spring and damper", SPRING_PARAMS, check_tether),
    NULL,
};

const ParamFamily BODY_JOINT_FAMILY = {"body_joint", TYPES};
