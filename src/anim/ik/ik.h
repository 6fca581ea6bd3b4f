// Inverse kinematics. A pose depends on the targets and the forward pose alone, never on an earlier solution.
#pragma once

#include "anim/posture.h"

// A goal's points in the skeleton's space. The pole is NaN if there is none.
typedef struct IkPoints {
    Vec3 target, pole;
} IkPoints;

// `points` has an entry for each of the controls' goals.
void ik_solve(Posture *posture, const Controls *controls, const IkPoints *points, Arena *arena);
