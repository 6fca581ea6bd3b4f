// How a mesh from a file follows joints and morph targets. All of it is plain data that the loader owns.
#pragma once

#include "geom/mesh.h"

typedef struct Influence {
    uint32_t bone; // a place in the skin's lists
    float weight;  // not negative; those of a vertex sum to 1
} Influence;

typedef struct Skin {
    size_t bone_count;
    const int *joints;            // for each bone, its place in the skeleton
    const Affine *bone_from_mesh; // for each bone, the inverse bind matrix
    size_t per_vertex;
    const Influence *influences; // `per_vertex` of them for each of the mesh's vertices, copies included
} Skin;

// Offsets for each of the mesh's vertices, copies included. Either may be NULL.
typedef struct MorphTarget {
    const char *name;
    const Float3 *positions, *normals;
} MorphTarget;

// The skeleton and the weights are those of the nearest object around the shape that has a rigging. As in
// glTF, morphing comes first, and a skinned mesh goes where its joints take it, wherever its own node is.
typedef struct Binding {
    Skin skin; // without bones if there is none
    const MorphTarget *targets;
    size_t target_count;
    size_t first_weight; // the place of the first target's weight among the skeleton's
} Binding;
