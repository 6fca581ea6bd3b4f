// The way to a clean picture: adaptive sampling, clamping, the denoisers, and frames that pause.
#include "render/renderer.h"
#include "shot/capture.h"
#include "support/expect.h"
#include "support/studio.h"

#include <string.h>

#define VIEW                                                                                                 \
    "'camera': {'position': ['=t / 4', 2, 5], 'look_at': ['=t / 4', 0.6, 0]}, 'timeline': {'duration': 1}, "
#define STILL_LIFE                                                                                           \
    VIEW "'lights': [{'type': 'environment', 'intensity': 0.3}, {'type': 'area', 'position': [-2, 3, 1], "   \
         "'look_at': [0, 0, 0], 'size': 2, 'intensity': 6}], "                                               \
         "'objects': [{'type': 'quad', 'size': 9, 'material': {'type': 'diffuse', 'color': {'type': "        \
         "'checker', 'size': 1, 'colors': [0.7, 0.3]}}}, "                                                   \
         "{'type': 'quad', 'size': [9, 6], 'rotation': [90, 0, 0], 'position': [0, 0, -1.5]}, {'type': "     \
         "'sphere', 'position': [0, 1, 0]}]"
#define PLAIN "'noise_threshold': 0, 'clamp': 0, "

enum { WIDTH = 48, HEIGHT = 32, PIXELS = WIDTH * HEIGHT };

typedef struct Take {
    Float3 pixels[PIXELS];
    RenderTally tally;
    Error error;
} Take;

// The request brings the frame and any checkpoints.
static Take take_with(const char *scene, const char *render, RenderRequest request, Isa isa, int threads) {
    Studio *studio =
        studio_open("{'image': {'width': %d, 'height': %d}, 'render': {'quality': 'good', %s}, %s}", WIDTH,
                    HEIGHT, render, scene);
    Capture capture = {0};
    Pool *pool = pool_create(threads);
    Renderer *renderer = renderer_create(pool, isa);
    studio_set_frame(studio, request.frame);
    assert_true(capture_update(&capture, &studio->stage, NULL, &(Report){0}));
    request.snapshot = &capture.snapshot;
    request.image = &studio->stage.root->image;
    request.render = &studio->stage.root->render;
    Take result = {0};
    renderer_draw(renderer, &request, &(Image){WIDTH, HEIGHT, result.pixels}, &result.tally, &result.error);
    renderer_destroy(renderer);
    pool_destroy(pool);
    capture_free(&capture);
    studio_close(studio);
    return result;
}

static Take take(const char *scene, const char *render, int frame) {
    const Take result = take_with(scene, render, (RenderRequest){.frame = frame}, cpu_best_isa(), 1);
    assert_string_equal(result.error.message, "");
    return result;
}

static double mean(const Take *a) {
    return image_mean(&(Image){WIDTH, HEIGHT, (Float3 *)a->pixels}).y;
}

// Of the square roots, as the eye would judge.
static double square_error(const Take *a, const Take *b) {
    double sum = 0;
    for (int i = 0; i < PIXELS; i++)
        sum += pow(sqrt((double)a->pixels[i].y) - sqrt((double)b->pixels[i].y), 2);
    return sum / PIXELS;
}

static const Take *reference(void) {
    static Take kept;
    if (!kept.tally.samples)
        kept = take(STILL_LIFE, PLAIN "'denoise': 'none', 'spp': 256, 'seed': 9", 0);
    return &kept;
}

TEST(denoising_cuts_the_error_and_keeps_the_brightness) {
    const Take raw = take(STILL_LIFE, PLAIN "'spp': 8, 'denoise': 'none'", 0),
               clean = take(STILL_LIFE, PLAIN "'spp': 8", 0);
    expect_between(square_error(&clean, reference()) / square_error(&raw, reference()), 0.01, 0.25);
    expect_near(mean(&clean) / mean(reference()), 1, 0.015);
}

TEST(what_has_no_noise_is_left_as_it_is) {
#define POSTER(paint)                                                                                        \
    "'camera': {'type': 'orthographic', 'position': [0, 9, 0], 'look_at': [0, 0, 0], 'height': 1}, "         \
    "'lights': [{'type': 'sun'}], 'objects': [{'type': 'plane', 'material': {'type': 'diffuse', " paint      \
    "}}]"
    static const char *const SCENES[] = {
        POSTER("'color': {'type': 'marble', 'size': 0.2}"),
        POSTER("'color': 0, 'emission': {'type': 'noise', 'octaves': 2, 'colors': [0, 5]}"), "'lights': []"};
    for (size_t i = 0; i < COUNT_OF(SCENES); i++) {
        const Take raw = take(SCENES[i], PLAIN "'denoise': 'none', 'noise_pattern': 'fixed'", 0),
                   clean = take(SCENES[i], PLAIN "'seed': 0", 0);
        expect_between(square_error(&clean, &raw), 0, 1e-5);
    }
}

// A neighbour's share in the wrong place, or in the wrong amount, would be an error that more samples keep.
TEST(outlines_come_out_as_each_filter_draws_them) {
    static const char *const FILTERS[] = {"box", "tent", "gaussian", "blackman_harris"};
    for (size_t i = 0; i < COUNT_OF(FILTERS); i++) {
        Image images[3];
        for (int k = 0; k < 3; k++) {
            Studio *studio = studio_open(
                "{'image': {'width': 24, 'height': 24, 'filter': '%s', 'transparent': %s}, 'render': {%s}, "
                "'camera': {'type': 'orthographic', 'position': [0, 9, 0], 'look_at': [0, 0, 0], 'height': "
                "1.5},"
                "'lights': [{'type': 'sun'}], 'objects': [{'type': 'quad', 'size': [1, 0.07], 'repeat': 5, "
                "'rotation': [0, '=40 * i', 0], 'position': [0, '=i * 1e-4', 0], 'material': {'type': "
                "'diffuse', "
                "'color': 0.3, 'emission': [0.5, 0, 0]}}]}",
                FILTERS[i], i % 2 ? "true" : "false",
                (const char *[]){"'spp': 512", "'spp': 16, 'seed': 1", "'spp': 16, 'denoise': 'builtin'"}[k]);
            images[k] = studio_render(studio, 0);
            studio_close(studio);
        }
        double errors[3] = {0};
        for (int k = 1; k < 3; k++) {
            for (int at = 0; at < 24 * 24; at++) {
                errors[k] += pow(images[k].pixels[at].x - images[0].pixels[at].x, 2);
                if (images[0].alpha)
                    errors[k] += pow(images[k].alpha[at] - images[0].alpha[at], 2);
            }
            expect_near(image_mean(&images[k]).x / image_mean(&images[0]).x, 1, 0.03);
        }
        expect_between(errors[2] / errors[1], 1e-4, 1.0 / 8);
        for (int k = 0; k < 3; k++)
            image_free(&images[k]);
    }
}

TEST(a_background_stays_as_sharp_as_it_is) {
    Image images[2];
    for (int k = 0; k < 2; k++) {
        Studio *studio = studio_open(
            "{'image': {'width': 16, 'height': 16, 'background': {'type': 'checker', 'size': 0.125}}, "
            "'render': {'spp': 4, 'denoise': '%s'}}",
            k ? "builtin" : "none");
        images[k] = studio_render(studio, 0);
        studio_close(studio);
    }
    for (int at = 0; at < 16 * 16; at++)
        expect_near(images[1].pixels[at].y, images[0].pixels[at].y, 1e-6);
    expect_near(fabsf(images[1].pixels[1].y - images[1].pixels[2].y), 0.7, 1e-5);
    image_free(&images[0]);
    image_free(&images[1]);
}

// Each speck covers a five-thousandth of a pixel, so a few samples in the whole picture find one.
TEST(a_lone_glint_is_no_blob) {
    static const char SPECKS[] =
        "'camera': {'type': 'orthographic', 'position': [0, 9, 0], 'look_at': [0, 0, 0], 'height': 32}, "
        "'lights': [], "
        "'objects': [{'type': 'quad', 'size': 0.014, 'repeat': 1024, 'position': ['=i % 32 - 15.5', 0, "
        "'=floor(i / 32) - 15.5'], 'material': {'type': 'diffuse', 'emission': 1e6}}]";
    const Take takes[] = {take(SPECKS, "'spp': 16, 'clamp': 0", 0), take(SPECKS, "'spp': 16", 0)};
    int white[2] = {0, 0};
    for (int i = 0; i < 2 * PIXELS; i++)
        white[i / PIXELS] += takes[i / PIXELS].pixels[i % PIXELS].y > 1;
    assert_in_range(white[0], 5, PIXELS);
    assert_in_range(white[1], 0, white[0] / 3);
}

// Each of these keeps its light in a place of its own in the guides.
TEST(every_kind_of_light_survives_denoising) {
#define BALL(material) "{'type': 'sphere', 'position': [0, 1, 0], 'material': {" material "}}"
    static const struct {
        const char *image, *objects;
    } CASES[] = {
        {"", "{'type': 'plane', 'material': {'type': 'shadow_catcher'}}, " BALL("")},
        {", 'transparent': true", "{'type': 'plane', 'material': {'type': 'shadow_catcher'}}, " BALL("")},
        {", 'background': 0", BALL("'type': 'volume', 'scattering': 0.1")},
        {", 'background': 0", BALL("'type': 'volume', 'scattering': 0, 'emission': 2")},
        {", 'background': 0", BALL("'type': 'volume', 'density': {'type': 'noise'}")},
        {", 'background': 0", BALL("'type': 'metal', 'roughness': 0.14")},
        {", 'background': 0", BALL("'color': 0")},
        {", 'background': 0", BALL("'type': 'diffuse', 'emission': 1e9")},
    };
    for (size_t i = 0; i < COUNT_OF(CASES); i++) {
        Vec2 means[2] = {{0, 0}, {0, 0}};
        for (int k = 0; k < 2; k++) {
            Studio *studio = studio_open(
                "{'image': {'width': 19, 'height': 17%s}, 'render': {'spp': 32, 'denoise': '%s'}, " VIEW
                "'lights': [{'type': 'environment'}, {'type': 'sun', 'angle': 90}], 'objects': [%s]}",
                CASES[i].image, k ? "builtin" : "none", CASES[i].objects);
            Image image = studio_render(studio, 0);
            means[k].x = image_mean(&image).y;
            for (int at = 0; at < 19 * 17; at++)
                means[k].y += image.alpha ? image.alpha[at] : 1;
            image_free(&image);
            studio_close(studio);
        }
        expect_near(means[1].x / means[0].x, 1, 0.06);
        expect_near(means[1].y / means[0].y, 1, 0.03);
    }
}

TEST(any_size_and_any_number_of_samples_can_be_denoised) {
    for (int spp = 1; spp <= 5; spp++) {
        const Vec3 mean = studio_mean(
            "{'image': {'width': %d, 'height': %d}, 'render': {'spp': %d, 'denoise': 'builtin'}, "
            "'camera': {'position': [0, 1, 0], 'look_at': [0, 0, 0]}, 'lights': [{'type': 'environment'}], "
            "'objects': [{'type': 'plane', 'material': {'type': 'diffuse', 'color': 0.5}}]}",
            spp % 2 ? spp : 17, spp % 2 ? 1 : spp, spp);
        expect_near(mean.y, 0.5, 1e-4);
    }
}

TEST(a_fixed_pattern_halves_the_flicker) {
    static const char *const PATTERNS[] = {"'spp': 8", "'spp': 8, 'noise_pattern': 'fresh'"};
    double flicker[2];
    for (int i = 0; i < 2; i++) {
        const Take first = take(STILL_LIFE, PATTERNS[i], 0), second = take(STILL_LIFE, PATTERNS[i], 1);
        flicker[i] = square_error(&first, &second);
    }
    expect_between(flicker[0] / flicker[1], 0.001, 0.5);
}

// In white noise the mean of a block of 16 pixels has a sixteenth of the variance.
TEST(neighbouring_errors_cancel) {
    const Take a = take(STILL_LIFE, PLAIN "'denoise': 'none', 'spp': 1, 'max_bounces': 1", 0),
               b = take(STILL_LIFE, PLAIN "'denoise': 'none', 'spp': 1, 'max_bounces': 1, 'seed': 1", 0);
    double blocks[PIXELS / 16] = {0}, of_pixels = 0, of_blocks = 0;
    for (int i = 0; i < PIXELS; i++) {
        const double error = a.pixels[i].y - b.pixels[i].y;
        blocks[i / WIDTH / 4 * (WIDTH / 4) + i % WIDTH / 4] += error;
        of_pixels += error * error;
    }
    for (size_t i = 0; i < COUNT_OF(blocks); i++)
        of_blocks += blocks[i] * blocks[i];
    expect_between(of_blocks / of_pixels, 0.01, 0.7);
}

// Most pixels see none of these rare bright paths in their first samples.
TEST(adaptive_sampling_saves_samples_without_darkening) {
    const Take some =
        take(STILL_LIFE, "'denoise': 'none', 'clamp': 0, 'spp': 128, 'noise_threshold': 0.02", 0);
    expect_between((double)some.tally.samples / PIXELS, 17, 100);
    expect_between(square_error(&some, reference()), 1e-6, 0.02 * 0.02);
    const Take rare =
        take("'camera': {'type': 'orthographic', 'position': [3, 0.3, 0], 'look_at': [0, 0, 0], 'height': "
             "1e-3}, 'lights': [{'type': 'sun', 'direction': [0, -1, 0], 'angle': 16}],"
             " 'objects': [{'type': 'plane', 'material': {'type': 'diffuse', 'color': 1}}]",
             "'denoise': 'none', 'sampling': 'bsdf', 'spp': 128, 'noise_threshold': 0.3", 0);
    expect_between((double)rare.tally.samples / PIXELS, 17, 127);
    expect_near(mean(&rare) * PI, 1, 0.03);
}

TEST(the_clamp_spares_direct_light) {
#define FURNACE                                                                                              \
    "'camera': {'position': [0, 0, 0.1]}, 'lights': [], 'objects': [{'type': 'sphere', 'material': "         \
    "{'type': 'diffuse', 'color': 0.5, 'emission': 8}}]"
    const Take free = take(FURNACE, "'denoise': 'none', 'spp': 4, 'max_bounces': 2, 'clamp': 0", 0),
               held = take(FURNACE, "'denoise': 'none', 'spp': 4, 'max_bounces': 2, 'clamp': 1e-6", 0);
    expect_near(mean(&free), 14, 0.05);
    expect_near(mean(&held), 12, 0.05);
}

TEST(roughening_lets_a_sharp_sun_through_glass) {
#define PANE                                                                                                 \
    "'camera': {'type': 'orthographic', 'position': [3, 0.3, 0], 'look_at': [0, 0, 0], 'height': 1e-3}, "    \
    "'lights': [{'type': 'sun', 'direction': [0, -1, 0]}],"                                                  \
    " 'objects': [{'type': 'plane', 'material': {'type': 'diffuse', 'color': 0.1}}, {'type': 'box', "        \
    "'size': [50, 0.1, 50], 'position': [0, 1, 0], 'material': {'type': 'glass'}}]"
    const Take sharp = take(PANE, "'denoise': 'none', 'spp': 8, 'clamp': 0", 0),
               rough = take(PANE, "'denoise': 'none', 'spp': 8, 'clamp': 0, 'roughen': 0.4", 0);
    expect_near(mean(&sharp), 0, 1e-4);
    expect_near(mean(&rough) * PI / 0.1, 0.92, 0.12);
}

typedef struct Saves {
    int count;
    Text third;
} Saves;

static void save(void *context, const void *state, size_t size) {
    Saves *saves = context;
    if (++saves->count == 3)
        text_append(&saves->third, state, size);
}

TEST(pauses_threads_and_instruction_sets_leave_no_trace) {
    static const char SETTINGS[] = "'spp': 24, 'max_bounces': 3";
    const Take whole = take(STILL_LIFE, SETTINGS, 0);
    Saves saves = {0};
    const Take paused = take_with(STILL_LIFE, SETTINGS,
                                  (RenderRequest){.checkpoint = save, .context = &saves}, cpu_best_isa(), 1);
    assert_memory_equal(paused.pixels, whole.pixels, sizeof whole.pixels);
    for (Isa isa = ISA_BASELINE; isa <= cpu_best_isa(); isa++) {
        const Take resumed = take_with(
            STILL_LIFE, SETTINGS,
            (RenderRequest){.resumed = saves.third.bytes, .resumed_size = saves.third.length}, isa, 3);
        assert_memory_equal(resumed.pixels, whole.pixels, sizeof whole.pixels);
        assert_in_range(resumed.tally.samples, 1, whole.tally.samples - 1);
    }
    text_free(&saves.third);
}

TEST(a_time_limit_still_samples_every_pixel) {
    const Take hurried = take(STILL_LIFE, "'spp': 1000000, 'time_limit': 1e-9", 0);
    assert_int_equal(hurried.tally.samples, PIXELS);
    expect_near(mean(&hurried) / mean(reference()), 1, 0.1);
}

TEST(open_image_denoise_works_or_says_how_to_get_it) {
#ifdef __SANITIZE_ADDRESS__
    const char *given =
        NULL; // the sanitizers load the system's C++ runtime first, on which the library won't start
#else
    const char *given = getenv("ANIMRENDER_OIDN");
#endif
    char *library = given ? strdup(given) : NULL;
    setenv("ANIMRENDER_OIDN", "/no/such/library.so", 1);
    const Take refused = take_with(STILL_LIFE, "'denoise': 'oidn'", (RenderRequest){0}, cpu_best_isa(), 1);
    expect_contains(refused.error.message, "conda-forge openimagedenoise");
    assert_int_equal(refused.tally.samples, 0);
    if (!library) {
        print_message("Set ANIMRENDER_OIDN to test the library itself.\n");
        return;
    }
    setenv("ANIMRENDER_OIDN", library, 1);
    free(library);
    const Take raw = take(STILL_LIFE, PLAIN "'spp': 4, 'denoise': 'none'", 0),
               clean = take(STILL_LIFE, PLAIN "'spp': 4, 'denoise': 'oidn'", 0);
    expect_between(square_error(&clean, reference()) / square_error(&raw, reference()), 0.01, 0.5);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(denoising_cuts_the_error_and_keeps_the_brightness),
        cmocka_unit_test(what_has_no_noise_is_left_as_it_is),
        cmocka_unit_test(outlines_come_out_as_each_filter_draws_them),
        cmocka_unit_test(a_background_stays_as_sharp_as_it_is),
        cmocka_unit_test(a_lone_glint_is_no_blob),
        cmocka_unit_test(every_kind_of_light_survives_denoising),
        cmocka_unit_test(any_size_and_any_number_of_samples_can_be_denoised),
        cmocka_unit_test(a_fixed_pattern_halves_the_flicker),
        cmocka_unit_test(neighbouring_errors_cancel),
        cmocka_unit_test(adaptive_sampling_saves_samples_without_darkening),
        cmocka_unit_test(the_clamp_spares_direct_light),
        cmocka_unit_test(roughening_lets_a_sharp_sun_through_glass),
        cmocka_unit_test(pauses_threads_and_instruction_sets_leave_no_trace),
        cmocka_unit_test(a_time_limit_still_samples_every_pixel),
        cmocka_unit_test(open_image_denoise_works_or_says_how_to_get_it),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
