// Carries matter and velocity along the flow, to second order: a plain step and the same step in reverse show
// the error, and half of it is made up for. Velocity is corrected after the step (Selle et al., "An
// Unconditionally Stable MacCormack Method", 2008). Matter is corrected before it is stepped again (Dupont
// and Liu's back and forth error compensation), which costs a pass more but keeps sharp edges from lagging.
// Results stay within the values that they were blended from.
#include "physics/smoke/smoke.h"

// In cells, along each axis. It keeps all reads within the fringe.
static const float LONGEST_TRACE = SMOKE_BLOCK - 2;
// Less than this keeps no block awake.
static const Channels TRACES = {2e-3F, 3, 2e-3F, INFINITY};

// A copy of what the loops need, which the compiler can keep in registers.
typedef struct Tracer {
    Channels last; // place in the arrays
    int sy, sz;
    float scale; // from velocities to cells
} Tracer;

// The eight cells round a place.
typedef struct Stencil {
    int first;
    Channels shares;
} Stencil;

static Tracer tracer_of(const Smoke *smoke, double span) {
    const Channels size = {(float)smoke->size[0], (float)smoke->size[1], (float)smoke->size[2], 0};
    return (Tracer){(size + 1) * (1 - 0x1p-22F), smoke->strides[1], smoke->strides[2],
                    (float)(span / smoke->spacing)};
}

LANES_INLINE Channels way_of(const Tracer *tracer, Channels velocity) {
    return vclamp(velocity * tracer->scale, -LONGEST_TRACE, LONGEST_TRACE);
}

LANES_INLINE Stencil stencil_at(const Tracer *tracer, Channels place) {
    place = vmin(vmax(place, vsplat(0)), tracer->last);
    const Ints whole = vto_int(place);
    return (Stencil){whole[0] + whole[1] * tracer->sy + whole[2] * tracer->sz, place - vto_float(whole)};
}

LANES_INLINE Channels blend(const Tracer *tracer, const Channels *field, Channels place) {
    const Stencil stencil = stencil_at(tracer, place);
    const Channels *a = field + stencil.first, *b = a + tracer->sy, *c = a + tracer->sz, *d = c + tracer->sy;
    const float u = stencil.shares[0], v = stencil.shares[1];
    const Channels near = channels_lerp(channels_lerp(a[0], a[1], u), channels_lerp(b[0], b[1], u), v),
                   far = channels_lerp(channels_lerp(c[0], c[1], u), channels_lerp(d[0], d[1], u), v);
    return channels_lerp(near, far, stencil.shares[2]);
}

LANES_INLINE Channels confine(const Tracer *tracer, const Channels *field, Channels place, Channels value) {
    const Channels *a = field + stencil_at(tracer, place).first, *b = a + tracer->sy, *c = a + tracer->sz,
                   *d = c + tracer->sy;
    const Channels low = vmin(vmin(vmin(a[0], a[1]), vmin(b[0], b[1])),
                              vmin(vmin(c[0], c[1]), vmin(d[0], d[1]))),
                   high = vmax(vmax(vmax(a[0], a[1]), vmax(b[0], b[1])),
                               vmax(vmax(c[0], c[1]), vmax(d[0], d[1])));
    return vmin(vmax(value, low), high);
}

// Solids have no say in a blend of matter.
LANES_INLINE Channels blend_matter(const Tracer *tracer, const Channels *field, Channels place) {
    Channels gas = blend(tracer, field, place);
    if (gas[BLOCKED] > 0) {
        gas = gas[BLOCKED] < 0.999F ? gas / (1 - gas[BLOCKED]) : vsplat(0);
        gas[BLOCKED] = 0;
    }
    return gas;
}

// Stops short of solids, so that nothing is fetched through a thin wall.
static Channels trace_clear(const Tracer *tracer, const Channels *matter, Channels from, Channels way) {
    const Channels lengths = vabs(way);
    const int steps = 1 + (int)(1.5F * (lengths[0] + lengths[1] + lengths[2]));
    const Channels stride = way / (float)steps;
    for (int i = 0; i < steps && matter[stencil_at(tracer, from + stride + 0.5F).first][BLOCKED] == 0; i++)
        from += stride;
    return from;
}

LANES_INLINE Channels center_velocity(const Tracer *tracer, const Channels *flow) {
    return smoke_center_velocity(flow, tracer->sy, tracer->sz);
}

// At the lower face along one axis, of a cell whose centre has the given velocity.
LANES_INLINE Channels face_velocity(const Tracer *tracer, const Channels *flow, Channels center, int axis) {
    const int stride = axis == 0 ? 1 : axis == 1 ? tracer->sy : tracer->sz;
    Channels velocity = (center + center_velocity(tracer, flow - stride)) * 0.5F;
    velocity[axis] = (*flow)[axis];
    return velocity;
}

static bool is_near_solid(const Smoke *smoke, int32_t block) {
    const int *counts = smoke->block_counts, total = counts[0] * counts[1] * counts[2];
    bool near = false;
    for (int i = 0; i < 27; i++) {
        const int other = block + (i % 3 - 1) + (i / 3 % 3 - 1 + (i / 9 - 1) * counts[1]) * counts[0];
        near |= other >= 0 && other < total && smoke->blocks[other].state == BLOCK_AWAKE &&
                smoke->blocks[other].has_solid;
    }
    return near;
}

// Into the first spare array.
static void step_matter(const SmokeStep *step, int32_t block, size_t slot) {
    (void)slot;
    Smoke *smoke = step->smoke;
    const Tracer tracer = tracer_of(smoke, step->span);
    const CellBox whole = smoke_block_cells(smoke, block, true), box = smoke_block_cells(smoke, block, false);
    const Channels *matter = smoke->matter, *flow = smoke->flow;
    Channels *plain = smoke->spares[0];
    FOR_CELLS (smoke, whole)
        plain[at] = smoke->spares[1][at] = matter[at];
    if (smoke->blocks[block].state != BLOCK_AWAKE)
        return;
    const bool careful = is_near_solid(smoke, block);
    FOR_CELLS (smoke, box) {
        if (matter[at][BLOCKED] > 0)
            continue;
        const Channels here = {(float)x, (float)y, (float)z},
                       way = way_of(&tracer, center_velocity(&tracer, flow + at));
        plain[at] =
            blend_matter(&tracer, matter, careful ? trace_clear(&tracer, matter, here, -way) : here - way);
    }
}

// Into the second spare array.
static void compensate_matter(const SmokeStep *step, int32_t block, size_t slot) {
    (void)slot;
    Smoke *smoke = step->smoke;
    const Tracer tracer = tracer_of(smoke, step->span);
    const CellBox box = smoke_block_cells(smoke, block, false);
    const Channels *matter = smoke->matter, *flow = smoke->flow, *plain = smoke->spares[0];
    const bool careful = is_near_solid(smoke, block);
    FOR_CELLS (smoke, box) {
        if (plain[at][BLOCKED] > 0 || !vany(plain[at] + matter[at] > 0))
            continue;
        const Channels here = {(float)x, (float)y, (float)z},
                       way = way_of(&tracer, center_velocity(&tracer, flow + at));
        const Channels ahead = careful ? trace_clear(&tracer, matter, here, way) : here + way;
        // What has left through an open side cannot be fetched back.
        if (!(vbits((ahead < 1) | (ahead > tracer.last - 1)) & 7))
            smoke->spares[1][at] += (matter[at] - blend_matter(&tracer, plain, ahead)) * 0.5F;
    }
}

// In place of the plain step.
static void finish_matter(const SmokeStep *step, int32_t block, size_t slot) {
    (void)slot;
    Smoke *smoke = step->smoke;
    const Tracer tracer = tracer_of(smoke, step->span);
    const CellBox box = smoke_block_cells(smoke, block, false);
    const Channels *matter = smoke->matter, *flow = smoke->flow, *compensated = smoke->spares[1];
    Channels *result = smoke->spares[0];
    const bool careful = is_near_solid(smoke, block);
    Mask occupied = {0};
    FOR_CELLS (smoke, box) {
        if (result[at][BLOCKED] > 0 || !vany(result[at] > 0))
            continue;
        const Channels here = {(float)x, (float)y, (float)z},
                       way = way_of(&tracer, center_velocity(&tracer, flow + at));
        const Channels behind = careful ? trace_clear(&tracer, matter, here, -way) : here - way;
        const Channels gas = confine(&tracer, matter, behind, blend_matter(&tracer, compensated, behind));
        result[at] = vkeep(gas > TRACES * 1e-2F, gas);
        occupied |= gas > TRACES;
    }
    smoke->blocks[block].occupied = vany(occupied);
}

// Also takes the plain step of the velocity.
static void keep_matter(const SmokeStep *step, int32_t block, size_t slot) {
    (void)slot;
    Smoke *smoke = step->smoke;
    const Tracer tracer = tracer_of(smoke, step->span);
    const CellBox whole = smoke_block_cells(smoke, block, true), box = smoke_block_cells(smoke, block, false);
    const Channels *flow = smoke->flow;
    Channels *plain = smoke->spares[0];
    FOR_CELLS (smoke, whole) {
        smoke->matter[at] = plain[at];
        plain[at] = flow[at];
    }
    if (smoke->blocks[block].state != BLOCK_AWAKE)
        return;
    FOR_CELLS (smoke, box) {
        const Channels here = {(float)x, (float)y, (float)z}, center = center_velocity(&tracer, flow + at);
        Channels result = {0};
#pragma GCC unroll 3
        for (int axis = 0; axis < 3; axis++)
            result[axis] = blend(
                &tracer, flow, here - way_of(&tracer, face_velocity(&tracer, flow + at, center, axis)))[axis];
        plain[at] = result;
    }
}

// Away from the smoke, the plain step is good enough.
static void correct_flow(const SmokeStep *step, int32_t block, size_t slot) {
    (void)slot;
    Smoke *smoke = step->smoke;
    const Tracer tracer = tracer_of(smoke, step->span);
    const CellBox box = smoke_block_cells(smoke, block, false);
    const Channels *flow = smoke->flow, *plain = smoke->spares[0];
    if (!smoke->blocks[block].occupied)
        return;
    FOR_CELLS (smoke, box) {
        const Channels here = {(float)x, (float)y, (float)z}, center = center_velocity(&tracer, flow + at);
        Channels result = {0};
#pragma GCC unroll 3
        for (int axis = 0; axis < 3; axis++) {
            const Channels way = way_of(&tracer, face_velocity(&tracer, flow + at, center, axis));
            const Channels error = flow[at] - blend(&tracer, plain, here + way);
            result[axis] = confine(&tracer, flow, here - way, plain[at] + error * 0.5F)[axis];
        }
        smoke->spares[1][at] = result;
    }
}

static void keep_flow(const SmokeStep *step, int32_t index, size_t slot) {
    (void)slot;
    Smoke *smoke = step->smoke;
    SmokeBlock *block = &smoke->blocks[index];
    const CellBox box = smoke_block_cells(smoke, index, false);
    const Channels *result = smoke->spares[block->occupied];
    Channels fastest = {0}, sum = {0};
    FOR_CELLS (smoke, box) {
        smoke->flow[at] = result[at];
        fastest = vmax(fastest, vabs(result[at]));
        sum += result[at];
    }
    block->fastest =
        isfinite(sum[0] + sum[1] + sum[2]) ? fmaxf(fastest[0], fmaxf(fastest[1], fastest[2])) : INFINITY;
}

void smoke_advect(const SmokeStep *step) {
    Smoke *smoke = step->smoke;
    smoke_for_blocks(step, &smoke->awake, step_matter);
    smoke_for_blocks(step, &smoke->fringe, step_matter);
    smoke_for_blocks(step, &smoke->awake, compensate_matter);
    smoke_for_blocks(step, &smoke->awake, finish_matter);
    smoke_for_blocks(step, &smoke->awake, keep_matter);
    smoke_for_blocks(step, &smoke->fringe, keep_matter);
    smoke_for_blocks(step, &smoke->awake, correct_flow);
    smoke_for_blocks(step, &smoke->awake, keep_flow);
    smoke->fastest = 0;
    for (size_t i = 0; i < smoke->awake.count; i++)
        smoke->fastest = scalar_max(smoke->fastest, smoke->blocks[smoke->awake.items[i]].fastest);
}

// It reads only the state, and so not the rim.
Channels smoke_drifted(const Smoke *smoke, int x, int y, int z, double span) {
    const Tracer tracer = tracer_of(smoke, span);
    const int at = smoke_index(smoke, x, y, z);
    const Channels here = {(float)x, (float)y, (float)z};
    const Channels place = vmin(vmax(here - way_of(&tracer, smoke->flow[at]), vsplat(1)), tracer.last - 1);
    return smoke->matter[at][BLOCKED] > 0 ? vsplat(0) : blend_matter(&tracer, smoke->matter, place);
}
