// A cloth as it starts: the mesh that is drawn, and the points that are simulated.
#pragma once

#include "physics/elastic/surface.h"

// Zero is empty. It must be freed even after a failure.
typedef struct Pattern {
    Mesh mesh; // with a source_count, and without normals
    ARRAY(Vec3) points;
    uint32_t *numbering; // the point of each vertex; those on the two sides of a seam share one
} Pattern;

// A size or resolution that is NaN gets its default.
bool pattern_of_sheet(Pattern *pattern, Vec2 size, Vec2 resolution, const Affine *frame,
                      Complaint *complaint);
bool pattern_of_shape(Pattern *pattern, const Prop *shape, double resolution, Complaint *complaint);
void pattern_free(Pattern *pattern);
