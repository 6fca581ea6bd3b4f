#include "math/curve_bspline.h"

#include <stdio.h>

Bspline bspline_of(size_t count, int degree, List knots, bool closed) {
    if (degree < 1)
        degree = closed || count > 3 ? 3 : count == 3 ? 2 : 1;
    return (Bspline){count, degree, knots, closed};
}

static ptrdiff_t span_count(const Bspline *spline) {
    return (ptrdiff_t)spline->count - (spline->closed ? 0 : spline->degree);
}

// Span i runs from knot i to knot i + 1, so the indices start below 0.
static double knot(const Bspline *spline, ptrdiff_t index) {
    const double *knots = spline->knots.items;
    const ptrdiff_t spans = span_count(spline);
    if (!spline->knots.count)
        return spline->closed ? (double)index : scalar_clamp((double)index, 0, (double)spans);
    if (!spline->closed)
        return knots[index + spline->degree];
    const ptrdiff_t within = (index % spans + spans) % spans, laps = (index - within) / spans;
    return index == spans ? knots[spans] : knots[within] + (double)laps * (knots[spans] - knots[0]);
}

static bool check_knots(const Bspline *spline, const char *knots_key, Complaint *complaint) {
    const double *knots = spline->knots.items;
    const ptrdiff_t spans = span_count(spline), shift = spline->closed ? 0 : spline->degree;
    char key[sizeof complaint->key];
    for (size_t i = 1; i < spline->knots.count; i++) {
        if (knots[i] >= knots[i - 1])
            continue;
        snprintf(key, sizeof key, "%s[%zu]", knots_key, i);
        return param_complain(complaint, key, "is %g, after %g; put the knots in ascending order", knots[i],
                              knots[i - 1]);
    }
    const double start = knot(spline, 0), end = knot(spline, spans);
    if (!(end - start > 1e-100))
        return param_complain(complaint, knots_key,
                              "these leave no curve; knot %td must be above knot %td, counting from 0",
                              spans + shift, shift);
    for (ptrdiff_t i = 0; i < spans; i++) {
        const double here = knot(spline, i), gap = knot(spline, i + 1) - here;
        snprintf(key, sizeof key, "%s[%td]", knots_key, i + shift);
        if (gap > 0 && gap < 1e-12 * (fabs(start) + fabs(end)))
            return param_complain(complaint, key, "is too near the next knot to tell apart; make them equal");
        if (gap > 0 && (spline->closed || here > start) && knot(spline, i - spline->degree) == here)
            return param_complain(complaint, key,
                                  "repeating a knot more often than the degree, %d, would break the curve in "
                                  "two; change one",
                                  spline->degree);
    }
    return true;
}

bool bspline_check(const Bspline *spline, const char *points_key, const char *knots_key,
                   Complaint *complaint) {
    const size_t least = spline->closed ? 3 : spline->degree + 1;
    const size_t wanted = spline->count + 1 + (spline->closed ? 0 : spline->degree);
    if (spline->count < least && spline->closed)
        return param_complain(complaint, points_key,
                              "a closed spline needs at least 3 points, and this has %zu", spline->count);
    if (spline->count < least)
        return param_complain(
            complaint, points_key,
            "degree %d needs at least %zu points, and this has %zu; add some or lower \"degree\"",
            spline->degree, least, spline->count);
    if (spline->knots.count && spline->knots.count != wanted)
        return param_complain(complaint, knots_key,
                              "there are %zu knots, but %zu points of degree %d need %zu (%s)",
                              spline->knots.count, spline->count, spline->degree, wanted,
                              spline->closed ? "points + 1, when closed" : "points + degree + 1");
    return !spline->knots.count || check_knots(spline, knots_key, complaint);
}

// De Boor's rule with `ends` of its arguments at the span's end and the rest at its start gives that Bézier
// point (Ramshaw, "Blossoming", 1987).
static ControlPoint blossom(const Bspline *spline, const ControlPoint *points, size_t stride, ptrdiff_t span,
                            int ends) {
    const int degree = spline->degree;
    const size_t count = spline->count;
    const size_t first = span + (spline->closed ? count * degree - degree / 2 : 0); // starts near point 0
    ControlPoint row[BSPLINE_MAX_DEGREE + 1] = {0};
    for (int i = 0; i <= degree; i++)
        row[i] = points[(first + i) % count * stride];
    for (int level = 0; level < degree; level++) {
        const double t = knot(spline, span + (level < ends));
        for (int i = 0; i < degree - level; i++) {
            const double low = knot(spline, span + i + level + 1 - degree), high = knot(spline, span + i + 1);
            row[i] = control_point_blend(row[i], row[i + 1], (t - low) / (high - low));
        }
    }
    return row[0];
}

Curve bspline_curve(const Bspline *spline, const ControlPoint *points, size_t stride) {
    const ptrdiff_t spans = span_count(spline);
    const double start = knot(spline, 0), end = knot(spline, spans);
    Curve curve = curve_create(spline->degree, spans, spline->closed);
    curve.span_count = 0;
    for (ptrdiff_t span = 0; span < spans; span++) {
        if (knot(spline, span + 1) == knot(spline, span))
            continue;
        for (int i = curve.span_count > 0; i <= curve.degree; i++)
            curve.points[curve.span_count * curve.degree + i] = blossom(spline, points, stride, span, i);
        curve.breaks[++curve.span_count] = (knot(spline, span + 1) - start) / (end - start);
    }
    if (spline->closed)
        curve.points[curve.span_count * curve.degree] = curve.points[0];
    return curve;
}
