// Trees of joints, and the keys with which a scene poses them.
#pragma once

#include "base/arena.h"
#include "base/param.h"
#include "math/quat.h"

enum { SKELETON_MAX_JOINTS = 100000, NO_JOINT = -1 };

// A joint in its parent's space: scaled, turned, and then moved.
typedef struct JointPose {
    Vec3 translation;
    Quat rotation;
    Vec3 scale;
} JointPose;

static inline Affine joint_pose_affine(const JointPose *pose) {
    return quat_to_affine(pose->rotation, pose->scale, pose->translation);
}

typedef struct Joint {
    const char *name; // may be NULL
    int parent;       // an earlier joint, or NO_JOINT
    JointPose rest;
} Joint;

typedef struct Skeleton {
    const Joint *joints;
    size_t count;
    // The morph weights of all its meshes, which are posed along with the joints. A name may be NULL, and
    // may occur more than once.
    const char *const *weight_names;
    size_t weight_count;
} Skeleton;

// What the scene does on top of a file's own motion.
typedef struct Controls {
    List joints; // of JointControl
    List ik;     // of IkGoal
} Controls;

extern const ParamType JOINT_CONTROL_TYPE, IK_GOAL_TYPE;

// Table entries for a struct whose first member is `Controls controls`.
#define CONTROLS_PARAMS(joints_help)                                                                         \
    {PARAM(Controls, joints, LIST, "[]", joints_help), RANGE(0, SKELETON_MAX_JOINTS),                        \
     ITEMS(BLOCK, .block = &JOINT_CONTROL_TYPE)},                                                            \
    {                                                                                                        \
        PARAM(Controls, ik, LIST, "[]", "Joints that reach for targets, after all other posing"),            \
            RANGE(0, 1000), ITEMS(BLOCK, .block = &IK_GOAL_TYPE)                                             \
    }

// Makes an object type the root of a skeleton. Its struct starts with `Controls`.
typedef struct Rigging {
    // What its file holds, or NULL if the scene's `joints` are all there is.
    const Skeleton *(*skeleton)(const void *values);
    // Whether `play` depends on the time.
    bool (*timed)(const void *values);
    // Changes the poses, which arrive at rest, and the weights, which arrive as 0. A pure function, called
    // only if there is a file.
    void (*play)(const void *values, double time, JointPose *poses, double *weights);
} Rigging;

// The file's skeleton, or one made in the arena from the scene's joints. The values passed rigging_check.
Skeleton rigging_skeleton(const Rigging *rigging, const void *values, Arena *arena);
// For the type's `check`: whether the controls suit the skeleton.
bool rigging_check(const Rigging *rigging, const void *values, Complaint *complaint);
