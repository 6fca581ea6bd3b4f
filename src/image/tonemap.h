// Maps scene radiance to the light that a display should give, both in linear Rec. 709.
#pragma once

#include "math/vec.h"

#include <stddef.h>

typedef enum {
    TONEMAP_FILMIC,  // gentle contrast about middle grey; bright colours roll off to white
    TONEMAP_NEUTRAL, // leaves colours up to 0.76 as they are, and compresses only highlights
    TONEMAP_NONE,    // clips each channel
} Tonemap;

// Multiplies by `gain` and maps into [0, 1]. Negative values and NaN count as 0. The arrays may be the same.
void tonemap_apply(Tonemap tonemap, float gain, const Float3 *radiance, Float3 *display, size_t count);
