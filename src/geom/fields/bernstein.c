#include "geom/fields/bernstein.h"

#include <math.h>
#include <stdbool.h>
#include <string.h>

enum { MOST_HALVINGS = 40, MOST_STEPS = 60 };

// By de Casteljau's algorithm, whose last two points also give the slope.
static double evaluate(const double *coefficients, int degree, double u, double *slope) {
    double points[BERNSTEIN_MAX_DEGREE + 1] = {0};
    memcpy(points, coefficients, (size_t)(degree + 1) * sizeof *points);
    for (int last = degree; last > 1; last--)
        for (int i = 0; i < last; i++)
            points[i] += (points[i + 1] - points[i]) * u;
    *slope = degree * (points[1] - points[0]);
    return points[0] + (points[1] - points[0]) * u;
}

// Newton's method, which bisects whenever it would leave the bracket.
static double only_root(const double *coefficients, int degree) {
    const bool starts_above = coefficients[0] > 0;
    double low = 0, high = 1, u = coefficients[0] / (coefficients[0] - coefficients[degree]);
    for (int step = 0; step < MOST_STEPS; step++) {
        double slope;
        const double value = evaluate(coefficients, degree, u, &slope), next = u - value / slope;
        if (value == 0)
            break;
        *((value > 0) == starts_above ? &low : &high) = u;
        const bool bracketed = next >= low && next <= high;
        if (bracketed && fabs(next - u) < 1e-9)
            return next;
        u = bracketed ? next : (low + high) / 2;
    }
    return u;
}

static int isolate(const double *coefficients, int degree, double start, double width, int halvings,
                   double *places) {
    int changes = 0;
    for (int i = 0; i < degree; i++)
        changes += (coefficients[i] > 0) != (coefficients[i + 1] > 0);
    if (changes <= 1 || halvings == MOST_HALVINGS) {
        if (changes % 2)
            *places = start + width * only_root(coefficients, degree);
        return changes % 2;
    }
    double left[BERNSTEIN_MAX_DEGREE + 1], right[BERNSTEIN_MAX_DEGREE + 1];
    memcpy(right, coefficients, (size_t)(degree + 1) * sizeof *right);
    for (int level = 0; level <= degree; level++) {
        left[level] = right[0];
        for (int i = 0; i < degree - level; i++)
            right[i] = (right[i] + right[i + 1]) / 2;
    }
    const int found = isolate(left, degree, start, width / 2, halvings + 1, places);
    return found + isolate(right, degree, start + width / 2, width / 2, halvings + 1, places + found);
}

int bernstein_sign_changes(const double *coefficients, int degree, double *places) {
    return isolate(coefficients, degree, 0, 1, 0, places);
}
