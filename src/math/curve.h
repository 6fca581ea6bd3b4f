// Curves in space. Every kind becomes a chain of rational Bézier spans, which is all that the rest needs to
// know. A flat curve has z = 0. Curves are not changed by use, so threads may share them.
#pragma once

#include "base/memory.h"
#include "math/vec.h"

enum { CURVE_MAX_DEGREE = 32 };

typedef struct ControlPoint {
    Vec3 position; // not multiplied by the weight
    double weight; // positive
} ControlPoint;

// Owns its arrays. Its parameter runs from 0 to 1.
typedef struct Curve {
    int degree;
    size_t span_count;
    ControlPoint *points; // span_count * degree + 1: each span ends on the next one's first
    double *breaks;       // span_count + 1: the parameter at the ends of the spans
    bool closed;
} Curve;

typedef struct CurvePoint {
    Vec3 position, derivative;
} CurvePoint;

// One step of de Casteljau's rule. It is exact at both ends, and between equal positions.
ControlPoint control_point_blend(ControlPoint a, ControlPoint b, double share);
// These take the degree + 1 points of one span, whose own parameter runs from 0 to 1.
CurvePoint span_at(const ControlPoint *points, int degree, double t);
// The unit direction at an end, even where the derivative vanishes. Zero if the span is one point.
Vec3 span_end_tangent(const ControlPoint *points, int degree, bool last);

// With evenly spaced breaks, and points for the caller to fill in.
Curve curve_create(int degree, size_t span_count, bool closed);
void curve_free(Curve *curve);
// A closed curve repeats outside 0 to 1, and an open one stays at its ends.
CurvePoint curve_at(const Curve *curve, double t);
// Round the control points, and so round the curve.
Bounds curve_hull(const Curve *curve);

// Distances along a curve, which must outlive the ruler.
typedef struct Ruler {
    const Curve *curve;
    double length;
    ARRAY(struct RulerMark) marks;
} Ruler;

Ruler ruler_create(const Curve *curve);
void ruler_free(Ruler *ruler);
// Each is the other's inverse, to about 1e-10 of the length. They stop at the ends.
double ruler_distance(const Ruler *ruler, double t);
double ruler_parameter(const Ruler *ruler, double distance);

// How closely straight pieces follow a curve.
typedef struct Flattening {
    double tolerance; // the furthest they stray; may be infinite
    double degrees;   // the most that the curve turns along one
    int segments;     // if positive, each span has this many and the rest is ignored
    size_t limit;     // on the samples in the list
} Flattening;

typedef struct CurveSample {
    Vec3 position;
    Vec3 before, after; // unit tangents, which differ only at a corner
    double t;
} CurveSample;

typedef ARRAY(CurveSample) CurveSamples;

static inline bool sample_is_corner(const CurveSample *sample) {
    return !(sample->before.x == sample->after.x && sample->before.y == sample->after.y &&
             sample->before.z == sample->after.z);
}

// Sets the tangents, to the same one if they differ by no more than rounding in the input would explain.
void sample_join(CurveSample *sample, Vec3 before, Vec3 after);
// Appends a span to the chain that begins at samples->items[first], and starts the chain if there is none. A
// span of no length adds nothing. Fails at the limit.
bool span_flatten(const ControlPoint *points, int degree, const Flattening *flattening, size_t first,
                  CurveSamples *samples);
// Appends a chain with both ends, even where they meet, and every corner. Fails at the limit.
bool curve_flatten(const Curve *curve, const Flattening *flattening, CurveSamples *samples);
