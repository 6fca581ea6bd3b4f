// Every format is encoded into memory first, so that file_write alone deals with full disks.
#include "image/encode.h"

#include "base/file.h"
#include "image/develop.h"
#include "image/encode_exr.h"

#include <png.h>
#include <stb_image_write.h>
#include <string.h>
#include <strings.h>
#include <zlib.h>

bool image_format_of(const char *path, ImageFormat *format, Error *error) {
    static const struct {
        const char *extension;
        ImageFormat format;
    } known[] = {
        {"png", IMAGE_PNG}, {"jpg", IMAGE_JPEG}, {"jpeg", IMAGE_JPEG},
        {"hdr", IMAGE_HDR}, {"pfm", IMAGE_PFM},  {"exr", IMAGE_EXR},
    };
    for (size_t i = 0; i < COUNT_OF(known); i++) {
        if (strcasecmp(path_extension(path), known[i].extension) == 0) {
            *format = known[i].format;
            return true;
        }
    }
    return error_input(
        error, "\"%s\" names no known image format; end it with .png, .jpg, .jpeg, .exr, .hdr or .pfm", path);
}

bool image_format_has_alpha(ImageFormat format) {
    return format == IMAGE_PNG || format == IMAGE_EXR;
}

static void append_for_png(png_structp png, png_bytep bytes, size_t length) {
    text_append(png_get_io_ptr(png), bytes, length);
}

static void flush_for_png(png_structp png) {
    (void)png;
}

static void fail_for_png(png_structp png, png_const_charp message) {
    error_format(png_get_error_ptr(png), ERROR_RUNNING, "libpng failed: %s", message);
    png_longjmp(png, 1);
}

static bool compress_png(png_structp png, png_infop info, const Image *image, const ImageEncoding *encoding,
                         const uint8_t *samples) {
    if (setjmp(png_jmpbuf(png)))
        return false;
    // On noisy renders a wider search takes many times as long and saves little.
    png_set_compression_level(png, 1);
    png_set_compression_strategy(png, Z_RLE);
    png_set_filter(png, PNG_FILTER_TYPE_BASE, PNG_FILTER_SUB);
    png_set_IHDR(png, info, (png_uint_32)image->width, (png_uint_32)image->height, encoding->bit_depth,
                 image->alpha ? PNG_COLOR_TYPE_RGB_ALPHA : PNG_COLOR_TYPE_RGB, PNG_INTERLACE_NONE,
                 PNG_COMPRESSION_TYPE_DEFAULT, PNG_FILTER_TYPE_DEFAULT);
    if (!encoding->raw)
        png_set_sRGB(png, info, PNG_sRGB_INTENT_PERCEPTUAL);
    png_write_info(png, info);
    size_t row_bytes = png_get_rowbytes(png, info);
    for (size_t y = 0; y < (size_t)image->height; y++)
        png_write_row(png, samples + y * row_bytes);
    png_write_end(png, NULL);
    return true;
}

static bool encode_png(const Image *image, const ImageEncoding *encoding, Pool *pool, Text *file,
                       Error *error) {
    if (encoding->bit_depth != 8 && encoding->bit_depth != 16)
        return error_input(error, "the bit depth is %d; use 8 or 16", encoding->bit_depth);
    png_structp png = png_create_write_struct(PNG_LIBPNG_VER_STRING, error, fail_for_png, NULL);
    png_infop info = png ? png_create_info_struct(png) : NULL;
    if (!info) {
        png_destroy_write_struct(&png, NULL);
        return error_running(error, "libpng did not start");
    }
    png_set_write_fn(png, file, append_for_png, flush_for_png);
    uint8_t *samples = develop_image(image, encoding, encoding->bit_depth, pool);
    bool done = compress_png(png, info, image, encoding, samples);
    free(samples);
    png_destroy_write_struct(&png, &info);
    return done;
}

static void append_for_stb(void *file, void *bytes, int length) {
    text_append(file, bytes, (size_t)length);
}

static bool encode_jpeg(const Image *image, const ImageEncoding *encoding, Pool *pool, Text *file,
                        Error *error) {
    if (encoding->jpeg_quality < 1 || encoding->jpeg_quality > 100)
        return error_input(error, "the JPEG quality is %d; use 1 to 100", encoding->jpeg_quality);
    uint8_t *samples = develop_image(image, encoding, 8, pool);
    bool done = stbi_write_jpg_to_func(append_for_stb, file, image->width, image->height, 3, samples,
                                       encoding->jpeg_quality);
    free(samples);
    return done || error_running(error, "the JPEG encoder failed");
}

static bool encode_hdr(const Image *image, Text *file, Error *error) {
    // RGBE has no sign, NaN or infinity, and stb would write them as arbitrary colours.
    const double brightest = 1e38;
    size_t count = (size_t)image->width * (size_t)image->height;
    float *samples = memory_aligned(count, 3 * sizeof *samples);
    for (size_t i = 0; i < count; i++)
        for (int channel = 0; channel < 3; channel++)
            samples[3 * i + channel] =
                (float)scalar_clamp(vec3_axis(vec3_from_float(image->pixels[i]), channel), 0, brightest);
    bool done = stbi_write_hdr_to_func(append_for_stb, file, image->width, image->height, 3, samples);
    free(samples);
    return done || error_running(error, "the HDR encoder failed");
}

static bool encode_pfm(const Image *image, Text *file) {
    _Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "rows are copied as they lie in memory");
    size_t width = (size_t)image->width, height = (size_t)image->height, row_bytes = width * sizeof(Float3);
    text_printf(file, "PF\n%zu %zu\n-1.0\n", width, height);
    file->bytes = memory_reserve(file->bytes, &file->capacity, file->length + height * row_bytes + 1, 1);
    for (size_t y = height; y-- > 0;)
        text_append(file, image->pixels + y * width, row_bytes);
    return true;
}

static bool encode(const Image *image, const ImageEncoding *encoding, Pool *pool, Text *file, Error *error) {
    if (image->width < 1 || image->height < 1 || image->width > IMAGE_MAX_SIDE ||
        image->height > IMAGE_MAX_SIDE || (int64_t)image->width * image->height > IMAGE_MAX_PIXELS)
        return error_input(error, "the size is %dx%d; keep each side from 1 to %d, and the pixels within %d",
                           image->width, image->height, IMAGE_MAX_SIDE, IMAGE_MAX_PIXELS);
    if (image->alpha && !image_format_has_alpha(encoding->format))
        return error_input(error, "this format has no alpha; use .png or .exr");
    switch (encoding->format) {
    case IMAGE_PNG:
        return encode_png(image, encoding, pool, file, error);
    case IMAGE_JPEG:
        return encode_jpeg(image, encoding, pool, file, error);
    case IMAGE_HDR:
        return encode_hdr(image, file, error);
    case IMAGE_PFM:
        return encode_pfm(image, file);
    case IMAGE_EXR:
        return encode_exr(image, encoding, pool, file, error);
    }
    return error_input(error, "unknown image format");
}

// The EXR encoder has placed the line itself.
static void add_stamp(const ImageEncoding *encoding, Text *file) {
    Text line = {0};
    stamp_print(encoding->stamp, &line);
    if (encoding->format == IMAGE_PNG)
        stamp_insert_png(file, line.bytes);
    else if (encoding->format == IMAGE_JPEG)
        stamp_insert_jpeg(file, line.bytes);
    else if (encoding->format == IMAGE_HDR)
        stamp_insert_hdr(file, line.bytes);
    stamp_seal(file);
    text_free(&line);
}

bool image_encode(const Image *image, const ImageEncoding *encoding, const char *path, Pool *pool, Text *file,
                  Error *error) {
    if (!encode(image, encoding, pool, file, error)) {
        error_prefix(error, "cannot write \"%s\": ", path);
        return false;
    }
    if (encoding->stamp && encoding->format != IMAGE_PFM)
        add_stamp(encoding, file);
    return true;
}

bool image_store(const Text *file, const ImageEncoding *encoding, const char *path, Error *error) {
    const bool apart = encoding->stamp && encoding->stamp->apart && encoding->format == IMAGE_PFM;
    return file_write(path, file->bytes, file->length, error) &&
           (!apart || stamp_write_apart(encoding->stamp, file, path, error));
}

bool image_write(const Image *image, const ImageEncoding *encoding, const char *path, Pool *pool,
                 Error *error) {
    Text file = {0};
    const bool written =
        image_encode(image, encoding, path, pool, &file, error) && image_store(&file, encoding, path, error);
    text_free(&file);
    return written;
}
