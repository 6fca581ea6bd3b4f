// Where frames are written: a folder, a pattern with a number such as %04d in it, or one file.
#pragma once

#include "base/text.h"
#include "image/encode.h"

typedef struct Destination {
    Text before, after; // the number
    bool numbered;
    int digits;
    ImageFormat format;
} Destination;

// Fills in a zeroed destination, which must be freed even if this fails.
bool destination_parse(Destination *destination, const char *output, size_t frame_count, Error *error);
void destination_free(Destination *destination);

// Replaces the text with the frame's path.
void destination_path(const Destination *destination, int frame, Text *path);
