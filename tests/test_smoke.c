// Smoke and fire: the solver against conservation and closed forms, and its pictures against integrals.

#include "geom/gas.h"
#include "math/color.h"
#include "math/random.h"
#include "physics/smoke/simulators.h"
#include "physics/smoke/smoke.h"
#include "shot/simulation_state.h"
#include "support/expect.h"
#include "support/simulated.h"

#include <string.h>

#define TIMELINE "'timeline': {'duration': 4}, "
#define CUBE "'type': 'smoke', 'name': 's', 'domain': [[-1, 0, -1], [1, 2, 1]], "
#define INERT "'flicker': 0, 'decay': 0, 'cooling': 0, 'vorticity': 0, "
#define ALL_OPEN "'open': ['left', 'right', 'bottom', 'top', 'back', 'front'], "
#define PUFF "'emitter': {'type': 'sphere', 'radius': 0.25, 'position': [0, 0.6, 0]}, 'smoke': '=t < 0.03', "

static Smoke *smoke_at(Studio *studio, double time) {
    assert_string_equal(simulated_failure(studio, time), "");
    return studio->stage.simulation->runners.items[0].simulator;
}

static CellBox whole(const Smoke *smoke) {
    return (CellBox){{1, 1, 1}, {smoke->size[0], smoke->size[1], smoke->size[2]}};
}

typedef struct Amount {
    double total, most;
    Vec3 center;
} Amount;

static Amount amount_within(const Smoke *smoke, CellBox box, int channel) {
    Amount amount = {0};
    FOR_CELLS (smoke, box) {
        const double value = smoke->matter[at][channel];
        amount.total += value;
        amount.most = scalar_max(amount.most, value);
        amount.center = vec3_add_scaled(amount.center, smoke_center(smoke, x, y, z), value);
    }
    amount.center = vec3_scale(amount.center, 1 / amount.total);
    return amount;
}

static Amount amount_at(Studio *studio, double time, int channel) {
    const Smoke *smoke = smoke_at(studio, time);
    return amount_within(smoke, whole(smoke), channel);
}

static double divergence(const Smoke *smoke) {
    double squares = 0;
    const CellBox box = whole(smoke);
    FOR_CELLS (smoke, box) {
        double out = -smoke->flow[at][SWELLING] * smoke->spacing;
        for (int axis = 0; axis < 3; axis++)
            out += smoke->flow[at + smoke->strides[axis]][axis] - smoke->flow[at][axis];
        squares += smoke->cells[at] == CELL_FLUID ? out * out : 0;
    }
    return sqrt(squares);
}

TEST(projection_leaves_no_divergence_and_no_flow_into_walls) {
    const char *const sides[] = {"", "'top', 'left'"};
    for (size_t i = 0; i < COUNT_OF(sides); i++) {
        Studio *studio = studio_open(
            "{" TIMELINE
            "'objects': [{'type': 'sphere', 'radius': 0.4, 'position': [0, 1, 0], 'collider': true}],"
            "'simulators': [{" CUBE "'spacing': 0.1, 'open': [%s], 'emitter': {'type': 'box', 'size': 4}}]}",
            sides[i]);
        Smoke *smoke = smoke_at(studio, 0.03);
        const CellBox box = whole(smoke);
        Random random = {3};
        FOR_CELLS (smoke, box)
            for (int channel = 0; channel < 3 + (int)i; channel++)
                smoke->flow[at][channel] = (float)random_between(&random, -1, 1);
        const double before = divergence(smoke);
        smoke_project(&(SmokeStep){smoke, .tick = &(Tick){0}});
        expect_between(before, 100, 200);
        expect_between(divergence(smoke) / before, 0, 3e-3);
        int solids = 0;
        FOR_CELLS (smoke, box) {
            solids += smoke->cells[at] == CELL_SOLID;
            if (smoke->cells[at] == CELL_SOLID || y == 1)
                expect_near(smoke->flow[at][1], 0, 0);
        }
        expect_near(solids * 1e-3, 4 * PI / 3 * 0.064, 0.02);
        studio_close(studio);
    }
}

TEST(wind_carries_a_puff_without_loss_or_much_blur) {
    Studio *studio =
        studio_open("{" TIMELINE "'physics': {'forces': [{'type': 'wind', 'velocity': [1.5, 0.6, 0]}]},"
                    "'simulators': [{" CUBE INERT ALL_OPEN PUFF "'spacing': 0.0833, 'temperature': 293}]}");
    const Amount early = amount_at(studio, 0.0625, SOOT), late = amount_at(studio, 0.3125, SOOT);
    expect_near(late.total / early.total, 1, 0.03);
    expect_vec3(vec3_sub(late.center, early.center), 0.01, (Vec3){0.375, 0.15, 0});
    expect_between(late.most, 0.99, 1.0001);
    studio_close(studio);
}

// A ball of light fluid starts to rise at two thirds of its buoyancy: the rest moves the air round it.
TEST(a_warm_ball_rises_as_theory_says_and_keeps_its_smoke) {
    Studio *studio = studio_open("{" TIMELINE "'simulators': [{" CUBE INERT
                                 "'open': [], 'spacing': 0.0833, 'smoke': '=t < 0.03',"
                                 "'emitter': {'type': 'sphere', 'radius': 0.25, 'position': [0, 1, 0]}, "
                                 "'temperature': '=293 + 30 * (t < 0.03)'}]}");
    const Amount early = amount_at(studio, 0.0625, SOOT);
    const Smoke *smoke = smoke_at(studio, 0.125);
    expect_near(smoke->flow[smoke_index(smoke, 12, 13, 12)][1] / (9.81 * 30 / 323 * 0.125), 2.0 / 3, 0.04);
    const Amount late = amount_at(studio, 0.625, SOOT);
    expect_near(late.total / early.total, 1, 0.03);
    expect_between(late.center.y, 1.07, 1.13);
    expect_near(hypot(late.center.x, late.center.z), 0, 1e-3);
    studio_close(studio);
}

TEST(fuel_burns_into_soot_only_when_it_is_hot) {
    for (int hot = 0; hot < 2; hot++) {
        Studio *studio = studio_open("{" TIMELINE "'simulators': [{" CUBE INERT
                                     "'spacing': 0.25, 'smoke': 0, 'fuel': '=t < 0.03', 'soot': 0.7,"
                                     "'burn_time': 0.5, 'buoyancy': 0, 'expansion': 0, 'emitter': {'type': "
                                     "'box', 'size': 5}, 'temperature': %d}]}",
                                     hot ? 600 : 450);
        const Amount fuel = amount_at(studio, 0.25, FUEL);
        expect_near(fuel.most, hot ? 0.5 : 1, 1e-4);
        expect_near(amount_at(studio, 0.25, SOOT).total, 0.7 * (512 - fuel.total), 0.01);
        expect_between(amount_at(studio, 0.25, HEAT).most + 293, hot ? 1800 : 449, hot ? 2000 : 451);
        studio_close(studio);
    }
}

TEST(a_sheet_stops_a_jet) {
    Studio *studio = studio_open(
        "{" TIMELINE "'objects': [{'type': 'quad', 'size': 3, 'position': [0, 1.02, 0], 'collider': true}],"
        "'simulators': [{" CUBE "'spacing': 0.125, 'velocity': [0, 20, 0],"
        "'emitter': {'type': 'sphere', 'radius': 0.25, 'position': [0, 0.4, 0]}}]}");
    const Smoke *smoke = smoke_at(studio, 0.25);
    expect_between(amount_within(smoke, (CellBox){{1, 8, 1}, {16, 8, 16}}, SOOT).total, 20, 256);
    expect_near(amount_within(smoke, (CellBox){{1, 9, 1}, {16, 16, 16}}, SOOT).total, 0, 0);
    studio_close(studio);
}

TEST(a_piston_pushes_smoke_at_its_own_speed) {
    Studio *studio = studio_open(
        "{" TIMELINE
        "'objects': [{'type': 'box', 'size': [3, 1, 3], 'position': [0, '=t - 0.4', 0], 'collider': true}],"
        "'simulators': [{" CUBE INERT
        "'emitter': {'type': 'sphere', 'radius': 0.25, 'position': [0, 1, 0]}, 'smoke': '=t < 0.03', "
        "'spacing': 0.125, 'open': ['top'], 'temperature': 293}]}");
    const double early = amount_at(studio, 0.125, SOOT).center.y;
    expect_near(amount_at(studio, 0.5, SOOT).center.y - early, 0.375, 0.03);
    const Smoke *smoke = smoke_at(studio, 0.5);
    expect_near(smoke->flow[smoke_index(smoke, 8, 11, 8)][1], 1, 0.01);
    studio_close(studio);
}

TEST(empty_space_sleeps) {
    Studio *studio =
        studio_open("{" TIMELINE "'simulators': [{'type': 'smoke', 'spacing': 0.1, 'decay': 200, " PUFF
                    "'temperature': 293, 'domain': [[-4, 0, -4], [4, 8, 4]]}]}");
    assert_int_equal(smoke_at(studio, 0.021)->awake.count, 4 * 3 * 4);
    assert_int_equal(smoke_at(studio, 0.2)->awake.count, 0);
    studio_close(studio);
}

static Archive save(Studio *studio, double time) {
    Archive archive = {0};
    SIMULATOR_SMOKE.archive(smoke_at(studio, time), &archive);
    return archive;
}

TEST(threads_and_going_back_change_no_bit) {
    Archive archives[2];
    for (int run = 0; run < 2; run++) {
        Studio *studio = studio_open(
            "{" TIMELINE "'objects': [{'type': 'torus', 'major_radius': 0.2, 'minor_radius': 0.05,"
            "'position': ['=min(t, 0.1)', 0.4, 0], 'collider': true}], 'physics': {'forces': [{'type': "
            "'wind', 'velocity': [3, 0, 0]}]},"
            "'simulators': [{'type': 'smoke', 'name': 's', 'preset': 'campfire', 'spacing': 0.07,"
            "'domain': [[-0.3, 0, -0.6], [2.6, 1.2, 0.6]]}]}");
        Pool *pool = run ? pool_create(3) : NULL;
        simulation_attach(studio->stage.simulation, pool, NULL, NULL);
        if (run) {
            Archive middle = {0};
            Report report = {0};
            smoke_at(studio, 0.05);
            assert_true(simulation_archive(studio->stage.simulation, &middle, &report));
            smoke_at(studio, 0.3);
            middle = (Archive){middle.bytes, .restoring = true};
            assert_true(simulation_archive(studio->stage.simulation, &middle, &report));
            free(middle.bytes.items);
        }
        archives[run] = save(studio, 0.2);
        expect_between(amount_at(studio, 0.2, SOOT).total, 1, 1e4);
        studio_close(studio);
        if (pool)
            pool_destroy(pool);
    }
    assert_int_equal(archives[0].bytes.count, archives[1].bytes.count);
    assert_true(!memcmp(archives[0].bytes.items, archives[1].bytes.items, archives[0].bytes.count));
    free(archives[0].bytes.items);
    free(archives[1].bytes.items);
}

// A cube of even gas, 2 m wide, which has stood for one step at frame 0. The rest of the keys follow.
#define STILL_CUBE                                                                                           \
    "'physics': {'preroll': 0.0208}, 'image': {'width': 4, 'height': 4, 'filter': 'box'}, "                  \
    "'simulators': [{" CUBE INERT "'spacing': 0.125, 'buoyancy': 0, 'expansion': 0, 'soot': 0, "             \
    "'emitter': {'type': 'box', 'size': 5}, "
#define THROUGH_IT                                                                                           \
    "'camera': {'type': 'orthographic', 'position': [0, 1, 9], 'look_at': [0, 1, 0], 'height': 0.5}, "

TEST(smoke_follows_beer_and_loses_no_light_by_scattering) {
    expect_vec3(
        studio_mean(
            "{" THROUGH_IT "'render': {'spp': 64}, 'lights': [{'type': 'environment'}], " STILL_CUBE
            "'smoke': 2, 'material': {'type': 'volume', 'scattering': 0, 'absorption': [0.1, 0.3, 0.6]}}]}"),
        0.003, (Vec3){exp(-0.4), exp(-1.2), exp(-2.4)});
    expect_vec3(
        studio_mean(
            "{" THROUGH_IT
            "'render': {'spp': 256, 'max_bounces': 200}, 'lights': [{'type': 'environment'}], " STILL_CUBE
            "'material': {'type': 'volume', 'scattering': [0.5, 1, 1.5]}}]}"),
        0.04, (Vec3){1, 1, 1});
    const Vec3 shadow = studio_mean(
        "{'camera': {'type': 'orthographic', 'position': [0, -0.5, 3], 'look_at': [0, -1, 0], 'height': "
        "0.01}, "
        "'render': {'spp': 64, 'max_bounces': 1}, 'lights': [{'type': 'sun', 'direction': [0, -1, 0]}],"
        "'objects': [{'type': 'plane', 'position': [0, -1, 0], 'material': {'type': 'diffuse', 'color': "
        "1}}], " STILL_CUBE "'material': {'type': 'volume', 'scattering': 0.4, 'absorption': 0.1}}]}");
    expect_near(shadow.y * PI, exp(-1), 0.003);
}

// After its first step the fuel is at the best mixture, so the gas is at the flames' temperature. Its glow
// ends within a small part of the cell beyond the outermost centres, which are 1.875 m apart.
#define BURNING                                                                                              \
    "'fuel': 0.3, 'burn_time': 1e6, 'temperature': 600, 'flame_temperature': 1800, 'brightness': 3, "

TEST(flames_glow_as_black_bodies_and_light_the_scene_as_much) {
    const Vec3 color = color_of_temperature(1800);
    const double width = 1.875 + 0.02;
    expect_vec3(studio_mean("{" THROUGH_IT "'render': {'spp': 64}, 'lights': [], " STILL_CUBE BURNING
                            "'smoke': 0}]}"),
                0.2, vec3_scale(color, 3 * width));
    // The smoke in front of the first centre dims all of it.
    const Vec3 dimmed = studio_mean("{" THROUGH_IT "'render': {'spp': 64}, 'lights': [], " STILL_CUBE BURNING
                                    "'material': {'type': 'volume', 'scattering': 0, 'absorption': 1}}]}");
    expect_near(color_luminance(dimmed), 3 * (1 - exp(-width)) * exp(-0.056), 0.05);
    // From 10 m a cube is as good as a point.
    const Vec3 lit = studio_mean(
        "{'camera': {'type': 'orthographic', 'position': [0, -8, 3], 'look_at': [0, -9, 0], 'height': 0.01}, "
        "'render': {'spp': 64}, 'lights': [], 'objects': [{'type': 'plane', 'position': [0, -9, 0],"
        "'material': {'type': 'diffuse', 'color': 1}}], " STILL_CUBE BURNING "'smoke': 0}]}");
    expect_near(color_luminance(lit) * PI * 100 / (3 * width * width * width), 1, 0.04);
}

// A ramp and a ripple one cell long, along each axis in turn and across the seams of blocks.
TEST(drawn_heat_keeps_its_slopes_and_softens_its_ripples) {
    Studio *studio = studio_open("{" STILL_CUBE BURNING "'smoke': 0}]}");
    Smoke *smoke = smoke_at(studio, 0);
    const SmokeParams params = {.flame_temperature = 2000, .brightness = 1};
    const double kelvins_per_shade = (2500.0 - 1000) / GAS_SHADES;
    for (int axis = 0; axis < 3; axis++) {
        const CellBox box = whole(smoke);
        FOR_CELLS (smoke, box) {
            const int along = (const int[]){x, y, z}[axis];
            smoke->matter[at][HEAT] = (float)(1000 - SMOKE_AMBIENT + 30 * along + (along % 2 ? 100 : -100));
        }
        Geometry geometry = {0};
        smoke_draw(smoke, &(Moment){1, .values = &params}, &geometry);
        FOR_CELLS (smoke, box) {
            const int along = (const int[]){x, y, z}[axis];
            const double kelvins =
                geometry.gas->points[gas_index(geometry.gas, x, y, z)].shade * kelvins_per_shade;
            if (along > 1 && along < 16)
                expect_between((kelvins - 30 * along) * (along % 2 ? 1 : -1), 60, 75);
        }
        geometry_free(&geometry);
    }
    studio_close(studio);
}

// With little absorption, the darkness of a pixel is the amount of smoke in front of it.
static double middle_of_picture(double shutter) {
    Studio *studio = studio_open(
        "{'physics': {'preroll': 0.0625, 'forces': [{'type': 'wind', 'velocity': [4, 0, 0]}]}, 'render': "
        "{'spp': 16},"
        "'image': {'width': 16, 'height': 8, 'filter': 'box'}, 'lights': [{'type': 'environment'}],"
        "'camera': {'type': 'orthographic', 'position': [0, 0.6, 9], 'look_at': [0, 0.6, 0], 'height': 1, "
        "'shutter': %g},"
        "'simulators': [{" CUBE INERT ALL_OPEN PUFF "'spacing': 0.0833, 'temperature': 293,"
        "'material': {'type': 'volume', 'scattering': 0, 'absorption': 0.05}}]}",
        shutter);
    Image image = studio_render(studio, 0);
    double total = 0, moment = 0;
    for (int i = 0; i < 16 * 8; i++) {
        total += 1 - image.pixels[i].y;
        moment += (1 - image.pixels[i].y) * (i % 16 + 0.5) / 8;
    }
    image_free(&image);
    studio_close(studio);
    return moment / total;
}

TEST(smoke_drifts_while_the_shutter_is_open) {
    expect_near(middle_of_picture(1) - middle_of_picture(0), 4.0 / 24 / 2, 0.01);
}

TEST(mistakes_are_explained) {
    expect_contains(studio_mistakes("{'simulators': [{'type': 'smoke', 'material': {'type': 'metal'}}]}"),
                    "material: smoke has no surface");
    expect_contains(
        studio_mistakes("{'objects': [{'type': 'box', 'position': ['=1.1 * i - 0.55', 1, 0], 'repeat': 2, "
                        "'collider': true}], 'simulators': [{" CUBE "'spacing': 0.1}]}"),
        "the gap of 0.1 m between colliders");
    expect_contains(studio_mistakes("{'simulators': [{" CUBE "'spacing': 0.001}]}"),
                    "spacing: makes 2000 by 2000 by 2000 cells, past the limit");
    expect_contains(studio_mistakes("{'simulators': [{" CUBE "'spacing': 3}]}"), "less than 2 cells across");
    expect_contains(studio_mistakes("{'simulators': [{'type': 'smoke', 'domain': [[0, 0, 0], [1, 0, 1]]}]}"),
                    "the second corner must be above");
    expect_contains(studio_mistakes("{'simulators': [{" CUBE "'spacing': 0.2}]}"), "less than 2 cells wide");
    expect_contains(studio_mistakes("{'simulators': [{" CUBE "'spacing': 0.1, 'sources': [{'emitter': "
                                    "{'type': 'point', 'position': [9, 0, 0]}}]}]}"),
                    "sources[0].emitter: warning: starts outside the domain");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(projection_leaves_no_divergence_and_no_flow_into_walls),
        cmocka_unit_test(wind_carries_a_puff_without_loss_or_much_blur),
        cmocka_unit_test(a_warm_ball_rises_as_theory_says_and_keeps_its_smoke),
        cmocka_unit_test(fuel_burns_into_soot_only_when_it_is_hot),
        cmocka_unit_test(a_sheet_stops_a_jet),
        cmocka_unit_test(a_piston_pushes_smoke_at_its_own_speed),
        cmocka_unit_test(empty_space_sleeps),
        cmocka_unit_test(threads_and_going_back_change_no_bit),
        cmocka_unit_test(smoke_follows_beer_and_loses_no_light_by_scattering),
        cmocka_unit_test(flames_glow_as_black_bodies_and_light_the_scene_as_much),
        cmocka_unit_test(drawn_heat_keeps_its_slopes_and_softens_its_ripples),
        cmocka_unit_test(smoke_drifts_while_the_shutter_is_open),
        cmocka_unit_test(mistakes_are_explained),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
