// The file of an image texture: one picture, or a numbered sequence of them.
#pragma once

#include "shade/textures/mipmap.h"

typedef struct Footage {
    Mipmap *picture; // NULL for a sequence
    bool sequence;
    char *prefix, *suffix; // of the paths, round the number
    int digits;            // the least that are written
    int first, last;       // no number between them is missing
} Footage;

// Loads a Footage. A name with %04d or #### in it is a sequence, unless a file has that very name.
extern const FileKind FOOTAGE_FILE;

// The caller frees it. NULL after a failure.
Mipmap *footage_read(const Footage *footage, int number, Error *error);
