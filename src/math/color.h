// Colours are linear Rec. 709 unless a name says sRGB.
#pragma once

#include "math/vec.h"

double color_from_srgb(double encoded);
double color_to_srgb(double linear);

#define COLOR_LUMINANCE_WEIGHTS ((Vec3){0.2126, 0.7152, 0.0722})

static inline double color_luminance(Vec3 color) {
    return vec3_dot(COLOR_LUMINANCE_WEIGHTS, color);
}

// Reads "#rrggbb", "#rgb" or a CSS colour name in any letter case.
bool color_parse(const char *text, Vec3 *color);
// The CSS name that a mistyped one is nearest to, or NULL.
const char *color_guess_name(const char *typed);
// The colour of a black body, with a luminance of 1.
Vec3 color_of_temperature(double kelvin);
