// Solids over the arrays of a mesh or a point cloud, which they borrow. The caller releases them.
#pragma once

#include "geom/geometry.h"

// Fails if the mesh is open. Its inside is where the winding number is not zero, or, if neighbouring faces
// disagree on which way is out, behind an odd number of faces.
bool solid_of_mesh(const Mesh *mesh, Solid *solid, Error *error);
// The union of the balls.
Solid solid_of_points(const Geometry *points);
