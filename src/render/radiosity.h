// Light that has bounced between matte surfaces, solved once for all views. Private to render/.
#pragma once

#include "render/patches.h"
#include "render/workers.h"

// Zero is no solution.
typedef struct Radiosity {
    Patches patches;
    Float3 *at_corners;  // the mean radiance that arrives, at the three corners of each side
    Float3 *by_instance; // its mean over an instance, for points that no patch is found for
} Radiosity;

bool radiosity_solve(Radiosity *radiosity, const FrameJob *job, Workers *workers, Error *error);
// Completes a batch that path_trace has run with `gathers` set.
void radiosity_add(const Radiosity *radiosity, Batch *batch);
void radiosity_free(Radiosity *radiosity);
