// The build has two parallel passes. The first sorts the items into a tree of draft nodes, in jobs that
// each hand their large children to the next round. The second knows every size, and writes the result.
#include "accel/bvh.h"

#include "accel/split.h"
#include "base/memory.h"

#include <math.h>

enum {
    JOB_ITEMS = 1 << 14,            // a job builds the whole subtree of this many
    SAH_DEPTH = BVH_MAX_DEPTH - 12, // below it, halving reaches single items within the limit
    SMALL_TREE = 1 << 12,           // here memory is no concern, so spare slots go to smaller leaves
};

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

typedef struct Job {
    Span span;
    int depth;
    ARRAY(Draft) drafts;
    ARRAY(Span) handed_on;
    size_t first_successor; // the job for handed_on[0]
    size_t leaf_bytes;
    size_t offset;
} Job;

typedef struct Builder {
    const BvhInput *input;
    ARRAY(Job) jobs;
    size_t round_start;
    char *memory;
} Builder;

static size_t leaf_size(BvhKind kind) {
    return kind == BVH_TRIANGLES ? sizeof(TriangleLeaf) : kind == BVH_SPHERES ? sizeof(SphereLeaf) : 0;
}

// Children on their way to filling a node.
typedef struct Children {
    Span spans[BVH_WIDTH];
    float urge[BVH_WIDTH]; // the child with most is split next; negative for one that stays
    int count;
    uint32_t order[8];
} Children;

static void set_child(Children *children, int slot, const Span *span, bool by_area, bool small_tree) {
    children->spans[slot] = *span;
    bool stays = span_fits_leaf(span) && (span->count == 1 || !small_tree);
    children->urge[slot] = stays ? -1 : by_area ? span_area(span) : (float)span->count;
}

// Puts the new slot beside the one that it was split from, on the side that each kind of ray sees it.
static void insert_in_order(Children *children, uint32_t lower, uint32_t upper, int axis) {
    for (int signs = 0; signs < 8; signs++) {
        uint32_t order = children->order[signs];
        int shift = 0;
        while ((order >> shift & 15) != lower)
            shift += 4;
        shift += signs >> axis & 1 ? 4 : 0;
        uint32_t before = order & ((1U << shift) - 1);
        children->order[signs] = before | upper << shift | (order - before) << 4;
    }
}

static void divide(const BvhInput *input, const Span *span, int depth, Children *children) {
    const bool by_area = depth < SAH_DEPTH, small_tree = input->count <= SMALL_TREE;
    children->count = 1;
    memset(children->order, 0, sizeof children->order);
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
        insert_in_order(children, (uint32_t)slot, (uint32_t)children->count, axis);
        set_child(children, slot, &halves[0], by_area, small_tree);
        set_child(children, children->count++, &halves[1], by_area, small_tree);
    }
}

static uint32_t draft_node(const BvhInput *input, Job *job, const Span *span, int depth);

static Link link_child(const BvhInput *input, Job *job, const Span *span, int depth) {
    if (span_fits_leaf(span)) {
        job->leaf_bytes += leaf_size(input->items[span->first].kind);
        return (Link){span->first, LINK_LEAF, (uint8_t)span->count};
    }
    if (job->span.count <= JOB_ITEMS)
        return (Link){draft_node(input, job, span, depth), LINK_NODE, 0};
    ARRAY_PUSH(job->handed_on, *span);
    return (Link){(uint32_t)job->handed_on.count - 1, LINK_JOB, 0};
}

static uint32_t draft_node(const BvhInput *input, Job *job, const Span *span, int depth) {
    Children children;
    divide(input, span, depth, &children);
    ARRAY_RESERVE(job->drafts, job->drafts.count + 1);
    const size_t index = job->drafts.count++;

    Draft draft = {0};
    memcpy(draft.order, children.order, sizeof draft.order);
    for (int slot = 0; slot < BVH_WIDTH; slot++) {
        bool used = slot < children.count;
        for (int axis = 0; axis < 3; axis++) {
            draft.planes[axis][0][slot] = used ? children.spans[slot].box.min[axis] : INFINITY;
            draft.planes[axis][1][slot] = used ? children.spans[slot].box.max[axis] : -INFINITY;
        }
        if (used)
            draft.links[slot] = link_child(input, job, &children.spans[slot], depth + 1);
        for (int signs = 0; !used && signs < 8; signs++)
            draft.order[signs] |= (uint32_t)slot << 4 * slot;
    }
    job->drafts.items[index] = draft;
    return (uint32_t)index;
}

static void draft_job(void *context, size_t index, int worker) {
    (void)worker;
    Builder *builder = context;
    Job *job = &builder->jobs.items[builder->round_start + index];
    draft_node(builder->input, job, &job->span, job->depth);
}

static void draft_tree(Builder *builder, const Span *all, Pool *pool) {
    ARRAY_PUSH(builder->jobs, (Job){.span = *all});
    while (builder->round_start < builder->jobs.count) {
        const size_t round_end = builder->jobs.count;
        pool_for(pool, round_end - builder->round_start, draft_job, builder);
        for (size_t i = builder->round_start; i < round_end; i++) {
            builder->jobs.items[i].first_successor = builder->jobs.count;
            const Job job = builder->jobs.items[i];
            for (size_t k = 0; k < job.handed_on.count; k++)
                ARRAY_PUSH(builder->jobs, (Job){.span = job.handed_on.items[k], .depth = job.depth + 1});
        }
        builder->round_start = round_end;
    }
}

static BvhRef make_ref(const BvhInput *input, BvhKind kind, size_t offset) {
    return (BvhRef)(offset / BVH_OFFSET_UNIT) << BVH_OFFSET_SHIFT | (input->local ? BVH_LOCAL : 0) | kind;
}

static BvhRef write_leaf(const Builder *builder, Link link, size_t *offset) {
    const BvhInput *input = builder->input;
    BvhItem *items = input->items + link.index;
    if (items[0].kind == BVH_INSTANCE)
        return items[0].id << BVH_OFFSET_SHIFT | BVH_INSTANCE;

    // Counting the smaller ids gives each item's place without a branch.
    BvhItem sorted[BVH_WIDTH];
    for (int i = 0; i < link.count; i++) {
        int place = 0;
        for (int k = 0; k < link.count; k++)
            place += items[k].id < items[i].id;
        sorted[place] = items[i];
    }
    input->fill(input->context, sorted, link.count, builder->memory + *offset);
    BvhRef ref = make_ref(input, items[0].kind, *offset);
    *offset += leaf_size(items[0].kind);
    return ref;
}

static BvhRef resolve(const Builder *builder, const Job *job, Link link, size_t *leaf_offset) {
    switch ((LinkKind)link.kind) {
    case LINK_LEAF:
        return write_leaf(builder, link, leaf_offset);
    case LINK_NODE:
        return make_ref(builder->input, BVH_NODE, job->offset + link.index * sizeof(BvhNode));
    case LINK_JOB:
        return make_ref(builder->input, BVH_NODE,
                        builder->jobs.items[job->first_successor + link.index].offset);
    case LINK_NONE:
        break;
    }
    return BVH_END;
}

static void write_job(void *context, size_t index, int worker) {
    (void)worker;
    const Builder *builder = context;
    const Job *job = &builder->jobs.items[index];
    size_t leaf_offset = job->offset + job->drafts.count * sizeof(BvhNode);
    for (size_t i = 0; i < job->drafts.count; i++) {
        const Draft *draft = &job->drafts.items[i];
        BvhNode *node = (BvhNode *)(builder->memory + job->offset) + i;
        memcpy(node->planes, draft->planes, sizeof node->planes);
        memcpy(node->order, draft->order, sizeof node->order);
        for (int slot = 0; slot < BVH_WIDTH; slot++)
            node->children[slot] = resolve(builder, job, draft->links[slot], &leaf_offset);
    }
    free(job->drafts.items);
    free(job->handed_on.items);
}

Bvh bvh_build(const BvhInput *input, Pool *pool) {
    if (!input->count)
        return (Bvh){memory_aligned(1, 1), 0, BVH_END};
    Builder builder = {.input = input};
    Span all = span_measure(input->items, 0, (uint32_t)input->count);
    size_t bytes = 0;
    if (span_fits_leaf(&all)) {
        builder.memory = memory_aligned(1, leaf_size(input->items[0].kind));
        BvhRef root = write_leaf(&builder, (Link){0, LINK_LEAF, (uint8_t)all.count}, &bytes);
        return (Bvh){builder.memory, bytes, root};
    }

    draft_tree(&builder, &all, pool);
    for (Job *job = builder.jobs.items; job < builder.jobs.items + builder.jobs.count; job++) {
        job->offset = bytes;
        bytes += job->drafts.count * sizeof(BvhNode) + job->leaf_bytes;
        bytes += -bytes % alignof(BvhNode);
    }
    // A tree beyond the reach of a reference is reported as exhausted memory.
    builder.memory = memory_aligned(1, bytes > bvh_offset(UINT32_MAX) ? SIZE_MAX : bytes);
    pool_for(pool, builder.jobs.count, write_job, &builder);
    free(builder.jobs.items);
    return (Bvh){builder.memory, bytes, make_ref(input, BVH_NODE, 0)};
}

void bvh_free(Bvh *bvh) {
    free(bvh->memory);
    *bvh = (Bvh){0};
}
