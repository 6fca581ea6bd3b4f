#include "studio.h"

#include "expect.h"
#include "render/renderer.h"
#include "scratch.h"
#include "shot/capture.h"

#include <string.h>

static Text mistakes;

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

__attribute__((format(printf, 1, 0))) static Studio *load(const char *format, va_list arguments,
                                                          bool unbiased) {
    Text json = {0};
    text_vprintf(&json, format, arguments);
    for (char *quote = json.bytes; (quote = strchr(quote, '\''));)
        *quote = '"';
    const char *path = scratch_write("scene.json", json.bytes);
    const Override quality = {"studio", "render.quality", "unbiased"};
    const size_t overrides = unbiased && !strstr(json.bytes, "quality");
    text_free(&json);

    Studio *studio = memory_zeroed(1, sizeof *studio);
    Report report = {0};
    if (scene_load(&studio->scene, path, &quality, overrides, &report) &&
        stage_open(&studio->stage, &studio->scene, &report))
        stage_set_time(&studio->stage, 0, &report);
    print_mistakes(&report, &studio->scene);
    return studio;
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

Image studio_render_with(Studio *studio, int frame, Isa isa, int threads) {
    studio_set_frame(studio, frame);
    Pool *pool = pool_create(threads);
    Capture capture = {0};
    Report report = {0};
    capture_update(&capture, &studio->stage, pool, &report);
    print_mistakes(&report, &studio->scene);
    assert_string_equal(mistakes.bytes, "");

    const SceneRoot *root = studio->stage.root;
    Image image = renderer_create_image(&root->image);
    Renderer *renderer = renderer_create(pool, isa);
    RenderTally tally;
    Error error;
    if (!renderer_draw(renderer, &(RenderRequest){&capture.snapshot, &root->image, &root->render, frame},
                       &image, &tally, &error))
        fail_msg("%s", error.message);
    assert_int_equal(tally.dropped_samples, 0);
    renderer_destroy(renderer);
    capture_free(&capture);
    pool_destroy(pool);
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
