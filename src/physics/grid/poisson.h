// Solves for the pressure on a sparse grid, by conjugate gradients with a multigrid cycle as preconditioner.
// The equation of a cell is
//
//     sink * p + the sum over its six faces of link * (p - p of the neighbour) = source.
//
// A link is the open share of a face between two cells of fluid, and a sink the sum of those towards air,
// where p is 0. A cell with neither takes no part. Cells are stored in strips along x, and only the strips
// that are asked for cost anything. The result depends on neither the pool's size nor the instruction set.
#pragma once

#include "base/cpu.h"
#include "base/pool.h"
#include "physics/grid/cell_map.h"

enum { POISSON_STRIP = 16, POISSON_MOST_LEVELS = 16 };
// For estimates of memory.
enum { POISSON_BYTES_PER_CELL = 48 };

// Arrays of floats have POISSON_STRIP entries for each strip. Strip 0 stands for all that are absent.
typedef struct PoissonLevel {
    CellMap strips;
    size_t capacity;
    float *links[3]; // to the next cell along each axis
    float *sinks;    // poisson_prepare adds the links, which makes it the matrix's diagonal
    float *sources, *guess, *spare;
    int32_t (*beside)[6]; // strips: lower and upper along x, then y, then z
    int32_t *parents;
    int32_t (*children)[8];
} PoissonLevel;

// Zero is empty. Memory is reused from one system to the next.
typedef struct Poisson {
    PoissonLevel levels[POISSON_MOST_LEVELS]; // the caller fills in the first one's links, sinks and sources
    int level_count;
    float *pressures, *direction;
    ARRAY(double) sums;
    Isa isa; // for the caller to set

    // Optional: adds a symmetric, positive semidefinite matrix times `pressures` to `product`.
    void (*couple)(void *context, const float *pressures, float *product);
    void *context;
} Poisson;

// A system is made in this order: poisson_begin, poisson_place for each cell of fluid, poisson_allocate,
// writing the links and sinks, and poisson_prepare. Links must be 0 unless both cells take part.
void poisson_begin(Poisson *poisson);
// The cell's position in the arrays.
size_t poisson_place(Poisson *poisson, int x, int y, int z);
// Leaves the links, sinks and sources 0.
void poisson_allocate(Poisson *poisson);
void poisson_prepare(Poisson *poisson, Pool *pool);

// The length of the first level's arrays.
static inline size_t poisson_size(const Poisson *poisson) {
    return poisson->levels[0].strips.keys.count * POISSON_STRIP;
}

// Writes `pressures`, and leaves what remains of the sources in their place. It stops when their root mean
// square has shrunk by `tolerance`, and returns the number of iterations. Sources must be 0 in cells that
// take no part, and should sum to 0 over fluid that touches no air. It may be called again with new sources.
int poisson_solve(Poisson *poisson, double tolerance, int most_iterations, Pool *pool);
void poisson_free(Poisson *poisson);
