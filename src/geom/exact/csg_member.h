// What the files of CSG share.
#pragma once

#include "geom/solid.h"

// One solid of an operation.
typedef struct Member {
    Solid solid;
    Affine local_from_shape, shape_from_local;
    Bounds bounds; // in the shape's space
    uint32_t first_operand;
    int piece;
    bool cutter;
    bool required; // where it is not, nothing is
} Member;

static inline Line member_line(const Member *member, const Line *line) {
    return (Line){affine_point(&member->local_from_shape, line->origin),
                  affine_vector(&member->local_from_shape, line->direction)};
}

// Members, in the shape's space.
typedef struct Members {
    const Member *items;
    size_t count;
} Members;

// Bounds that hold all that is inside each of the bodies and none of the cutters. `loose` holds it too, and
// may be endless; `detail` is as in an operation: round all that is finite, and the origins of what is not.
Bounds csg_tighten(Members bodies, Members cutters, Bounds loose, Bounds detail);
