// The scene's "image" and "render" blocks.
#pragma once

#include "base/param.h"
#include "image/image.h"
#include "shade/texture.h"

typedef enum { EXR_HALF, EXR_FLOAT } ExrPrecision;

typedef enum { INTEGRATOR_PATH, INTEGRATOR_WHITTED, INTEGRATOR_RADIOSITY, INTEGRATOR_PREVIEW } IntegratorKind;

typedef enum { QUALITY_DRAFT, QUALITY_GOOD, QUALITY_FINAL, QUALITY_UNBIASED } Quality;
typedef enum { DENOISE_NONE, DENOISE_BUILTIN, DENOISE_OIDN } Denoiser;
typedef enum { NOISE_FIXED, NOISE_FRESH } NoisePattern;

typedef struct ImageSettings {
    int width, height;
    int filter;  // a Filter
    int tonemap; // a Tonemap
    double exposure;
    Paint background; // NaN, with no texture, if the camera sees the lights
    int bit_depth, jpeg_quality;
    bool dither, transparent;
    int exr_precision;
    List crop;   // of ints: empty, or the fields of a Window
    List passes; // of Pass
} ImageSettings;

// An even medium in a ball round the camera. It has an end, or no light would arrive from the sky.
typedef struct Fog {
    Vec3 scattering, absorption, emission;
    double anisotropy, radius;
} Fog;

typedef struct RenderSettings {
    int integrator, quality, accelerator, sampling, denoise, noise_pattern;
    int spp, max_bounces, seed;
    bool roulette, wireframe;
    double noise_threshold, clamp, roughen, patch_size, time_limit;
} RenderSettings;

extern const ParamType IMAGE_SETTINGS_TYPE, RENDER_SETTINGS_TYPE, FOG_TYPE;

// The part of the frame that is rendered.
Window settings_window(const ImageSettings *image);
// With what the scene left out filled in from its quality.
RenderSettings settings_complete(const RenderSettings *render, const ImageSettings *image);
