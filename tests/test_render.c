// The path tracer against closed forms.
#include "render/filter.h"
#include "render/renderer.h"
#include "shot/capture.h"
#include "support/expect.h"
#include "support/studio.h"

#define SMALL "'image': {'width': 16, 'height': 16, 'filter': 'box'}, "
#define FLOOR "{'type': 'plane', 'material': {'type': 'diffuse', 'color': 0.5}}"
#define GLOW "'material': {'type': 'diffuse', 'color': 0, 'emission': 1}"
// Looks at a speck of the floor about the origin.
#define SPECK                                                                                                \
    SMALL "'camera': {'type': 'orthographic', 'position': [3, 0.3, 0], 'look_at': [0, 0, 0], 'height': "     \
          "1e-4}, "
#define FROM_ABOVE                                                                                           \
    SMALL "'camera': {'type': 'orthographic', 'position': [0, 9, 0], 'look_at': [0, 0, 0], 'height': "       \
          "0.01}, "

// What the floor's radiance says of the light that falls on it.
static double irradiance(const char *objects, const char *lights) {
    return studio_mean("{" SPECK "'objects': [" FLOOR "%s%s], 'lights': [%s]}", *objects ? ", " : "", objects,
                       lights)
               .y *
           PI / 0.5;
}

TEST(a_furnace_sums_its_series) {
    static const char *const ROOMS[] = {"'type': 'box', 'size': 2", "'type': 'sphere', 'scale': [1, -2, 1.5]",
                                        "'type': 'sphere'"};
    for (size_t i = 0; i < COUNT_OF(ROOMS); i++) {
        for (int bounces = 0; bounces < 100; bounces = bounces < 2 ? bounces + 1 : bounces + 60) {
            Vec3 mean = studio_mean(
                "{" SMALL "'render': {'max_bounces': %d}, 'lights': [], 'camera': {'position': [0.1, 0.2, "
                "0], 'look_at': [1, 1, 1]},"
                " 'objects': [{%s, 'material': {'type': 'diffuse', 'color': 0.6, 'emission': 1}}]}",
                bounces, ROOMS[i]);
            expect_near(mean.x, (1 - pow(0.6, bounces + 1)) / 0.4, 0.015);
        }
    }
}

TEST(lights_give_their_irradiance) {
    expect_near(irradiance("", "{'type': 'point', 'position': [0, 4, 3], 'intensity': 100}"), 100 * 0.8 / 25,
                1e-3);
    expect_near(irradiance("", "{'type': 'point', 'position': [0, 4, 3], 'attenuation': [1, 2, 3]}"),
                0.8 / 86, 1e-5);
    expect_near(irradiance("", "{'type': 'sun', 'direction': [0, -3, 4], 'intensity': 5}"), 3, 1e-4);
    expect_near(irradiance("", "{'type': 'sun', 'direction': [0, -3, 4], 'angle': 60, 'intensity': 5}"), 3,
                0.01);
    expect_near(irradiance("", "{'type': 'environment', 'color': 2, 'intensity': 0.25}"), PI / 2, 1e-4);
    expect_near(
        irradiance("",
                   "{'type': 'sun', 'direction': [0, -1, 0]}, {'type': 'point', 'position': [0, 2, 0], "
                   "'intensity': 8},"
                   " {'type': 'point', 'position': [0, 1, 0], 'intensity': 0.1}, {'type': 'environment'}"),
        3.1 + PI, 0.02);
}

TEST(emitters_give_their_form_factors) {
    const double x = 1 / sqrt(5), square = 4 * x * atan(x); // a 2 m square at a height of 2 m
    expect_near(irradiance("{'type': 'quad', 'size': 2, 'position': [0, 2, 0], " GLOW "}", ""), square,
                0.003);
    expect_near(irradiance("{'type': 'box', 'scale': [-2, 1, 2], 'position': [0, 2.5, 0], " GLOW "}", ""),
                square, 0.01);
    expect_near(
        irradiance(
            "{'type': 'quad', 'size': 2, 'position': [0, 2, 0], 'visible': {'shadow': false}, " GLOW "}", ""),
        square, 0.003);
    expect_near(irradiance("{'type': 'sphere', 'position': [0, 4, 3], " GLOW "}", ""), PI * 0.8 / 25, 5e-4);
    // The cone that touches a spheroid has tan^2 = a^2 / (h^2 - b^2).
    const double tangent_squared = 4 / (9 - 0.25);
    expect_near(irradiance("{'type': 'sphere', 'scale': [2, 0.5, 2], 'position': [0, 3, 0], " GLOW "}", ""),
                PI * tangent_squared / (1 + tangent_squared), 0.004);
    expect_near(irradiance("{'type': 'plane', 'position': [0, 3, 0], " GLOW "}", ""), PI, 1e-4);
}

TEST(visibility_is_apart_for_the_camera_and_for_shadows) {
    const char *lights = "{'type': 'sun', 'direction': [0, -1, 0]}, {'type': 'environment'}";
    expect_near(irradiance("{'type': 'sphere', 'visible': {'camera': false}}", lights), 0, 0);
    expect_near(irradiance("{'type': 'sphere', 'visible': false}", lights), 1 + PI, 1e-4);
    expect_near(
        irradiance("{'type': 'sphere', 'position': [0, 1.5, 0], 'visible': {'shadow': false}}", lights),
        1 + PI, 1e-4);
    expect_near(studio_mean("{" FROM_ABOVE
                            "'lights': [], 'objects': [{'type': 'box', 'visible': {'shadow': false}, " GLOW
                            "}]}")
                    .x,
                1, 0);
}

TEST(glass_follows_fresnel_and_beer) {
    const double r = 0.04, kept = exp(-0.7 * 2);
    const char *slab = "{'type': 'box', 'size': [9, 2, 9], 'position': [0, 2, 0], 'material': {'type': "
                       "'glass', 'absorption': [0, 0.7, 0]}}";
    Vec3 through = studio_mean(
        "{" FROM_ABOVE "'render': {'spp': 256}, 'lights': [], 'objects': [%s, {'type': 'plane', " GLOW "}]}",
        slab);
    expect_near(through.x, (1 - r) / (1 + r), 0.002);
    expect_near(through.y, (1 - r) * (1 - r) * kept / (1 - r * r * kept * kept), 0.002);
    // Radiance is n^2 times higher inside.
    expect_near(
        studio_mean(
            "{" SMALL
            "'camera': {'position': [0, 0, 0], 'look_at': [1, 0, 0]}, 'lights': [{'type': 'environment'}],"
            " 'objects': [{'type': 'sphere', 'material': {'type': 'glass', 'ior': 1.33}}]}")
            .x,
        1.33 * 1.33, 0.002);
}

TEST(a_mirror_reflects_its_colour) {
    Vec3 mean =
        studio_mean("{" FROM_ABOVE "'lights': [{'type': 'environment'}], 'objects': [{'type': 'quad', "
                    "'material': {'type': 'metal', 'color': [0.9, 0.5, 0.1]}}]}");
    expect_vec3(mean, 1e-5, (Vec3){0.9, 0.5, 0.1});
}

TEST(mirrored_uneven_and_flat_scales_are_right) {
    expect_near(studio_volume("{'type': 'sphere', 'scale': [-1.5, 0.5, 1], 'rotation': [20, 30, 40]}", 4), PI,
                0.03);
    expect_near(studio_volume("{'type': 'group', 'scale': [1, -2, 0.5], 'children': [{'type': 'box', "
                              "'rotation': [20, 30, 40]}]}",
                              4),
                1, 0.01);
    expect_near(
        studio_mean(
            "{" FROM_ABOVE
            "'lights': [], 'objects': [{'type': 'quad', 'scale': [2, 0, 2], 'rotation': [30, 20, 0], " GLOW
            "}]}")
            .x,
        1, 0);
}

// A convex thing under an even sky shows its albedo exactly; a ray that met its own surface would darken it.
TEST(no_surface_shadows_itself_at_any_size_or_distance) {
    static const char *const SHAPES[] = {"'type': 'sphere'", "'type': 'box', 'size': 2",
                                         "'type': 'quad', 'size': 300", "'type': 'plane'"};
    static const double WORLDS[][3] = {{1, 0, 5}, {1e-5, 0, 5}, {1e6, 0, 5}, {1, 1e6, 5}, {1, 0, 3000}};
    for (size_t i = 0; i < COUNT_OF(SHAPES) * COUNT_OF(WORLDS); i++) {
        const double *world = WORLDS[i / COUNT_OF(SHAPES)], size = world[0], shift = world[1];
        Vec3 mean = studio_mean("{" SMALL "'render': {'spp': 16}, 'lights': [{'type': 'environment'}],"
                                " 'camera': {'type': 'orthographic', 'position': [%g, %g, 0], 'look_at': "
                                "[%g, 0, 0], 'height': %g},"
                                " 'objects': [{%s, 'position': [%g, 0, 0], 'rotation': [31, 47, 12], "
                                "'scale': [%g, %g, %g], 'material': {'type': 'diffuse', 'color': 0.5}}]}",
                                shift, world[2] * size, shift, size, SHAPES[i % COUNT_OF(SHAPES)], shift,
                                size, 0.8 * size, 1.7 * size);
        expect_near(mean.x, 0.5, 1e-6);
    }
}

TEST(smooth_normals_shade_a_flat_face) {
    const char *mesh = "{" FROM_ABOVE "'lights': [{'type': 'sun', 'direction': [0, -1, 0]}], 'objects': "
                       "[{'type': 'mesh', 'scale': [2, 1, 1],"
                       " 'vertices': [[-1, 0, 1], [1, 0, 1], [0, 0, -1]], 'faces': [[0, 1, 2]], 'normals': "
                       "[[1, 1, 0], [1, 1, 0], [1, 1, 0]],"
                       " 'material': {'type': 'diffuse', 'color': 1}}]}";
    expect_near(studio_mean("%s", mesh).x * PI, 2 / sqrt(5),
                1e-4); // stretching x turns the normal to (1, 2, 0)
}

TEST(the_background_is_for_the_camera_alone) {
    const char *scene = "'image': {'width': 4, 'height': 4, 'background': [0.1, 0.2, 0.3]}, 'lights': "
                        "[{'type': 'environment'}],"
                        " 'camera': {'position': [0, 1, 0], 'look_at': [0, 0, 0]}";
    expect_vec3(studio_mean("{%s}", scene), 1e-6, (Vec3){0.1, 0.2, 0.3});
    expect_vec3(studio_mean("{%s, 'objects': [" FLOOR "]}", scene), 1e-6, vec3_all(0.5));
}

TEST(filters_have_their_variance) {
    static const double VARIANCES[] = {[FILTER_BOX] = 1.0 / 12,
                                       [FILTER_TENT] = 1.0 / 6,
                                       [FILTER_GAUSSIAN] = 0.25 * 0.97334,
                                       [FILTER_BLACKMAN_HARRIS] = 0.17266};
    for (Filter filter = FILTER_BOX; filter <= FILTER_BLACKMAN_HARRIS; filter++) {
        FilterTable table;
        filter_tabulate(filter, &table);
        double variance = 0;
        for (int i = 0; i < FILTER_STEPS; i++) {
            double a = table.offsets[i], b = table.offsets[i + 1];
            variance += (a * a + a * b + b * b) / 3 / FILTER_STEPS;
        }
        expect_near(variance, VARIANCES[filter], 0.03 * VARIANCES[filter]);
    }
    // A tent 1 pixel from the middle of a pixel, cut half a pixel away, keeps an eighth of its weight.
    Studio *studio = studio_open(
        "{'image': {'width': 2, 'height': 1, 'filter': 'tent'}, 'render': {'spp': 1024}, 'lights': [],"
        " 'camera': {'type': 'orthographic', 'position': [0, 0, 9], 'look_at': [0, 0, 0], 'height': 1},"
        " 'objects': [{'type': 'box', 'size': 8, 'position': [4, 0, 0], " GLOW "}]}");
    Image image = studio_render(studio, 0);
    expect_near(image.pixels[0].x, 0.125, 0.003);
    expect_near(image.pixels[1].x, 0.875, 0.003);
    image_free(&image);
    studio_close(studio);
}

TEST(samples_that_overflow_are_dropped_and_counted) {
    Studio *studio = studio_open("{" SPECK "'render': {'spp': 4}, 'objects': [" FLOOR "],"
                                 " 'lights': [{'type': 'point', 'position': [0, 1, 0], 'intensity': 1e12, "
                                 "'attenuation': [1e-30, 0, 0]}]}");
    Capture capture = {0};
    assert_true(capture_update(&capture, &studio->stage, NULL, &(Report){0}));
    Renderer *renderer = renderer_create(NULL, cpu_best_isa());
    Image image = image_create(16, 16);
    const SceneRoot *root = studio->stage.root;
    RenderTally tally;
    assert_true(renderer_draw(renderer, &(RenderRequest){&capture.snapshot, &root->image, &root->render},
                              &image, &tally, &(Error){0}));
    assert_int_equal(tally.dropped_samples, 16 * 16 * 4);
    expect_vec3(image_mean(&image), 0, vec3_all(0));
    image_free(&image);
    renderer_destroy(renderer);
    capture_free(&capture);
    studio_close(studio);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_furnace_sums_its_series),
        cmocka_unit_test(lights_give_their_irradiance),
        cmocka_unit_test(emitters_give_their_form_factors),
        cmocka_unit_test(visibility_is_apart_for_the_camera_and_for_shadows),
        cmocka_unit_test(glass_follows_fresnel_and_beer),
        cmocka_unit_test(a_mirror_reflects_its_colour),
        cmocka_unit_test(mirrored_uneven_and_flat_scales_are_right),
        cmocka_unit_test(no_surface_shadows_itself_at_any_size_or_distance),
        cmocka_unit_test(smooth_normals_shade_a_flat_face),
        cmocka_unit_test(the_background_is_for_the_camera_alone),
        cmocka_unit_test(filters_have_their_variance),
        cmocka_unit_test(samples_that_overflow_are_dropped_and_counted),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
