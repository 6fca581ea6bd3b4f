// Skinning: each vertex follows a weighted few of a skeleton's bones.
#pragma once

#include "anim/binding.h"
#include "anim/deformer.h"
#include "anim/refine.h"
#include "anim/skeleton.h"

typedef enum { SKIN_LINEAR, SKIN_DUAL_QUATERNION } SkinMethod;

typedef struct Skinning {
    Deformer common;
    NodeRef skeleton;
    int method;
    double softness;
    List weights; // for each vertex, a List of JointWeight
} Skinning;

typedef struct JointWeight {
    const char *joint;
    double weight;
} JointWeight;

enum { SKIN_PER_VERTEX = 4, SKIN_MAX_JOINTS = 1000 }; // for the weights of a deformer

// Writes the sheet's spare positions. `motions` take each bone from its rest to its pose. With
// `turn_normals`, the normals follow the bones in place.
void skin_sheet(const Skin *skin, const Affine *motions, SkinMethod method, bool turn_normals, Sheet *sheet);
// Automatic weights, whose bones are the joints. `rest` has those in the sheet's space. The caller frees
// them.
Influence *skin_weigh(const Skeleton *skeleton, const Affine *rest, double softness, Sheet *sheet);
// The same from the deformer's `weights`, for the vertices of `coarse` and then those that `splitting` adds,
// which may be NULL. Returns NULL with a complaint.
Influence *skin_take_weights(const Skeleton *skeleton, List weights, const Mesh *coarse,
                             const Refinement *splitting, Complaint *complaint);
