// Stanford PLY, as text or in either byte order: faces, with the normals, UVs and sRGB colours of their
// vertices, or UVs by corner. Other elements and properties are passed over.
#pragma once

#include "import/reading.h"

PolygonParser ply_parse;
