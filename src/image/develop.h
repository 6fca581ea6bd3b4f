// Turns radiance into sRGB code values: exposure, tone map, transfer curve and dither.
#pragma once

#include "image/encode.h"

#include <stdint.h>

// RGB, and straight alpha if the image has any, by rows from the top. Samples have 8 bits, or 16 with the
// high byte first. The caller frees them.
uint8_t *develop_image(const Image *image, const ImageEncoding *encoding, int bit_depth, Pool *pool);
