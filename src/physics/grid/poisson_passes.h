// The solver's loops over strips. None reads from a neighbour what it writes, so strips go in any order.
#pragma once

#include "physics/grid/poisson.h"

typedef enum {
    POISSON_DIAGONAL, // adds the links to the sinks
    POISSON_START,    // to = the cells of `colour` relaxed from 0
    POISSON_RELAX,    // to = from, with the cells of `colour` relaxed
    POISSON_RESTRICT, // over the next level's strips: its sources = what `from` leaves of this one's
    POISSON_CORRECT,  // to += the next level's guess
    POISSON_MULTIPLY, // to = the matrix times from
    POISSON_DOT,      // sums to * from
    POISSON_TURN,     // to = from + factor * to
    POISSON_ADVANCE,  // pressures += factor * direction; to -= factor * from; sums to * to
} PoissonPassKind;

typedef struct PoissonPass {
    PoissonPassKind kind;
    Poisson *poisson;
    PoissonLevel *level;
    float *to;
    const float *from;
    int colour;
    float factor;
} PoissonPass;

// Returns the pass's sum, if it has one.
typedef double PoissonRun(const PoissonPass *pass, size_t first, size_t end);
ISA_DECLARE(PoissonRun, poisson_run);
