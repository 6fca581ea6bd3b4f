// Makes models of the formats that hold one surface or cloud: OBJ with its materials, PLY and STL.
#pragma once

#include "import/model.h"
#include "import/reading.h"

// Fills in an empty model, which must be freed in either case.
bool surface_model_parse(PolygonParser *parse, const Text *content, const char *path, Model *model,
                         Error *error);
