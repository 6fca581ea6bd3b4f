// Moves the bodies through one tick, in substeps that each take one pass over the contacts to push and one to
// relax (Macklin et al., "Small Steps in Physics Simulation", 2019).
#pragma once

#include "physics/rigid/colouring.h"
#include "physics/rigid/knocks.h"

// Zero is empty.
typedef struct Solver {
    BatchRun *run;
    int substeps;
    Mover *movers; // these three by body; the first two hold the tick's result
    Drive *drives;
    Vec3 *inverse_inertia;
    size_t body_batches;
    Colouring colouring;
    Knocks knocks;
    Linkage linkage;
    ARRAY(struct Job) jobs;
} Solver;

void solver_start(Solver *solver, const RigidWorld *world, double step, Isa isa);
// Changes the manifolds' impulses and the world's hits, but no body.
void solver_step(Solver *solver, RigidWorld *world, const PairList *pairs, const RigidTick *tick);
void solver_free(Solver *solver);
