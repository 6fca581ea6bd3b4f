// Wavefront material libraries, with the usual physically based additions.
#pragma once

#include "import/model.h"

// Appends its materials, and the pictures that they name, to the model.
bool mtl_parse(const Text *content, const char *path, Model *model, Error *error);

// A picture that the file `from` names. If it cannot be found, that is a warning, and the result MODEL_NONE.
int mtl_add_picture(Model *model, const char *from, const char *written);
