// What the files that define constraints share.
#pragma once

#include "anim/constraint.h"

typedef struct ConstraintType {
    ParamType params; // first, so that the two types convert
    bool (*apply)(const void *values, Steered *node, Complaint *complaint);
} ConstraintType;

// About its own origin.
void steered_turn(Steered *node, Quat turn);
