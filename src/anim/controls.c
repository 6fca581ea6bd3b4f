#include "anim/controls.h"

#include <string.h>

enum { LONGEST_NAME = 200 };

static const Param JOINT_PARAMS[] = {
    {PARAM(JointControl, name, STRING, NULL, "Others reach it as \"skeleton/name\""),
     .flags = PARAM_REQUIRED | PARAM_INDEXED},
    {PARAM(JointControl, parent, STRING, NULL, "The joint that carries it"), .flags = PARAM_INDEXED},
    {PARAM(JointControl, offset, VEC3, "[0, 0, 0]",
           "From its parent; for a file's joint, added to the file's"),
     .unit = "m"},
    {PARAM(JointControl, type, ENUM, "\"ball\"",
           "Whether it turns freely, turns about the axis, or slides along it"),
     CHOICES("ball", "revolute", "prismatic", "fixed")},
    {PARAM(JointControl, axis, VEC3, NULL,
           "In its own space; by default Z. For a ball, the direction of its bone, by default to its first "
           "child"),
     .flags = PARAM_NONZERO | PARAM_FIXED},
    {PARAM(JointControl, value, VEC3, "0",
           "An angle, metres if it slides, or for a ball angles about X, Y and Z"),
     .flags = PARAM_UNIFORM, .unit = "degrees"},
    {PARAM(JointControl, limits, VEC2, NULL,
           "The least and greatest value; for a ball, twist about its bone")},
    {PARAM(JointControl, swing, NUMBER, NULL,
           "How far a ball's bone may swing; by default the wider of its limits"),
     RANGE(0, 180), .unit = "degrees"},
    {PARAM(JointControl, stiffness, NUMBER, "0",
           "How much of the work of reaching it leaves to others; 1 locks it"),
     RANGE(0, 1)},
    {PARAM(JointControl, radius, NUMBER, NULL,
           "Of the bone that ends here, where bones are drawn; 0 hides it"),
     NOT_NEGATIVE, .unit = "m"},
};

static bool check_joint(const void *values, Complaint *complaint) {
    const JointControl *joint = values;
    const Vec3 value = joint->value;
    if (!*joint->name || strchr(joint->name, '/') || strlen(joint->name) > LONGEST_NAME)
        return param_complain(complaint, "name", "a name takes 1 to %d characters, and no slash",
                              LONGEST_NAME);
    if (joint->limits.x > joint->limits.y)
        return param_complain(complaint, "limits", "%g is above %g; put the least first", joint->limits.x,
                              joint->limits.y);
    if (joint->type == LINK_BALL)
        return true;
    if (!isnan(joint->swing))
        return param_complain(complaint, "swing", "only a ball joint has one; use \"limits\"");
    if (value.x != value.y || value.x != value.z)
        return param_complain(complaint, "value", "only a ball joint takes three angles; give one number");
    const char *unused = value.x != 0              ? "value"
                         : !isnan(joint->limits.x) ? "limits"
                         : !isnan(joint->axis.x)   ? "axis"
                                                   : NULL;
    return joint->type != LINK_FIXED || !unused ||
           param_complain(complaint, unused, "a fixed joint does not move; remove this, or change \"type\"");
}

const ParamType JOINT_CONTROL_TYPE = {"joint", "A joint of a skeleton",
                                      PARAM_TABLE(JointControl, JOINT_PARAMS), .check = check_joint};

static const Param GOAL_PARAMS[] = {
    {PARAM(IkGoal, effector, STRING, NULL, "The joint that reaches"),
     .flags = PARAM_REQUIRED | PARAM_INDEXED},
    {PARAM(IkGoal, target, VEC3, NULL, "A point in the world, or the name of something"),
     .flags = PARAM_REQUIRED | PARAM_OR_NODE | PARAM_POSED_FIRST, .unit = "m"},
    {PARAM(IkGoal, solver, ENUM, "\"jacobian\"",
           "Exact for a limb, cyclic coordinate descent, or damped least squares"),
     CHOICES("two_bone", "ccd", "jacobian")},
    {PARAM(IkGoal, root, STRING, NULL,
           "The highest joint that moves. By default two above the effector for two_bone, and otherwise the "
           "top, or in a file the first after a fork"),
     .flags = PARAM_INDEXED},
    {PARAM(IkGoal, pole, VEC3, NULL, "A point in the world, or a name, that the knee or elbow points to"),
     .flags = PARAM_OR_NODE | PARAM_POSED_FIRST, .unit = "m"},
    {PARAM(IkGoal, rotation, VEC3, NULL,
           "Holds the effector turned by this from its rest, in the skeleton's space; [0, 0, 0] keeps a foot "
           "level"),
     .unit = "degrees"},
    {PARAM(IkGoal, weight, NUMBER, "1", "How much of the way to the target it goes"), RANGE(0, 1)},
    {PARAM(IkGoal, iterations, INT, NULL, "The most steps that ccd and jacobian take; by default 300"),
     RANGE(1, 10000)},
};

const ParamType IK_GOAL_TYPE = {"ik", "A joint that reaches for a target", PARAM_TABLE(IkGoal, GOAL_PARAMS)};
