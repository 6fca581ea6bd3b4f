// The rigid bodies that an elastic thing holds or may touch in a tick.
#pragma once

#include "physics/elastic/elastic.h"

typedef struct Load {
    Movable *movable;
    Vec3 kick, spin_kick; // before the substeps
} Load;

typedef ARRAY(Load) Loads;

// Adds those that are not listed yet, and returns the mass of the heaviest of its own, or 0.
double loads_add(Loads *loads, const Elastic *elastic);
// After the substeps: takes the bounce out of bodies that this carries, if it is pinned to something.
// Returns whether it is.
bool loads_calm(const Loads *loads, const Elastic *elastic, double viscosity);
