// A picture with its smaller copies, kept at the depth of its file (Williams, "Pyramidal Parametrics", 1983).
#pragma once

#include "image/decode.h"

enum { MIPMAP_MAX_LEVELS = 17 };

typedef enum { WRAP_REPEAT, WRAP_CLAMP, WRAP_MIRROR, WRAP_BLACK } Wrap;
// What is used where texels are larger than the footprint. Only the last has a continuous slope.
typedef enum { MAGNIFY_LINEAR, MAGNIFY_NEAREST, MAGNIFY_QUADRATIC } Magnify;

typedef struct MipLevel {
    int width, height;
    void *samples; // by rows from the bottom
} MipLevel;

// One reading of the file's samples. Means are taken after decoding, so each reading has its own.
typedef struct Pyramid {
    float *decoded; // by sample; NULL for floating point
    MipLevel levels[MIPMAP_MAX_LEVELS];
} Pyramid;

typedef struct Mipmap {
    int channels; // 1, 3, or 4 with alpha
    int bits, level_count;
    // They share the first level. Floating point has only the first, and only four channels have the last.
    Pyramid linear, srgb, opaque;
} Mipmap;

// READING_SRGB weights colours by alpha, so that what is hidden does not bleed into what is seen.
// READING_OPAQUE is sRGB too, but ignores alpha. Take alpha itself from the linear reading.
typedef enum { READING_LINEAR, READING_SRGB, READING_OPAQUE } Reading;

typedef struct Sampler {
    Reading reading;
    Wrap wraps[2]; // across and up
    Magnify magnify;
} Sampler;

typedef struct Texel {
    Vec3 color;
    double alpha;
} Texel;

// An ellipse, as the symmetric matrix whose eigenvalues are the squares of its two widths.
typedef struct Spread {
    double xx, xy, yy;
} Spread;

// Uses up the picture.
Mipmap *mipmap_create(Picture *picture);
void mipmap_free(Mipmap *mipmap);

// The mean over an ellipse round a finite point, where the picture runs from 0 to 1.
Texel mipmap_sample(const Mipmap *mipmap, const Sampler *sampler, Vec2 point, Spread spread);
