// Polyhedra, and fractals made of flat faces.
#pragma once

#include "geom/shape.h"

#define POLY_SHAPES(X)

POLY_SHAPES(DECLARE_SHAPE)
