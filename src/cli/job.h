// A command that works on a scene. Its mistakes go to `report`, and other failures to `error`.
#pragma once

#include "cli/progress.h"
#include "shot/cache.h"

typedef struct Job {
    const Options *options;
    Scene scene;
    Stage stage;
    Frames frames;
    size_t frames_in_all_shards;
    Cache cache;
    Report report;
    Pool *pool;
    Progress *progress;
    double load_seconds;
    Error *error;
} Job;

// Returns the kind of the mistakes that it printed. What it leaves in `answer` is for standard output.
ErrorKind run_on_scene(const Options *options, Progress *progress, Text *answer, Error *error);
// To standard output.
bool print_data(const Text *text, Error *error);

// Where a render's results go.
typedef struct Outputs {
    Destination frames;
    const char *video, *sheet; // may be NULL
    bool scratch;              // the frames were not asked for, and serve only to make those
} Outputs;

// In outputs.c. The outputs' frames must be freed even if this fails.
bool outputs_choose(Outputs *outputs, const Options *options, size_t frame_count, Error *error);
// Appends the word that names these frames to `encode`, or the name that their video gets by default.
void outputs_add_frames(const Destination *frames, Text *text);
void outputs_add_video(const Destination *frames, Text *text);
bool run_encode(const Options *options, Progress *progress, Error *error);
// Makes the sheet and the video of frames that are on disk.
bool outputs_finish(const Outputs *outputs, const Frames *frames, Progress *progress, Error *error);

// In work.c.
bool job_render(Job *job);
bool job_bake(Job *job);
bool job_estimate(Job *job, Text *answer);
// In submit.c.
bool job_submit(Job *job, Text *answer);
// In starter.c.
bool run_init(const Options *options, Progress *progress, Error *error);
