// The "mesh" and "points" shapes: polygons or a cloud, from a file, or written out in the scene.
#pragma once

#include "geom/shape.h"

#define IMPORTED_SHAPES(X) X(MESH) X(POINTS)

IMPORTED_SHAPES(DECLARE_SHAPE)

// Half the usual spacing of the vertices, of which there is at least one.
double points_usual_radius(const Mesh *mesh);
