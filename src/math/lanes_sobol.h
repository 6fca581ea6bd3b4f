// Owen-scrambled Sobol points in the unit square (Burley, "Practical Hash-based Owen Scrambling", 2020).
// Each pair of dimensions takes the first two of Sobol's, in an order of its own. The first 2^k points
// of a seed fill every grid of 2^k equal cells evenly, and any point can be had without the others.
#pragma once

#include "math/lanes.h"

// As fractions of 2^32.
typedef struct SobolPoint {
    Uints x, y;
} SobolPoint;

// Wellons's "lowbias32" constants.
LANES_INLINE Uints vhash(Uints x) {
    x = (x ^ x >> 16) * 0x7feb352dU;
    x = (x ^ x >> 15) * 0x846ca68bU;
    return x ^ x >> 16;
}

#if LANES > 4
// Each group of four lanes is a table of 16 bytes, and each byte of `positions` picks one of its own group's.
LANES_INLINE Uints vlook_up_bytes(Uints table, Uints positions) {
#if LANES == 16
    return (Uints)_mm512_shuffle_epi8((__m512i)table, (__m512i)positions);
#else
    return (Uints)_mm256_shuffle_epi8((__m256i)table, (__m256i)positions);
#endif
}

LANES_INLINE Uints vrepeat_words(uint32_t a, uint32_t b, uint32_t c, uint32_t d) {
#if LANES == 16
    return (Uints){a, b, c, d, a, b, c, d, a, b, c, d, a, b, c, d};
#else
    return (Uints){a, b, c, d, a, b, c, d};
#endif
}

LANES_INLINE Uints vreverse_bits(Uints x) {
    const Uints nibbles = vrepeat_words(0x0c040800, 0x0e060a02, 0x0d050901, 0x0f070b03);
    x = vlook_up_bytes(x, vrepeat_words(0x00010203, 0x04050607, 0x08090a0b, 0x0c0d0e0f));
    return vlook_up_bytes(nibbles << 4, x & 0x0f0f0f0fU) | vlook_up_bytes(nibbles, x >> 4 & 0x0f0f0f0fU);
}
#else
LANES_INLINE Uints vreverse_bits(Uints x) {
    x = x >> 16 | x << 16;
    x = (x >> 8 & 0x00ff00ffU) | (x << 8 & 0xff00ff00U);
    x = (x >> 4 & 0x0f0f0f0fU) | (x << 4 & 0xf0f0f0f0U);
    x = (x >> 2 & 0x33333333U) | (x << 2 & 0xccccccccU);
    return (x >> 1 & 0x55555555U) | (x << 1 & 0xaaaaaaaaU);
}
#endif

// Flips each bit according to the seed and the bits below it: an Owen scramble, mirrored.
// The constants are from Vegdahl, "Building a Better LK Hash", 2021.
LANES_INLINE Uints sobol_scramble(Uints x, Uints seed) {
    x ^= x * 0x3d20adeaU;
    x = (x + seed) * (seed >> 16 | 1);
    x ^= x * 0x05526c56U;
    return x ^ x * 0x53a22864U;
}

// The second dimension, mirrored: the product with Pascal's triangle modulo 2.
LANES_INLINE Uints sobol_second(Uints index) {
    index ^= index >> 1 & 0x55555555U;
    index ^= index >> 2 & 0x33333333U;
    index ^= index >> 4 & 0x0f0f0f0fU;
    index ^= index >> 8 & 0x00ff00ffU;
    return index ^ index >> 16;
}

// `reversed_index` is the point's number after vreverse_bits. The seed must be well mixed.
LANES_INLINE SobolPoint sobol_point(Uints reversed_index, Uints seed) {
    Uints index = vreverse_bits(sobol_scramble(reversed_index, seed));
    Uints x_seed = vhash(seed), y_seed = vhash(x_seed);
    return (SobolPoint){vreverse_bits(sobol_scramble(index, x_seed)),
                        vreverse_bits(sobol_scramble(sobol_second(index), y_seed))};
}

// Strictly between 0 and 1.
LANES_INLINE Floats vunit(Uints fraction) {
    return vto_float((Ints)(fraction >> 8 | 1)) * 0x1p-24F;
}
