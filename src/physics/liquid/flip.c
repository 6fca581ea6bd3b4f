// FLIP (Zhu and Bridson, 2005): the particles carry the velocity, a staggered grid finds how pressure and
// viscosity change it, and the particles take up the change.
#include "physics/liquid/flip.h"

#include "math/lanes.h"

// Particles write up to two cells from their own, so every other slab of this many layers can run at once.
enum { SLAB_LAYERS = 4 };
// A particle's velocity falls back to the grid's, or noise would build up: at a rate per second, and by a
// share for each spacing that the difference carries it.
static const float SETTLING = 8, SETTLING_PER_SPACING = 0.25F;

// The eight samples round a particle of something that is stored on one lattice.
typedef struct Stencil {
    int32_t cells[8];
    float weights[8];
} Stencil;

// A particle's place in its home cell, from 0 to 1.
static inline void locate(const Flip *flip, size_t particle, float place[3]) {
    const Float3 offset = f3_sub(flip->step->liquid->starts.items[particle],
                                 flip_center(flip, (size_t)flip->homes.items[particle]));
    for (int axis = 0; axis < 3; axis++)
        place[axis] = float_clamp(f3_axis(offset, axis) / FLIP_CELL + 0.5F, 0, 1);
}

// For the faces across an axis, or with an axis of 3 for the cells' centres.
static inline __attribute__((always_inline)) Stencil stencil_at(const int32_t *block, const float place[3],
                                                                int faces) {
    float shares[3][2];
    _Pragma("GCC unroll 3") for (int axis = 0, stride = 1; axis < 3; axis++, stride *= 3) {
        const bool upper = axis == faces || place[axis] >= 0.5F;
        shares[axis][1] = axis == faces ? place[axis] : place[axis] + 0.5F - (float)upper;
        shares[axis][0] = 1 - shares[axis][1];
        block += upper * stride;
    }
    Stencil stencil;
    _Pragma("GCC unroll 8") for (int k = 0; k < 8; k++) {
        stencil.cells[k] = block[(k & 1) + 3 * (k >> 1 & 1) + 9 * (k >> 2)];
        stencil.weights[k] = shares[0][k & 1] * (shares[1][k >> 1 & 1] * shares[2][k >> 2]);
    }
    return stencil;
}

static void scatter(Flip *flip, size_t i) {
    const Step *step = flip->step;
    Drop *drop = &step->liquid->drops.items[i];
    drop->velocity = f3_add_scaled(drop->velocity, step->liquid->accelerations.items[i], step->length);
    const int32_t home = flip->homes.items[i];
    if (home == NO_CELL)
        return;
    const int32_t *block = flip->blocks.items + 27 * (size_t)home;
    Cell *cells = flip->cells.items;
    float place[3];
    locate(flip, i, place);
    _Pragma("GCC unroll 3") for (int axis = 0; axis < 3; axis++) {
        const Stencil stencil = stencil_at(block, place, axis);
        const Floats carried = {f3_axis(drop->velocity, axis), 0, 0, 1};
        _Pragma("GCC unroll 8") for (int k = 0; k < 8; k++) {
            float *face = (float *)&cells[stencil.cells[k]].faces[axis];
            vstore(face, vload(face) + stencil.weights[k] * carried);
        }
    }
    const Stencil stencil = stencil_at(block, place, 3);
    const int own = (place[0] < 0.5F) + 2 * (place[1] < 0.5F) + 4 * (place[2] < 0.5F);
    for (int k = 0; k < 8; k++)
        if (k == own || stencil.cells[k] != home) // what falls across a wall is not the home's
            cells[stencil.cells[k]].density += stencil.weights[k] / (FLIP_CELL * FLIP_CELL * FLIP_CELL);
}

static void scatter_slab(void *context, size_t task, int worker) {
    (void)worker;
    Flip *flip = context;
    const size_t *slab = flip->slabs.items + 2 * task + flip->round;
    for (size_t i = slab[0]; i < slab[1]; i++)
        scatter(flip, i);
}

static void to_velocities(Flip *flip, size_t cell) {
    for (FaceFlow *face = flip->cells.items[cell].faces; face < flip->cells.items[cell].faces + 3; face++)
        face->velocity = face->mass > 0 ? face->velocity / face->mass : 0;
}

static void to_grid(Flip *flip) {
    const Liquid *liquid = flip->step->liquid;
    flip->slabs.count = 0;
    for (size_t cell = 0, layer = 0; cell < flip->occupied; cell++) {
        const size_t own = (size_t)cell_coordinate(flip->map.keys.items[cell], 2) + CELL_REACH;
        if (own >= layer + SLAB_LAYERS) {
            layer = own;
            ARRAY_PUSH(flip->slabs, liquid->bins.starts.items[cell]);
        }
    }
    ARRAY_PUSH(flip->slabs, liquid->drops.count);
    Pool *pool = liquid_tasks(liquid->drops.count) > 4 ? flip->step->tick->pool : NULL;
    for (flip->round = 0; flip->round < 2; flip->round++)
        pool_for(pool, (flip->slabs.count - (size_t)flip->round) / 2, scatter_slab, flip);
    flip_each_cell(flip, flip->map.keys.count, to_velocities);
}

// Returns how far the grid carries it.
static Float3 gather(const Flip *flip, size_t i) {
    const Step *step = flip->step;
    Drop *drop = &step->liquid->drops.items[i];
    if (flip->homes.items[i] == NO_CELL)
        return f3_scale(drop->velocity, step->length);
    const int32_t *block = flip->blocks.items + 27 * (size_t)flip->homes.items[i];
    const Cell *cells = flip->cells.items;
    float place[3];
    Floats flows[3] = {{0}};
    locate(flip, i, place);
    _Pragma("GCC unroll 3") for (int axis = 0; axis < 3; axis++) {
        const Stencil stencil = stencil_at(block, place, axis);
        _Pragma("GCC unroll 8") for (int k = 0; k < 8; k++) flows[axis] +=
            stencil.weights[k] * vload((const float *)&cells[stencil.cells[k]].faces[axis]);
    }
    const Stencil stencil = stencil_at(block, place, 3);
    drop->crowding = 0;
    for (int k = 0; k < 8; k++)
        drop->crowding += stencil.weights[k] * cells[stencil.cells[k]].fullness;

    const Float3 before = {flows[0][0], flows[1][0], flows[2][0]},
                 change = {flows[0][1], flows[1][1], flows[2][1]},
                 shift = {flows[0][2], flows[1][2], flows[2][2]};
    const Float3 after = f3_add(before, change), own = f3_sub(drop->velocity, before);
    const float rate = SETTLING + SETTLING_PER_SPACING * sqrtf(f3_squared(own));
    drop->velocity = f3_add_scaled(after, own, 1 / (1 + rate * step->length));
    // Spray flies by its own velocity.
    const Float3 carrying = f3_lerp(drop->velocity, after, float_clamp(4 * drop->crowding - 1, 0, 1));
    return f3_add_scaled(shift, carrying, step->length);
}

static void move_task(void *context, size_t task, int worker) {
    (void)worker;
    const Flip *flip = context;
    Liquid *liquid = flip->step->liquid;
    for (size_t i = task * DROPS_PER_TASK; i < liquid_task_end(task, liquid->drops.count); i++) {
        Drop *drop = &liquid->drops.items[i];
        const Float3 move = gather(flip, i);
        drop->position = f3_add(drop->position, move);
        Wall *walls = liquid->walls[i];
        const int count = liquid->wall_counts.items[i];
        for (int k = 0; k < count; k++)
            walls[k].distance +=
                f3_dot(walls[k].normal, f3_add_scaled(move, walls[k].velocity, -flip->step->length));
        if (count)
            walls_hold(walls, count, &drop->position, &drop->velocity);
    }
}

void flip_step(const Step *step) {
    Liquid *liquid = step->liquid;
    if (!liquid->flip)
        liquid->flip = memory_zeroed(1, sizeof(Flip));
    Flip *flip = liquid->flip;
    flip->step = step;
    flip_build_cells(flip);
    to_grid(flip);
    flip_project(flip);
    liquid_push_bodies(step, step->end, true);
    pool_for(step->tick->pool, liquid_tasks(liquid->drops.count), move_task, flip);
    flip->step = NULL;
}

void flip_free(Flip *flip) {
    if (!flip)
        return;
    cell_map_free(&flip->map);
    poisson_free(&flip->poisson);
    void *arrays[] = {flip->cells.items,   flip->walls.items,
                      flip->blocks.items,  flip->homes.items,
                      flip->frames.items,  flip->slabs.items,
                      flip->scratch.items, flip->body_faces.items,
                      flip->pushes.items,  flip};
    for (size_t i = 0; i < COUNT_OF(arrays); i++)
        free(arrays[i]);
}
