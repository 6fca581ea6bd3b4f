// Which frames of a timeline to work on.
#pragma once

#include "base/memory.h"
#include "base/text.h"

typedef ARRAY(int) Frames;

// Reads a list such as "1,5,9-12", "0-99:4", "0-99x4" or "50-", or takes all frames for NULL.
// They come out in order, each once.
bool frames_select(const char *list, int frame_count, Frames *frames, Error *error);

typedef struct Shard {
    int index, count; // from 1
} Shard;

// Frames are dealt out in turn, so that each shard gets its share of the slow ones.
void frames_take_shard(Frames *frames, Shard shard);
// Keeps at most this many, evenly spread from the first to the last.
void frames_thin(Frames *frames, size_t most);
// Appends them as "1,5,9-12".
void frames_print(const Frames *frames, size_t most_ranges, Text *text);
