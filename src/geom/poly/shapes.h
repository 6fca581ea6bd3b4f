// Polyhedra, and fractals made of flat faces.
#pragma once

#include "geom/shape.h"

#define POLY_SHAPES(X) X(POLYHEDRON) X(HULL) X(KOCH) X(MENGER)

POLY_SHAPES(DECLARE_SHAPE)
