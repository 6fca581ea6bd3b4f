// Progress on standard error: a bar on a terminal, and a line for each frame in a log.
#pragma once

#include "shot/shot.h"

typedef struct Progress {
    bool quiet, terminal, bar_shown;
    double start, frame_start, last_drawn;
} Progress;

Progress progress_start(bool quiet);
// Fits Shot.progress, with the Progress as its context.
void progress_update(void *context, const ShotStatus *status);
// Leaves the terminal's line clear for other messages.
void progress_clear(Progress *progress);
