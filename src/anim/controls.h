// The keys of a skeleton's `joints` and `ik`.
#pragma once

#include "anim/skeleton.h"
#include "base/table.h"
#include "value/spot.h"

typedef enum { LINK_BALL, LINK_REVOLUTE, LINK_PRISMATIC, LINK_FIXED } LinkType;

// As the scene gives them, in metres and degrees. Absent vectors and numbers are NaN.
typedef struct JointControl {
    const char *name, *parent;
    Vec3 offset;
    int type;
    Vec3 axis, value;
    Vec2 limits;
    double swing;
    double stiffness, radius;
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
// Says that there is none, and guesses what was meant. Is false.
bool joint_names_complain(const Skeleton *skeleton, const char *name, const char *key, Complaint *complaint);

// What these three give lives in the arena.
// For each joint its control, or NULL.
const JointControl **controls_by_joint(const Controls *controls, const Skeleton *skeleton, Arena *arena);
// The scene's joints as it lists them, so a parent may come after its child.
Skeleton skeleton_as_listed(const Controls *controls, Arena *arena);
// Moves parents in front of their children. `*looped` gets a listed joint that is its own ancestor, if any.
Skeleton skeleton_parents_first(const Skeleton *listed, int *looped, Arena *arena);
