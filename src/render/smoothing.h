// The denoiser's filter, over pictures that are held as a plane for each channel. Private to render/.
#pragma once

#include "base/cpu.h"
#include "base/memory.h"
#include "base/pool.h"

#include <stddef.h>

// A pass reads this many strides to each side of a pixel, so the planes have margins, which hold zeros.
enum { SMOOTHING_REACH = 2, SMOOTHING_LONGEST_STRIDE = 8, SMOOTHING_MARGIN = 32 };

// A plane is a pointer to the picture's first pixel.
typedef struct Signal {
    float *channels[3];
    float *noise[3]; // like the channels' own, but with no picture under it
    float *variance; // summed over the channels
} Signal;

// The surface that a signal lies on.
typedef struct Features {
    float *trust; // above 0 in the picture: how far a pixel's value counts
    float *normal[3];
    float *depth, *depth_slope; // a logarithm, and its change from pixel to pixel
} Features;

// Owns the planes of one picture. Zero the rest.
typedef struct Smoother {
    int width, height;
    Pool *pool;
    Isa isa;
    ARRAY(float *) planes;
    Signal spares[2];
    float *steady_variance;
} Smoother;

static inline ptrdiff_t smoother_pitch(const Smoother *smoother) {
    return (smoother->width + 2 * SMOOTHING_MARGIN + 15) / 16 * 16;
}

// These are full of zeros.
void smoother_add_planes(Smoother *smoother, float **planes, int count);
Signal smoother_add_signal(Smoother *smoother);
void smoother_free(Smoother *smoother);

// Both replace the signal's channels, and spoil the rest of it.
// Widely. `sampled` is as the signal's own samples found the surface, and needs no depth; `fine` is as it is.
void smoother_smooth(Smoother *smoother, Signal *signal, const Features *sampled, const Features *fine);
// Over the nearest pixels alone, where their colours are alike. It needs no noise, and of the features only
// trust.
void smoother_soften(Smoother *smoother, Signal *signal, const Features *sampled);

// One pass, for smoothing.lanes.c.
typedef struct SmoothingPass {
    const Smoother *smoother;
    int stride;
    const Features *from, *to; // of the pixels that are read, and written; `to` is NULL to go by colour alone
    Signal in, out;
    float tolerance; // the squared difference, in variances, that cuts a weight to a third
    float spread;    // the same for the squared distance, in strides
} SmoothingPass;

typedef void SmoothingStage(const SmoothingPass *pass, int y);
// Fills in the smoother's `steady_variance`, which the next stage reads.
ISA_DECLARE(SmoothingStage, steady_variance_row);
ISA_DECLARE(SmoothingStage, smooth_row);
// Blurs the first two channels by three taps each way.
ISA_DECLARE(SmoothingStage, blur_row);
