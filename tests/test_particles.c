// Particles and flocks, against school physics and statistics.
#include "support/expect.h"
#include "support/simulated.h"

#define G 9.81
#define NO_OBJECTS ""

static Studio *particles(const char *objects, const char *keys) {
    return studio_open(
        "{'camera': {'position': [0, 0, 10], 'look_at': [0, 0, 0], 'fov': 90}, 'objects': [%s],"
        "'simulators': [{'type': 'particles', 'name': 'p', %s}]}",
        objects, keys);
}

static const Reading *particles_at(const char *objects, const char *keys, double time) {
    Studio *studio = particles(objects, keys);
    const Reading *reading = simulated_at(studio, "p", time);
    studio_close(studio);
    return reading;
}

TEST(each_birth_has_its_own_time) {
    const Reading *stream =
        particles_at(NO_OBJECTS, "'rate': 1000, 'life': 0.25, 'velocity': [1, 0, 0]", 0.601);
    assert_int_equal(stream->count, 250);
    for (size_t i = 0; i < stream->count; i++) {
        const double age = 0.2495 - 0.001 * (double)i;
        expect_vec3(stream->points.items[i], 3e-5, (Vec3){age, -G / 2 * age * age, 0});
    }
    assert_int_equal(particles_at(NO_OBJECTS, "'rate': '=400 * t'", 1)->count, 200);
    assert_int_equal(
        particles_at(NO_OBJECTS, "'bursts': [{'count': 7}, {'t': 0.1001, 'count': 5}]", 0.1)->count, 7);
    assert_in_range(
        particles_at(NO_OBJECTS, "'bursts': [{'repeat': 100, 'count': 10, 'variance': 10}]", 0)->count, 850,
        1150);
}

TEST(the_rate_can_follow_the_area_on_screen) {
    // The view is 20 m high at the origin.
    const double expected = 50000 * 0.5 * PI / (20 * 20 * 16.0 / 9);
    expect_near(
        (double)particles_at(NO_OBJECTS, "'screen_rate': 50000, 'emitter': {'type': 'sphere'}", 0.5)->count,
        expected, 2);
}

TEST(emitters_fill_their_shapes_evenly) {
    const Reading *box = particles_at(
        NO_OBJECTS, "'bursts': [{'count': 4000}], 'speed': 2, 'emitter': {'type': 'box', 'scale': [1, 2, 4]}",
        0);
    double on_ends = 0;
    for (size_t i = 0; i < box->count; i++) {
        const bool on_end = fabs(box->points.items[i].z) >= 2;
        on_ends += on_end;
        expect_near(box->velocities.items[i].z, on_end ? box->points.items[i].z : 0, 1e-5);
    }
    expect_near(on_ends / 4000, 2.0 / 14, 0.02);

    const Reading *ring = particles_at(
        "{'type': 'torus', 'name': 'ring', 'major_radius': 2, 'minor_radius': 0.5, 'position': [0, 3, 0]}",
        "'bursts': [{'count': 300}], 'emitter': 'ring', 'emit_from': 'volume'", 0);
    double squares = 0;
    for (const Vec3 *p = ring->points.items; p < ring->points.items + ring->count; p++) {
        const double from_core = hypot(hypot(p->x, p->z) - 2, p->y - 3);
        expect_between(from_core, 0, 0.501);
        squares += from_core * from_core;
    }
    expect_near(squares / 300, 0.125, 0.015);

    const Reading *corners = particles_at(
        NO_OBJECTS,
        "'bursts': [{'count': 50}], 'emitter': {'type': 'box', 'size': 2}, 'emit_from': 'vertices'", 0);
    for (size_t i = 0; i < corners->count; i++)
        expect_vec3(vec3_abs(corners->points.items[i]), 0, vec3_all(1));
}

TEST(velocity_turns_spreads_and_is_inherited) {
    const Reading *cone = particles_at(
        NO_OBJECTS,
        "'bursts': [{'count': 3000}], 'velocity': [0, 2, 0], 'spread': 60, 'gravity': 0, 'inherit': 0.5,"
        "'emitter': {'type': 'point', 'rotation': [0, 0, -90], 'position': [0, 0, '=6 * t']}",
        0.01);
    for (size_t i = 0; i < cone->count; i++) {
        expect_near(vec3_distance(cone->velocities.items[i], (Vec3){0, 0, 3}), 2, 1e-5);
        expect_between(cone->velocities.items[i].x, 1 - 1e-5, 2);
    }
    expect_vec3(simulated_mean(cone->velocities.items, cone->count), 0.05, (Vec3){1.5, 0, 3});
}

#define ONE "'bursts': [{'count': 1}], 'life': 99, 'radius': 0.1, "

TEST(even_forces_add_up_on_the_fast_path) {
    const Reading *reading =
        particles_at(NO_OBJECTS,
                     "'bursts': [{'count': 1}], 'life': 9, 'velocity': [0, 0, 0], 'mass': 2, 'drag': 0.25, "
                     "'forces': [{'type': 'gravity', 'acceleration': [3, 0, 0]}, {'type': 'drag', 'linear': "
                     "1, 'rate': 0.25}]",
                     1);
    expect_vec3(reading->velocities.items[0], 0.01, vec3_scale((Vec3){3, -G, 0}, 1 - exp(-1)));
}

TEST(a_bounce_keeps_restitution_squared_and_ends_in_rest) {
    Studio *studio = particles("{'type': 'plane', 'collider': {'restitution': 0.6}}",
                               ONE "'position': [0, 1.1, 0], 'restitution': 1");
    expect_near(simulated_at(studio, "p", 1.6 * sqrt(2 / G))->points.items[0].y, 0.1 + 0.36, 1e-3);
    const Reading *rest = simulated_at(studio, "p", 2.5);
    expect_near(rest->points.items[0].y, 0.1, 1e-4);
    expect_near(rest->kinetic_energy, 0, 1e-12);
    studio_close(studio);
}

TEST(friction_holds_or_slows_on_any_kind_of_slope) {
    static const char *const SLOPES[] = {"'type': 'plane'", "'type': 'box', 'size': [40, 1e-5, 40]",
                                         "'type': 'quad', 'size': 40"};
    for (size_t i = 0; i < 2 * COUNT_OF(SLOPES); i++) {
        const double friction = i % 2 ? 0.2 : 0.6, angle = scalar_radians(25);
        Studio *studio = studio_open(
            "{'objects': [{%s, 'name': 'slope', 'rotation': [0, 0, -25], 'collider': {'friction': %g}}],"
            "'simulators': [{'type': 'particles', 'name': 'p', " ONE
            "'parent': 'slope', 'position': [0, 0.1, 0], 'friction': %g}]}",
            SLOPES[i / 2], friction, friction);
        const Vec3 end = simulated_at(studio, "p", 1)->points.items[0];
        expect_near(end.x * cos(angle) - end.y * sin(angle),
                    scalar_max(G / 2 * (sin(angle) - friction * cos(angle)), 0), 0.005);
        studio_close(studio);
    }
}

TEST(fast_things_do_not_pass_thin_ones) {
    const Reading *bullets = particles_at(
        "{'type': 'quad', 'size': 900, 'rotation': [0, 0, 90], 'position': [1, 0, 0], 'collider': true}",
        "'rate': 2000, 'radius': 0, 'velocity': [900, 0, 0], 'spread': 30", 0.1);
    expect_between(bullets->bounds.max.x, 0, 1);
    // A wall at 500 m/s leaves a still ball going at (1 + e) times that.
    const Reading *struck = particles_at(
        "{'type': 'disk', 'rotation': [90, 0, 0], 'position': [0, 0, '=500 * t - 3'], 'collider': true}",
        ONE "'gravity': 0", 0.02);
    expect_vec3(struck->velocities.items[0], 1e-3, (Vec3){0, 0, 650});
    const Reading *swollen = particles_at("{'type': 'sphere', 'radius': '=0.1 + 100 * t', 'collider': true}",
                                          ONE "'gravity': 0, 'restitution': 0, 'position': [0, 0, 1]", 0.025);
    expect_near(swollen->points.items[0].z, 2.7, 0.03);
}

TEST(a_carved_bowl_and_a_shaken_cup_hold_their_grains) {
    const Reading *bowl =
        particles_at("{'type': 'difference', 'collider': true, 'children': [{'type': 'box', 'size': [3, 1.5, "
                     "3], 'position': [0, -0.75, 0]}, {'type': 'sphere'}]}",
                     ONE "'restitution': 0, 'position': [0, -0.5, 0]", 0.5);
    expect_near(bowl->points.items[0].y, -0.9, 0.01);
    const Reading *cup = particles_at(
        "{'type': 'group', 'collider': true, 'position': ['=0.3 * sin(20 * t)', 0, 0], 'children': ["
        "{'type': 'quad', 'repeat': 4, 'position': [0, -0.5, 0], 'pivot': [0, 0.5, 0], 'rotation': [0, 0, "
        "'=90 * i']},"
        "{'type': 'quad', 'repeat': 2, 'position': [0, 0, '=i - 0.5'], 'rotation': [90, 0, 0]},"
        "{'type': 'sphere', 'repeat': 24, 'radius': 0.02, 'position': ['=0.03 * i - 0.4', 0.2, 0]}]}",
        "'bursts': [{'count': 40}], 'speed': 20, 'restitution': 0.3", 0.5);
    expect_between(vec3_largest(vec3_max(vec3_abs(vec3_sub(cup->bounds.min, (Vec3){0.3 * sin(10), 0, 0})),
                                         vec3_abs(vec3_sub(cup->bounds.max, (Vec3){0.3 * sin(10), 0, 0})))),
                   0.3, 0.4801);
}

TEST(a_hidden_skinned_arm_lifts_what_lies_on_it) {
    const Reading *reading = particles_at(
        "{'type': 'skeleton', 'name': 'bones', 'joints': [{'name': 'root', 'type': 'prismatic', 'axis': [0, "
        "1, 0], 'value': '=t * t'}, {'name': 'tip', 'parent': 'root', 'offset': [1, 0, 0]}]},"
        "{'type': 'box', 'size': [2, 0.2, 1], 'visible': false, 'collider': true, 'deformers': [{'type': "
        "'skin', 'skeleton': 'bones'}]}",
        ONE "'position': [0.5, 0.2, 0]", 0.5);
    expect_vec3(reading->points.items[0], 1e-3, (Vec3){0.5, 0.45, 0});
    expect_near(reading->velocities.items[0].y, 1, 0.01);
}

TEST(a_hail_of_particles_shares_its_momentum_with_a_body) {
    Studio *studio = studio_open(
        "{'physics': {'gravity': [0, 0, 0]}, 'objects': [{'type': 'box', 'name': 'b', 'body': {'mass': 2}}],"
        "'simulators': [{'type': 'particles', 'name': 'p', 'position': [-1, 0, 0], 'velocity': [10, 0, 0],"
        "'mass': 0.1, 'bursts': [{'repeat': 10, 't': '=0.01 * i', 'count': 1}]}]}");
    const Reading *reading = simulated_at(studio, "p", 0.4);
    const Affine *body = &studio->stage.world_from_node[studio_node(studio, "b")];
    // Their centre of mass goes on as it did: on average the particles set off at 0.045 s.
    expect_near(2 * body->origin.x + simulated_mean(reading->points.items, 10).x, -1 + 10 * 0.355, 0.03);
    expect_between(body->origin.x, 1, 1.5);
    studio_close(studio);
}

TEST(particles_that_collide_keep_momentum_and_their_distance) {
    Studio *studio = particles(
        NO_OBJECTS,
        "'bursts': [{'count': 150}], 'emitter': {'type': 'sphere'}, 'speed': -4, 'radius': 0.03, 'mass': 1,"
        "'gravity': 0, 'self_collision': true, 'restitution': 0.5");
    const Reading *before = simulated_at(studio, "p", 0), *after = simulated_at(studio, "p", 0.6);
    expect_vec3(simulated_mean(after->velocities.items, 150), 1e-5,
                simulated_mean(before->velocities.items, 150));
    expect_between(after->kinetic_energy / before->kinetic_energy, 0, 0.5);
    for (size_t i = 0; i < 150; i++)
        for (size_t k = 0; k < i; k++)
            expect_between(vec3_distance(after->points.items[i], after->points.items[k]), 0.057, 9);
    studio_close(studio);
}

TEST(children_start_where_and_when_their_parent_ends) {
    const Reading *stars = particles_at(
        NO_OBJECTS,
        "'bursts': [{'count': 1}], 'life': 0.201, 'velocity': [1, 0, 0], 'gravity': 0, 'children': ["
        "{'count': 30, 'speed': 2, 'inherit': 0, 'gravity': 0}]",
        0.3);
    assert_int_equal(stars->count, 30);
    for (size_t i = 0; i < stars->count; i++)
        expect_near(vec3_distance(stars->points.items[i], (Vec3){0.201, 0, 0}), 2 * 0.099, 1e-5);
    const Reading *splash = particles_at(
        "{'type': 'plane', 'collider': true}",
        ONE "'position': [0, 1.1, 0], 'die_on_collision': true, 'children': ["
            "{'when': 'collision', 'count': 4, 'life': 0.01, 'radius': 0}, {'of': 0, 'count': 5, "
            "'inherit': 0, 'gravity': 0}]",
        0.6);
    assert_int_equal(splash->count, 20);
    expect_near(splash->bounds.min.y, 0.108, 0.005);
    assert_int_equal(
        particles_at(NO_OBJECTS,
                     "'bursts': [{'count': 3}], 'life': 0.5, 'children': [{'when': 'life', 'count': 40}]", 1)
            ->count,
        60);
}

TEST(a_ball_is_drawn_as_its_age_says) {
    Studio *studio = particles(
        NO_OBJECTS,
        "'bursts': [{'count': 1}], 'life': 1, 'velocity': [2, 0, 0], 'gravity': 0, 'radius': 0.1, 'stretch': "
        "0.1,"
        "'color': [1, 0.5, 4], 'over_life': {'color': [1, [0, 1, 1]], 'opacity': [1, 0], 'radius': [1, 3, "
        "0]}");
    const Geometry *ball = simulated_geometry(studio, "p", 0.25);
    expect_vec3(vec3_from_float(ball->mesh.colors[0]), 1e-6, (Vec3){0.75, 0.5, 4});
    expect_vec3(vec3_from_float(ball->stretches[0]), 1e-6, (Vec3){-0.2, 0, 0});
    expect_vec3(((Vec3){ball->radii[0], ball->opacities[0], ball->lifetimes[0].death}), 1e-6,
                (Vec3){0.2, 0.75, 0.75});
    studio_close(studio);
}

TEST(a_trail_lies_along_the_path_and_outlasts_its_particle) {
    Studio *studio = particles(
        NO_OBJECTS, "'bursts': [{'t': 0.01, 'count': 1}], 'life': 0.5, 'velocity': [1, 0, 0], 'trail': 0.2");
    for (int i = 0; i < 14; i++) {
        const double time = 0.02 + 0.0513 * i;
        const Mesh *trail = &simulated_geometry(studio, "p", time)->mesh;
        expect_near(trail->positions[0].x, scalar_min(time - 0.01, 0.5), 1e-5);
        expect_near(trail->positions[trail->vertex_count - 1].x, scalar_max(time - 0.21, 0), 1e-5);
        for (const Float3 *p = trail->positions; p < trail->positions + trail->vertex_count; p++)
            expect_near(p->y, -G / 2 * p->x * p->x, 5e-4);
    }
    assert_int_equal(simulated_geometry(studio, "p", 0.72)->mesh.vertex_count, 0);
    studio_close(studio);
}

TEST(copies_face_their_way_and_billboards_the_camera) {
    Studio *studio =
        particles(NO_OBJECTS, ONE "'velocity': [3, 4, 0], 'shape': {'type': 'cone'}, 'orient': 'velocity'");
    expect_vec3(simulated_geometry(studio, "p", 0)->copies.items[0].z, 1e-6, (Vec3){0.6, 0.8, 0});
    studio_close(studio);
    studio = particles(NO_OBJECTS, ONE "'draw': 'billboards', 'orient': 'fixed'");
    const Affine *copy = simulated_geometry(studio, "p", 0)->copies.items;
    expect_vec3(copy->y, 1e-6, (Vec3){0, 0, 0.1});
    expect_vec3(copy->z, 1e-6, (Vec3){0, -0.1, 0});
    studio_close(studio);
}

static double glow_in_picture(const char *keys) {
    return studio_mean(
               "{'image': {'width': 16, 'height': 16}, 'render': {'spp': 64}, 'lights': [],"
               "'camera': {'type': 'orthographic', 'position': [0, 0, 5], 'look_at': [0, 0, 0], 'height': 2, "
               "'shutter': 1},"
               "'simulators': [{'type': 'particles', 'radius': 0.5, 'gravity': 0, 'velocity': [5, 0, 0], %s,"
               "'material': {'type': 'diffuse', 'color': 0, 'emission': 1}}]}",
               keys)
               .x /
           (PI / 16);
}

TEST(blur_shows_a_particle_for_just_the_time_that_it_lives) {
    expect_near(glow_in_picture("'bursts': [{'count': 1}], 'life': '=0.3 / 24'"), 0.3, 0.02);
    expect_near(glow_in_picture("'bursts': [{'t': '=0.3 / 24', 'count': 1}]"), 0.7, 0.02);
}

TEST(every_preset_runs_and_gives_way_to_the_scene) {
    static const char *const PRESETS[] = {"fireworks", "fountain", "waterfall", "sparks",
                                          "explosion", "rain",     "snow",      "leaves"};
    for (size_t i = 0; i < COUNT_OF(PRESETS); i++) {
        Studio *studio =
            studio_open("{'simulators': [{'type': 'particles', 'name': 'p', 'preset': '%s', 'rate': 0,"
                        "'bursts': [{'count': 3}], 'children': []}]}",
                        PRESETS[i]);
        assert_int_equal(simulated_at(studio, "p", 0.05)->count, 3);
        const Geometry *geometry = simulated_geometry(studio, "p", 0.05);
        assert_true(geometry->mesh.vertex_count + geometry->copies.count >= 3);
        studio_close(studio);
    }
}

TEST(mistakes_are_named) {
    static const char *const CASES[][2] = {
        {"'emitter': {'type': 'plane'}", "emitter: is an endless plane"},
        {"'emitter': {'type': 'quad'}, 'emit_from': 'volume'", "has no inside"},
        {"'spin': 90", "spin: only copies and billboards turn"},
        {"'draw': 'metaballs', 'orient': 'fixed'", "orient: only copies and billboards turn"},
        {"'draw': 'copies'", "add a \"shape\""},
        {"'children': [{'of': 0}]", "children[0].of: must be the position of an earlier child"},
        {"'draw': 'metaballs', 'trail': 1", "only spheres leave trails"},
        {"'bursts': [{'t': -1}]", "lengthen physics.preroll"}};
    for (size_t i = 0; i < COUNT_OF(CASES); i++)
        expect_contains(studio_mistakes("{'simulators': [{'type': 'particles', %s}]}", CASES[i][0]),
                        CASES[i][1]);
    Studio *studio = particles(NO_OBJECTS, "'rate': 1e12");
    expect_contains(simulated_failure(studio, 1), "limit of 20000000 particles");
    studio_close(studio);
}

static Studio *flock(const char *objects, const char *keys) {
    return studio_open("{'physics': {'step': '=1 / 60'}, 'objects': [%s], 'simulators': [{'type': 'flock', "
                       "'name': 'f', 'count': 40, %s}]}",
                       objects, keys);
}

TEST(a_flock_lines_up_keeps_its_spacing_and_reaches_its_target) {
    Studio *studio =
        flock("{'type': 'point', 'name': 'roost', 'position': [-20, 5, 0]}", "'target': 'roost'");
    const Reading *reading = simulated_at(studio, "f", 3);
    double gaps = 0, speed = 0;
    for (size_t i = 0; i < 40; i++) {
        speed += vec3_length(reading->velocities.items[i]) / 40;
        double nearest = INFINITY;
        for (size_t k = 0; k < 40; k++)
            nearest = k == i ? nearest
                             : scalar_min(nearest,
                                          vec3_distance(reading->points.items[i], reading->points.items[k]));
        gaps += nearest;
    }
    expect_between(speed, 3, 5); // currents hurry and slow them
    expect_between(vec3_length(simulated_mean(reading->velocities.items, 40)) / speed, 0.9, 1);
    expect_between(gaps / 40, 0.4, 0.8);
    reading = simulated_at(studio, "f", 12);
    expect_vec3(simulated_mean(reading->points.items, 40), 7, (Vec3){-20, 5, 0});
    studio_close(studio);
}

TEST(a_flock_steers_round_obstacles_and_threats) {
    static const char *const SCENES[][2] = {
        {"{'type': 'sphere', 'radius': 2, 'position': [8, 0, 0], 'collider': true}", "'target': [99, 0, 0]"},
        {"", "'target': [99, 0, 0], 'flee': [{'position': [8, 0, 0], 'radius': 5}]"}};
    for (size_t i = 0; i < COUNT_OF(SCENES); i++) {
        Studio *studio = flock(SCENES[i][0], SCENES[i][1]);
        for (int tenth = 0; tenth < 50; tenth++) {
            const Reading *reading = simulated_at(studio, "f", tenth / 10.0);
            for (size_t k = 0; k < reading->count; k++)
                expect_between(vec3_distance(reading->points.items[k], (Vec3){8, 0, 0}), 2.2, 99);
        }
        expect_between(simulated_at(studio, "f", 5)->bounds.min.x, 10, 30);
        studio_close(studio);
    }
}

// From the covariance: 1 for a ball, and 0 for a flat sheet or a line.
static double roundness(const Reading *reading) {
    const Vec3 mean = simulated_mean(reading->points.items, reading->count);
    Vec3 x = {0}, y = {0}, z = {0};
    for (size_t i = 0; i < reading->count; i++) {
        const Vec3 d = vec3_sub(reading->points.items[i], mean);
        x = vec3_add_scaled(x, d, d.x), y = vec3_add_scaled(y, d, d.y), z = vec3_add_scaled(z, d, d.z);
    }
    return vec3_dot(x, vec3_cross(y, z)) / pow((x.x + y.y + z.z) / 3, 3);
}

TEST(a_flock_billows_out_of_a_ball) {
    Studio *studio = studio_open(
        "{'physics': {'step': 0.03}, 'simulators': [{'type': 'flock', 'name': 'f', 'count': 200}]}");
    double mean = 0;
    for (int second = 3; second < 9; second++)
        mean += roundness(simulated_at(studio, "f", second)) / 6;
    expect_between(mean, 0.001, 0.35);
    studio_close(studio);
}

TEST(birds_are_dark_but_copies_keep_their_material) {
    Studio *studio =
        flock("{'type': 'box', 'name': 'fish', 'material': {'color': 'gold'}}", "'shape': 'fish'");
    const Node *nodes = studio->scene.nodes.items;
    assert_int_equal(nodes[studio_node(studio, "f")].material, nodes[studio_node(studio, "fish")].material);
    studio_close(studio);
    studio = flock(NO_OBJECTS, "'seed': 1");
    assert_int_not_equal(studio->scene.nodes.items[studio_node(studio, "f")].material,
                         studio->scene.default_material);
    studio_close(studio);
}

TEST(a_herd_keeps_its_height_and_faces_its_heading) {
    Studio *studio = flock(NO_OBJECTS, "'climb': 0, 'position': [0, 1, 0], 'shape': {'type': 'box'}");
    const Reading *reading = simulated_at(studio, "f", 2);
    const Geometry *geometry = simulated_geometry(studio, "f", 2);
    for (size_t i = 0; i < 40; i++) {
        expect_near(geometry->copies.items[i].origin.y, 1, 1e-6);
        expect_vec3(geometry->copies.items[i].z, 1e-6, vec3_normalize(reading->velocities.items[i]));
    }
    studio_close(studio);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_birth_has_its_own_time),
        cmocka_unit_test(the_rate_can_follow_the_area_on_screen),
        cmocka_unit_test(emitters_fill_their_shapes_evenly),
        cmocka_unit_test(velocity_turns_spreads_and_is_inherited),
        cmocka_unit_test(even_forces_add_up_on_the_fast_path),
        cmocka_unit_test(a_bounce_keeps_restitution_squared_and_ends_in_rest),
        cmocka_unit_test(friction_holds_or_slows_on_any_kind_of_slope),
        cmocka_unit_test(fast_things_do_not_pass_thin_ones),
        cmocka_unit_test(a_carved_bowl_and_a_shaken_cup_hold_their_grains),
        cmocka_unit_test(a_hidden_skinned_arm_lifts_what_lies_on_it),
        cmocka_unit_test(a_hail_of_particles_shares_its_momentum_with_a_body),
        cmocka_unit_test(particles_that_collide_keep_momentum_and_their_distance),
        cmocka_unit_test(children_start_where_and_when_their_parent_ends),
        cmocka_unit_test(a_ball_is_drawn_as_its_age_says),
        cmocka_unit_test(a_trail_lies_along_the_path_and_outlasts_its_particle),
        cmocka_unit_test(copies_face_their_way_and_billboards_the_camera),
        cmocka_unit_test(blur_shows_a_particle_for_just_the_time_that_it_lives),
        cmocka_unit_test(every_preset_runs_and_gives_way_to_the_scene),
        cmocka_unit_test(mistakes_are_named),
        cmocka_unit_test(a_flock_lines_up_keeps_its_spacing_and_reaches_its_target),
        cmocka_unit_test(a_flock_steers_round_obstacles_and_threats),
        cmocka_unit_test(a_flock_billows_out_of_a_ball),
        cmocka_unit_test(birds_are_dark_but_copies_keep_their_material),
        cmocka_unit_test(a_herd_keeps_its_height_and_faces_its_heading),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
