// What the benchmarks work on, and how they time it.
#pragma once

#include "base/process.h"
#include "geom/mesh.h"
#include "scene/scene.h"

// A rippled torus knot, about 6 units across, of 2 * along * around triangles.
Mesh workload_knot(uint32_t along, uint32_t around);

// Loads a scene that names no other file. Free it and the report even after a failure.
bool workload_load(Scene *scene, const char *json, Report *report);

// CPU time of the whole process, which other work on the machine disturbs less than the clock.
double workload_cpu_seconds(void);

// The one that the environment variable ANIMRENDER names, or ./animrender.
const char *workload_program(void);

typedef struct WorkloadCost {
    double seconds, cpu_seconds;
    double megabytes; // of the largest program so far, which is all that the system reports
} WorkloadCost;

// As process_run, with no limit on time. `output` may be NULL.
ProcessEnd workload_run(const char *const arguments[], WorkloadCost *cost, Text *output, Error *error);
