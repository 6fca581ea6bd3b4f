// Gerstner waves with heights from the spectrum of Pierson and Moskowitz (1964). Their wavelengths,
// directions and phases do not depend on the wind's speed, so a keyed wind only makes them swell and fade.
// Waves too short to see become roughness (Bruneton et al., "Real-time Realistic Ocean Lighting", 2010).
#include "anim/water/wind.h"

#include "math/random.h"

enum { PER_OCTAVE = 12, SWAYING_BUNDLES = 15 };

static const double LONGEST = 512, PHILLIPS = 0.0081, PEAK_PER_SQUARED_WIND = 0.83, BREEZE = 3;

static double peak_wavelength(const Water *water) {
    const double wind = water_wind(water);
    const Vec2 size = water_size(water);
    return !isnan(water->wind_wavelength) && wind > 0
               ? water->wind_wavelength
               : scalar_min(PEAK_PER_SQUARED_WIND * wind * wind, scalar_max(size.x, size.y) / 5);
}

// Of the waves, against those of a fully grown sea. A wind too weak for their length, or less than a breeze,
// leaves them lower. A stronger one, which has no room to lengthen them, raises them by its root (Toba,
// 1972).
static double relative_height(double wind, double peak) {
    const double ratio = wind / scalar_max(sqrt(peak / PEAK_PER_SQUARED_WIND), BREEZE);
    return ratio < 1 ? ratio : sqrt(ratio);
}

// The golden ratio keeps waves of like length from running alike. Short ones stray further from the wind.
static Vec2 wave_direction(const Water *water, int index, double wavelength, double first) {
    const double place = first + index * 0.6180339887498949, share = 2 * (place - floor(place)) - 1;
    const double spread = wavelength > 8 ? 60 : wavelength > 0.5 ? 85 : 115;
    const Vec2 wind = isnan(water->wind_direction.x) ? (Vec2){0.6, 0.8} : water->wind_direction;
    Vec2 direction;
    scalar_sincos_degrees(scalar_degrees(scalar_atan2(wind.y, wind.x)) +
                              spread * share * (0.6 + 0.4 * share * share),
                          &direction.y, &direction.x);
    return direction;
}

// Returns the sum of the waves' greatest slopes.
static double fill_bundle(WindBundle *bundle, const Water *water, int first, double peak) {
    const double step = scalar_log(2) / PER_OCTAVE, scale = scalar_or(water->wind_steepness, 1);
    const double strength = scale * relative_height(water_wind(water), peak);
    const double start = random_unit(&(Random){(uint64_t)water->seed});
    double sum = 0;
    for (int i = 0; i < 4; i++) {
        Random random = {hash_combine((uint64_t)water->seed, (uint64_t)first + (uint64_t)i)};
        const double wavelength = LONGEST * scalar_exp(-step * (first + i + random_unit(&random)));
        const double k = 2 * PI / wavelength, ratio = wavelength / peak;
        const double slope = strength * sqrt(PHILLIPS * step * scalar_exp(-1.25 * ratio * ratio));
        const Vec2 direction = wave_direction(water, first + i, wavelength, start);
        bundle->cycles_x[i] = direction.x / wavelength;
        bundle->cycles_z[i] = direction.y / wavelength;
        bundle->frequency[i] = sqrt(WAVE_GRAVITY * k) / (2 * PI);
        bundle->phase[i] = random_unit(&random);
        bundle->x[i] = (float)direction.x;
        bundle->z[i] = (float)direction.y;
        bundle->cycles[i] = (float)(1 / wavelength);
        bundle->amplitude[i] = (float)(slope / k);
        bundle->variance += slope * slope / 2;
        sum += slope;
    }
    return sum;
}

void wind_raise(WindSea *sea, const Water *water, double pinch) {
    const double peak = peak_wavelength(water), longest_felt = 4 * peak;
    sea->count = 0;
    if (!(peak > 0))
        return;
    const double place = scalar_log(LONGEST / longest_felt) / scalar_log(2) * PER_OCTAVE / 4;
    double total = 0;
    for (int i = (int)scalar_clamp(place, 0, WIND_BUNDLES); i < WIND_BUNDLES; i++) {
        WindBundle *bundle = &sea->bundles[sea->count++];
        *bundle = (WindBundle){
            .sway = scalar_clamp(2 - 2 * (i - scalar_max(place, 0)) / (SWAYING_BUNDLES + 6), 0, 1)};
        total += bundle->sway * fill_bundle(bundle, water, 4 * i, peak);
    }
    for (int i = sea->count; i-- > 0;) {
        sea->bundles[i].sway *= total > pinch ? pinch / total : 1;
        sea->bundles[i].variance += i + 1 < sea->count ? sea->bundles[i + 1].variance : 0;
    }
}

// For half a turn either way, to within 1e-6, by doubling the angle.
static inline void sincos_turns(Float4 turns, Float4 *sine, Float4 *cosine) {
    const Float4 a = turns * PI_F, s = a * a;
    const Float4 half_sine =
        a * (1 + s * (-1.F / 6 +
                      s * (1.F / 120 + s * (-1.F / 5040 + s * (1.F / 362880 + s * (-1.F / 39916800))))));
    const Float4 half_cosine =
        1 + s * (-1.F / 2 + s * (1.F / 24 + s * (-1.F / 720 + s * (1.F / 40320 + s * (-1.F / 3628800)))));
    *sine = 2 * half_sine * half_cosine;
    *cosine = 1 - 2 * half_sine * half_sine;
}

// Whole turns are dropped in double precision, so that far places and late times stay exact.
static inline Float4 turns_at(const WindBundle *bundle, Vec2 rest, double time) {
    const double rounder = 0x1.8p52;
    Float4 result;
#pragma GCC unroll 4
    for (int i = 0; i < 4; i++) {
        const double turns = bundle->cycles_x[i] * rest.x + bundle->cycles_z[i] * rest.y +
                             (bundle->phase[i] - bundle->frequency[i] * time);
        result[i] = (float)(turns - ((turns + rounder) - rounder));
    }
    return result;
}

static inline Float4 clamp_to_unit(Float4 x) {
    typedef int Int4 __attribute__((vector_size(16)));
    const Int4 above = x > 1;
    return (Float4)(((Int4)x & (x > 0) & ~above) | ((Int4)(Float4){1, 1, 1, 1} & above));
}

static double sum_of(Float4 x) {
    return (x[0] + x[1]) + (x[2] + x[3]);
}

static void add_flow(const WindBundle *bundle, Float4 sine, Float4 cosine, double depth, Vec3 *flow) {
    for (int i = 0; i < 4; i++) {
        const double fading = 2 * PI * bundle->cycles[i] * depth;
        if (fading < 12)
            *flow = vec3_add_scaled(*flow, (Vec3){bundle->x[i] * sine[i], -cosine[i], bundle->z[i] * sine[i]},
                                    2 * PI * bundle->frequency[i] * (depth > 0 ? scalar_exp(-fading) : 1));
    }
}

void wind_add(const WindSea *sea, const Sampling *sampling, Motion *motion) {
    const double widest = 1e20; // keeps products within a float
    const float blur_xx = (float)scalar_min(sampling->blur.xx, widest),
                blur_zz = (float)scalar_min(sampling->blur.zz, widest),
                blur_xz = 2 * (float)scalar_clamp(sampling->blur.xz, -widest, widest);
    Float4 x = {0}, y = {0}, z = {0}, slope_x = {0}, slope_z = {0}, xx = {0}, xz = {0}, zz = {0}, lost = {0};
    for (const WindBundle *bundle = sea->bundles; bundle < sea->bundles + sea->count; bundle++) {
        if (sampling->blur.least * bundle->cycles[0] * bundle->cycles[0] >= WAVE_GONE) {
            motion->variance += bundle->variance;
            break;
        }
        const Float4 dxx = bundle->x * bundle->x, dxz = bundle->x * bundle->z, dzz = bundle->z * bundle->z;
        const Float4 square =
            (blur_xx * dxx + blur_xz * dxz + blur_zz * dzz) * bundle->cycles * bundle->cycles;
        const Float4 kept =
            clamp_to_unit(((float)WAVE_GONE - square) * (float)(1 / (WAVE_GONE - WAVE_CLEAR)));
        Float4 sine, cosine;
        sincos_turns(turns_at(bundle, sampling->rest, sampling->time), &sine, &cosine);
        sine *= kept * bundle->amplitude;
        cosine *= kept * bundle->amplitude;
        const Float4 k = 2 * PI_F * bundle->cycles, steepest = k * bundle->amplitude;
        const Float4 level = (float)bundle->sway * cosine, pinch = (float)bundle->sway * k * sine;
        x += level * bundle->x;
        y += sine;
        z += level * bundle->z;
        slope_x += k * cosine * bundle->x;
        slope_z += k * cosine * bundle->z;
        xx -= pinch * dxx;
        xz -= pinch * dxz;
        zz -= pinch * dzz;
        lost += (1 - kept * kept) * steepest * steepest;
        if (sampling->wants_flow)
            add_flow(bundle, sine, cosine, sampling->depth, &motion->flow);
    }
    motion->shift = vec3_add(motion->shift, (Vec3){sum_of(x), sum_of(y), sum_of(z)});
    motion->slope.x += sum_of(slope_x);
    motion->slope.y += sum_of(slope_z);
    motion->xx += sum_of(xx);
    motion->xz += sum_of(xz);
    motion->zz += sum_of(zz);
    motion->variance += sum_of(lost) / 2;
}
