// The "mesh" shape: polygons from a file, or written out in the scene.
#pragma once

#include "geom/shape.h"

#define IMPORTED_SHAPES(X) X(MESH)

IMPORTED_SHAPES(DECLARE_SHAPE)
