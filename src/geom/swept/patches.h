// Sets of rational Bézier patches, as meshes with no cracks.
#pragma once

#include "geom/swept/detail.h"

enum { PATCHES_MAX = 100000, PATCHES_MAX_POINTS = 2000000 }; // the points are counted patch by patch

typedef struct Patch {
    const ControlPoint *points; // rows along u
    size_t stride;              // from one row to the next
    Vec2 uv_min, uv_max;
} Patch;

typedef struct Patches {
    const Patch *items;
    size_t count;
    int degrees[2]; // along u and v
    int segments;   // if positive, along each edge of each patch
} Patches;

// Patches are neighbours where the control points of their edges are equal, in either order. The first faces
// along du x dv and its neighbours follow it, unless they enclose a space: then they all face outward.
bool patches_tessellate(const Patches *patches, Detail *detail, Mesh *mesh, Complaint *complaint);
