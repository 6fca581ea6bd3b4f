// The keys that bring a file's axes and size into the scene's.
#pragma once

#include "anim/skeleton.h"

typedef struct Placing {
    int up;
    double fit;
} Placing;

// Table entries for a struct with a member `Placing placing`.
#define PLACING_PARAMS(Struct)                                                                               \
    {.name = "up",                                                                                           \
     .kind = PARAM_ENUM,                                                                                     \
     .offset = offsetof(Struct, placing.up),                                                                 \
     .initial = "\"y\"",                                                                                     \
     .help = "The file's axis that is turned to point up",                                                   \
     CHOICES("y", "z", "x", "-y", "-z", "-x")},                                                              \
    {                                                                                                        \
        .name = "fit", .kind = PARAM_NUMBER, .offset = offsetof(Struct, placing.fit),                        \
        .help = "Scales it so that its longest side is this, and stands it centred on the origin",           \
        NOT_NEGATIVE, .flags = PARAM_ABOVE_MIN | PARAM_FIXED, .unit = "m"                                    \
    }

static inline bool placing_fits(const Placing *placing) {
    return placing->fit > 0;
}

// Takes the file's space to the object's. Its `bounds` there matter only if it is fitted.
JointPose placing_pose(const Placing *placing, Bounds bounds);
