// Water surfaces.
#pragma once

#include "geom/shape.h"

#define WATER_SHAPES(X) X(WATER)

WATER_SHAPES(DECLARE_SHAPE)
