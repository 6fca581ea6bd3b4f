// Splits the long edges of a mesh, so that it can bend. The surface stays where it is, and no cracks open.
#pragma once

#include "geom/mesh.h"

enum { REFINE_MAX_TRIANGLES = 20000000 };

typedef struct Split {
    uint32_t ends[2];
} Split;

// A recipe, which suits any mesh that has the same triangles. Zero changes nothing.
typedef struct Refinement {
    ARRAY(Split) splits; // each adds a vertex, halfway between two earlier ones
    ARRAY(Triangle) triangles;
} Refinement;

// Leaves no edge of the mesh longer than `limit`, and no new one longer than twice that.
bool refine_plan(const Mesh *mesh, double limit, Refinement *refinement, Error *error);
void refine_free(Refinement *refinement);
// A new mesh, whose first vertices are those of the old.
Mesh refine_mesh(const Refinement *refinement, const Mesh *mesh);
// Fills in the entries of the new vertices, which follow the `count` old ones. `values` may be NULL.
void refine_spread(const Refinement *refinement, Float3 *values, size_t count, bool unit_length);
double refine_longest_edge(const Mesh *mesh);
