// The frame loop: from a stage to files.
#pragma once

#include "base/cpu.h"
#include "shot/capture.h"
#include "shot/destination.h"
#include "shot/frames.h"

typedef enum { SHOT_SIMULATING, SHOT_RENDERING, SHOT_WRITTEN, SHOT_KEPT, SHOT_WARNING } ShotEvent;

typedef struct ShotStatus {
    ShotEvent event;
    int frame;
    size_t finished, kept, total; // frames; those kept from an earlier run count as finished
    double frame_done;            // the share of the current frame
    double simulated_time;        // while it simulates
    const char *warning;
    // Once the frame is finished:
    const char *path;
    double seconds;
    size_t dropped_samples; // for not being finite
    bool resumed;           // from a checkpoint
} ShotStatus;

typedef void ShotProgress(void *context, const ShotStatus *status);

typedef struct Shot {
    Stage *stage;
    const Frames *frames;
    const Destination *destination;
    Pool *pool;
    Isa isa;
    ShotProgress *progress;
    void *context;
    bool resume;               // keeps the frames that are whole and current, and takes up checkpoints
    double checkpoint_seconds; // 0 for never
} Shot;

typedef struct ShotTally {
    size_t rendered, kept; // frames
    size_t samples, rays;
    double render_seconds, denoise_seconds, write_seconds;
} ShotTally;

// Adds to a zeroed tally.
bool shot_render(const Shot *shot, ShotTally *tally, Report *report);

// Checks, poses and captures a frame.
bool shot_capture(Capture *capture, Stage *stage, int frame, Pool *pool, Report *report);
// Reports the renderer's failure at its place in the scene, and returns false.
bool shot_report_drawing(const Scene *scene, const Error *error, Report *report);
