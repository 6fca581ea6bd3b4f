// Curves as chains of straight pieces. A span lies within the hull of its control points, so it is halved
// until they are near its chord.
#include "math/curve.h"

#include <string.h>

enum { DEEPEST = 14 }; // only a cusp gets this far

typedef struct Flattener {
    const Flattening *flattening;
    double least_cosine; // between a leg of the control polygon and the chord
    CurveSamples *samples;
} Flattener;

void sample_join(CurveSample *sample, Vec3 before, Vec3 after) {
    sample->before = before;
    sample->after = vec3_distance(before, after) < 1e-3 ? before : after;
}

static bool add_sample(const Flattener *flattener, Vec3 position, Vec3 tangent, double t) {
    CurveSamples *samples = flattener->samples;
    if (samples->count >= flattener->flattening->limit)
        return false;
    ARRAY_PUSH(*samples, (CurveSample){position, tangent, tangent, t});
    return true;
}

static bool is_flat(const Flattener *flattener, const ControlPoint *points, int degree) {
    const Vec3 chord = vec3_sub(points[degree].position, points[0].position), along = vec3_normalize(chord);
    const double rounding = 1e-13 * vec3_largest(vec3_abs(points[0].position));
    for (int i = 1; i <= degree; i++) {
        const Vec3 leg = vec3_sub(points[i].position, points[i - 1].position);
        const Vec3 offset = vec3_sub(points[i].position, points[0].position);
        if (vec3_dot(leg, along) < flattener->least_cosine * vec3_length(leg) - rounding ||
            vec3_length(vec3_cross(offset, along)) > flattener->flattening->tolerance + rounding)
            return false;
    }
    return true;
}

// `rest` arrives as the whole span, and leaves as what follows `share`.
static void split(ControlPoint *rest, int degree, double share, ControlPoint *start) {
    for (int level = 0; level <= degree; level++) {
        start[level] = rest[0];
        for (int i = 0; i < degree - level; i++)
            rest[i] = control_point_blend(rest[i], rest[i + 1], share);
    }
}

static bool add_end(const Flattener *flattener, const ControlPoint *points, int degree, double t) {
    const Vec3 tangent = span_end_tangent(points, degree, true);
    return vec3_length(tangent) == 0 || add_sample(flattener, points[degree].position, tangent, t);
}

static bool add_halves(const Flattener *flattener, const ControlPoint *points, int degree, double from,
                       double to, int depth) {
    if (depth == DEEPEST || is_flat(flattener, points, degree))
        return add_end(flattener, points, degree, to);
    // Where the parameter of a conic is uneven, this is its shoulder: the middle of a circular arc.
    const double ratio = points[degree].weight / points[0].weight;
    const double share = ratio == 1 ? 0.5 : 1 / (1 + scalar_pow(ratio, 1.0 / degree));
    const double middle = scalar_lerp(from, to, share);
    ControlPoint start[CURVE_MAX_DEGREE + 1] = {0}, rest[CURVE_MAX_DEGREE + 1];
    memcpy(rest, points, (degree + 1) * sizeof *rest);
    split(rest, degree, share, start);
    if (!add_halves(flattener, start, degree, from, middle, depth + 1))
        return false;
    CurveSample *joint = &flattener->samples->items[flattener->samples->count - 1];
    const Vec3 onward = span_end_tangent(rest, degree, false);
    if (vec3_dot(joint->before, onward) < 0)
        joint->after = onward; // a cusp
    return add_halves(flattener, rest, degree, middle, to, depth + 1);
}

static bool add_evenly(const Flattener *flattener, const ControlPoint *points, int degree) {
    const int segments = flattener->flattening->segments;
    for (int i = 1; i <= segments; i++) {
        ControlPoint start[CURVE_MAX_DEGREE + 1] = {0}, rest[CURVE_MAX_DEGREE + 1];
        memcpy(rest, points, (degree + 1) * sizeof *rest);
        split(rest, degree, (double)i / segments, start);
        if (!add_end(flattener, start, degree, (double)i / segments))
            return false;
    }
    return true;
}

bool span_flatten(const ControlPoint *points, int degree, const Flattening *flattening, size_t first,
                  CurveSamples *samples) {
    const Vec3 tangent = span_end_tangent(points, degree, false);
    if (vec3_length(tangent) == 0)
        return true;
    const Flattener flattener = {flattening, scalar_cos(scalar_radians(flattening->degrees * 0.5001)),
                                 samples};
    if (samples->count == first && !add_sample(&flattener, points[0].position, tangent, 0))
        return false;
    CurveSample *joint = &samples->items[samples->count - 1];
    sample_join(joint, joint->before, tangent);
    return flattening->segments > 0 ? add_evenly(&flattener, points, degree)
                                    : add_halves(&flattener, points, degree, 0, 1, 0);
}

bool curve_flatten(const Curve *curve, const Flattening *flattening, CurveSamples *samples) {
    const size_t first = samples->count;
    for (size_t span = 0; span < curve->span_count; span++) {
        const size_t done = samples->count;
        if (!span_flatten(curve->points + span * curve->degree, curve->degree, flattening, first, samples))
            return false;
        const double from = curve->breaks[span], to = curve->breaks[span + 1];
        for (size_t i = done; i < samples->count; i++)
            samples->items[i].t = samples->items[i].t == 1 ? to : scalar_lerp(from, to, samples->items[i].t);
    }
    return true;
}
