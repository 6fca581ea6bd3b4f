// The file of an image texture: one picture, or a numbered sequence of them.
#pragma once

#include "base/sequence.h"
#include "shade/textures/mipmap.h"

typedef struct Footage {
    Mipmap *picture; // NULL for a sequence
    FileSequence sequence;
} Footage;

// Loads a Footage.
extern const FileKind FOOTAGE_FILE;
// One picture from memory, which FOOTAGE_FILE releases. `name` is for messages. NULL after a failure.
Footage *footage_decode(const void *bytes, size_t length, const char *name, Error *error);

// The picture of some footage that is in use. Zero is none.
typedef struct Showing {
    const Mipmap *picture;
    const Footage *footage;
    int number;
    Mipmap *loaded; // a sequence keeps one picture in memory at a time
} Showing;

// The number matters only for a sequence.
bool showing_set(Showing *showing, const Footage *footage, int number, Error *error);
void showing_free(Showing *showing);
