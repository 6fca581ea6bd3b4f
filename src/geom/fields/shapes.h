// Shapes defined by samples or functions: voxels, implicit surfaces, height fields and pictures.
#pragma once

#include "geom/shape.h"

#define FIELD_SHAPES(X) X(VOXELS) X(METABALLS) X(MANDELBULB) X(HEIGHTFIELD) X(TERRAIN) X(BILLBOARD)

FIELD_SHAPES(DECLARE_SHAPE)
