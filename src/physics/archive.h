// Simulation state as bytes. One function lists a thing's state, and serves to save it and to restore it.
// These bytes are what users' caches hold: a change to what is listed, or to its structs, needs a migration.
#pragma once

#include "base/memory.h"

#include <stdbool.h>

// Zero is empty, and ready for saving. Release it with free(archive.bytes.items).
typedef struct Archive {
    ARRAY(char) bytes;
    bool restoring;
    bool measuring; // nothing is kept, and `position` ends as the size
    size_t position;
} Archive;

// The memory must hold no pointers.
void archive_bytes(Archive *archive, void *memory, size_t length);

#define ARCHIVE_VALUE(archive, value) archive_bytes(archive, &(value), sizeof(value))
#define ARCHIVE_ITEMS(archive, items, count)                                                                 \
    archive_bytes(archive, items, (count) * sizeof(__typeof__(*(items))))
// For an ARRAY, whose length may differ.
#define ARCHIVE_ARRAY(archive, array)                                                                        \
    (ARCHIVE_VALUE(archive, (array).count), (void)ARRAY_RESERVE(array, (array).count),                       \
     ARCHIVE_ITEMS(archive, (array).items, (array).count))
