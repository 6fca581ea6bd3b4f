// Makes the flow incompressible, but for the swelling of what burns.
#include "physics/smoke/smoke.h"

enum { BLOCK_ROWS = SMOKE_BLOCK * SMOKE_BLOCK, MOST_ITERATIONS = 30 };
static const double TOLERANCE = 2e-3;
// The gas gives a little, so that there is a solution even where it is shut in and swells.
static const float GIVE = 2e-5F;

static float wall_speed(const Smoke *smoke, int at, int axis) {
    return smoke->cells[at] == CELL_MOVING ? smoke->spares[1][at][axis] : 0;
}

// Faces of solids move with them, and faces towards open air start from the wind. Cells that are not awake
// have it already.
static void set_boundaries(const SmokeStep *step, int32_t block, size_t slot) {
    (void)slot;
    Smoke *smoke = step->smoke;
    const CellBox box = smoke_block_cells(smoke, block, false);
    const Channels winds = channels_of(smoke->blocks[block].wind);
    FOR_CELLS (smoke, box)
        for (int axis = 0; axis < 3; axis++) {
            const int below = at - smoke->strides[axis];
            if (smoke->cells[at] == CELL_FLUID && smoke->cells[below] == CELL_FLUID)
                continue;
            smoke->flow[at][axis] = smoke->cells[at] >= CELL_SOLID      ? wall_speed(smoke, at, axis)
                                    : smoke->cells[below] >= CELL_SOLID ? wall_speed(smoke, below, axis)
                                                                        : winds[axis];
        }
}

// Where the cell is in the pressure's arrays.
static size_t place_of(const Smoke *smoke, size_t slot, CellBox box, int x, int y, int z) {
    return smoke->rows.items[slot * BLOCK_ROWS + (size_t)((z - box.low[2]) * SMOKE_BLOCK + y - box.low[1])] +
           (size_t)(x - box.low[0]);
}

static void write_equations(const SmokeStep *step, int32_t block, size_t slot) {
    Smoke *smoke = step->smoke;
    const CellBox box = smoke_block_cells(smoke, block, false);
    PoissonLevel *level = smoke->poisson.levels;
    FOR_CELLS (smoke, box) {
        if (smoke->cells[at] != CELL_FLUID)
            continue;
        const size_t place = place_of(smoke, slot, box, x, y, z);
        float source = smoke->flow[at][SWELLING] * (float)smoke->spacing;
        int airy = 0, walled = 0;
        for (int axis = 0; axis < 3; axis++) {
            const int stride = smoke->strides[axis], below = smoke->cells[at - stride],
                      above = smoke->cells[at + stride];
            level->links[axis][place] = above == CELL_FLUID;
            airy += (below == CELL_AIR) + (above == CELL_AIR);
            walled += (below >= CELL_SOLID) + (above >= CELL_SOLID);
            source += smoke->flow[at][axis] - smoke->flow[at + stride][axis];
        }
        level->sinks[place] = walled < SMOKE_SIDES ? (float)airy + GIVE : 0;
        level->sources[place] = walled < SMOKE_SIDES ? source : 0;
    }
}

// Into the first spare array.
static void fetch_pressures(const SmokeStep *step, int32_t block, size_t slot) {
    Smoke *smoke = step->smoke;
    const CellBox box = smoke_block_cells(smoke, block, false);
    FOR_CELLS (smoke, box)
        smoke->spares[0][at][0] = smoke->poisson.pressures[place_of(smoke, slot, box, x, y, z)];
}

// A face towards open air is written by the fluid on either side of it.
static void apply_pressures(const SmokeStep *step, int32_t block, size_t slot) {
    (void)slot;
    Smoke *smoke = step->smoke;
    const CellBox box = smoke_block_cells(smoke, block, false);
    FOR_CELLS (smoke, box) {
        if (smoke->cells[at] != CELL_FLUID)
            continue;
        const float pressure = smoke->spares[0][at][0];
        for (int axis = 0; axis < 3; axis++) {
            const int below = at - smoke->strides[axis], above = at + smoke->strides[axis];
            if (smoke->cells[below] == CELL_FLUID)
                smoke->flow[at][axis] += smoke->spares[0][below][0] - pressure;
            else if (smoke->cells[below] == CELL_AIR)
                smoke->flow[at][axis] -= pressure;
            if (smoke->cells[above] == CELL_AIR)
                smoke->flow[above][axis] += pressure;
        }
    }
}

void smoke_project(const SmokeStep *step) {
    Smoke *smoke = step->smoke;
    smoke_for_blocks(step, &smoke->awake, set_boundaries);
    poisson_begin(&smoke->poisson);
    ARRAY_RESERVE(smoke->rows, smoke->awake.count * BLOCK_ROWS);
    for (size_t slot = 0; slot < smoke->awake.count; slot++) {
        const CellBox box = smoke_block_cells(smoke, smoke->awake.items[slot], false);
        for (int z = box.low[2]; z <= box.high[2]; z++)
            for (int y = box.low[1]; y <= box.high[1]; y++)
                smoke->rows
                    .items[slot * BLOCK_ROWS + (size_t)((z - box.low[2]) * SMOKE_BLOCK + y - box.low[1])] =
                    (uint32_t)poisson_place(&smoke->poisson, box.low[0] - 1, y - 1, z - 1);
    }
    poisson_allocate(&smoke->poisson);
    smoke_for_blocks(step, &smoke->awake, write_equations);
    poisson_prepare(&smoke->poisson, step->tick->pool);
    poisson_solve(&smoke->poisson, TOLERANCE, MOST_ITERATIONS, step->tick->pool);
    smoke_for_blocks(step, &smoke->awake, fetch_pressures);
    smoke_for_blocks(step, &smoke->awake, apply_pressures);
}
