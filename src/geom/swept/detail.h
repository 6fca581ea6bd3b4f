// How finely curved shapes are divided, and what happens when that comes to too much.
#pragma once

#include "geom/shape.h"
#include "math/curve_types.h"

enum { SWEPT_MAX_VERTICES = 4000000, OUTLINE_MAX_POINTS = 500000 };

typedef struct Detail {
    double tolerance;
    double coarseness; // multiplies the tolerance, after its floor
    double degrees;    // the most that a curve turns along one straight piece
    bool exceeded;     // the failure was one of size, which less detail might mend
} Detail;

// The table entry for a key that fixes the detail. It is -1 when absent.
#define SEGMENTS_PARAM(Struct, least, help)                                                                  \
    PARAM(Struct, segments, INT, NULL, help "; as many as look smooth if left out"),                         \
        RANGE(least, CURVE_MAX_SEGMENTS)

// For something `size` across. It has a floor, so that no view asks for detail without end.
double detail_tolerance(const Detail *detail, double size);
// The angle of one straight piece of a circle, in degrees.
double detail_step(const Detail *detail, double radius);
// The pieces in an arc: `segments` if that is positive. A whole circle gets a multiple of 4.
int detail_arc(const Detail *detail, double radius, double degrees, int segments);
Flattening detail_flattening(const Detail *detail, double size, int segments);
// Complains that there are more than `limit` of `what`. Returns false.
bool detail_exceed(Detail *detail, const char *what, int limit, Complaint *complaint);

// The mesh may be left half built after a failure.
typedef bool MeshBuilder(const void *values, Detail *detail, Mesh *mesh, Complaint *complaint);
// Builds to the input's tolerance, or as near as the limits allow.
bool detail_build(MeshBuilder *build, const ShapeInput *input, Geometry *geometry, Complaint *complaint);
