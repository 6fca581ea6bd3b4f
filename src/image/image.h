// A picture in linear Rec. 709, by rows from the top.
#pragma once

#include "base/memory.h"
#include "math/vec.h"

typedef struct Image {
    int width, height;
    Float3 *pixels;
    float *alpha; // NULL if it is opaque; the pixels are already multiplied by it
} Image;

// A part of a picture, in pixels from its top left corner.
typedef struct Window {
    int left, top, width, height;
} Window;

// Black.
static inline Image image_create(int width, int height) {
    return (Image){width, height, memory_zeroed((size_t)width * (size_t)height, sizeof(Float3))};
}

static inline void image_free(Image *image) {
    free(image->pixels);
    free(image->alpha);
    *image = (Image){0};
}
