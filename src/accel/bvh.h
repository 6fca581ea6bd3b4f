// A tree of boxes with eight children to a node: a bounding volume hierarchy, an octree or a BSP tree.
// Nodes and leaves share one block of memory and refer to each other by offset.
//
// A tree of things that move has several frames, evenly spread over the shutter. Each is a whole tree of the
// same shape, and a ray blends the two on either side of its time.
#pragma once

#include "base/pool.h"
#include "math/vec.h"

#include <stdalign.h>
#include <stdbool.h>
#include <stdint.h>

enum { BVH_WIDTH = 8, BVH_MAX_DEPTH = 32 };

typedef enum {
    BVH_END, // refers to nothing
    BVH_NODE,
    BVH_TRIANGLES,
    BVH_SPHERES,
    BVH_CURVES,
    BVH_CUSTOM,   // the root of a part that does its own intersection
    BVH_INSTANCE, // has no leaf in memory: the reference holds the item's id
} BvhKind;

// From the low bits up: the kind, whether it is in an instance's own space, and the offset or id.
typedef uint32_t BvhRef;
enum { BVH_KIND_MASK = 7, BVH_LOCAL = 8, BVH_OFFSET_SHIFT = 4, BVH_OFFSET_UNIT = 32 };

static inline size_t bvh_offset(BvhRef ref) {
    return (size_t)(ref >> BVH_OFFSET_SHIFT) * BVH_OFFSET_UNIT;
}

typedef struct BvhNode {
    alignas(64) float planes[3][2][BVH_WIDTH]; // by axis, then lower and upper; inside out in an unused slot
    BvhRef children[BVH_WIDTH];
    // For each combination of a ray's signs (x in bit 0, set if negative): slots from far to near, 4 bits
    // each.
    uint32_t order[8];
} BvhNode;

// Says what each slot of a leaf holds. Slots are in order of instance and then primitive.
typedef struct LeafIds {
    int32_t primitive[BVH_WIDTH];
    uint32_t
        owner[BVH_WIDTH]; // the instance, with its flags above LEAF_FLAG_SHIFT; 0 in an instance's own tree
} LeafIds;
enum { LEAF_FLAG_SHIFT = 26 };

// In every kind of leaf an unused slot holds NaN, and a primitive of -1.
typedef struct TriangleLeaf {
    alignas(32) float corners[3][3][BVH_WIDTH]; // by axis, then corner
    LeafIds ids;
} TriangleLeaf;

typedef struct SphereLeaf {
    alignas(32) float center[3][BVH_WIDTH];
    float radius[BVH_WIDTH];
    LeafIds ids;
} SphereLeaf;

typedef struct CurveLeaf {
    alignas(32) float ends[2][3][BVH_WIDTH];
    float radii[2][BVH_WIDTH];
    LeafIds ids;
} CurveLeaf;

typedef struct BvhItem {
    alignas(16) float min[3];
    uint32_t id;
    float max[3];
    uint32_t kind; // a BvhKind
} BvhItem;

typedef struct Bvh {
    char *memory;
    size_t bytes; // of each frame
    BvhRef root;
    uint32_t step_count; // one less than its frames
} Bvh;

static inline char *bvh_frame(const Bvh *bvh, size_t frame) {
    return bvh->memory + frame * bvh->bytes;
}

// Writes the leaf for items of one kind, given in order of id. Called from many threads.
typedef void BvhFill(const void *context, const BvhItem *items, size_t count, void *leaf);

// How a tree divides its items. The last two cut up space itself, and list an item in each cell that it
// touches.
typedef enum { ACCELERATOR_BVH, ACCELERATOR_OCTREE, ACCELERATOR_BSP } Accelerator;

typedef struct BvhInput {
    BvhItem *items; // with finite boxes; the build reorders them
    size_t count;
    bool local;
    BvhFill *fill;
    const void *context;
    Accelerator accelerator;
} BvhInput;

// The tree does not depend on the number of threads.
Bvh bvh_build(const BvhInput *input, Pool *pool);
void bvh_free(Bvh *bvh);

// Writes a leaf anew for one frame, gives the boxes of its items there, and returns how many they are.
// An instance has no leaf. Called from many threads.
typedef size_t BvhRefill(const void *context, size_t frame, BvhRef ref, void *leaf, BvhItem items[BVH_WIDTH]);

typedef struct BvhRefit {
    uint32_t step_count;
    BvhRefill *refill;
    const void *context;
    // Cells keep their boxes, so they must have been built from boxes that hold their items in every frame.
    Accelerator accelerator;
} BvhRefit;

typedef struct BvhFitness {
    Bounds bounds; // of all frames
    double slack;  // the area of the tree's boxes over that of its items'; it grows as neighbours drift apart
} BvhFitness;

// Gives the tree its frames, and fits each to its contents.
BvhFitness bvh_refit(Bvh *bvh, const BvhRefit *input, Pool *pool);

// Widens a box by more than the rounding errors of the tests on what it holds.
static inline void bvh_pad(BvhItem *item) {
    const float size =
        (item->max[0] - item->min[0]) + (item->max[1] - item->min[1]) + (item->max[2] - item->min[2]);
#pragma GCC unroll 3
    for (int axis = 0; axis < 3; axis++) {
        item->min[axis] -= size * 0x1p-21F;
        item->max[axis] += size * 0x1p-21F;
    }
}
