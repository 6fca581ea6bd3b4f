// Samples in an octree. A region whose samples are all equal is one node, however large; the rest end in
// small bricks. Each node knows the range of its samples, so that a line can skip what lies on one side of a
// threshold.
#pragma once

#include "geom/fields/cells.h"
#include "geom/fields/volume.h"

enum { BRICK_SIZE = 4 };

// A leaf if `low` equals `high`.
typedef struct OctreeNode {
    uint16_t low, high;
    uint32_t first; // of its eight children, or of its brick's samples
} OctreeNode;

// Without overlap, cell (x, y, z) is the voxel of that sample. With it, the cell lies between the centres of
// samples x - 1 and x (and so on), those beyond the edge repeat the last, and a node covers all eight corners
// of each of its cells.
typedef struct Octree {
    int size;     // of the root
    int cells[3]; // in use along each axis
    int overlap;  // 0 or 1
    OctreeNode root;
    ARRAY(OctreeNode) nodes;
    ARRAY(uint16_t) samples;
} Octree;

Octree octree_build(const Volume *volume, bool overlap);
void octree_free(Octree *octree);

// The node for the cell, or the leaf or brick that holds it.
const OctreeNode *octree_find(const Octree *octree, const Cell *cell);

// Of a cell of size 1 in a leaf or brick: the samples at its corners, x in the lowest bit of the index.
// Without overlap only the first is written.
static inline void octree_corners(const Octree *octree, const OctreeNode *node, const int cell[3],
                                  double corners[8]) {
    const int row = BRICK_SIZE + octree->overlap, count = octree->overlap ? 8 : 1;
    const size_t first = node->first + (size_t)((cell[2] % BRICK_SIZE * row + cell[1] % BRICK_SIZE) * row +
                                                cell[0] % BRICK_SIZE);
    for (int i = 0; i < count; i++)
        corners[i] =
            node->low == node->high
                ? node->low
                : octree->samples.items[first + (size_t)(((i >> 2) * row + (i >> 1 & 1)) * row + (i & 1))];
}

// At a point in the grid's units: the voxel's sample or, with overlap, the trilinear blend.
double octree_sample(const Octree *octree, Vec3 point);
