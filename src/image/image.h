// A picture in linear Rec. 709, by rows from the top.
#pragma once

#include "base/memory.h"
#include "math/vec.h"

typedef struct Image {
    int width, height;
    Float3 *pixels;
} Image;

// Black.
static inline Image image_create(int width, int height) {
    return (Image){width, height, memory_zeroed((size_t)width * (size_t)height, sizeof(Float3))};
}

static inline void image_free(Image *image) {
    free(image->pixels);
    *image = (Image){0};
}
