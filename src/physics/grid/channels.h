// Four numbers that are worked on together, such as a cell's three faces and its centre.
#pragma once

#include "math/lanes_vec.h"

typedef Floats Channels;
_Static_assert(LANES == 4, "a *.lanes.c file has wider vectors");

LANES_INLINE Channels channels_of(Float3 a) {
    return (Channels){a.x, a.y, a.z, 0};
}

LANES_INLINE Float3 channels_xyz(Channels a) {
    return (Float3){a[0], a[1], a[2]};
}

// Whether the mask has any of the first three.
LANES_INLINE bool channels_any_xyz(Mask mask) {
    return vbits(mask) & 7;
}

LANES_INLINE float channels_dot(Channels a, Channels b) {
    const Channels product = a * b;
    return product[0] + product[1] + product[2];
}

LANES_INLINE Channels channels_cross(Channels a, Channels b) {
    const Channels turned = a * (Channels){b[1], b[2], b[0], b[3]} - (Channels){a[1], a[2], a[0], a[3]} * b;
    return (Channels){turned[1], turned[2], turned[0], turned[3]};
}

// Rounds down. The values must fit.
LANES_INLINE Ints channels_floor(Channels a) {
    const Ints whole = vto_int(a);
    return whole + (a < vto_float(whole));
}

LANES_INLINE Channels channels_lerp(Channels a, Channels b, float share) {
    return a + (b - a) * share;
}
