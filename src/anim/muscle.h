// A muscle is a spindle between two points: at a share s of the way from its middle to an end, it has
// 1 - s^2 of its radius. It keeps its volume, so the radius goes as the inverse root of the length.
#pragma once

#include "base/param.h"
#include "math/affine.h"

typedef struct Muscle {
    NodeRef from, to;
    Vec3 from_offset, to_offset;
    double radius;
} Muscle;

// The order of the transforms that a muscle is given, of what it is tied to.
enum { MUSCLE_FROM, MUSCLE_TO, MUSCLE_REST_FROM, MUSCLE_REST_TO, MUSCLE_PLACES };

typedef struct Spindle {
    Vec3 from, to;
    double radius, rest_radius;
} Spindle;

// Its ends are in the space of the places.
Spindle muscle_spindle(const Muscle *muscle, const Affine *places);
