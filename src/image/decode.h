// Reads PNG, JPEG, TGA, BMP, Radiance HDR, EXR and PFM files, and others through oiiotool.
// The content decides the format, not the name.
#pragma once

#include "base/param.h"
#include "math/vec.h"

enum { PICTURE_MAX_SIDE = 65535, PICTURE_MAX_PIXELS = 1 << 27 };

// Alpha is straight: it has not multiplied the colour.
typedef struct Rgba {
    float r, g, b, a;
} Rgba;

// Samples as the file stores them, by rows from the top, with no gamma or colour profile applied. Whole
// numbers are scaled to run from 0 to 1. Grey fills all three colours, and absent alpha is 1. All are finite.
typedef struct Picture {
    int width, height;
    Rgba *pixels;
    int bits;    // of a sample: 8 (for fewer, too), 16, or 32 for floating point
    bool linear; // the format holds radiance; colours in the others are taken to be sRGB
} Picture;

// `name` is for messages. After a failure the picture is empty.
bool picture_decode(const void *bytes, size_t length, const char *name, Picture *picture, Error *error);
bool picture_read(const char *path, Picture *picture, Error *error);
void picture_free(Picture *picture);

// Loads a Picture.
extern const FileKind PICTURE_FILE;

static inline Rgba picture_at(const Picture *picture, int x, int y) {
    return picture->pixels[(size_t)y * (size_t)picture->width + (size_t)x];
}

// In linear Rec. 709.
Vec3 picture_color(const Picture *picture, int x, int y);

// For pictures that hold data, such as heights: the mean of the three samples, which is exact for grey.
static inline double picture_level(const Picture *picture, int x, int y) {
    const Rgba pixel = picture_at(picture, x, y);
    return ((double)pixel.r + pixel.g + pixel.b) / 3;
}
