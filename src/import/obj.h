// Wavefront OBJ: all the faces of a file, with normals, UVs and sRGB vertex colours.
// Groups, smoothing groups and points are passed over.
#pragma once

#include "import/reading.h"

PolygonParser obj_parse;
