// Rigid bodies and joints in scenes, against school physics.
#include "support/expect.h"
#include "support/program.h"
#include "support/scratch.h"
#include "support/studio.h"

#include "shot/inspect.h"

#include <string.h>

static const double G = 9.81;

#define GROUND "{'type': 'plane', 'collider': true}"
#define WEIGHTLESS "'physics': {'gravity': [0, 0, 0]}"
// A rod of 1 kg along X, from the origin.
#define ARM                                                                                                  \
    "{'type': 'box', 'name': 'b', 'size': [1, 0.3, 0.3], 'position': [0.5, 0, 0], 'body': {'mass': 1}}"
#define CUP "'type': 'lathe', 'profile': [[0, 0], [0.5, 0], [0.5, 0.6], [0.4, 0.6], [0.4, 0.1], [0, 0.1]]"

static Affine place_at(Studio *studio, const char *name, double time) {
    Report report = {0};
    assert_true(stage_pose(&studio->stage, time, &report));
    report_free(&report);
    return studio->stage.world_from_node[studio_node(studio, name)];
}

static Vec3 position_at(Studio *studio, double time) {
    return place_at(studio, "b", time).origin;
}

// These two close the studio.
static Vec3 end_position(Studio *studio, double time) {
    const Vec3 position = position_at(studio, time);
    studio_close(studio);
    return position;
}

static double end_angle(Studio *studio, double time) {
    const Affine place = place_at(studio, "b", time);
    studio_close(studio);
    return scalar_degrees(scalar_atan2(place.x.y, place.x.x));
}

// The number after a key in what `inspect` prints.
static double inspected(Studio *studio, int frame, const char *key) {
    studio_set_frame(studio, frame);
    Text text = {0};
    inspect_frame(&studio->stage, frame, false, &text);
    expect_contains(text.bytes, key);
    const double number = strtod(strstr(text.bytes, key) + strlen(key), NULL);
    text_free(&text);
    return number;
}

TEST(mass_comes_from_any_solid) {
    static const struct {
        const char *shape;
        double volume, height;
    } CASES[] = {
        {"'type': 'cone', 'scale': [2, 1, -1]", 4 * PI / 3, -0.5},
        {"'type': 'torus', 'scale': 2", PI * PI, 0},
        {"'type': 'capsule'", 5 * PI / 12, 0},
        {"'type': 'polyhedron', 'kind': 'octahedron'", 4.0 / 3, 0},
        {"'type': 'extrude', 'height': 1, 'profile': [[0, 0], [2, 0], [2, 1], [1, 1], [1, 2], [0, 2]]", 3, 0},
        {"'type': 'group', 'children': [{'type': 'box'}, {'type': 'box', 'size': [3, 1, 1], 'position': [0, "
         "1, 0]}]",
         4, 0.75},
    };
    for (size_t i = 0; i < COUNT_OF(CASES); i++) {
        Studio *studio =
            studio_open("{'objects': [{%s, 'name': 'b', 'body': {'density': 2}}]}", CASES[i].shape);
        expect_near(inspected(studio, 0, "\"mass\": "), 2 * CASES[i].volume, 1e-5);
        studio_close(studio);
        if (CASES[i].height == 0)
            continue;
        // It turns about its centre of mass.
        studio = studio_open("{" WEIGHTLESS
                             ", 'objects': [{%s, 'name': 'b', 'body': {'angular_velocity': [1800, 0, 0]}}]}",
                             CASES[i].shape);
        expect_vec3(position_at(studio, 0.1), 1e-4, (Vec3){0, 2 * CASES[i].height, 0});
        studio_close(studio);
    }
}

TEST(instances_and_their_parts_are_bodies) {
    Studio *studio =
        studio_open("{'prototypes': {'die': {'type': 'box', 'name': 'die', 'position': [0, 0.55, 0], 'body': "
                    "{'restitution': 0}}, 'ball': {'type': 'sphere'}}, "
                    "'objects': [" GROUND ", {'type': 'instance', 'name': 'row', 'of': 'die', 'repeat': 2, "
                    "'scale': '=i + 1', 'position': ['=3 * i', 0, 0]}, "
                    "{'type': 'instance', 'name': 'b', 'of': 'ball', 'scale': 0.5, 'position': [3, 2.65, 0], "
                    "'body': {}}]}");
    expect_vec3(place_at(studio, "row[0]/die", 0.25).origin, 1e-3, (Vec3){0, 0.5, 0});
    expect_vec3(place_at(studio, "row[1]/die", 0.25).origin, 1e-3, (Vec3){3, 1, 0});
    expect_vec3(end_position(studio, 0.25), 1e-3, (Vec3){3, 2.5, 0});
}

TEST(shapes_roll_by_their_inertia) {
    static const struct {
        const char *shape;
        double inertia;
    } CASES[] = {{"'type': 'sphere', 'radius': 0.5", 0.4},
                 {"'type': 'cylinder', 'radius': 0.5", 0.5},
                 {"'type': 'torus', 'major_radius': 0.4, 'minor_radius': 0.1", 0.67}};
    for (size_t i = 0; i < COUNT_OF(CASES); i++) {
        Studio *studio =
            studio_open("{'physics': {'gravity': [3, -9, 0]}, 'objects': [" GROUND
                        ", {%s, 'name': 'b', 'position': [0, 0.5, 0], 'rotation': [90, 0, 0], 'body': {}}]}",
                        CASES[i].shape);
        expect_vec3(end_position(studio, 0.5), 0.003, (Vec3){3 / (1 + CASES[i].inertia) / 8, 0.5, 0});
    }
}

TEST(frictions_hold_and_brake) {
#define SLOPE                                                                                                \
    "{'physics': {'gravity': [4, -10, 0]}, 'objects': [{'type': 'plane', 'collider': {'friction': 0.3}}, "   \
    "{'type': 'box', 'name': 'b', 'position': [0, 0.5, 0], 'body': {'friction': 0.3, %s}}]}"
    expect_near(end_position(studio_open(SLOPE, "'static_friction': 0.8"), 0.4).x, 0, 1e-3);
    expect_near(end_position(studio_open(SLOPE, "'static_friction': 0.8, 'velocity': [1, 0, 0]"), 0.4).x,
                0.4 + 0.08, 2e-3);
    Studio *studio = studio_open(
        "{'objects': [" GROUND
        ", {'type': 'sphere', 'name': 'b', 'position': [0, 1, 0], 'body': {'rolling_friction': 0.3, "
        "'velocity': [1, 0, 0], 'angular_velocity': [0, 0, '=-degrees(1)']}}]}");
    expect_near(end_position(studio, 0.6).x, 1.4 / (2 * 0.3 * G), 2e-3);
    studio = studio_open(
        "{" WEIGHTLESS
        ", 'objects': [{'type': 'box', 'name': 'b', 'body': {'velocity': [1, 0, 0], 'damping': 4}}]}");
    expect_near(end_position(studio, 0.25).x, (1 - scalar_exp(-1)) / 4, 1e-3);
}

TEST(a_bounce_is_reported_and_keeps_its_share) {
    Studio *studio = studio_open(
        "{'timeline': {'fps': 10}, 'objects': [{'type': 'plane', 'name': 'floor', 'collider': "
        "{'restitution': 0.9}}, "
        "{'type': 'box', 'name': 'b', 'position': [0, 1, 0], 'body': {'mass': 2, 'restitution': 0.5}}]}");
    const double time = sqrt(1 / G), speed = G * time;
    expect_near(inspected(studio, 4, "\"contacts\": [{\"time\": "), time, 1e-4);
    expect_near(inspected(studio, 4, "\"names\": [\"b\", \"floor\"], \"impulse\": "), 1.5 * 2 * speed, 0.02);
    inspected(studio, 5, "\"contacts\": []");
    expect_near(end_position(studio, 1.5 * time).y, 0.5 + 0.125, 1e-3);
}

TEST(a_knock_passes_down_a_row) {
    Studio *studio = studio_open(
        "{" WEIGHTLESS ", 'objects': [{'type': 'sphere', 'name': 'ball', 'repeat': 5, 'radius': 0.5, "
        "'position': ['=i - 0.1 * (i == 0)', 0, 0], 'body': {'restitution': 1, 'velocity': ['=3 * (i == 0)', "
        "0, 0]}}]}");
    for (int i = 0; i < 5; i++) {
        char name[] = {'b', 'a', 'l', 'l', '[', (char)('0' + i), ']', 0};
        expect_near(place_at(studio, name, 0.2).origin.x, i + (i == 4 ? 0.5 : 0), 2e-3);
    }
    studio_close(studio);
}

TEST(a_pendulum_keeps_its_period_and_its_height) {
    static const char *const JOINTS[] = {"'type': 'hinge', 'anchor': [0, 0, 0]",
                                         "'type': 'ball', 'anchor': [0, 0, 0]",
                                         "'type': 'distance', 'to_anchor': [0, 0, 0]"};
    for (size_t i = 0; i < COUNT_OF(JOINTS); i++) {
        Studio *studio = studio_open("{'objects': [{'type': 'sphere', 'name': 'b', 'radius': 0.15, "
                                     "'position': [0.25, 0, 0], 'body': {}}], "
                                     "'physics': {'joints': [{'body': 'b', %s}]}}",
                                     JOINTS[i]);
        // From level, the period is 1.18034 times that of small swings. On a rod the ball does not turn.
        const double period = 1.18034 * 2 * PI * sqrt((0.25 + (i < 2 ? 0.4 * 0.15 * 0.15 / 0.25 : 0)) / G);
        expect_vec3(position_at(studio, period / 2), 1e-3, (Vec3){-0.25, 0, 0});
        expect_vec3(end_position(studio, 0.75 * period), 3e-3, (Vec3){0, -0.25, 0});
    }
}

TEST(a_chain_carries_a_hundred_times_its_links) {
    Studio *studio = studio_open(
        "{'objects': [{'type': 'box', 'name': 'link', 'repeat': 9, 'size': [0.2, 0.15, 0.15], 'position': "
        "['=0.2 * i + 0.1', 0, 0], 'body': {'mass': 1}}, "
        "{'type': 'sphere', 'name': 'b', 'radius': 0.2, 'position': [2, 0, 0], 'body': {'mass': 100}}], "
        "'physics': {'step': 0.008, 'joints': [{'type': 'ball', 'body': 'link[0]', 'anchor': [0, 0, 0]}, "
        "{'type': 'ball', 'repeat': 8, 'body': 'link[=i + 1]', 'to': 'link[=i]', 'anchor': ['=0.2 * i + "
        "0.2', 0, 0]}, "
        "{'type': 'ball', 'body': 'b', 'to': 'link[8]', 'anchor': [1.8, 0, 0]}]}}");
    double longest = 0, highest = -2;
    for (int k = 0; k < 45; k++) {
        const Vec3 position = position_at(studio, 0.04 * k);
        longest = k > 10 ? scalar_max(longest, vec3_length(position)) : 0;
        highest = k > 25 ? scalar_max(highest, position.y) : highest;
    }
    expect_near(longest, 2, 1e-3);
    expect_near(highest, 0, 0.1);
    studio_close(studio);
}

static Studio *open_arm(const char *joint) {
    return studio_open("{'timeline': {}, 'objects': [" ARM "], 'physics': {'joints': [{'body': 'b', %s}]}}",
                       joint);
}

#define HINGE "'type': 'hinge', 'anchor': [0, 0, 0], "
#define TIED "'to_anchor': [0.5, 1, 0], "

TEST(limits_and_motors) {
    expect_near(end_angle(open_arm(HINGE "'limits': [-20, 5]"), 0.4), -20, 0.05);
    expect_near(end_angle(open_arm("'type': 'ball', 'anchor': [0, 0, 0], 'swing': 20"), 0.4), -20, 0.05);
    expect_near(end_angle(open_arm(HINGE "'motor': {'speed': 300}"), 0.2), 60, 0.05);
    expect_near(end_angle(open_arm(HINGE "'motor': {'target': '=4000 * t'}"), 0.1), 40, 0.1);
    expect_near(end_angle(open_arm(HINGE "'motor': {'target': 20, 'strength': 50}"), 0.5), 20, 0.1);
    expect_near(end_angle(open_arm(HINGE "'friction': 5"), 0.2), 0, 0.01);
    const double inertia = 0.25 + 1.09 / 12;
    expect_near(end_angle(open_arm(HINGE "'motor': {'speed': 0, 'strength': 4}"), 0.2),
                scalar_degrees((4 - G / 2) / inertia * 0.02), 0.05);
    expect_vec3(end_position(open_arm("'type': 'slider', 'axis': [1, 1, 0]"), 0.2), 1e-3,
                (Vec3){0.5 - G / 100, -G / 100, 0});
    expect_near(
        end_position(
            open_arm("'type': 'slider', 'axis': [0, 1, 0], 'limits': [-1, 0.1], 'motor': {'speed': 1}"), 0.2)
            .y,
        0.1, 1e-4);
    expect_near(end_position(open_arm(TIED "'type': 'distance', 'limits': [0, 1.1]"), 0.3).y, -0.1, 1e-4);
    expect_near(end_position(open_arm(TIED "'type': 'distance', 'length': '=1 - t / 2'"), 0.2).y, 0.1, 1e-4);
    expect_near(end_position(open_arm(TIED "'type': 'spring', 'stiffness': 100"), PI / 10).y, -2 * G / 100,
                1e-4);
}

TEST(joints_break_above_their_strength) {
#define WELD "'type': 'fixed', 'anchor': [0, 0, 0], "
    expect_near(end_position(open_arm(WELD "'break_force': 10, 'break_torque': 5"), 0.2).y, 0, 1e-5);
    expect_near(end_position(open_arm(WELD "'break_force': 9.6"), 0.2).y, -G * 0.02, 0.01);
    expect_near(end_position(open_arm(WELD "'break_torque': 4.8"), 0.2).y, -G * 0.02, 0.01);
    Studio *studio = open_arm(WELD "'break_time': 0.1");
    expect_near(inspected(studio, 3, "\"breaks\": [{\"time\": "), 0.1, 1e-9);
    expect_near(end_position(studio, 0.2).y, -G * 0.005, 1e-3);
}

TEST(a_released_body_keeps_the_velocity_of_its_keys) {
    Studio *studio = studio_open(
        "{'objects': [{'type': 'group', 'position': ['=10 * min(t, 0.1)', 0, 0], 'scale': 2, 'children': "
        "[{'type': 'box', 'name': 'b', "
        "'rotation': [0, 0, '=100 * min(t, 0.1)'], 'body': {'release': 0.1, 'velocity': [0, 0, 1]}}]}]}");
    expect_vec3(position_at(studio, 0.051), 1e-9, (Vec3){0.51, 0, 0});
    expect_vec3(position_at(studio, 0.3), 1e-4, (Vec3){3, -G * 0.02, 0.2});
    expect_near(vec3_length(place_at(studio, "b", 0.3).x), 2, 1e-9);
    expect_near(end_angle(studio, 0.3), 30, 0.01);
}

TEST(nothing_bumps_on_inner_edges_or_seams) {
    static const char *const FLOORS[] = {
        "{'type': 'mesh', 'collider': true, 'vertices': [[-1, 0, -1], [-1, 0, 1], [0.6, 0, 1], [0.6, 0, -1], "
        "[4, 0, 1], [4, 0, -1], [1.5, 0, 0.1]], "
        "'faces': [[0, 1, 2, 3], [3, 2, 6], [2, 4, 6], [4, 5, 6], [5, 3, 6]]}",
        "{'type': 'box', 'repeat': 4, 'position': ['=i', -0.5, 0], 'collider': true}"};
    static const char *const SHAPES[] = {"'type': 'box', 'size': 0.4", "'type': 'sphere', 'radius': 0.2",
                                         "'type': 'cylinder', 'radius': 0.2, 'height': 0.4"};
    for (size_t i = 0; i < COUNT_OF(FLOORS) * COUNT_OF(SHAPES); i++) {
        Studio *studio = studio_open("{'objects': [%s, {%s, 'name': 'b', 'position': [0, 0.2, 0], 'body': "
                                     "{'friction': 0, 'velocity': [10, 0, 0]}}]}",
                                     FLOORS[i % 2], SHAPES[i / 2]);
        expect_vec3(end_position(studio, 0.25), 2e-4, (Vec3){2.5, 0.2, 0});
    }
}

TEST(bullets_stay_in_a_room_of_paper) {
    static const char *const SHAPES[] = {"'type': 'sphere', 'radius': 0.01",
                                         "'type': 'box', 'size': [0.05, 0.01, 0.01]"};
    for (size_t i = 0; i < COUNT_OF(SHAPES); i++) {
        Studio *studio =
            studio_open("{'objects': [{'type': 'group', 'repeat': 6, 'rotation': ['=90 * min(i, 4)', 0, '=(i "
                        "> 3) * (180 * i - 810)'], "
                        "'collider': {'restitution': 1}, 'children': [{'type': 'quad', 'size': 2, "
                        "'position': [0, 1, 0]}]}, "
                        "{%s, 'name': 'b', 'body': {'restitution': 1, 'velocity': [400, 230, -310]}}]}",
                        SHAPES[i]);
        for (int tick = 1; tick < 30; tick++)
            expect_between(vec3_largest(vec3_abs(position_at(studio, tick / 240.0))), 0.01, 1);
        studio_close(studio);
    }
}

TEST(concave_bodies_collide_as_concave) {
#define PEG                                                                                                  \
    "{'objects': [" GROUND                                                                                   \
    ", {'type': 'cylinder', 'radius': 0.1, 'height': 0.8, 'collider': true}, {%s, 'name': 'b', 'position': " \
    "[0.02, 0.55, 0], 'body': {'restitution': 0, 'collision': '%s'}}]}"
    const char *ring = "'type': 'torus', 'major_radius': 0.4, 'minor_radius': 0.1";
    const char *frame = "'type': 'extrude', 'height': 0.2, 'profile': [[-0.4, -0.4], [0.4, -0.4], [0.4, "
                        "0.4], [0.2, 0.4], [0.2, -0.2], [-0.2, -0.2], [-0.2, 0.4], [-0.4, 0.4]]";
    expect_near(end_position(studio_open(PEG, ring, "exact"), 0.35).y, 0.1, 2e-3);
    expect_near(end_position(studio_open(PEG, frame, "exact"), 0.35).y, 0.1, 2e-3);
    expect_near(end_position(studio_open(PEG, frame, "hull"), 0.15).y, 0.5, 5e-3);
    Studio *studio = studio_open("{'objects': [" GROUND ", {" CUP ", 'body': {}}, "
                                 "{'type': 'sphere', 'name': 'b', 'radius': 0.15, 'position': [0.1, 0.8, 0], "
                                 "'body': {'restitution': 0}}]}");
    expect_vec3(end_position(studio, 0.4), 2e-3, (Vec3){0.1, 0.25, 0});
}

TEST(moving_and_growing_colliders_lift_bodies) {
    static const char *const LIFTS[] = {"'position': [0, '=t / 2 - 0.5', 0], 'size': [3, 1, 3]",
                                        "'position': [0, -0.5, 0], 'size': [3, '=1 + t', 3]"};
    for (size_t i = 0; i < COUNT_OF(LIFTS); i++) {
        Studio *studio =
            studio_open("{'timeline': {}, 'objects': [{'type': 'box', %s, 'collider': {'restitution': 0}}, "
                        "{'type': 'box', 'name': 'b', 'position': [0, 0.5, 0], 'body': {'asleep': true}}]}",
                        LIFTS[i]);
        expect_near(inspected(studio, 6, "\"velocity\": ["), 0, 1e-3);
        expect_vec3(end_position(studio, 0.25), 1e-3, (Vec3){0, 0.625, 0});
    }
}

TEST(a_raft_floats_level_at_its_draught) {
    Studio *studio = studio_open("{'physics': {'step': 0.02, 'forces': [{'type': 'buoyancy', 'drag': 5}]}, "
                                 "'objects': [{'type': 'box', 'name': 'b', "
                                 "'size': [2, 0.5, 2], 'rotation': [0, 0, 10], 'body': {'density': 750}}]}");
    expect_near(position_at(studio, 2).y, -0.125, 0.025);
    expect_near(end_angle(studio, 2), 0, 0.5);
}

TEST(water_carries_what_is_within_its_edges_without_a_force) {
    for (int outside = 0; outside < 2; outside++) {
        Studio *studio = studio_open(
            "{'physics': {'step': 0.02}, 'objects': [{'type': 'water', 'size': [4, 4], 'resolution': 4, "
            "'waves': [], 'position': [0, 1, 0]}, {'type': 'box', 'name': 'b', 'size': [2, 0.5, 2], "
            "'position': [%d, 1.1, 0], "
            "'body': {'density': 250}}]}",
            9 * outside);
        expect_near(end_position(studio, 1).y, outside ? 1.1 - G / 2 : 1.125, 0.03);
    }
}

TEST(a_spring_pulls_on_the_body_that_it_is_pinned_to) {
    static const struct {
        const char *integrator;
        double stiffness, within;
    } CASES[] = {{"auto", 200, 2e-4}, {"rk4", 200, 2e-4}, {"implicit", 200, 0.01}, {"auto", 1e9, 1e-4}};
    for (size_t i = 0; i < COUNT_OF(CASES); i++) {
        const double k = CASES[i].stiffness;
        Studio *studio = studio_open("{'objects': [{'type': 'box', 'name': 'b', 'body': {'mass': 2}}], "
                                     "'simulators': [{'type': 'springs', "
                                     "'integrator': '%s', 'masses': [{'pinned': true, 'position': [0, 1, "
                                     "0]}, {'pinned': true, 'parent': 'b'}], "
                                     "'springs': [{'ends': [0, 1], 'stiffness': %g}]}]}",
                                     CASES[i].integrator, k);
        expect_near(end_position(studio, 0.25).y, 2 * G / k * (cos(0.25 * sqrt(k / 2)) - 1), CASES[i].within);
    }
}

TEST(a_sleeping_body_heeds_keyed_friction_and_strength) {
    static const char *const FRICTIONS[] = {"0.5", "'=0.5 * (t < 1)'"};
    for (int side = 0; side < 2; side++) {
        Studio *studio =
            studio_open("{'physics': {'step': 0.01, 'gravity': [2, -9, 0]}, 'objects': [{'type': 'plane', "
                        "'collider': {'friction': %s}}, "
                        "{'type': 'box', 'name': 'b', 'position': [0, 0.5, 0], 'body': {'friction': %s}}]}",
                        FRICTIONS[side], FRICTIONS[!side]);
        expect_near(end_position(studio, 1.5).x, 0.25, 0.025);
    }
    Studio *studio = studio_open("{'physics': {'step': 0.01, 'joints': [{'type': 'fixed', 'body': 'b', "
                                 "'break_force': '=5 + 9 * (t < 1)'}]}, "
                                 "'objects': [{'type': 'box', 'name': 'b', 'body': {'mass': 1}}]}");
    expect_near(end_position(studio, 1.5).y, -G / 8, 0.1);
}

TEST(a_rising_tide_lifts_a_sleeping_body) {
    Studio *studio = studio_open("{'physics': {'step': 0.02}, 'objects': [" GROUND
                                 ", {'type': 'water', 'size': [4, 4], 'resolution': 4, 'waves': [], "
                                 "'position': [0, '=t - 1', 0]}, {'type': 'box', 'name': 'b', 'size': 0.2, "
                                 "'position': [0, 0.1, 0], 'body': {}}]}");
    expect_near(end_position(studio, 2).y, 1, 0.25);
}

TEST(knocks_of_the_preroll_are_not_listed) {
    Studio *studio = studio_open("{'timeline': {'fps': 2}, 'physics': {'preroll': 0.2}, 'objects': [" GROUND
                                 ", {'type': 'box', 'position': [0, 0.6, 0], 'body': {}}]}");
    inspected(studio, 0, "\"contacts\": []");
    studio_close(studio);
}

TEST(a_rope_holds_a_body_up) {
    Studio *studio = studio_open(
        "{'objects': [{'type': 'box', 'name': 'b', 'size': 0.4, 'body': {'mass': 5}}], 'simulators': "
        "[{'type': 'rope', 'segments': 4, "
        "'from': [0, 1, 0], 'to': [0, 0.25, 0], 'pins': ['start', {'at': 'end', 'parent': 'b'}]}]}");
    expect_near(end_position(studio, 0.25).y, 0, 0.01);
}

TEST(a_ragdoll_falls_and_keeps_its_bones) {
    Studio *studio =
        studio_open("{'objects': [" GROUND ", {'type': 'skeleton', 'radius': 0.15, 'position': ['=t', 1.3, "
                    "0], 'body': {'ragdoll': true, 'release': 0.1}, 'joints': ["
                    "{'name': 'hip', 'value': [0, 0, -10]}, {'name': 'knee', 'parent': 'hip', 'offset': [0, "
                    "-0.55, 0], 'type': 'revolute', 'value': 20, 'limits': [0, 70]}, "
                    "{'name': 'foot', 'parent': 'knee', 'offset': [0, -0.55, 0]}]}]}");
    expect_vec3(place_at(studio, "hip", 0.08).origin, 1e-9, (Vec3){0.08, 1.3, 0});
    double nearest = INFINITY;
    for (int k = 3; k <= 12; k++) {
        const Vec3 hip = place_at(studio, "hip", 0.1 * k).origin,
                   knee = place_at(studio, "knee", 0.1 * k).origin,
                   foot = place_at(studio, "foot", 0.1 * k).origin;
        expect_near(vec3_distance(hip, knee), 0.55, 2e-3);
        expect_near(vec3_distance(knee, foot), 0.55, 1e-6);
        expect_between(foot.y, 0.14, 2);
        nearest = scalar_min(nearest, vec3_distance(hip, foot));
    }
    expect_near(nearest, 1.1 * scalar_cos(scalar_radians(35)), 0.01);
    expect_between(place_at(studio, "hip", 1.2).origin.y, 0.14, 0.8);
    studio_close(studio);
}

TEST(going_back_in_time_changes_no_bit) {
    const char *scene = "{'timeline': {}, 'objects': [{'type': 'box', 'size': [4, '=1 + t', 4], 'collider': "
                        "true}, {'type': 'cone', 'name': 'b', 'scale': 0.3, "
                        "'position': [0, 1, 0], 'rotation': [30, 0, '=90 * t'], 'body': {'release': 0.1}}]}";
    const Vec3 direct = end_position(studio_open("%s", scene), 0.4);
    Studio *studio = studio_open("%s", scene);
    for (int frame = 0; frame < 12; frame++)
        position_at(studio, frame / 24.0);
    expect_vec3(position_at(studio, 0.4), 0, direct);
    position_at(studio, 0.01);
    expect_vec3(end_position(studio, 0.4), 0, direct);
}

TEST(overlaps_are_named_and_eased_apart) {
    scratch_write("overlap.json", "{\"objects\": [{\"type\": \"box\", \"name\": \"a\", \"collider\": true}, "
                                  "{\"type\": \"box\", \"position\": [0.8, 0, 0], \"body\": {}}]}");
    expect_outcome(program_run("check overlap.json"), 0,
                   "objects[1].body: warning: it starts overlapping \"a\" by 0.2 m");
    Studio *studio = studio_open("{" WEIGHTLESS ", 'objects': [{'type': 'box', 'collider': true}, {'type': "
                                 "'box', 'name': 'b', 'position': [0.8, 0, 0], 'body': {'release': 0}}]}");
    expect_between(position_at(studio, 0.1).x, 0.85, 0.95);
    expect_between(end_position(studio, 0.5).x, 0.999, 1.1);
}

#define SPONGES "'type': 'menger', 'iterations': 3, 'repeat': 2000, 'scale': '=1 + i / n'"

TEST(too_many_triangles_are_refused_in_every_role) {
    static const char *const ROLES[] = {
        "'objects': [{" SPONGES ", 'body': {}}]",
        "'objects': [{" SPONGES ", 'collider': true}], 'simulators': [{'type': 'particles'}]",
        "'objects': [{'type': 'group', 'body': {}, 'children': [{" SPONGES "}]}]",
        "'simulators': [{'type': 'particles', 'emitter': {'type': 'group', 'children': [{" SPONGES "}]}}]",
    };
    for (size_t i = 0; i < COUNT_OF(ROLES); i++)
        expect_contains(studio_mistakes("{%s}", ROLES[i]), "past its limit of 20000000 triangles");
    assert_string_equal(studio_mistakes("{'objects': [{'type': 'menger', 'iterations': 3, 'repeat': 2000, "
                                        "'collider': true}], 'simulators': [{'type': 'particles'}]}"),
                        "");
}

TEST(mistakes) {
    static const char *const OBJECTS[][2] = {
        {"'type': 'plane', 'body': {}", "objects[0].body: an endless shape cannot be a body"},
        {"'type': 'quad', 'body': {}", "a body needs a volume"},
        {"'type': 'group', 'body': {}", "a body needs a volume"},
        {"'type': 'box', 'size': 1e-7, 'body': {}", "at least 0.02 mm thick"},
        {"'type': 'box', 'body': {'mass': 1, 'density': 1}", "has a mass too"},
        {"'type': 'box', 'body': {'ragdoll': true}", "only a skeleton or a model"},
        {"'type': 'box', 'scale': '=1 + t', 'body': {}",
         "objects[0].scale: a rigid body's scale cannot change"},
    };
    for (size_t i = 0; i < COUNT_OF(OBJECTS); i++)
        expect_contains(studio_mistakes("{'objects': [{%s}]}", OBJECTS[i][0]), OBJECTS[i][1]);
    static const char *const JOINTS[][2] = {
        {"'type': 'ball', 'body': 'post', 'to': 'b'",
         "physics.joints[0].body: \"post\" is no rigid body; give it \"body\": {}, or swap"},
        {"'type': 'ball', 'body': 'b', 'to': 'b'", "both ends are on the same body"},
        {"'type': 'spring', 'body': 'b'", "has only one end"},
        {"'type': 'distance', 'body': 'b', 'to_anchor': [0.5, 0, 0]", "its ends are in the same place"},
        {"'type': 'hinge', 'body': 'b', 'limits': [1, 0]", "wrong order"},
        {"'type': 'hinge', 'body': 'b', 'motor': {'speed': 1, 'target': 1}", "has a speed too"},
    };
    for (size_t i = 0; i < COUNT_OF(JOINTS); i++)
        expect_contains(studio_mistakes("{'objects': [" ARM
                                        ", {'type': 'box', 'name': 'post'}], 'physics': {'joints': [{%s}]}}",
                                        JOINTS[i][0]),
                        JOINTS[i][1]);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(mass_comes_from_any_solid),
        cmocka_unit_test(instances_and_their_parts_are_bodies),
        cmocka_unit_test(shapes_roll_by_their_inertia),
        cmocka_unit_test(frictions_hold_and_brake),
        cmocka_unit_test(a_bounce_is_reported_and_keeps_its_share),
        cmocka_unit_test(a_knock_passes_down_a_row),
        cmocka_unit_test(a_pendulum_keeps_its_period_and_its_height),
        cmocka_unit_test(a_chain_carries_a_hundred_times_its_links),
        cmocka_unit_test(limits_and_motors),
        cmocka_unit_test(joints_break_above_their_strength),
        cmocka_unit_test(a_released_body_keeps_the_velocity_of_its_keys),
        cmocka_unit_test(nothing_bumps_on_inner_edges_or_seams),
        cmocka_unit_test(bullets_stay_in_a_room_of_paper),
        cmocka_unit_test(concave_bodies_collide_as_concave),
        cmocka_unit_test(moving_and_growing_colliders_lift_bodies),
        cmocka_unit_test(a_raft_floats_level_at_its_draught),
        cmocka_unit_test(water_carries_what_is_within_its_edges_without_a_force),
        cmocka_unit_test(a_spring_pulls_on_the_body_that_it_is_pinned_to),
        cmocka_unit_test(a_sleeping_body_heeds_keyed_friction_and_strength),
        cmocka_unit_test(a_rising_tide_lifts_a_sleeping_body),
        cmocka_unit_test(knocks_of_the_preroll_are_not_listed),
        cmocka_unit_test(a_rope_holds_a_body_up),
        cmocka_unit_test(a_ragdoll_falls_and_keeps_its_bones),
        cmocka_unit_test(going_back_in_time_changes_no_bit),
        cmocka_unit_test(overlaps_are_named_and_eased_apart),
        cmocka_unit_test(too_many_triangles_are_refused_in_every_role),
        cmocka_unit_test(mistakes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
