// Keeps the triangles of a collider from tick to tick. What a shell holds, its tree included, depends only on
// its first mesh and on its meshes at the two ends of the tick, so a restored simulation goes on exactly.
#pragma once

#include "physics/collider.h"

// Zero is empty.
typedef struct KeptShell {
    Shell shell;
    BoxTree first_tree; // set aside while the triangles differ from the first mesh's
    uint64_t first_version;
    int first_winding;
    Vec3 box; // half its size, if it is a box about the origin; or zero
} KeptShell;

// The geometry's triangles after a transform, wound outward.
Mesh shell_mesh(const Geometry *geometry, const Affine *frame_from_shape);
// Takes the mesh as the one at the end of the tick.
void shell_set(KeptShell *kept, Mesh mesh, Pool *pool);
// Starts a tick, with the shell as the last one left it.
void shell_settle(KeptShell *kept, Pool *pool);
void shell_free(KeptShell *kept);
