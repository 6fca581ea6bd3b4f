#include "physics/rigid/body.h"

#define FIXED .flags = PARAM_FIXED

static const Param PARAMS[] = {
    {PARAM(BodyParams, mass, NUMBER, NULL, "By default its volume times its density"), RANGE(1e-9, 1e12),
     FIXED, .unit = "kg"},
    {PARAM(BodyParams, density, NUMBER, NULL, "In place of a mass; 500 by default, as of light wood"),
     RANGE(1e-3, 1e9), FIXED, .unit = "kg/m^3"},
    {PARAM(BodyParams, velocity, VEC3, "[0, 0, 0]",
           "Of its centre of mass when it is let go, in the world; adds to that of its keys"),
     RANGE(-1e6, 1e6), FIXED, .unit = "m/s"},
    {PARAM(BodyParams, angular_velocity, VEC3, "[0, 0, 0]",
           "When it is let go, about the world's axes; adds to that of its keys"),
     RANGE(-1e6, 1e6), FIXED, .unit = "degrees/s"},
    {PARAM(BodyParams, friction, NUMBER, "0.5", "A contact has the geometric mean of its two sides'"),
     RANGE(0, 100)},
    {PARAM(BodyParams, static_friction, NUMBER, NULL, "Until it starts to slide; by default its friction"),
     RANGE(0, 100)},
    {PARAM(BodyParams, rolling_friction, NUMBER, "0",
           "The share of its load that resists rolling and spinning; a contact has the higher of its sides'"),
     RANGE(0, 10)},
    {PARAM(BodyParams, restitution, NUMBER, "0.3",
           "The share of its speed that a bounce keeps; a contact has the lower of its two sides'"),
     RANGE(0, 1)},
    {PARAM(BodyParams, damping, NUMBER, "0", "The rate at which it loses speed"), RANGE(0, 1e6),
     .unit = "1/s"},
    {PARAM(BodyParams, angular_damping, NUMBER, "0", "The rate at which it loses spin"), RANGE(0, 1e6),
     .unit = "1/s"},
    {PARAM(BodyParams, release, NUMBER, NULL,
           "It follows its keys and its parent until this time, and then carries on with their velocity"),
     FIXED, .unit = "s"},
    {PARAM(BodyParams, asleep, BOOL, "false", "Whether it stays where it is put until something touches it")},
    {PARAM(BodyParams, can_sleep, BOOL, "true", "Whether it stops being simulated while it is at rest")},
    {PARAM(BodyParams, ragdoll, BOOL, "false", "Of a skeleton or model: its bones become jointed bodies")},
    {PARAM(BodyParams, collision, ENUM, "\"exact\"",
           "What collides: its own shape, or its convex hull, which is faster"),
     CHOICES("exact", "hull")},
};

static bool check(const void *values, Complaint *complaint) {
    const BodyParams *body = values;
    if (!isnan(body->mass) && !isnan(body->density))
        return param_complain(complaint, "density", "the body has a mass too; remove one of them");
    if (body->static_friction < body->friction)
        return param_complain(complaint, "static_friction", "is below the friction of %g; raise it",
                              body->friction);
    if (body->ragdoll && body->collision == BODY_COLLIDE_HULL)
        return param_complain(complaint, "collision", "a ragdoll collides as capsules; remove this key");
    if (body->asleep && !body->can_sleep)
        return param_complain(complaint, "asleep", "\"can_sleep\" is false; remove one of them");
    if (body->asleep &&
        (!isnan(body->release) || vec3_length(body->velocity) + vec3_length(body->angular_velocity) > 0))
        return param_complain(complaint, "asleep",
                              "a body with a velocity or a release time starts awake; remove one of them");
    return true;
}

const ParamType BODY_TYPE = {"body", "Makes an object a rigid body, which falls, tumbles and collides",
                             PARAM_TABLE(BodyParams, PARAMS), .check = check};
