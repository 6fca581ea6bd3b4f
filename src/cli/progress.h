// All that goes to standard error: progress as a bar, as lines or as JSON, and the messages in between.
#pragma once

#include "cli/options.h"
#include "shot/shot.h"

typedef struct Progress {
    ProgressStyle style;
    bool quiet, bar_shown;
    double start, last_drawn;
    double work_start; // after the frames that were kept at the beginning
} Progress;

Progress progress_start(ProgressStyle style, bool quiet);
// Fits Shot.progress, with the Progress as its context.
void progress_update(void *context, const ShotStatus *status);
// Leaves the terminal's line clear.
void progress_clear(Progress *progress);

// Lines that are shown even when it is quiet. `event` names them in JSON.
void progress_say(Progress *progress, const char *event, const char *lines);
// One that is not.
void progress_note(Progress *progress, const char *format, ...) PRINTF_LIKE(2);
// Appends it as in 1:05 or 12:00:00.
void progress_add_duration(Text *text, double seconds);
