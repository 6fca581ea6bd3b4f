// Finds the files that a model names: pictures, buffers and material libraries.
#pragma once

#include "base/text.h"

// Looks for `written` from the folder of the file `from`: as it is, then with backslashes as slashes and in
// any letter case, and then by ever shorter endings, also under "textures", since exporters write the paths
// of their own machine. Only regular files count, since a pipe or a device would never end.
// Sets `path` to what it found, or else to where it should be.
bool companion_find(const char *from, const char *written, Text *path);
