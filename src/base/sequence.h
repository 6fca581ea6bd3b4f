// Numbered files, named as in "clip/%04d.png" or "clip/####.png".
#pragma once

#include "base/error.h"
#include "base/text.h"

typedef struct FileSequence {
    char *prefix, *suffix; // of the paths, round the number
    int digits;            // the least that are written
    int first, last;       // no number between them is missing
} FileSequence;

// Whether the name has a place for a number, and no file has that very name.
bool sequence_is_pattern(const char *path);
// Finds the files of such a pattern. The sequence must be freed even if this fails.
bool sequence_open(FileSequence *sequence, const char *pattern, Error *error);
void sequence_free(FileSequence *sequence);
// Replaces the content of `path`, and returns it.
const char *sequence_path(const FileSequence *sequence, long number, Text *path);
// The number of the file that a frame shows, when frame 0 shows `first` and each frame moves on by `speed`
// files. A negative `first` stands for the lowest, and a NaN `speed` for 1. Unless it loops, the ends hold.
int sequence_number_at(const FileSequence *sequence, int first, double speed, bool loop, int frame);
