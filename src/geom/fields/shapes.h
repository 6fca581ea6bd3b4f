// Shapes defined by samples or functions: voxels, implicit surfaces, height fields and pictures.
#pragma once

#include "geom/shape.h"

#define FIELD_SHAPES(X) X(METABALLS) X(MANDELBULB)

FIELD_SHAPES(DECLARE_SHAPE)
