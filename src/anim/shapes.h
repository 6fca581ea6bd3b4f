// The objects that belong to skeletons.
#pragma once

#include "anim/skeleton.h"
#include "geom/shape.h"

#define ANIM_SHAPES(X) X(SKELETON) X(MUSCLE)
ANIM_SHAPES(DECLARE_SHAPE)

extern const Rigging SKELETON_RIGGING;

// What the `file` of a skeleton loads as. A loader's own struct starts with this.
typedef struct Recording {
    Skeleton skeleton;
    double duration;
    // Changes the poses, which arrive at rest, to those at a time from 0 to the duration.
    void (*sample)(const struct Recording *recording, double time, JointPose *poses);
} Recording;
