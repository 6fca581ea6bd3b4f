// A temporary folder for each test program, removed when it ends.
#pragma once

#include <stddef.h>

// The path of a file in the folder. It lasts as long as the program.
const char *scratch_path(const char *name);
// These make any folders that the name needs, and return the path.
const char *scratch_write_bytes(const char *name, const void *bytes, size_t length);
const char *scratch_write(const char *name, const char *content);
// The same, with " in place of each '.
const char *scratch_write_json(const char *name, const char *json);
// The number of entries in a folder, hidden ones included; 0 if it does not exist.
int scratch_count(const char *name);
