// A coarse cell stands for eight fine ones. Its links are half the sum of those that it covers, which is what
// the same walls would give on the coarser grid, so thin obstacles and odd outlines carry over. The cycle
// relaxes red and then black cells on the way down, and the reverse on the way up, and so is symmetric.
#include "physics/grid/poisson_passes.h"

#include <string.h>

enum { STRIP = POISSON_STRIP, STRIPS_PER_TASK = 1024, FEWEST_CELLS = 8, COARSEST_SWEEPS = 4 };
// Air stays where it is while the cells' centres draw back from it, so sinks shrink less than links.
static const float COARSE_LINK = 0.5F, COARSE_SINK = 0.7F;
static const CellKey ABSENT = UINT64_MAX;

typedef struct Job {
    PoissonPass pass;
    size_t strips;
} Job;

static void run_task(void *context, size_t task, int worker) {
    (void)worker;
    static PoissonRun *const VERSIONS[] = ISA_VERSIONS(poisson_run);
    const Job *job = context;
    const size_t first = 1 + task * STRIPS_PER_TASK, end = first + STRIPS_PER_TASK;
    job->pass.poisson->sums.items[task] =
        VERSIONS[job->pass.poisson->isa](&job->pass, first, end < job->strips ? end : job->strips);
}

static double run(PoissonPass pass, Pool *pool) {
    Job job = {pass, pass.level[pass.kind == POISSON_RESTRICT].strips.keys.count};
    const size_t tasks = (job.strips + STRIPS_PER_TASK - 2) / STRIPS_PER_TASK;
    ARRAY_RESERVE(pass.poisson->sums, tasks);
    pool_for(tasks > 2 ? pool : NULL, tasks, run_task, &job);
    double sum = 0;
    for (size_t i = 0; i < tasks; i++)
        sum += pass.poisson->sums.items[i];
    return sum;
}

static void begin_level(PoissonLevel *level) {
    cell_map_clear(&level->strips);
    cell_map_add(&level->strips, ABSENT);
}

void poisson_begin(Poisson *poisson) {
    poisson->level_count = 1;
    begin_level(poisson->levels);
}

size_t poisson_place(Poisson *poisson, int x, int y, int z) {
    const int lane = x & (STRIP - 1);
    return (size_t)cell_map_add(&poisson->levels[0].strips, cell_key((x - lane) / STRIP, y, z)) * STRIP +
           (size_t)lane;
}

static void free_arrays(PoissonLevel *level) {
    void *arrays[] = {level->links[0], level->links[1], level->links[2], level->sinks,   level->sources,
                      level->guess,    level->spare,    level->beside,   level->parents, level->children};
    for (size_t i = 0; i < COUNT_OF(arrays); i++)
        free(arrays[i]);
}

// With a strip to spare, for loads that reach one cell past the end.
static float *new_array(const PoissonLevel *level) {
    return memory_aligned_zeroed((level->capacity + 1) * STRIP, sizeof(float));
}

// Returns whether the arrays are new.
static bool allocate_level(PoissonLevel *level) {
    const size_t count = level->strips.keys.count;
    float **arrays[] = {&level->links[0], &level->links[1], &level->links[2], &level->sinks,
                        &level->sources,  &level->guess,    &level->spare};
    if (count <= level->capacity) {
        for (size_t i = 0; i < 5; i++)
            memset(*arrays[i], 0, count * STRIP * sizeof(float));
        memset(level->children, 0, count * sizeof *level->children);
        return false;
    }
    free_arrays(level);
    level->capacity = count + count / 8;
    for (size_t i = 0; i < COUNT_OF(arrays); i++)
        *arrays[i] = new_array(level);
    level->beside = memory_zeroed(level->capacity, sizeof *level->beside);
    level->parents = memory_zeroed(level->capacity, sizeof *level->parents);
    level->children = memory_zeroed(level->capacity, sizeof *level->children);
    return true;
}

void poisson_allocate(Poisson *poisson) {
    if (!allocate_level(poisson->levels))
        return;
    free(poisson->pressures);
    free(poisson->direction);
    poisson->pressures = new_array(poisson->levels);
    poisson->direction = new_array(poisson->levels);
}

static void find_neighbours(PoissonLevel *level) {
    const size_t count = level->strips.keys.count;
    memset(level->beside, 0, count * sizeof *level->beside);
    for (size_t strip = 1; strip < count; strip++)
        for (int axis = 0; axis < 3; axis++) {
            const int32_t upper =
                cell_map_find(&level->strips, cell_step(level->strips.keys.items[strip], axis, 1));
            if (upper == NO_CELL)
                continue;
            level->beside[strip][2 * axis + 1] = upper;
            level->beside[upper][2 * axis] = (int32_t)strip;
        }
}

static int halve(int coordinate) {
    return (coordinate - (coordinate & 1)) / 2;
}

// Needs the sinks before the links are added to them.
static void coarsen(PoissonLevel *fine, PoissonLevel *coarse) {
    const CellKey *keys = fine->strips.keys.items;
    begin_level(coarse);
    for (size_t strip = 1; strip < fine->strips.keys.count; strip++)
        fine->parents[strip] =
            cell_map_add(&coarse->strips, cell_key(halve(cell_coordinate(keys[strip], 0)),
                                                   halve(cell_coordinate(keys[strip], 1)),
                                                   halve(cell_coordinate(keys[strip], 2))));
    allocate_level(coarse);
    for (size_t strip = 1; strip < fine->strips.keys.count; strip++) {
        int odd[3];
        for (int axis = 0; axis < 3; axis++)
            odd[axis] = cell_coordinate(keys[strip], axis) & 1;
        coarse->children[fine->parents[strip]][odd[0] + 2 * odd[1] + 4 * odd[2]] = (int32_t)strip;
        size_t to = (size_t)fine->parents[strip] * STRIP + (size_t)odd[0] * STRIP / 2;
        for (size_t at = strip * STRIP; at < (strip + 1) * STRIP; at += 2, to++) {
            coarse->sinks[to] += COARSE_SINK * (fine->sinks[at] + fine->sinks[at + 1]);
            coarse->links[0][to] += COARSE_LINK * fine->links[0][at + 1];
            for (int axis = 1; axis < 3; axis++)
                if (odd[axis])
                    coarse->links[axis][to] +=
                        COARSE_LINK * (fine->links[axis][at] + fine->links[axis][at + 1]);
        }
    }
}

static bool is_coarsest(const PoissonLevel *level) {
    int linked = 0;
    for (size_t at = 0; at < level->strips.keys.count * STRIP && linked <= FEWEST_CELLS; at++)
        linked += level->links[0][at] + level->links[1][at] + level->links[2][at] > 0;
    return linked <= FEWEST_CELLS;
}

void poisson_prepare(Poisson *poisson, Pool *pool) {
    for (PoissonLevel *level = poisson->levels; level < poisson->levels + poisson->level_count; level++) {
        if (poisson->level_count < POISSON_MOST_LEVELS && !is_coarsest(level)) {
            coarsen(level, level + 1);
            poisson->level_count++;
        }
        find_neighbours(level);
        run((PoissonPass){POISSON_DIAGONAL, poisson, level}, pool);
    }
}

// From the level's sources to its guess.
static void cycle(Poisson *poisson, PoissonLevel *level, Pool *pool) {
    const bool coarsest = level == poisson->levels + poisson->level_count - 1;
    // Coarse levels are cheap, and a second sweep there saves more iterations than it costs.
    const int sweeps = coarsest ? COARSEST_SWEEPS : level == poisson->levels ? 1 : 2;
    for (int i = 0; i < sweeps; i++) {
        run((PoissonPass){i ? POISSON_RELAX : POISSON_START, poisson, level, level->spare, level->guess, 0},
            pool);
        run((PoissonPass){POISSON_RELAX, poisson, level, level->guess, level->spare, 1}, pool);
    }
    if (!coarsest) {
        run((PoissonPass){POISSON_RESTRICT, poisson, level, NULL, level->guess}, pool);
        cycle(poisson, level + 1, pool);
        run((PoissonPass){POISSON_CORRECT, poisson, level, level->guess}, pool);
    }
    for (int i = 0; i < sweeps; i++) {
        run((PoissonPass){POISSON_RELAX, poisson, level, level->spare, level->guess, 1}, pool);
        run((PoissonPass){POISSON_RELAX, poisson, level, level->guess, level->spare, 0}, pool);
    }
}

int poisson_solve(Poisson *poisson, double tolerance, int most_iterations, Pool *pool) {
    PoissonLevel *top = poisson->levels;
    memset(poisson->pressures, 0, poisson_size(poisson) * sizeof(float));
    memset(poisson->direction, 0, poisson_size(poisson) * sizeof(float));
    double left = run((PoissonPass){POISSON_DOT, poisson, top, top->sources, top->sources}, pool), last = 0;
    const double goal = tolerance * tolerance * left + 1e-30;
    int iterations = 0;
    for (; left > goal && iterations < most_iterations; iterations++) {
        cycle(poisson, top, pool);
        const double along = run((PoissonPass){POISSON_DOT, poisson, top, top->sources, top->guess}, pool);
        run((PoissonPass){POISSON_TURN, poisson, top, poisson->direction, top->guess,
                          .factor = iterations ? (float)(along / last) : 0},
            pool);
        run((PoissonPass){POISSON_MULTIPLY, poisson, top, top->spare, poisson->direction}, pool);
        if (poisson->couple)
            poisson->couple(poisson->context, poisson->direction, top->spare);
        const double curve =
            run((PoissonPass){POISSON_DOT, poisson, top, top->spare, poisson->direction}, pool);
        if (!(along > 0 && curve > 1e-12 * along))
            break;
        left = run((PoissonPass){POISSON_ADVANCE, poisson, top, top->sources, top->spare,
                                 .factor = (float)(along / curve)},
                   pool);
        last = along;
    }
    return iterations;
}

void poisson_free(Poisson *poisson) {
    for (int i = 0; i < POISSON_MOST_LEVELS; i++) {
        cell_map_free(&poisson->levels[i].strips);
        free_arrays(&poisson->levels[i]);
    }
    free(poisson->pressures);
    free(poisson->direction);
    free(poisson->sums.items);
    *poisson = (Poisson){0};
}
