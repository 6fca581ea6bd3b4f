// Vectors of LANES numbers, for code that works on many rays at once.
//
// A *.lanes.c file is compiled for each instruction set, with LANES 4, 8 or 16. Every operation here is
// exactly rounded and acts on each lane alone, so a lane's result depends neither on the instruction set
// nor on its neighbours. C's operators work on these types; a comparison gives a Mask.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#ifndef LANES
#define LANES 4
#endif

// Gives an exported name the suffix of the instruction set that is being compiled.
#if LANES == 16
#define LANES_NAME(name) name##_avx512
#elif LANES == 8
#define LANES_NAME(name) name##_avx2
#else
#define LANES_NAME(name) name##_baseline
#endif

#if LANES > 4
#include <immintrin.h>
#elif defined(__SSE2__)
#include <emmintrin.h>
#endif

#define LANES_INLINE static inline __attribute__((always_inline))
// NOLINTBEGIN(bugprone-macro-parentheses)
#define FOR_LANES(lane) _Pragma("GCC unroll 16") for (int lane = 0; (lane) < LANES; (lane)++)
// NOLINTEND(bugprone-macro-parentheses)
// Visits the lanes whose bits are set.
#define FOR_BITS(lane, bits)                                                                                 \
    for (unsigned lane##_rest = (bits), (lane) = 0;                                                          \
         lane##_rest && ((lane) = (unsigned)__builtin_ctz(lane##_rest), true);                               \
         lane##_rest &= lane##_rest - 1)

typedef float Floats __attribute__((vector_size(LANES * 4)));
typedef int32_t Ints __attribute__((vector_size(LANES * 4)));
typedef uint32_t Uints __attribute__((vector_size(LANES * 4)));
typedef Ints Mask; // all bits set, or none

// For each set of 8 bits, the positions of those that are set, packed 4 bits apiece.
extern const uint32_t LANES_SET_POSITIONS[256];

LANES_INLINE Floats vsplat(float value) {
    return value - (Floats){0};
}

LANES_INLINE Ints vsplat_int(int32_t value) {
    return value + (Ints){0};
}

LANES_INLINE Ints vlane_numbers(void) {
    Ints numbers = {0};
    FOR_LANES (lane)
        numbers[lane] = lane;
    return numbers;
}

// The lanes below `count`.
LANES_INLINE Mask vfirst(size_t count) {
    return vlane_numbers() < (count < LANES ? (int32_t)count : LANES);
}

LANES_INLINE Floats vload(const float *source) {
    Floats values;
    memcpy(&values, source, sizeof values);
    return values;
}

LANES_INLINE Ints vload_int(const int32_t *source) {
    Ints values;
    memcpy(&values, source, sizeof values);
    return values;
}

LANES_INLINE void vstore(float *target, Floats values) {
    memcpy(target, &values, sizeof values);
}

LANES_INLINE void vstore_int(int32_t *target, Ints values) {
    memcpy(target, &values, sizeof values);
}

LANES_INLINE Floats vto_float(Ints values) {
    return __builtin_convertvector(values, Floats);
}

// Towards zero. The values must fit, since processors disagree on those that don't.
LANES_INLINE Ints vto_int(Floats values) {
    return __builtin_convertvector(values, Ints);
}

LANES_INLINE Ints vselect_int(Mask mask, Ints yes, Ints no) {
    return (mask & yes) | (~mask & no);
}

LANES_INLINE Floats vselect(Mask mask, Floats yes, Floats no) {
    return (Floats)vselect_int(mask, (Ints)yes, (Ints)no);
}

// Zero outside the mask, even where the value is NaN.
LANES_INLINE Floats vkeep(Mask mask, Floats values) {
    return (Floats)(mask & (Ints)values);
}

LANES_INLINE Floats vabs(Floats values) {
    return (Floats)((Ints)values & INT32_MAX);
}

// Negated where `sign` has its sign bit set.
LANES_INLINE Floats vflip(Floats values, Floats sign) {
    return (Floats)((Ints)values ^ ((Ints)sign & INT32_MIN));
}

#if LANES == 16
#define X86(operation) _mm512_##operation
#elif LANES == 8
#define X86(operation) _mm256_##operation
#elif defined(__SSE2__)
#define X86(operation) _mm_##operation
#endif

// In vmin and vmax, a NaN in either place gives b.
LANES_INLINE Floats vmin(Floats a, Floats b) {
#ifdef X86
    return X86(min_ps)(a, b);
#else
    return vselect(a < b, a, b);
#endif
}

LANES_INLINE Floats vmax(Floats a, Floats b) {
#ifdef X86
    return X86(max_ps)(a, b);
#else
    return vselect(a > b, a, b);
#endif
}

// A NaN gives `low`.
LANES_INLINE Floats vclamp(Floats values, float low, float high) {
    return vmin(vmax(values, vsplat(low)), vsplat(high));
}

LANES_INLINE Floats vsqrt(Floats values) {
#ifdef X86
    return X86(sqrt_ps)(values);
#else
    FOR_LANES (lane)
        values[lane] = __builtin_sqrtf(values[lane]);
    return values;
#endif
}

// One bit for each lane.
LANES_INLINE unsigned vbits(Mask mask) {
#if LANES == 16
    return _mm512_movepi32_mask((__m512i)mask);
#elif defined(X86)
    return (unsigned)X86(movemask_ps)((Floats)mask);
#else
    unsigned bits = 0;
    FOR_LANES (lane)
        bits |= (unsigned)(mask[lane] & 1) << lane;
    return bits;
#endif
}

LANES_INLINE bool vany(Mask mask) {
    return vbits(mask) != 0;
}

// Of up to 16 bits, or 8 on the baseline, which has no instruction for it.
LANES_INLINE unsigned vcount_bits(unsigned bits) {
#if LANES > 4
    return (unsigned)__builtin_popcount(bits);
#else
    const uint64_t counts = 0x4332322132212110U;
    return (counts >> (bits & 15) * 4 & 15) + (counts >> (bits >> 4) * 4 & 15);
#endif
}

// Writes the chosen lanes next to each other. It may overwrite a whole vector's room.
LANES_INLINE void vpack(float *target, unsigned bits, Floats values) {
#if LANES == 16
    vstore(target, _mm512_maskz_compress_ps((__mmask16)bits, values));
#elif LANES == 8
    Uints positions = (LANES_SET_POSITIONS[bits] + (Uints){0}) >> (Uints)(vlane_numbers() * 4);
    vstore(target, _mm256_permutevar8x32_ps(values, (__m256i)positions));
#else
    FOR_LANES (lane) {
        float value = values[lane];
        memcpy(target, &value, sizeof value);
        target += bits >> lane & 1;
    }
#endif
}

LANES_INLINE void vpack_int(int32_t *target, unsigned bits, Ints values) {
    vpack((float *)target, bits, (Floats)values);
}

// Every lane's index must be valid, in use or not.
LANES_INLINE Floats vgather(const float *table, Ints index) {
#if LANES == 16
    return _mm512_i32gather_ps((__m512i)index, table, sizeof *table);
#elif LANES == 8
    return _mm256_i32gather_ps(table, (__m256i)index, sizeof *table);
#else
    Floats values = {0};
    FOR_LANES (lane) {
        float value;
        memcpy(&value, &table[index[lane]], sizeof value);
        values[lane] = value;
    }
    return values;
#endif
}

LANES_INLINE Ints vgather_int(const int32_t *table, Ints index) {
    return (Ints)vgather((const float *)table, index);
}

#undef X86
