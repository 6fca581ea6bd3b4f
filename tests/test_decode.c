// The decoders, against files that are written here from known samples.
#include "base/file.h"
#include "image/decode.h"
#include "image/encode.h"
#include "support/expect.h"
#include "support/scratch.h"

#include <png.h>
#include <stb_image_write.h>
#include <string.h>

enum { WIDTH = 13, HEIGHT = 9 };

static unsigned sample_at(int x, int y, int channel, int bits) {
    return (unsigned)(x * 4099 + y * 7717 + channel * 21011 + x * y) % (1U << bits);
}

static Picture decoded(const Text *file) {
    Picture picture;
    Error error;
    if (!picture_decode(file->bytes, file->length, "test", &picture, &error))
        fail_msg("%s", error.message);
    return picture;
}

static const char *refusal(const void *bytes, size_t length) {
    static Error error;
    Picture picture;
    void *exact = memory_copy(bytes, length, 1); // so that the sanitizer sees a read past the end
    assert_false(picture_decode(exact, length, "bad.img", &picture, &error));
    assert_null(picture.pixels);
    expect_contains(error.message, "\"bad.img\"");
    free(exact);
    return error.message;
}

static void expect_every_cut_refused(const Text *file) {
    for (size_t length = 0; length < file->length; length++)
        refusal(file->bytes, length);
    expect_contains(refusal(file->bytes, file->length - 1), "cut short");
}

static void expect_pixel(const Picture *picture, int x, int y, const double expected[4], double within) {
    const Rgba pixel = picture_at(picture, x, y);
    expect_vec3(((Vec3){pixel.r, pixel.g, pixel.b}), within, (Vec3){expected[0], expected[1], expected[2]});
    expect_near(pixel.a, expected[3], within);
}

static void append_png(png_structp png, png_bytep bytes, size_t length) {
    text_append(png_get_io_ptr(png), bytes, length);
}

static void flush_png(png_structp png) {
    (void)png;
}

// Palette entry i is (i, 255 - i, 7), with alpha 255 - i.
static Text png_of(int kind, int bits, bool interlaced) {
    Text file = {0};
    png_structp png = png_create_write_struct(PNG_LIBPNG_VER_STRING, NULL, NULL, NULL);
    png_infop info = png_create_info_struct(png);
    png_set_write_fn(png, &file, append_png, flush_png);
    png_set_IHDR(png, info, WIDTH, HEIGHT, bits, kind, interlaced, 0, 0);
    png_set_gAMA(png, info, 0.3); // which must not be applied
    if (kind == PNG_COLOR_TYPE_PALETTE) {
        png_color colors[256];
        png_byte alphas[256];
        for (int i = 0; i < 256; i++)
            colors[i] = (png_color){(png_byte)i, alphas[i] = (png_byte)(255 - i), 7};
        png_set_PLTE(png, info, colors, 1 << bits);
        png_set_tRNS(png, info, alphas, 1 << bits, NULL);
    }
    png_write_info(png, info);
    const int channels = png_get_channels(png, info);
    png_set_packing(png);
    png_byte bytes[HEIGHT][WIDTH * 8], *rows[HEIGHT];
    for (int y = 0; y < HEIGHT; y++) {
        png_byte *next = rows[y] = bytes[y];
        for (int i = 0; i < WIDTH * channels; i++) {
            const unsigned sample = sample_at(i / channels, y, i % channels, bits);
            if (bits == 16)
                *next++ = (png_byte)(sample >> 8);
            *next++ = (png_byte)sample;
        }
    }
    png_write_image(png, rows);
    png_write_end(png, NULL);
    png_destroy_write_struct(&png, &info);
    return file;
}

static void expect_samples(const Picture *picture, int channels, int bits, bool palette) {
    assert_int_equal(picture->width, WIDTH);
    assert_int_equal(picture->height, HEIGHT);
    assert_int_equal(picture->bits, bits == 16 ? 16 : 8);
    assert_false(picture->linear);
    for (int i = 0; i < WIDTH * HEIGHT; i++) {
        const int x = i % WIDTH, y = i / WIDTH;
        const double white = (1 << bits) - 1, index = sample_at(x, y, 0, bits) / 255.0;
        double expected[4] = {index, 1 - index, 7.0 / 255, 1 - index};
        for (int channel = 0; !palette && channel < 3; channel++)
            expected[channel] = sample_at(x, y, channels < 3 ? 0 : channel, bits) / white;
        if (!palette)
            expected[3] = channels % 2 ? 1 : sample_at(x, y, channels - 1, bits) / white;
        expect_pixel(picture, x, y, expected, 1e-7);
    }
}

TEST(png_of_every_depth_and_kind) {
    static const struct {
        int kind, channels, least_bits, most_bits;
    } kinds[] = {{PNG_COLOR_TYPE_GRAY, 1, 1, 16},
                 {PNG_COLOR_TYPE_GA, 2, 8, 16},
                 {PNG_COLOR_TYPE_RGB, 3, 8, 16},
                 {PNG_COLOR_TYPE_RGBA, 4, 8, 16},
                 {PNG_COLOR_TYPE_PALETTE, 1, 1, 8}};
    for (size_t i = 0; i < 2 * COUNT_OF(kinds); i++) {
        for (int bits = kinds[i / 2].least_bits; bits <= kinds[i / 2].most_bits; bits *= 2) {
            Text file = png_of(kinds[i / 2].kind, bits, i % 2);
            Picture picture = decoded(&file);
            expect_samples(&picture, kinds[i / 2].channels, bits,
                           kinds[i / 2].kind == PNG_COLOR_TYPE_PALETTE);
            if (bits == 4)
                expect_every_cut_refused(&file);
            picture_free(&picture);
            text_free(&file);
        }
    }
}

static void append_stb(void *file, void *bytes, int length) {
    text_append(file, bytes, (size_t)length);
}

TEST(tga_and_bmp) {
    // Grey, RGB and RGBA as plain TGA, then the same in runs, then BMP.
    for (int variant = 0; variant < 7; variant++) {
        const int channels = variant == 6 ? 3 : (const int[]){1, 3, 4}[variant % 3];
        uint8_t samples[WIDTH * HEIGHT * 4];
        for (int i = 0; i < WIDTH * HEIGHT * channels; i++)
            samples[i] = (uint8_t)sample_at(i / channels % WIDTH, i / channels / WIDTH, i % channels, 8);
        Text file = {0};
        stbi_write_tga_with_rle = variant >= 3;
        (variant == 6 ? stbi_write_bmp_to_func : stbi_write_tga_to_func)(append_stb, &file, WIDTH, HEIGHT,
                                                                         channels, samples);
        Picture picture = decoded(&file);
        expect_samples(&picture, channels, 8, false);
        expect_every_cut_refused(&file);
        picture_free(&picture);
        text_free(&file);
    }
}

static Vec3 smooth_color(int x, int y) {
    return (Vec3){0.2 + 0.02 * x, 0.6 - 0.03 * y, 0.3};
}

static void expect_round_trip(ImageFormat format, int width, double within) {
    Image image = image_create(width, HEIGHT);
    for (int i = 0; i < width * HEIGHT; i++)
        image.pixels[i] = vec3_to_float(smooth_color(i % width, i / width));
    const char *path = scratch_path("picture");
    Error error;
    assert_true(image_write(&image, &(ImageEncoding){format, .tonemap = TONEMAP_NONE, .jpeg_quality = 100},
                            path, NULL, &error));
    Picture *picture = PICTURE_FILE.load(path, &error);
    assert_non_null(picture);
    assert_int_equal(picture->linear, format != IMAGE_JPEG);
    assert_int_equal(picture->width, width);
    for (int i = 0; i < width * HEIGHT; i++)
        expect_vec3(picture_color(picture, i % width, i / width), within, smooth_color(i % width, i / width));
    Text file = {0};
    assert_true(file_read(path, 1 << 20, &file, &error));
    expect_every_cut_refused(&file);
    text_free(&file);
    PICTURE_FILE.release(picture);
    image_free(&image);
}

TEST(what_the_renderer_writes_reads_back) {
    expect_round_trip(IMAGE_JPEG, WIDTH, 0.015);
    expect_round_trip(IMAGE_PFM, WIDTH, 1e-7);
    expect_round_trip(IMAGE_EXR, WIDTH, 1e-3);
    expect_round_trip(IMAGE_HDR, WIDTH, 1.0 / 256);
    expect_round_trip(IMAGE_HDR, 5, 1.0 / 256); // too narrow for runs
}

TEST(grey_big_endian_pfm_starts_at_the_bottom) {
    static char bytes[] = "Pf\n1 2\n1.0\n\x40\x20\0\0\xbf\x80\0\0";
    Picture picture = decoded(&(Text){bytes, sizeof bytes - 1});
    expect_pixel(&picture, 0, 0, (double[]){-1, -1, -1, 1}, 0);
    expect_pixel(&picture, 0, 1, (double[]){2.5, 2.5, 2.5, 1}, 0);
    picture_free(&picture);
}

#define REFUSAL(literal) refusal(literal, sizeof(literal) - 1)

TEST(bad_headers_are_refused_before_decoding) {
    expect_contains(REFUSAL("PF\n60000 60000\n-1\n"), "60000x60000");
    expect_contains(REFUSAL("PF\n0 4\n-1\n"), "0x4");
    expect_contains(REFUSAL("PF\n10000 10000\n-1\n"), "cut short");
    expect_contains(REFUSAL("Pf\n1 1\n1\n\x7f\xc0\0\0"), "not finite");
    expect_contains(REFUSAL("#?RADIANCE\n\n-Y 70000 +X 2\n"), "2x70000");
    expect_contains(REFUSAL("#?RADIANCE\n\n-Y 1 +X 8\n\2\2\0\10\xff\1"), "run length");
    expect_contains(REFUSAL("\0\0\2\0\0\0\0\0\0\0\0\0\xff\xff\xff\xff\x18\0"), "65535x65535");
    expect_contains(REFUSAL("\xff\xd8\xff\xc0\0\x08\x08\xff\xff\xff\xff\3"), "65535x65535");
    expect_contains(
        REFUSAL("\x89PNG\r\n\x1a\n\0\0\0\rIHDR\0\1\0\0\0\0\0\1\10\0\0\0\0\x4e\x19\xbc\x04\0\0\0\0IDAT"),
        "65536x1");
    expect_contains(REFUSAL("GIF89a and then some more bytes"), "not a PNG");
}

// The other tests run with an empty PATH, or each cut file would start oiiotool.
static char *usual_path;

TEST(other_formats_go_through_oiiotool) {
    static const char PPM[] = "P6\n2 1\n255\n\xff\x80\0\0\0\x33";
    expect_contains(REFUSAL(PPM), "openimageio-tools");
    setenv("PATH", usual_path, 1);
    Picture picture;
    Error error;
    if (picture_decode(PPM, sizeof PPM - 1, "two.ppm", &picture, &error)) {
        assert_false(picture.linear);
        expect_pixel(&picture, 0, 0, (double[]){1, 128 / 255.0, 0, 1}, 1e-6);
        expect_pixel(&picture, 1, 0, (double[]){0, 0, 0.2, 1}, 1e-6);
        picture_free(&picture);
        expect_contains(REFUSAL("P6\n2"), "went wrong");
    } else {
        expect_contains(error.message, "install oiiotool");
    }
    setenv("PATH", "/no/such/folder", 1);
}

int main(void) {
    const char *path = getenv("PATH");
    usual_path = strdup(path ? path : "");
    setenv("PATH", "/no/such/folder", 1);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(png_of_every_depth_and_kind),
        cmocka_unit_test(tga_and_bmp),
        cmocka_unit_test(what_the_renderer_writes_reads_back),
        cmocka_unit_test(grey_big_endian_pfm_starts_at_the_bottom),
        cmocka_unit_test(bad_headers_are_refused_before_decoding),
        cmocka_unit_test(other_formats_go_through_oiiotool),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
