// Elementary functions in lanes: short series that give the same bits everywhere, good to about 1e-6.
#pragma once

#include "math/lanes_vec.h"

// For |values| below 2^31.
LANES_INLINE Floats vfloor(Floats values) {
    Floats whole = vto_float(vto_int(values));
    return whole - vkeep(whole > values, vsplat(1));
}

LANES_INLINE Floats vlerp(Floats a, Floats b, Floats share) {
    return a + (b - a) * share;
}

// Treats what rounding pushed below zero as zero.
LANES_INLINE Floats vsqrt_safe(Floats values) {
    return vsqrt(vmax(values, vsplat(0)));
}

// The angle is in whole turns, and not negative.
LANES_INLINE void vsincos_turns(Floats turns, Floats *sine, Floats *cosine) {
    Ints quarters = vto_int(turns * 4 + 0.5F);
    Floats x = (turns - vto_float(quarters) * 0.25F) * (2 * PI_F), xx = x * x;
    Floats s = x + x * xx * (-1.0F / 6 + xx * (1.0F / 120 + xx * (-1.0F / 5040 + xx * (1.0F / 362880))));
    Floats c = 1 + xx * (-0.5F + xx * (1.0F / 24 + xx * (-1.0F / 720 + xx * (1.0F / 40320))));
    Mask odd = (quarters & 1) != 0;
    *sine = vflip(vselect(odd, c, s), (Floats)((Uints)quarters << 30));
    *cosine = vflip(vselect(odd, s, c), (Floats)((Uints)(quarters + 1) << 30));
}

// Zero below -87, and no larger than e^88.
LANES_INLINE Floats vexp(Floats power) {
    Floats x = vclamp(power, -87, 88);
    Floats twos = vfloor(x * 1.44269504F + 0.5F);
    x = x - twos * 0.693359375F + twos * 2.12194440e-4F; // log 2 in two parts, the first exact
    Floats series =
        1 + x * (1 + x * (0.5F + x * (1.0F / 6 + x * (1.0F / 24 + x * (1.0F / 120 + x * (1.0F / 720))))));
    return vkeep(power > -87, series * (Floats)((vto_int(twos) + 127) << 23));
}

LANES_INLINE Floats3 v3_exp(Floats3 power) {
    return (Floats3){vexp(power.x), vexp(power.y), vexp(power.z)};
}

// For positive, normal numbers.
LANES_INLINE Floats vlog(Floats x) {
    Ints twos = ((Ints)x - 0x3f3504f3) >> 23; // leaves a fraction between the roots of 1/2 and 2
    Floats fraction = (Floats)((Uints)x - ((Uints)twos << 23));
    Floats s = (fraction - 1) / (fraction + 1), ss = s * s;
    return vto_float(twos) * 0.693147181F +
           2 * s * (1 + ss * (1.0F / 3 + ss * (0.2F + ss * (1.0F / 7 + ss * (1.0F / 9)))));
}

// Zero for a base that is not positive.
LANES_INLINE Floats vpow(Floats base, Floats power) {
    return vkeep(base > 1e-37F, vexp(power * vlog(vmax(base, vsplat(1e-37F)))));
}

// In radians, from -pi to pi.
LANES_INLINE Floats vatan2(Floats y, Floats x) {
    Floats small = vmin(vabs(x), vabs(y)), large = vmax(vabs(x), vabs(y));
    Mask wide = small > 0.41421356F * large; // then measured from the diagonal
    Floats t = vkeep(large > 0, vselect(wide, small - large, small) / vselect(wide, small + large, large)),
           tt = t * t;
    Floats series = 1.0F / 9 + tt * (-1.0F / 11 + tt * (1.0F / 13 + tt * (-1.0F / 15)));
    Floats angle = vkeep(wide, vsplat(PI_F / 4)) +
                   t * (1 + tt * (-1.0F / 3 + tt * (0.2F + tt * (-1.0F / 7 + tt * series))));
    angle = vselect(vabs(y) > vabs(x), PI_F / 2 - angle, angle);
    return vflip(vselect(x < 0, PI_F - angle, angle), y);
}
