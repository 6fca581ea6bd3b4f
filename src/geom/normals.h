// Vertex normals for smooth shading.
#pragma once

#include "geom/mesh.h"

#define NORMALS_DEFAULT_CREASE 30
// For a vertex that no face shades.
#define NORMALS_UNUSED ((Float3){0, 1, 0})

static inline bool normal_is_absent(Float3 normal) {
    return normal.x == 0 && normal.y == 0 && normal.z == 0;
}

// Gives a normal to each vertex that has none, or a zero one: the mean of its faces' normals, weighted by
// their angles there (Thürmer and Wüthrich, 1998). Faces blend across an edge whose ends they share exactly,
// by index or only by position, unless they bend there by more than `crease_degrees`. A vertex on a crease is
// split, and the copies are appended. If that passes MESH_MAX_VERTICES it fails, and the mesh can only be
// freed.
bool normals_generate(Mesh *mesh, double crease_degrees, Error *error);
// For each vertex, the first that has its position and, if asked, its normal. The caller frees the list.
uint32_t *normals_weld(const Mesh *mesh, bool by_normal_too);
