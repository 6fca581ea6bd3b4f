// Shapes grown by L-systems.
#pragma once

#include "geom/shape.h"

#define PLANT_SHAPES(X)

PLANT_SHAPES(DECLARE_SHAPE)
