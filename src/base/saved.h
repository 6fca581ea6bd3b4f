// State that a later run takes up again: versioned, checksummed, compressed and written atomically.
#pragma once

#include "base/error.h"
#include "base/text.h"

#include <stdint.h>

// `key` stands for all that the state depends on.
bool saved_write(const char *path, uint64_t key, const void *state, size_t size, Error *error);
// False unless the file is whole and has this key. Without `state`, which must otherwise be empty, it only
// checks.
bool saved_read(const char *path, uint64_t key, Text *state);
