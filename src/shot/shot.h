// The frame loop: from a stage to files.
#pragma once

#include "base/cpu.h"
#include "shot/destination.h"
#include "shot/frames.h"
#include "shot/stage.h"

typedef struct ShotStatus {
    int frame;
    size_t finished, total; // frames
    double frame_done;      // the share of the current frame
    const char *path;       // set once the frame is written
    size_t dropped_samples; // in that frame, for not being finite
} ShotStatus;

typedef struct Shot {
    Stage *stage;
    const Frames *frames;
    const Destination *destination;
    Pool *pool;
    Isa isa;
    void (*progress)(void *context, const ShotStatus *status);
    void *context;
} Shot;

bool shot_render(const Shot *shot, Report *report);
