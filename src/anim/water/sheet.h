// The flat meshes that waves then move. Private to this folder.
#pragma once

#include "geom/mesh.h"

typedef struct SheetPoint {
    Vec2 rest, cell; // where it is, and the size of the cells round it, as [x, z]
} SheetPoint;

// Its triangles face +Y.
typedef struct Sheet {
    ARRAY(SheetPoint) points;
    ARRAY(Triangle) triangles;
} Sheet;

// Centred on the origin. X runs fastest.
Sheet sheet_grid(Vec2 size, uint32_t columns, uint32_t rows);
// Reaches the horizon from each of the eyes, with cells about 1 / `detail` of their distance from the
// nearest.
Sheet sheet_graded(const Vec3 *eyes, size_t eye_count, double detail);
