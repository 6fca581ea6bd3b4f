// The points, edges and triangles of an elastic thing that collide, and the search for those that meet.
#pragma once

#include "physics/elastic/contact.h"

typedef struct Edge {
    uint32_t ends[2];
} Edge;

// Sixteen boxes, by axis. Unused ones are inside out.
typedef struct Boxes {
    Row low[3], high[3];
} Boxes;

// Up to 16 points, edges or triangles that lie together at rest. Unused slots repeat the first.
typedef struct Cluster {
    // Those that change are of this tick, and from the origin of the search.
    Boxes boxes; // round all that each may touch
    Row center[3], rest_center[3];
    Row points[3];
    Row travel[3]; // the mean of the corners'
    Row pad;       // the radius, and a margin for moves that were not foreseen
    Row corners[3][3];
    int count;
} Cluster;

enum { CLUSTER_LEVELS = 5 };

// Of elements with 1, 2 or 3 corners. The tree over them never changes its branching: box i of level 0 holds
// cluster i, and box i of each level above holds the i-th 16 of the one below.
typedef struct Clusters {
    Cluster *items;
    size_t count;
    Boxes *levels[CLUSTER_LEVELS];
    int top; // the level that has only one Boxes
} Clusters;

// Sets a box of a level round sixteen others.
static inline void boxes_enclose(Boxes *level, size_t box, const Boxes *inner) {
    for (int axis = 0; axis < 3; axis++) {
        float lows[4], highs[4];
        for (int k = 0; k < 4; k++)
            lows[k] = inner->low[axis].values[k], highs[k] = inner->high[axis].values[k];
        for (int slot = 4; slot < BATCH; slot += 4) {
            for (int k = 0; k < 4; k++) {
                const float low = inner->low[axis].values[slot + k],
                            high = inner->high[axis].values[slot + k];
                lows[k] = low < lows[k] ? low : lows[k];
                highs[k] = high > highs[k] ? high : highs[k];
            }
        }
        level[box / BATCH].low[axis].values[box % BATCH] =
            (float)scalar_min(scalar_min(lows[0], lows[1]), scalar_min(lows[2], lows[3]));
        level[box / BATCH].high[axis].values[box % BATCH] =
            (float)scalar_max(scalar_max(highs[0], highs[1]), scalar_max(highs[2], highs[3]));
    }
}

typedef struct Elastic Elastic;

// Meets the clusters from `first` to `end` of one thing with those of another, which may be the same. Points
// and triangles, or edges and edges, give contacts. Edges and triangles mark their points where they cross.
typedef struct PairSearch {
    const Elastic *own, *other;
    int corners, other_corners;
    double step;
} PairSearch;
typedef void PairFind(const PairSearch *search, size_t first, size_t end, ContactList *list);
typedef void ClusterFill(const Elastic *elastic, int corners, size_t first, size_t end);

enum { SKIN_IGNORES_NOTHING = -1, SKIN_IGNORES_ALL = -2 };

typedef struct Skin {
    size_t first; // its points are those from here on
    ARRAY(Edge) edges;
    ARRAY(Triangle) triangles;
    bool solid;       // the triangles enclose it, and have only an outside
    double radius;    // two skins stay the sum of theirs apart
    double clearance; // from colliders

    double spacing;       // the mean length of an edge
    float *spans;         // of each point: its longest edge
    int *ignored;         // of each point: the node of a collider that it is pinned into
    Clusters clusters[3]; // by corners - 1
    Quad *places;         // of each point in this tick, from the origin of the search
    // Where a sheet has slipped through itself after all, contacts would lock it there. So the points about
    // each crossing do not collide with each other, and can slip back.
    bool *snagged;
    ClusterFill *fill;
    PairFind *find;
} Skin;

// The two triangles at an edge: its ends in the first one's order, and their other corners.
typedef struct Wings {
    uint32_t ends[2], tips[2];
} Wings;
enum { NO_TIP = UINT32_MAX };

// Adds each edge of the triangles once, and returns its wings, which the caller frees.
Wings *skin_add_edges(Skin *skin);
// Points that lie close among `positions` do not collide until they come closer.
void skin_complete(Skin *skin, const Vec3 *positions, size_t total, Isa isa);
void skin_free(Skin *skin);

// Readies a skin for skin_meet in this tick. All that are to meet must share the origin.
void skin_place(Elastic *elastic, Vec3 origin, Pool *pool);
// Looks anew for where a sheet crosses itself.
void skin_find_snags(Elastic *elastic, Pool *pool);
// Adds to the first one's `pairs`, and returns whether there were any.
bool skin_meet(Elastic *elastic, const Elastic *other, double step, Pool *pool);
