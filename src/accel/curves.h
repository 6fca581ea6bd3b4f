// The segments of round curves, exactly and in double precision. Traversal only culls them.
#pragma once

#include "accel/part.h"

// The hull of two balls.
typedef struct Segment {
    Vec3 ends[2];
    double radii[2];
} Segment;

Segment curves_segment(const Part *part, size_t primitive, Phase phase);

// Whether a segment carries on from the one before it.
static inline bool curves_joined(const Part *part, size_t primitive) {
    return primitive > 0 && primitive < part->count &&
           part->corners[primitive - 1] + 1 == part->corners[primitive];
}

// The t at which a ray first enters or leaves the segment after 0, or infinity. What lies inside its
// neighbours is no part of the strand's surface. `along` runs from 0 to 1, and gives the ball that touches
// the hit.
double curves_cross(const Segment *segment, const Part *part, size_t primitive, float time, Vec3 origin,
                    Vec3 direction, double *along);
