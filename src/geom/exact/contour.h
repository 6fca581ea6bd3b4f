// Traces the mesh of a solid from its crossings.
#pragma once

#include "geom/solid.h"

enum { CONTOUR_MIN_CELLS = 32, CONTOUR_MAX_CELLS = 160 };

// A closed mesh of the part of the solid within a finite region. The tolerance sets the cells along the
// region's longest side, within the limits above. What is thinner than a cell may be lost.
// The caller frees the mesh.
Mesh solid_contour(const Solid *solid, Bounds region, double tolerance);
