// Which frames of a timeline to work on.
#pragma once

#include "base/error.h"
#include "base/memory.h"

typedef ARRAY(int) Frames;

// Reads a list such as "1,5,9-12", "0-99:4" or "50-", or takes all frames for NULL.
// They come out in order, each once.
bool frames_select(const char *list, int frame_count, Frames *frames, Error *error);
