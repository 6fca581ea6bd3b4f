// The error and flicker of denoised frames. By default it takes every frame that the gallery shows.
//   bench_denoise [SCENE#FRAME ...]
// No converged picture is needed: with two independent renders A and B, the mean of (X - A)(X - B) is X's own
// squared error. Pixels are compared as sqrt(c / (1 + c)), which is near to how they are shown.
#include "base/file.h"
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

// A scene that is posed once and drawn with many settings.
typedef struct Sitting {
    Pool *pool;
    Scene scene;
    Stage stage;
    Capture capture;
    Report report;
    int frame;
} Sitting;

// `camera` is a position for it, or NULL.
static bool sitting_open(Sitting *sitting, const char *path, const char *camera) {
    const Override overrides[] = {{"bench", "image.width", "320"},
                                  {"bench", "image.height", "180"},
                                  {"bench", "timeline.duration", "10"},
                                  {"bench", "camera.position", camera}};
    return scene_load(&sitting->scene, path, overrides, camera ? 4 : 2, &sitting->report) &&
           stage_open(&sitting->stage, &sitting->scene, &sitting->report);
}

static bool sitting_pose(Sitting *sitting, int frame) {
    sitting->frame = frame;
    return stage_set_time(&sitting->stage, scene_time(&sitting->scene, frame), &sitting->report) &&
           capture_update(&sitting->capture, &sitting->stage, sitting->pool, &sitting->report);
}

static void sitting_close(Sitting *sitting) {
    Text mistakes = {0};
    report_print(&sitting->report, &sitting->scene.document, &mistakes);
    fputs(text_string(&mistakes), stderr);
    text_free(&mistakes);
    report_free(&sitting->report);
    capture_free(&sitting->capture);
    stage_close(&sitting->stage);
    scene_free(&sitting->scene);
}

typedef struct Recipe {
    int seed, spp;
    Denoiser denoise;
    NoisePattern pattern;
} Recipe;

static bool draw(Sitting *sitting, Recipe recipe, Take *take) {
    const SceneRoot *root = sitting->stage.root;
    RenderSettings render = root->render;
    render.seed = recipe.seed, render.spp = recipe.spp, render.noise_threshold = 0;
    render.denoise = (int)recipe.denoise, render.noise_pattern = (int)recipe.pattern;
    Renderer *renderer = renderer_create(sitting->pool, cpu_best_isa());
    Image image = renderer_create_image(&root->image);
    RenderTally tally;
    Error error;
    const double start = workload_cpu_seconds();
    const bool sound = renderer_draw(
        renderer, &(RenderRequest){&sitting->capture.snapshot, &root->image, &render, sitting->frame}, &image,
        &tally, &error);
    take->seconds = workload_cpu_seconds() - start;
    for (size_t i = 0; i < VALUES; i++) {
        const double value = scalar_max(vec3_axis(vec3_from_float(image.pixels[i / 3]), (int)(i % 3)), 0);
        take->shown[i] = (float)sqrt(value / (1 + value));
    }
    if (!sound)
        report_error(&sitting->report, &error);
    image_free(&image);
    renderer_destroy(renderer);
    return sound;
}

static double error_of(const Take *x, const Take *a, const Take *b) {
    double sum = 0;
    for (size_t i = 0; i < VALUES; i++)
        sum += (double)(x->shown[i] - a->shown[i]) * (x->shown[i] - b->shown[i]);
    return sum / VALUES;
}

// The subject is a path, perhaps with "#FRAME" and anything else after it.
static bool compare(const char *subject, Pool *pool, Take takes[3]) {
    char path[256];
    const int length = (int)strcspn(subject, "#"),
              frame = subject[length] ? (int)strtol(subject + length + 1, NULL, 10) : 0;
    snprintf(path, sizeof path, "%.*s", length, subject);
    Sitting sitting = {pool};
    bool sound = sitting_open(&sitting, path, NULL) && sitting_pose(&sitting, frame) &&
                 draw(&sitting, (Recipe){1, 128}, &takes[0]) && draw(&sitting, (Recipe){2, 128}, &takes[1]);
    const double raw = error_of(&takes[0], &takes[1], &takes[1]) / 2;
    printf("%-28s %3d", path, frame);
    for (Denoiser denoise = DENOISE_BUILTIN;
         sound && denoise <= (getenv("ANIMRENDER_OIDN") ? DENOISE_OIDN : DENOISE_BUILTIN); denoise++) {
        sound = draw(&sitting, (Recipe){3, 16, denoise}, &takes[2]);
        printf("  %s: error %.2f, time %.2f", denoise == DENOISE_OIDN ? "oidn" : "builtin",
               error_of(&takes[2], &takes[0], &takes[1]) / raw, takes[2].seconds / takes[0].seconds);
    }
    puts("");
    fflush(stdout);
    sitting_close(&sitting);
    return sound;
}

// Its links name the frames.
static bool compare_gallery(Pool *pool, Take takes[3]) {
    Text page = {0};
    Error error;
    bool sound = file_read("docs/gallery.md", 1 << 20, &page, &error);
    if (!sound)
        fprintf(stderr, "%s\n", error.message);
    for (const char *at = text_string(&page); sound && (at = strstr(at, "scenes/")); at++)
        if (at[strcspn(at, "#) \n")] == '#')
            sound = compare(at, pool, takes);
    text_free(&page);
    return sound;
}

// The second difference over three frames leaves out the picture's own steady change.
static bool measure_flicker(Pool *pool, Take takes[3]) {
    double flicker[2] = {0, 0};
    Sitting sitting = {pool};
    bool sound = sitting_open(&sitting, "scenes/cornell.json", "[\"=0.15 * t\", 1, 3.9]");
    for (NoisePattern pattern = NOISE_FIXED; pattern <= NOISE_FRESH; pattern++) {
        for (int frame = 0; sound && frame < 3; frame++)
            sound = sitting_pose(&sitting, frame) &&
                    draw(&sitting, (Recipe){0, 16, DENOISE_BUILTIN, pattern}, &takes[frame]);
        for (size_t i = 0; i < VALUES; i++) {
            const double bend = takes[0].shown[i] - 2 * takes[1].shown[i] + takes[2].shown[i];
            flicker[pattern] += bend * bend;
        }
    }
    if (sound)
        printf("Flicker on a slow camera move, with the fixed pattern over fresh noise: %.2f\n",
               flicker[NOISE_FIXED] / flicker[NOISE_FRESH]);
    sitting_close(&sitting);
    return sound;
}

int main(int count, char **arguments) {
    Pool *pool = pool_create(cpu_thread_count());
    Take *takes = memory_zeroed(3, sizeof *takes);
    puts("16 samples denoised, over 128 samples raw:");
    bool sound = count > 1 || compare_gallery(pool, takes);
    for (int i = 1; sound && i < count; i++)
        sound = compare(arguments[i], pool, takes);
    sound = sound && measure_flicker(pool, takes);
    free(takes);
    pool_destroy(pool);
    return !sound;
}
