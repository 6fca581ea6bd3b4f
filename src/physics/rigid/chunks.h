// Cuts a mesh into chunks that are nearly convex.
#pragma once

#include "physics/rigid/polytope.h"

enum { CHUNKS_MAX = 64 };

// Zero is empty.
typedef struct Chunks {
    ARRAY(PointList) hulls; // the corners of each chunk's hull
    bool convex;            // the mesh has no hollow at all, and one chunk
} Chunks;

// Gives at most `most` chunks, and none for a flat mesh. One that is not closed counts as a thin sheet.
Chunks chunks_cut(const Mesh *mesh, bool closed, int most);
void chunks_free(Chunks *chunks);
