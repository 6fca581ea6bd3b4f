// Three-dimensional vectors and colours in lanes, and the moves between lanes and arrays of structs.
#pragma once

#include "math/lanes.h"
#include "math/vec.h"

typedef struct Floats3 {
    Floats x, y, z;
} Floats3;

// Four neighbouring words of a struct. Integers among them are recovered by a cast.
typedef struct Floats4 {
    Floats3 xyz;
    Floats w;
} Floats4;

LANES_INLINE Floats3 v3_all(Floats value) {
    return (Floats3){value, value, value};
}

LANES_INLINE Floats3 v3_splat(Float3 a) {
    return (Floats3){vsplat(a.x), vsplat(a.y), vsplat(a.z)};
}

LANES_INLINE Float3 v3_lane(Floats3 a, unsigned lane) {
    return (Float3){a.x[lane], a.y[lane], a.z[lane]};
}

LANES_INLINE void v3_set_lane(Floats3 *a, unsigned lane, Float3 value) {
    a->x[lane] = value.x;
    a->y[lane] = value.y;
    a->z[lane] = value.z;
}

LANES_INLINE Floats3 v3_add(Floats3 a, Floats3 b) {
    return (Floats3){a.x + b.x, a.y + b.y, a.z + b.z};
}

LANES_INLINE Floats3 v3_sub(Floats3 a, Floats3 b) {
    return (Floats3){a.x - b.x, a.y - b.y, a.z - b.z};
}

LANES_INLINE Floats3 v3_mul(Floats3 a, Floats3 b) {
    return (Floats3){a.x * b.x, a.y * b.y, a.z * b.z};
}

LANES_INLINE Floats3 v3_scale(Floats3 a, Floats factor) {
    return v3_mul(a, v3_all(factor));
}

// a + b * factor
LANES_INLINE Floats3 v3_add_scaled(Floats3 a, Floats3 b, Floats factor) {
    return v3_add(a, v3_scale(b, factor));
}

LANES_INLINE Floats3 v3_lerp(Floats3 a, Floats3 b, Floats share) {
    return v3_add_scaled(a, v3_sub(b, a), share);
}

LANES_INLINE Floats3 v3_negate(Floats3 a) {
    return (Floats3){-a.x, -a.y, -a.z};
}

LANES_INLINE Floats3 v3_abs(Floats3 a) {
    return (Floats3){vabs(a.x), vabs(a.y), vabs(a.z)};
}

LANES_INLINE Floats3 v3_flip(Floats3 a, Floats sign) {
    return (Floats3){vflip(a.x, sign), vflip(a.y, sign), vflip(a.z, sign)};
}

LANES_INLINE Floats3 v3_select(Mask mask, Floats3 yes, Floats3 no) {
    return (Floats3){vselect(mask, yes.x, no.x), vselect(mask, yes.y, no.y), vselect(mask, yes.z, no.z)};
}

LANES_INLINE Floats3 v3_keep(Mask mask, Floats3 a) {
    return (Floats3){vkeep(mask, a.x), vkeep(mask, a.y), vkeep(mask, a.z)};
}

LANES_INLINE Floats v3_largest(Floats3 a) {
    return vmax(a.x, vmax(a.y, a.z));
}

LANES_INLINE Floats v3_sum(Floats3 a) {
    return a.x + a.y + a.z;
}

LANES_INLINE Floats v3_dot(Floats3 a, Floats3 b) {
    return v3_sum(v3_mul(a, b));
}

LANES_INLINE Floats3 v3_cross(Floats3 a, Floats3 b) {
    return (Floats3){a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

LANES_INLINE Floats v3_length(Floats3 a) {
    return vsqrt(v3_dot(a, a));
}

LANES_INLINE Floats3 v3_normalize(Floats3 a) {
    return v3_scale(a, 1 / v3_length(a));
}

// For vectors, such as cross products, whose squares may be beyond a float's range.
LANES_INLINE Floats3 v3_normalize_any(Floats3 a) {
    return v3_normalize(v3_scale(a, 1 / v3_largest(v3_abs(a))));
}

LANES_INLINE Mask v3_is_finite(Floats3 a) {
    return v3_sum(v3_abs(a)) < INFINITY;
}

// A linear map, by rows.
typedef struct Matrices {
    Floats3 x, y, z;
} Matrices;

LANES_INLINE Floats3 v3_transform(const Matrices *m, Floats3 a) {
    return (Floats3){v3_dot(m->x, a), v3_dot(m->y, a), v3_dot(m->z, a)};
}

LANES_INLINE Floats3 v3_transform_transposed(const Matrices *m, Floats3 a) {
    return v3_add_scaled(v3_add_scaled(v3_scale(m->x, a.x), m->y, a.y), m->z, a.z);
}

// The rotation whose last row is this unit vector (Duff et al., "Building an Orthonormal Basis, Revisited",
// 2017).
LANES_INLINE Matrices v3_basis(Floats3 n) {
    Floats sign = vflip(vsplat(1), n.z), a = -1 / (sign + n.z), b = n.x * n.y * a;
    return (Matrices){{1 + sign * n.x * n.x * a, sign * b, -sign * n.x}, {b, sign + n.y * n.y * a, -n.y}, n};
}

// One struct for each lane. Every lane needs a valid address, in use or not.
typedef struct Records {
    const void *at[LANES];
} Records;

LANES_INLINE Records vrecords(const void *array, size_t size, Ints index) {
    Records records;
    FOR_LANES (lane)
        records.at[lane] = (const char *)array + size * (uint32_t)index[lane];
    return records;
}

#define VRECORDS(array, index) vrecords(array, sizeof *(array), index)

// Transposes each group of four lanes with the four vectors.
LANES_INLINE Floats4 vtranspose(Floats a, Floats b, Floats c, Floats d) {
#if LANES == 4
#define GROUPS(pattern) pattern(0)
#elif LANES == 8
#define GROUPS(pattern) pattern(0), pattern(4)
#else
#define GROUPS(pattern) pattern(0), pattern(4), pattern(8), pattern(12)
#endif
#ifdef __clang__
#define SHUFFLE(p, q, pattern) __builtin_shufflevector(p, q, GROUPS(pattern))
#else
#define SHUFFLE(p, q, pattern) __builtin_shuffle(p, q, (Ints){GROUPS(pattern)})
#endif
#define LOW_WORDS(g) (g), (g) + LANES, (g) + 1, (g) + LANES + 1
#define HIGH_WORDS(g) LOW_WORDS((g) + 2)
#define LOW_PAIRS(g) (g), (g) + 1, (g) + LANES, (g) + LANES + 1
#define HIGH_PAIRS(g) LOW_PAIRS((g) + 2)
    Floats low_ab = SHUFFLE(a, b, LOW_WORDS), high_ab = SHUFFLE(a, b, HIGH_WORDS);
    Floats low_cd = SHUFFLE(c, d, LOW_WORDS), high_cd = SHUFFLE(c, d, HIGH_WORDS);
    return (Floats4){{SHUFFLE(low_ab, low_cd, LOW_PAIRS), SHUFFLE(low_ab, low_cd, HIGH_PAIRS),
                      SHUFFLE(high_ab, high_cd, LOW_PAIRS)},
                     SHUFFLE(high_ab, high_cd, HIGH_PAIRS)};
#undef GROUPS
#undef SHUFFLE
#undef LOW_WORDS
#undef HIGH_WORDS
#undef LOW_PAIRS
#undef HIGH_PAIRS
}

// Four words from each of the records first, first + 4, ...
LANES_INLINE Floats vload_groups(const Records *records, int first, size_t offset) {
#define GROUP(g) ((const float *)((const char *)records->at[first + 4 * (g)] + offset))
#if LANES == 16
    __m512 values = _mm512_broadcast_f32x4(_mm_loadu_ps(GROUP(0)));
    values = _mm512_insertf32x4(values, _mm_loadu_ps(GROUP(1)), 1);
    values = _mm512_insertf32x4(values, _mm_loadu_ps(GROUP(2)), 2);
    return _mm512_insertf32x4(values, _mm_loadu_ps(GROUP(3)), 3);
#elif LANES == 8
    return _mm256_insertf128_ps(_mm256_castps128_ps256(_mm_loadu_ps(GROUP(0))), _mm_loadu_ps(GROUP(1)), 1);
#else
    return vload(GROUP(0));
#endif
#undef GROUP
}

// Reads four neighbouring words of each record, several times faster than four gathers.
LANES_INLINE Floats4 vread(const Records *records, size_t offset) {
    return vtranspose(vload_groups(records, 0, offset), vload_groups(records, 1, offset),
                      vload_groups(records, 2, offset), vload_groups(records, 3, offset));
}

LANES_INLINE void vstore_groups(void *const records[LANES], int first, size_t offset, Floats values) {
#define GROUP(g) ((float *)((char *)records[first + 4 * (g)] + offset))
#if LANES == 16
    _mm_storeu_ps(GROUP(0), _mm512_castps512_ps128(values));
    _mm_storeu_ps(GROUP(1), _mm512_extractf32x4_ps(values, 1));
    _mm_storeu_ps(GROUP(2), _mm512_extractf32x4_ps(values, 2));
    _mm_storeu_ps(GROUP(3), _mm512_extractf32x4_ps(values, 3));
#elif LANES == 8
    _mm_storeu_ps(GROUP(0), _mm256_castps256_ps128(values));
    _mm_storeu_ps(GROUP(1), _mm256_extractf128_ps(values, 1));
#else
    vstore(GROUP(0), values);
#endif
#undef GROUP
}

// Writes four neighbouring words of each record.
LANES_INLINE void vwrite(void *const records[LANES], size_t offset, Floats3 xyz, Floats w) {
    Floats4 groups = vtranspose(xyz.x, xyz.y, xyz.z, w);
    vstore_groups(records, 0, offset, groups.xyz.x);
    vstore_groups(records, 1, offset, groups.xyz.y);
    vstore_groups(records, 2, offset, groups.xyz.z);
    vstore_groups(records, 3, offset, groups.w);
}
