#include "math/roots.h"

int roots_of_quadratic(double a, double half_b, double c, double roots[2]) {
    double discriminant = half_b * half_b - a * c;
    if (!(discriminant > 0))
        return 0;
    // Adding like signs avoids cancellation, and the product of the roots gives the other.
    double sum = -(half_b + copysign(sqrt(discriminant), half_b));
    double far = a == 0 ? sum * INFINITY : sum / a, near = c / sum;
    roots[0] = scalar_min(near, far);
    roots[1] = scalar_max(near, far);
    return 2;
}

typedef struct Cubic {
    double p, q;
} Cubic;

static inline Sloped cubic_at(const void *context, double x) {
    const Cubic *cubic = context;
    return (Sloped){(x * x + cubic->p) * x + cubic->q, 3 * x * x + cubic->p};
}

int roots_of_cubic(double p, double q, double low, double high, double roots[3]) {
    const Cubic cubic = {p, q};
    const double turn = p < 0 ? sqrt(p * (-1.0 / 3)) : 0, ends[] = {-turn, turn, high};
    const double tolerance = 1e-9 * (high - low); // of the last step, whose own error is about its square
    Bracket bracket = {.high = low, .at_high = cubic_at(&cubic, low).value};
    int count = 0;
    for (int i = 0; i < 3; i++) {
        if (!(ends[i] > bracket.high && ends[i] <= high))
            continue;
        bracket = (Bracket){bracket.high, ends[i], bracket.at_high, cubic_at(&cubic, ends[i]).value};
        if ((bracket.at_low < 0) != (bracket.at_high < 0))
            roots[count++] = root_in_bracket(cubic_at, &cubic, bracket, tolerance);
    }
    return count;
}
