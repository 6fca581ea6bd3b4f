// The scene's "image" and "render" blocks.
#pragma once

#include "base/param.h"
#include "image/image.h"

typedef enum { EXR_HALF, EXR_FLOAT } ExrPrecision;

typedef struct ImageSettings {
    int width, height;
    int filter;  // a Filter
    int tonemap; // a Tonemap
    double exposure;
    Vec3 background; // NaN if the camera sees the lights
    int bit_depth, jpeg_quality;
    bool dither, transparent;
    int exr_precision;
    List crop; // of ints: empty, or the fields of a Window
} ImageSettings;

typedef struct RenderSettings {
    int integrator, accelerator, denoise;
    int spp, max_bounces, seed;
    bool roulette;
    double noise_threshold, clamp;
} RenderSettings;

extern const ParamType IMAGE_SETTINGS_TYPE, RENDER_SETTINGS_TYPE;

// The part of the frame that is rendered.
Window settings_window(const ImageSettings *image);
