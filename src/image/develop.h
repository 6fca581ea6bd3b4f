// Turns radiance into sRGB code values: exposure, tone map, transfer curve and dither.
#pragma once

#include "image/encode.h"

#include <stdint.h>

// RGB by rows from the top, with samples of 8 bits, or of 16 with the high byte first. The caller frees it.
uint8_t *develop_image(const Image *image, const ImageEncoding *encoding, int bit_depth, Pool *pool);
