// Perlin's method with his quintic fade ("Improving Noise", 2002). Gradients come from a 32-bit hash of the
// lattice point in place of a permutation table, which allows seeds and needs no gathers in vector code.
#include "math/noise.h"

static uint32_t scramble(uint32_t x) {
    x = (x ^ x >> 16) * 0x85ebca6bU;
    x = (x ^ x >> 13) * 0xc2b2ae35U;
    return x ^ x >> 16;
}

// A unit vector. Ten bits for each component, none of which can be 0.
static Vec3 lattice_gradient(uint32_t hash) {
    const Vec3 v = {(hash & 1023) - 511.5, (hash >> 10 & 1023) - 511.5, (hash >> 20 & 1023) - 511.5};
    return vec3_scale(v, 1 / vec3_length(v));
}

static uint32_t wrap(double whole) {
    return (uint32_t)(int64_t)(fabs(whole) < 0x1p62 ? whole : fmod(whole, 0x1p32));
}

double noise_gradient(Vec3 point, uint32_t seed, Vec3 *slope) {
    // Unit gradients reach at most half the cell's diagonal.
    const double to_unit_range = 2 / sqrt(3);
    uint32_t cell[3];
    double offset[3], weight[3][2], rate[3][2];
    for (int axis = 0; axis < 3; axis++) {
        const double whole = floor(vec3_axis(point, axis)), u = vec3_axis(point, axis) - whole;
        cell[axis] = wrap(whole);
        offset[axis] = u;
        weight[axis][1] = u * u * u * (10 + u * (6 * u - 15));
        weight[axis][0] = 1 - weight[axis][1];
        rate[axis][1] = 30 * u * u * (1 - u) * (1 - u);
        rate[axis][0] = -rate[axis][1];
    }
    const uint32_t start = scramble(seed + 0x9e3779b9U);
    double sum = 0;
    Vec3 gradient = {0, 0, 0};
    for (uint32_t corner = 0; corner < 8; corner++) {
        const uint32_t i = corner & 1, j = corner >> 1 & 1, k = corner >> 2;
        const Vec3 direction =
            lattice_gradient(scramble(scramble(scramble(start + cell[0] + i) + cell[1] + j) + cell[2] + k));
        const double ramp = vec3_dot(direction, (Vec3){offset[0] - i, offset[1] - j, offset[2] - k});
        const double x = weight[0][i], y = weight[1][j], z = weight[2][k];
        sum += x * y * z * ramp;
        if (slope)
            gradient =
                vec3_add_scaled(vec3_add_scaled(gradient, direction, x * y * z),
                                (Vec3){rate[0][i] * y * z, x * rate[1][j] * z, x * y * rate[2][k]}, ramp);
    }
    if (slope)
        *slope = vec3_scale(gradient, to_unit_range);
    return sum * to_unit_range;
}

double noise_fractal(const Fractal *fractal, Vec3 point) {
    // Shifting each octave keeps their zeros, at the lattice points, from falling together.
    const Vec3 shift = {0.3183, 0.5772, 0.7071};
    double sum = 0, total = 0, amplitude = 1;
    for (int octave = 0; octave < fractal->octaves; octave++) {
        point = vec3_add(point, shift);
        const double value =
            noise_gradient(point, fractal->seed * NOISE_MAX_OCTAVES + (uint32_t)octave, NULL);
        sum += amplitude * value;
        total += amplitude;
        amplitude *= fractal->gain;
        point = vec3_scale(point, fractal->lacunarity);
    }
    return sum / total;
}
