// A tree whose shape is known but whose sizes and addresses are not. Private to accel/.
#pragma once

#include "accel/split.h"
#include "base/memory.h"

// Below this depth a builder only halves lists, which reaches single items within BVH_MAX_DEPTH.
enum { DRAFT_FREE_DEPTH = BVH_MAX_DEPTH - 12 };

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

// Records that slot `upper` was cut from `lower`, so that each kind of ray meets the nearer first.
void draft_order_halves(Draft *draft, uint32_t lower, uint32_t upper, int axis);
void draft_set_box(Draft *draft, int slot, Box box);
// Marks the slots from `count` on as unused.
void draft_close(Draft *draft, int count);
Link draft_link_leaf(Job *job, const BvhItem *items, uint32_t first, uint32_t count);

// Both builders add the root's job first. The one for cells returns a longer list of items, for the caller to
// free.
void draft_hierarchy(const BvhInput *input, const Span *all, Jobs *jobs, Pool *pool);
BvhItem *draft_cells(const BvhInput *input, const Span *all, Jobs *jobs);
