// Convex hulls.
#pragma once

#include "geom/polygons.h"

enum { HULL_MAX_POINTS = 1000000 };

// Fills an empty table with the hull's corners, in the order of the points, and its faces. Triangles that lie
// in one plane, to within a float's rounding, come as one face. Fails if the points enclose no volume.
bool hull_build(const Vec3 *points, size_t count, Polygons *polygons, Error *error);
