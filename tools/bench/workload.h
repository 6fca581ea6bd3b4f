// What the benchmarks work on, and how they time it.
#pragma once

#include "geom/mesh.h"

// A rippled torus knot, about 6 units across, of 2 * along * around triangles.
Mesh workload_knot(uint32_t along, uint32_t around);

// CPU time of the whole process, which other work on the machine disturbs less than the clock.
double workload_cpu_seconds(void);
