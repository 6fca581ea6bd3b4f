// The clock, the forces and the integrators, against closed forms.
#include "math/random.h"
#include "physics/force_type.h"
#include "support/expect.h"
#include "support/program.h"
#include "support/scratch.h"
#include "support/simulated.h"

#define G 9.81
#define WEIGHTLESS "'physics': {'gravity': [0, 0, 0]}"

// A unit mass on a spring of period 1, let go 0.5 from rest.
static Studio *oscillator(const char *integrator, double step, double damping) {
    return studio_open(
        "{'physics': {'gravity': [0, 0, 0], 'step': %.17g}, 'simulators': [{'type': 'springs', 'name': 's', "
        "'integrator': '%s',"
        "'masses': [{'pinned': true}, {'position': [10.5, 0, 0]}],"
        "'springs': [{'ends': [0, 1], 'stiffness': '=4 * pi ^ 2', 'damping': %g, 'length': 10}]}]}",
        step, integrator, damping);
}

static double oscillator_error(const char *integrator, double step, double damping) {
    const double time = 0.75, decay = damping / 2, rate = sqrt(4 * PI * PI - decay * decay),
                 size = 0.5 * exp(-decay * time);
    Studio *studio = oscillator(integrator, step, damping);
    const Reading *reading = simulated_at(studio, "s", time);
    const double off =
        reading->points.items[1].x - 10 - size * (cos(rate * time) + decay / rate * sin(rate * time));
    const double speed_off = reading->velocities.items[1].x + size * 4 * PI * PI / rate * sin(rate * time);
    studio_close(studio);
    return hypot(off, speed_off / (2 * PI));
}

TEST(each_integrator_has_its_order_on_a_damped_spring) {
    static const struct {
        const char *name;
        int order;
    } METHODS[] = {{"euler", 1},    {"symplectic", 1}, {"implicit", 1}, {"heun", 2},
                   {"midpoint", 2}, {"verlet", 2},     {"rk4", 4}};
    for (size_t i = 0; i < COUNT_OF(METHODS); i++) {
        const double step = METHODS[i].order == 4 ? 1.0 / 32 : 1.0 / 256;
        expect_near(log2(oscillator_error(METHODS[i].name, step, 0.8) /
                         oscillator_error(METHODS[i].name, step / 2, 0.8)),
                    METHODS[i].order, 0.15);
    }
    expect_near(log2(oscillator_error("leapfrog", 1.0 / 64, 0) / oscillator_error("leapfrog", 1.0 / 128, 0)),
                2, 0.1);
    expect_between(oscillator_error("adaptive", 0.75, 0.8), 0, 1e-6);
}

static Studio *stiff_chain(const char *integrator, double stiffness) {
    return studio_open("{'simulators': [{'type': 'springs', 'name': 'chain', 'integrator': '%s',"
                       "'masses': [{'pinned': true}, {'repeat': 5, 'position': ['=0.2 * (i + 1)', 0, 0]}],"
                       "'springs': [{'repeat': 5, 'ends': ['=i', '=i + 1'], 'stiffness': %g}]}]}",
                       integrator, stiffness);
}

TEST(stiff_springs_hold_or_stop_with_advice) {
    static const char *const STABLE[] = {"auto", "implicit", "relaxed"};
    for (size_t i = 0; i < 2 * COUNT_OF(STABLE); i++) {
        Studio *studio = stiff_chain(STABLE[i / 2], i % 2 ? 1e10 : 1e6);
        const Reading *reading = simulated_at(studio, "chain", 0.5);
        for (int k = 0; k < 5; k++)
            expect_near(vec3_distance(reading->points.items[k], reading->points.items[k + 1]), 0.2, 2e-3);
        const double fallen = -6 * G * simulated_mean(reading->points.items, 6).y;
        expect_between(reading->kinetic_energy / fallen, i ? 0.65 : 0.99,
                       1.001); // only leapfrog keeps it all
        studio_close(studio);
    }
    Studio *studio = stiff_chain("euler", 1e6);
    const char *message = simulated_failure(studio, 1);
    expect_contains(message, "scene.json:1:");
    expect_contains(message, "at 0.0");
    expect_contains(message, "\"chain\"");
    expect_contains(message, "blew up; set \"integrator\" to \"implicit\"");
    assert_string_equal(simulated_failure(studio, 0), "");
    studio_close(studio);
}

// Of one mass of 2 kg, radius 0.1 m and charge 1 C, without gravity unless the forces bring it.
static const Reading *flight(const char *position, const char *velocity, const char *forces, double time) {
    Studio *studio =
        studio_open("{" WEIGHTLESS ", 'objects': [{'type': 'point', 'name': 'sun', 'position': [1, 0, 0]}],"
                    "'simulators': [{'type': 'springs', 'name': 's', 'integrator': 'rk4', 'forces': [%s],"
                    "'masses': [{'position': %s, 'velocity': %s, 'mass': 2, 'radius': 0.1, 'charge': 1}]}]}",
                    forces, position, velocity);
    const Reading *reading = simulated_at(studio, "s", time);
    studio_close(studio);
    return reading;
}

static Vec3 speed_after(const char *velocity, const char *forces, double time) {
    return flight("[0, 0, 0]", velocity, forces, time)->velocities.items[0];
}

TEST(drag_wind_and_thrust_follow_their_laws) {
    expect_near(speed_after("[4, 0, 0]", "{'type': 'drag', 'linear': 1, 'rate': 0.25}", 1).x, 4 * exp(-0.75),
                1e-9);
    expect_near(
        speed_after("[0, 0, 0]",
                    "{'type': 'drag', 'quadratic': 0.5}, {'type': 'gravity', 'acceleration': [0, -9, 0]}", 1)
            .y,
        -6 * tanh(1.5), 1e-8);
    const double coefficient = 0.25 * 1.2 * PI * 0.01 / 2;
    expect_near(speed_after("[0, 0, 0]", "{'type': 'wind', 'velocity': [30, 0, 0]}", 1).x,
                30 - 30 / (1 + 30 * coefficient), 1e-8);
    expect_near(speed_after("[0, 0, 0]",
                            "{'type': 'wind', 'gusts': 0.5, 'period': 2}, {'type': 'drag', 'rate': 200}", 0.5)
                    .x,
                7.5, 0.01);
    expect_vec3(speed_after("[0, 0, 1]", "{'type': 'thrust', 'force': [0, 0, '=4 * t'], 'forward': 3}", 1),
                1e-9, (Vec3){0, 0, 3.5});
}

TEST(fields_keep_things_on_their_circles) {
    const Vec3 half_orbit =
        flight("[3, 0, 0]", "[0, 0, 2]", "{'type': 'attractor', 'position': 'sun', 'strength': 8}", PI)
            ->points.items[0];
    expect_vec3(half_orbit, 1e-4, (Vec3){-1, 0, 0});
    expect_near(speed_after("[0, 0, 0]", "{'type': 'repeller', 'position': [9, 0, 0], 'falloff': 0}", 0.5).x,
                -5, 1e-9);
    // The radius of the gyration is m v / (q B).
    expect_vec3(
        flight("[0, 0, 0]", "[3, 0, 0]", "{'type': 'magnetic', 'field': [0, 4, 0]}", PI / 2)->points.items[0],
        1e-4, (Vec3){0, 0, 3});
    expect_vec3(flight("[1, 0, 0]", "[0, 0, -2]", "{'type': 'vortex', 'speed': 2}", PI / 2)->points.items[0],
                1e-4, (Vec3){-1, 0, 0});
    expect_vec3(
        flight("[1, 0, 0]", "[0, 0, 0]", "{'type': 'field', 'acceleration': ['=-4 * x', 0, 0]}", PI / 2)
            ->points.items[0],
        1e-4, (Vec3){-1, 0, 0});
    expect_near(speed_after("[0, 0, 0]", "{'type': 'field', 'velocity': [0, 3, 0], 'grip': 2}", 1).y,
                3 - 3 * exp(-2), 1e-8);
}

TEST(turbulence_has_its_strength_and_no_sinks) {
    Studio *studio =
        studio_open("{'physics': {'forces': [{'type': 'turbulence', 'strength': 3, 'size': 2}]}}");
    const Variant *variant = studio->stage.root->physics.forces.items;
    const Forces forces = {
        .time = 1, .items = &(Force){(const ForceType *)variant->type, variant->values}, .count = 1};
    Random random = {1};
    double sum = 0;
    for (int i = 0; i < 300; i++) {
        const Vec3 point = random_in_cube(&random, 20);
        Mote motes[6];
        Push pushes[6];
        for (int k = 0; k < 6; k++)
            motes[k] = (Mote){
                vec3_add_scaled(point, (Vec3){k % 3 == 0, k % 3 == 1, k % 3 == 2}, k < 3 ? 1e-4 : -1e-4),
                .mass = 1};
        forces_evaluate(&forces, motes, 6, pushes);
        double divergence = 0;
        for (int axis = 0; axis < 3; axis++)
            divergence +=
                vec3_axis(vec3_sub(pushes[axis].acceleration, pushes[axis + 3].acceleration), axis) / 2e-4;
        expect_near(divergence, 0, 1e-4);
        sum += vec3_length(pushes[0].acceleration);
    }
    expect_near(sum / 300, 3, 0.6);
    studio_close(studio);
}

TEST(a_ball_of_half_the_density_floats_half_under) {
    Studio *studio =
        studio_open("{'objects': [{'type': 'water', 'name': 'pond', 'position': [0, 2, 0], 'wind': 0}],"
                    "'physics': {'forces': [{'type': 'buoyancy', 'water': 'pond', 'drag': 3}]},"
                    "'simulators': [{'type': 'springs', 'name': 's', 'radius': 0.1, 'masses': [{'position': "
                    "[0, 1.7, 0], 'mass': '=2 * pi / 3'}]}]}");
    expect_near(simulated_at(studio, "s", 5)->points.items[0].y, 2, 1e-3);
    studio_close(studio);
}

TEST(two_stars_keep_their_orbit) {
    // 10 periods, of 2 pi sqrt(d^3 / (G M)) = 0.5 s.
    Studio *studio = studio_open(
        "{" WEIGHTLESS ", 'simulators': [{'type': 'springs', 'name': 's',"
        "'forces': [{'type': 'gravitation', 'constant': '=4 * pi ^ 2', 'softening': 0}], 'masses': ["
        "{'mass': 3, 'position': [-0.25, 0, 0], 'velocity': [0, 0, '=-pi']},"
        "{'mass': 1, 'position': [0.75, 0, 0], 'velocity': [0, 0, '=3 * pi']}]}]}");
    const Vec3 *stars = simulated_at(studio, "s", 5)->points.items;
    expect_near(vec3_distance(stars[0], stars[1]), 1, 2e-3);
    expect_vec3(vec3_add_scaled(stars[1], stars[0], 3), 1e-10, vec3_all(0));
    expect_vec3(stars[1], 0.06, (Vec3){0.75, 0, 0});
    studio_close(studio);
}

TEST(a_pinned_mass_follows_its_parent_and_preroll_runs_first) {
    Studio *studio = studio_open("{'physics': {'preroll': 0.5}, 'objects': [{'type': 'point', 'name': "
                                 "'hook', 'position': ['=t', 0, 0]}],"
                                 "'simulators': [{'type': 'springs', 'name': 's', 'masses': ["
                                 "{'pinned': true, 'parent': 'hook', 'position': [0, '=t', 0]}, {}]}]}");
    expect_near(simulated_at(studio, "s", 0)->points.items[1].y, -G / 8, 1e-9);
    const Reading *between = simulated_at(studio, "s", 0.301);
    expect_vec3(between->points.items[0], 1e-9, (Vec3){0.301, 0.301, 0});
    expect_near(between->points.items[1].y, -G / 2 * 0.801 * 0.801, 3e-5);
    studio_close(studio);
}

// All that keeps state: a collider that turns and changes shape, a body, children, trails, a flock and
// springs.
#define BUSY_SCENE                                                                                           \
    "{'timeline': {'fps': %d, 'duration': 1}, 'image': {'width': %d}, 'camera': {'position': [0, 1, 6]}, "   \
    "'objects': ["                                                                                           \
    "{'type': 'plane', 'collider': true}, {'type': 'sphere', 'radius': 0.2, 'position': [0.5, 0.8, 0], "     \
    "'body': {}},"                                                                                           \
    "{'type': 'polyhedron', 'name': 'rock', 'radius': '=0.3 + 0.1 * sin(9 * t)', 'rotation': [0, 0, '=200 "  \
    "* t'], 'position': [0, 0.4, 0], 'collider': true}],"                                                    \
    "'simulators': [{'type': 'particles', 'name': 'p', 'emitter': 'rock', 'screen_rate': 9000, 'speed': 2, " \
    "'life': 0.3, 'trail': 0.1,"                                                                             \
    "'bursts': [{'t': 0.1, 'count': %d}], 'vary': 0.3, 'children': [{'when': 'collision', 'count': 0.3, "    \
    "'life': 0.1, 'speed': 1, 'self_collision': true}]},"                                                    \
    "{'type': 'flock', 'name': 'f', 'count': 20, 'position': [0, 1, 0]},"                                    \
    "{'type': 'springs', 'name': 's', 'masses': [{'position': [0, 1, 0]}, {'position': [0.3, 1, 0]}], "      \
    "'springs': [{'ends': [0, 1]}]}]}"

static uint64_t hash_at(Studio *studio, double time) {
    uint64_t hash = 0;
    for (const char *name = "p\0f\0s\0"; *name; name += 2) {
        const Reading *reading = simulated_at(studio, name, time);
        assert_true(reading->count > 1);
        hash = hash_combine(hash, hash_bytes(reading->points.items, reading->count * sizeof(Vec3)));
        const Mesh *mesh = &simulated_geometry(studio, name, time)->mesh;
        hash = hash_combine(hash, hash_bytes(mesh->positions, mesh->vertex_count * sizeof(Float3)));
    }
    return hash;
}

static void count_tick(void *context, double time, double target) {
    assert_true(time <= target);
    ++*(int *)context;
}

TEST(a_time_shows_the_same_by_any_route) {
    Studio *direct = studio_open(BUSY_SCENE, 24, 100, 50), *winding = studio_open(BUSY_SCENE, 25, 900, 50);
    const uint64_t early = hash_at(direct, 0.11), late = hash_at(direct, 0.5);
    int ticks = 0;
    simulation_attach(winding->stage.simulation, NULL, count_tick, &ticks);
    for (int frame = 1; frame <= 14; frame++)
        hash_at(winding, frame / 25.0);
    ticks = 0;
    assert_true(hash_at(winding, 0.5) == late);
    assert_in_range(ticks, 0, 10);
    assert_true(hash_at(winding, 0.11) == early);

    Archive archive = {0};
    Report report = {0};
    Studio *fresh = studio_open(BUSY_SCENE, 24, 100, 50);
    hash_at(direct, 0.3);
    assert_true(simulation_archive(direct->stage.simulation, &archive, &report));
    archive = (Archive){archive.bytes, .restoring = true};
    assert_true(simulation_archive(fresh->stage.simulation, &archive, &report));
    ticks = 0;
    simulation_attach(fresh->stage.simulation, NULL, count_tick, &ticks);
    assert_true(hash_at(fresh, 0.5) == late);
    assert_int_equal(ticks, 48);
    free(archive.bytes.items);
    studio_close(direct);
    studio_close(winding);
    studio_close(fresh);
}

TEST(threads_do_not_change_it) {
    uint64_t hashes[2];
    for (int i = 0; i < 2; i++) {
        Pool *pool = pool_create(1 + 2 * i);
        Studio *studio = studio_open(BUSY_SCENE, 24, 100, 4500);
        simulation_attach(studio->stage.simulation, pool, NULL, NULL);
        hashes[i] = hash_at(studio, 0.13);
        studio_close(studio);
        pool_destroy(pool);
    }
    assert_true(hashes[0] == hashes[1]);
}

TEST(check_runs_no_tick_and_inspect_reports_a_blow_up) {
    scratch_write("stiff.json", "{\"timeline\": {\"duration\": 9}, \"simulators\": [{\"type\": \"springs\", "
                                "\"integrator\": \"euler\","
                                "\"masses\": [{\"pinned\": true}, {\"position\": [0, -1, 0]}], \"springs\": "
                                "[{\"ends\": [0, 1], \"stiffness\": 1e5}]}]}");
    expect_success(program_run("check stiff.json"));
    const Outcome outcome = expect_outcome(program_run("inspect stiff.json"), 2, "simulators[0]: at 0.");
    expect_contains(outcome.out, "\"simulators\": {\"simulators[0]\": {\"count\": 2, \"kinetic_energy\": 0, "
                                 "\"bounds\": [[0, -1, 0], [0, 0, 0]]}}");
}

TEST(mistakes_are_named) {
    expect_contains(
        studio_mistakes(
            "{'simulators': [{'type': 'springs', 'masses': [{}, {}], 'springs': [{'ends': [0, 2]}]}]}"),
        "springs[0].ends: must be two different masses, numbered from 0 to 1");
    expect_contains(studio_mistakes("{'simulators': [{'type': 'flock', 'forces': [{'type': 'charge'}]}]}"),
                    "not within a flock");
    expect_contains(studio_mistakes("{'physics': {'forces': [{'type': 'field'}]}}"), "does nothing");
    expect_contains(
        studio_mistakes(
            "{'simulators': [{'type': 'springs', 'masses': [{'pinned': true, 'velocity': [1, 0, 0]}]}]}"),
        "masses[0].velocity: a pinned mass goes where");
}

TEST(no_simulator_serves_as_a_shape) {
    static const char *const CASES[][2] = {
        {"'flock', 'shape'", "shape: \"it\" is not an object"},
        {"'particles', 'shape'", "shape: \"it\" is not an object"},
        {"'particles', 'draw': 'billboards', 'sprite'", "sprite: \"it\" is not an object"},
        {"'particles', 'emitter'", "emitter: \"it\" is a simulator"},
        {"'hair', 'surface'", "surface: \"it\" is a simulator"},
        {"'cloth', 'shape'", "shape: \"it\" is a simulator"},
        {"'soft_body', 'shape'", "shape: \"it\" is a simulator"}};
    for (size_t i = 0; i < COUNT_OF(CASES); i++)
        expect_contains(studio_mistakes("{'simulators': [{'name': 'it', 'type': %s: 'it'}]}", CASES[i][0]),
                        CASES[i][1]);
}

TEST(a_position_beside_a_named_object_gets_a_warning) {
    static const char *const KEYS[] = {"'particles', 'emitter'", "'hair', 'count': 1, 'surface'",
                                       "'cloth', 'resolution': 2, 'shape'",
                                       "'soft_body', 'resolution': 1, 'shape'"};
    for (size_t i = 0; i < 2 * COUNT_OF(KEYS); i++) {
        const char *printed = studio_mistakes("{'objects': [{'type': 'box', 'name': 'b'}], 'simulators': "
                                              "[{'position': [0, 3, 0], 'type': %s: %s}]}",
                                              KEYS[i / 2], i % 2 ? "'b'" : "{'type': 'box'}");
        if (i % 2)
            expect_contains(printed, "warning: it starts where \"b\" is");
        else
            assert_string_equal(printed, "");
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_integrator_has_its_order_on_a_damped_spring),
        cmocka_unit_test(stiff_springs_hold_or_stop_with_advice),
        cmocka_unit_test(drag_wind_and_thrust_follow_their_laws),
        cmocka_unit_test(fields_keep_things_on_their_circles),
        cmocka_unit_test(turbulence_has_its_strength_and_no_sinks),
        cmocka_unit_test(a_ball_of_half_the_density_floats_half_under),
        cmocka_unit_test(two_stars_keep_their_orbit),
        cmocka_unit_test(a_pinned_mass_follows_its_parent_and_preroll_runs_first),
        cmocka_unit_test(a_time_shows_the_same_by_any_route),
        cmocka_unit_test(threads_do_not_change_it),
        cmocka_unit_test(check_runs_no_tick_and_inspect_reports_a_blow_up),
        cmocka_unit_test(mistakes_are_named),
        cmocka_unit_test(no_simulator_serves_as_a_shape),
        cmocka_unit_test(a_position_beside_a_named_object_gets_a_warning),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
