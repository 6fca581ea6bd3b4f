// FLIP (Zhu and Bridson, 2005): the particles carry the velocity, a staggered grid finds how pressure and
// viscosity change it, and the particles take up the change.
#include "physics/liquid/flip.h"

// Particles write up to two cells from their own, so every other slab of this many layers can run at once.
enum { SLAB_LAYERS = 4 };
// A particle's velocity falls back to the grid's, or noise would build up: at a rate per second, and by a
// share for each spacing that the difference carries it.
static const float SETTLING = 8, SETTLING_PER_SPACING = 0.25F;

#define UNROLLED _Pragma("GCC unroll 9")

// The trilinear kernel of a particle, at the three cells of its block along each axis. Each channel has its
// own lattice, so all four are done at once.
typedef struct Weights {
    Channels along[3][3];
} Weights;

LANES_INLINE Weights weigh(const Flip *flip, size_t particle, uint32_t home) {
    const Liquid *liquid = flip->step->liquid;
    const Float3 offset =
        f3_sub(liquid->starts.items[particle], cell_center(liquid->bins.cells.items[home], FLIP_CELL));
    const Channels place = vclamp(channels_of(offset) * (1 / FLIP_CELL), -0.5F, 0.5F);
    Weights weights;
    UNROLLED for (int axis = 0; axis < 3; axis++) {
        const Channels past = place[axis] + vkeep(vlane_numbers() == axis, vsplat(0.5F));
        weights.along[axis][0] = vmax(-past, vsplat(0));
        weights.along[axis][1] = 1 - vabs(past);
        weights.along[axis][2] = vmax(past, vsplat(0));
    }
    return weights;
}

// `parted` is the block's, and is passed apart so that the usual case of 0 has a fast copy.
LANES_INLINE size_t block_cell(const Block *block, uint32_t parted, int row, int x) {
    return parted >> (3 * row + x) & 1 ? block_own(block) : (size_t)block->rows[row] + (size_t)x - 1;
}

LANES_INLINE void deposit(Load *loads, const Block *block, uint32_t parted, const Weights *weights,
                          Channels velocity) {
    UNROLLED for (int row = 0; row < 9; row++) {
        const Channels across = weights->along[1][row % 3] * weights->along[2][row / 3];
        UNROLLED for (int x = 0; x < 3; x++) {
            Load *load = &loads[block_cell(block, parted, row, x)];
            Channels weight = across * weights->along[0][x];
            if (parted >> (3 * row + x) & 1) // what falls across a wall is not the home's density
                weight[CENTER] = 0;
            load->momentum += weight * velocity;
            load->mass += weight;
        }
    }
}

static void scatter(void *context, size_t task, int worker) {
    (void)worker;
    const Flip *flip = context;
    const Liquid *liquid = flip->step->liquid;
    const size_t *slab = flip->slabs.items + 2 * task + flip->round;
    for (size_t i = slab[0], end = slab[1]; i < end; i++) {
        Drop *drop = &liquid->drops.items[i];
        const Float3 velocity =
            f3_add_scaled(drop->velocity, liquid->accelerations.items[i], flip->step->length);
        drop->velocity = velocity;
        const uint32_t home = flip->homes.items[i];
        if (home == NO_HOME)
            continue;
        const Block *block = &flip->blocks.items[home];
        const Weights weights = weigh(flip, i, home);
        if (block->parted)
            deposit(flip->loads.items, block, block->parted, &weights, channels_of(velocity));
        else
            deposit(flip->loads.items, block, 0, &weights, channels_of(velocity));
    }
}

static void to_grid(Flip *flip) {
    const Liquid *liquid = flip->step->liquid;
    const Bins *bins = &liquid->bins;
    flip->slabs.count = 0;
    for (size_t bin = 0; bin < bins->cells.count;) {
        ARRAY_PUSH(flip->slabs, bins->starts.items[bin]);
        const int next_layer = cell_coordinate(bins->cells.items[bin], 2) + SLAB_LAYERS;
        bin = cell_list_search(&bins->cells, bin, cell_key(-CELL_REACH, -CELL_REACH, next_layer));
    }
    ARRAY_PUSH(flip->slabs, liquid->drops.count);
    Pool *pool = liquid_tasks(liquid->drops.count) > 4 ? flip->step->tick->pool : NULL;
    for (flip->round = 0; flip->round < 2; flip->round++)
        pool_for(pool, (flip->slabs.count - (size_t)flip->round) / 2, scatter, flip);
}

LANES_INLINE Flow blend(const Flow *flows, const Block *block, uint32_t parted, const Weights *weights) {
    Flow sum = {{0}};
    UNROLLED for (int row = 0; row < 9; row++) {
        const Flow *a = &flows[block_cell(block, parted, row, 0)],
                   *b = &flows[block_cell(block, parted, row, 1)],
                   *c = &flows[block_cell(block, parted, row, 2)];
        const Channels *x = weights->along[0],
                       across = weights->along[1][row % 3] * weights->along[2][row / 3];
        sum.velocity += across * (x[0] * a->velocity + x[1] * b->velocity + x[2] * c->velocity);
        sum.change += across * (x[0] * a->change + x[1] * b->change + x[2] * c->change);
        sum.shift += across * (x[0] * a->shift + x[1] * b->shift + x[2] * c->shift);
    }
    return sum;
}

// Returns how far the grid carries it.
LANES_INLINE Float3 gather(const Flip *flip, size_t i, float settling) {
    const float length = flip->step->length;
    Drop *drop = &flip->step->liquid->drops.items[i];
    const uint32_t home = flip->homes.items[i];
    if (home == NO_HOME)
        return f3_scale(drop->velocity, length);
    const Block *block = &flip->blocks.items[home];
    const Weights weights = weigh(flip, i, home);
    const Flow flow = block->parted ? blend(flip->flows.items, block, block->parted, &weights)
                                    : blend(flip->flows.items, block, 0, &weights);
    const Channels after = flow.velocity + flow.change, own = channels_of(drop->velocity) - flow.velocity;
    const float rate = settling + SETTLING_PER_SPACING * sqrtf(channels_dot(own, own));
    const Channels velocity = after + own * (1 / (1 + rate * length));
    drop->velocity = channels_xyz(velocity);
    drop->crowding = flow.velocity[CENTER];
    // Spray flies by its own velocity.
    const Channels carrying = velocity + (after - velocity) * vclamp(vsplat(4 * drop->crowding - 1), 0, 1);
    return channels_xyz(flow.shift + carrying * length);
}

static void move_drops(void *context, size_t task, int worker) {
    (void)worker;
    const Flip *flip = context;
    Liquid *liquid = flip->step->liquid;
    const size_t first = task * DROPS_PER_TASK, end = liquid_task_end(task, liquid->drops.count);
    // Viscosity kills eddies that are finer than the grid at this rate.
    const double wave_number = 2 * PI / (FLIP_CELL * liquid->space.spacing);
    const float settling =
        SETTLING + (float)scalar_min(flip->step->params->viscosity * wave_number * wave_number, 1e9);
    // In two loops, since the branches of the second would hold up the long sums of the first.
    Float3 moves[DROPS_PER_TASK];
    for (size_t i = first; i < end; i++)
        moves[i - first] = gather(flip, i, settling);
    for (size_t i = first; i < end; i++) {
        Drop *drop = &liquid->drops.items[i];
        drop->position = f3_add(drop->position, moves[i - first]);
        Wall *walls = wall_list(&liquid->walls, i);
        const int count = liquid->walls.counts.items[i];
        for (int k = 0; k < count; k++)
            walls[k].distance += f3_dot(
                walls[k].normal, f3_add_scaled(moves[i - first], walls[k].velocity, -flip->step->length));
        if (walls_are_touched(walls, count))
            walls_hold(walls, count, &drop->position, &drop->velocity);
    }
}

void flip_step(const Step *step) {
    Liquid *liquid = step->liquid;
    if (!liquid->flip)
        liquid->flip = memory_zeroed(1, sizeof(Flip));
    Flip *flip = liquid->flip;
    flip->step = step;
    flip->poisson.isa = liquid->isa;
    flip_build_cells(flip);
    to_grid(flip);
    flip_project(flip);
    liquid_push_bodies(step, step->end, true);
    pool_for(step->tick->pool, liquid_tasks(liquid->drops.count), move_drops, flip);
    flip->step = NULL;
}

void flip_free(Flip *flip) {
    if (!flip)
        return;
    poisson_free(&flip->poisson);
    void *arrays[] = {flip->keys.items,
                      flip->spare_keys.items,
                      flip->cells.items,
                      flip->loads.items,
                      flip->flows.items,
                      flip->walls.items,
                      flip->covers.items,
                      flip->blocks.items,
                      flip->homes.items,
                      flip->frames.items,
                      flip->slabs.items,
                      flip->wet.items,
                      flip->pending.items,
                      flip->answers.items,
                      flip->crowdings.items,
                      flip->pressures.items,
                      flip->body_faces.items,
                      flip->pushes.items,
                      flip};
    for (size_t i = 0; i < COUNT_OF(arrays); i++)
        free(arrays[i]);
}
