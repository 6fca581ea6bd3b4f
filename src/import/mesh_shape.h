// The "mesh" shape: polygons from a file, or written out in the scene.
#pragma once

#include "geom/shape.h"

extern const ShapeType SHAPE_MESH;
