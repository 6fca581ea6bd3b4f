// Point masses joined by damped springs, and the two integrators that need to know the springs.
#pragma once

#include "physics/integrator.h"

typedef struct Link {
    uint32_t ends[2];
    double stiffness, damping, length;
} Link;

typedef struct Network {
    Mote *motes;
    double *inverse_masses; // of a pinned mass: 0, or how readily the body that holds it yields
    bool *pinned;           // no force but the springs' acts on it
    size_t count;
    Link *links;
    size_t link_count;
    // Scratch.
    ARRAY(Vec3) vectors;
    ARRAY(struct LinkSlope) slopes;
} Network;

void network_free(Network *network);
// The network as a system, with its springs' forces or without them.
System network_system(const Network *network, const Forces *forces, bool with_springs, Pool *pool);

// The longest span that an explicit integrator can take.
double network_stable_span(Network *network);
// Backward Euler.
void network_implicit(Network *network, const Push *outside, double span);
// Moves the masses until the springs have their lengths, as if they were rods, and changes the velocities to
// match (Jakobsen, "Advanced Character Physics", 2001).
void network_relax(Network *network, int rounds, double span);
