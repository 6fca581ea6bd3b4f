// One smooth surface round many balls, which flow together where they come near.
#pragma once

#include "base/pool.h"
#include "geom/geometry.h"

// From balls that have `radii`, colours and velocities, and may have stretches, to a closed mesh with
// normals, colours and velocities. A lone ball keeps its radius; those much smaller than `cell` vanish.
Geometry blobs_surface(const Geometry *balls, double cell, Pool *pool);
