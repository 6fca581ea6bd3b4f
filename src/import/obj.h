// Wavefront OBJ: all the faces of a file, with normals, UVs and sRGB vertex colours.
// Materials, groups, smoothing groups, points and lines are passed over.
#pragma once

#include "import/reading.h"

PolygonParser obj_parse;
