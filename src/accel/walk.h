// Visits the leaves of a BVH that one line passes through, roughly from near to far, in double precision.
#pragma once

#include "accel/bvh.h"
#include "math/vec.h"

typedef struct Walk {
    const char *memory;
    // By axis. The two origins lie a rounding error apart, so that no box is missed.
    double near_origin[3], far_origin[3], inverse[3];
    unsigned signs;
    int count;
    BvhRef refs[BVH_MAX_DEPTH * BVH_WIDTH];
    double entries[BVH_MAX_DEPTH * BVH_WIDTH];
} Walk;

void walk_start(Walk *walk, const Bvh *bvh, Vec3 origin, Vec3 direction);
// The next leaf whose box may meet origin + t * direction for a t from `after` to `before`, or BVH_END.
// Either limit may be infinite, and `before` may fall between calls.
BvhRef walk_next(Walk *walk, double after, double before);

// The id of a BVH_INSTANCE item.
static inline uint32_t walk_item(BvhRef leaf) {
    return leaf >> BVH_OFFSET_SHIFT;
}
