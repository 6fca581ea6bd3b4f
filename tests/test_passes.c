// The passes against closed forms, and the files that they go to.
#include "image/decode.h"
#include "shot/layers.h"
#include "support/expect.h"
#include "support/program.h"
#include "support/scratch.h"
#include "support/studio.h"

enum { SIDE = 15, MIDDLE = SIDE * SIDE / 2 };

// From 5 m away, the picture is 10 m wide.
#define VIEW                                                                                                 \
    "'timeline': {'fps': 10, 'duration': 1}, 'image': {'width': 15, 'height': 15, 'passes': ['depth', "      \
    "'normal', 'albedo', 'motion', 'id']}, "
#define CAMERA "'camera': {'position': [0, 0, 5], 'look_at': [0, 0, 0], 'fov': 90}, "
#define WALL "'type': 'box', 'name': 'wall', 'size': [6, 6, 0], 'material': {'color': [0.2, 0.4, 0.6]}"

static Passes draw(Studio *studio, Isa isa) {
    Capture capture = {0};
    Passes passes = {0};
    assert_true(capture_update(&capture, &studio->stage, NULL, &(Report){0}));
    assert_true(layers_draw(&passes, studio->stage.root->image.passes, &capture, &studio->stage, 0, NULL, isa,
                            &(Report){0}));
    capture_free(&capture);
    return passes;
}

static Vec3 at(const Passes *passes, Pass pass, int pixel) {
    return vec3_from_float(passes->images[pass].pixels[pixel]);
}

TEST(passes_show_the_first_surface_that_hides_what_is_behind) {
    Studio *studio = studio_open("{" VIEW CAMERA "'fog': {'scattering': 0.1}, 'lights': [{'type': 'area', "
                                 "'position': [0, 0, 2], 'direction': [0, 0, 1]}], "
                                 "'objects': [{'type': 'quad', 'size': 9, 'position': [0, 0, 1], 'rotation': "
                                 "[90, 0, 0], 'material': {'color': 1, 'opacity': 0.25}}, {" WALL "}]}");
    Passes passes = draw(studio, cpu_best_isa()), baseline = draw(studio, ISA_BASELINE);
    for (int pixel = MIDDLE; pixel < MIDDLE + 3; pixel++) {
        expect_near(at(&passes, PASS_DEPTH, pixel).x, 5, 1e-4);
        expect_near(at(&passes, PASS_ID, pixel).x, studio_node(studio, "wall") + 1, 0);
        expect_vec3(at(&passes, PASS_NORMAL, pixel), 1e-5, (Vec3){0, 0, 1});
        expect_vec3(at(&passes, PASS_ALBEDO, pixel), 1e-5, (Vec3){0.4, 0.55, 0.7});
        expect_vec3(at(&passes, PASS_MOTION, pixel), 0, vec3_all(0));
    }
    expect_near(at(&passes, PASS_DEPTH, 0).x, PASS_SKY_DEPTH, 0);
    expect_near(at(&passes, PASS_ID, 0).x, 0, 0);
    for (Pass pass = 0; pass < PASS_COUNT; pass++)
        assert_memory_equal(passes.images[pass].pixels, baseline.images[pass].pixels,
                            sizeof(Float3[SIDE * SIDE]));
    passes_free(&passes);
    passes_free(&baseline);
    studio_close(studio);
}

static void expect_motion(Studio *studio, int pixel, double right, double down) {
    Passes passes = draw(studio, cpu_best_isa());
    expect_vec3(at(&passes, PASS_MOTION, pixel), 1e-3, (Vec3){right, down, 0});
    passes_free(&passes);
    studio_close(studio);
}

// A metre on the wall is 1.5 pixels.
TEST(motion_leads_to_the_next_frame) {
    expect_motion(
        studio_open("{" VIEW CAMERA "'objects': [{" WALL ", 'position': ['=20 * t', '=10 * t', 0]}]}"),
        MIDDLE, 3, -1.5);
    expect_motion(studio_open("{" VIEW CAMERA "'objects': [{" WALL ", 'rotation': [0, 0, '=900 * t']}]}"),
                  MIDDLE + 2, -2, -2);
    expect_motion(studio_open("{" VIEW CAMERA "'objects': [{'type': 'box', 'size': ['=6 + 30 * t', 6, 0]}]}"),
                  MIDDLE + 2, 1, 0);
    expect_motion(studio_open("{" VIEW "'camera': {'position': ['=10 * t', 0, 5], 'look_at': ['=10 * t', 0, "
                              "0], 'fov': 90, 'shutter': 0.5}, 'objects': [{" WALL "}]}"),
                  MIDDLE, -1.5, 0);
    // The sky moves only when the camera turns.
    expect_motion(
        studio_open("{" VIEW "'camera': {'position': [0, 0, 5], 'look_at': ['=10 * t', 0, 0], 'fov': 90}}"),
        MIDDLE, -1.5, 0);
}

static Rgba middle_of(const char *name) {
    Picture picture;
    assert_true(picture_read(scratch_path(name), &picture, &(Error){0}));
    const Rgba pixel = picture_at(&picture, SIDE / 2, SIDE / 2);
    picture_free(&picture);
    return pixel;
}

TEST(each_format_gets_its_passes) {
    studio_close(studio_open("{" VIEW CAMERA "'render': {'spp': 1}, 'objects': [{" WALL
                             ", 'position': ['=-20 * t', 0, 0]}]}"));
    expect_success(program_run("scene.json --frames 0 -o a/still.pfm"));
    expect_near(middle_of("a/still.depth.pfm").g, 5, 1e-4);
    expect_near(middle_of("a/still.motion.pfm").r, -3, 1e-3);
    expect_success(program_run("scene.json --frames 0 -o b/"));
    assert_int_equal(scratch_count("b"), 1 + PASS_COUNT);
    expect_near(middle_of("b/frame_0000.depth.png").g, 10.0 / 15, 1e-4);
    expect_near(middle_of("b/frame_0000.motion.png").r, 0.5 - 1.5 / SIDE, 1e-4);
    expect_near(middle_of("b/frame_0000.normal.png").r, 0.5, 1e-4);
    expect_success(program_run("scene.json --frames 0 -o c/still.exr"));
    assert_int_equal(scratch_count("c"), 1);
    expect_success(
        shell_run("for name in normal.Z albedo.G motion.Y; do grep -qa $name c/still.exr || exit 1; done"));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(passes_show_the_first_surface_that_hides_what_is_behind),
        cmocka_unit_test(motion_leads_to_the_next_frame),
        cmocka_unit_test(each_format_gets_its_passes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
