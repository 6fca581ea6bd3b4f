// What a shot will cost, from a few tiles of a few frames.
#pragma once

#include "shot/shot.h"

// Times are for this machine, with every thread of the pool busy.
typedef struct Estimate {
    double frame_seconds;      // to build, render and denoise one
    double simulation_seconds; // up to the last frame
    size_t memory;             // the most bytes at a time
    size_t frames_sampled;
} Estimate;

// Takes a few seconds. Of the shot, it uses neither the destination nor the progress.
bool estimate_shot(const Shot *shot, Estimate *estimate, Report *report);
// The most memory that this process has held so far, in bytes.
size_t estimate_peak_memory(void);
