// The keys of a skeleton's `joints` and `ik`.
#pragma once

#include "anim/skeleton.h"
#include "base/table.h"
#include "value/spot.h"

typedef enum { LINK_BALL, LINK_REVOLUTE, LINK_PRISMATIC, LINK_FIXED } LinkType;

// Absent vectors and numbers are NaN.
typedef struct JointControl {
    const char *name, *parent;
    Vec3 offset;
    int type;
    Vec3 axis, value;
    Vec2 limits;
    double cone, stiffness, radius;
} JointControl;

typedef enum { SOLVER_TWO_BONE, SOLVER_CCD, SOLVER_JACOBIAN } IkSolver;

typedef struct IkGoal {
    const char *effector, *root;
    Spot target, pole;
    int solver, iterations;
    double weight;
    Vec3 rotation;
} IkGoal;

// Finds joints by name, with or without a prefix such as "mixamorig:". Release it with table_free.
Table joint_names_index(const Skeleton *skeleton);
// NO_JOINT if there is none.
int joint_names_find(const Table *names, const char *name);
// For each joint its control, or NULL.
const JointControl **controls_by_joint(const Controls *controls, const Skeleton *skeleton, Arena *arena);
