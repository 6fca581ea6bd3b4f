// A tree over boxes that may move, for finding those that meet another box. Zero is empty.
#pragma once

#include "accel/bvh.h"
#include "geom/mesh.h"

typedef struct BoxTree {
    Bvh bvh;
} BoxTree;

// Must be finite.
typedef Bounds BoxOf(const void *context, size_t item);

// In place of what the tree held.
void box_tree_build(BoxTree *tree, size_t count, BoxOf *box_of, const void *context, Pool *pool);
// Over the mesh's triangles.
void box_tree_of_mesh(BoxTree *tree, const Mesh *mesh, Pool *pool);
// Keeps the tree's branching, and takes the boxes anew.
void box_tree_refit(BoxTree *tree, BoxOf *box_of, const void *context);
void box_tree_free(BoxTree *tree);

// A search in progress. Any number may run at once.
typedef struct BoxSearch {
    const char *memory;
    float min[3], max[3];
    Float3 center;
    float limit; // on the squared distance from the centre
    int count;
    BvhRef pending[BVH_MAX_DEPTH * BVH_WIDTH];
    float gaps[BVH_MAX_DEPTH * BVH_WIDTH];
} BoxSearch;

void box_search_start(BoxSearch *search, const BoxTree *tree, Bounds box);
// Gives the items whose boxes may meet the box, nearer branches first, and then returns false.
bool box_search_next(BoxSearch *search, uint32_t *item);
// Leaves out of the rest of the search what is farther than `reach` from a point. The point stays the same.
void box_search_focus(BoxSearch *search, Vec3 center, double reach);
