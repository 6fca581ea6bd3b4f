// Finds the points near a point, through a hashed grid of cubic cells. Zero is empty.
#pragma once

#include "base/memory.h"
#include "base/pool.h"
#include "math/vec.h"

#include <stdint.h>

typedef struct Neighbours {
    float inverse_cell;
    uint32_t mask, row, layer;
    ARRAY(uint32_t) starts; // of each bucket in the two arrays below, and then their end
    ARRAY(uint32_t) order;  // the points' numbers, bucket by bucket, and ascending within each
    ARRAY(Float3) points;   // their positions, in that order
    ARRAY(uint32_t) buckets;
} Neighbours;

// `reach`, above 0, is the farthest that a neighbour can be. Memory is reused from the last build.
void neighbours_build(Neighbours *grid, const Float3 *points, size_t count, double reach, Pool *pool);
void neighbours_free(Neighbours *grid);

// Places in `order` and `points`.
typedef struct NeighbourRun {
    uint32_t first, end;
} NeighbourRun;

enum { NEIGHBOUR_RUNS = 18 };

// Runs that hold every point within reach exactly once, among others that are farther: test the distance.
// Returns how many. Thread-safe, and fastest when asked for the points in their `order`.
int neighbours_runs(const Neighbours *grid, Float3 point, NeighbourRun runs[NEIGHBOUR_RUNS]);
