// Two functions that exact shapes call on every ray. They give the same bits everywhere, as math/scalar.h
// does, and trade its last digits and special cases for shorter chains of dependent operations.
#pragma once

#include "math/scalar.h"

#include <stdint.h>
#include <string.h>

// The sum of square^k / (2k + 1) for k up to 7, by Estrin's scheme.
static inline double quick_odd_series(double square) {
    const double fourth = square * square;
    return (1 + square * (1.0 / 3)) + fourth * (1.0 / 5 + square * (1.0 / 7)) +
           fourth * fourth * ((1.0 / 9 + square * (1.0 / 11)) + fourth * (1.0 / 13 + square * (1.0 / 15)));
}

// The angle of (x, y) in turns, from -0.5 to 0.5, to within 1e-8.
static inline double quick_turns(double y, double x) {
    const double small = scalar_min(fabs(x), fabs(y)), large = scalar_max(fabs(x), fabs(y));
    // Measured from the nearer of the axis and the diagonal, the slope is at most tan(22.5 degrees).
    const double diagonal = small > 0.41421356 * large;
    const double slope = (small - diagonal * large) / scalar_max(large + diagonal * small, 1e-300);
    double turns = diagonal / 8 + slope * (0.5 / PI) * quick_odd_series(-slope * slope);
    turns = 0.125 - copysign(0.125 - turns, fabs(x) - fabs(y));
    return copysign(0.25 - copysign(0.25 - turns, x), y);
}

// For x of at least 1e-300 and a result below 1e300. The relative error is about 1e-14 (1 + y), and a result
// below 1e-300 is 0.
static inline double quick_pow(double x, double y) {
    // x = fraction * 2^twos, with the fraction between the square roots of 1/2 and 2.
    uint64_t bits;
    memcpy(&bits, &x, sizeof bits);
    const int64_t twos = (int64_t)((bits + 0x00095f619980c433U) >> 52) - 1023;
    bits -= (uint64_t)twos << 52;
    double fraction;
    memcpy(&fraction, &bits, sizeof fraction);
    const double log_2 = 0.69314718055994530942, s = (fraction - 1) / (fraction + 1);
    const double exponent = y * (double)twos + y * (2 / log_2) * s * quick_odd_series(s * s);
    if (!(exponent > -997))
        return 0;

    const int64_t biased = (int64_t)(exponent + 1023.5);
    const double r = (exponent - (double)(biased - 1023)) * log_2, r2 = r * r, r4 = r2 * r2;
    const double low = (1 + r) + r2 * (1.0 / 2 + r * (1.0 / 6));
    const double middle = (1.0 / 24 + r * (1.0 / 120)) + r2 * (1.0 / 720 + r * (1.0 / 5040));
    const double high = (1.0 / 40320 + r * (1.0 / 362880)) + r2 * (1.0 / 3628800 + r * (1.0 / 39916800));
    double power_of_two;
    bits = (uint64_t)biased << 52;
    memcpy(&power_of_two, &bits, sizeof power_of_two);
    return (low + r4 * middle + r4 * r4 * high) * power_of_two;
}
