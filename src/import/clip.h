// Poses a model by its clips. There is a pose for each node, and a weight for each of the model's `weights`.
#pragma once

#include "import/model.h"

// Takes what the clip animates `share` of the way to its value at the time. `weights` may be NULL.
void clip_blend(const Model *model, const Clip *clip, double time, double share, JointPose *poses,
                double *weights);

// For the caller to free.
JointPose *model_rest_poses(const Model *model);
// The transform of each node in the model's space, for the caller to free. NULL stands for the rest poses.
Affine *model_places(const Model *model, const JointPose *poses);
// Tight round its meshes at rest, skinned and morphed.
Bounds model_bounds(const Model *model);

// How far a clip carries its figure along the ground.
typedef struct Stride {
    int node;    // the topmost one that it moves, or MODEL_NONE
    Vec3 offset; // in the space of that node's parent
} Stride;

// `up` is a unit vector in the model's space.
Stride clip_stride(const Model *model, const Clip *clip, Vec3 up);
