// Shapes with exact curved surfaces, and CSG.
#pragma once

#include "geom/shape.h"

#define EXACT_SHAPES(X)

EXACT_SHAPES(DECLARE_SHAPE)
