// The surfaces that nodes ride on and are scattered over. They have shapes of their own, which owe nothing to
// the camera, since physics may depend on where a rider is. Private to the stage.
#pragma once

#include "shot/stage.h"

// What GROUND_CALLS take as their context.
typedef struct GroundContext {
    Stage *stage;
    Report *report;
} GroundContext;

extern const GroundCalls GROUND_CALLS;

// Accepts NULL.
void grounds_free(struct Grounds *grounds);
