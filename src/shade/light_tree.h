// A binary tree over the lights that have a place. Picking one goes down it at random, towards the branch
// that is likely to give more light (after Conty and Kulla, "Importance Sampling of Many Lights with Adaptive
// Tree Splitting", 2018).
#pragma once

#include "base/memory.h"
#include "math/vec.h"

#include <stdalign.h>
#include <stdint.h>

// One light, or all those below a branch. In groups of four words, which the vector units read together.
typedef struct LightCluster {
    alignas(16) Float3 center;
    float intensity; // luminous, in the strongest direction
    Float3 half_size;
    int32_t link; // the first of its two children, or the complement of its light
    Float3
        facing; // bounds on the size of each component of the emitters' normals; 1 for what shines all round
    int32_t first; // the rank of its first light, in the order of the leaves
} LightCluster;

// Zero is an empty tree.
typedef struct LightTree {
    ARRAY(LightCluster) leaves; // in, for light_tree_build
    ARRAY(LightCluster) nodes;  // the root is first
    ARRAY(int32_t) ranks;       // by light; -1 for one that is not in the tree
    uint64_t built_from;
} LightTree;

// Keeps the last tree if the leaves are the same.
void light_tree_build(LightTree *tree, size_t light_count);
void light_tree_free(LightTree *tree);
