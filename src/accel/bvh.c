// A build has two passes. The first sorts the items into drafts. The second knows every size, and writes the
// tree.
#include "accel/draft.h"
#include "accel/leaf.h"

#include <math.h>

typedef struct Builder {
    const BvhInput *input;
    const BvhItem *items;
    Jobs jobs;
    char *memory;
} Builder;

void draft_order_halves(Draft *draft, uint32_t lower, uint32_t upper, int axis) {
    for (int signs = 0; signs < 8; signs++) {
        uint32_t order = draft->order[signs];
        int shift = 0;
        while ((order >> shift & 15) != lower)
            shift += 4;
        shift += signs >> axis & 1 ? 4 : 0;
        uint32_t before = order & ((1U << shift) - 1);
        draft->order[signs] = before | upper << shift | (order - before) << 4;
    }
}

void draft_close(Draft *draft, int count) {
    for (int slot = count; slot < BVH_WIDTH; slot++) {
        planes_set_box(draft->planes, slot, box_empty());
        for (int signs = 0; signs < 8; signs++)
            draft->order[signs] |= (uint32_t)slot << 4 * slot;
    }
}

Link draft_link_leaf(Job *job, const BvhItem *items, uint32_t first, uint32_t count) {
    job->leaf_bytes += leaf_size(items[first].kind);
    return (Link){first, LINK_LEAF, (uint8_t)count};
}

static BvhRef make_ref(const BvhInput *input, BvhKind kind, size_t offset) {
    return (BvhRef)(offset / BVH_OFFSET_UNIT) << BVH_OFFSET_SHIFT | (input->local ? BVH_LOCAL : 0) | kind;
}

static BvhRef write_leaf(const Builder *builder, Link link, size_t *offset) {
    const BvhInput *input = builder->input;
    const BvhItem *items = builder->items + link.index;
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
    memset(builder->memory + leaf_offset, 0, -leaf_offset % alignof(BvhNode)); // the gap before the next job
    free(job->drafts.items);
    free(job->handed_on.items);
}

Bvh bvh_build(const BvhInput *input, Pool *pool) {
    if (!input->count)
        return (Bvh){memory_aligned(1, 1), 0, BVH_END};
    Builder builder = {.input = input, .items = input->items};
    Span all = span_measure(input->items, 0, (uint32_t)input->count);
    size_t bytes = 0;
    if (span_fits_leaf(&all)) {
        const size_t room = (leaf_size(input->items[0].kind) / alignof(BvhNode) + 1) * alignof(BvhNode);
        builder.memory = memory_aligned_zeroed(1, room);
        BvhRef root = write_leaf(&builder, (Link){0, LINK_LEAF, (uint8_t)all.count}, &bytes);
        return (Bvh){builder.memory, room, root};
    }

    BvhItem *listed = NULL;
    if (input->accelerator == ACCELERATOR_BVH)
        draft_hierarchy(input, &all, &builder.jobs, pool);
    else
        builder.items = listed = draft_cells(input, &all, &builder.jobs);
    for (Job *job = builder.jobs.items; job < builder.jobs.items + builder.jobs.count; job++) {
        job->offset = bytes;
        bytes += job->drafts.count * sizeof(BvhNode) + job->leaf_bytes;
        bytes += -bytes % alignof(BvhNode);
    }
    // A tree beyond the reach of a reference is reported as exhausted memory.
    builder.memory = memory_aligned(1, bytes > bvh_offset(UINT32_MAX) ? SIZE_MAX : bytes);
    pool_for(pool, builder.jobs.count, write_job, &builder);
    free(builder.jobs.items);
    free(listed);
    return (Bvh){builder.memory, bytes, make_ref(input, BVH_NODE, 0)};
}

void bvh_free(Bvh *bvh) {
    free(bvh->memory);
    *bvh = (Bvh){0};
}
