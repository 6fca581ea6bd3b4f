#include "base/file.h"
#include "image/encode.h"
#include "math/random.h"
#include "support/expect.h"
#include "support/scratch.h"

#include <stb_image.h>
#include <string.h>

static const ImageEncoding PLAIN = {.tonemap = TONEMAP_NONE, .bit_depth = 8, .jpeg_quality = 95};

// From the standard, by the C library, so that it shares nothing with the tables.
static double srgb(double linear) {
    return linear <= 0.0031308 ? 12.92 * linear : 1.055 * pow(linear, 1 / 2.4) - 0.055;
}

static Vec3 mapped(Tonemap tonemap, Vec3 radiance) {
    Float3 color = vec3_to_float(radiance);
    tonemap_apply(tonemap, 1, &color, &color, 1);
    return vec3_from_float(color);
}

static Image filled(int width, int height, Float3 color) {
    Image image = image_create(width, height);
    for (int i = 0; i < width * height; i++)
        image.pixels[i] = color;
    return image;
}

static Image noise(int width, int height) {
    Image image = image_create(width, height);
    Random random = {1};
    for (int i = 0; i < width * height; i++) {
        Vec3 root = random_in_cube(&random, 1);
        image.pixels[i] = vec3_to_float(vec3_mul(root, root));
    }
    return image;
}

static const char *write_as(const char *name, const Image *image, ImageEncoding encoding, Pool *pool) {
    const char *path = scratch_path(name);
    Error error;
    if (!image_format_of(path, &encoding.format, &error) ||
        !image_write(image, &encoding, path, pool, &error))
        fail_msg("%s", error.message);
    return path;
}

static Text bytes_of(const char *path) {
    Text content = {0};
    Error error;
    assert_true(file_read(path, 1 << 24, &content, &error));
    return content;
}

// The code values that a reader finds, at the depth of the encoding.
static uint16_t *round_trip(const char *name, const Image *image, ImageEncoding encoding) {
    int width, height, channels;
    uint16_t *codes = stbi_load_16(write_as(name, image, encoding, NULL), &width, &height, &channels, 3);
    assert_non_null(codes);
    assert_true(width == image->width && height == image->height && channels == 3);
    for (int i = 0; i < 3 * width * height; i++)
        codes[i] >>= 16 - encoding.bit_depth;
    return codes;
}

static double channel_of(const Image *image, int sample) {
    return vec3_axis(vec3_from_float(image->pixels[sample / 3]), sample % 3);
}

TEST(formats_follow_the_extension) {
    ImageFormat format;
    Error error;
    assert_true(image_format_of("a.b/c.PNG", &format, &error) && format == IMAGE_PNG);
    assert_true(image_format_of("c.jpg", &format, &error) && format == IMAGE_JPEG);
    assert_true(image_format_of("c.Jpeg", &format, &error) && format == IMAGE_JPEG);
    assert_true(image_format_of("c.hdr", &format, &error) && format == IMAGE_HDR);
    assert_true(image_format_of("c.pfm", &format, &error) && format == IMAGE_PFM);
    assert_false(image_format_of("a.png/c", &format, &error));
    assert_false(image_format_of("c.gif", &format, &error));
    expect_contains(error.message, "c.gif");
    expect_contains(error.message, ".png, .jpg, .jpeg, .exr, .hdr or .pfm");
}

TEST(curves_keep_their_fixed_points) {
    expect_vec3(mapped(TONEMAP_FILMIC, vec3_all(0.18)), 1e-6, vec3_all(0.18));
    expect_vec3(mapped(TONEMAP_NEUTRAL, (Vec3){0.75, 0.3, 0.01}), 1e-7, (Vec3){0.75, 0.3, 0.01});
    expect_vec3(mapped(TONEMAP_NONE, (Vec3){3, 0.5, -1}), 0, (Vec3){1, 0.5, 0});
    double slope = log2(mapped(TONEMAP_FILMIC, vec3_all(0.18 * sqrt(2))).x /
                        mapped(TONEMAP_FILMIC, vec3_all(0.18 / sqrt(2))).x);
    expect_between(slope, 1.05, 1.2);
    for (Tonemap tonemap = TONEMAP_FILMIC; tonemap <= TONEMAP_NONE; tonemap++) {
        expect_vec3(mapped(tonemap, (Vec3){0, -1, NAN}), 0, vec3_all(0));
        expect_vec3(mapped(tonemap, vec3_all(INFINITY)), 0, vec3_all(1));
        expect_vec3(mapped(tonemap, vec3_all(1e-44)), 1e-40, vec3_all(0));
    }
}

TEST(colours_rise_to_white_and_keep_their_hue) {
    const Vec3 orange = {1, 0.25, 0};
    for (Tonemap tonemap = TONEMAP_FILMIC; tonemap <= TONEMAP_NEUTRAL; tonemap++) {
        Vec3 last = vec3_all(0);
        for (int step = -100; step <= 160; step++) {
            Vec3 color = mapped(tonemap, vec3_scale(orange, exp2(step / 10.0)));
            for (int axis = 0; axis < 3; axis++)
                expect_between(vec3_axis(color, axis), vec3_axis(last, axis) - 1e-7, 1);
            last = color;
            // Where green lies between blue and red: for filmic in square roots, for neutral in light.
            if (tonemap == TONEMAP_FILMIC)
                color = (Vec3){sqrt(color.x), sqrt(color.y), sqrt(color.z)};
            if (step < 100)
                expect_near((color.y - color.z) / (color.x - color.z), tonemap == TONEMAP_FILMIC ? 0.5 : 0.25,
                            1e-3);
        }
        expect_vec3(last, 1e-3, vec3_all(1));
    }
}

TEST(png_holds_the_nearest_srgb_codes) {
    Image image = noise(301, 97);
    for (int depth = 8; depth <= 16; depth += 8) {
        ImageEncoding encoding = PLAIN;
        encoding.bit_depth = depth;
        encoding.exposure = 0.5;
        uint16_t *codes = round_trip("noise.png", &image, encoding);
        for (int i = 0; i < 3 * 301 * 97; i++)
            expect_near(codes[i], ((1 << depth) - 1) * srgb(fmin(1, sqrt(2) * channel_of(&image, i))),
                        depth == 8 ? 0.505 : 0.65);
        stbi_image_free(codes);
    }
    Text file = bytes_of(scratch_path("noise.png"));
    assert_non_null(memmem(file.bytes, 64, "sRGB", 4));
    assert_null(memmem(file.bytes, file.length, "tIME", 4));
    text_free(&file);
    image_free(&image);
}

TEST(dither_keeps_means_and_both_ends) {
    const float greys[] = {0.0001F, 0.01F, 0.216F, 0.2177F, 0.998F};
    for (size_t grey = 0; grey < 2 * COUNT_OF(greys); grey++) {
        ImageEncoding encoding = PLAIN;
        encoding.dither = true;
        encoding.bit_depth = grey % 2 ? 16 : 8;
        Image image = filled(64, 64, (Float3){0, greys[grey / 2], 1});
        uint16_t *codes = round_trip("flat.png", &image, encoding);
        double white = (1 << encoding.bit_depth) - 1, exact = white * srgb(greys[grey / 2]), sum = 0;
        for (int i = 0; i < 64 * 64; i++) {
            assert_int_equal(codes[3 * i], 0);
            expect_near(codes[3 * i + 1], exact, 1.15);
            assert_int_equal(codes[3 * i + 2], white);
            sum += codes[3 * i + 1];
        }
        expect_near(sum / (64 * 64), exact, grey % 2 ? 0.15 : 0.01);
        stbi_image_free(codes);
        image_free(&image);
    }
}

TEST(jpeg_is_close_and_the_right_way_up) {
    Image image = filled(32, 32, (Float3){0.8F, 0.2F, 0.05F});
    memset(image.pixels, 0, sizeof(Float3) * 32 * 16);
    uint16_t *codes = round_trip("halves.jpg", &image, PLAIN);
    for (int i = 0; i < 3 * 32 * 32; i++)
        expect_near(codes[i], 255 * srgb(channel_of(&image, i)), 2);
    stbi_image_free(codes);
    image_free(&image);
}

TEST(pfm_holds_raw_radiance_from_the_bottom_row) {
    Float3 pixels[] = {{1, 2, 3}, {-4, 5e9F, 0.1F}};
    Image image = {1, 2, pixels};
    Text file = bytes_of(write_as("raw.pfm", &image, (ImageEncoding){.exposure = 3}, NULL));
    assert_int_equal(file.length, 12 + 24);
    assert_memory_equal(file.bytes, "PF\n1 2\n-1.0\n", 12);
    assert_memory_equal(file.bytes + 12, &pixels[1], 12);
    assert_memory_equal(file.bytes + 24, "\0\0\x80\x3f\0\0\0\x40\0\0\x40\x40", 12);
    text_free(&file);
}

TEST(hdr_holds_radiance_to_eight_bits) {
    Image image = noise(40, 9);
    image.pixels[0] = (Float3){NAN, -1, 4096};
    image.pixels[1] = (Float3){INFINITY, 0, 0};
    int width, height, channels;
    float *read = stbi_loadf(write_as("raw.hdr", &image, (ImageEncoding){.exposure = 3}, NULL), &width,
                             &height, &channels, 3);
    assert_non_null(read);
    expect_vec3(((Vec3){read[0], read[1], read[2]}), 0, (Vec3){0, 0, 4096});
    expect_between(read[3], 9e37, 1e38);
    for (int i = 6; i < 3 * 40 * 9; i++)
        expect_near(read[i], channel_of(&image, i), vec3_largest(vec3_from_float(image.pixels[i / 3])) / 128);
    stbi_image_free(read);
    image_free(&image);
}

TEST(threads_do_not_change_the_bytes) {
    Image image = noise(300, 40);
    ImageEncoding encoding = {.tonemap = TONEMAP_FILMIC, .bit_depth = 8, .dither = true};
    Pool *pool = pool_create(3);
    Text alone = bytes_of(write_as("alone.png", &image, encoding, NULL));
    Text shared = bytes_of(write_as("shared.png", &image, encoding, pool));
    assert_int_equal(alone.length, shared.length);
    assert_memory_equal(alone.bytes, shared.bytes, alone.length);
    text_free(&alone);
    text_free(&shared);
    pool_destroy(pool);
    image_free(&image);
}

static void expect_refusal(Image image, ImageEncoding encoding, ErrorKind kind, const char *reason) {
    Error error;
    assert_false(image_write(&image, &encoding, scratch_path("absent/picture"), NULL, &error));
    assert_int_equal(error.kind, kind);
    expect_contains(error.message, "absent/picture");
    expect_contains(error.message, reason);
}

TEST(failures_name_the_file_and_the_cause) {
    Image dot = {1, 1, &(Float3){0}};
    expect_refusal(dot, PLAIN, ERROR_RUNNING, "No such file");
    expect_refusal(dot, (ImageEncoding){.bit_depth = 12}, ERROR_INPUT, "8 or 16");
    expect_refusal(dot, (ImageEncoding){.format = IMAGE_JPEG}, ERROR_INPUT, "1 to 100");
    expect_refusal((Image){0}, PLAIN, ERROR_INPUT, "0x0");
    expect_refusal((Image){60000, 60000, NULL}, PLAIN, ERROR_INPUT, "60000x60000");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(formats_follow_the_extension),
        cmocka_unit_test(curves_keep_their_fixed_points),
        cmocka_unit_test(colours_rise_to_white_and_keep_their_hue),
        cmocka_unit_test(png_holds_the_nearest_srgb_codes),
        cmocka_unit_test(dither_keeps_means_and_both_ends),
        cmocka_unit_test(jpeg_is_close_and_the_right_way_up),
        cmocka_unit_test(pfm_holds_raw_radiance_from_the_bottom_row),
        cmocka_unit_test(hdr_holds_radiance_to_eight_bits),
        cmocka_unit_test(threads_do_not_change_the_bytes),
        cmocka_unit_test(failures_name_the_file_and_the_cause),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
