// Buoyancy, vorticity confinement and the scene's forces. They are found at the centres of cells, and shared
// out to the faces.
#include "physics/smoke/smoke.h"

// The scene's forces are asked at the corners of cubes of this many cells, in blocks that hold something.
enum { LATTICE = 4, NODES = SMOKE_BLOCK / LATTICE + 1 };

// Into the first spare array: the curl times the spacing, and its length.
static void find_curl(const SmokeStep *step, int32_t block, size_t slot) {
    (void)slot;
    Smoke *smoke = step->smoke;
    const CellBox box = smoke_block_cells(smoke, block, false);
    const int sy = smoke->strides[1], sz = smoke->strides[2];
    FOR_CELLS (smoke, box) {
        // Differences across the cell, of each velocity at both of its faces.
        const Channels *f = smoke->flow + at;
        const Channels dx = f[1] - f[-1], dy = f[sy] - f[-sy], dz = f[sz] - f[-sz];
        const float a = dy[2] + f[sz + sy][2] - f[sz - sy][2] - dz[1] - f[sy + sz][1] + f[sy - sz][1],
                    b = dz[0] + f[1 + sz][0] - f[1 - sz][0] - dx[2] - f[sz + 1][2] + f[sz - 1][2],
                    c = dx[1] + f[sy + 1][1] - f[sy - 1][1] - dy[0] - f[1 + sy][0] + f[1 - sy][0];
        smoke->spares[0][at] = (Channels){a, b, c, sqrtf(a * a + b * b + c * c)} * 0.25F;
    }
}

// Towards more swirl, crossed with the curl.
static Channels confinement(const Smoke *smoke, int at) {
    const Channels *curl = smoke->spares[0] + at;
    Channels slope = {0};
    for (int axis = 0; axis < 3; axis++) {
        const int stride = smoke->strides[axis];
        if (smoke->cells[at - stride] != CELL_FLUID || smoke->cells[at + stride] != CELL_FLUID)
            return vsplat(0);
        slope[axis] = curl[stride][3] - curl[-stride][3];
    }
    return channels_cross(slope, *curl) * (1 / (sqrtf(channels_dot(slope, slope)) + 1e-6F));
}

// The changes of velocity. Gravity is left out, since the air holds itself up.
static void sample_forces(const SmokeStep *step, CellBox box, Channels changes[NODES * NODES * NODES]) {
    const Smoke *smoke = step->smoke;
    Mote motes[NODES * NODES * NODES];
    Push pushes[COUNT_OF(motes)];
    for (int i = 0; i < (int)COUNT_OF(motes); i++) {
        int cell[3] = {i % NODES, i / NODES % NODES, i / NODES / NODES}, nearest[3];
        for (int axis = 0; axis < 3; axis++) {
            cell[axis] = box.low[axis] + cell[axis] * LATTICE;
            nearest[axis] = cell[axis] < smoke->size[axis] ? cell[axis] : smoke->size[axis];
        }
        const Channels flow =
            smoke_center_velocity(smoke->flow + smoke_index(smoke, nearest[0], nearest[1], nearest[2]),
                                  smoke->strides[1], smoke->strides[2]);
        motes[i] = (Mote){smoke_center(smoke, cell[0], cell[1], cell[2]),
                          {flow[0], flow[1], flow[2]},
                          .mass = 1,
                          .share = 1};
    }
    forces_evaluate(step->tick->forces, motes, COUNT_OF(motes), pushes);
    for (size_t i = 0; i < COUNT_OF(motes); i++) {
        pushes[i].acceleration = vec3_sub(pushes[i].acceleration, step->tick->forces->gravity);
        changes[i] = channels_of(vec3_to_float(push_change(&pushes[i], step->span)));
    }
}

static Channels blend_forces(const Channels *changes, int x, int y, int z) {
    const Channels *first = changes + (z / LATTICE * NODES + y / LATTICE) * NODES + x / LATTICE;
    const float u = (float)(x % LATTICE) / LATTICE, v = (float)(y % LATTICE) / LATTICE,
                w = (float)(z % LATTICE) / LATTICE;
    Channels layers[2];
    for (int i = 0; i < 2; i++, first += (ptrdiff_t)NODES * NODES)
        layers[i] = channels_lerp(channels_lerp(first[0], first[1], u),
                                  channels_lerp(first[NODES], first[NODES + 1], u), v);
    return channels_lerp(layers[0], layers[1], w);
}

// Into the second spare array, where solid cells keep their velocities.
static void find_changes(const SmokeStep *step, int32_t block, size_t slot) {
    (void)slot;
    Smoke *smoke = step->smoke;
    const CellBox box = smoke_block_cells(smoke, block, false);
    const bool forced = step->tick->forces->count > 0 && smoke->blocks[block].occupied;
    Channels changes[NODES * NODES * NODES];
    if (forced)
        sample_forces(step, box, changes);
    const Float3 fall = vec3_to_float(vec3_scale(step->tick->forces->gravity, step->span));
    const float buoyancy = (float)step->params->buoyancy, weight = (float)step->params->weight,
                swirl = (float)(step->params->vorticity * step->span);
    FOR_CELLS (smoke, box) {
        if (smoke->cells[at] != CELL_FLUID)
            continue;
        const Channels gas = smoke->matter[at];
        const float excess = weight * gas[SOOT] - buoyancy * gas[HEAT] / (gas[HEAT] + (float)SMOKE_AMBIENT);
        Channels change = channels_of(fall) * excess;
        // Clear air is left calm: confinement there would only feed on its own noise.
        const float stirred = 20 * (gas[SOOT] + gas[FUEL]) + 0.1F * gas[HEAT];
        if (swirl > 0 && stirred > 0.01F)
            change += confinement(smoke, at) * (swirl * (stirred < 1 ? stirred : 1));
        if (forced)
            change += blend_forces(changes, x - box.low[0], y - box.low[1], z - box.low[2]);
        smoke->spares[1][at] = change;
    }
}

static void apply_changes(const SmokeStep *step, int32_t block, size_t slot) {
    (void)slot;
    Smoke *smoke = step->smoke;
    const CellBox box = smoke_block_cells(smoke, block, false);
    const Channels *changes = smoke->spares[1];
    FOR_CELLS (smoke, box) {
        if (smoke->cells[at] != CELL_FLUID)
            continue;
        Channels sum = changes[at];
        for (int axis = 0; axis < 3; axis++)
            if (smoke->cells[at - smoke->strides[axis]] == CELL_FLUID)
                sum[axis] += changes[at - smoke->strides[axis]][axis];
        smoke->flow[at] += sum * 0.5F;
    }
}

void smoke_accelerate(const SmokeStep *step) {
    if (step->params->vorticity > 0)
        smoke_for_blocks(step, &step->smoke->awake, find_curl);
    smoke_for_blocks(step, &step->smoke->awake, find_changes);
    smoke_for_blocks(step, &step->smoke->awake, apply_changes);
}
