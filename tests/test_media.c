// Volumes, nested glass, and materials that vary, against closed forms.
#include "support/expect.h"
#include "support/studio.h"

#define SMALL "'image': {'width': 8, 'height': 8, 'filter': 'box'}, "
#define FROM_ABOVE                                                                                           \
    SMALL "'camera': {'type': 'orthographic', 'position': [0, 9, 0], 'look_at': [0, 0, 0], 'height': "       \
          "0.01}, "
#define WHITE_SKY "'lights': [{'type': 'environment'}], "
#define SUN "'lights': [{'type': 'sun', 'direction': [0, -1, 0]}], "
#define LIGHT_TABLE                                                                                          \
    "{'type': 'plane', 'position': [0, -5, 0], 'material': {'type': 'diffuse', 'color': 0, 'emission': 1}}"
#define FLOOR "{'type': 'plane', 'material': {'type': 'diffuse', 'color': 0.5}}"
#define ABSORBING(rate) "'material': {'type': 'volume', 'scattering': 0, 'absorption': " #rate "}"

// What the camera sees of a glowing floor through the objects.
static Vec3 seen_through(const char *objects) {
    return studio_mean(
        "{" FROM_ABOVE "'render': {'spp': 128}, 'lights': [], 'objects': [" LIGHT_TABLE ", %s]}", objects);
}

// How much of the sun reaches a floor below the objects, which the camera does not see.
static double sunlight_under(const char *object) {
    return studio_mean("{" FROM_ABOVE SUN "'render': {'spp': 256, 'max_bounces': 1}, 'objects': [" FLOOR
                       ", {'position': [0, 2, 0], 'visible': {'camera': false}, %s}]}",
                       object)
               .y *
           PI / 0.5;
}

TEST(volumes_follow_beer_and_add_up) {
    expect_near(seen_through("{'type': 'sphere', " ABSORBING(
                                 0.3) "}, {'type': 'cylinder', 'height': 3, " ABSORBING(0.2) "}")
                    .y,
                exp(-1.2), 1e-4);
    expect_near(
        sunlight_under(
            "'type': 'box', 'size': 2, 'material': {'type': 'volume', 'absorption': 0.1, 'scattering': 0.4}"),
        exp(-1), 1e-4);
    expect_near(seen_through("{'type': 'box', 'size': 2, 'material': {'type': 'volume', 'scattering': 0, "
                             "'absorption': 0.5, 'emission': 3}}")
                    .y,
                exp(-1) + 6 * (1 - exp(-1)), 1e-3);
    // Round the camera.
    expect_near(seen_through("{'type': 'box', 'size': 4, 'position': [0, 8, 0], " ABSORBING(0.2) "}").y,
                exp(-0.6), 1e-4);
    expect_near(
        studio_mean("{" FROM_ABOVE "'fog': {'absorption': 0.1}, 'lights': [], 'objects': [" LIGHT_TABLE "]}")
            .y,
        exp(-1.4), 1e-4);
}

#define LAYERED                                                                                              \
    "'type': 'box', 'size': 2, 'material': {'type': 'volume', 'scattering': 0, 'absorption': 1.5, "          \
    "'density': {'type': 'checker', 'size': 1, 'position': [0.5, 0, 0.5], 'colors': [0.2, 0.6]}}"

TEST(a_cloud_absorbs_by_its_integral) {
    expect_near(seen_through("{" LAYERED "}").y, exp(-1.2), 0.01);
    expect_near(sunlight_under(LAYERED), exp(-1.2), 0.012);
}

// A slab of depth 1 and albedo 1, lit and seen straight on, scatters once (1 - e^-2) / (8 pi).
TEST(single_scattering_in_a_slab) {
    static const char *const DENSITIES[] = {"0.5", "{'type': 'checker', 'colors': [0.5, 0.5]}"};
    for (size_t i = 0; i < COUNT_OF(DENSITIES); i++)
        expect_near(studio_mean("{" FROM_ABOVE SUN
                                "'render': {'spp': 256, 'max_bounces': 1}, 'objects': [{'type': 'box', "
                                "'material': {'type': 'volume', 'scattering': 2, 'density': %s}}]}",
                                DENSITIES[i])
                        .y,
                    (1 - exp(-2)) / (8 * PI), 0.001);
}

TEST(white_matter_vanishes_in_a_furnace) {
    static const char *const MATERIALS[] = {
        "'type': 'volume', 'scattering': [1, 2, 4], 'density': {'type': 'noise'}",
        "'type': 'subsurface', 'color': 1, 'radius': 0.4", "'type': 'glass', 'scattering': 1",
        "'type': 'diffuse', 'color': 1, 'bump': {'type': 'noise'}, 'bump_height': 0.1",
        "'type': 'mix', 'materials': [{'color': 1}, {'type': 'metal', 'color': 1}], 'opacity': 0.7"};
    for (size_t i = 0; i < COUNT_OF(MATERIALS); i++)
        expect_vec3(studio_mean("{" SMALL WHITE_SKY
                                "'render': {'max_bounces': 200}, 'camera': {'position': [0, 0, 2.5]}, "
                                "'objects': [{'type': 'sphere', 'material': {%s}}]}",
                                MATERIALS[i]),
                    0.03, vec3_all(1));
}

TEST(a_thick_subsurface_has_its_colour) {
    expect_vec3(studio_mean("{" FROM_ABOVE WHITE_SKY
                            "'objects': [{'type': 'box', 'size': 4, 'material': {'type': 'subsurface', "
                            "'ior': 1, 'color': [0.2, 0.4, 0.6], 'radius': 0.01}}]}"),
                0.04, (Vec3){0.2, 0.4, 0.6});
}

static double reflectance(double a, double b) {
    return (a - b) * (a - b) / ((a + b) * (a + b));
}

// Through a pile of walls, the odds of being reflected add up.
static double through_walls(const double *indices, size_t count) {
    double odds = 0;
    for (size_t i = 1; i < count; i++)
        odds += 1 / (1 - reflectance(indices[i - 1], indices[i])) - 1;
    return 1 / (1 + odds);
}

TEST(nested_glass_has_the_walls_that_it_should) {
#define BLOCK(size, y, more)                                                                                 \
    "{'type': 'box', 'size': " #size ", 'position': [0, " #y ", 0], 'material': {'type': 'glass', " more "}" \
    "}"
    expect_near(seen_through(BLOCK(4, 0, "'ior': 3") ", " BLOCK(1, 0, "'ior': 1.2")).y,
                through_walls((double[]){1, 3, 1.2, 3, 1}, 5), 0.012);
    expect_near(seen_through(BLOCK(4, 0, "'ior': 3") ", " BLOCK(2, 2, "'ior': 2")).y,
                through_walls((double[]){1, 2, 3, 1}, 4), 0.012);
    expect_near(seen_through(BLOCK(4, 0, "'ior': 3, 'priority': 1") ", " BLOCK(1, 0, "'ior': 1.2")).y,
                through_walls((double[]){1, 3, 1}, 3), 0.012);
    // The smaller one takes the place of the larger, and of its tint.
    expect_near(seen_through(BLOCK(4, 0, "'ior': 1, 'absorption': 0.2") ", " BLOCK(1, 0, "'ior': 1")).y,
                exp(-0.6), 1e-4);
}

TEST(see_through_things_cast_pale_shadows) {
    expect_near(sunlight_under("'type': 'sphere', 'material': {'opacity': 0.3}"), 0.49, 1e-4);
    expect_near(sunlight_under("'type': 'quad', 'material': {'type': 'phong', 'transmission': 0.8}"), 0.8,
                1e-4);
    expect_near(sunlight_under("'type': 'box', 'material': {'type': 'glass'}"), 0, 0);
    expect_near(
        sunlight_under("'type': 'box', 'material': {'type': 'glass', 'caustics': false, 'absorption': 0.5}"),
        0.96 * 0.96 * exp(-0.5), 1e-4);
    expect_near(
        sunlight_under(
            "'type': 'quad', 'material': {'thin': true, 'transmission': 1, 'roughness': 0, 'color': 0.5}"),
        0.48, 1e-4);
    expect_near(sunlight_under("'type': 'sphere', 'material': {'type': 'glow', 'color': 0}"), 1, 1e-4);
}

TEST(glows_add_and_backs_can_be_hidden) {
    expect_near(seen_through("{'type': 'sphere', 'material': {'type': 'glow', 'color': 3, 'softness': 0}}").y,
                4, 1e-4);
    expect_near(
        seen_through("{'type': 'sphere', 'position': [0.6, 0, 0], 'material': {'type': 'glow', 'color': 3}}")
            .y,
        1 + 6 * 0.64, 1e-3);
#define BLACK_FRONT "'material': {'type': 'diffuse', 'color': 0, 'backface': false}"
    expect_near(seen_through("{'type': 'quad', " BLACK_FRONT "}").y, 0, 0);
    expect_near(seen_through("{'type': 'quad', 'rotation': [180, 0, 0], " BLACK_FRONT "}").y, 1, 1e-6);
}

TEST(mixtures_blend_and_their_loops_are_refused) {
    expect_near(
        seen_through("{'type': 'quad', 'material': {'type': 'mix', 'amount': 0.25, 'materials': [{'color': "
                     "0, 'ior': 1, 'emission': 4}, {'color': 0, 'ior': 1, 'emission': 8}]}}")
            .y,
        5, 0.01);
    expect_contains(studio_mistakes("{'materials': {'a': {'type': 'mix', 'materials': ['b', {}]}, 'b': "
                                    "{'type': 'mix', 'materials': [{}, 'a']}}}"),
                    "is one of its own materials");
}

TEST(a_normal_map_tilts_the_surface) {
    static const char scene[] =
        "{" FROM_ABOVE "'lights': [{'type': 'sun', 'direction': [%g, -1, 0]}], 'objects': [{'type': 'quad', "
        "'material': {'type': 'diffuse', 'color': 1,"
        " 'normal_map': {'type': 'checker', 'colors': [[0.8, 0.5, 0.9], [0.8, 0.5, 0.9]]}}}]}";
    expect_near(studio_mean(scene, -0.75).y * PI, 1, 1e-3);
    expect_near(studio_mean(scene, 0.75).y * PI, 0.28, 1e-3);
}

// Near the terminator each face of a coarse ball would lie in its neighbour's shadow.
TEST(a_coarse_ball_has_no_jagged_shadow) {
    Studio *studio = studio_open(
        "{'image': {'width': 32, 'height': 32}, 'render': {'spp': 4}, 'camera': {'type': "
        "'orthographic', 'position': [0, 0, 4], 'height': 1.2},"
        " 'lights': [{'type': 'sun', 'direction': [-1, 0, 0]}], 'objects': [{'type': "
        "'polyhedron', 'kind': 'icosahedron', 'radius': 1.15, 'crease_angle': 180, 'rotation': [10, "
        "25, 40], 'material': {'type': 'diffuse', 'color': 1}}]}");
    Image image = studio_render(studio, 0);
    for (int i = 0; i < 32 * 32; i++)
        if (i % 32)
            expect_near(image.pixels[i].y * PI, image.pixels[i - 1].y * PI, 0.1);
    expect_between(image_mean(&image).y * PI, 0.1, 0.2);
    image_free(&image);
    studio_close(studio);
}

TEST(a_catcher_shows_the_share_of_the_light_that_is_blocked) {
    static const char scene[] =
        "{'image': {'width': 8, 'height': 8, 'background': 0.8}, 'camera': {'type': 'orthographic', "
        "'position': [5, 1, 0], 'look_at': [0, 0, 0], 'height': 0.001}, " WHITE_SKY
        "'render': {'spp': 256}, 'objects': [{'type': 'plane', 'material': {'type': 'shadow_catcher'}}, "
        "{'type': 'sphere', 'position': [0, %g, 0]}]}";
    expect_near(studio_mean(scene, 2.0).y, 0.8 * 0.75, 0.005);
    expect_near(studio_mean(scene, -2.0).y, 0.8, 1e-6);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(volumes_follow_beer_and_add_up),
        cmocka_unit_test(a_cloud_absorbs_by_its_integral),
        cmocka_unit_test(single_scattering_in_a_slab),
        cmocka_unit_test(white_matter_vanishes_in_a_furnace),
        cmocka_unit_test(a_thick_subsurface_has_its_colour),
        cmocka_unit_test(nested_glass_has_the_walls_that_it_should),
        cmocka_unit_test(see_through_things_cast_pale_shadows),
        cmocka_unit_test(glows_add_and_backs_can_be_hidden),
        cmocka_unit_test(mixtures_blend_and_their_loops_are_refused),
        cmocka_unit_test(a_normal_map_tilts_the_surface),
        cmocka_unit_test(a_coarse_ball_has_no_jagged_shadow),
        cmocka_unit_test(a_catcher_shows_the_share_of_the_light_that_is_blocked),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
