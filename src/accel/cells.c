// Drafts an octree or a BSP tree. Both cut space with planes and list an item in every cell that its box
// touches. An octree cuts a cell through its centre on all three axes. A BSP tree puts each plane, at right
// angles to an axis, where the surface area heuristic likes it best, and seven of its planes share a node.
#include "accel/draft.h"

#include <assert.h>

enum {
    PLANE_CHOICES = 16, // on each axis
    COPY_BUDGET = 8,    // listings for each item, on average; a cell that has spent its share stays whole
    SPARE_COPIES = 1 << 12,
};

typedef struct Cell {
    Box box;
    ARRAY(BvhItem) list;
    double budget; // the most listings that it and the cells inside it may come to
} Cell;

typedef struct Cutter {
    Accelerator accelerator;
    Job job;
    ARRAY(BvhItem) listed; // the items of all leaves
} Cutter;

typedef struct Cut {
    int axis; // or -1 for none
    float place;
} Cut;

static Span measure(const Cell *cell) {
    return span_measure(cell->list.items, 0, (uint32_t)cell->list.count);
}

// Moves the upper part of the cell into `upper`.
static void cut_cell(Cell *cell, Cut cut, Cell *upper) {
    *upper = (Cell){.box = cell->box};
    upper->box.min[cut.axis] = cell->box.max[cut.axis] = cut.place;
    size_t kept = 0;
    for (size_t i = 0; i < cell->list.count; i++) {
        const BvhItem item = cell->list.items[i];
        if (item.max[cut.axis] > cut.place)
            ARRAY_PUSH(upper->list, item);
        if (item.min[cut.axis] < cut.place || item.max[cut.axis] <= cut.place)
            cell->list.items[kept++] = item;
    }
    cell->list.count = kept;
    upper->budget =
        upper->list.count ? cell->budget * (double)upper->list.count / (double)(kept + upper->list.count) : 0;
    cell->budget -= upper->budget;
}

static Cut cheapest_cut(const Cell *cell) {
    Cut best = {-1, 0};
    double least = (double)box_area(cell->box) * (double)cell->list.count;
    for (int axis = 0; axis < 3; axis++) {
        const float start = cell->box.min[axis], step = (cell->box.max[axis] - start) / PLANE_CHOICES;
        size_t starting[PLANE_CHOICES] = {0}, ending[PLANE_CHOICES] = {0}, below = 0,
               above = cell->list.count;
        for (size_t i = 0; step > 0 && i < cell->list.count; i++) {
            starting[(int)fminf(fmaxf((cell->list.items[i].min[axis] - start) / step, 0),
                                PLANE_CHOICES - 1)]++;
            ending[(int)fminf(fmaxf((cell->list.items[i].max[axis] - start) / step, 0), PLANE_CHOICES - 1)]++;
        }
        for (int plane = 1; step > 0 && plane < PLANE_CHOICES; plane++) {
            below += starting[plane - 1];
            above -= ending[plane - 1];
            Box lower = cell->box, upper = cell->box;
            lower.max[axis] = upper.min[axis] = start + step * (float)plane;
            double cost = (double)box_area(lower) * (double)below + (double)box_area(upper) * (double)above;
            if (cost < 0.95 * least && (double)(below + above) <= cell->budget) {
                best = (Cut){axis, lower.max[axis]};
                least = cost / 0.95;
            }
        }
    }
    return best;
}

// These three turn cells[0] into the children of a node, and return how many there are.

static int cut_by_planes(Cell cells[BVH_WIDTH], Draft *draft) {
    int count = 1;
    for (unsigned settled = 0; count < BVH_WIDTH;) {
        int fullest = -1;
        for (int slot = 0; slot < count; slot++)
            if (!(settled >> slot & 1) && (fullest < 0 || cells[slot].list.count > cells[fullest].list.count))
                fullest = slot;
        if (fullest < 0)
            break;
        const Span span = measure(&cells[fullest]);
        const Cut cut = span_fits_leaf(&span) ? (Cut){-1, 0} : cheapest_cut(&cells[fullest]);
        if (cut.axis < 0) {
            settled |= 1U << fullest;
            continue;
        }
        cut_cell(&cells[fullest], cut, &cells[count]);
        draft_order_halves(draft, (uint32_t)fullest, (uint32_t)count++, cut.axis);
    }
    return count;
}

static int cut_into_octants(Cell cells[BVH_WIDTH], Draft *draft) {
    const Floats center = (cells[0].box.min + cells[0].box.max) * 0.5F;
    size_t listings = 0;
    for (size_t i = 0; i < cells[0].list.count; i++) {
        const Box box = box_of(&cells[0].list.items[i]);
        listings += (size_t)1 << vcount_bits(vbits((box.min < center) & (box.max > center)));
    }
    if ((double)listings > cells[0].budget)
        return 1;
    for (int axis = 0; axis < 3; axis++) {
        for (int slot = 0, count = 1 << axis; slot < count; slot++) {
            cut_cell(&cells[slot], (Cut){axis, center[axis]}, &cells[count + slot]);
            draft_order_halves(draft, (uint32_t)slot, (uint32_t)(count + slot), axis);
        }
    }
    return BVH_WIDTH;
}

// A cell that cannot be cut has its list dealt out among children that all fill it.
static int deal_out(Cell cells[BVH_WIDTH], Draft *draft) {
    const size_t total = cells[0].list.count,
                 leaves = (measure(&cells[0]).weight + BVH_WIDTH - 1) / BVH_WIDTH;
    const size_t count = leaves > 1 && leaves < BVH_WIDTH ? leaves : total < BVH_WIDTH ? total : BVH_WIDTH;
    assert(count > 0);
    for (size_t slot = 1; slot < count; slot++) {
        cells[slot] = (Cell){.box = cells[0].box};
        for (size_t i = total * slot / count; i < total * (slot + 1) / count; i++)
            ARRAY_PUSH(cells[slot].list, cells[0].list.items[i]);
        draft_order_halves(draft, 0, (uint32_t)slot, 0);
    }
    cells[0].list.count = total / count;
    cells[0].budget = 0;
    return (int)count;
}

// Takes over the cell's list.
static Link draft_cell(Cutter *cutter, Cell cell, int depth) {
    const Span span = measure(&cell);
    if (span_fits_leaf(&span)) {
        const uint32_t first = (uint32_t)cutter->listed.count;
        for (size_t i = 0; i < cell.list.count; i++)
            ARRAY_PUSH(cutter->listed, cell.list.items[i]);
        free(cell.list.items);
        return span.count ? draft_link_leaf(&cutter->job, cutter->listed.items, first, span.count)
                          : (Link){0};
    }

    Cell cells[BVH_WIDTH] = {cell};
    Draft draft = {0};
    int count = 1;
    if (depth < DRAFT_FREE_DEPTH && cell.budget > 0)
        count = cutter->accelerator == ACCELERATOR_OCTREE ? cut_into_octants(cells, &draft)
                                                          : cut_by_planes(cells, &draft);
    if (count == 1)
        count = deal_out(cells, &draft);
    ARRAY_RESERVE(cutter->job.drafts, cutter->job.drafts.count + 1);
    const size_t index = cutter->job.drafts.count++;
    for (int slot = 0; slot < count; slot++) {
        // Rays need only enter the part of a cell that its items reach.
        const Box used = measure(&cells[slot]).box, box = cells[slot].box;
        planes_set_box(draft.planes, slot, (Box){vmax(used.min, box.min), vmin(used.max, box.max)});
        draft.links[slot] = draft_cell(cutter, cells[slot], depth + 1);
    }
    draft_close(&draft, count);
    cutter->job.drafts.items[index] = draft;
    return (Link){(uint32_t)index, LINK_NODE, 0};
}

BvhItem *draft_cells(const BvhInput *input, const Span *all, Jobs *jobs) {
    Cutter cutter = {.accelerator = input->accelerator};
    Cell root = {.box = all->box, .budget = (double)input->count * COPY_BUDGET + SPARE_COPIES};
    if (input->accelerator == ACCELERATOR_OCTREE) { // its cells are cubes
        const Floats size = root.box.max - root.box.min;
        root.box.max =
            vkeep(vfirst(3), vmax(root.box.max, root.box.min + fmaxf(size[0], fmaxf(size[1], size[2]))));
    }
    root.list.items = memory_copy(input->items, input->count, sizeof(BvhItem));
    root.list.count = root.list.capacity = input->count;
    draft_cell(&cutter, root, 0);
    ARRAY_PUSH(*jobs, cutter.job);
    return cutter.listed.items;
}
