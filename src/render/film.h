// Adds samples up into pixels. Private to render/.
#pragma once

#include "image/image.h"
#include "render/batch.h"

// The pixel whose samples are coming in. Zero is empty.
typedef struct PixelSum {
    Vec3 radiance;
    double coverage;
    int finite;
    // Over the samples that saw a shadow catcher: what lies behind it, and the light on it.
    Vec3 behind;
    double uncovered, lit, unshadowed;
} PixelSum;

// Each pixel's samples must come in a run, in their order; `carried` holds one that spans batches.
// The image shows `window`. Returns how many samples of the finished pixels were not finite.
size_t film_expose(const Batch *batch, int spp, Window window, PixelSum *carried, Image *image);
