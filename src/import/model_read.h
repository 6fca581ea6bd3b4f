// Reads a model in any format: ours by their own readers, and the rest through assimp.
#pragma once

#include "import/model.h"

// Whether the extension is that of a well-known format of models.
bool model_is_file(const char *path);
// Fills in an empty model, which must be freed in either case. An error names the file and the place.
bool model_read(const char *path, Model *model, Error *error);
