#include "base/memory.h"
#include "math/affine.h"
#include "math/color.h"
#include "math/random.h"
#include "support/expect.h"

#include <float.h>

enum { TRIALS = 5000 };

// Within so many times the spacing of doubles, roughly.
#define expect_close(actual, expected, units)                                                                \
    expect_near(actual, expected, (units)*DBL_EPSILON *fabs(expected))

// Of either sign, and as likely in each power of two.
static double random_magnitude(Random *random, double lowest, double highest) {
    const double magnitude = exp2(random_between(random, lowest, highest));
    return random_below(random, 2) ? magnitude : -magnitude;
}

TEST(sines_match_the_c_library) {
    Random random = {1};
    for (int i = 0; i < TRIALS; i++) {
        const double x = random_magnitude(&random, -30, 20);
        expect_close(scalar_sin(x), sin(x), 3);
        expect_close(scalar_cos(x), cos(x), 3);
        expect_close(scalar_tan(x), tan(x), 5);
    }
    expect_near(scalar_sin(1e9), sin(1e9), 1e-7);
    expect_between(scalar_cos(1e300), -1, 1);
    assert_true(isnan(scalar_sin(INFINITY)) && isnan(scalar_cos(NAN)));
}

TEST(right_angles_are_exact) {
    double sine, cosine;
    for (int quarter = -9; quarter <= 9; quarter++) {
        for (int far = 0; far < 2; far++) {
            scalar_sincos_degrees(90.0 * quarter + far * 360e9, &sine, &cosine);
            expect_near(sine, round(sin(quarter * PI / 2)), 0);
            expect_near(cosine, round(cos(quarter * PI / 2)), 0);
        }
    }
    Random random = {2};
    for (int i = 0; i < TRIALS; i++) {
        const double degrees = random_between(&random, -720, 720);
        scalar_sincos_degrees(degrees, &sine, &cosine);
        expect_near(sine, sin(degrees * PI / 180), 4e-15);
        expect_near(cosine, cos(degrees * PI / 180), 4e-15);
    }
}

TEST(inverse_sines_match_the_c_library) {
    Random random = {3};
    for (int i = 0; i < TRIALS; i++) {
        const double y = random_magnitude(&random, -20, 20), x = random_magnitude(&random, -20, 20);
        const double small = random_magnitude(&random, -20, 0), large = copysign(1, small) - small;
        expect_close(scalar_atan2(y, x), atan2(y, x), 6);
        expect_close(scalar_asin(small), asin(small), 6);
        expect_close(scalar_acos(large), acos(large), 6);
    }
    static const double EDGES[] = {0, 1, -1, INFINITY, -INFINITY};
    for (size_t y = 0; y < COUNT_OF(EDGES); y++)
        for (size_t x = 0; x < COUNT_OF(EDGES); x++)
            expect_close(scalar_atan2(EDGES[y], EDGES[x]), atan2(EDGES[y], EDGES[x]), 4);
    expect_near(scalar_acos(1.001), 0, 0);
    expect_near(scalar_asin(-7), -PI / 2, 0);
}

TEST(exponentials_match_the_c_library) {
    Random random = {4};
    for (int i = 0; i < TRIALS; i++) {
        const double x = random_magnitude(&random, -30, 9.4),
                     wide = fabs(random_magnitude(&random, -1070, 1020));
        const double near_one = 1 + random_magnitude(&random, -50, -1);
        const double base = fabs(random_magnitude(&random, -10, 10)),
                     power = random_between(&random, -20, 20);
        expect_close(scalar_exp(x), exp(x), 3);
        expect_close(scalar_log(wide), log(wide), 3);
        expect_close(scalar_log(near_one), log(near_one), 3);
        expect_close(scalar_pow(base, power), pow(base, power), 3 + 3 * fabs(power * log(base)));
    }
    assert_true(scalar_exp(0) == 1 && scalar_exp(-1000) == 0 && scalar_exp(1000) == INFINITY);
    assert_true(scalar_log(1) == 0 && scalar_log(0) == -INFINITY && scalar_log(INFINITY) == INFINITY);
    assert_true(isnan(scalar_exp(NAN)) && isnan(scalar_log(-1)) && isnan(scalar_pow(-2, 0.5)));
    assert_true(scalar_pow(-3, 5) == -243 && scalar_pow(2, -3) == 0.125 && scalar_pow(0, 0) == 1);
    assert_true(scalar_pow(0, 0.5) == 0 && scalar_pow(-1, 101) == -1);
    assert_true(scalar_clamp(NAN, 2, 3) == 2);
}

static void turn(double *a, double *b, double degrees) {
    const double c = cos(degrees * PI / 180), s = sin(degrees * PI / 180), first = *a;
    *a = c * first - s * *b;
    *b = s * first + c * *b;
}

TEST(placing_scales_then_turns_about_x_y_and_z_then_moves) {
    Random random = {5};
    for (int i = 0; i < 200; i++) {
        const Vec3 position = random_in_cube(&random, 5), degrees = random_in_cube(&random, 400);
        const Vec3 scale = random_in_cube(&random, 3), pivot = random_in_cube(&random, 2);
        const Vec3 point = random_in_cube(&random, 2);
        Vec3 expected = vec3_mul(vec3_sub(point, pivot), scale);
        turn(&expected.y, &expected.z, degrees.x);
        turn(&expected.z, &expected.x, degrees.y);
        turn(&expected.x, &expected.y, degrees.z);
        const Affine place = affine_place(position, degrees, scale, pivot);
        expect_vec3(affine_point(&place, point), 1e-12, vec3_add(vec3_add(expected, pivot), position));
    }
}

// Sheared, and mirrored half of the time.
static Affine random_affine(Random *random) {
    Affine a;
    do {
        a.x = random_in_cube(random, 2);
        a.y = random_in_cube(random, 2);
        a.z = random_in_cube(random, 2);
    } while (fabs(affine_determinant(&a)) < 0.1);
    a.origin = random_in_cube(random, 5);
    return a;
}

TEST(products_inverses_and_normals_agree_with_points) {
    Random random = {6};
    for (int i = 0; i < 200; i++) {
        const Affine a = random_affine(&random), b = random_affine(&random), both = affine_multiply(&a, &b);
        const Vec3 point = random_in_cube(&random, 2), normal = random_direction(&random);
        expect_vec3(affine_point(&both, point), 1e-12, affine_point(&a, affine_point(&b, point)));
        Affine inverse;
        assert_true(affine_invert(&a, &inverse));
        expect_vec3(affine_point(&inverse, affine_point(&a, point)), 1e-11, point);

        const Vec3 moved = affine_normal(&a, normal);
        expect_near(vec3_length(moved), 1, 1e-14);
        expect_near(vec3_dot(moved, affine_vector(&a, vec3_cross(normal, point))), 0, 1e-12);
        assert_true(vec3_dot(moved, affine_vector(&a, normal)) > 0);

        const FloatAffine single = affine_to_float(&a);
        const Affine back = affine_from_float(&single);
        assert_true(single.rows[1][3] == (float)a.origin.y && single.rows[2][0] == (float)a.x.z);
        expect_vec3(affine_point(&back, point), 2e-6, affine_point(&a, point));
    }
}

TEST(bounds_are_tight) {
    Random random = {7};
    for (int i = 0; i < 10; i++) {
        const Affine a = random_affine(&random);
        const Bounds box = {{-1, 2, 0}, {3, 2.5, 1}};
        Bounds corners = bounds_empty(), ball = bounds_empty();
        for (int corner = 0; corner < 8; corner++)
            corners = bounds_include(corners, affine_point(&a, bounds_corner(box, corner)));
        expect_vec3(affine_bounds(&a, box).min, 1e-12, corners.min);
        expect_vec3(affine_bounds(&a, box).max, 1e-12, corners.max);
        for (int k = 0; k < TRIALS; k++)
            ball = bounds_include(ball, affine_point(&a, vec3_scale(random_direction(&random), 2)));
        expect_vec3(affine_sphere_bounds(&a, 2).min, 0.02, ball.min);
        expect_vec3(affine_sphere_bounds(&a, 2).max, 0.02, ball.max);
        assert_true(bounds_is_empty(affine_bounds(&a, bounds_empty())));
    }
}

static Affine scaled(double x, double y, double z) {
    return affine_place((Vec3){1, 2, 3}, (Vec3){10, 20, 30}, (Vec3){x, y, z}, vec3_all(0));
}

TEST(flat_transforms_are_thickened_and_lines_refused) {
    Affine flat = scaled(2, 0, 3), line = scaled(0, 0, 3), tiny = scaled(1e-20, 1e-20, -1e-20), inverse;
    assert_false(affine_invert(&flat, &inverse));
    assert_true(affine_thicken(&flat) && affine_invert(&flat, &inverse));
    expect_between(vec3_length(flat.y), 1e-9, 1e-5);
    expect_vec3(flat.x, 1e-12, scaled(2, 0, 3).x);
    assert_false(affine_thicken(&line));
    assert_true(affine_invert(&tiny, &inverse));
    assert_true(affine_is_even(&tiny, 1e-9));
    const Affine uneven = scaled(1, 1, 1.001), sheared = {{1, 0, 0}, {0.6, 0.8, 0}, {0, 0, 1}};
    assert_false(affine_is_even(&uneven, 1e-6) || affine_is_even(&sheared, 1e-6));
}

TEST(directions_are_unit_and_even) {
    Random random = {8};
    Vec3 sum = {0}, squares = {0};
    for (int i = 0; i < TRIALS; i++) {
        const Vec3 direction = random_direction(&random), across = vec3_perpendicular(direction);
        expect_near(vec3_length(direction), 1, 1e-14);
        expect_near(vec3_length(vec3_cross(direction, across)), 1, 1e-14);
        expect_near(vec3_dot(direction, across), 0, 1e-14);
        sum = vec3_add(sum, direction);
        squares = vec3_add(squares, vec3_mul(direction, direction));
    }
    expect_vec3(vec3_scale(sum, 1.0 / TRIALS), 0.03, vec3_all(0));
    expect_vec3(vec3_scale(squares, 1.0 / TRIALS), 0.015, vec3_all(1.0 / 3));
}

static double linear(int code) {
    const double encoded = code / 255.0;
    return encoded <= 0.04045 ? encoded / 12.92 : pow((encoded + 0.055) / 1.055, 2.4);
}

TEST(colours_follow_srgb_and_css) {
    for (int code = 0; code < 256; code++) {
        expect_near(color_from_srgb(code / 255.0), linear(code), 1e-14);
        expect_near(color_to_srgb(linear(code)), code / 255.0, 1e-14);
    }
    static const struct {
        const char *text;
        int r, g, b;
    } CASES[] = {{"#E0a040", 224, 160, 64},       {"#f80", 255, 136, 0}, {"aliceblue", 240, 248, 255},
                 {"RebeccaPurple", 102, 51, 153}, {"green", 0, 128, 0},  {"grey", 128, 128, 128},
                 {"yellowgreen", 154, 205, 50}};
    Vec3 color;
    for (size_t i = 0; i < COUNT_OF(CASES); i++) {
        assert_true(color_parse(CASES[i].text, &color));
        expect_vec3(color, 1e-14, (Vec3){linear(CASES[i].r), linear(CASES[i].g), linear(CASES[i].b)});
    }
    assert_true(color_parse("white", &color));
    expect_vec3(color, 0, vec3_all(1)); // any more would be out of a reflectance's range
    static const char *const WRONG[] = {"",     "#",       "#12345", "#1234567", "#ggg",
                                        "#-12", "#0x1234", "ff8800", "gren"};
    for (size_t i = 0; i < COUNT_OF(WRONG); i++)
        assert_false(color_parse(WRONG[i], &color));
    assert_string_equal(color_guess_name("light blue"), "lightblue");
    assert_null(color_guess_name("#12345"));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(sines_match_the_c_library),
        cmocka_unit_test(right_angles_are_exact),
        cmocka_unit_test(inverse_sines_match_the_c_library),
        cmocka_unit_test(exponentials_match_the_c_library),
        cmocka_unit_test(placing_scales_then_turns_about_x_y_and_z_then_moves),
        cmocka_unit_test(products_inverses_and_normals_agree_with_points),
        cmocka_unit_test(bounds_are_tight),
        cmocka_unit_test(flat_transforms_are_thickened_and_lines_refused),
        cmocka_unit_test(directions_are_unit_and_even),
        cmocka_unit_test(colours_follow_srgb_and_css),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
