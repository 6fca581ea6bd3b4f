// Makes the grid's velocity free of divergence. The free surface lies where the particles' density is half
// that at rest, between cell centres (Gibou and others, 2002). A second solve finds a move that evens out the
// density and changes no velocity (Kugelstadt and others, 2019), which keeps the volume.
//
// A pressure here is the change of velocity that its difference across a face makes.
#include "physics/liquid/flip.h"

#include <string.h>

enum { SPREADING_ROUNDS = 3, MOST_VISCOUS_ROUNDS = 48 };
static const float LEAST_MASS = 1e-3F, NEAREST_SURFACE = 0.05F;
// A cell with less room is mostly solid, and its density says too little.
static const float LEAST_ROOM = 0.4F;
// The share of an error in density that a step mends, and the most that it heeds.
static const float MENDING = 0.5F, MOST_ERROR = 0.3F;
// A trace of sink in each cell keeps liquid that is sealed in solvable.
static const float SEEPAGE = 2e-6F;
static const Mask FACES = {-1, -1, -1, 0};

#define FOR_SIDES(side) _Pragma("GCC unroll 6") for (int side = 0; (side) < 6; (side)++) // NOLINT

// As a share of that at rest.
static inline float density_of(const Load *load) {
    return load->mass[CENTER] * (1 / (FLIP_CELL * FLIP_CELL * FLIP_CELL));
}

// A face that no particle reached takes its neighbours' velocity.
static void start_flows(Flip *flip, size_t first, size_t end) {
    const Load *loads = flip->loads.items;
    for (size_t index = first; index < end; index++) {
        const Cell *cell = &flip->cells.items[index];
        Load around = {{0}};
        FOR_SIDES (side) {
            const Load *other = &loads[flip_neighbour(cell, side)];
            const Mask heavy = other->mass >= LEAST_MASS;
            around.momentum += vkeep(heavy, other->momentum), around.mass += vkeep(heavy, other->mass);
        }
        const Mask borrows = (loads[index].mass < LEAST_MASS) & (around.mass > 0);
        const Channels mass = vselect(borrows, around.mass, loads[index].mass);
        Channels velocity =
            vselect(mass > 0, vselect(borrows, around.momentum, loads[index].momentum) / mass, cell->solid);
        velocity[CENTER] = density_of(&loads[index]) / float_max(cell->open[CENTER], 0.05F);
        flip->flows.items[index] = (Flow){velocity, .known = ~FACES & (cell->open >= LEAST_ROOM)};
    }
}

// Whether a cell needs another round.
typedef bool IsPending(const Flip *flip, size_t index);

// In each round the pending cells work out their answers from their neighbours, and then all take them up.
LANES_INLINE void run_rounds(Flip *flip, int rounds, IsPending *is_pending, FlipVisit *answer) {
    uint32_t *pending = ARRAY_RESERVE(flip->pending, flip->keys.count);
    size_t count = 0;
    for (size_t index = 1; rounds && index < flip->keys.count; index++) {
        pending[count] = (uint32_t)index;
        count += is_pending(flip, index);
    }
    ARRAY_RESERVE(flip->answers, count);
    for (int round = 0; round < rounds; round++) {
        flip_each(flip, 0, count, answer);
        size_t kept = 0;
        for (size_t i = 0; i < count; i++) {
            flip->flows.items[pending[i]] = flip->answers.items[i];
            pending[kept] = pending[i];
            kept += is_pending(flip, pending[i]);
        }
        count = kept;
    }
}

static inline bool has_mass(const Flip *flip, size_t index) {
    return channels_any_xyz(flip->loads.items[index].mass > 0);
}

// Per step, between neighbouring faces.
static double viscous_rate(const Step *step) {
    const double size = FLIP_CELL * step->liquid->space.spacing;
    return scalar_min(step->params->viscosity * step->length / (size * size), 1e6);
}

// A Jacobi round of implicit diffusion, in which solids hold the liquid still.
static void diffuse(Flip *flip, size_t first, size_t end) {
    const float rate = (float)viscous_rate(flip->step);
    for (size_t i = first; i < end; i++) {
        const size_t index = flip->pending.items[i];
        const Cell *cell = &flip->cells.items[index];
        Flow flow = flip->flows.items[index];
        const Channels mass = flip->loads.items[index].mass, grip = 8 * rate * (1 - cell->open) * mass;
        Channels sum = grip * (cell->solid - flow.velocity), weight = mass + grip;
        FOR_SIDES (side) {
            const size_t next = flip_neighbour(cell, side);
            if (next == VOID_CELL)
                continue;
            const Cell *other = &flip->cells.items[next];
            const Flow *beside = &flip->flows.items[next];
            const Channels bond = rate * vmin(mass, flip->loads.items[next].mass) * other->open,
                           hold = 2 * rate * mass * (1 - other->open);
            sum += bond * (beside->velocity + beside->change - flow.velocity) +
                   hold * (other->solid - flow.velocity);
            weight += bond + hold;
        }
        flow.change = vkeep(FACES & (weight > 0), sum / weight);
        flip->answers.items[i] = flow;
    }
}

static inline bool lacks_fullness(const Flip *flip, size_t index) {
    return !flip->flows.items[index].known[CENTER];
}

// A cell that is mostly solid is as full as the roomier ones beside it.
static void judge(Flip *flip, size_t first, size_t end) {
    for (size_t i = first; i < end; i++) {
        const Cell *cell = &flip->cells.items[flip->pending.items[i]];
        Flow flow = flip->flows.items[flip->pending.items[i]];
        Channels sum = {0}, weight = {0};
        FOR_SIDES (side) {
            const size_t next = flip_neighbour(cell, side);
            const Flow *other = &flip->flows.items[next];
            const Channels gain =
                vkeep(other->known, vmax(flip->cells.items[next].open - cell->open, vsplat(1e-3F)));
            sum += gain * gain * other->velocity, weight += gain * gain;
        }
        flow.known = weight > 0;
        flow.velocity = vselect(flow.known, sum / weight, flow.velocity);
        flip->answers.items[i] = flow;
    }
}

static inline const Cell *owner_of(const Flip *flip, const Cell *cell, int side) {
    return side % 2 ? &flip->cells.items[cell->beside[side]] : cell;
}

// A cell at the edge of the grid can hold liquid only if it lies in a solid.
static bool bears_pressure(Flip *flip, size_t index) {
    float open = 0;
    FOR_SIDES (side) {
        if (flip->cells.items[index].beside[side] == VOID_CELL) {
            if (!flip->cells.items[index].wall_count)
                return false;
            if (side % 2)
                flip_add_owner(flip, index, side / 2);
        }
        open += owner_of(flip, &flip->cells.items[index], side)->open[side / 2];
    }
    return open > 0;
}

static void find_liquid(Flip *flip) {
    poisson_begin(&flip->poisson);
    flip->wet.count = 0;
    for (size_t index = 1, count = flip->keys.count; index < count; index++) {
        if (!(flip->flows.items[index].velocity[CENTER] > 0.5F) || !bears_pressure(flip, index))
            continue;
        const CellKey key = flip->keys.items[index];
        flip->cells.items[index].unknown = (uint32_t)poisson_place(
            &flip->poisson, cell_coordinate(key, 0), cell_coordinate(key, 1), cell_coordinate(key, 2));
        ARRAY_PUSH(flip->wet, (uint32_t)index);
    }
    poisson_allocate(&flip->poisson);
}

// How many times steeper the pressure falls towards air than it would over a whole cell, from the fullness on
// either side.
LANES_INLINE Channels steepening(Channels liquid, Channels air) {
    const Channels inside = vmin(liquid, vsplat(1));
    return vclamp((inside - vmin(air, vsplat(0.5F))) / (inside - 0.5F), 1, 1 / NEAREST_SURFACE);
}

// Near the surface some of the kernel is in the air. How full the cell beyond is tells how much.
static inline float wet_share(float fullness_beyond) {
    const float dry = 1 - sqrtf(float_clamp(2 * fullness_beyond, 0, 1));
    return 1 - dry * dry / 2;
}

// The two solves differ only in their sources.
static void write_equations(Flip *flip, size_t first, size_t end) {
    PoissonLevel *system = flip->poisson.levels;
    const Flow *flows = flip->flows.items;
    for (size_t i = first; i < end; i++) {
        const size_t index = flip->wet.items[i];
        const Cell *cell = &flip->cells.items[index];
        float outflow = 0, sink = SEEPAGE, least = cell->open[CENTER], openings = 0;
        FOR_SIDES (side) {
            const int axis = side / 2;
            const Cell *owner = owner_of(flip, cell, side);
            const Flow *flow = &flows[owner - flip->cells.items];
            const float open = owner->open[axis], beyond = flows[cell->beside[side]].velocity[CENTER];
            const float flux =
                open * (flow->velocity[axis] + flow->change[axis]) + (1 - open) * owner->solid[axis];
            outflow += side % 2 ? flux : -flux;
            openings += open;
            if (flip->cells.items[cell->beside[side]].unknown) {
                if (side % 2)
                    system->links[axis][cell->unknown] = open;
            } else if (open > 0) {
                sink += open * steepening(flows[index].velocity, vsplat(beyond))[CENTER];
                least *= wet_share(beyond);
            }
        }
        system->sinks[cell->unknown] = sink;
        system->sources[cell->unknown] = -outflow;
        const float density = density_of(&flip->loads.items[index]);
        const float error = density - float_clamp(density, least, cell->open[CENTER]);
        flip->crowdings.items[i] =
            MENDING * FLIP_CELL * float_clamp(error, -MOST_ERROR, MOST_ERROR) * float_min(2 * openings, 1);
    }
}

static void solve(Flip *flip) {
    Poisson *poisson = &flip->poisson;
    Pool *pool = flip->step->tick->pool;
    ARRAY_RESERVE(flip->crowdings, flip->wet.count);
    flip_each(flip, 0, flip->wet.count, write_equations);
    poisson_prepare(poisson, pool);
    flip_join_bodies(flip);
    poisson_solve(poisson, 1e-4, 60, pool);
    flip_push_bodies(flip);
    memcpy(ARRAY_RESERVE(flip->pressures, poisson_size(poisson)), poisson->pressures,
           poisson_size(poisson) * sizeof(float));

    poisson->couple = NULL;
    for (size_t i = 0; i < flip->wet.count; i++)
        poisson->levels[0].sources[flip->cells.items[flip->wet.items[i]].unknown] = flip->crowdings.items[i];
    poisson_solve(poisson, 0.02, 6, pool);
}

LANES_INLINE Channels fall_across(const float *pressures, Ints lower, uint32_t own) {
    return (Channels){pressures[lower[0]], pressures[lower[1]], pressures[lower[2]], 0} - pressures[own];
}

static void take_gradients(Flip *flip, size_t first, size_t end) {
    const Cell *cells = flip->cells.items;
    Flow *flows = flip->flows.items;
    for (size_t index = first; index < end; index++) {
        const Cell *cell = &cells[index];
        const uint32_t x = cell->beside[0], y = cell->beside[2], z = cell->beside[4];
        const Ints lower = {(int32_t)cells[x].unknown, (int32_t)cells[y].unknown, (int32_t)cells[z].unknown,
                            0};
        const Mask known = FACES & (cell->open > 0) & ((lower | (int32_t)cell->unknown) != 0);
        if (!vany(known))
            continue;
        const Channels own = vsplat(flows[index].velocity[CENTER]),
                       below = {flows[x].velocity[CENTER], flows[y].velocity[CENTER],
                                flows[z].velocity[CENTER], 0};
        const Channels steepness =
            vkeep(known, cell->unknown ? vselect(lower != 0, vsplat(1), steepening(own, below))
                                       : steepening(below, own));
        flows[index].change += steepness * fall_across(flip->pressures.items, lower, cell->unknown);
        flows[index].shift =
            vclamp(steepness * fall_across(flip->poisson.pressures, lower, cell->unknown), -0.5F, 0.5F);
        flows[index].known = known;
    }
}

static inline bool lacks_change(const Flip *flip, size_t index) {
    return channels_any_xyz(~flip->flows.items[index].known & (flip->loads.items[index].mass > 0));
}

// Faces in air or in solids follow their neighbours in the liquid.
static void spread(Flip *flip, size_t first, size_t end) {
    for (size_t i = first; i < end; i++) {
        const size_t index = flip->pending.items[i];
        Flow flow = flip->flows.items[index];
        Channels change = {0}, shift = {0}, count = {0};
        FOR_SIDES (side) {
            const Flow *other = &flip->flows.items[flip_neighbour(&flip->cells.items[index], side)];
            change += vkeep(other->known, other->change), shift += vkeep(other->known, other->shift);
            count += vkeep(other->known, vsplat(1));
        }
        const Mask learns = FACES & ~flow.known & (count > 0) & (flip->loads.items[index].mass > 0);
        flip->answers.items[i] = (Flow){flow.velocity, vselect(learns, change / count, flow.change),
                                        vselect(learns, shift / count, flow.shift), flow.known | learns};
    }
}

void flip_project(Flip *flip) {
    const double rate = viscous_rate(flip->step);
    flip_each(flip, 1, flip->keys.count, start_flows);
    run_rounds(flip, rate < 1e-4 ? 0 : (int)scalar_min(1 + 16 * rate, MOST_VISCOUS_ROUNDS), has_mass,
               diffuse);
    run_rounds(flip, SPREADING_ROUNDS, lacks_fullness, judge);
    find_liquid(flip);
    solve(flip);
    flip_each(flip, 1, flip->keys.count, take_gradients);
    run_rounds(flip, SPREADING_ROUNDS, lacks_change, spread);
}
