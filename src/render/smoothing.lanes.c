// Each pixel weighs a grid of neighbours by how alike they are, fits their values with a linear function of
// position and normal by least squares, and takes that function's value. Unlike a weighted mean, this keeps
// gradients and the shading of curved things right up to an edge. The stride doubles from pass to pass
// (Dammertz et al., "Edge-Avoiding A-Trous Wavelet Transform for fast Global Illumination Filtering", 2010).
#include "render/smoothing.h"
#include "math/lanes_math.h"

enum { SIDE = 2 * SMOOTHING_REACH + 1, TAPS = SIDE * SIDE, TERMS = 5 };

// Differences of these sizes, or a distance of the root of SPREAD taps, cut a weight to about a third.
static const float NORMAL_TOLERANCE = 0.7F, ALBEDO_TOLERANCE = 0.4F, DEPTH_TOLERANCE = 0.03F, SPREAD = 10;
// The ridge keeps the fit from following a term that hardly varies, and the scale says how much a normal
// must.
static const float RIDGE = 0.02F, NORMAL_SCALE = 3;

LANES_INLINE Floats3 load3(float *const *planes, ptrdiff_t at) {
    return (Floats3){vload(planes[0] + at), vload(planes[1] + at), vload(planes[2] + at)};
}

LANES_INLINE Floats square_apart(float *const *planes, ptrdiff_t a, ptrdiff_t b) {
    const Floats3 difference = v3_sub(load3(planes, a), load3(planes, b));
    return v3_dot(difference, difference);
}

LANES_INLINE Floats both(const float *plane, ptrdiff_t a, ptrdiff_t b) {
    return vload(plane + a) + vload(plane + b);
}

// Close by it is the same from both pixels, so that a bright speck is spread out, not lost. Further off a
// quiet pixel takes nothing from a noisy one, which would stamp the grid of taps round every glint.
LANES_INLINE Floats likeness(const Smoothing *pass, ptrdiff_t a, ptrdiff_t b, float taps_squared) {
    const Features *f = pass->features;
    const Floats step = vload(f->depth + a) - vload(f->depth + b),
                 slope = both(f->depth_slope, a, b) * (float)pass->stride;
    const Floats own = vload(pass->pilot.variance + a), other = vload(pass->pilot.variance + b);
    const Floats noise =
        own + (pass->stride > 1 ? vmin(other, (pass->stride > 2 ? 8.0F : 100.0F) * own) : other);
    const Floats unlike =
        square_apart(pass->pilot.channels, a, b) / (3 * pass->tolerance * pass->tolerance * noise + 1e-30F) +
        square_apart(f->normal, a, b) /
            (NORMAL_TOLERANCE * NORMAL_TOLERANCE + both(f->normal_variance, a, b)) +
        square_apart(f->albedo, a, b) /
            (ALBEDO_TOLERANCE * ALBEDO_TOLERANCE + both(f->albedo_variance, a, b)) +
        step * step / (DEPTH_TOLERANCE * DEPTH_TOLERANCE + slope * slope * taps_squared) +
        taps_squared / SPREAD;
    Floats weight = vclamp(1 - unlike / 8, 0, 1); // its eighth power is close to an exponential
    weight *= weight;
    weight *= weight;
    return vkeep(weight > 1e-4F, weight * weight);
}

LANES_INLINE void terms_at(const Smoothing *pass, ptrdiff_t at, Floats3 normal, int tap,
                           Floats terms[TERMS]) {
    const Floats3 turn = v3_sub(load3(pass->sampled_normal, at), normal);
    const int across = tap % SIDE - SMOOTHING_REACH, down = tap / SIDE - SMOOTHING_REACH;
    terms[0] = vsplat(0.5F * (float)across);
    terms[1] = vsplat(0.5F * (float)down);
    terms[2] = NORMAL_SCALE * turn.x, terms[3] = NORMAL_SCALE * turn.y, terms[4] = NORMAL_SCALE * turn.z;
}

// Gaussian elimination on the upper half of a positive definite matrix.
LANES_INLINE void solve(Floats matrix[TERMS][TERMS], Floats x[TERMS]) {
    for (int i = 0; i < TERMS; i++) {
        for (int j = i + 1; j < TERMS; j++) {
            const Floats factor = matrix[i][j] / matrix[i][i];
            for (int k = j; k < TERMS; k++)
                matrix[j][k] -= factor * matrix[i][k];
            x[j] -= factor * x[i];
        }
    }
    for (int i = TERMS; i-- > 0;) {
        for (int j = i + 1; j < TERMS; j++)
            x[i] -= matrix[i][j] * x[j];
        x[i] /= matrix[i][i];
    }
}

// Turns the weights of a mean into those that give the fit's value at the centre. They add up to 1.
LANES_INLINE void fit(const Smoothing *pass, ptrdiff_t at, const ptrdiff_t offsets[TAPS],
                      Floats weights[TAPS]) {
    const Floats3 normal = load3(pass->features->normal, at);
    Floats total = {0}, means[TERMS] = {0}, moments[TERMS][TERMS] = {0}, terms[TERMS], slopes[TERMS];
    for (int tap = 0; tap < TAPS; tap++) {
        terms_at(pass, at + offsets[tap], normal, tap, terms);
        total += weights[tap];
#pragma GCC unroll 5
        for (int i = 0; i < TERMS; i++) {
            const Floats weighted = weights[tap] * terms[i];
            means[i] += weighted;
#pragma GCC unroll 5
            for (int j = i; j < TERMS; j++)
                moments[i][j] += weighted * terms[j];
        }
    }
    const Floats share = 1 / total;
    for (int i = 0; i < TERMS; i++)
        slopes[i] = means[i] *= share;
    for (int i = 0; i < TERMS; i++)
        for (int j = i; j < TERMS; j++)
            moments[i][j] = moments[i][j] * share - means[i] * means[j] + (i == j ? RIDGE : 0);
    solve(moments, slopes);
    for (int tap = 0; tap < TAPS; tap++) {
        Floats lever = vsplat(1);
        terms_at(pass, at + offsets[tap], normal, tap, terms);
#pragma GCC unroll 5
        for (int i = 0; i < TERMS; i++)
            lever -= (terms[i] - means[i]) * slopes[i];
        weights[tap] *= lever * share;
    }
}

void LANES_NAME(smooth_row)(const Smoothing *pass, int y) {
    ptrdiff_t offsets[TAPS];
    float distances[TAPS];
    for (int tap = 0; tap < TAPS; tap++) {
        const int across = tap % SIDE - SMOOTHING_REACH, down = tap / SIDE - SMOOTHING_REACH;
        offsets[tap] = (down * pass->pitch + across) * pass->stride;
        distances[tap] = (float)(across * across + down * down);
    }
    for (int x = 0; x < pass->width; x += LANES) {
        const ptrdiff_t at = y * pass->pitch + x;
        Floats weights[TAPS], variance = {0};
        for (int tap = 0; tap < TAPS; tap++)
            weights[tap] = likeness(pass, at, at + offsets[tap], distances[tap]);
        const Floats3 own = load3(pass->in.channels, at);
        Floats3 sum = {0};
        Floats total = {0};
        for (int tap = 0; tap < TAPS; tap++) {
            sum = v3_add_scaled(sum, load3(pass->in.channels, at + offsets[tap]), weights[tap]);
            total += weights[tap];
        }
        fit(pass, at, offsets, weights);
        Floats3 change = {0}; // summing differences leaves what is even exactly as it is
        for (int tap = 0; tap < TAPS; tap++) {
            change =
                v3_add_scaled(change, v3_sub(load3(pass->in.channels, at + offsets[tap]), own), weights[tap]);
            variance += weights[tap] * weights[tap] * vload(pass->in.variance + at + offsets[tap]);
        }
        const Mask inside = vfirst((size_t)(pass->width - x));
        // Beside something very bright a fit overshoots into black, which the plain mean guards against.
        const Floats3 fitted = v3_add(own, change), least = v3_scale(sum, 0.6F / total);
        const Floats3 value = v3_keep(inside, (Floats3){vmax(fitted.x, vmin(least.x, own.x)),
                                                        vmax(fitted.y, vmin(least.y, own.y)),
                                                        vmax(fitted.z, vmin(least.z, own.z))});
        vstore(pass->out.channels[0] + at, value.x);
        vstore(pass->out.channels[1] + at, value.y);
        vstore(pass->out.channels[2] + at, value.z);
        vstore(pass->out.variance + at, vkeep(inside, variance));
    }
}
