#include "studio.h"

#include "expect.h"
#include "render/renderer.h"
#include "scratch.h"
#include "shot/capture.h"

#include <string.h>

static Text source, mistakes; // of the latest scene

static void print_mistakes(Report *report, const Scene *scene) {
    Text printed = {0};
    report_print(report, &scene->document, &printed);
    report_free(report);
    const char *folder = scratch_path("");
    text_clear(&mistakes);
    for (const char *at = text_string(&printed); *at;) {
        if (strncmp(at, folder, strlen(folder)) == 0)
            at += strlen(folder);
        else
            text_append(&mistakes, at++, 1);
    }
    text_free(&printed);
}

static bool open_source(Studio *studio, bool unbiased, Report *report) {
    const Override quality = {"studio", "render.quality", "unbiased"};
    const size_t overrides = unbiased && !strstr(source.bytes, "quality");
    return scene_load(&studio->scene, scratch_write_json("scene.json", source.bytes), &quality, overrides,
                      report) &&
           stage_open(&studio->stage, &studio->scene, report);
}

__attribute__((format(printf, 1, 0))) static Studio *load(const char *format, va_list arguments,
                                                          bool unbiased) {
    text_clear(&source);
    text_vprintf(&source, format, arguments);
    Studio *studio = memory_zeroed(1, sizeof *studio);
    Report report = {0};
    if (open_source(studio, unbiased, &report))
        stage_set_time(&studio->stage, 0, &report);
    print_mistakes(&report, &studio->scene);
    return studio;
}

static void expect_reason(void) {
    if (!mistakes.length)
        fail_msg("this scene is refused without a word: %s", source.bytes);
}

Studio *studio_try_open(const char *json) {
    text_clear(&source);
    text_add(&source, json);
    Studio *studio = memory_zeroed(1, sizeof *studio);
    Report report = {0};
    const bool sound = open_source(studio, false, &report);
    print_mistakes(&report, &studio->scene);
    if (sound)
        return studio;
    studio_close(studio);
    expect_reason();
    return NULL;
}

Studio *studio_open(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    Studio *studio = load(format, arguments, true);
    va_end(arguments);
    assert_string_equal(mistakes.bytes, "");
    return studio;
}

const char *studio_mistakes(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    studio_close(load(format, arguments, false));
    va_end(arguments);
    return mistakes.bytes;
}

void studio_close(Studio *studio) {
    stage_close(&studio->stage);
    scene_free(&studio->scene);
    free(studio);
}

void studio_set_frame(Studio *studio, int frame) {
    Report report = {0};
    stage_set_time(&studio->stage, scene_time(&studio->scene, frame), &report);
    print_mistakes(&report, &studio->scene);
    assert_string_equal(mistakes.bytes, "");
}

int studio_node(const Studio *studio, const char *name) {
    for (size_t i = 0; i < studio->scene.nodes.count; i++)
        if (studio->scene.nodes.items[i].name && strcmp(studio->scene.nodes.items[i].name, name) == 0)
            return (int)i;
    fail_msg("nothing is named %s", name);
    return 0;
}

const Geometry *studio_geometry(const Studio *studio, const char *name) {
    const Shape *shape =
        shapes_of_node(&studio->stage.shapes, &studio->scene.nodes.items[studio_node(studio, name)]);
    assert_non_null(shape);
    return &shape->geometry;
}

// Leaves the warnings, and the reason for a failure, in `mistakes`.
static bool draw(Studio *studio, int frame, Isa isa, int threads, Image *image) {
    Pool *pool = pool_create(threads);
    Renderer *renderer = renderer_create(pool, isa);
    Capture capture = {0};
    Report report = {0};
    RenderTally tally = {0};
    Error error = {0};
    Stage *stage = &studio->stage;
    bool drawn = stage_set_time(stage, scene_time(&studio->scene, frame), &report) &&
                 capture_update(&capture, stage, pool, &report);
    *image = drawn ? renderer_create_image(&stage->root->image) : image_create(1, 1);
    drawn = drawn && renderer_draw(renderer,
                                   &(RenderRequest){&capture.snapshot, &stage->root->image,
                                                    &stage->root->render, frame},
                                   image, &tally, &error);
    print_mistakes(&report, &studio->scene);
    text_add(&mistakes, error.message);
    renderer_destroy(renderer);
    capture_free(&capture);
    pool_destroy(pool);
    if (drawn && (tally.dropped_samples || !vec3_is_finite(image_mean(image))))
        fail_msg("frame %d of this scene is not finite: %s", frame, source.bytes);
    return drawn;
}

bool studio_try_render(Studio *studio, int frame, Image *image) {
    const bool drawn = draw(studio, frame, cpu_best_isa(), 1, image);
    if (!drawn)
        expect_reason();
    return drawn;
}

Image studio_render_with(Studio *studio, int frame, Isa isa, int threads) {
    Image image;
    const bool drawn = draw(studio, frame, isa, threads, &image);
    assert_string_equal(mistakes.bytes, "");
    assert_true(drawn);
    return image;
}

Image studio_render(Studio *studio, int frame) {
    return studio_render_with(studio, frame, cpu_best_isa(), 1);
}

Vec3 image_mean(const Image *image) {
    Vec3 sum = {0, 0, 0};
    for (int i = 0; i < image->width * image->height; i++)
        sum = vec3_add(sum, vec3_from_float(image->pixels[i]));
    return vec3_scale(sum, 1.0 / (image->width * image->height));
}

Vec3 studio_mean(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    Studio *studio = load(format, arguments, true);
    va_end(arguments);
    assert_string_equal(mistakes.bytes, "");
    Image image = studio_render(studio, 0);
    Vec3 mean = image_mean(&image);
    image_free(&image);
    studio_close(studio);
    return mean;
}

double studio_volume(const char *object, double span) {
    enum { SIDE = 96 };
    const double absorption = 0.1 / span;
    Studio *studio = studio_open("{'image': {'width': %d, 'height': %d, 'filter': 'box'}, 'render': {'spp': "
                                 "1, 'max_bounces': 200, 'roulette': false},"
                                 " 'camera': {'type': 'orthographic', 'position': [%g, %g, %g], 'look_at': "
                                 "[0, 0, 0], 'height': %.17g},"
                                 " 'lights': [{'type': 'environment'}],"
                                 " 'objects': [{'type': 'group', 'material': {'type': 'glass', 'ior': 1, "
                                 "'absorption': %.17g}, 'children': [%s]}]}",
                                 SIDE, SIDE, 3 * span, 2 * span, 4 * span, span, absorption, object);
    Image image = studio_render(studio, 0);
    double chords = 0;
    for (int i = 0; i < SIDE * SIDE; i++) {
        expect_between(image.pixels[i].y, 0.85, 1.0001);
        chords -= log((double)image.pixels[i].y) / absorption;
    }
    image_free(&image);
    studio_close(studio);
    return chords * (span / SIDE) * (span / SIDE);
}
