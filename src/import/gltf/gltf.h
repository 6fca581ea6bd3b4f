// glTF 2.0, as JSON or as a GLB container.
#pragma once

#include "import/model.h"

// Fills in an empty model, which must be freed in either case. Other files are sought beside `path`, and an
// error starts with it and the place. A missing picture is only a warning in a model marked `converted`.
bool gltf_parse(const Text *content, const char *path, Model *model, Error *error);
