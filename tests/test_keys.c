// Keys, eases and paths, against closed forms.
#include "math/quat.h"
#include "math/random.h"
#include "support/expect.h"
#include "support/studio.h"
#include "value/ease.h"
#include "value/keys.h"

#include <stdio.h>

static Affine place_at(Studio *studio, double time) {
    Report report = {0};
    assert_true(stage_pose(&studio->stage, time, &report));
    return studio->stage.world_from_node[0];
}

static double x_at(Studio *studio, double time) {
    return place_at(studio, time).origin.x;
}

// The derivative just after the time, or just before it for a negative step, to second order.
static double speed_at(Studio *studio, double time, double step) {
    return (4 * x_at(studio, time + step) - x_at(studio, time + 2 * step) - 3 * x_at(studio, time)) /
           (2 * step);
}

static double acceleration_at(Studio *studio, double time, double step) {
    return (x_at(studio, time) - 2 * x_at(studio, time + step) + x_at(studio, time + 2 * step)) /
           (step * step);
}

static Studio *open_x(const char *keys, const char *more) {
    return studio_open("{'objects': [{'type': 'point', 'position': [{'keys': [%s], %s}, 0, 0]}]}", keys,
                       more);
}

static const char UNEVEN[] = "{'t': 0, 'value': 0}, {'t': 0.2, 'value': 1}, {'t': 1, 'value': 3}, "
                             "{'t': 1.3, 'value': -1}, {'t': 2, 'value': 0}";
static const double TIMES[] = {0, 0.2, 1, 1.3, 2}, VALUES[] = {0, 1, 3, -1, 0};

TEST(splines_pass_uneven_keys_and_the_seams_of_loops_smoothly) {
    static const char *const KINDS[] = {"catmull_rom", "tcb", "hermite", "bezier", "natural", "bspline"};
    static const char *const LOOPS[] = {"none", "repeat", "ping_pong", "offset", "extend"};
    for (size_t kind = 0; kind < COUNT_OF(KINDS); kind++) {
        for (size_t loop = 0; loop < COUNT_OF(LOOPS); loop++) {
            char more[100];
            snprintf(more, sizeof more, "'interpolation': '%s', 'loop': '%s'", KINDS[kind], LOOPS[loop]);
            Studio *studio = open_x(UNEVEN, more);
            for (size_t i = loop ? 0 : 1; i < (loop ? 5 : 4); i++) {
                if (kind < 5)
                    expect_near(x_at(studio, TIMES[i]), VALUES[i], 1e-12);
                expect_near(speed_at(studio, TIMES[i], 1e-5), speed_at(studio, TIMES[i], -1e-5), 1e-5);
                if (kind == 4 || (kind == 5 && loop != 4))
                    expect_near(acceleration_at(studio, TIMES[i], 1e-5),
                                acceleration_at(studio, TIMES[i], -1e-5), 0.05);
            }
            studio_close(studio);
        }
    }
}

TEST(splines_match_their_textbook_forms) {
    const char *even =
        "{'t': 0, 'value': 1}, {'t': 1, 'value': 4}, {'t': 2, 'value': 2}, {'t': 3, 'value': 7}";
    static const struct {
        const char *more;
        double middle;
    } CASES[] = {
        {"'interpolation': 'catmull_rom'", (-1 + 9 * 4 + 9 * 2 - 7) / 16.0},
        {"'interpolation': 'bspline'", (1 + 23 * 4 + 23 * 2 + 7) / 48.0},
        {"'interpolation': 'natural'", 3 - (-10.8 + 13.2) / 16}, // from its second derivatives
        {"'interpolation': 'tcb', 'tension': 0.5", 3 + (0.25 - 0.75) / 8},
        {"'interpolation': 'tcb', 'bias': 1", 3 + (3 - -2) / 8.0},
        {"'interpolation': 'tcb', 'continuity': 1", 3 + (3 - 5) / 8.0},
    };
    for (size_t i = 0; i < COUNT_OF(CASES); i++) {
        Studio *studio = open_x(even, CASES[i].more);
        expect_near(x_at(studio, 1.5), CASES[i].middle, 1e-12);
        expect_near(x_at(studio, -1), 1, 0);
        expect_near(x_at(studio, 4), 7, 0);
        studio_close(studio);
    }
}

TEST(slopes_and_handles_shape_a_span) {
    Studio *studio = open_x("{'t': 1, 'value': 1, 'out': 3}, {'t': 3, 'value': 27, 'in': 27}",
                            "'interpolation': 'hermite'");
    expect_near(x_at(studio, 1.7), 1.7 * 1.7 * 1.7, 1e-12);
    studio_close(studio);

    studio = open_x("{'t': 0, 'value': 0, 'handle_out': 5, 'handle_out_time': 0.2},"
                    "{'t': 2, 'value': 1, 'handle_in': -2, 'handle_in_time': 1.5}",
                    "'interpolation': 'bezier'");
    for (int i = 1; i < 10; i++) {
        const double s = i / 10.0, a = 3 * s * (1 - s) * (1 - s), b = 3 * s * s * (1 - s), c = s * s * s;
        expect_near(x_at(studio, a * 0.2 + b * 0.5 + c * 2), a * 5 - b * 2 + c, 1e-9);
    }
    studio_close(studio);

    studio = open_x(UNEVEN, "'interpolation': 'bezier'");
    for (int i = 0; i <= 200; i++)
        expect_between(x_at(studio, i / 100.0), -1, 3);
    studio_close(studio);
}

TEST(loops_go_on_in_both_directions) {
    static const struct {
        const char *loop;
        double before, after, later; // at 0.5, 3.5 and 5 s
    } CASES[] = {{"false", 2, 6, 6},
                 {"true", 5, 3, 2},
                 {"'ping_pong'", 3, 5, 2},
                 {"'offset'", 1, 7, 10},
                 {"'extend'", 1, 7, 10}};
    for (size_t i = 0; i < COUNT_OF(CASES); i++) {
        char more[100];
        snprintf(more, sizeof more, "'loop': %s", CASES[i].loop);
        Studio *studio = open_x("{'t': 1, 'value': 2}, {'t': 3, 'value': 6}", more);
        expect_near(x_at(studio, 0.5), CASES[i].before, 1e-12);
        expect_near(x_at(studio, 3.5), CASES[i].after, 1e-12);
        expect_near(x_at(studio, 5), CASES[i].later, 1e-12);
        studio_close(studio);
    }
    // Rounding must not make a looped step come a frame late.
    Studio *studio = open_x("{'frame': 0, 'value': 0}, {'frame': 1, 'value': 1}, {'frame': 7, 'value': 0}",
                            "'loop': true, 'interpolation': 'step'");
    for (int frame = 0; frame < 2000; frame++)
        expect_near(x_at(studio, frame / 24.0), frame % 7 != 0, 0);
    studio_close(studio);
}

static Studio *open_eased(const char *ease) {
    char more[200];
    snprintf(more, sizeof more, "'ease': %s", ease);
    return open_x("{'t': 0, 'value': 0}, {'t': 1, 'value': 1}", more);
}

TEST(eases_match_their_formulas) {
    const double u = 0.3;
    const struct {
        const char *ease;
        double expected;
    } CASES[] = {
        {"'linear'", u},
        {"'sine'", (1 - cos(PI * u)) / 2},
        {"{'type': 'sine', 'side': 'out'}", sin(PI * u / 2)},
        {"'cubic'", 3 * u * u - 2 * u * u * u},
        {"'quintic'", u * u * u * (10 - 15 * u + 6 * u * u)},
        {"{'type': 'circular', 'side': 'in'}", 1 - sqrt(1 - u * u)},
        {"'ease_in'", u * u},
        {"{'type': 'ease_out', 'power': 3}", 1 - pow(1 - u, 3)},
        {"'ease_in_out'", 2 * u * u},
        {"{'type': 'constant_acceleration', 'k1': 1, 'k2': 1}", u * u},
        {"{'type': 'sine_linear', 'k1': 0, 'k2': 0}", sin(PI * u / 2)},
        {"{'type': 'sine_linear', 'k1': 0.5, 'k2': 0.5}", (1 - cos(PI * u)) / 2},
        {"{'type': 'bezier', 'p1': ['=1/3', 0], 'p2': ['=2/3', 1]}", 3 * u * u - 2 * u * u * u},
        {"'bounce'", 7.5625 * u * u}, // a fall of 1 and bounces of 1, 1/2 and 1/4 take 2.75
        {"'steps'", 0.25},
    };
    for (size_t i = 0; i < COUNT_OF(CASES); i++) {
        Studio *studio = open_eased(CASES[i].ease);
        expect_near(x_at(studio, u), CASES[i].expected, 1e-12);
        studio_close(studio);
    }
}

TEST(every_ease_goes_from_0_to_1_without_a_jump) {
    for (const ParamType *const *type = EASE_FAMILY.types; *type; type++) {
        char ease[100];
        snprintf(ease, sizeof ease, "'%s'", (*type)->name);
        Studio *studio = open_eased(ease);
        double highest = 0, previous = 0;
        for (int i = 0; i <= 2000; i++) {
            const double x = x_at(studio, i / 2000.0);
            expect_near(x, previous, param_find_type(&EASE_FAMILY, "steps") == *type ? 0.25 : 0.03);
            highest = scalar_max(highest, previous = x);
        }
        expect_near(previous, 1, 0);
        if (*type != param_find_type(&EASE_FAMILY, "elastic"))
            expect_near(highest, *type == param_find_type(&EASE_FAMILY, "overshoot") ? 1.1 : 1, 1e-6);
        studio_close(studio);
    }
}

TEST(overshoot_stays_within_the_range_of_the_parameter) {
    Studio *studio = studio_open("{'objects': [{'type': 'sphere', 'radius': {'ease': 'elastic', 'keys': "
                                 "[{'t': 0, 'value': 1}, {'t': 1, 'value': 0}]}}]}");
    for (int i = 0; i < 100; i++) {
        place_at(studio, i / 100.0);
        expect_between(
            *(const double *)stage_values(&studio->stage, &studio->scene.nodes.items[0].entity->own), 0, 1);
    }
    studio_close(studio);
}

TEST(angles_give_back_any_quaternion) {
    Random random = {5};
    for (int i = 0; i < 300; i++) {
        Vec3 degrees = random_in_cube(&random, 180);
        degrees.y = i % 3 ? degrees.y : copysign(90, degrees.y) + (i % 2) * 1e-9;
        const Quat turn = quat_from_degrees(degrees);
        const Affine place = affine_place(vec3_all(0), quat_to_degrees(turn), vec3_all(1), vec3_all(0));
        expect_vec3(place.x, 1e-11, quat_rotate(turn, (Vec3){1, 0, 0}));
        expect_vec3(place.y, 1e-11, quat_rotate(turn, (Vec3){0, 1, 0}));
    }
}

TEST(quaternion_keys_turn_evenly_the_short_way) {
    // A third of a turn about (1, 1, 1), written from its far side.
    Studio *studio =
        studio_open("{'objects': [{'type': 'point', 'rotation': {'loop': 'offset', 'keys': "
                    "[{'t': 0, 'value': [0, 0, 0]}, {'t': 1, 'value': [-0.5, -0.5, -0.5, -0.5]}]}}]}");
    for (int i = -10; i < 30; i++) {
        const Quat turn = quat_from_axis_angle(vec3_normalize(vec3_all(1)), i / 10.0 * 2 * PI / 3);
        expect_vec3(place_at(studio, i / 10.0).x, 1e-11, quat_rotate(turn, (Vec3){1, 0, 0}));
    }
    studio_close(studio);
    studio = studio_open("{'objects': [{'type': 'point', 'rotation': [0, 0.7071, 0, 0.7071]}]}");
    expect_vec3(place_at(studio, 0).z, 1e-12, (Vec3){1, 0, 0});
    studio_close(studio);
}

// Of radius 10, from +X towards -Z, and so bending left.
#define CIRCLE                                                                                               \
    "{'type': 'nurbs', 'degree': 2, 'knots': [0, 0, 0, 1, 1, 2, 2, 3, 3, 4, 4, 4], 'weights': [{'repeat': "  \
    "9, "                                                                                                    \
    "'value': '=i %% 2 ? sqrt(0.5) : 1'}], 'points': [{'repeat': 9, 'value': ['=10 * round(cos(i * pi / "    \
    "4))', 0, "                                                                                              \
    "'=-10 * round(sin(i * pi / 4))']}]}"

TEST(paths_are_travelled_by_arc_length_at_any_pace) {
    const struct {
        const char *pace;
        double distance; // at 1.5 s
    } CASES[] = {{"'start': 1, 'end': 3", 5 * PI},
                 {"'speed': 4", 6},
                 {"'end': 6, 'ease': 'ease_in'", 20 * PI / 16},
                 {"'end': 1.2, 'loop': true", 5 * PI},
                 {"'end': 1.2, 'loop': 'ping_pong'", 15 * PI},
                 {"'distance': '=t ^ 2'", 2.25},
                 {"'progress': {'keys': [{'t': 0, 'value': 1}, {'t': 2, 'value': 0}]}", 5 * PI},
                 {"'start': 0", 3 * PI}};
    for (size_t i = 0; i < COUNT_OF(CASES); i++) {
        Studio *studio =
            studio_open("{'timeline': {'duration': 10}, 'objects': [{'type': 'point', 'position': "
                        "{'path': " CIRCLE ", %s}}]}",
                        CASES[i].pace);
        const double angle = CASES[i].distance / 10;
        expect_vec3(place_at(studio, 1.5).origin, 1e-7, (Vec3){10 * cos(angle), 0, -10 * sin(angle)});
        studio_close(studio);
    }
}

TEST(a_path_may_itself_move) {
    Studio *studio =
        studio_open("{'objects': [{'type': 'point', 'position': {'end': 1, 'orient': true, "
                    "'path': {'type': 'circle', 'radius': '=1 + t', 'center': [0, '=2 * t', 0]}}}]}");
    for (int i = 7; i >= 0; i--) {
        const double time = i / 7.0, angle = 2 * PI * time;
        const Affine place = place_at(studio, time);
        expect_vec3(place.origin, 1e-7, (Vec3){(1 + time) * cos(angle), 2 * time, -(1 + time) * sin(angle)});
        expect_vec3(place.z, 1e-7, (Vec3){-sin(angle), 0, -cos(angle)});
    }
    studio_close(studio);
    studio = studio_open(
        "{'objects': [{'type': 'point', 'position': {'end': 1, 'path': "
        "{'type': 'cardinal', 'tension': 1, 'points': [[0, 0, 0], [1, 0, 0], [1, '=2 * t', 0]]}}}]}");
    expect_vec3(place_at(studio, 0.75).origin, 1e-7, (Vec3){1, 0.75 * 2.5 - 1, 0});
    studio_close(studio);
}

TEST(a_traveller_faces_along_its_path_and_banks_as_an_aircraft_does) {
    Studio *studio = studio_open("{'objects': [{'type': 'point', 'scale': 2, 'position': {'path': " CIRCLE
                                 ", 'speed': 5, 'orient': true, 'bank': 1}}]}");
    const Affine place = place_at(studio, 2);
    const Vec3 inward = {-cos(1), 0, sin(1)};
    expect_vec3(place.z, 1e-7, (Vec3){-2 * sin(1), 0, -2 * cos(1)});
    expect_vec3(vec3_normalize(place.y), 1e-3,
                vec3_normalize(vec3_add_scaled((Vec3){0, 9.81, 0}, inward, 2.5)));
    studio_close(studio);
}

TEST(a_free_traveller_loops_the_loop_and_closes_without_a_jump) {
    Studio *studio = studio_open("{'objects': [{'type': 'point', 'position': {'end': 1, 'loop': true, "
                                 "'orient': 'free', 'path': {'type': "
                                 "'natural', 'closed': true, 'points': [{'repeat': 12, 'value': ['=sin(i * "
                                 "pi / 2)', '=sin(i * pi / 6) + "
                                 "2 * sin(i * pi / 3)', '=cos(i * pi / 6) - 2 * cos(i * pi / 3)']}]}}}]}");
    Affine previous = place_at(studio, 0);
    for (int i = 1; i <= 1100; i++) {
        const Affine place = place_at(studio, i / 1000.0);
        expect_vec3(place.y, 0.06, previous.y);
        expect_vec3(vec3_normalize(vec3_sub(place.origin, previous.origin)), 0.03, place.z);
        previous = place;
    }
    studio_close(studio);
}

TEST(an_expression_of_time_wants_a_timeline) {
    for (int timed = 0; timed < 2; timed++) {
        Studio *studio = studio_open("{'objects': [{'type': 'box', 'size': '=1 + %s'}]}", timed ? "t" : "pi");
        assert_int_equal(studio->scene.lacks_timeline, timed);
        studio_close(studio);
    }
}

TEST(mistakes_in_keys_and_paths_say_how_to_mend_them) {
    static const char *const CASES[][2] = {
        {"'scale': {'keys': [{'t': 2, 'value': 1}, {'t': 1, 'value': 1}]}",
         "keys[1]: is at 1 s, but the key before"},
        {"'scale': {'keys': [{'t': 0, 'value': 1, 'bias': 1}]}",
         "keys[0]: its tension, continuity and bias need"},
        {"'scale': {'keys': [{'t': 0, 'value': 1}], 'tension': 1}",
         "tension: needs \"interpolation\": \"tcb\""},
        {"'scale': {'keys': [{'t': 0, 'value': 1, 'out': 1}]}", "slopes need \"interpolation\": \"hermite\""},
        {"'scale': {'keys': [{'t': 0, 'value': 1}], 'ease': 'back'}", "did you mean \"overshoot\"?"},
        {"'scale': {'keys': [{'t': 0, 'value': 1}], 'ease': {'type': 'sine_linear', 'k1': 0.9}}",
         "k1: is 0.9, but"},
        {"'visible': {'keys': [{'t': 0, 'value': true}], 'ease': 'sine'}", "true and false can only step"},
        {"'rotation': [90, 0, 1, 0]", "four numbers are a quaternion"},
        {"'radius': {'path': [[0, 0, 0], [1, 0, 0]]}", "only a point can follow a \"path\""},
        {"'position': {'path': [[0, 0, 0], [1, 0, 0]], 'start': 2, 'end': 1}",
         "end: is 1 s, but must come after"},
        {"'position': {'path': [[0, 0, 0], [1, 0, 0]], 'end': 1, 'speed': 1}", "speed: sets when it arrives"},
        {"'position': {'path': [[0, 0, 0], [1, 0, 0]], 'bank': 1}", "add \"orient\": true"},
        {"'position': {'pth': []}", "did you mean \"path\"?"},
        {"'position': {'type': 'natural', 'points': []}", "goes in a block: {\"path\""},
        {"'pivot': {'path': [[0, 0, 0], [1, 0, 0]], 'orient': true}", "orient: only the \"position\""},
    };
    for (size_t i = 0; i < COUNT_OF(CASES); i++)
        expect_contains(studio_mistakes("{'objects': [{'type': 'sphere', %s}]}", CASES[i][0]), CASES[i][1]);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(splines_pass_uneven_keys_and_the_seams_of_loops_smoothly),
        cmocka_unit_test(splines_match_their_textbook_forms),
        cmocka_unit_test(slopes_and_handles_shape_a_span),
        cmocka_unit_test(loops_go_on_in_both_directions),
        cmocka_unit_test(eases_match_their_formulas),
        cmocka_unit_test(every_ease_goes_from_0_to_1_without_a_jump),
        cmocka_unit_test(overshoot_stays_within_the_range_of_the_parameter),
        cmocka_unit_test(angles_give_back_any_quaternion),
        cmocka_unit_test(quaternion_keys_turn_evenly_the_short_way),
        cmocka_unit_test(paths_are_travelled_by_arc_length_at_any_pace),
        cmocka_unit_test(a_path_may_itself_move),
        cmocka_unit_test(a_traveller_faces_along_its_path_and_banks_as_an_aircraft_does),
        cmocka_unit_test(a_free_traveller_loops_the_loop_and_closes_without_a_jump),
        cmocka_unit_test(an_expression_of_time_wants_a_timeline),
        cmocka_unit_test(mistakes_in_keys_and_paths_say_how_to_mend_them),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
