// What the files that define constraints share.
#pragma once

#include "anim/constraint.h"

typedef struct ConstraintType {
    ParamType params; // first, so that the two types convert
    bool (*apply)(const void *values, Steered *node, Complaint *complaint);
    bool needs_ground;
} ConstraintType;

#define WEIGHT_PARAM(Struct)                                                                                 \
    { PARAM(Struct, weight, NUMBER, "1", "How much of its effect it has"), RANGE(0, 1) }

// About its own origin.
void steered_turn(Steered *node, Quat turn);
// About a unit axis, from one direction to another as seen along it.
Quat steered_twist(Vec3 axis, Vec3 from, Vec3 to);

extern const ConstraintType CONSTRAINT_RIDE, CONSTRAINT_SCATTER;
