// A tree whose shape is known but whose sizes and addresses are not. Private to accel/.
#pragma once

#include "accel/split.h"
#include "base/memory.h"

// Below this depth a builder only halves lists, which reaches single items within BVH_MAX_DEPTH.
enum { DRAFT_FREE_DEPTH = BVH_MAX_DEPTH - 12 };

enum { SMALL_TREE_BYTES = 1 << 18 }; // not worth waking other threads for

typedef enum { LINK_NONE, LINK_LEAF, LINK_NODE, LINK_JOB } LinkKind;

typedef struct Link {
    uint32_t index; // of the leaf's first item, of the draft in the same job, or of the job
    uint8_t kind, count;
} Link;

typedef struct Draft {
    float planes[3][2][BVH_WIDTH];
    uint32_t order[8];
    Link links[BVH_WIDTH];
} Draft;

// A subtree that one thread drafts and writes. Its root is its first draft.
typedef struct Job {
    Span span;
    int depth;
    ARRAY(Draft) drafts;
    ARRAY(Span) handed_on;
    size_t first_successor; // the job for handed_on[0]
    size_t leaf_bytes;
    size_t offset;
} Job;

typedef ARRAY(Job) Jobs;

// An empty box stays inside out but becomes finite, so that blending two frames of it gives no NaN.
LANES_INLINE void planes_set_box(float planes[3][2][BVH_WIDTH], int slot, Box box) {
    const Floats min = vmin(box.min, vsplat(1e37F)), max = vmax(box.max, vsplat(-1e37F));
    for (int axis = 0; axis < 3; axis++) {
        planes[axis][0][slot] = min[axis];
        planes[axis][1][slot] = max[axis];
    }
}

// Records that slot `upper` was cut from `lower`, so that each kind of ray meets the nearer first.
void draft_order_halves(Draft *draft, uint32_t lower, uint32_t upper, int axis);
// Marks the slots from `count` on as unused.
void draft_close(Draft *draft, int count);
Link draft_link_leaf(Job *job, const BvhItem *items, uint32_t first, uint32_t count);

// Both builders add the root's job first. The one for cells returns a longer list of items, for the caller to
// free.
void draft_hierarchy(const BvhInput *input, const Span *all, Jobs *jobs, Pool *pool);
BvhItem *draft_cells(const BvhInput *input, const Span *all, Jobs *jobs);
