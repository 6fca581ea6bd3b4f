// Rooms that the sky lights through an opening. With "sampling": "bsdf" no portal is used, which gives the
// answer by another way.
#include "support/expect.h"
#include "support/studio.h"

#include <stdio.h>

enum { SIDE = 32 };

// It is 2 m high and turned, with a square hole of 0.8 m in the middle of its roof.
#define ROOM(paint)                                                                                          \
    "{'type': 'group', 'rotation': [0, 25, 0], 'material': {'type': 'diffuse', 'color': " paint              \
    "}, 'children': ["                                                                                       \
    "{'type': 'quad', 'size': 3.5, 'material': {'type': 'diffuse', 'color': 0.5}},"                          \
    "{'type': 'group', 'repeat': 4, 'rotation': [0, '=90 * i', 0], 'children': ["                            \
    "{'type': 'quad', 'size': [3.5, 2], 'position': [0, 1, 1.75], 'rotation': [90, 0, 0]},"                  \
    "{'type': 'quad', 'size': [2.15, 1.35], 'position': [0.675, 2, 1.075]}]}]}"
#define VIEW "'camera': {'position': [1, 1.5, 1], 'look_at': [-1, 0, -1]}"

static Image draw(const char *scene, const char *render, const char *image, Isa isa, int threads) {
    Studio *studio =
        studio_open("{'image': {'width': %d, 'height': %d%s}, 'render': {'max_bounces': 4, %s}, %s}", SIDE,
                    SIDE, image, render, scene);
    const Image picture = studio_render_with(studio, 0, isa, threads);
    studio_close(studio);
    return picture;
}

// Gives the variance of a pixel, from two seeds.
static double mean_of(const char *scene, const char *sampling, double *variance) {
    Image images[2];
    for (int seed = 0; seed < 2; seed++) {
        char render[64];
        snprintf(render, sizeof render, "'spp': 256, 'sampling': '%s', 'seed': %d", sampling, seed);
        images[seed] = draw(scene, render, "", cpu_best_isa(), 1);
    }
    *variance = 0;
    for (int i = 0; i < SIDE * SIDE; i++)
        *variance += pow(images[0].pixels[i].y - images[1].pixels[i].y, 2) / (2 * SIDE * SIDE);
    const double mean = (image_mean(&images[0]).y + image_mean(&images[1]).y) / 2;
    image_free(&images[0]);
    image_free(&images[1]);
    return mean;
}

TEST(a_skylight_gives_the_same_light_with_less_noise) {
    static const char *const SCENES[] = {
        VIEW ", 'lights': [{'type': 'environment'}], 'objects': [" ROOM("0.7") "]",
        VIEW ", 'lights': [{'type': 'sky', 'sun_size': 90, 'sun_intensity': 0.1, 'elevation': 50}], "
             "'objects': [" ROOM("0.7") "]",
        VIEW ", 'lights': [{'type': 'environment'}], 'objects': [" ROOM(
            "0.7") ", {'type': 'sphere', 'radius': 0.6, "
                   "'material': {'type': 'volume'}}, {'type': 'quad', 'position': [0, 2.01, 0], 'material': "
                   "{'transmission': 1, "
                   "'thin': true, 'roughness': 0, 'color': 0.7}}]",
        VIEW ", 'lights': [{'type': 'environment'}], 'objects': [" ROOM(
            "0.7") ", {'type': 'box', 'size': [1, 0.02, 1], "
                   "'position': [0, 2.02, 0], 'material': {'type': 'glass'}}, {'type': 'sphere', 'material': "
                   "{'roughness': 0.1}}]"};
    for (size_t i = 0; i < COUNT_OF(SCENES); i++) {
        double plain_variance, variance;
        const double plain = mean_of(SCENES[i], "bsdf", &plain_variance),
                     mean = mean_of(SCENES[i], "mis", &variance);
        expect_near(mean, plain, 4 * sqrt(plain_variance / (2 * SIDE * SIDE)));
        expect_between(variance / plain_variance, 1e-4, 0.5);
    }
}

TEST(threads_instruction_sets_and_crops_find_the_same_portal) {
    static const char SCENE[] = VIEW ", 'lights': [{'type': 'environment'}], 'objects': [" ROOM("0.7") "]";
    Image whole = draw(SCENE, "'spp': 256", "", cpu_best_isa(), 1);
    for (Isa isa = ISA_BASELINE; isa <= cpu_best_isa(); isa++) {
        Image row = draw(SCENE, "'spp': 256", ", 'crop': [0, 20, 32, 1]", isa, 3);
        assert_memory_equal(row.pixels, whole.pixels + 20 * SIDE, SIDE * sizeof *row.pixels);
        image_free(&row);
    }
    image_free(&whole);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_skylight_gives_the_same_light_with_less_noise),
        cmocka_unit_test(threads_instruction_sets_and_crops_find_the_same_portal),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
