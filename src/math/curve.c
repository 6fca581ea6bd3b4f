// Evaluation and arc length.
#include "math/curve.h"

ControlPoint control_point_blend(ControlPoint a, ControlPoint b, double share) {
    if (share == 1)
        return b;
    const double pull = share * b.weight, weight = (1 - share) * a.weight + pull;
    return (ControlPoint){vec3_lerp(a.position, b.position, pull / weight), weight};
}

CurvePoint span_at(const ControlPoint *points, int degree, double t) {
    ControlPoint row[CURVE_MAX_DEGREE + 1];
    const ControlPoint *level = points;
    for (int count = degree; count > 1; count--, level = row)
        for (int i = 0; i < count; i++)
            row[i] = control_point_blend(level[i], level[i + 1], t);
    const ControlPoint a = level[0], b = level[1], point = control_point_blend(a, b, t);
    const double speed = degree * (a.weight / point.weight) * (b.weight / point.weight);
    return (CurvePoint){point.position, vec3_scale(vec3_sub(b.position, a.position), speed)};
}

Vec3 span_end_tangent(const ControlPoint *points, int degree, bool last) {
    const Vec3 end = points[last ? degree : 0].position;
    const double rounding = 1e-13 * vec3_largest(vec3_abs(end));
    for (int i = 1; i <= degree; i++) {
        Vec3 leg = last ? vec3_sub(end, points[degree - i].position) : vec3_sub(points[i].position, end);
        if (vec3_length(leg) > rounding)
            return vec3_normalize(leg);
    }
    return vec3_all(0);
}

Curve curve_create(int degree, size_t span_count, bool closed) {
    Curve curve = {degree, span_count, memory_zeroed(span_count * degree + 1, sizeof(ControlPoint)),
                   memory_zeroed(span_count + 1, sizeof(double)), closed};
    for (size_t i = 1; i <= span_count; i++)
        curve.breaks[i] = (double)i / (double)span_count;
    return curve;
}

void curve_free(Curve *curve) {
    free(curve->points);
    free(curve->breaks);
    *curve = (Curve){0};
}

// The last of `count` ascending numbers, `stride` bytes apart, that is not above the value; or else 0.
static size_t last_not_above(const double *numbers, size_t stride, size_t count, double value) {
    size_t low = 0;
    while (count - low > 1) {
        const size_t middle = (low + count) / 2;
        if (*(const double *)((const char *)numbers + middle * stride) <= value)
            low = middle;
        else
            count = middle;
    }
    return low;
}

CurvePoint curve_at(const Curve *curve, double t) {
    t = scalar_clamp(curve->closed && t != 1 ? t - floor(t) : t, 0, 1);
    const size_t span = last_not_above(curve->breaks, sizeof(double), curve->span_count, t);
    const double width = curve->breaks[span + 1] - curve->breaks[span];
    CurvePoint point =
        span_at(curve->points + span * curve->degree, curve->degree, (t - curve->breaks[span]) / width);
    point.derivative = vec3_scale(point.derivative, 1 / width);
    return point;
}

Bounds curve_hull(const Curve *curve) {
    Bounds bounds = bounds_empty();
    for (size_t i = 0; i <= curve->span_count * curve->degree; i++)
        bounds = bounds_include(bounds, curve->points[i].position);
    return bounds;
}

// Between two marks, one application of the quadrature rule is accurate.
typedef struct RulerMark {
    double t, distance;
} RulerMark;

// Five-point Gauss-Legendre quadrature of the speed.
static double length_between(const Curve *curve, double from, double to) {
    static const double NODES[] = {-0.9061798459386640, -0.5384693101056831, 0, 0.5384693101056831,
                                   0.9061798459386640};
    static const double WEIGHTS[] = {0.2369268850561891, 0.4786286704993665, 0.5688888888888889,
                                     0.4786286704993665, 0.2369268850561891};
    const double middle = (from + to) / 2, half = (to - from) / 2;
    double sum = 0;
    for (size_t i = 0; i < COUNT_OF(NODES); i++)
        sum += WEIGHTS[i] * vec3_length(curve_at(curve, middle + half * NODES[i]).derivative);
    return sum * half;
}

// Comparing with the chord catches a sudden dash, from very uneven weights, that falls between the nodes.
static void mark_stretch(Ruler *ruler, double from, double to, double whole, double allowed, int depth) {
    enum { DEEPEST = 40, MOST_MARKS = 1 << 21 };
    const Curve *curve = ruler->curve;
    const double middle = (from + to) / 2;
    const double first = length_between(curve, from, middle), second = length_between(curve, middle, to);
    const double chord = vec3_distance(curve_at(curve, from).position, curve_at(curve, to).position);
    if ((fabs(first + second - whole) > allowed || chord > whole + allowed) && depth < DEEPEST &&
        ruler->marks.count < MOST_MARKS) {
        mark_stretch(ruler, from, middle, first, allowed, depth + 1);
        mark_stretch(ruler, middle, to, second, allowed, depth + 1);
        return;
    }
    ruler->length += whole;
    ARRAY_PUSH(ruler->marks, (RulerMark){to, ruler->length});
}

Ruler ruler_create(const Curve *curve) {
    Ruler ruler = {.curve = curve};
    ARRAY_PUSH(ruler.marks, (RulerMark){0, 0});
    for (size_t span = 0; span < curve->span_count; span++) {
        const ControlPoint *points = curve->points + span * curve->degree;
        double legs = 0;
        for (int i = 0; i < curve->degree; i++)
            legs += vec3_distance(points[i].position, points[i + 1].position);
        const double from = curve->breaks[span], to = curve->breaks[span + 1];
        const double rounding = 1e-14 * (vec3_length(points->position) + legs / (to - from));
        mark_stretch(&ruler, from, to, length_between(curve, from, to), 1e-11 * legs + rounding, 0);
    }
    return ruler;
}

void ruler_free(Ruler *ruler) {
    free(ruler->marks.items);
    *ruler = (Ruler){0};
}

double ruler_distance(const Ruler *ruler, double t) {
    t = scalar_clamp(t, 0, 1);
    const RulerMark *mark = ruler->marks.items;
    mark += last_not_above(&mark->t, sizeof *mark, ruler->marks.count, t);
    return mark->distance + length_between(ruler->curve, mark->t, t);
}

// Newton's method, which falls back on halving where the curve stands still.
double ruler_parameter(const Ruler *ruler, double distance) {
    if (!(distance > 0) || distance >= ruler->length)
        return distance > 0;
    const RulerMark *mark = ruler->marks.items;
    mark += last_not_above(&mark->distance, sizeof *mark, ruler->marks.count, distance);
    double low = mark[0].t, high = mark[1].t;
    double t = scalar_lerp(low, high, (distance - mark->distance) / (mark[1].distance - mark->distance));
    for (int i = 0; i < 60; i++) {
        const double excess = mark->distance + length_between(ruler->curve, mark->t, t) - distance;
        if (fabs(excess) <= 1e-13 * ruler->length)
            break;
        *(excess > 0 ? &high : &low) = t;
        const double next = t - excess / vec3_length(curve_at(ruler->curve, t).derivative);
        t = next > low && next < high ? next : (low + high) / 2;
    }
    return t;
}
