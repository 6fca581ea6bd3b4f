// Inverse-square forces between motes. A few are summed exactly, which keeps momentum. Many go into an
// octree, in which a far cell counts as one source (Barnes and Hut, "A hierarchical O(N log N)
// force-calculation algorithm", 1986). Positive and negative charges have a tree each, so that a cell's
// centre is always inside it.
#include "base/memory.h"
#include "physics/force_type.h"

enum { MOST_SUMMED_EXACTLY = 400, LEAF_SOURCES = 8, MOST_LEVELS = 48, TARGETS_PER_TASK = 256 };

typedef struct Pairs {
    double constant, softening, opening;
} Pairs;

#define PAIR_PARAMS                                                                                          \
    {PARAM(Pairs, softening, NUMBER, "0.01", "Closer than about this, the force stops growing"),             \
     NOT_NEGATIVE, .unit = "m"},                                                                             \
    {                                                                                                        \
        PARAM(Pairs, opening, NUMBER, "0.6",                                                                 \
              "Among more than 400 points, a cluster counts as one if its width is under this share of its " \
              "distance; 0 is exact"),                                                                       \
            RANGE(0, 1)                                                                                      \
    }

static const Param GRAVITATION_PARAMS[] = {
    {PARAM(Pairs, constant, NUMBER, "1", "G in F = G m1 m2 / d^2; nature's is 6.674e-11"),
     .unit = "N m^2/kg^2"},
    PAIR_PARAMS,
};

static const Param CHARGE_PARAMS[] = {
    {PARAM(Pairs, constant, NUMBER, "1", "k in F = k q1 q2 / d^2; nature's is 8.988e9"), .unit = "N m^2/C^2"},
    PAIR_PARAMS,
};

typedef struct Source {
    Vec3 position;
    double amount; // above 0
    size_t mote;
} Source;

// Cells are in depth-first order.
typedef struct Cell {
    Source whole;
    double near_squared; // closer than this, it must be opened
    uint32_t next;       // the cell after all those inside it
    uint32_t first, end; // its sources
    bool leaf;
} Cell;

typedef struct Tree {
    ARRAY(Source) sources;
    ARRAY(Cell) cells;
    double opening, softening_squared;
} Tree;

static uint32_t partition(Source *sources, uint32_t first, uint32_t end, int axis, double middle) {
    for (uint32_t i = first; i < end; i++) {
        if (vec3_axis(sources[i].position, axis) < middle) {
            const Source lower = sources[i];
            sources[i] = sources[first];
            sources[first++] = lower;
        }
    }
    return first;
}

static void add_cell(Tree *tree, uint32_t first, uint32_t end, int level) {
    Source *sources = tree->sources.items;
    Bounds bounds = bounds_empty();
    Cell cell = {.first = first, .end = end};
    for (uint32_t i = first; i < end; i++) {
        bounds = bounds_include(bounds, sources[i].position);
        cell.whole.position = vec3_add_scaled(cell.whole.position, sources[i].position, sources[i].amount);
        cell.whole.amount += sources[i].amount;
    }
    const Vec3 middle = bounds_center(bounds);
    const double width = vec3_largest(bounds_size(bounds));
    cell.whole.position = vec3_scale(cell.whole.position, 1 / cell.whole.amount);
    // The offset keeps a source from ever counting the cell that it is in as far.
    const double near = width / tree->opening + vec3_distance(middle, cell.whole.position);
    cell.near_squared = tree->opening > 0 ? near * near : INFINITY;
    cell.leaf = end - first <= LEAF_SOURCES || level == MOST_LEVELS || !(width > 0) || tree->opening == 0;
    const size_t index = tree->cells.count;
    ARRAY_PUSH(tree->cells, cell);
    if (!cell.leaf) {
        uint32_t cuts[9] = {[0] = first, [8] = end};
        for (int axis = 0, span = 8; axis < 3; axis++, span /= 2)
            for (int k = 0; k < 8; k += span)
                cuts[k + span / 2] =
                    partition(sources, cuts[k], cuts[k + span], axis, vec3_axis(middle, axis));
        for (int k = 0; k < 8; k++)
            if (cuts[k] < cuts[k + 1])
                add_cell(tree, cuts[k], cuts[k + 1], level + 1);
    }
    tree->cells.items[index].next = (uint32_t)tree->cells.count;
}

static inline Vec3 add_source(Vec3 sum, const Source *source, Vec3 point, double softening_squared) {
    const Vec3 toward = vec3_sub(source->position, point);
    const double squared = vec3_dot(toward, toward) + softening_squared;
    return squared > 1e-60 ? vec3_add_scaled(sum, toward, source->amount / (squared * sqrt(squared))) : sum;
}

// Points towards the sources.
static Vec3 field_at(const Tree *tree, Vec3 point) {
    Vec3 sum = {0};
    for (uint32_t index = 0; index < tree->cells.count;) {
        const Cell *cell = &tree->cells.items[index];
        const Vec3 toward = vec3_sub(cell->whole.position, point);
        const bool far = vec3_dot(toward, toward) > cell->near_squared + 1e-24 * vec3_dot(point, point);
        if (far)
            sum = add_source(sum, &cell->whole, point, tree->softening_squared);
        for (uint32_t i = cell->first; !far && cell->leaf && i < cell->end; i++)
            sum = add_source(sum, &tree->sources.items[i], point, tree->softening_squared);
        index = far ? cell->next : index + 1;
    }
    return sum;
}

typedef struct Summing {
    Tree tree;
    const Mote *motes;
    size_t count;
    Vec3 *accelerations;
    double constant, sign; // the sign of the charges that are the sources, or 0 for masses
} Summing;

static void sum_targets(void *context, size_t task, int worker) {
    (void)worker;
    const Summing *summing = context;
    for (size_t k = task * TARGETS_PER_TASK; k < (task + 1) * TARGETS_PER_TASK && k < summing->count; k++) {
        // In the tree's order, one mote's walk is much like the last, which the processor can predict.
        const size_t i =
            summing->tree.sources.count == summing->count ? summing->tree.sources.items[k].mote : k;
        const Mote *mote = &summing->motes[i];
        const double response = summing->sign == 0 ? 1 : -summing->sign * mote->charge / mote->mass;
        if (response != 0)
            summing->accelerations[i] =
                vec3_add_scaled(summing->accelerations[i], field_at(&summing->tree, mote->position),
                                summing->constant * response);
    }
}

static void add_sources(const Pairs *pairs, double sign, const Mote *motes, size_t count, Vec3 *accelerations,
                        Pool *pool) {
    Summing summing = {{.opening = count > MOST_SUMMED_EXACTLY ? pairs->opening : 0,
                        .softening_squared = pairs->softening * pairs->softening},
                       motes,
                       count,
                       accelerations,
                       pairs->constant,
                       sign};
    for (size_t i = 0; i < count; i++) {
        const double amount = sign == 0 ? motes[i].mass : sign * motes[i].charge;
        if (amount > 0)
            ARRAY_PUSH(summing.tree.sources, (Source){motes[i].position, amount, i});
    }
    if (summing.tree.sources.count) {
        add_cell(&summing.tree, 0, (uint32_t)summing.tree.sources.count, 0);
        pool_for(pool, (count + TARGETS_PER_TASK - 1) / TARGETS_PER_TASK, sum_targets, &summing);
    }
    free(summing.tree.sources.items);
    free(summing.tree.cells.items);
}

static void add_gravitation(const Force *force, const Mote *motes, size_t count, Vec3 *accelerations,
                            Pool *pool) {
    add_sources(force->values, 0, motes, count, accelerations, pool);
}

static void add_charge(const Force *force, const Mote *motes, size_t count, Vec3 *accelerations, Pool *pool) {
    add_sources(force->values, 1, motes, count, accelerations, pool);
    add_sources(force->values, -1, motes, count, accelerations, pool);
}

const ForceType FORCE_GRAVITATION = {
    .params = {"gravitation", "The points of one simulator, or the bodies, attract each other by mass",
               PARAM_TABLE(Pairs, GRAVITATION_PARAMS)},
    .add_pairs = add_gravitation};
const ForceType FORCE_CHARGE = {
    .params = {"charge",
               "The points of one simulator repel each other by like `charge`, and attract by unlike",
               PARAM_TABLE(Pairs, CHARGE_PARAMS)},
    .add_pairs = add_charge};
