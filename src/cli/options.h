// The command line.
#pragma once

#include "base/arena.h"
#include "cli/usage.h"
#include "scene/override.h"
#include "shot/frames.h"

enum { OPTIONS_MAX_TASKS = 1000 }; // the size of a job array, unless Slurm is told otherwise

typedef enum { PROGRESS_AUTOMATIC, PROGRESS_BAR, PROGRESS_LINES, PROGRESS_JSON } ProgressStyle;

typedef ARRAY(const char *) Words;

typedef struct Options {
    Command command;
    const char *subject;                                 // the scene's path, the frames, or what to describe
    const char *output, *frames, *sheet, *cache, *video; // NULL unless given
    Shard shard;
    int threads, tasks; // 0 unless given
    double checkpoint_seconds;
    ProgressStyle progress;
    bool resume, quiet, stats, estimate, points, markdown, dry_run;
    ARRAY(Override) overrides;
    Words scene_flags; // those that made the overrides, each as one word
    Words sbatch;
    Arena strings;
} Options;

// Fills in zeroed options, which must be freed even if this fails.
bool options_parse(Options *options, int count, char *const *arguments, Error *error);
void options_free(Options *options);

// Appends a space, and the word so that a shell reads it back as it is.
void options_quote(Text *text, const char *word);
