// Every geometry can give its mesh.
#pragma once

#include "geom/geometry.h"

// A plane, or an endless solid with no mesh of its own, is cut off this many metres from its origin.
#define TESSELLATE_ENDLESS_REACH 1000.0

// A mesh that the caller frees. It strays no further than `tolerance`, which may be infinite, as far as each
// shape's limit on detail allows. It is closed if the geometry is, except that a plane gives a square.
Mesh geometry_tessellate(const Geometry *geometry, double tolerance);
