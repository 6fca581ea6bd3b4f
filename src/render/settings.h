// The scene's "image" and "render" blocks.
#pragma once

#include "base/param.h"
#include "math/vec.h"

typedef struct ImageSettings {
    int width, height;
    int filter;  // a Filter
    int tonemap; // a Tonemap
    double exposure;
    Vec3 background; // NaN if the camera sees the lights
    int bit_depth, jpeg_quality;
    bool dither, transparent;
} ImageSettings;

typedef struct RenderSettings {
    int integrator, accelerator, denoise;
    int spp, max_bounces, seed;
    bool roulette;
    double noise_threshold, clamp;
} RenderSettings;

extern const ParamType IMAGE_SETTINGS_TYPE, RENDER_SETTINGS_TYPE;
