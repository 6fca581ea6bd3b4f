// Shapes with exact curved surfaces, and CSG.
#pragma once

#include "geom/shape.h"

#define EXACT_SHAPES(X)                                                                                      \
    X(ELLIPSOID)                                                                                             \
    X(CYLINDER)                                                                                              \
    X(CONE)                                                                                                  \
    X(PARABOLOID)                                                                                            \
    X(HYPERBOLOID)                                                                                           \
    X(CAPSULE) X(DISK) X(QUADRIC) X(TORUS) X(SUPERELLIPSOID) X(UNION) X(INTERSECTION) X(DIFFERENCE)

EXACT_SHAPES(DECLARE_SHAPE)
