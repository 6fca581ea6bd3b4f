// Where frames are written: a folder, a pattern with a number such as %04d or #### in it, or one file.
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
// The folder whose name is made of these two.
void destination_in_folder(Destination *destination, const char *folder, const char *ending);
void destination_free(Destination *destination);

// Replaces the text with the frame's path.
void destination_path(const Destination *destination, int frame, Text *path);

// Whether its files are what a display shows, and not linear light.
static inline bool destination_is_developed(const Destination *destination) {
    return destination->format == IMAGE_PNG || destination->format == IMAGE_JPEG;
}
