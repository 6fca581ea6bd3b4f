// A point given by its coordinates, or by the name of something that is there.
#pragma once

#include "base/param.h"
#include "math/vec.h"

typedef struct Spot {
    Vec3 point; // NaN if absent, or if a node is named
    NodeRef node;
} Spot;
