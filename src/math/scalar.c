// Each function reduces its argument to a small range, where a Taylor series reaches double precision.
#include "math/scalar.h"

#include <stdbool.h>
#include <stdint.h>

// Constants in parts whose leading ones have trailing zero bits, so that small multiples are exact
// (Cody and Waite, "Software Manual for the Elementary Functions", 1980).
static const double HALF_PI[] = {0x1.921fb544p0, 0x1.0b4611a6p-34, 0x1.3198a2e037073p-69};
static const double LOG_2[] = {0x1.62e42feep-1, 0x1.a39ef35793c76p-33};

// The sum of (-1)^k x^2k / (2k + first)!, for |x| up to pi / 4.
static double alternating_series(double x, int first) {
    double sum = 1, square = x * x;
#pragma GCC unroll 9
    for (int k = 18; k > 0; k -= 2)
        sum = 1 - sum * (square * (1.0 / ((k + first) * (k + first - 1))));
    return sum;
}

// Of the angle `quarters` * 90 degrees + `rest` radians.
static double sine_of(double quarters, double rest) {
    if (!isfinite(quarters))
        return NAN;
    int quadrant = (int)(quarters - 4 * floor(quarters / 4));
    double value = quadrant & 1 ? alternating_series(rest, 0) : rest * alternating_series(rest, 1);
    return quadrant & 2 ? 0 - value : value;
}

void scalar_sincos_degrees(double degrees, double *sine, double *cosine) {
    double turn = fabs(degrees) < 360 ? degrees : fmod(degrees, 360);
    double quarters = floor(turn / 90 + 0.5);
    double rest = scalar_radians(turn - 90 * quarters);
    *sine = sine_of(quarters, rest);
    *cosine = sine_of(quarters + 1, rest);
}

static double shifted_sine(double radians, double shift) {
    if (fabs(radians) > 0x1p20) // beyond the reach of the split constant
        radians = fmod(radians, 2 * PI);
    double quarters = floor(radians * (2 / PI) + 0.5);
    double rest = radians - quarters * HALF_PI[0] - quarters * HALF_PI[1] - quarters * HALF_PI[2];
    return sine_of(quarters + shift, rest);
}

double scalar_sin(double radians) {
    return shifted_sine(radians, 0);
}

double scalar_cos(double radians) {
    return shifted_sine(radians, 1);
}

double scalar_tan(double radians) {
    return scalar_sin(radians) / scalar_cos(radians);
}

// The sum of square^k / (2k + 1), for |square| up to 0.04.
static double odd_series(double square) {
    double sum = 0;
#pragma GCC unroll 12
    for (int k = 23; k > 0; k -= 2)
        sum = 1.0 / k + sum * square;
    return sum;
}

double scalar_atan2(double y, double x) {
    if (isnan(x) || isnan(y))
        return NAN;
    bool steep = fabs(y) > fabs(x);
    double slope = fabs(x) == fabs(y) ? x != 0 : steep ? fabs(x / y) : fabs(y / x);
    for (int halving = 0; halving < 2; halving++)
        slope /= 1 + sqrt(1 + slope * slope);
    double angle = 4 * slope * odd_series(-slope * slope);
    angle = steep ? PI / 2 - angle : angle;
    return copysign(x < 0 ? PI - angle : angle, y);
}

double scalar_acos(double x) {
    return scalar_atan2(sqrt(scalar_max(0, (1 - x) * (1 + x))), x);
}

double scalar_asin(double x) {
    return scalar_atan2(x, sqrt(scalar_max(0, (1 - x) * (1 + x))));
}

double scalar_exp(double x) {
    if (!(fabs(x) < 800))
        return x < 0 ? 0 : x * INFINITY;
    double twos = floor(x * (1 / (LOG_2[0] + LOG_2[1])) + 0.5);
    double rest = x - twos * LOG_2[0] - twos * LOG_2[1];
    double sum = 1;
#pragma GCC unroll 14
    for (int k = 14; k > 0; k--)
        sum = 1 + sum * (rest * (1.0 / k));
    if (fabs(twos) > 1000)
        return ldexp(sum, (int)twos);
    const union {
        uint64_t bits;
        double value;
    } power = {(uint64_t)((int)twos + 1023) << 52};
    return sum * power.value; // the same, without the call
}

double scalar_log(double x) {
    if (!(x > 0 && x < INFINITY))
        return x == 0 ? -INFINITY : x > 0 ? x : NAN;
    int twos = 0;
    double fraction = frexp(x, &twos);
    if (fraction * fraction < 0.5) {
        fraction *= 2;
        twos--;
    }
    double s = (fraction - 1) / (fraction + 1);
    return twos * LOG_2[0] + (2 * s * odd_series(s * s) + twos * LOG_2[1]);
}

double scalar_pow(double x, double y) {
    bool whole = y == floor(y);
    if (whole && fabs(y) <= 64) {
        double result = 1;
        for (int bits = (int)fabs(y); bits; bits >>= 1) {
            result *= bits & 1 ? x : 1;
            x *= x;
        }
        return y < 0 ? 1 / result : result;
    }
    if (x < 0 && !whole)
        return NAN;
    double magnitude = scalar_exp(y * scalar_log(fabs(x)));
    return x < 0 && fmod(y, 2) != 0 ? -magnitude : magnitude;
}
