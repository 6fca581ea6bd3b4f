// The triangles of a convex hull.
#pragma once

#include "geom/mesh.h"

typedef struct HullTriangle {
    uint32_t corners[3];
    uint32_t neighbours[3]; // across the edge from each corner to the next
} HullTriangle;

typedef ARRAY(HullTriangle) HullTriangles;

// Fills an empty array. Fails if the points stray no further than `flatness` from a plane.
bool quickhull(const Float3 *points, uint32_t count, double flatness, HullTriangles *triangles);
