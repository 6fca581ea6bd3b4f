// The textbook ways to carry point masses through a span of time.
#pragma once

#include "base/memory.h"
#include "physics/forces.h"

typedef enum {
    INTEGRATOR_AUTO,
    INTEGRATOR_EULER,
    INTEGRATOR_SYMPLECTIC,
    INTEGRATOR_HEUN,
    INTEGRATOR_MIDPOINT,
    INTEGRATOR_RK4,
    INTEGRATOR_ADAPTIVE,
    INTEGRATOR_IMPLICIT,
    INTEGRATOR_VERLET,
    INTEGRATOR_LEAPFROG,
    INTEGRATOR_RELAXED,
} Integrator;

#define INTEGRATOR_CHOICES                                                                                   \
    CHOICES("auto", "euler", "symplectic", "heun", "midpoint", "rk4", "adaptive", "implicit", "verlet",      \
            "leapfrog", "relaxed")

// Motes, whose positions and velocities are the state, and what pushes them.
typedef struct System {
    Mote *motes;
    size_t count;
    const Forces *forces;
    // Optional: adds the forces between the motes, and has the last word on each push.
    void (*amend)(const void *context, const Mote *motes, Push *pushes);
    const void *context;
    double tolerance; // of the adaptive method: the error of a step, in metres and relative to 1 m
    Pool *pool;
} System;

// Memory that is reused from call to call, and holds no state. Zero is empty.
typedef struct Worksheet {
    ARRAY(Push) pushes;
    ARRAY(Vec3) slopes, pairs;
} Worksheet;

void worksheet_free(Worksheet *worksheet);

// At the motes' present state. Valid until the next call.
const Push *system_pushes(const System *system, Worksheet *worksheet);

// `auto` is leapfrog here. `implicit` and `relaxed` are implicit in drag and magnetism alone, since only
// the owner of any springs knows them. Fails if the adaptive method cannot meet its tolerance.
bool integrate(const System *system, Integrator integrator, double span, Worksheet *worksheet);
