// The flat meshes that waves then move. Private to this folder.
#pragma once

#include "geom/mesh.h"

typedef struct FlatPoint {
    Vec2 rest, cell; // where it is, and the size of the cells round it, as [x, z]
} FlatPoint;

// Its triangles face +Y. The caller frees both arrays.
typedef struct FlatMesh {
    ARRAY(FlatPoint) points;
    ARRAY(Triangle) triangles;
} FlatMesh;

// Centred on the origin. X runs fastest.
FlatMesh flat_mesh_grid(Vec2 size, uint32_t columns, uint32_t rows);
// Reaches the horizon from each of the eyes, with cells about 1 / `detail` of their distance from the
// nearest.
FlatMesh flat_mesh_graded(const Vec3 *eyes, size_t eye_count, double detail);
