// Shapes made from curves: patches, sweeps and text.
#pragma once

#include "geom/shape.h"

#define SWEPT_SHAPES(X)

SWEPT_SHAPES(DECLARE_SHAPE)
