// Noise, and the marble and wood that are made from it (Perlin, "An Image Synthesizer", 1985; Peachey, "Solid
// Texturing of Complex Surfaces", 1985).
#include "math/noise.h"
#include "shade/textures/node.h"
#include "shade/textures/quick_noise.h"

// Measured: the mean of |noise_gradient|.
static const double MEAN_MAGNITUDE = 0.177;

// As noise_fractal, or the same of absolute values, but octaves that are finer than the width give their
// mean.
static double filtered_octaves(const Lookup *lookup, const Fractal *fractal, Vec3 point, double width,
                               bool absolute) {
    const Vec3 shift = {0.3183, 0.5772, 0.7071}; // keeps the octaves' zeros apart
    const double mean = absolute ? MEAN_MAGNITUDE : 0;
    double sum = 0, total = 0, amplitude = 1;
    for (int octave = 0; octave < fractal->octaves; octave++) {
        const double weight = amplitude * detail_kept(width);
        point = vec3_add(point, shift);
        if (weight > 0) {
            const uint32_t seed = fractal->seed * NOISE_MAX_OCTAVES + (uint32_t)octave;
            // A slope over so short a way needs the precision of doubles.
            const double value = lookup->for_slope && width < 1e-3 ? noise_gradient(point, seed, NULL)
                                                                   : quick_noise(point, seed);
            sum += weight * ((absolute ? fabs(value) : value) - mean);
        }
        total += amplitude;
        amplitude *= fractal->gain;
        point = vec3_scale(point, fractal->lacunarity);
        width *= fractal->lacunarity;
    }
    return mean + sum / total;
}

typedef struct Noise {
    List colors;
    double size, contrast, lacunarity, gain;
    int octaves, seed;
} Noise;

static const Param NOISE_PARAMS[] = {
    TWO_COLORS(Noise, "[0, 1]", "At the lowest and at the highest"),
    FEATURE_SIZE(Noise, "0.4", "Of the largest features"),
    {PARAM(Noise, contrast, NUMBER, "1", "Stretches values away from their mean"), RANGE(0, 1000)},
    {PARAM(Noise, octaves, INT, "4", "Layers of ever finer detail"), RANGE(1, NOISE_MAX_OCTAVES)},
    {PARAM(Noise, lacunarity, NUMBER, "2", "How much finer each layer is than the last"), RANGE(1, 16)},
    {PARAM(Noise, gain, NUMBER, "0.5", "The strength of each layer over that of the last"), RANGE(0, 2)},
    PATTERN_SEED(Noise),
};

static double noise_at(const TextureNode *node, const Lookup *lookup, bool absolute) {
    const Noise *noise = node->values;
    const Site site = node_site(node, lookup->point, noise->size);
    const Fractal fractal = {(uint32_t)noise->seed, noise->octaves, noise->lacunarity, noise->gain};
    return filtered_octaves(lookup, &fractal, site.position, vec3_largest(site_widths(&site, lookup->point)),
                            absolute);
}

// Sums of octaves seldom come near their bounds, so these two are stretched until they about fill the range.
static Vec3 evaluate_noise(const TextureNode *node, const Lookup *lookup) {
    const Noise *noise = node->values;
    return lookup_between(lookup, noise->colors,
                          0.5 + 1.25 * noise->contrast * noise_at(node, lookup, false));
}

static Vec3 evaluate_turbulence(const TextureNode *node, const Lookup *lookup) {
    const Noise *noise = node->values;
    return lookup_between(lookup, noise->colors,
                          0.35 * (1 + noise->contrast * (noise_at(node, lookup, true) / MEAN_MAGNITUDE - 1)));
}

const TextureType TEXTURE_TYPE_NOISE = {.params = {"noise",
                                                   "Soft clouds, halfway between the colours on average",
                                                   PARAM_TABLE(Noise, NOISE_PARAMS)},
                                        .evaluate = evaluate_noise};

const TextureType TEXTURE_TYPE_TURBULENCE = {
    .params = {"turbulence", "Billows with creases between them", PARAM_TABLE(Noise, NOISE_PARAMS)},
    .evaluate = evaluate_turbulence};

// A wave of period 1 that peaks at whole numbers, as the power of a triangle wave. Returns the integral.
static double peaks_integral(double x, double power) {
    const double whole = floor(x + 0.5), offset = x - whole;
    const double within = (1 - scalar_pow(1 - 2 * fabs(offset), power + 1)) / 2;
    return (whole + copysign(within, offset)) / (power + 1);
}

// Its mean over a width, which fades to that of the whole wave.
static double filtered_peaks(double x, double width, double power) {
    const double mean = 1 / (power + 1), kept = detail_kept(width), phase = x - floor(x);
    if (kept == 0)
        return mean;
    width = scalar_max(width, 1e-5);
    return scalar_lerp(
        mean, (peaks_integral(phase + width / 2, power) - peaks_integral(phase - width / 2, power)) / width,
        kept);
}

typedef struct Grain {
    List colors;
    double size, distortion;
    int octaves, seed;
} Grain;

static const Param MARBLE_PARAMS[] = {
    TWO_COLORS(Grain, "[[0.86, 0.85, 0.82], [0.07, 0.08, 0.1]]", "Of the stone and of its veins"),
    FEATURE_SIZE(Grain, "0.6", "The distance between veins"),
    {PARAM(Grain, distortion, NUMBER, "1", "How far the veins wander; at 0 they are flat sheets"),
     RANGE(0, 100)},
    {PARAM(Grain, octaves, INT, "6", "Layers of ever finer detail"), RANGE(1, NOISE_MAX_OCTAVES)},
    PATTERN_SEED(Grain),
};

static Vec3 evaluate_marble(const TextureNode *node, const Lookup *lookup) {
    const Vec3 across = {0.64, 0.6, 0.48}; // aslant, so that no face of a box lies along a vein
    const Grain *marble = node->values;
    const Site site = node_site(node, lookup->point, marble->size);
    const double width = vec3_largest(site_widths(&site, lookup->point));
    const Fractal wander = {2 * (uint32_t)marble->seed, marble->octaves, 2.1, 0.56},
                  clouds = {wander.seed + 1, 2, 2.7, 0.5};
    const double warp = 3.6 * marble->distortion *
                        filtered_octaves(lookup, &wander, vec3_scale(site.position, 0.7), 0.7 * width, false);
    const double phase = vec3_dot(site.position, across) + warp, blur = width * (1 + marble->distortion);
    // Bold veins come and go, with a haze round them and hairlines between them.
    const double bold =
        scalar_clamp(0.65 + 1.6 * filtered_octaves(lookup, &clouds, site.position, width, false), 0.1, 1);
    const double veins =
        bold * (0.7 * filtered_peaks(phase, blur, 10) + 0.35 * filtered_peaks(phase, blur, 2));
    const double hairlines = 0.4 * (1.1 - bold) * filtered_peaks(2 * phase + warp + 0.37, 3 * blur, 10);
    return lookup_between(lookup, marble->colors, veins + hairlines);
}

const TextureType TEXTURE_TYPE_MARBLE = {
    .params = {"marble", "Stone with wandering veins", PARAM_TABLE(Grain, MARBLE_PARAMS)},
    .evaluate = evaluate_marble};

static const Param WOOD_PARAMS[] = {
    TWO_COLORS(Grain, "[[0.56, 0.31, 0.12], [0.15, 0.055, 0.018]]", "Of early and of late wood"),
    FEATURE_SIZE(Grain, "0.07", "The distance between rings"),
    {PARAM(Grain, distortion, NUMBER, "1", "How far the rings wander; at 0 they are cylinders"),
     RANGE(0, 100)},
    {PARAM(Grain, octaves, INT, "3", "Layers of ever finer detail"), RANGE(1, NOISE_MAX_OCTAVES)},
    PATTERN_SEED(Grain),
};

// The integral of a ring's darkness, which grows through the year and ends at once.
static double ring_integral(double x) {
    const double whole = floor(x), f = x - whole;
    return (whole + f * f * f * f) / 4;
}

static Vec3 evaluate_wood(const TextureNode *node, const Lookup *lookup) {
    const Vec3 slow = {0.16, 0.045, 0.16}, fine = {7, 0.25, 7}; // both run along the trunk
    const double mean_ring = 0.25, softness = 0.12;
    const Grain *wood = node->values;
    const Site site = node_site(node, lookup->point, wood->size);
    const Vec3 p = site.position, widths = site_widths(&site, lookup->point);
    const Fractal wander = {2 * (uint32_t)wood->seed, wood->octaves, 2.3, 0.4},
                  fibres = {wander.seed + 1, 2, 2.3, 0.7};
    const double warp =
        filtered_octaves(lookup, &wander, vec3_mul(p, slow), vec3_largest(vec3_mul(widths, slow)), false);
    const double radius = sqrt(p.x * p.x + p.z * p.z) + 3.5 * wood->distortion * warp,
                 phase = radius - floor(radius);
    const double width = scalar_max(widths.x, widths.z), blur = scalar_clamp(width, softness, 1);
    const double ring =
        scalar_lerp(mean_ring, (ring_integral(phase + blur / 2) - ring_integral(phase - blur / 2)) / blur,
                    detail_kept(width));
    const double fibre =
        filtered_octaves(lookup, &fibres, vec3_mul(p, fine), vec3_largest(vec3_mul(widths, fine)), false);
    return lookup_between(lookup, wood->colors, 0.2 + 0.8 * ring + 0.6 * fibre + 0.3 * warp);
}

const TextureType TEXTURE_TYPE_WOOD = {.params = {"wood",
                                                  "Growth rings round the Y axis, with fibres along it",
                                                  PARAM_TABLE(Grain, WOOD_PARAMS)},
                                       .evaluate = evaluate_wood};
