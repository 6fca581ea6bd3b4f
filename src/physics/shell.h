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

// The geometry's triangles, as fine as physics needs them at any scale.
Mesh shell_tessellate(const Geometry *geometry);
// A copy of them after a transform, still wound outward.
Mesh shell_mesh(const Mesh *unscaled, const Affine *frame_from_shape);
// Takes the mesh as the one at the end of the tick.
void shell_set(KeptShell *kept, Mesh mesh, Pool *pool);
// Starts a tick, with the shell as the last one left it.
void shell_settle(KeptShell *kept, Pool *pool);
void shell_free(KeptShell *kept);

// Whether a closed shell winds round a point of its frame. Far cheaper than finding the nearest triangle.
bool shell_contains(const Shell *shell, Vec3 point, double share);
