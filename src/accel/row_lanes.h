// One ray against the eight slots of a node or leaf. A row covers them at once, or in two halves on the
// baseline.
#pragma once

#include "accel/bvh.h"
#include "math/lanes.h"

// NOLINTBEGIN(bugprone-macro-parentheses)
#define FOR_ROWS(first) _Pragma("GCC unroll 2") for (int first = 0; (first) < BVH_WIDTH; (first) += ROW_WIDTH)
// NOLINTEND(bugprone-macro-parentheses)

#if LANES >= 8
enum { ROW_WIDTH = 8 };
typedef float Row __attribute__((vector_size(32)));
typedef int32_t RowInts __attribute__((vector_size(32)));
#define row_min _mm256_min_ps
#define row_max _mm256_max_ps
#define row_sqrt _mm256_sqrt_ps
#define row_bits(mask) ((unsigned)_mm256_movemask_ps((Row)(mask)))
// For box tests alone: it rounds differently from the baseline's.
#define row_multiply_add _mm256_fmadd_ps
#else
enum { ROW_WIDTH = 4 };
typedef Floats Row;
typedef Ints RowInts;
#define row_min vmin
#define row_max vmax
#define row_sqrt vsqrt
#define row_bits vbits
#define row_multiply_add(a, b, c) ((a) * (b) + (c))
#endif

LANES_INLINE Row row_splat(float value) {
    return value - (Row){0};
}

LANES_INLINE Row row_load(const void *source) {
    Row row;
    memcpy(&row, source, sizeof row);
    return row;
}

LANES_INLINE void row_store(void *target, Row row) {
    memcpy(target, &row, sizeof row);
}

LANES_INLINE Row row_select(RowInts mask, Row yes, Row no) {
    return (Row)((mask & (RowInts)yes) | (~mask & (RowInts)no));
}

LANES_INLINE Row row_abs(Row row) {
    return (Row)((RowInts)row & INT32_MAX);
}

// The least of eight numbers that are not NaN.
LANES_INLINE float row_least(const float values[BVH_WIDTH]) {
#if LANES >= 8
    Row row = row_load(values);
    __m128 four = _mm_min_ps(_mm256_castps256_ps128(row), _mm256_extractf128_ps(row, 1));
    __m128 two = _mm_min_ps(four, _mm_movehl_ps(four, four));
    return _mm_cvtss_f32(_mm_min_ss(two, _mm_movehdup_ps(two)));
#else
    Row four = row_min(row_load(values), row_load(values + 4));
    float a = four[0] < four[1] ? four[0] : four[1], b = four[2] < four[3] ? four[2] : four[3];
    return a < b ? a : b;
#endif
}

#define ROW_SLOTS_IN_ORDER 0x76543210U

// Appends the slots with near <= far to a stack, in the given order, and returns how many they are.
// It may overwrite room for eight. Without `near_target` no distances are kept. `refs` and `near` may lie at
// or above the targets, in the same stack.
LANES_INLINE unsigned row_push(BvhRef *ref_target, BvhRef *near_target, const BvhRef *refs, const float *near,
                               const float *far, uint32_t order) {
#if LANES == 16
    Row nears = row_load(near), fars = row_load(far), all_refs = row_load(refs);
    if (!__builtin_constant_p(order) || order != ROW_SLOTS_IN_ORDER) {
        const __m256i slots =
            _mm256_srlv_epi32(_mm256_set1_epi32((int)order), _mm256_setr_epi32(0, 4, 8, 12, 16, 20, 24, 28));
        nears = _mm256_permutevar8x32_ps(nears, slots);
        fars = _mm256_permutevar8x32_ps(fars, slots);
        all_refs = _mm256_permutevar8x32_ps(all_refs, slots);
    }
    const __mmask8 kept = _mm256_cmp_ps_mask(nears, fars, _CMP_LE_OQ);
    row_store(ref_target, _mm256_mask_compress_ps(all_refs, kept, all_refs));
    if (near_target)
        row_store(near_target, _mm256_mask_compress_ps(nears, kept, nears));
    return vcount_bits(kept);
#elif LANES == 8
    const __m256i nibbles = _mm256_setr_epi32(0, 4, 8, 12, 16, 20, 24, 28);
    const __m256i orders = _mm256_set1_epi32((int)order);
    const bool reorders = !__builtin_constant_p(order) || order != ROW_SLOTS_IN_ORDER;
    const Row nears = row_load(near), all_refs = row_load(refs), kept = (Row)(nears <= row_load(far));
    const unsigned bits =
        row_bits(reorders ? (Row)_mm256_permutevar8x32_ps(kept, _mm256_srlv_epi32(orders, nibbles)) : kept);
    __m256i slots = _mm256_srlv_epi32(_mm256_set1_epi32((int)LANES_SET_POSITIONS[bits]), nibbles);
    if (reorders) // shifts are quicker than another permutation
        slots = _mm256_srlv_epi32(orders, (__m256i)(((Uints)slots & 7) << 2));
    row_store(ref_target, _mm256_permutevar8x32_ps(all_refs, slots));
    if (near_target)
        row_store(near_target, _mm256_permutevar8x32_ps(nears, slots));
    return vcount_bits(bits);
#else
    unsigned count = 0;
#pragma GCC unroll 8
    for (int i = 0; i < BVH_WIDTH; i++) {
        unsigned slot = order >> 4 * i & 7;
        bool kept = near[slot] <= far[slot];
        ref_target[count] = refs[slot];
        if (near_target)
            memcpy(&near_target[count], &near[slot], sizeof(float));
        count += kept;
    }
    return count;
#endif
}
