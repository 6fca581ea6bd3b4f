// Ropes, hair, cloth and soft bodies, through `inspect`.
#include "support/expect.h"
#include "support/program.h"
#include "support/scratch.h"
#include "support/studio.h"

#include "base/cpu.h"
#include "base/hash.h"
#include "shot/simulation.h"

#include <cJSON.h>
#include <stdio.h>
#include <string.h>

#define G 9.81
#define GROUND "{'type': 'plane', 'collider': true}"
#define WEIGHTLESS "'physics': {'gravity': [0, 0, 0]}, "

enum { MOST_POINTS = 4096 };

// A simulator at one frame.
typedef struct State {
    Vec3 points[MOST_POINTS], velocities[MOST_POINTS];
    int count;
    double energy;
    Vec3 center, velocity; // the means
    Bounds bounds;
} State;

static cJSON *frames;

static void write_scene(double seconds, double fps, const char *format, va_list arguments) {
    char members[2048], text[2200];
    vsnprintf(members, sizeof members, format, arguments); // NOLINT(clang-diagnostic-format-nonliteral)
    snprintf(text, sizeof text, "{'timeline': {'fps': %.17g, 'duration': %.17g}, %s}", fps, seconds + 1 / fps,
             members);
    scratch_write_json("scene.json", text);
}

// Simulates a scene with these members, and keeps the frames from 0 to `seconds`.
static void PRINTF_LIKE(3) film(double seconds, double fps, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    write_scene(seconds, fps, format, arguments);
    va_end(arguments);
    cJSON_Delete(frames);
    frames = cJSON_CreateArray();
    const char *out = expect_success(program_run("inspect scene.json --points --threads 1")).out;
    for (cJSON *frame; (frame = cJSON_ParseWithOpts(out, &out, false));)
        cJSON_AddItemToArray(frames, frame);
    assert_int_equal(cJSON_GetArraySize(frames), (int)round(seconds * fps) + 1);
}

static const cJSON *member(int frame, const char *list, const char *name, const char *key) {
    const cJSON *json = cJSON_GetArrayItem(frames, frame < 0 ? cJSON_GetArraySize(frames) + frame : frame);
    json = cJSON_GetObjectItem(cJSON_GetObjectItem(cJSON_GetObjectItem(json, list), name), key);
    assert_non_null(json);
    return json;
}

static Vec3 vector(const cJSON *json) {
    return (Vec3){json->child->valuedouble, json->child->next->valuedouble,
                  json->child->next->next->valuedouble};
}

// Frame -1 is the last. It is valid until the next call.
static const State *state_of(const char *name, int frame) {
    static State s;
    s.count = cJSON_GetArraySize(member(frame, "simulators", name, "points"));
    assert_in_range(s.count, 1, MOST_POINTS);
    s.energy = member(frame, "simulators", name, "kinetic_energy")->valuedouble;
    s.center = s.velocity = vec3_all(0);
    s.bounds = bounds_empty();
    const cJSON *point = member(frame, "simulators", name, "points")->child;
    const cJSON *velocity = member(frame, "simulators", name, "velocities")->child;
    for (int i = 0; i < s.count; i++, point = point->next, velocity = velocity->next) {
        s.center = vec3_add_scaled(s.center, s.points[i] = vector(point), 1.0 / s.count);
        s.velocity = vec3_add_scaled(s.velocity, s.velocities[i] = vector(velocity), 1.0 / s.count);
        s.bounds = bounds_include(s.bounds, s.points[i]);
    }
    return &s;
}

static const State *last(void) {
    return state_of("s", -1);
}

static Vec3 of_body(int frame, const char *key) {
    return vector(member(frame, "objects", "b", key));
}

TEST(a_rope_hangs_as_a_catenary_even_far_from_the_origin) {
    film(4, 1,
         "'simulators': [{'type': 'rope', 'name': 's', 'position': [10000, 0, 0], 'from': [-1, 0, 0], 'to': "
         "[1, 0, 0],"
         "'length': %.17g, 'segments': 24, 'pins': ['start', 'end'], 'damping': 5}]",
         2 * sinh(1));
    const State *s = last();
    for (int i = 0; i < s->count; i++)
        expect_near(s->points[i].y, cosh(s->points[i].x - 10000) - cosh(1), 0.004);
}

TEST(a_bungee_stretches_under_its_own_weight) {
    film(2, 1,
         "'simulators': [{'type': 'rope', 'name': 's', 'to': [0, -2, 0], 'mass': 3, 'stiffness': 200, "
         "'segments': 10,"
         "'pins': ['start'], 'damping': 15}]");
    expect_near(last()->bounds.min.y, -2 - 3 * G * 2 / (2 * 200), 0.002);
}

TEST(a_rope_slides_as_far_as_friction_lets_it) {
    film(1, 1,
         "'objects': [{'type': 'plane', 'collider': {'friction': 0.8}}], 'simulators': [{'type': 'rope', "
         "'name': 's',"
         "'position': [0, 0.01, 0], 'segments': 10, 'friction': 0.2, 'velocity': [0, 0, 3]}]");
    expect_vec3(last()->center, 0.01, (Vec3){0.5, 0.01, 9 / (2 * 0.4 * G)});
}

TEST(a_fast_rope_is_stopped_by_a_sheet_and_by_a_peg_between_its_points) {
    film(0.25, 4,
         "'objects': [{'type': 'quad', 'size': [9, 9], 'collider': true}], 'simulators': [{'type': 'rope',"
         "'name': 's', 'position': [0, 1, 0], 'velocity': [0, -80, 0], 'segments': 10}]");
    expect_between(last()->bounds.min.y, 0.005, 0.05);
    film(
        1.5, 2,
        "'objects': [{'type': 'box', 'size': [0.01, 0.01, 1], 'position': [0.5, -0.1, 0], 'collider': true}],"
        "'simulators': [{'type': 'rope', 'name': 's', 'segments': 11, 'damping': 3}]");
    expect_between(last()->bounds.max.y, -0.1, -0.04);
}

TEST(ropes_and_cloth_bounce_by_the_lower_restitution) {
    for (int cloth = 0; cloth < 2; cloth++) {
        film(0.4, 5,
             WEIGHTLESS
             "'objects': [{'type': 'plane', 'collider': {'restitution': 0.6}}], 'simulators': [{'type': %s, "
             "'name': 's', 'position': [0, 0.5, 0], 'velocity': [0, -4, 0]}]",
             cloth ? "'cloth', 'resolution': 4, 'restitution': 0.9"
                   : "'rope', 'segments': 4, 'restitution': 0.4");
        expect_vec3(last()->velocity, 0.02, (Vec3){0, 4 * (cloth ? 0.6 : 0.4), 0});
    }
}

TEST(one_rope_catches_another) {
    film(1.5, 2,
         "'simulators': [{'type': 'rope', 'from': [0, 0, -0.5], 'to': [0, 0, 0.5], 'segments': 9, 'pins': "
         "['start', 'end']},"
         "{'type': 'rope', 'name': 's', 'position': [-0.5, 0.2, 0], 'segments': 15, 'damping': 3}]");
    expect_between(last()->bounds.max.y, -0.08, 0.06);
}

TEST(a_light_rope_lifts_a_heavy_crate) {
    film(1.5, 2,
         "'objects': [" GROUND
         ", {'type': 'box', 'name': 'b', 'size': 0.4, 'position': [0, 0.2, 0], 'body': {'mass': 100}}],"
         "'simulators': [{'type': 'rope', 'from': [0, 2, 0], 'to': 'b', 'segments': 10, 'pins': ['start'], "
         "'length':"
         "{'keys': [{'t': 0, 'value': 1.8}, {'t': 1, 'value': 1.3}], 'ease': 'sine'}}]");
    expect_vec3(of_body(-1, "position"), 0.01, (Vec3){0, 0.7, 0});
}

TEST(a_body_on_a_rope_swings_as_a_pendulum) {
    const double period = 2 * PI * sqrt(1 / G) * (1 + 0.2 * 0.2 / 16), x = sin(0.2), y = -cos(0.2);
    film(period, 4 / period,
         "'objects': [{'type': 'sphere', 'name': 'b', 'radius': 0.03, 'position': [%g, %g, 0], 'body': "
         "{'mass': 5}}],"
         "'simulators': [{'type': 'rope', 'to': 'b', 'radius': 0.003, 'segments': 10, 'pins': ['start']}]",
         x, y);
    for (int quarter = 1; quarter <= 4; quarter++)
        expect_near(of_body(quarter, "position").x, x * cos(quarter * PI / 2), 0.005);
}

TEST(cloth_stretches_as_its_modulus_says) {
    for (int fem = 0; fem < 2; fem++) {
        film(1, 1,
             "'simulators': [{'type': 'cloth', 'name': 's', 'size': [0.3, 1], 'resolution': [4, 11], "
             "'rotation': [90, 0, 0],"
             "'pins': ['top'], 'model': '%s', 'stretch': 40, 'shear': 0.1, 'damping': 25, 'self_collision': "
             "false}]",
             fem ? "fem" : "springs");
        expect_near(-0.5 - last()->bounds.min.y, 0.2 * G / (2 * 40), 0.001);
    }
}

// Two rows of points are held, so the clamp is midway between them.
TEST(cloth_bends_as_a_cantilever) {
    film(1, 1,
         "'simulators': [{'type': 'cloth', 'name': 's', 'size': [0.2, 0.08], 'resolution': [11, 5], 'bend': "
         "0.02,"
         "'pins': [{'inside': {'type': 'box', 'size': 0.1, 'position': [-0.12, 0, 0]}}], 'damping': 30,"
         "'self_collision': false}]");
    const double droop = 0.2 * G * pow(0.19, 4) / (8 * 0.02);
    expect_near(-last()->bounds.min.y, droop, 0.25 * droop);
}

TEST(cloth_falls_freely_but_in_air) {
    static const char *const SHEET =
        "'simulators': [{'type': 'cloth', 'name': 's', 'resolution': 4, 'self_collision': false";
    film(1, 1, "%s}]", SHEET);
    expect_near(last()->center.y, -G / 2, 0.003);
    film(1, 1, "%s, 'forces': [{'type': 'wind', 'velocity': [0, 0, 0]}]}]", SHEET);
    expect_near(last()->velocity.y, -sqrt(2 * 0.2 * G / (1.2 * 1.22)), 0.03);
    // A flat plate is pushed along its normal, and without lift only along the flow.
    for (int lift = 0; lift < 2; lift++) {
        film(0.0125, 80, WEIGHTLESS "%s, 'rotation': [0, 0, -45], 'lift': %d, 'forces': [{'type': 'wind'}]}]",
             SHEET, lift);
        expect_near(last()->velocity.y / last()->velocity.x, lift, 0.08);
    }
}

TEST(cloth_drapes_alike_at_two_resolutions) {
    Bounds bounds[2];
    for (int i = 0; i < 2; i++) {
        film(1.5, 2,
             "'objects': [{'type': 'sphere', 'radius': 0.3, 'collider': true}], 'simulators': [{'type': "
             "'cloth', 'name': 's',"
             "'resolution': %d, 'position': [0, 0.31, 0], 'damping': 5, 'self_collision': false}]",
             i ? 24 : 12);
        const State *s = last();
        bounds[i] = s->bounds;
        for (int k = 0; k < s->count; k++)
            expect_between(vec3_length(s->points[k]), 0.3, 0.6);
    }
    expect_between(bounds[0].min.y, -0.3, -0.2);
    expect_vec3(bounds[0].min, 0.04, bounds[1].min);
}

// The triangles of a sheet of n by n points, whose diagonals alternate.
static void sheet_triangle(const State *s, int n, int number, Vec3 corners[3], int points[3]) {
    const int column = number / 2 % (n - 1), row = number / 2 / (n - 1), i = row * n + column;
    const int ring[] = {i, i + n, i + n + 1, i + 1};
    for (int k = 0; k < 3; k++)
        corners[k] = s->points[points[k] = ring[((column + row) % 2 + number % 2 * 2 + k) % 4]];
}

TEST(coarse_cloth_covers_the_rim_and_corners_of_a_table) {
    film(1, 1,
         "'objects': [{'type': 'box', 'size': [0.53, 1, 0.47], 'position': [0, -0.5, 0], 'rotation': [0, 20, "
         "0],"
         "'collider': true}], 'simulators': [{'type': 'cloth', 'name': 's', 'resolution': 10, 'position': "
         "[0, 0.05, 0],"
         "'damping': 4, 'self_collision': false}]");
    const State *s = last();
    expect_between(s->bounds.min.y, -0.45, -0.2);
    const Affine turn = affine_place(vec3_all(0), (Vec3){0, -20, 0}, vec3_all(1), vec3_all(0));
    for (int t = 0; t < 2 * 9 * 9; t++) {
        Vec3 c[3];
        sheet_triangle(s, 10, t, c, (int[3]){0});
        for (int i = 0; i < 21 * 21; i++) {
            const Vec3 p = affine_point(
                &turn, vec3_lerp(vec3_lerp(c[0], c[1], i % 21 / 20.0), c[2], floor(i / 21.0) / 20));
            expect_between(vec3_largest((Vec3){fabs(p.x) - 0.265, p.y, fabs(p.z) - 0.235}), 0, 1);
        }
    }
}

static double side(Vec3 a, Vec3 b, Vec3 c, Vec3 d) {
    return vec3_dot(vec3_cross(vec3_sub(b, a), vec3_sub(c, a)), vec3_sub(d, a));
}

static int count_crossings(const State *s, int n) {
    int crossings = 0;
    for (int a = 0; a < 2 * (n - 1) * (n - 1); a++) {
        Vec3 t[3], u[3];
        int own[3], other[3];
        sheet_triangle(s, n, a, t, own);
        for (int b = 0; b < 2 * (n - 1) * (n - 1); b++) {
            sheet_triangle(s, n, b, u, other);
            for (int k = 0; k < 3 && vec3_distance(t[0], u[0]) < 3.0 / n; k++) {
                const Vec3 p = u[k], q = u[(k + 1) % 3];
                bool pierces = side(t[0], t[1], t[2], p) * side(t[0], t[1], t[2], q) < 0;
                for (int j = 0; j < 3 && pierces; j++)
                    pierces = own[j] != other[k] && own[j] != other[(k + 1) % 3] &&
                              side(p, q, t[j], t[(j + 1) % 3]) * side(p, q, t[0], t[1]) > 0;
                crossings += pierces;
            }
        }
    }
    return crossings;
}

TEST(a_heap_of_cloth_does_not_pass_through_itself) {
    for (int collides = 0; collides < 2; collides++) {
        film(0.75, 4,
             "'objects': [" GROUND
             "], 'simulators': [{'type': 'cloth', 'name': 's', 'resolution': 14, 'position': [0, 0.7, 0],"
             "'rotation': [87, 0, 20], 'self_collision': %s}]",
             collides ? "true" : "false");
        expect_between(last()->bounds.max.y, 0, 0.45);
        expect_between(count_crossings(last(), 14), collides ? 0 : 10, collides ? 0 : 1e9);
    }
}

// The storm whips it through itself. When the wind drops to a breeze, it must fly out whole.
TEST(a_tangled_flag_comes_free) {
    film(1.5, 2,
         "'simulators': [{'type': 'cloth', 'name': 's', 'resolution': 12, 'rotation': [90, 0, 0], 'pins': "
         "['left'],"
         "'damping': '=t < 0.6 ? 0 : 3', 'forces': [{'type': 'wind', 'velocity': ['=t < 0.6 ? -60 : 12', 0, "
         "2]}]}]");
    assert_int_equal(count_crossings(last(), 12), 0);
    expect_between(last()->bounds.max.x, 0.4, 0.55);
}

TEST(pins_follow_their_parents_move_and_let_go) {
    film(1, 2,
         "'objects': [{'type': 'point', 'name': 'hand', 'position': [0, '=t', 0], 'rotation': [0, '=20 * t', "
         "0]}],"
         "'simulators': [{'type': 'cloth', 'name': 's', 'resolution': 5, 'stretch': 10, 'pins': [{'at': "
         "'top_left', 'parent': 'hand'},"
         "{'point': 4, 'move': [0, 0, '=5 + t / 10']}, {'near': [0.6, 0, 0.6], 'release': 0.5}]}]");
    expect_vec3(state_of("s", 1)->points[24], 1e-6, (Vec3){0.5, 0, 0.5});
    const double sine = sin(PI / 9), cosine = cos(PI / 9);
    expect_vec3(last()->points[0], 1e-6, (Vec3){-(cosine + sine) / 2, 1, (sine - cosine) / 2});
    expect_vec3(last()->points[4], 1e-3, (Vec3){0.5, 0, -0.4});
    expect_between(last()->points[24].y, -2, -0.3);
}

// While it is pinned there, it ignores the floor.
TEST(what_was_pinned_to_the_floor_lies_on_it_once_it_is_let_go) {
    static const char *const THINGS[] = {
        "'rope', 'segments': 4, 'position': [0, 0.005, 0], 'pins': [{'at': 'end'",
        "'cloth', 'resolution': 4, 'position': [0, 0.002, 0], 'pins': [{'at': 'border'",
        ("'soft_body', 'resolution': 2, 'shape': {'type': 'box', 'position': [0, 0.5, 0]}, "
         "'pins': [{'at': 'bottom'")};
    for (size_t i = 0; i < COUNT_OF(THINGS); i++) {
        film(0.4, 2.5, "'objects': [" GROUND "], 'simulators': [{'name': 's', 'type': %s, 'release': 0.1}]}]",
             THINGS[i]);
        expect_near(last()->bounds.min.y, 0.005, 0.006);
    }
}

TEST(a_rope_that_lets_go_slips_out_of_its_load_and_then_meets_it) {
    film(1, 4,
         "'objects': [" GROUND
         ", {'type': 'box', 'name': 'b', 'size': [2, 0.4, 2], 'position': [0, 0.6, 0], 'body': {'mass': 5, "
         "'restitution': 0}}], 'simulators': [{'type': 'rope', 'name': 's', 'from': [0, 1.2, 0], 'to': 'b', "
         "'segments': 6, 'pins': [{'at': 'start', 'release': 0.4}, {'at': 'end', 'release': 0}]}]");
    expect_vec3(of_body(1, "position"), 0.005, (Vec3){0, 0.6 - G / 32, 0});
    expect_between(last()->bounds.min.y, 0.4, 0.5);
}

TEST(cloth_of_a_mesh_holds_together_at_its_seams) {
    film(0.75, 4,
         "'objects': [" GROUND
         "], 'simulators': [{'type': 'cloth', 'name': 's', 'resolution': 5, 'self_collision': false,"
         "'shape': {'type': 'box', 'size': 0.5, 'position': [0, 0.6, 0], 'rotation': [20, 0, 30]}}]");
    const State first = *state_of("s", 0), *s = last();
    assert_int_equal(s->count, 24);
    expect_between(s->bounds.min.y, 0, 0.1);
    for (int a = 0; a < s->count; a++)
        for (int b = 0; b < a; b++)
            if (vec3_distance(first.points[a], first.points[b]) < 0.51)
                expect_between(vec3_distance(s->points[a], s->points[b]), 0,
                               1.03 * vec3_distance(first.points[a], first.points[b]));
}

TEST(cloth_catches_a_ball_and_takes_the_momentum_that_it_loses) {
    static const char *const BALL =
        "'objects': [{'type': 'sphere', 'name': 'b', 'radius': 0.15, 'position': [0, 0.3, 0],"
        "'body': {'mass': 1, 'velocity': [0, -2, 0]}}], 'simulators': [{'type': 'cloth',"
        "'name': 's', 'resolution': 11, 'self_collision': false";
    film(2, 1, "%s, 'pins': ['corners']}]", BALL);
    expect_between(of_body(-1, "position").y, -0.15, 0.1);
    expect_near(of_body(-1, "velocity").y, 0, 0.6);
    film(0.25, 4, WEIGHTLESS "%s}]", BALL);
    double momentum = of_body(-1, "velocity").y;
    expect_between(momentum, -1.95, -1.5);
    // A point weighs a third of its triangles.
    const State *s = last();
    for (int t = 0; t < 200; t++) {
        int points[3];
        sheet_triangle(s, 11, t, (Vec3[3]){0}, points);
        for (int k = 0; k < 3; k++)
            momentum += 0.2 / 600 * s->velocities[points[k]].y;
    }
    expect_near(momentum, -2, 0.002);
}

TEST(a_level_hair_droops_as_a_cantilever) {
    film(1, 1,
         "'simulators': [{'type': 'hair', 'name': 's', 'surface': {'type': 'quad', 'rotation': [90, 0, 0]}, "
         "'count': 1,"
         "'length': 0.5, 'stiffness': 2, 'segments': 6, 'damping': 30}]");
    const State *s = last();
    assert_int_equal(s->count, 7);
    expect_near(s->points[0].y - s->points[6].y, 0.5 / (8 * 2), 0.003);
}

TEST(hair_follows_a_head_and_stays_outside_it) {
    film(0.75, 4,
         "'objects': [{'type': 'sphere', 'name': 'head', 'radius': 0.1, 'position': ['=t * t', 0, 0], "
         "'rotation': [0, '=200 * t', 0]}],"
         "'simulators': [{'type': 'hair', 'name': 's', 'surface': 'head', 'angle': 80, 'count': 30, "
         "'damping': "
         "4}]");
    const State *s = last();
    for (int i = 0; i < s->count; i++) {
        const double distance = vec3_distance(s->points[i], (Vec3){0.5625, 0, 0});
        expect_between(distance, i % 9 ? 0.1 : 0.099, i % 9 ? 0.355 : 0.1001);
        if (i % 9 == 0)
            expect_between(s->points[i].y, 0.016, 0.1);
    }
    expect_between(s->bounds.min.y, -0.24, -0.1);
}

TEST(grass_stands_and_leans_with_the_wind) {
    for (int speed = 0; speed <= 3; speed += 3) {
        film(0.5, 2,
             "'simulators': [{'type': 'grass', 'name': 's', 'surface': {'type': 'quad', 'size': [0.001, "
             "0.001]}, "
             "'count': 1, 'damping': 20,"
             "'stiffness': 3, 'forces': [{'type': 'wind', 'velocity': [%d, 0, 0]}]}]",
             speed);
        const double push = 0.5 * 1.2 * 1.22 * speed * speed * 2 / (300 * PI * 0.002); // per kilogram
        const double lean = 0.2 / (8 * 3) * push / G;
        const State *s = last();
        expect_near(s->points[4].x - s->points[0].x, lean, 0.2 * lean + 1e-6);
        expect_near(s->points[4].y, 0.2, 0.001);
    }
}

TEST(a_soft_column_sags_and_bulges_as_its_moduli_say) {
    for (int fem = 0; fem < 2; fem++) {
        film(1, 1,
             "'objects': [{'type': 'plane', 'collider': {'friction': 0}}], 'simulators': [{'type': "
             "'soft_body', 'name': 's',"
             "'model': '%s', 'young': 2e5, 'poisson': 0.3, 'resolution': 4, 'damping': 30, 'self_collision': "
             "false,"
             "'shape': {'type': 'box', 'size': [0.5, 1, 0.5], 'position': [0, 0.5, 0]}}]",
             fem ? "fem" : "springs");
        const Vec3 size = bounds_size(last()->bounds);
        const double strain = 1000 * G / 2e5; // at the foot
        expect_near(1 - size.y, strain / 2, 0.1 * strain / 2);
        expect_near(size.x / 0.5 - 1, 0.3 * strain, 0.3 * 0.3 * strain);
    }
}

TEST(a_spinning_soft_body_keeps_its_energy_and_momentum) {
    film(1, 1,
         WEIGHTLESS "'simulators': [{'type': 'soft_body', 'name': 's', 'shape': {'type': 'box'}, "
                    "'resolution': 2, 'young': 1e7,"
                    "'velocity': [1, 2, 3], 'angular_velocity': [0, 270, 0]}]");
    const double energy = state_of("s", 0)->energy - 7000;
    expect_near(last()->energy - 7000, energy, 0.025 * energy);
    expect_vec3(bounds_center(last()->bounds), 0.002, (Vec3){1, 2, 3});
}

// Its top is pushed through its bottom, and then both are let go.
TEST(a_soft_body_that_is_turned_inside_out_recovers) {
    for (int fem = 0; fem < 2; fem++) {
        film(1.5, 4,
             WEIGHTLESS
             "'simulators': [{'type': 'soft_body', 'name': 's', 'shape': {'type': 'box'}, 'resolution': 2,"
             "'model': '%s', 'damping': 10, 'pins': [{'at': 'bottom', 'release': 0.25},"
             "{'at': 'top', 'move': [0, '=-6 * t', 0], 'release': 0.25}]}]",
             fem ? "fem" : "springs");
        const State first = *state_of("s", 0);
        expect_between(state_of("s", 1)->bounds.min.y, -1.5, -0.95);
        const State *s = last();
        for (int i = 2; i + 1 < s->count; i++)
            expect_near(
                side(s->points[0], s->points[i / 2], s->points[i], s->points[s->count - 1]),
                side(first.points[0], first.points[i / 2], first.points[i], first.points[s->count - 1]),
                0.01);
        expect_near(vec3_distance(s->points[0], s->points[s->count - 1]),
                    vec3_distance(first.points[0], first.points[s->count - 1]), 0.01);
    }
}

TEST(soft_bodies_bounce_off_each_other) {
    film(0.5, 2,
         WEIGHTLESS
         "'simulators': [{'type': 'soft_body', 'name': 's', 'shape': {'type': 'box', 'size': 0.4}, "
         "'resolution': 3,"
         "'velocity': [2, 0, 0]}, {'type': 'soft_body', 'name': 't', 'shape': {'type': 'box', 'size': 0.4},"
         "'resolution': 3, 'position': [0.5, 0.02, 0.01]}]");
    const Vec3 first = last()->center, second = state_of("t", -1)->center;
    expect_between(second.x - first.x, 0.7, 1.35);
    expect_near(first.x + second.x, 0.5 + 2 * 0.5, 0.03);
}

TEST(flesh_takes_the_form_of_a_blend_shape) {
    film(1, 1,
         WEIGHTLESS
         "'simulators': [{'type': 'soft_body', 'name': 's', 'layer': 0.1, 'resolution': 3, 'damping': 10, "
         "'self_collision': false, 'shape': {'type': 'mesh', 'vertices': [[0, 0, 0], [1, 0, 0], [0, 1, 0], "
         "[0, 0, 1]], "
         "'faces': [[0, 2, 1], [0, 1, 3], [0, 3, 2], [1, 2, 3]], 'deformers': [{'type': 'morph', 'targets': "
         "[{'vertices': "
         "[[0, 0, 0], [1.5, 0, 0], [0, 1, 0], [0, 0, 1]], 'weight': '=min(5 * t, 1)'}]}]}}]");
    expect_vec3(last()->bounds.min, 0.02, vec3_all(0));
    expect_vec3(last()->bounds.max, 0.02, (Vec3){1.5, 1, 1});
}

TEST(a_lattice_of_springs_warns_of_a_bulge_that_it_cannot_have) {
    film(0, 1,
         "'simulators': [{'type': 'soft_body', 'shape': {'type': 'box'}, 'resolution': 1, 'model': "
         "'springs', 'poisson': 0.1}]");
    expect_contains(program_run("check scene.json").err, "poisson: warning: springs bulge as 0.25");
}

TEST(flesh_lags_behind_its_shape_and_then_takes_it) {
    film(1, 10,
         WEIGHTLESS
         "'objects': [{'type': 'box', 'name': 'b', 'visible': false, 'position': {'keys': [{'t': 0, 'value': "
         "[0, 0, 0]},"
         "{'t': 0.3, 'value': [0.5, 0, 0]}], 'ease': 'sine'}, 'scale': [1, '=1 + min(t, 0.3)', 1]}],"
         "'simulators': [{'type': 'soft_body', 'name': 's', 'shape': 'b', 'layer': 0.3, 'resolution': 3, "
         "'damping': 10,"
         "'self_collision': false}]");
    expect_between(of_body(1, "position").x - bounds_center(state_of("s", 1)->bounds).x, 0.01, 0.12);
    expect_vec3(last()->bounds.min, 0.01, (Vec3){0, -0.65, -0.5});
    expect_vec3(last()->bounds.max, 0.01, (Vec3){1, 0.65, 0.5});
}

#define EVERYTHING                                                                                           \
    "'objects': [" GROUND                                                                                    \
    ", {'type': 'box', 'name': 'b', 'size': 0.2, 'position': [0, 0.1, 0], 'rotation': [0, '=90 * t', 0]}],"  \
    "'physics': {'forces': [{'type': 'wind', 'randomness': 1}]}, 'simulators': ["                            \
    "{'type': 'hair', 'surface': 'b', 'count': 40, 'guides': 10}, {'type': 'rope', 'position': [-0.5, "      \
    "0.27, 0]},"                                                                                             \
    "{'type': 'soft_body', 'shape': 'b', 'layer': 0.05, 'resolution': 2, 'angular_velocity': [0, 0, 500]},"  \
    "{'type': 'cloth', 'name': 's', 'model': '%s', 'resolution': %d, 'position': [0, 0.25, 0], 'velocity': " \
    "[0, -1, 0]}]"

// The cloth is large enough to be cut into blocks.
TEST(threads_and_instruction_sets_change_no_bit) {
    film(0.0125, 80, EVERYTHING, "springs", 64);
    const char *expected =
        expect_success(program_run("inspect scene.json --points --frames 1 --threads 3 | cksum")).out;
    for (Isa isa = ISA_BASELINE; isa <= cpu_best_isa(); isa++)
        assert_string_equal(
            expected,
            shell_run(
                "ANIMRENDER_ISA=%s $ANIMRENDER inspect scene.json --points --frames 1 --threads 1 | cksum",
                cpu_isa_name(isa))
                .out);
}

// Hashes what is drawn at a time, and checks that it is finite.
static uint64_t drawn_at(Studio *studio, double time) {
    Report report = {0};
    const Affine camera = affine_identity();
    assert_true(simulation_seek(studio->stage.simulation, time, &report));
    simulation_draw(studio->stage.simulation, &studio->stage.shapes, &camera);
    uint64_t hash = 0;
    for (size_t node = 0; node < studio->scene.nodes.count; node++) {
        const Shape *shape = simulation_shape(studio->stage.simulation, (int)node);
        if (!shape)
            continue;
        const Mesh *mesh = &shape->geometry.mesh;
        assert_true(mesh->triangle_count + shape->geometry.segment_count > 0);
        for (size_t i = 0; i < mesh->vertex_count; i++) {
            expect_between(vec3_length(vec3_from_float(mesh->positions[i])), 0, 2);
            if (mesh->normals)
                expect_near(vec3_length(vec3_from_float(mesh->normals[i])), 1, 1e-5);
        }
        hash = hash_combine(hash, hash_bytes(mesh->positions, mesh->vertex_count * sizeof *mesh->positions));
    }
    return hash;
}

TEST(a_restored_state_goes_on_exactly) {
    Studio *saved = studio_open("{" EVERYTHING "}", "fem", 6),
           *fresh = studio_open("{" EVERYTHING "}", "fem", 6);
    Archive archive = {0};
    Report report = {0};
    const uint64_t early = drawn_at(saved, 0.051);
    assert_true(simulation_archive(saved->stage.simulation, &archive, &report));
    archive.restoring = true;
    archive.position = 0;
    assert_true(simulation_archive(fresh->stage.simulation, &archive, &report));
    assert_true(drawn_at(fresh, 0.051) == early);
    assert_true(drawn_at(saved, 0.09) == drawn_at(fresh, 0.09));
    assert_true(drawn_at(saved, 0.09) != early);
    free(archive.bytes.items);
    studio_close(saved);
    studio_close(fresh);
}

TEST(going_back_before_a_release_changes_no_bit) {
    uint64_t hashes[2];
    for (int back = 0; back < 2; back++) {
        Studio *studio = studio_open("{" WEIGHTLESS "'objects': [" GROUND
                                     "], 'simulators': [{'type': 'rope', 'segments': 8, "
                                     "'position': [0, -0.01, 0], 'velocity': [0, -0.02, 0], 'pins': [{'at': "
                                     "'start', 'release': 0.15}]}]}");
        if (back) {
            drawn_at(studio, 0.05); // which leaves a checkpoint
            drawn_at(studio, 0.25);
        }
        hashes[back] = drawn_at(studio, 0.14);
        studio_close(studio);
    }
    assert_true(hashes[0] == hashes[1]);
}

TEST(mistakes_say_how_to_mend_them) {
    static const char *const CASES[][2] = {
        {"'cloth', 'resolution': [2000, 2000]", "resolution: that is 4000000 points"},
        {"'cloth', 'resolution': 4, 'pins': [16]", "pins[0]: there is no point 16"},
        {"'cloth', 'pins': ['left', 'start']", "pins[1]: only a rope"},
        {"'cloth', 'pins': [{'at': 'left', 'point': 1}]", "with one of"},
        {"'cloth', 'size': 2, 'shape': {'type': 'quad'}", "size: the \"shape\" has a size"},
        {"'rope', 'length': 0.5", "length: the ends start 1 m apart"},
        {"'soft_body', 'shape': {'type': 'disk'}", "shape: this surface is open"},
        {"'soft_body', 'shape': {'type': 'box'}, 'restitution': 1", "restitution: unknown key"},
        {"'hair', 'surface': {'type': 'box'}, 'restitution': 1", "restitution: unknown key"},
        {"'grass', 'surface': {'type': 'plane'}", "surface: a plane has no end"},
        {"'hair', 'surface': {'type': 'quad'}, 'facing': [0, -1, 0], 'angle': 30",
         "angle: this leaves next to none"},
    };
    for (size_t i = 0; i < COUNT_OF(CASES); i++)
        expect_contains(studio_mistakes("{'simulators': [{'type': %s}]}", CASES[i][0]), CASES[i][1]);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_rope_hangs_as_a_catenary_even_far_from_the_origin),
        cmocka_unit_test(a_bungee_stretches_under_its_own_weight),
        cmocka_unit_test(a_rope_slides_as_far_as_friction_lets_it),
        cmocka_unit_test(a_fast_rope_is_stopped_by_a_sheet_and_by_a_peg_between_its_points),
        cmocka_unit_test(ropes_and_cloth_bounce_by_the_lower_restitution),
        cmocka_unit_test(one_rope_catches_another),
        cmocka_unit_test(a_light_rope_lifts_a_heavy_crate),
        cmocka_unit_test(a_body_on_a_rope_swings_as_a_pendulum),
        cmocka_unit_test(cloth_stretches_as_its_modulus_says),
        cmocka_unit_test(cloth_bends_as_a_cantilever),
        cmocka_unit_test(cloth_falls_freely_but_in_air),
        cmocka_unit_test(cloth_drapes_alike_at_two_resolutions),
        cmocka_unit_test(coarse_cloth_covers_the_rim_and_corners_of_a_table),
        cmocka_unit_test(a_heap_of_cloth_does_not_pass_through_itself),
        cmocka_unit_test(a_tangled_flag_comes_free),
        cmocka_unit_test(pins_follow_their_parents_move_and_let_go),
        cmocka_unit_test(what_was_pinned_to_the_floor_lies_on_it_once_it_is_let_go),
        cmocka_unit_test(a_rope_that_lets_go_slips_out_of_its_load_and_then_meets_it),
        cmocka_unit_test(cloth_of_a_mesh_holds_together_at_its_seams),
        cmocka_unit_test(cloth_catches_a_ball_and_takes_the_momentum_that_it_loses),
        cmocka_unit_test(a_level_hair_droops_as_a_cantilever),
        cmocka_unit_test(hair_follows_a_head_and_stays_outside_it),
        cmocka_unit_test(grass_stands_and_leans_with_the_wind),
        cmocka_unit_test(a_soft_column_sags_and_bulges_as_its_moduli_say),
        cmocka_unit_test(a_spinning_soft_body_keeps_its_energy_and_momentum),
        cmocka_unit_test(a_soft_body_that_is_turned_inside_out_recovers),
        cmocka_unit_test(soft_bodies_bounce_off_each_other),
        cmocka_unit_test(flesh_takes_the_form_of_a_blend_shape),
        cmocka_unit_test(a_lattice_of_springs_warns_of_a_bulge_that_it_cannot_have),
        cmocka_unit_test(flesh_lags_behind_its_shape_and_then_takes_it),
        cmocka_unit_test(threads_and_instruction_sets_change_no_bit),
        cmocka_unit_test(a_restored_state_goes_on_exactly),
        cmocka_unit_test(going_back_before_a_release_changes_no_bit),
        cmocka_unit_test(mistakes_say_how_to_mend_them),
    };
    const int failures = cmocka_run_group_tests(tests, NULL, NULL);
    cJSON_Delete(frames);
    return failures;
}
