#include "image/decode_formats.h"

#include "base/bytes.h"
#include "base/file.h"
#include "base/memory.h"
#include "image/convert.h"
#include "image/exr_read.h"
#include "math/color.h"

#include <inttypes.h>
#include <limits.h>
#include <string.h>

bool decode_set_size(Picture *picture, int64_t width, int64_t height, Error *error) {
    if (width < 1 || height < 1 || width > PICTURE_MAX_SIDE || height > PICTURE_MAX_SIDE ||
        width * height > PICTURE_MAX_PIXELS)
        return error_input(error,
                           "its size is %" PRId64 "x%" PRId64
                           "; keep each side from 1 to %d, and the pixels within %d",
                           width, height, PICTURE_MAX_SIDE, PICTURE_MAX_PIXELS);
    picture->width = (int)width;
    picture->height = (int)height;
    return true;
}

void decode_set_samples(Picture *picture, const uint8_t *samples) {
    const size_t count = (size_t)picture->width * (size_t)picture->height;
    const bool wide = picture->bits == 16;
    picture->pixels = memory_aligned(count, sizeof(Rgba));
    for (size_t i = 0; i < count; i++) {
        float values[4];
        for (int channel = 0; channel < 4; channel++, samples += 1 + wide)
            values[channel] = wide ? (float)bytes_big_16(samples) / 65535 : (float)samples[0] / 255;
        picture->pixels[i] = (Rgba){values[0], values[1], values[2], values[3]};
    }
}

static Decoder *find_decoder(Encoded file) {
    static const struct {
        const char *signature;
        Decoder *decode;
    } known[] = {
        {"\x89PNG", decode_png}, {"\xff\xd8", decode_jpeg}, {"BM", decode_bmp},      {"#?", decode_hdr},
        {"PF", decode_pfm},      {"Pf", decode_pfm},        {"v/1\x01", decode_exr},
    };
    for (size_t i = 0; i < COUNT_OF(known); i++) {
        const size_t length = strlen(known[i].signature);
        if (file.length >= length && memcmp(file.bytes, known[i].signature, length) == 0)
            return known[i].decode;
    }
    return decode_is_tga(file) ? decode_tga : NULL;
}

bool picture_decode(const void *bytes, size_t length, const char *name, Picture *picture, Error *error) {
    const Encoded file = {bytes, length};
    *picture = (Picture){0};
    Decoder *decode = find_decoder(file);
    if (!length)
        error_format(error, ERROR_INPUT, "the file is empty; copy or export it again");
    else if (length > INT_MAX)
        error_format(error, ERROR_INPUT, "the file is larger than the limit of 2 GB");
    else if (decode ? decode(file, picture, error)
                    : convert_picture(file, path_extension(name),
                                      "not a PNG, JPEG, TGA, BMP, HDR, EXR or PFM picture", picture, error))
        return true;
    picture_free(picture);
    error_prefix(error, "cannot read \"%s\": ", name);
    return false;
}

bool picture_read(const char *path, Picture *picture, Error *error) {
    Text file = {0};
    *picture = (Picture){0};
    const bool done = file_read(path, INT_MAX, &file, error) &&
                      picture_decode(file.bytes, file.length, path, picture, error);
    text_free(&file);
    return done;
}

void picture_free(Picture *picture) {
    free(picture->pixels);
    *picture = (Picture){0};
}

Vec3 picture_color(const Picture *picture, int x, int y) {
    const Rgba pixel = picture_at(picture, x, y);
    if (picture->linear)
        return (Vec3){pixel.r, pixel.g, pixel.b};
    return (Vec3){color_from_srgb(pixel.r), color_from_srgb(pixel.g), color_from_srgb(pixel.b)};
}

static void *load(const char *path, Error *error) {
    Picture picture;
    return picture_read(path, &picture, error) ? memory_copy(&picture, 1, sizeof picture) : NULL;
}

static void release(void *loaded) {
    picture_free(loaded);
    free(loaded);
}

const FileKind PICTURE_FILE = {load, release};
