// Carries a clip from one skeleton to another of different names, proportions, axes and rest pose.
#pragma once

#include "import/model.h"

// A joint of the source, and the one of the target that follows it.
typedef struct JointPair {
    int source, target;
} JointPair;

// The pairs add to those that are found by shape and by name, and win over them. The new clip's arrays are in
// the arena. Fails if no joints pair up.
bool retarget_clip(const Model *source, const Clip *clip, const Model *target, const JointPair *pairs,
                   size_t pair_count, Arena *arena, Clip *result, Error *error);
