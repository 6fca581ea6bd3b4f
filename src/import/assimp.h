// Formats that we do not read become GLB in a child process, so that a crash there is not ours.
#pragma once

#include "import/model.h"

// Fills in an empty model, which must be freed in either case.
bool assimp_convert(const char *path, Model *model, Error *error);

// Whether it is one of the nodes that assimp puts above an FBX node for its pivots, each named after it.
bool assimp_is_pivot(const ModelNode *node);
