// Shapes grown by L-systems.
#pragma once

#include "geom/shape.h"

#define PLANT_SHAPES(X) X(LSYSTEM)

PLANT_SHAPES(DECLARE_SHAPE)
