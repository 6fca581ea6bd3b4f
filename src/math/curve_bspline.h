// B-splines, rational or not, as curves. Surfaces use the same in each direction.
#pragma once

#include "base/param.h"
#include "math/curve.h"

enum { BSPLINE_MAX_DEGREE = 16 };

typedef struct Bspline {
    size_t count; // of control points
    int degree;
    // Doubles: count + degree + 1, or if it is closed the count + 1 that bound its spans. With none they are
    // even, and an open curve reaches its end points.
    List knots;
    bool closed;
} Bspline;

// A degree below 1 asks for 3, or as near as the points allow.
Bspline bspline_of(size_t count, int degree, List knots, bool closed);
// Complains at one of the two keys.
bool bspline_check(const Bspline *spline, const char *points_key, const char *knots_key,
                   Complaint *complaint);
// Of a spline that passes the check. Its control points are `stride` items apart.
Curve bspline_curve(const Bspline *spline, const ControlPoint *points, size_t stride);
