#include "shade/textures/quick_noise.h"

#include "math/lanes.h"
#include "math/noise.h"

_Static_assert(LANES == 4, "a vector holds one face of a cell");

// These two are noise.c's hash.
static uint32_t scramble(uint32_t x) {
    x = (x ^ x >> 16) * 0x85ebca6bU;
    x = (x ^ x >> 13) * 0xc2b2ae35U;
    return x ^ x >> 16;
}

LANES_INLINE Uints scramble_lanes(Uints x) {
    x = (x ^ x >> 16) * 0x85ebca6bU;
    x = (x ^ x >> 13) * 0xc2b2ae35U;
    return x ^ x >> 16;
}

// The heights, at these offsets, of ramps that rise by 1 in the directions that the hashes give.
LANES_INLINE Floats ramps(Uints hashes, Floats x, Floats y, float z) {
    const Floats a = vto_float((Ints)(hashes & 1023)) - 511.5F,
                 b = vto_float((Ints)(hashes >> 10 & 1023)) - 511.5F,
                 c = vto_float((Ints)(hashes >> 20 & 1023)) - 511.5F;
    return (a * x + b * y + c * z) / vsqrt(a * a + b * b + c * c);
}

// Without floor(), which is a call on the baseline.
static inline float split(double place, uint32_t *cell) {
    const int64_t whole = (int64_t)place - (place < (double)(int64_t)place);
    *cell = (uint32_t)whole;
    return (float)(place - (double)whole);
}

double quick_noise(Vec3 point, uint32_t seed) {
    if (!(fabs(point.x) + fabs(point.y) + fabs(point.z) < 0x1p62))
        return noise_gradient(point, seed, NULL);
    uint32_t i, j, k;
    const Floats u = {split(point.x, &i), split(point.y, &j), split(point.z, &k)};
    const Floats fade = u * u * u * (10 + u * (6 * u - 15));
    const uint32_t start = scramble(seed + 0x9e3779b9U) + i, left = scramble(start) + j,
                   right = scramble(start + 1) + j;
    const Uints edges = (Uints){scramble(left), scramble(right), scramble(left + 1), scramble(right + 1)} + k;
    const Floats x = u[0] - (Floats){0, 1, 0, 1}, y = u[1] - (Floats){0, 0, 1, 1};
    const Floats near = ramps(scramble_lanes(edges), x, y, u[2]),
                 far = ramps(scramble_lanes(edges + 1), x, y, u[2] - 1);
    const Floats face = near + (far - near) * fade[2];
    const float low = face[0] + (face[1] - face[0]) * fade[0], high = face[2] + (face[3] - face[2]) * fade[0];
    return (low + (high - low) * fade[1]) * (2 / sqrt(3));
}
