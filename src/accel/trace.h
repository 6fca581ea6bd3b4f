// Finds what batches of rays hit. Results do not depend on the instruction set or on a ray's neighbours.
#pragma once

#include "accel/rays.h"
#include "accel/world.h"
#include "base/cpu.h"

// Working memory for one thread.
typedef struct Tracer Tracer;

Tracer *tracer_create(Isa isa);
void tracer_destroy(Tracer *tracer);

// Of hits at the same distance, the one with the lower instance and then primitive wins.
void trace_closest(Tracer *tracer, const World *world, const Rays *rays, Hits *hits);
// Stops at any hit. Only whether `hits->instance` is NO_HIT has a meaning.
void trace_any(Tracer *tracer, const World *world, const Rays *rays, Hits *hits);
