// Catmull-Clark subdivision.
#pragma once

#include "geom/polygons.h"

enum { SUBDIVIDE_MAX_LEVELS = 10, SUBDIVIDE_MAX_QUADS = 4000000 };

// Refines the mesh's `faces`, or its triangles if there are none, at least once. The result has no normals.
// Faces are joined wherever their corners share a position. Boundaries, edges with more than two faces, and
// edges that bend by more than `sharp_degrees` stay sharp. UVs and colours keep their values along seams.
bool subdivide_mesh(const Mesh *cage, const Faces *faces, int levels, double sharp_degrees, Mesh *result,
                    Error *error);
