// Deformers change a shape's mesh, one after another, in the space of the object that lists them.
#pragma once

#include "base/arena.h"
#include "base/param.h"
#include "math/vec.h"

extern const ParamFamily DEFORMER_FAMILY;

enum { DEFORMERS_MAX = 100 };

typedef struct DeformerType {
    ParamType params; // first, so that the two types convert
    // Where a point goes. `bounds` are those of the undeformed object.
    Vec3 (*move)(const void *values, Bounds bounds, Vec3 point);
} DeformerType;
