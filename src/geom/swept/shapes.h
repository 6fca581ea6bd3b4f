// Shapes made from curves: patches, sweeps and text.
#pragma once

#include "geom/shape.h"

#define SWEPT_SHAPES(X)                                                                                      \
    X(EXTRUDE) X(LATHE) X(SWEEP) X(TEXT) X(BEZIER_SURFACE) X(BSPLINE_SURFACE) X(NURBS_SURFACE)

SWEPT_SHAPES(DECLARE_SHAPE)
