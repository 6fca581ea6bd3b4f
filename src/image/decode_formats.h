// What the decoders of the formats share. Their messages leave out the file's name.
#pragma once

#include "image/decode.h"

#include <stdint.h>

typedef struct Encoded {
    const uint8_t *bytes;
    size_t length;
} Encoded;

// One that fails may leave pixels for the caller to free.
typedef bool Decoder(Encoded file, Picture *picture, Error *error);
Decoder decode_png, decode_jpeg, decode_bmp, decode_tga, decode_hdr, decode_pfm;

// TGA has no signature, so this judges its header.
bool decode_is_tga(Encoded file);

// Checks the size that a header states against the limits, and records it.
bool decode_set_size(Picture *picture, int64_t width, int64_t height, Error *error);
// Makes the pixels from RGBA samples of picture->bits each, the high byte first.
void decode_set_samples(Picture *picture, const uint8_t *samples);

#define decode_cut_short(error) error_input(error, "the file is cut short; copy or export it again")
