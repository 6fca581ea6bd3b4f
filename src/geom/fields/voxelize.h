// Turns solids into samples.
#pragma once

#include "geom/fields/voxel_solid.h"
#include "geom/shape.h"

// Values are 0.5 on the surface, and run linearly to 1 and 0 at this many voxels inside and outside it.
enum { VOXELIZE_BAND = 2 };

typedef struct Voxelized {
    Volume volume, labels;
    ARRAY(Finish) finishes; // empty if no surface was met
    Bounds box;
} Voxelized;

// Of the union of the operands, in cubes of which `resolution` span its longest side. Where operands overlap,
// the later one's finish wins. The result starts zeroed, and must be freed even after a failure.
bool voxelize(const Operand *operands, size_t count, int resolution, Voxelized *result, Error *error);
void voxelized_free(Voxelized *result);
