// Finds the edges near a place in the plane. Edges that follow each other along an outline are close
// together, so boxes round runs of them make a good tree with no sorting.
#pragma once

#include "geom/swept/outline.h"

typedef struct Edge {
    Vec3 from, to;
} Edge;

typedef struct EdgeTree {
    struct EdgeBox *boxes; // node 1 is the root, and node n has the children 2n and 2n + 1
    size_t first_leaf;
    // The boxes that searches may still test. A tangle could take quadratic time; once this is below 0,
    // searches find nothing.
    int64_t *budget;
} EdgeTree;

#define EDGE_TREE_BUDGET 400000000

// Each edge is the start of an item of `stride` bytes.
EdgeTree edge_tree_create(const void *edges, size_t stride, size_t count, int64_t *budget);
void edge_tree_free(EdgeTree *tree);

// Visits, in order, each edge whose box meets the box with corners a and b.
typedef struct EdgeSearch {
    const EdgeTree *tree;
    Vec3 min, max;
    size_t node;
    size_t found;
} EdgeSearch;

EdgeSearch edge_search(const EdgeTree *tree, Vec3 a, Vec3 b);
bool edge_search_next(EdgeSearch *search);

// Whether each has its ends strictly on both sides of the other.
static inline bool edges_cross(const Edge *a, const Edge *b) {
    return flat_side(a->from, a->to, b->from) * flat_side(a->from, a->to, b->to) < 0 &&
           flat_side(b->from, b->to, a->from) * flat_side(b->from, b->to, a->to) < 0;
}
