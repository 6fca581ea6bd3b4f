// Displacement: a texture moves the surface along its normals.
#pragma once

#include "anim/deformer.h"

typedef struct Displace {
    Deformer common;
    int texture;
    double height, level;
} Displace;

// `samples` has the texture's value at each vertex, and is overwritten.
void displace_sheet(const Displace *displace, float *samples, Sheet *sheet);
