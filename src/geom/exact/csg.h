// Constructive solid geometry, by the exact crossings of the operands.
#pragma once

#include "geom/shape.h"

// Operands count with all that is nested in them.
enum { CSG_MAX_OPERANDS = 4000000, CSG_MAX_DEPTH = 64 };

typedef enum { CSG_UNION, CSG_INTERSECTION, CSG_DIFFERENCE } CsgOperation;

// As a ShapeType's `build`. The geometry is left empty if bounds alone show that the result is.
bool csg_build(CsgOperation operation, const ShapeInput *input, Geometry *geometry, Complaint *complaint);
