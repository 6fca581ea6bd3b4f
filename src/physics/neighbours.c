// Cells that follow each other along x get buckets that do too, so the 27 cells round a point are 9 runs.
#include "physics/neighbours.h"

#include <string.h>

enum { POINTS_PER_TASK = 16384, FEWEST_BUCKETS = 256 };

static inline uint32_t cell_of(float coordinate, float inverse_cell) {
    const double cell = scalar_clamp((double)coordinate * inverse_cell, -1e9, 1e9);
    return (uint32_t)(int64_t)(cell + 0x1p30);
}

// The steps between rows and layers are chosen for each table so that the nine runs never overlap.
static inline uint32_t bucket_of(const Neighbours *grid, Float3 point) {
    return (cell_of(point.x, grid->inverse_cell) + cell_of(point.y, grid->inverse_cell) * grid->row +
            cell_of(point.z, grid->inverse_cell) * grid->layer) &
           grid->mask;
}

typedef struct Sorting {
    Neighbours *grid;
    const Float3 *points;
} Sorting;

static void find_buckets(void *context, size_t task, int worker) {
    (void)worker;
    const Sorting *sorting = context;
    Neighbours *grid = sorting->grid;
    for (size_t i = task * POINTS_PER_TASK; i < (task + 1) * POINTS_PER_TASK && i < grid->order.count; i++)
        grid->buckets.items[i] = bucket_of(grid, sorting->points[i]);
}

void neighbours_build(Neighbours *grid, const Float3 *points, size_t count, double reach, Pool *pool) {
    uint32_t size = FEWEST_BUCKETS, side = 5;
    while (size < 2 * count)
        size *= 2;
    while ((uint64_t)(side + 2) * (side + 2) * (side + 2) <= size)
        side += 2;
    // The table is a block of about side^3 cells that repeats, shifted, through space.
    grid->row = side;
    grid->layer = side * side + side / 2;
    grid->mask = size - 1;
    grid->inverse_cell = (float)scalar_min(0.999999 / reach, 1e30);
    ARRAY_RESERVE(grid->starts, (size_t)size + 2);
    ARRAY_RESERVE(grid->order, count);
    ARRAY_RESERVE(grid->points, count);
    ARRAY_RESERVE(grid->buckets, count);
    grid->starts.count = (size_t)size + 1;
    grid->order.count = grid->points.count = grid->buckets.count = count;
    pool_for(pool, (count + POINTS_PER_TASK - 1) / POINTS_PER_TASK, find_buckets, &(Sorting){grid, points});

    // Counted two places on and filled one place on, each entry ends as its bucket's start.
    uint32_t *starts = memset(grid->starts.items, 0, ((size_t)size + 2) * sizeof *starts);
    for (size_t i = 0; i < count; i++)
        starts[grid->buckets.items[i] + 2]++;
    for (size_t i = 2; i < (size_t)size + 2; i++)
        starts[i] += starts[i - 1];
    for (size_t i = 0; i < count; i++) {
        const uint32_t place = starts[grid->buckets.items[i] + 1]++;
        grid->order.items[place] = (uint32_t)i;
        grid->points.items[place] = points[i];
    }
}

void neighbours_free(Neighbours *grid) {
    free(grid->starts.items);
    free(grid->order.items);
    free(grid->points.items);
    free(grid->buckets.items);
    *grid = (Neighbours){0};
}

int neighbours_runs(const Neighbours *grid, Float3 point, NeighbourRun runs[NEIGHBOUR_RUNS]) {
    if (!grid->order.count)
        return 0;
    const uint32_t corner = bucket_of(grid, point) - 1 - grid->row - grid->layer,
                   *starts = grid->starts.items;
    int count = 0;
    for (uint32_t z = 0; z < 3; z++) {
        for (uint32_t y = 0; y < 3; y++) {
            uint32_t first = (corner + y * grid->row + z * grid->layer) & grid->mask, end = first + 3;
            if (end > grid->mask + 1) {
                runs[count] = (NeighbourRun){starts[first], starts[grid->mask + 1]};
                count += runs[count].first != runs[count].end;
                first = 0, end &= grid->mask;
            }
            runs[count] = (NeighbourRun){starts[first], starts[end]};
            count += runs[count].first != runs[count].end;
        }
    }
    return count;
}
