// The line in a frame's file that says what made it, with a checksum of the file.
#pragma once

#include "base/text.h"

#include <stdint.h>

typedef struct Stamp {
    uint64_t recipe; // stands for the scene, its assets and the settings
    int frame, frame_count;
    double fps;
    int width, height;
    bool alpha;
    bool apart; // a PFM file has no room for it, and is to get a hidden file beside it
} Stamp;

typedef enum {
    STAMP_WHOLE,
    STAMP_NO_FILE,
    STAMP_DAMAGED, // or changed since, or from another program
} StampState;

// Appends the line with its checksum left blank, for an encoder to place near the start of its file.
void stamp_print(const Stamp *stamp, Text *line);
// These put the line into a finished file.
void stamp_insert_png(Text *file, const char *line);
void stamp_insert_jpeg(Text *file, const char *line);
void stamp_insert_hdr(Text *file, const char *line);
// Fills in the checksum of a file that holds the line.
void stamp_seal(Text *file);
// For a file that cannot hold it.
bool stamp_write_apart(const Stamp *stamp, const Text *file, const char *path, Error *error);

// Reads the whole file.
StampState stamp_read(const char *path, Stamp *stamp);
