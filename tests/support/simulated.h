// Reads the simulators of a studio's scene.
#pragma once

#include "shot/simulation.h"
#include "studio.h"

// With its points. It lasts until the next call but one, so that two can be compared.
const Reading *simulated_at(Studio *studio, const char *name, double time);
// What the simulator draws at that time.
const Geometry *simulated_geometry(Studio *studio, const char *name, double time);
// The message of the failure that stops the simulation before that time, or "". It lasts until the next call.
const char *simulated_failure(Studio *studio, double time);
Vec3 simulated_mean(const Vec3 *vectors, size_t count);
