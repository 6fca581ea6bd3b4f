// The "mesh" and "points" shapes: polygons or a cloud, from a file, or written out in the scene.
#pragma once

#include "geom/shape.h"

#define IMPORTED_SHAPES(X) X(MESH) X(POINTS)

IMPORTED_SHAPES(DECLARE_SHAPE)
