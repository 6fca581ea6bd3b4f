// Both curves act on a colour's largest channel and scale the others along, since a curve for each channel
// would turn bright orange into yellow and sky blue into cyan. The fade to white is then a step of its own.
// They need only arithmetic and square roots, which are fast and give the same bits on every machine.
#include "image/tonemap.h"

// Beyond this everything is white, and up to it nothing overflows.
#define BRIGHTEST 1e12F

// A NaN gives 0.
static inline float clamp_to(float value, float high) {
    value = value > 0 ? value : 0;
    return value < high ? value : high;
}

static inline Float3 expose(Float3 color, float gain, float high) {
    return (Float3){clamp_to(color.x * gain, high), clamp_to(color.y * gain, high),
                    clamp_to(color.z * gain, high)};
}

static inline float peak_of(Float3 color) {
    float larger = color.x > color.y ? color.x : color.y;
    return larger > color.z ? larger : color.z;
}

// Linear in deep shadow, which keeps detail there, and steepening to a power of 1.5 for contrast.
static inline float film_response(float light) {
    return light * (sqrtf(light) + 0.2F);
}

// Fading square roots, which are close to what the eye sees, holds the hue better than adding white light.
static inline float fade_root(float share, float kept) {
    float root = 1 - (1 - sqrtf(share)) * kept;
    return root * root;
}

// The response r saturates as r / (r + half), with `half` chosen to leave middle grey in place.
// On logarithmic axes the slope there is 1.1. A radiance of 1 shows as 0.70, and 4 as 0.95.
static inline Float3 filmic(Float3 color) {
    const float grey = 0.18F, fade_scale = 1.9F;
    float peak = peak_of(color);
    if (peak == 0)
        return color;
    float response = film_response(peak), half = film_response(grey) * (1 - grey) / grey;
    float shown = response / (response + half);
    float fade = peak / (peak + fade_scale), kept = 1 - fade * fade;
    return (Float3){shown * fade_root(color.x / peak, kept), shown * fade_root(color.y / peak, kept),
                    shown * fade_root(color.z / peak, kept)};
}

// Above the knee a hyperbola leaves with slope 1 and approaches white; the light that it removes bleaches the
// colour. The idea is that of Khronos PBR Neutral, less its offset for Fresnel reflection, which darkens
// diffuse surfaces.
static inline Float3 neutral(Float3 color) {
    const float knee = 0.76F, room = 1 - knee, bleaching = 0.15F;
    float peak = peak_of(color);
    if (peak <= knee)
        return color;
    float shown = 1 - room * room / (peak - knee + room);
    float kept = 1 / (1 + bleaching * clamp_to(peak - shown, BRIGHTEST));
    return (Float3){shown * (1 - (1 - color.x / peak) * kept), shown * (1 - (1 - color.y / peak) * kept),
                    shown * (1 - (1 - color.z / peak) * kept)};
}

void tonemap_apply(Tonemap tonemap, float gain, const Float3 *radiance, Float3 *display, size_t count) {
    switch (tonemap) {
    case TONEMAP_FILMIC:
        for (size_t i = 0; i < count; i++)
            display[i] = filmic(expose(radiance[i], gain, BRIGHTEST));
        break;
    case TONEMAP_NEUTRAL:
        for (size_t i = 0; i < count; i++)
            display[i] = neutral(expose(radiance[i], gain, BRIGHTEST));
        break;
    case TONEMAP_NONE:
        for (size_t i = 0; i < count; i++)
            display[i] = expose(radiance[i], gain, 1);
        break;
    }
}
