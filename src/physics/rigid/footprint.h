// The points at which two convex pieces touch, or soon may.
#pragma once

#include "physics/rigid/gap.h"

enum { FOOTPRINT_POINTS = 4, FOOTPRINT_ROOM = 2 * FEATURE_MAX_POINTS + 4 };

typedef struct Tread {
    Vec3 point; // on the second piece
    double gap; // along the normal
} Tread;

typedef struct Footprint {
    Vec3 normal;
    bool on_face; // the normal is that of a face of the first piece
    int count;
    Tread treads[FOOTPRINT_POINTS];
} Footprint;

// Leaves out points with a gap above `reach`, which may be all. `slop` is a length too small to matter.
void footprint_find(const Convex *a, const Convex *b, const Gap *gap, double reach, double slop,
                    Footprint *footprint);
// Moves to the front the FOOTPRINT_POINTS that best stand for all, and returns how many there are.
int footprint_reduce(Tread *treads, int count, Vec3 normal, double slop);
