#include "support/expect.h"
#include "support/studio.h"
#include "support/topology.h"

#define PLANT(keys) "{'objects': [{'name': 'it', 'type': 'lsystem', " keys "}]}"

static const Geometry *plant_of(const Studio *studio) {
    return studio_geometry(studio, "it");
}

static size_t count_leaves(Studio *studio) {
    const size_t count = plant_of(studio)->copies.count;
    studio_close(studio);
    return count;
}

// The place and axes of the only leaf, which are the turtle's.
static Affine only_leaf(Studio *studio) {
    assert_int_equal(plant_of(studio)->copies.count, 1);
    const Affine leaf = plant_of(studio)->copies.items[0];
    studio_close(studio);
    return leaf;
}

static Affine turtle_after(const char *commands) {
    return only_leaf(studio_open(PLANT("'axiom': '%s~', 'angle': 90, 'step': 1, 'leaf_size': 1"), commands));
}

TEST(algae_count_in_fibonacci_numbers) {
    for (size_t n = 0, count = 1, next = 1; n < 16; n++, next += count, count = next - count)
        assert_int_equal(count_leaves(studio_open(
                             PLANT("'axiom': '~', 'rules': ['~ -> ~B', 'B -> ~'], 'iterations': %zu"), n)),
                         count);
}

TEST(the_turtle_obeys_its_symbols) {
    const struct {
        const char *commands;
        Vec3 end;
    } cases[] = {
        {"F+F", {-1, 1, 0}},       {"G-f(2)", {2, 1, 0}},
        {"&F", {0, 0, -1}},        {"^F", {0, 0, 1}},
        {"/+F", {0, 0, 1}},        {"\\\\+F", {0, 0, -1}},
        {"F|F(3)", {0, -2, 0}},    {"+(30)F(2)", {-1, sqrt(3), 0}},
        {"[+F[-F]F]F", {0, 1, 0}}, {"[F%~]XF", {0, 1, 0}},
        {"&/(33)$^F", {0, 1, 0}},  {"F(-2)", {0, -2, 0}},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        expect_vec3(turtle_after(cases[i].commands).origin, 1e-12, cases[i].end);
    const Affine leaf = turtle_after("+");
    expect_vec3(leaf.y, 1e-12, (Vec3){-1, 0, 0});
    expect_vec3(leaf.z, 1e-12, (Vec3){0, 0, 1});
    expect_near(affine_determinant(&leaf), 1, 1e-12);
    expect_vec3(
        only_leaf(studio_open(PLANT("'axiom': '+(90)FF~', 'step': 1, 'tropism': [0, -0.3, 0]"))).origin,
        1e-12, (Vec3){-1 - cos(0.3), -sin(0.3), 0});
}

TEST(parameters_conditions_and_constants_apply) {
    const Affine leaf = only_leaf(studio_open(
        PLANT("'axiom': 'A(1, 0)', 'iterations': 99, 'constants': [{'name': 'ratio', 'value': 0.5}], "
              "'leaf_size': 1,"
              "'rules': ['A(x, n) : x > 0.1 -> F(x) A(x * ratio, n + 1)', 'A(x, n) : x <= 0.1 -> ~(n)']")));
    expect_vec3(leaf.origin, 1e-12, (Vec3){0, 1.875, 0});
    expect_near(vec3_length(leaf.y), 4, 1e-12);
}

TEST(weights_share_out_the_choices) {
    size_t counts[3];
    for (int i = 0; i < 3; i++) {
        counts[i] = count_leaves(
            studio_open(PLANT("'axiom': 'A(12)', 'iterations': 20, 'seed': %d, 'rules': ['A(n) : n > 0 -> "
                              "A(n - 1) A(n - 1)',"
                              "'A(n) : n == 0 -> B', 'B -> : 5', 'B -> ~ : 2', 'B -> ~~~~ : 0', 'B -> ']"),
                        i / 2));
        expect_near((double)counts[i], 1024, 4 * sqrt(4096 * 0.25 * 0.75));
    }
    assert_true(counts[0] == counts[1] && counts[0] != counts[2]);
}

TEST(branches_are_closed_tubes) {
    const double section = 128 * sin(PI / 128); // of a unit polygon with 256 sides
    Studio *studio = studio_open(PLANT(
        "'axiom': 'F+(30)F&(90)F f !(0.4)F', 'step': 1, 'radius': 0.1, 'taper_power': 0, 'sides': 256"));
    expect_near(mesh_volume(&plant_of(studio)->mesh), section * (3 * 0.01 + 0.04), 2e-5);
    assert_int_equal(topology_closed_euler(&plant_of(studio)->mesh), 4);
    studio_close(studio);
    // With a taper of a half, the area falls evenly to the tip.
    studio = studio_open(PLANT("'axiom': 'F', 'rules': ['F -> FF'], 'iterations': 6, 'radius': 0.1, "
                               "'taper_power': 0.5, 'sides': 256"));
    expect_near(mesh_volume(&plant_of(studio)->mesh), section * 0.01 * 6.4 / 2, 0.001);
    studio_close(studio);
}

#define SMALL_BROADLEAF "'constants': [{'name': 'crown', 'value': 2.2}], 'prune_below': 0.6"

static double leaf_area(const Geometry *geometry) {
    double area = 0;
    for (size_t i = 0; i < geometry->copies.count; i++)
        area += vec3_length(vec3_cross(geometry->copies.items[i].x, geometry->copies.items[i].y));
    return area;
}

// Halves the interval towards the larger change, which would end on a jump if there were one.
TEST(growth_is_continuous) {
    Studio *studio = studio_open(
        "{'timeline': {'duration': 2}, 'objects': [{'name': 'it', 'type': 'lsystem', " SMALL_BROADLEAF
        ", 'growth': {'keys': [{'t': 0, 'value': 0}, {'t': 1, 'value': 1}]}}]}");
    assert_true(!plant_of(studio)->mesh.triangle_count && !plant_of(studio)->copies.count);
    for (int start = 0; start < 65536; start += 8192) {
        int ticks[] = {start, start + 8192, 0};
        double sizes[3];
        for (int i = 0; ticks[1] - ticks[0] > 1; i += i < 2) {
            ticks[2] = (ticks[0] + ticks[1]) / 2;
            assert_true(stage_set_time(&studio->stage, ticks[i] / 65536.0, &(Report){0}));
            sizes[i] = mesh_area(&plant_of(studio)->mesh) + leaf_area(plant_of(studio));
            if (i == 2) {
                const int side = fabs(sizes[2] - sizes[0]) > fabs(sizes[1] - sizes[2]);
                ticks[side] = ticks[2];
                sizes[side] = sizes[2];
            }
        }
        // One whole leaf would be 0.016 or more.
        expect_between(fabs(sizes[1] - sizes[0]), 1e-9, 0.005);
    }
    studio_close(studio);
}

TEST(growth_keeps_its_random_choices) {
#define VINE                                                                                                 \
    "'axiom': 'A', 'iterations': 10, 'rules': ['A -> +(40 * random())F~A', 'A -> &(40 * random())F~A']"
    Studio *young = studio_open(PLANT(VINE ", 'growth': 0.5")), *old = studio_open(PLANT(VINE));
    assert_true(plant_of(young)->copies.count == 5 && plant_of(old)->copies.count == 10);
    assert_memory_equal(plant_of(young)->copies.items, plant_of(old)->copies.items, 5 * sizeof(Affine));
    studio_close(young);
    studio_close(old);
}

// A dense roof at y = 2 over x from 0 to 2. It is complete before the shoots below it start.
#define ROOFED(shoots)                                                                                       \
    "'axiom': '[f(2) -(90) R(20)] W(25) " shoots "', 'iterations': 40, 'shading': 0.5, 'rules': ["           \
    "'R(n) : n > 0 -> f(0.1) [&(90) F(1)] [^(90) F(1)] R(n - 1)', 'W(n) : n > 0 -> f(0) W(n - 1)']"
#define SHOOT(x) "[-(90) f(" #x ") +(90) f(1) FFFFFF ~]"

TEST(shoots_seek_light) {
    const Affine lit = only_leaf(studio_open(PLANT("'axiom': 'F(1)F(1)F(1)F(1)F(1)F(1)~', 'light_direction': "
                                                   "[-1, 0, 0], 'light_seeking': 0.5, 'shading': 0")));
    double angle = PI / 2;
    for (int i = 0; i < 6; i++)
        angle -= 0.5 * sin(angle);
    expect_vec3(vec3_normalize(lit.y), 1e-9, (Vec3){cos(angle), sin(angle), 0});
    // Light from straight above pulls no way, so these lean only to get out from under the roof.
    expect_between(only_leaf(studio_open(PLANT(ROOFED(SHOOT(1.9)) ", 'light_seeking': 0.3"))).origin.x, 1.95,
                   2.5);
    expect_between(only_leaf(studio_open(PLANT(ROOFED(SHOOT(0.1)) ", 'light_seeking': 0.3"))).origin.x, -0.5,
                   0.05);
    expect_near(only_leaf(studio_open(PLANT(ROOFED(SHOOT(1.9))))).origin.x, 1.9, 1e-6);
}

TEST(shaded_shoots_are_pruned) {
#define TWO_SHOOTS ROOFED(SHOOT(1) SHOOT(-1.5))
    assert_int_equal(count_leaves(studio_open(PLANT(TWO_SHOOTS))), 2);
    expect_vec3(only_leaf(studio_open(PLANT(TWO_SHOOTS ", 'prune_below': 0.7"))).origin, 1e-6,
                (Vec3){-1.5, 1.6, 0});
    assert_int_equal(
        count_leaves(studio_open(PLANT(TWO_SHOOTS ", 'prune_below': 0.7, 'light_direction': [0, 1, 0]"))), 2);
}

TEST(presets_are_trees_that_can_be_overridden) {
    const char *const presets[] = {"broadleaf", "conifer"};
    for (size_t i = 0; i < COUNT_OF(presets); i++) {
        Studio *studio = studio_open(PLANT("'preset': '%s'"), presets[i]);
        const Affine identity = affine_identity();
        expect_between(mesh_bounds(&plant_of(studio)->mesh, &identity).max.y, 6, 9);
        expect_between((double)count_leaves(studio), 5000, 60000);
    }
    Studio *studio = studio_open(
        PLANT("'preset': 'conifer', 'leaf_size': 0, 'constants': [{'name': 'whorls', 'value': 5}]"));
    assert_true(topology_closed_euler(&plant_of(studio)->mesh) > 100);
    assert_int_equal(count_leaves(studio), 0);
}

TEST(leaves_are_drawn) {
    expect_near(
        studio_volume(
            "{'type': 'lsystem', 'axiom': '[f(1)~][|f(1)~(0.5)]', 'leaf_size': 1, 'leaf': {'type': 'box'}}",
            4),
        1.125, 0.02);
}

TEST(mistakes_are_explained) {
    const char *const cases[][2] = {
        {"'axiom': 'F', 'rules': ['F -> F', 'A(size) -> F(sise)']",
         "rules[1]: at character 14: unknown name \"sise\"; did you mean \"size\"?"},
        {"'axiom': 'F[F[F]'", "axiom: at character 2: this [ is never closed"},
        {"'axiom': 'F]'", "closes nothing"},
        {"'axiom': 'F', 'rules': ['F = FF']", "expected \"->\""},
        {"'axiom': 'F', 'rules': ['A < F -> FF']", "neighbours"},
        {"'axiom': '{F.}'", "write ~ for a leaf"},
        {"'axiom': 'A', 'rules': ['A(x) -> F']", "the rule for A takes 1"},
        {"'axiom': 'A'", "nothing here draws"},
        {"'rules': ['F -> FF']", "add \"axiom\""},
        {"'constants': [{'name': 'crwon', 'value': 1}]", "choose from trunk, crown, spread"},
        {"'axiom': 'A(0)', 'rules': ['A(x) -> F(1 / x)']",
         "rules[0]: in \"it\": at character 9: an argument comes to inf"},
        {"'axiom': 'F', 'rules': ['F -> F : -1']", "the weight comes to -1"},
        {"'axiom': 'F', 'rules': ['F -> FF'], 'iterations': 1000",
         "the rules grow past the limit of 500000 stretches"},
        {"'axiom': 'F', 'rules': ['F -> FF'], 'iterations': 16, 'sides': 256", "triangles, past the limit"},
        {"'axiom': 'FA', 'rules': ['A -> AA'], 'iterations': 1000", "steps of work"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        expect_contains(studio_mistakes(PLANT("%s"), cases[i][0]), cases[i][1]);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(algae_count_in_fibonacci_numbers),
        cmocka_unit_test(the_turtle_obeys_its_symbols),
        cmocka_unit_test(parameters_conditions_and_constants_apply),
        cmocka_unit_test(weights_share_out_the_choices),
        cmocka_unit_test(branches_are_closed_tubes),
        cmocka_unit_test(growth_is_continuous),
        cmocka_unit_test(growth_keeps_its_random_choices),
        cmocka_unit_test(shoots_seek_light),
        cmocka_unit_test(shaded_shoots_are_pruned),
        cmocka_unit_test(presets_are_trees_that_can_be_overridden),
        cmocka_unit_test(leaves_are_drawn),
        cmocka_unit_test(mistakes_are_explained),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
