#include "physics/grid/poisson_passes.h"

#include "math/lanes.h"

enum { STRIP = POISSON_STRIP };

// The cells before and after those from `lane` on, along x.
LANES_INLINE Floats load_before(const float *values, size_t at, int lane, const int32_t *beside) {
    const Floats plain = vload(values + at - 1);
    return lane ? plain : vselect(vfirst(1), vsplat(values[(size_t)beside[0] * STRIP + STRIP - 1]), plain);
}

LANES_INLINE Floats load_after(const float *values, size_t at, int lane, const int32_t *beside) {
    const Floats plain = vload(values + at + 1);
    return lane + LANES < STRIP
               ? plain
               : vselect(vfirst(LANES - 1), plain, vsplat(values[(size_t)beside[1] * STRIP]));
}

// The neighbours' values times their links.
LANES_INLINE Floats pull(const PoissonLevel *level, const float *values, size_t strip, int lane) {
    const int32_t *beside = level->beside[strip];
    const size_t at = strip * STRIP + (size_t)lane;
    Floats sum = load_before(level->links[0], at, lane, beside) * load_before(values, at, lane, beside) +
                 vload(level->links[0] + at) * load_after(values, at, lane, beside);
    for (int axis = 1; axis < 3; axis++) {
        const size_t lower = (size_t)beside[2 * axis] * STRIP + (size_t)lane,
                     upper = (size_t)beside[2 * axis + 1] * STRIP + (size_t)lane;
        sum += vload(level->links[axis] + lower) * vload(values + lower) +
               vload(level->links[axis] + at) * vload(values + upper);
    }
    return sum;
}

LANES_INLINE Floats multiply(const PoissonLevel *level, const float *values, size_t strip, int lane) {
    const size_t at = strip * STRIP + (size_t)lane;
    return vload(level->sinks + at) * vload(values + at) - pull(level, values, strip, lane);
}

LANES_INLINE void add_links(const PoissonLevel *level, size_t strip, int lane) {
    const int32_t *beside = level->beside[strip];
    const size_t at = strip * STRIP + (size_t)lane;
    Floats sum = vload(level->sinks + at) + load_before(level->links[0], at, lane, beside);
    for (int axis = 0; axis < 3; axis++)
        sum += vload(level->links[axis] + at);
    for (int axis = 1; axis < 3; axis++)
        sum += vload(level->links[axis] + (size_t)beside[2 * axis] * STRIP + lane);
    vstore(level->sinks + at, sum);
}

LANES_INLINE void relax(const PoissonPass *pass, size_t strip, int lane, bool from_zero) {
    const PoissonLevel *level = pass->level;
    const size_t at = strip * STRIP + (size_t)lane;
    const CellKey key = level->strips.keys.items[strip];
    const int parity = cell_coordinate(key, 1) + cell_coordinate(key, 2) + pass->colour;
    const Floats diagonal = vload(level->sinks + at), source = vload(level->sources + at);
    const Mask chosen = (((vlane_numbers() + parity) & 1) == 0) & (diagonal > 0);
    vstore(pass->to + at, from_zero
                              ? vkeep(chosen, source / diagonal)
                              : vselect(chosen, (source + pull(level, pass->from, strip, lane)) / diagonal,
                                        vload(pass->from + at)));
}

static void restrict_strip(const PoissonPass *pass, size_t strip) {
    const PoissonLevel *fine = pass->level, *coarse = fine + 1;
    float sums[2 * STRIP];
    for (int half = 0; half < 2; half++)
        for (int lane = 0; lane < STRIP; lane += LANES) {
            Floats sum = {0};
            for (int child = half; child < 8; child += 2) {
                const size_t own = (size_t)coarse->children[strip][child];
                if (own)
                    sum += vload(fine->sources + own * STRIP + lane) - multiply(fine, pass->from, own, lane);
            }
            vstore(sums + half * STRIP + lane, sum);
        }
    for (size_t i = 0; i < STRIP; i++)
        coarse->sources[strip * STRIP + i] = sums[2 * i] + sums[2 * i + 1];
}

LANES_INLINE void correct(const PoissonPass *pass, size_t strip, int lane) {
    const PoissonLevel *fine = pass->level;
    const size_t at = strip * STRIP + (size_t)lane, half = fine->strips.keys.items[strip] & 1;
    const float *coarse = fine[1].guess + (size_t)fine->parents[strip] * STRIP + half * STRIP / 2 + lane / 2;
    Floats doubled = {0};
    FOR_LANES (i)
        doubled[i] = coarse[i / 2];
    vstore(pass->to + at, vload(pass->to + at) + vkeep(vload(fine->sinks + at) > 0, doubled));
}

LANES_INLINE Floats advance(const PoissonPass *pass, size_t at) {
    float *pressures = pass->poisson->pressures + at;
    vstore(pressures, vload(pressures) + pass->factor * vload(pass->poisson->direction + at));
    const Floats rest = vload(pass->to + at) - pass->factor * vload(pass->from + at);
    vstore(pass->to + at, rest);
    return rest * rest;
}

// Runs a statement for each vector of the strips, which starts at `at`.
#define EACH_VECTOR(statement)                                                                               \
    for (size_t strip = first; strip < end; strip++)                                                         \
        _Pragma("GCC unroll 4") for (int lane = 0; lane < STRIP; lane += LANES) {                            \
            const size_t at __attribute__((unused)) = strip * STRIP + (size_t)lane;                          \
            statement;                                                                                       \
        }

double LANES_NAME(poisson_run)(const PoissonPass *shared, size_t first, size_t end) {
    const PoissonPass own = *shared, *pass = &own;
    Floats sums[STRIP / LANES] = {{0}}; // one for each place in a strip, whatever the width of a vector
    switch (pass->kind) {
    case POISSON_DIAGONAL:
        EACH_VECTOR(add_links(pass->level, strip, lane))
        break;
    case POISSON_START:
        EACH_VECTOR(relax(pass, strip, lane, true))
        break;
    case POISSON_RELAX:
        EACH_VECTOR(relax(pass, strip, lane, false))
        break;
    case POISSON_RESTRICT:
        for (size_t strip = first; strip < end; strip++)
            restrict_strip(pass, strip);
        break;
    case POISSON_CORRECT:
        EACH_VECTOR(correct(pass, strip, lane))
        break;
    case POISSON_MULTIPLY:
        EACH_VECTOR(vstore(pass->to + at, multiply(pass->level, pass->from, strip, lane)))
        break;
    case POISSON_DOT:
        EACH_VECTOR(sums[lane / LANES] += vload(pass->to + at) * vload(pass->from + at))
        break;
    case POISSON_TURN:
        EACH_VECTOR(vstore(pass->to + at, vload(pass->from + at) + pass->factor * vload(pass->to + at)))
        break;
    case POISSON_ADVANCE:
        EACH_VECTOR(sums[lane / LANES] += advance(pass, at))
        break;
    }
    double total = 0;
    for (int i = 0; i < STRIP; i++)
        total += sums[i / LANES][i % LANES];
    return total;
}
