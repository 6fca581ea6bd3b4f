// Cuts a polygon into triangles between its own corners.
#pragma once

#include "geom/mesh.h"

// Bounds the time, which is close to linear for most outlines but quadratic at worst.
enum { TRIANGULATE_MAX_CORNERS = 65536 };

// Positive if `point` is left of the line from a to b.
static inline double vec2_side(Vec2 a, Vec2 b, Vec2 point) {
    return (b.x - a.x) * (point.y - a.y) - (b.y - a.y) * (point.x - a.x);
}

// Writes count - 2 triangles of indices into `points`, which turn the way the polygon does. `count` is from 3
// to the limit, and the points are finite. The polygon may be concave, may repeat points, and may touch
// itself, as it does where a slit joins a hole to the outside. Triangles overlap if it crosses itself, and
// may if its parts are joined only by a corridor of no width.
void triangulate_polygon(const Vec2 *points, uint32_t count, Triangle *triangles);

// The same for an outline that runs counter-clockwise, followed by clockwise holes inside it. Loop i stops
// before points[ends[i]], and has at least 3. Writes ends[loop_count - 1] + 2 * loop_count - 4 triangles.
// Each hole costs a pass over the points.
void triangulate_with_holes(const Vec2 *points, const uint32_t *ends, uint32_t loop_count,
                            Triangle *triangles);
