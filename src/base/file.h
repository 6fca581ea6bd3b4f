// Whole files and paths.
#pragma once

#include "base/error.h"
#include "base/text.h"

// Appends the file to `content`. Failure is a mistake in the input. Pipes work; `limit` bounds endless ones.
bool file_read(const char *path, size_t limit, Text *content, Error *error);
bool file_read_standard_input(size_t limit, Text *content, Error *error);

// Writes under a temporary name and then renames, so that `path` is never seen half written.
// A signal to stop waits until the temporary name is gone.
bool file_write(const char *path, const void *bytes, size_t length, Error *error);

// Makes the folders above `path` and proves that file_write can create it, leaving no file behind.
bool file_prepare(const char *path, Error *error);

bool file_is_folder(const char *path);

// The part after the last slash.
const char *path_name(const char *path);
// The part after the name's last dot, or "".
const char *path_extension(const char *path);
// Appends `relative` as seen from the folder that holds the file `from`.
void path_beside(Text *path, const char *from, const char *relative);
