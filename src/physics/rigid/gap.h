// How far apart two convex pieces are, or how deep they overlap, and along which direction.
#pragma once

#include "physics/rigid/convex.h"

// The normal always parts the two by `distance`, so the distance is never too large. It is too small, and
// there is no point, where it passes the caller's limit, or where boxes are apart corner to corner.
typedef struct Gap {
    double distance; // negative for an overlap
    Vec3 normal;     // from the first to the second
    Vec3 point;      // on the second; NaN if a face of one gives the normal and no point was needed
} Gap;

// `hint` is a guess at the unit normal, or zero. The second piece is no triangle or plane.
Gap gap_between(const Convex *a, const Convex *b, Vec3 hint, double limit);
// The same without the special cases, for any pieces but a plane.
Gap gap_general(const Convex *a, const Convex *b, Vec3 hint, double limit);
