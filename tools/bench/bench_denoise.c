// The error and flicker of denoised frames, on the example scenes.
//   bench_denoise [SCENE:FRAME ...]
// No converged picture is needed: with two independent renders A and B, the mean of (X - A)(X - B) is X's own
// squared error. Pixels are compared as sqrt(c / (1 + c)), which is near to how they are shown.
#include "render/renderer.h"
#include "shot/capture.h"
#include "workload.h"

#include <stdio.h>
#include <string.h>

enum { WIDTH = 320, HEIGHT = 180, VALUES = 3 * WIDTH * HEIGHT };

typedef struct Take {
    float shown[VALUES];
    double seconds;
} Take;

typedef struct Recipe {
    int frame, seed;
    const char *spp, *denoise, *pattern;
} Recipe;

static bool draw(Stage *stage, int frame, Pool *pool, Take *take, Report *report) {
    Capture capture = {0};
    Renderer *renderer = renderer_create(pool, cpu_best_isa());
    Image image = image_create(WIDTH, HEIGHT);
    RenderTally tally;
    Error error = {0};
    bool sound = stage_set_time(stage, scene_time(stage->scene, frame), report) &&
                 capture_update(&capture, stage, pool, report);
    const double start = workload_cpu_seconds();
    sound = sound && renderer_draw(renderer,
                                   &(RenderRequest){&capture.snapshot, &stage->root->image,
                                                    &stage->root->render, frame},
                                   &image, &tally, &error);
    take->seconds = workload_cpu_seconds() - start;
    for (size_t i = 0; i < VALUES; i++) {
        const double value = scalar_max(vec3_axis(vec3_from_float(image.pixels[i / 3]), (int)(i % 3)), 0);
        take->shown[i] = (float)sqrt(value / (1 + value));
    }
    if (error.kind != ERROR_NONE)
        report_error(report, &error);
    image_free(&image);
    renderer_destroy(renderer);
    capture_free(&capture);
    return sound;
}

// `camera` is a position for it, or NULL.
static bool render(const char *path, Recipe recipe, const char *camera, Pool *pool, Take *take) {
    char seed[16];
    snprintf(seed, sizeof seed, "%d", recipe.seed);
    const Override overrides[] = {{"bench", "image.width", "320"},
                                  {"bench", "image.height", "180"},
                                  {"bench", "render.noise_threshold", "0"},
                                  {"bench", "render.spp", recipe.spp},
                                  {"bench", "render.denoise", recipe.denoise},
                                  {"bench", "render.noise_pattern", recipe.pattern},
                                  {"bench", "render.seed", seed},
                                  {"bench", "timeline.duration", "10"},
                                  {"bench", "camera.position", camera}};
    Scene scene = {0};
    Stage stage = {0};
    Report report = {0};
    const bool sound = scene_load(&scene, path, overrides, COUNT_OF(overrides) - (camera ? 0 : 2), &report) &&
                       stage_open(&stage, &scene, &report) && draw(&stage, recipe.frame, pool, take, &report);
    Text mistakes = {0};
    report_print(&report, &scene.document, &mistakes);
    fputs(text_string(&mistakes), stderr);
    text_free(&mistakes);
    report_free(&report);
    stage_close(&stage);
    scene_free(&scene);
    return sound;
}

static double error_of(const Take *x, const Take *a, const Take *b) {
    double sum = 0;
    for (size_t i = 0; i < VALUES; i++)
        sum += (double)(x->shown[i] - a->shown[i]) * (x->shown[i] - b->shown[i]);
    return sum / VALUES;
}

static bool compare(const char *subject, Pool *pool, Take takes[3]) {
    char path[256];
    const char *colon = strrchr(subject, ':');
    const int frame = colon ? (int)strtol(colon + 1, NULL, 10) : 0;
    snprintf(path, sizeof path, "%.*s", colon ? (int)(colon - subject) : (int)strlen(subject), subject);
    if (!render(path, (Recipe){frame, 1, "128", "none", "fixed"}, NULL, pool, &takes[0]) ||
        !render(path, (Recipe){frame, 2, "128", "none", "fixed"}, NULL, pool, &takes[1]))
        return false;
    const double raw = error_of(&takes[0], &takes[1], &takes[1]) / 2;
    printf("%-28s", subject);
    for (int i = 0; i < (getenv("ANIMRENDER_OIDN") ? 2 : 1); i++) {
        if (!render(path, (Recipe){frame, 3, "16", i ? "oidn" : "builtin", "fixed"}, NULL, pool, &takes[2]))
            return false;
        printf("  %s: error %.2f, time %.2f", i ? "oidn" : "builtin",
               error_of(&takes[2], &takes[0], &takes[1]) / raw, takes[2].seconds / takes[0].seconds);
    }
    puts("");
    return true;
}

// The second difference over three frames leaves out the picture's own steady change.
static bool measure_flicker(Pool *pool, Take takes[3]) {
    double flicker[2] = {0, 0};
    for (int fresh = 0; fresh < 2; fresh++) {
        for (int frame = 0; frame < 3; frame++)
            if (!render("scenes/cornell.json", (Recipe){frame, 0, "16", "builtin", fresh ? "fresh" : "fixed"},
                        "[\"=0.15 * t\", 1, 3.9]", pool, &takes[frame]))
                return false;
        for (size_t i = 0; i < VALUES; i++) {
            const double bend = takes[0].shown[i] - 2 * takes[1].shown[i] + takes[2].shown[i];
            flicker[fresh] += bend * bend;
        }
    }
    printf("Flicker on a slow camera move, with the fixed pattern over fresh noise: %.2f\n",
           flicker[0] / flicker[1]);
    return true;
}

int main(int count, char **arguments) {
    static const char *const USUAL[] = {"scenes/cornell.json", "scenes/demo.json:10", "scenes/quadrics.json",
                                        "scenes/materials.json", "scenes/daylight.json:58"};
    Pool *pool = pool_create(cpu_thread_count());
    Take *takes = memory_zeroed(3, sizeof *takes);
    puts("16 samples denoised, over 128 samples raw:");
    bool sound = true;
    for (int i = 0; sound && i < (count > 1 ? count - 1 : (int)COUNT_OF(USUAL)); i++)
        sound = compare(count > 1 ? arguments[i + 1] : USUAL[i], pool, takes);
    sound = sound && measure_flicker(pool, takes);
    free(takes);
    pool_destroy(pool);
    return !sound;
}
