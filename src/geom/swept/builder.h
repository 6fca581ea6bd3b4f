// A mesh that grows by rows of vertices and flat caps.
#pragma once

#include "geom/swept/outline.h"

// Zero is empty.
typedef struct Builder {
    ARRAY(Float3) positions, normals;
    ARRAY(Float2) uvs;
    ARRAY(Triangle) triangles;
} Builder;

// Complains unless this many more vertices stay within the limit.
bool builder_has_room(const Builder *builder, double count, Detail *detail, Complaint *complaint);
// The normal may have any length.
void builder_vertex(Builder *builder, Vec3 position, Vec3 normal, Vec2 uv);
// Counter-clockwise. Triangles with two corners in one place are left out, which opens no gap.
void builder_quad(Builder *builder, size_t a, size_t b, size_t c, size_t d);
// Hands over the arrays, and leaves the builder empty.
Mesh builder_finish(Builder *builder);

// The track that a point of an outline leaves on a swept surface. A corner has one for each side, and so has
// the start of a loop, for the seam in its texture.
typedef struct Column {
    uint32_t point;
    bool arriving; // it takes the point's tangent `before`, and not `after`
    bool joined;   // to the column before it
    double share;  // of the way round its loop
} Column;

typedef ARRAY(Column) Columns;

// For outlines that match point for point. `hidden` may be NULL, or marks the points whose onward edges leave
// no surface. The caller frees the items.
Columns columns_of(const Outline *outlines, size_t count, const bool *hidden);

static inline Vec3 column_tangent(const Column *column, const Outline *outline) {
    const CurveSample *point = &outline->points.items[column->point];
    return column->arriving ? point->before : point->after;
}

// Joins the last two rows, which have a vertex for each column. The surface faces outward if the outline
// moves toward its own +z.
void builder_join_rows(Builder *builder, const Columns *columns);

// A flat end of a sweep.
typedef struct Cap {
    const Outline *outline; // tidy, though points may repeat
    const Vec3 *positions;  // of each point, in space
    Vec3 normal;
    bool back;    // it faces the outline's -z
    Bounds frame; // the part of the outline's plane that a texture covers
} Cap;

bool builder_cap(Builder *builder, const Cap *cap, Detail *detail, Complaint *complaint);
