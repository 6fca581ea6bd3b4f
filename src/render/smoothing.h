// One pass of the denoiser's filter, over pictures that are held as a plane for each channel. Private to
// render/.
#pragma once

#include "base/cpu.h"

#include <stddef.h>

// A pass reads this many strides to each side of a pixel, so the planes have margins.
enum { SMOOTHING_REACH = 2, SMOOTHING_LONGEST_STRIDE = 8, SMOOTHING_MARGIN = 32 };

// The planes point to the picture's first pixel.
typedef struct Signal {
    float *channels[3];
    float *variance; // of a channel's mean
} Signal;

// Where it is not in the picture, `depth` is so large that nothing is alike.
typedef struct Features {
    float *normal[3], *albedo[3];
    float *normal_variance, *albedo_variance; // the squares of twice their standard errors
    float *depth, *depth_slope;               // a logarithm, and its change from pixel to pixel
} Features;

typedef struct Smoothing {
    int width, stride;
    ptrdiff_t pitch;
    const Features *features;
    float *const *sampled_normal; // as the signal's own samples found it
    Signal in, out;
    Signal pilot;    // what pixels are compared by
    float tolerance; // in standard deviations of the pilot
} Smoothing;

typedef void SmoothRow(const Smoothing *pass, int y);
ISA_DECLARE(SmoothRow, smooth_row);
