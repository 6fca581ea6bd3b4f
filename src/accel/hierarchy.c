// Drafts a bounding volume hierarchy from the top down. Each job hands its large children to the next round.
#include "accel/draft.h"

enum {
    JOB_ITEMS = 1 << 14,  // a job builds the whole subtree of this many
    SMALL_TREE = 1 << 12, // here memory is no concern, so spare slots go to smaller leaves
};

typedef struct Round {
    const BvhInput *input;
    Job *jobs;
} Round;

// Children on their way to filling a node.
typedef struct Children {
    Span spans[BVH_WIDTH];
    float urge[BVH_WIDTH]; // the child with most is split next; negative for one that stays
    int count;
} Children;

static void set_child(Children *children, int slot, const Span *span, bool by_area, bool small_tree) {
    children->spans[slot] = *span;
    bool stays = span_fits_leaf(span) && (span->count == 1 || !small_tree);
    children->urge[slot] = stays ? -1 : by_area ? span_area(span) : (float)span->count;
}

static void divide(const BvhInput *input, const Span *span, int depth, Children *children, Draft *draft) {
    const bool by_area = depth < DRAFT_FREE_DEPTH, small_tree = input->count <= SMALL_TREE;
    children->count = 1;
    set_child(children, 0, span, by_area, small_tree);
    while (children->count < BVH_WIDTH) {
        int slot = 0;
        for (int other = 1; other < children->count; other++)
            slot = children->urge[other] > children->urge[slot] ? other : slot;
        if (children->urge[slot] < 0)
            break;

        Span halves[2];
        const Span *whole = &children->spans[slot];
        int axis = 0;
        if (by_area)
            axis = span_split(input->items, whole, halves);
        else
            span_halve(input->items, whole, halves);
        if (span_fits_leaf(whole) && !(span_area(&halves[0]) + span_area(&halves[1]) < span_area(whole))) {
            children->urge[slot] = -1;
            continue;
        }
        draft_order_halves(draft, (uint32_t)slot, (uint32_t)children->count, axis);
        set_child(children, slot, &halves[0], by_area, small_tree);
        set_child(children, children->count++, &halves[1], by_area, small_tree);
    }
}

static uint32_t draft_node(const BvhInput *input, Job *job, const Span *span, int depth);

static Link link_child(const BvhInput *input, Job *job, const Span *span, int depth) {
    if (span_fits_leaf(span))
        return draft_link_leaf(job, input->items, span->first, span->count);
    if (job->span.count <= JOB_ITEMS)
        return (Link){draft_node(input, job, span, depth), LINK_NODE, 0};
    ARRAY_PUSH(job->handed_on, *span);
    return (Link){(uint32_t)job->handed_on.count - 1, LINK_JOB, 0};
}

static uint32_t draft_node(const BvhInput *input, Job *job, const Span *span, int depth) {
    Children children;
    Draft draft = {0};
    divide(input, span, depth, &children, &draft);
    ARRAY_RESERVE(job->drafts, job->drafts.count + 1);
    const size_t index = job->drafts.count++;
    for (int slot = 0; slot < children.count; slot++) {
        planes_set_box(draft.planes, slot, children.spans[slot].box);
        draft.links[slot] = link_child(input, job, &children.spans[slot], depth + 1);
    }
    draft_close(&draft, children.count);
    job->drafts.items[index] = draft;
    return (uint32_t)index;
}

static void draft_job(void *context, size_t index, int worker) {
    (void)worker;
    const Round *round = context;
    Job *job = &round->jobs[index];
    draft_node(round->input, job, &job->span, job->depth);
}

void draft_hierarchy(const BvhInput *input, const Span *all, Jobs *jobs, Pool *pool) {
    ARRAY_PUSH(*jobs, (Job){.span = *all});
    for (size_t start = 0, end = 1; start < end; start = end, end = jobs->count) {
        pool_for(pool, end - start, draft_job, &(Round){input, jobs->items + start});
        for (size_t i = start; i < end; i++) {
            jobs->items[i].first_successor = jobs->count;
            const Job job = jobs->items[i];
            for (size_t k = 0; k < job.handed_on.count; k++)
                ARRAY_PUSH(*jobs, (Job){.span = job.handed_on.items[k], .depth = job.depth + 1});
        }
    }
}
