// Shapes with exact curved surfaces, and CSG.
#pragma once

#include "geom/shape.h"

#define EXACT_SHAPES(X) X(ELLIPSOID) X(CYLINDER) X(CONE) X(PARABOLOID) X(HYPERBOLOID)

EXACT_SHAPES(DECLARE_SHAPE)
