// Whole files and paths.
#pragma once

#include "base/error.h"
#include "base/text.h"

#include <stdint.h>

// Appends the file to `content`. Failure is a mistake in the input. Pipes work; `limit` bounds endless ones.
bool file_read(const char *path, size_t limit, Text *content, Error *error);
bool file_read_standard_input(size_t limit, Text *content, Error *error);

// From now on, all that this thread reads is added to the digest, or to none for NULL. Returns the last one.
uint64_t *file_digest_reads(uint64_t *digest);

// Writes under a temporary name and then renames, so that `path` is never seen half written.
// A signal to stop cuts the writing short, and waits until the temporary name is gone.
bool file_write(const char *path, const void *bytes, size_t length, Error *error);

// Makes the folders above `path` and proves that file_write can create it, leaving no file behind.
bool file_prepare(const char *path, Error *error);

// Removes the temporary files that killed processes have left in the folder that holds `path`.
void file_sweep(const char *path);

bool file_is_folder(const char *path);
bool file_is_regular(const char *path);

// The part after the last slash.
const char *path_name(const char *path);
// The part after the name's last dot, or "".
const char *path_extension(const char *path);
// Appends `relative` as seen from the folder that holds the file `from`.
void path_beside(Text *path, const char *from, const char *relative);
// These replace the text with a name beside `path`, and return it: ".NAME.EXTENSION", and the name under
// which this process writes the file.
const char *path_hidden(Text *hidden, const char *path, const char *extension);
const char *path_temporary(Text *temporary, const char *path);
