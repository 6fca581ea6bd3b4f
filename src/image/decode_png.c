#include "image/decode_formats.h"

#include "base/memory.h"

#include <png.h>
#include <string.h>

// It lives outside the function that calls setjmp, so that its fields survive the jump.
typedef struct PngReading {
    Encoded rest;
    uint8_t *samples;
    Error *error;
} PngReading;

static void take_bytes(png_structp png, png_bytep bytes, size_t length) {
    PngReading *reading = png_get_io_ptr(png);
    if (length > reading->rest.length) {
        (void)decode_cut_short(reading->error);
        png_longjmp(png, 1);
    }
    memcpy(bytes, reading->rest.bytes, length);
    reading->rest = (Encoded){reading->rest.bytes + length, reading->rest.length - length};
}

static void fail(png_structp png, png_const_charp message) {
    error_format(png_get_error_ptr(png), ERROR_INPUT, "the PNG is damaged (%s); export it again", message);
    png_longjmp(png, 1);
}

// Warnings are about chunks that do not affect the samples.
static void ignore(png_structp png, png_const_charp message) {
    (void)png, (void)message;
}

static bool read_samples(png_structp png, png_infop info, PngReading *reading, Picture *picture) {
    enum { BEST_COMPRESSION = 1032 }; // of deflate
    if (setjmp(png_jmpbuf(png)))
        return false;
    png_set_user_limits(png, PNG_UINT_31_MAX, PNG_UINT_31_MAX); // ours give a better message
    png_set_keep_unknown_chunks(png, PNG_HANDLE_CHUNK_NEVER, NULL, -1);
    png_read_info(png, info);
    if (!decode_set_size(picture, png_get_image_width(png, info), png_get_image_height(png, info),
                         reading->error))
        return false;
    const size_t height = (size_t)picture->height;
    if (png_get_rowbytes(png, info) * height / BEST_COMPRESSION > reading->rest.length)
        return decode_cut_short(reading->error);

    picture->bits = png_get_bit_depth(png, info) == 16 ? 16 : 8;
    png_set_expand(png);
    png_set_gray_to_rgb(png);
    png_set_add_alpha(png, 0xffff, PNG_FILLER_AFTER);
    const int passes = png_set_interlace_handling(png);
    png_read_update_info(png, info);
    const size_t row_bytes = png_get_rowbytes(png, info);
    reading->samples = memory_zeroed(height, row_bytes);
    for (int pass = 0; pass < passes; pass++)
        for (size_t y = 0; y < height; y++)
            png_read_row(png, reading->samples + y * row_bytes, NULL);
    png_read_end(png, NULL);
    return true;
}

bool decode_png(Encoded file, Picture *picture, Error *error) {
    png_structp png = png_create_read_struct(PNG_LIBPNG_VER_STRING, error, fail, ignore);
    png_infop info = png ? png_create_info_struct(png) : NULL;
    if (!info) {
        png_destroy_read_struct(&png, NULL, NULL);
        return error_running(error, "libpng did not start");
    }
    PngReading reading = {file, NULL, error};
    png_set_read_fn(png, &reading, take_bytes);
    const bool done = read_samples(png, info, &reading, picture);
    if (done)
        decode_set_samples(picture, reading.samples);
    free(reading.samples);
    png_destroy_read_struct(&png, &info, NULL);
    return done;
}
