#include "shot/layers.h"

#include "base/file.h"
#include "base/hash.h"

static const char *const NAMES[] = {PASS_NAMES};
// The names that compositors look for.
static const char *const CHANNELS[PASS_COUNT][3] = {
    [PASS_DEPTH] = {"Z"},
    [PASS_NORMAL] = {"normal.X", "normal.Y", "normal.Z"},
    [PASS_ALBEDO] = {"albedo.R", "albedo.G", "albedo.B"},
    [PASS_MOTION] = {"motion.X", "motion.Y"},
    [PASS_ID] = {"id"},
};
static const double MID_GREY_DEPTH = 10; // in a PNG file

bool layers_draw(Passes *passes, List wanted, Capture *capture, Stage *stage, int frame, Pool *pool, Isa isa,
                 Report *report) {
    unsigned bits = 0;
    for (size_t i = 0; i < wanted.count; i++)
        bits |= 1U << ((const int *)wanted.items)[i];
    PassRequest request = {&capture->snapshot, &stage->root->image, &stage->root->render, frame, pool, isa};
    passes_draw(&request, bits & ~(1U << PASS_MOTION), passes);
    if (!(bits >> PASS_MOTION & 1))
        return true;
    if (!capture_expose(capture, stage, 1 / stage->scene->fps, pool, report))
        return false;
    // Posing has renewed the stage's root.
    request = (PassRequest){&capture->snapshot, &stage->root->image, &stage->root->render, 0, pool, isa};
    passes_draw(&request, 1U << PASS_MOTION, passes);
    return true;
}

// Fits a value into the range from 0 to 1.
static Vec3 squeeze(Pass pass, Vec3 value, int frame_width) {
    const uint64_t color = hash_mix((uint64_t)fabs(pass == PASS_ID ? value.x : 0));
    switch (pass) {
    case PASS_DEPTH:
        return vec3_all(MID_GREY_DEPTH / (MID_GREY_DEPTH + value.x));
    case PASS_NORMAL:
        return vec3_add_scaled(vec3_all(0.5), value, 0.5);
    case PASS_MOTION:
        return vec3_add_scaled(vec3_all(0.5), value, 0.5 / frame_width);
    case PASS_ID:
        return vec3_scale(
            (Vec3){(double)(color & 255), (double)(color >> 8 & 255), (double)(color >> 16 & 255)},
            1.0 / 255);
    case PASS_ALBEDO:
    case PASS_COUNT:
        break;
    }
    return value;
}

// JPEG would spoil the data and HDR has no sign, so they are accompanied by PNG and PFM files.
static bool has_floats_beside(ImageFormat format) {
    return format == IMAGE_PFM || format == IMAGE_HDR;
}

const char *layers_path(Pass pass, ImageFormat format, const char *picture, Text *path) {
    text_clear(path);
    text_printf(path, "%.*s%s.%s", (int)(strlen(picture) - strlen(path_extension(picture))), picture,
                NAMES[pass], has_floats_beside(format) ? "pfm" : "png");
    return path->bytes;
}

static bool write_beside(Pass pass, const Image *values, const ImageEncoding *picture, const char *path,
                         Pool *pool, Error *error) {
    const bool floats = has_floats_beside(picture->format);
    const ImageEncoding encoding = {floats ? IMAGE_PFM : IMAGE_PNG, .tonemap = TONEMAP_NONE, .bit_depth = 16,
                                    .raw = pass != PASS_ALBEDO, .stamp = picture->stamp};
    Image image = image_create(values->width, values->height);
    for (size_t i = 0; i < (size_t)image.width * (size_t)image.height; i++) {
        const Vec3 value =
            CHANNELS[pass][1] ? vec3_from_float(values->pixels[i]) : vec3_all(values->pixels[i].x);
        image.pixels[i] = vec3_to_float(floats ? value : squeeze(pass, value, picture->frame_width));
    }
    Text name = {0};
    const bool written =
        image_write(&image, &encoding, layers_path(pass, picture->format, path, &name), pool, error);
    text_free(&name);
    image_free(&image);
    return written;
}

bool layers_write(const Passes *passes, const Image *image, const ImageEncoding *encoding, const char *path,
                  Pool *pool, Error *error) {
    ImageChannel channels[3 * PASS_COUNT];
    ImageEncoding layered = *encoding;
    layered.extras = channels;
    layered.extra_count = 0;
    for (Pass pass = 0; pass < PASS_COUNT; pass++) {
        const Image *values = &passes->images[pass];
        if (!values->pixels)
            continue;
        for (int i = 0; encoding->format == IMAGE_EXR && i < 3 && CHANNELS[pass][i]; i++)
            channels[layered.extra_count++] =
                (ImageChannel){CHANNELS[pass][i], (const float *)values->pixels + i, 3,
                               pass != PASS_NORMAL && pass != PASS_ALBEDO};
        if (encoding->format != IMAGE_EXR && !write_beside(pass, values, encoding, path, pool, error))
            return false;
    }
    return image_write(image, &layered, path, pool, error);
}
