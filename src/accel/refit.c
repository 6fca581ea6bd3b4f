// Fits a tree's boxes to contents that have moved, keeping its shape. Subtrees two levels down are fitted
// side by side, and then the nodes above them.
#include "accel/draft.h"

enum { TASK_DEPTH = 2, MOST_TASKS = BVH_WIDTH * BVH_WIDTH };

typedef struct Fit {
    Box box;
    double slot_area, item_area; // summed over all that is below
} Fit;

typedef struct Refitter {
    const Bvh *bvh;
    const BvhRefit *input;
    BvhRef subtrees[MOST_TASKS];
    size_t subtree_count;
    Fit *fits; // by frame, then subtree
} Refitter;

static Fit fit_leaf(const Refitter *refitter, size_t frame, BvhRef ref) {
    BvhItem items[BVH_WIDTH];
    char *leaf =
        (ref & BVH_KIND_MASK) == BVH_INSTANCE ? NULL : bvh_frame(refitter->bvh, frame) + bvh_offset(ref);
    const size_t count = refitter->input->refill(refitter->input->context, frame, ref, leaf, items);
    Fit fit = {box_empty()};
    for (size_t i = 0; i < count; i++) {
        const Box box = box_of(&items[i]);
        fit.box = box_merge(fit.box, box);
        fit.item_area += box_area(box);
    }
    return fit;
}

// With `done`, the subtrees `depth` levels down have their fits there, in the order of this walk.
static Fit fit_tree(const Refitter *refitter, size_t frame, BvhRef ref, int depth, const Fit **done) {
    const bool is_node = (ref & BVH_KIND_MASK) == BVH_NODE;
    if (done && (!depth || !is_node))
        return *(*done)++;
    if (!is_node)
        return fit_leaf(refitter, frame, ref);
    BvhNode *node = (BvhNode *)(bvh_frame(refitter->bvh, frame) + bvh_offset(ref));
    Fit fit = {box_empty()};
    for (int slot = 0; slot < BVH_WIDTH; slot++) {
        if (node->children[slot] == BVH_END)
            continue;
        const Fit child = fit_tree(refitter, frame, node->children[slot], depth - 1, done);
        if (refitter->input->accelerator == ACCELERATOR_BVH)
            planes_set_box(node->planes, slot, child.box);
        fit.box = box_merge(fit.box, child.box);
        fit.slot_area += child.slot_area + box_area(child.box);
        fit.item_area += child.item_area;
    }
    return fit;
}

static void list_subtrees(Refitter *refitter, BvhRef ref, int depth) {
    if (ref == BVH_END)
        return;
    if (!depth || (ref & BVH_KIND_MASK) != BVH_NODE) {
        refitter->subtrees[refitter->subtree_count++] = ref;
        return;
    }
    const BvhNode *node = (const BvhNode *)(refitter->bvh->memory + bvh_offset(ref));
    for (int slot = 0; slot < BVH_WIDTH; slot++)
        list_subtrees(refitter, node->children[slot], depth - 1);
}

static void fit_subtree(void *context, size_t task, int worker) {
    (void)worker;
    const Refitter *refitter = context;
    refitter->fits[task] = fit_tree(refitter, task / refitter->subtree_count,
                                    refitter->subtrees[task % refitter->subtree_count], 0, NULL);
}

static void set_step_count(Bvh *bvh, uint32_t step_count) {
    if (step_count > bvh->step_count) {
        char *memory = memory_aligned(step_count + 1, bvh->bytes);
        for (size_t frame = 0; frame <= step_count; frame++)
            memcpy(memory + frame * bvh->bytes, bvh->memory, bvh->bytes);
        free(bvh->memory);
        bvh->memory = memory;
    }
    bvh->step_count = step_count;
}

BvhFitness bvh_refit(Bvh *bvh, const BvhRefit *input, Pool *pool) {
    BvhFitness fitness = {bounds_empty(), 0};
    if (bvh->root == BVH_END)
        return fitness;
    set_step_count(bvh, input->step_count);
    Refitter refitter = {bvh, input};
    list_subtrees(&refitter, bvh->root, TASK_DEPTH);
    const size_t frames = input->step_count + 1, tasks = frames * refitter.subtree_count;
    refitter.fits = memory_aligned(tasks, sizeof(Fit));
    pool_for(bvh->bytes > SMALL_TREE_BYTES ? pool : NULL, tasks, fit_subtree, &refitter);

    const Fit *done = refitter.fits;
    double slot_area = 0, item_area = 0;
    for (size_t frame = 0; frame < frames; frame++) {
        const Fit fit = fit_tree(&refitter, frame, bvh->root, TASK_DEPTH, &done);
        const Floats min = fit.box.min, max = fit.box.max;
        fitness.bounds =
            bounds_union(fitness.bounds, (Bounds){{min[0], min[1], min[2]}, {max[0], max[1], max[2]}});
        slot_area += fit.slot_area;
        item_area += fit.item_area;
    }
    fitness.slack = item_area > 0 ? slot_area / item_area : 0;
    free(refitter.fits);
    return fitness;
}
