// Real roots, found by changes of sign: a root that only touches zero counts twice or not at all.
#pragma once

#include "math/scalar.h"

// Of a x^2 + 2 half_b x + c, in order. Returns 0 or 2; where a is 0, one of the two is infinite, and the
// polynomial is negative between them.
int roots_of_quadratic(double a, double half_b, double c, double roots[2]);
// Of x^3 + p x + q between `low` and `high`, in order. Returns how many.
int roots_of_cubic(double p, double q, double low, double high, double roots[3]);

typedef struct Sloped {
    double value, slope;
} Sloped;

typedef Sloped RootFunction(const void *context, double x);

// The function is negative at one end, and not at the other.
typedef struct Bracket {
    double low, high, at_low, at_high;
} Bracket;

// Newton's method, which halves the bracket instead whenever a step would leave it or gains too little.
// It is inline so that the function is too.
static inline __attribute__((always_inline)) double
root_in_bracket(RootFunction *function, const void *context, Bracket bracket, double tolerance) {
    double low = bracket.low, high = bracket.high, last_step = INFINITY;
    double x =
        scalar_lerp(low, high, scalar_clamp(bracket.at_low / (bracket.at_low - bracket.at_high), 0.1, 0.9));
    for (int round = 0; round < 128 && high - low > tolerance; round++) {
        Sloped at = function(context, x);
        if ((at.value < 0) == (bracket.at_low < 0))
            low = x;
        else
            high = x;
        double step = at.value / at.slope, next = x - step;
        if (next >= low && next <= high && fabs(step) < 0.75 * last_step) {
            if (fabs(step) <= tolerance)
                return next;
            last_step = fabs(step);
            x = next;
        } else {
            last_step = INFINITY;
            x = (low + high) / 2;
        }
    }
    return x;
}
