#include "image/develop.h"

#include "math/color.h"

#include <string.h>

// The sRGB curve is tabulated by the leading bits of a float, so the steps are finest where it bends most.
// Interpolation is then within 0.15 of a 16-bit code. Below the table the curve is a straight line.
enum {
    MANTISSA_BITS = 23,
    OCTAVES = 9,
    STEP_BITS = 7,
    BETWEEN_BITS = MANTISSA_BITS - STEP_BITS,
    STEPS = OCTAVES << STEP_BITS,
    TABLE_START = (127 - OCTAVES) << MANTISSA_BITS, // the bits of 2^-OCTAVES
};

// Code values carry this many bits of fraction until the dither rounds them.
enum { FRACTION_BITS = 8 };

typedef struct Darkroom {
    const Image *image;
    const ImageEncoding *encoding;
    float gain;
    int sample_bytes;
    size_t pixel_bytes;
    float toe_slope, curve[STEPS + 2]; // in fractions of a code
    uint8_t *samples;
} Darkroom;

static void tabulate_curve(Darkroom *room, int bit_depth) {
    double white = ((1 << bit_depth) - 1) << FRACTION_BITS;
    room->toe_slope = (float)(12.92 * white);
    for (uint32_t step = 0; step < STEPS; step++) {
        uint32_t bits = TABLE_START + (step << BETWEEN_BITS);
        float linear;
        memcpy(&linear, &bits, sizeof linear);
        room->curve[step] = (float)(color_to_srgb(linear) * white);
    }
    room->curve[STEPS] = room->curve[STEPS + 1] = (float)white;
}

// `linear` is in [0, 1].
static inline uint32_t fine_code(const Darkroom *room, float linear) {
    int32_t bits;
    memcpy(&bits, &linear, sizeof bits);
    if (bits < TABLE_START)
        return (uint32_t)(linear * room->toe_slope + 0.5F);
    const float *ends = &room->curve[(bits - TABLE_START) >> BETWEEN_BITS];
    float share = (float)(bits & ((1 << BETWEEN_BITS) - 1)) * (1.0F / (1 << BETWEEN_BITS));
    return (uint32_t)(ends[0] + (ends[1] - ends[0]) * share + 0.5F);
}

// Roberts's R2 sequence: uniform over one code, so it keeps means and exact codes, and too evenly spread to
// look like grain. The channels share it, which keeps greys grey.
static inline uint32_t dither_at(uint32_t x, uint32_t y) {
    return (x * 0xc13fa9a9U + y * 0x91e10da5U) >> (32 - FRACTION_BITS);
}

static inline uint8_t *put_sample(uint8_t *place, uint32_t fine, bool wide) {
    if (wide)
        *place++ = (uint8_t)(fine >> (FRACTION_BITS + 8));
    *place++ = (uint8_t)(fine >> FRACTION_BITS);
    return place;
}

// For alpha and data, which have no transfer curve.
static inline uint8_t *put_linear(uint8_t *place, float value, bool wide) {
    const uint32_t code = (uint32_t)(scalar_clamp(value, 0, 1) * (wide ? UINT16_MAX : UINT8_MAX) + 0.5);
    return put_sample(place, code << FRACTION_BITS, wide);
}

// An edge pixel gets the colour of the part that is covered, so the tone map treats it like its neighbours.
static void map_run(const Darkroom *room, size_t first, size_t count, Float3 *display) {
    const Float3 *radiance = room->image->pixels + first;
    const float *alpha = room->image->alpha;
    for (size_t i = 0; alpha && i < count; i++)
        display[i] = vec3_to_float(
            vec3_scale(vec3_from_float(radiance[i]), alpha[first + i] > 0 ? 1.0 / alpha[first + i] : 0));
    tonemap_apply(room->encoding->tonemap, room->gain, alpha ? display : radiance, display, count);
}

static void develop_row(void *context, size_t y, int worker) {
    (void)worker;
    enum { RUN = 256 };
    const Darkroom *room = context;
    const float *alpha = room->image->alpha;
    size_t width = (size_t)room->image->width;
    // The dither keeps to the whole frame, so that crops join up.
    const uint32_t left = (uint32_t)room->encoding->left, top = (uint32_t)room->encoding->top;
    bool wide = room->sample_bytes == 2, dither = room->encoding->dither;
    uint8_t *place = room->samples + y * width * room->pixel_bytes;
    for (size_t start = 0; start < width; start += RUN) {
        Float3 display[RUN];
        size_t count = width - start < RUN ? width - start : RUN;
        map_run(room, y * width + start, count, display);
        for (size_t i = 0; i < count; i++) {
            uint32_t rounding = dither ? dither_at(left + start + i, top + y) : 1 << (FRACTION_BITS - 1);
            place = put_sample(place, fine_code(room, display[i].x) + rounding, wide);
            place = put_sample(place, fine_code(room, display[i].y) + rounding, wide);
            place = put_sample(place, fine_code(room, display[i].z) + rounding, wide);
            if (alpha)
                place = put_linear(place, alpha[y * width + start + i], wide);
        }
    }
}

static void copy_raw_row(void *context, size_t y, int worker) {
    (void)worker;
    const Darkroom *room = context;
    const size_t width = (size_t)room->image->width;
    const bool wide = room->sample_bytes == 2;
    uint8_t *place = room->samples + y * width * room->pixel_bytes;
    for (size_t i = y * width; i < (y + 1) * width; i++) {
        place = put_linear(place, room->image->pixels[i].x, wide);
        place = put_linear(place, room->image->pixels[i].y, wide);
        place = put_linear(place, room->image->pixels[i].z, wide);
        if (room->image->alpha)
            place = put_linear(place, room->image->alpha[i], wide);
    }
}

uint8_t *develop_image(const Image *image, const ImageEncoding *encoding, int bit_depth, Pool *pool) {
    const double most_stops = 126; // a float holds no more
    Darkroom room = {
        .image = image,
        .encoding = encoding,
        .gain = (float)scalar_pow(2, scalar_clamp(encoding->exposure, -most_stops, most_stops)),
        .sample_bytes = bit_depth / 8,
        .pixel_bytes = (size_t)(bit_depth / 8) * (image->alpha ? 4 : 3),
    };
    room.samples = memory_aligned((size_t)image->width * (size_t)image->height, room.pixel_bytes);
    tabulate_curve(&room, bit_depth);
    pool_for(pool, (size_t)image->height, encoding->raw ? copy_raw_row : develop_row, &room);
    return room.samples;
}
