// Each pixel weighs a grid of neighbours by how alike they are, fits their values with a linear function of
// position and normal by least squares, and takes that function's value. Unlike a weighted mean, this keeps
// gradients and the shading of curved things right up to an edge.
#include "render/smoothing.h"
#include "math/lanes_math.h"

enum { SIDE = 2 * SMOOTHING_REACH + 1, TAPS = SIDE * SIDE, TERMS = 5 };

// Differences of these sizes cut a weight to about a third.
static const float NORMAL_TOLERANCE = 0.7F, DEPTH_TOLERANCE = 0.03F;
// The ridge keeps the fit from following a term that hardly varies, and the scale says how much a normal
// must.
static const float RIDGE = 0.015F, NORMAL_SCALE = 10;
// Noise alone makes colours differ by this share of the tolerance.
static const float FORGIVEN = 0.22F;

LANES_INLINE Floats3 load3(float *const *planes, ptrdiff_t at) {
    return (Floats3){vload(planes[0] + at), vload(planes[1] + at), vload(planes[2] + at)};
}

LANES_INLINE Floats square_apart(float *const *planes, ptrdiff_t a, ptrdiff_t b) {
    const Floats3 difference = v3_sub(load3(planes, a), load3(planes, b));
    return v3_dot(difference, difference);
}

// The difference in colour between the crosses of five pixels around a and b, in variances (Buades et al., "A
// Non-Local Algorithm for Image Denoising", 2005). Close by it is the same from both, so that a bright speck
// is spread out, not lost. Further off a quiet pixel takes nothing from a noisy one, which would stamp the
// grid of taps round every glint. The centres count least, so that a weight hardly follows the noise that it
// weighs.
LANES_INLINE Floats colors_apart(const SmoothingPass *pass, ptrdiff_t pitch, ptrdiff_t a, ptrdiff_t b) {
    const float *variance = pass->smoother->steady_variance, *trust = pass->from->trust;
    const ptrdiff_t cross[] = {0, -1, 1, -pitch, pitch};
    Floats sum = {0}, total = vsplat(1e-30F);
#pragma GCC unroll 5
    for (size_t i = 0; i < COUNT_OF(cross); i++) {
        const ptrdiff_t near_a = a + cross[i], near_b = b + cross[i];
        const Floats own = vload(variance + near_a), other = vload(variance + near_b),
                     weight = vmin(vload(trust + near_a), vload(trust + near_b)) * (i ? 1 : 0.3F);
        sum += weight * square_apart(pass->in.channels, near_a, near_b) /
               (own + (pass->stride > 1 ? vmin(other, 4 * own) : other) + 1e-30F);
        total += weight;
    }
    return vmax(sum / (total * pass->tolerance) - FORGIVEN, vsplat(0));
}

LANES_INLINE Floats surfaces_apart(const Features *features, ptrdiff_t a, ptrdiff_t b, float pixels_squared) {
    const Floats step = vload(features->depth + a) - vload(features->depth + b),
                 slope = vload(features->depth_slope + a) + vload(features->depth_slope + b);
    return square_apart(features->normal, a, b) * (1 / (NORMAL_TOLERANCE * NORMAL_TOLERANCE)) +
           step * step / (DEPTH_TOLERANCE * DEPTH_TOLERANCE + slope * slope * pixels_squared);
}

LANES_INLINE Floats likeness(const SmoothingPass *pass, ptrdiff_t pitch, ptrdiff_t a, ptrdiff_t b,
                             float taps_squared) {
    Floats unlike = colors_apart(pass, pitch, a, b) + taps_squared / pass->spread;
    if (pass->to)
        unlike += surfaces_apart(pass->to, a, b, taps_squared * (float)(pass->stride * pass->stride));
    Floats weight = vclamp(1 - unlike / 8, 0, 1); // its eighth power is close to an exponential
    weight *= weight;
    weight *= weight;
    return vkeep(weight > 1e-4F, weight * weight) * vload(pass->from->trust + b);
}

// `at` is the tap's place, and `center` the pixel's.
LANES_INLINE void terms_at(const SmoothingPass *pass, ptrdiff_t center, ptrdiff_t at, int tap,
                           Floats terms[TERMS]) {
    const Floats3 turn =
        pass->to ? v3_sub(load3(pass->from->normal, at), load3(pass->to->normal, center)) : (Floats3){0};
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
LANES_INLINE void fit(const SmoothingPass *pass, ptrdiff_t at, const ptrdiff_t offsets[TAPS],
                      Floats weights[TAPS]) {
    Floats total = {0}, means[TERMS] = {0}, moments[TERMS][TERMS] = {0}, terms[TERMS], slopes[TERMS];
    for (int tap = 0; tap < TAPS; tap++) {
        terms_at(pass, at, at + offsets[tap], tap, terms);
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
        terms_at(pass, at, at + offsets[tap], tap, terms);
#pragma GCC unroll 5
        for (int i = 0; i < TERMS; i++)
            lever -= (terms[i] - means[i]) * slopes[i];
        weights[tap] *= lever * share;
    }
}

// The weights add up to 1. Summing differences leaves what is even exactly as it is.
LANES_INLINE Floats3 apply(float *const *planes, ptrdiff_t at, const ptrdiff_t offsets[TAPS],
                           const Floats weights[TAPS]) {
    const Floats3 own = load3(planes, at);
    Floats3 change = {0};
    for (int tap = 0; tap < TAPS; tap++)
        change = v3_add_scaled(change, v3_sub(load3(planes, at + offsets[tap]), own), weights[tap]);
    return v3_add(own, change);
}

LANES_INLINE void store3(float *const *planes, ptrdiff_t at, Floats3 value) {
    vstore(planes[0] + at, value.x);
    vstore(planes[1] + at, value.y);
    vstore(planes[2] + at, value.z);
}

void LANES_NAME(smooth_row)(const SmoothingPass *pass, int y) {
    const int width = pass->smoother->width;
    const ptrdiff_t pitch = smoother_pitch(pass->smoother);
    ptrdiff_t offsets[TAPS];
    float distances[TAPS];
    for (int tap = 0; tap < TAPS; tap++) {
        const int across = tap % SIDE - SMOOTHING_REACH, down = tap / SIDE - SMOOTHING_REACH;
        offsets[tap] = (down * pitch + across) * pass->stride;
        distances[tap] = (float)(across * across + down * down);
    }
    for (int x = 0; x < width; x += LANES) {
        const ptrdiff_t at = y * pitch + x;
        Floats weights[TAPS], total = {0}, variance = {0};
        Floats3 sum = {0};
        for (int tap = 0; tap < TAPS; tap++) {
            weights[tap] = likeness(pass, pitch, at, at + offsets[tap], distances[tap]);
            sum = v3_add_scaled(sum, load3(pass->in.channels, at + offsets[tap]), weights[tap]);
            total += weights[tap];
        }
        fit(pass, at, offsets, weights);
        for (int tap = 0; tap < TAPS; tap++)
            variance += weights[tap] * weights[tap] * vload(pass->in.variance + at + offsets[tap]);
        // Beside something very bright a fit overshoots into black, which the plain mean guards against.
        const Floats3 own = load3(pass->in.channels, at),
                      fitted = apply(pass->in.channels, at, offsets, weights),
                      least = v3_scale(sum, 0.7F / total);
        const Mask inside = vfirst((size_t)(width - x));
        store3(pass->out.channels, at,
               v3_keep(inside,
                       (Floats3){vmax(fitted.x, vmin(least.x, own.x)), vmax(fitted.y, vmin(least.y, own.y)),
                                 vmax(fitted.z, vmin(least.z, own.z))}));
        store3(pass->out.noise, at, v3_keep(inside, apply(pass->in.noise, at, offsets, weights)));
        vstore(pass->out.variance + at, vkeep(inside, variance));
    }
}

// A pixel's own variance is itself noisy, so it is given at least the mean of those around it.
void LANES_NAME(steady_variance_row)(const SmoothingPass *pass, int y) {
    const ptrdiff_t pitch = smoother_pitch(pass->smoother);
    for (int x = 0; x < pass->smoother->width; x += LANES) {
        const ptrdiff_t at = y * pitch + x;
        Floats sum = {0}, total = {0};
        for (int tap = 0; tap < 9; tap++) {
            const ptrdiff_t near = at + (tap / 3 - 1) * pitch + tap % 3 - 1;
            const Floats trust = vload(pass->from->trust + near);
            sum += trust * trust * vload(pass->in.variance + near);
            total += trust * trust;
        }
        vstore(pass->smoother->steady_variance + at, vkeep(vfirst((size_t)(pass->smoother->width - x)),
                                                           vmax(sum / total, vload(pass->in.variance + at))));
    }
}

void LANES_NAME(blur_row)(const SmoothingPass *pass, int y) {
    static const float WEIGHTS[] = {0.28F, 0.44F, 0.28F};
    const ptrdiff_t pitch = smoother_pitch(pass->smoother);
    for (int channel = 0; channel < 2; channel++) {
        for (int x = 0; x < pass->smoother->width; x += LANES) {
            const ptrdiff_t at = y * pitch + x;
            Floats sum = {0};
            for (int tap = 0; tap < 9; tap++)
                sum += WEIGHTS[tap / 3] * WEIGHTS[tap % 3] *
                       vload(pass->in.channels[channel] + at +
                             ((tap / 3 - 1) * pitch + tap % 3 - 1) * pass->stride);
            vstore(pass->out.channels[channel] + at, vkeep(vfirst((size_t)(pass->smoother->width - x)), sum));
        }
    }
}
