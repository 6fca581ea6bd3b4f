// Motion blur against closed forms, and against the mean of many sharp frames.
#include "shot/capture.h"
#include "shot/linger.h"
#include "support/expect.h"
#include "support/program.h"
#include "support/scratch.h"
#include "support/studio.h"

enum { WIDTH = 32 };

// A row of pixels from x = -2 to 2. The shutter is open from 0 to 1 s.
#define STRIP(spp)                                                                                           \
    "'timeline': {'fps': 1, 'duration': 1}, 'image': {'width': 32, 'height': 1, 'filter': 'box'}, "          \
    "'render': {'spp': " #spp ", 'max_bounces': 1}, "
#define LENS "'type': 'orthographic', 'height': 0.125, 'shutter': 1"
#define FRONT "'camera': {" LENS ", 'position': [0, 0, 5], 'look_at': [0, 0, 0]}, "
#define GLOW "'material': {'type': 'diffuse', 'color': 0, 'emission': 1}"
#define BAR "'type': 'box', 'size': [0.5, 8, 0.001], " GLOW
#define KEYS(from, to) "{'keys': [{'t': 0, 'value': " from "}, {'t': 1, 'value': " to "}]}"

typedef double Profile(double x);

static void expect_profile(Studio *studio, Profile *profile, double within) {
    Image image = studio_render(studio, 0);
    for (int i = 0; i < WIDTH; i++) {
        double mean = 0;
        for (int k = 0; k < 16; k++)
            mean += profile((i + (k + 0.5) / 16) * 4 / WIDTH - 2) / 16;
        expect_near(image.pixels[i].y, mean, within);
    }
    image_free(&image);
    studio_close(studio);
}

static Studio *strip_of(const char *object) {
    return studio_open("{" STRIP(1024) FRONT "'lights': [], 'objects': [{%s}]}", object);
}

// Of a bar 0.5 wide whose middle goes from -1 to 1.
static double streak(double x) {
    return scalar_clamp(1.25 - fabs(x), 0, 0.5) / 2;
}

TEST(objects_vertices_and_the_camera_leave_the_same_streak) {
    expect_profile(strip_of(BAR ", 'position': " KEYS("[-1, 0, 0]", "[1, 0, 0]")), streak, 0.02);
    expect_profile(
        strip_of("'type': 'extrude', 'height': 8, " GLOW
                 ", 'profile': {'type': 'rectangle', 'size': [0.5, 0.1], 'center': ['=2 * t - 1', 0]}"),
        streak, 0.02);
    expect_profile(studio_open("{" STRIP(1024) "'camera': {" LENS
                                               ", 'position': ['=2 * t - 1', 0, 5], 'look_at': ['=2 * t - "
                                               "1', 0, 0]}, 'lights': [], 'objects': [{" BAR "}]}"),
                   streak, 0.02);
}

// The middle is at 2 t^2 - 1.
static double quickening_streak(double x) {
    return sqrt(scalar_clamp((x + 1.25) / 2, 0, 1)) - sqrt(scalar_clamp((x + 0.75) / 2, 0, 1));
}

TEST(a_streak_is_brightest_where_the_motion_is_slow) {
    expect_profile(strip_of(BAR ", 'position': ['=2 * t * t - 1', 0, 0]"), quickening_streak, 0.03);
    expect_profile(
        strip_of("'type': 'extrude', 'height': 8, " GLOW
                 ", 'profile': {'type': 'rectangle', 'size': [0.5, 0.1], 'center': ['=2 * t * t - 1', 0]}"),
        quickening_streak, 0.04);
}

// Of anything whose half width goes from 0.5 to 1.5.
static double swelling(double x) {
    return scalar_clamp(1.5 - fabs(x), 0, 1);
}

TEST(keyed_shapes_are_blurred) {
    expect_profile(strip_of("'type': 'box', 'size': ['=1 + 2 * t', 8, 1], " GLOW), swelling, 0.02);
    expect_profile(strip_of("'type': 'sphere', 'radius': '=0.5 + t', " GLOW), swelling, 0.02);
    expect_profile(strip_of("'type': 'cylinder', 'radius': '=0.5 + t', " GLOW), swelling, 0.02);
    expect_profile(strip_of("'type': 'union', " GLOW ", 'children': [{'type': 'box', 'size': ['=1 + 2 * t', "
                            "8, 1]}, {'type': 'sphere', 'radius': 0.1}]"),
                   swelling, 0.02);
}

// The view narrows from 4 m to 1 m about a bar 0.5 m wide.
static double zoom(double x) {
    return scalar_clamp((1 / fabs(x) - 1) / 3, 0, 1);
}

TEST(a_zoom_is_blurred) {
    expect_profile(
        studio_open("{" STRIP(
            1024) "'camera': {'type': 'orthographic', 'shutter': 1, 'height': '=(4 - 3 * t) / 32', "
                  "'position': [0, 0, 5], 'look_at': [0, 0, 0]}, 'lights': [], 'objects': [{" BAR "}]}"),
        zoom, 0.02);
}

// A blade 0.2 wide that reaches past the picture.
static double fan(double x) {
    return fabs(x) < 0.1 ? 1 : 2 * asin(0.1 / hypot(x, 0.036)) / PI;
}

TEST(whole_turns_in_one_shutter_make_an_even_disc) {
    for (int turns = 1; turns <= 8; turns *= 8)
        expect_profile(studio_open("{" STRIP(2048) FRONT
                                   "'lights': [], 'objects': [{'type': 'box', 'size': [5, 0.2, 0.01], " GLOW
                                   ", 'rotation': [0, 0, '=%d * 360 * t']}]}",
                                   turns),
                       fan, 0.04);
}

static double resting(double x) {
    return fabs(x + 1) < 0.25;
}

#define STEP(at, from, to)                                                                                   \
    "{'keys': [{'t': 0, 'value': " from "}, {'t': " at ", 'value': " to "}], 'interpolation': 'step'}"

TEST(steps_and_cuts_leave_no_trace) {
    static const char *const OBJECTS[] = {
        BAR ", 'position': " STEP("1", "[-1, 0, 0]", "[1, 0, 0]"),
        BAR ", 'position': " STEP("0.01", "[-1, 0, 0]", "[1, 0, 0]"),
        BAR ", 'position': ['=floor(t + 0.6) - 1', 0, 0]",
        BAR ", 'position': [-1, 0, 0], 'rotation': " STEP("0.5", "[0, 0, 0]", "[0, 0, 90]"),
        BAR ", 'position': [-1, 0, 0], 'visible': " STEP("0.5", "true", "false"),
        "'type': 'box', 'position': [-1, 0, 0], " GLOW ", 'size': " STEP("0.7", "0.5", "2"),
        "'type': 'cylinder', 'position': [-1, 0, 0], " GLOW ", 'radius': " STEP("0.7", "0.25", "2"),
    };
    for (size_t i = 0; i < COUNT_OF(OBJECTS); i++)
        expect_profile(studio_open("{" STRIP(64) FRONT "'lights': [], 'objects': [{%s}]}", OBJECTS[i]),
                       resting, 1e-6);
    expect_profile(
        studio_open("{" STRIP(64) "'lights': [], 'objects': [{" BAR
                                  "}], 'cuts': [{'t': 0, 'camera': 'a'}, {'t': 0.5, 'camera': 'b'}], "
                                  "'cameras': [{'name': 'a', " LENS
                                  ", 'position': [1, 0, 5], 'look_at': [1, 0, 0]}, "
                                  "{'name': 'b', " LENS ", 'position': [-1, 0, 5], 'look_at': [-1, 0, 0]}]}"),
        resting, 1e-6);
    // The motion before a jump carries on.
    expect_profile(strip_of(BAR ", 'position': ['=2 * t - 1 - 3 * floor(t + 0.4)', 0, 0]"), streak, 0.02);
}

// A floor seen from above, under things that move.
static Studio *floor_under(const char *lights, const char *objects, int fps, int spp) {
    return studio_open("{'timeline': {'fps': %d, 'duration': 1}, 'image': {'width': 6, 'height': 1, "
                       "'filter': 'box'}, 'render': {'spp': %d, 'max_bounces': 1}, "
                       "'camera': {'type': 'orthographic', 'height': 0.5, 'shutter': %d, 'position': [0, "
                       "0.1, 0], 'look_at': [0, 0, 0]}, "
                       "'lights': [%s], 'objects': [{'type': 'plane', 'material': {'type': 'diffuse'}}%s]}",
                       fps, spp, fps == 1, lights, objects);
}

TEST(moving_lights_give_the_mean_of_their_sharp_frames) {
    enum { FRAMES = 16 };
#define ACROSS "['=3 * t - 1.5', 1, 0]"
    static const char *const CASES[][2] = {
        {"{'type': 'point', 'position': " ACROSS "}", ""},
        {"{'type': 'spot', 'position': [0, 1, 0], 'look_at': ['=3 * t - 1.5', 0, 0], 'angle': 60, "
         "'softness': 1}",
         ""},
        {"{'type': 'area', 'position': " ACROSS "}", ""},
        {"{'type': 'sun', 'direction': ['=3 * t', -1, 0]}", ""},
        {"{'type': 'sun', 'direction': ['=3 * t', -1, 0], 'angle': 20}", ""},
        {"", ", {'type': 'sphere', 'radius': 0.3, " GLOW ", 'position': " ACROSS "}"},
        {"", ", {'type': 'sphere', 'radius': '=0.1 + 0.6 * t', " GLOW ", 'position': [0, 1, 0]}"},
        {"", ", {'type': 'quad', 'size': ['=3 * t', 1], " GLOW ", 'position': [0, 1, 0]}"},
        {"", ", {'type': 'disk', 'radius': '=0.5 + t', " GLOW ", 'position': [0, 1, 0]}"},
    };
    for (size_t i = 0; i < COUNT_OF(CASES); i++) {
        Studio *blurred = floor_under(CASES[i][0], CASES[i][1], 1, 4096),
               *sharp = floor_under(CASES[i][0], CASES[i][1], 2 * FRAMES, 64);
        double mean[6] = {0};
        for (int frame = 1; frame < 2 * FRAMES; frame += 2) {
            Image image = studio_render(sharp, frame);
            for (int x = 0; x < 6; x++)
                mean[x] += image.pixels[x].y / FRAMES;
            image_free(&image);
        }
        Image image = studio_render(blurred, 0);
        for (int x = 0; x < 6; x++)
            expect_near(image.pixels[x].y / mean[x], 1, 0.06);
        image_free(&image);
        studio_close(blurred);
        studio_close(sharp);
    }
}

static Geometry balls(size_t count, const uint32_t *ids, const Float3 *positions, const Lifetime *lifetimes) {
    static const Float3 VELOCITIES[] = {{2, 0, 0}, {2, 0, 0}};
    return (Geometry){GEOMETRY_POINTS,        {(Float3 *)positions, .vertex_count = count},
                      .radius = 0.1,          .velocities = (Float3 *)VELOCITIES,
                      .ids = (uint32_t *)ids, .lifetimes = (Lifetime *)lifetimes};
}

// Ball 7 dies at 0.3 s and ball 9 is born at 0.9 s, while ball 8 swerves.
TEST(points_are_followed_through_births_and_deaths) {
    const Geometry open = balls(2, (uint32_t[]){7, 8}, (Float3[]){{0, 7, 0}, {0, 8, 0}},
                                (Lifetime[]){{-1, 0.3F}, {-1, 9}}),
                   middle = balls(1, (uint32_t[]){8}, (Float3[]){{1, 8, 5}}, (Lifetime[]){{-2, 8}}),
                   close = balls(2, (uint32_t[]){9, 8}, (Float3[]){{0.4F, 9, 0}, {2, 8, 0}},
                                 (Lifetime[]){{-0.1F, 9}, {-3, 7}});
    Figure figure = {0};
    figure_make(&figure, &(Samples){{&open, &middle, &close}, {1, 2, 3}, 2, 1}, ACCELERATOR_BVH, NULL);
    const Part *part = &figure.slices.items[0].part;
    assert_int_equal(part->count, 3);
    assert_true(part_has(part, 0, 0.29F) && !part_has(part, 0, 0.31F) && part_has(part, 1, 0) &&
                part_has(part, 1, 1));
    assert_true(!part_has(part, 2, 0.89F) && part_has(part, 2, 0.91F));
    expect_vec3(vec3_from_float(part_position_at(part, 0, phase_of(0.3F, 2))), 1e-6, (Vec3){0.6, 7, 0});
    expect_vec3(vec3_from_float(part_position_at(part, 1, phase_of(0.75F, 2))), 1e-6, (Vec3){1.5, 8, 2.5});
    expect_vec3(vec3_from_float(part_position_at(part, 2, phase_of(0.9F, 2))), 1e-6, (Vec3){0.2, 9, 0});
    figure_free(&figure);
}

// The same way, but in half of the shutter.
static double short_streak(double x) {
    return streak(x) / 2;
}

static double faint_streak(double x) {
    return 0.75 * short_streak(x); // both sides hide half
}

static Studio *particle_with(const char *keys) {
    return studio_open(
        "{" STRIP(1024) FRONT
        "'lights': [], 'simulators': [{'type': 'particles', 'bursts': [{'t': 0.125, 'count': 1}], "
        "'life': 0.5, 'position': [-1, 0, 0], 'velocity': [4, 0, 0], 'gravity': 0, " GLOW ", %s}]}",
        keys);
}

TEST(a_particle_streaks_from_its_birth_to_its_death) {
    expect_profile(particle_with("'radius': 0.25"), short_streak, 0.015);
    expect_profile(particle_with("'radius': 0.25, 'opacity': 0.5"), faint_streak, 0.015);
    expect_profile(particle_with("'orient': 'fixed', 'shape': {'type': 'box', 'size': 0.5}"), short_streak,
                   0.015);
    expect_profile(particle_with("'orient': 'fixed', 'shape': {'type': 'box', 'size': 0.5}, 'color': 0.75"),
                   faint_streak, 0.015);
}

TEST(velocities_carry_a_mesh_whose_triangles_come_and_go) {
    Float3 corners[] = {{0, 0, 0}, {1, 0, 0}, {0, 1, 0}}, velocities[] = {{0, 0, 4}, {0, 0, 8}, {0, 0, 0}};
    const Geometry sheet = {
        .mesh = {corners, .vertex_count = 3, .triangles = (Triangle[]){{{0, 1, 2}}}, .triangle_count = 1},
        .velocities = velocities};
    Figure figure = {0};
    figure_make(&figure, &(Samples){{&sheet}, .exposure = 0.25}, ACCELERATOR_BVH, NULL);
    const Part *part = &figure.slices.items[0].part;
    expect_vec3(vec3_from_float(part_position_at(part, 1, phase_of(0.5F, part->step_count))), 1e-6,
                (Vec3){1, 0, 1});
    expect_near(part->bounds.max.z, 2, 1e-4);
    figure_free(&figure);
}

// Sampling the lights and following the BSDF must find the same light.
TEST(glowing_curves_and_moving_balls_are_sampled_without_bias) {
    static const char *const KINDS[] = {"'stretch': 0.3", "'trail': 0.3", "'opacity': 1"}, *const WAYS[] = {
                                                                                               "light",
                                                                                               "bsdf"};
    for (size_t i = 0; i < COUNT_OF(KINDS); i++) {
        double means[2];
        for (int way = 0; way < 2; way++)
            means[way] =
                studio_mean("{'timeline': {'fps': 2, 'duration': 1}, 'physics': {'preroll': 0.5}, 'image': "
                            "{'width': 4, 'height': 4}, "
                            "'render': {'spp': 2048, 'max_bounces': 1, 'sampling': '%s'}, 'lights': [], "
                            "'camera': {'type': 'orthographic', 'height': 0.1, 'shutter': 1, 'position': [0, "
                            "0.1, 0], 'look_at': [0, 0, 0]}, "
                            "'objects': [{'type': 'plane', 'material': {'type': 'diffuse'}}], 'simulators': "
                            "[{'type': 'particles', 'rate': 3, 'life': 0.8, 'radius': 0.2, "
                            "'position': [-1, 0.5, 0], 'velocity': [2, 1, 0], 'gravity': 0.1, 'color': 0.5, "
                            "'material': {'type': 'glow', 'softness': 0}, %s}]}",
                            WAYS[way], KINDS[i])
                    .y;
        expect_near(means[0] / means[1], 1, 0.04);
    }
}

#define BUSY                                                                                                 \
    "{\"timeline\": {\"fps\": 8, \"duration\": 1}, \"image\": {\"width\": 24, \"height\": 16}, \"render\": " \
    "{\"spp\": 2, \"quality\": \"unbiased\"},"                                                               \
    " \"camera\": {\"position\": [\"=t\", 2, 6], \"look_at\": [0, 0, 0], \"shutter\": 0.5, \"linger\": "     \
    "{\"frames\": 2}},"                                                                                      \
    " \"lights\": [{\"type\": \"point\", \"position\": [\"=t\", 3, 3]}],"                                    \
    " \"objects\": [{\"type\": \"box\", \"deformers\": [{\"type\": \"twist\", \"angle\": \"=90 * min(t, "    \
    "0.5)\", \"resolution\": 6}]},"                                                                          \
    " {\"type\": \"torus\", \"major_radius\": \"=1 + max(t, 0.3)\"}],"                                       \
    " \"simulators\": [{\"type\": \"particles\", \"speed\": 3, \"radius\": 0.2, \"rate\": 30, \"life\": "    \
    "0.3}]}"

// The sequence refits its trees and keeps its earlier frames.
TEST(a_frame_alone_is_the_frame_in_a_sequence) {
    scratch_write("busy.json", BUSY);
    expect_success(program_run("busy.json -o 'all/%%d.pfm'"));
    expect_success(
        program_run("busy.json -o 'some/%%d.pfm' --frames 2,7 --threads 1 --set render.accelerator=octree"));
    expect_success(shell_run("ANIMRENDER_ISA=baseline $ANIMRENDER busy.json -o some/4.pfm --frames 4"));
    expect_success(shell_run(
        "for n in 2 4 7; do cmp all/$n.pfm some/$n.pfm || exit 1; done; ! cmp -s all/2.pfm all/4.pfm"));
}

// Each pixel is the number of its frame.
static bool draw_number(void *context, int frame, Image *image) {
    ++*(int *)context;
    image->pixels[0].x = (float)frame;
    return true;
}

TEST(earlier_frames_fade_and_stop_at_a_cut) {
    Studio *studio = studio_open(
        "{'timeline': {'fps': 1, 'duration': 8}, 'cuts': [{'t': 0, 'camera': 'a'}, {'t': 5, 'camera': 'b'}], "
        "'cameras': [{'name': 'a', 'linger': {'frames': 2, 'fade': 0.5}}, {'name': 'b', 'linger': {'fade': "
        "0}}]}");
    const double expected[] = {0, 1 / 1.5, 2.5 / 1.75, 4.25 / 1.75, 6 / 1.75, 5, 5.5, 6};
    Lingering lingering = {0};
    Image image = image_create(1, 1);
    int draws = 0;
    for (int frame = 0; frame < 8; frame++) {
        assert_true(lingering_draw(&lingering, &studio->scene, frame, draw_number, &draws, &image));
        expect_near(image.pixels[0].x, expected[frame], 1e-6);
    }
    assert_int_equal(draws, 8);
    lingering_free(&lingering);
    image_free(&image);
    studio_close(studio);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(objects_vertices_and_the_camera_leave_the_same_streak),
        cmocka_unit_test(a_streak_is_brightest_where_the_motion_is_slow),
        cmocka_unit_test(keyed_shapes_are_blurred),
        cmocka_unit_test(a_zoom_is_blurred),
        cmocka_unit_test(whole_turns_in_one_shutter_make_an_even_disc),
        cmocka_unit_test(steps_and_cuts_leave_no_trace),
        cmocka_unit_test(moving_lights_give_the_mean_of_their_sharp_frames),
        cmocka_unit_test(points_are_followed_through_births_and_deaths),
        cmocka_unit_test(a_particle_streaks_from_its_birth_to_its_death),
        cmocka_unit_test(velocities_carry_a_mesh_whose_triangles_come_and_go),
        cmocka_unit_test(glowing_curves_and_moving_balls_are_sampled_without_bias),
        cmocka_unit_test(a_frame_alone_is_the_frame_in_a_sequence),
        cmocka_unit_test(earlier_frames_fade_and_stop_at_a_cut),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
