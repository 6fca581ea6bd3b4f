#include "math/curve_types.h"
#include "math/random.h"
#include "support/expect.h"

#define LIST(array)                                                                                          \
    { array, COUNT_OF(array) }
#define HALF_ROOT 0.70710678118654752

static const Vec3 WANDER[] = {{0, 0, 0}, {1, 2, 0},  {1.5, 2, 1}, {4, 0, -1},
                              {5, 1, 3}, {2, -2, 2}, {0, -1, 4}};

static Curve make(const char *type, CurveValues values) {
    Curve curve = {0};
    Complaint complaint;
    if (!curve_build((Variant){param_find_type(&CURVE_FAMILY, type), &values}, &curve, &complaint))
        fail_msg("%s", complaint.error.message);
    return curve;
}

static Curve unit_circle(void) {
    static const Vec3 POINTS[] = {{1, 0, 0},   {1, 1, 0},  {0, 1, 0},  {-1, 1, 0}, {-1, 0, 0},
                                  {-1, -1, 0}, {0, -1, 0}, {1, -1, 0}, {1, 0, 0}};
    static const double WEIGHTS[] = {1, HALF_ROOT, 1, HALF_ROOT, 1, HALF_ROOT, 1, HALF_ROOT, 1};
    static const double KNOTS[] = {0, 0, 0, 1, 1, 2, 2, 3, 3, 4, 4, 4};
    return make("nurbs",
                (CurveValues){LIST(POINTS), .knots = LIST(KNOTS), .weights = LIST(WEIGHTS), .degree = 2});
}

TEST(a_nurbs_circle_is_round_and_measured_by_angle) {
    Curve curve = unit_circle();
    Ruler ruler = ruler_create(&curve);
    expect_near(ruler.length, 2 * PI, 1e-9);
    for (int i = 0; i <= 97; i++) {
        const double angle = 2 * PI * i / 97, t = ruler_parameter(&ruler, angle);
        expect_vec3(curve_at(&curve, t).position, 1e-9, (Vec3){scalar_cos(angle), scalar_sin(angle), 0});
        expect_near(ruler_distance(&ruler, t), angle, 1e-10);
        const Vec3 step = vec3_sub(curve_at(&curve, t + 1e-8).position, curve_at(&curve, t).position);
        if (i < 97)
            expect_vec3(curve_at(&curve, t).derivative, 1e-5, vec3_scale(step, 1e8));
    }
    ruler_free(&ruler);
    curve_free(&curve);
}

static double length_of(Curve curve) {
    Ruler ruler = ruler_create(&curve);
    const double length = ruler.length;
    expect_near(ruler_distance(&ruler, ruler_parameter(&ruler, 0.37 * length)), 0.37 * length, 1e-9);
    ruler_free(&ruler);
    curve_free(&curve);
    return length;
}

TEST(lengths_match_closed_forms) {
    const Vec3 parabola[] = {{0, 0, 0}, {0.5, 0, 0}, {1, 1, 0}};
    expect_near(length_of(make("bezier", (CurveValues){LIST(parabola), .degree = 2})),
                sqrt(5) / 2 + scalar_log(2 + sqrt(5)) / 4, 1e-9);
    // (t^2, t^3) from -1 to 2, which stops dead in a cusp.
    const Vec3 ends[] = {{1, -1, 0}, {4, 8, 0}}, tangents[] = {{-6, 9, 0}, {12, 36, 0}};
    expect_near(length_of(make("hermite", (CurveValues){LIST(ends), LIST(tangents)})),
                (13 * sqrt(13) + 40 * sqrt(40) - 16) / 27, 1e-8);
    const Vec3 triangle[] = {{0, 0, 0}, {3, 0, 0}, {3, 0, 0}, {3, 0, 4}};
    expect_near(length_of(make("polyline", (CurveValues){LIST(triangle), .closed = true})), 12, 1e-12);
    const double lopsided[] = {1e-6, 1e6};
    expect_near(length_of(make("nurbs", (CurveValues){LIST(ends), .weights = LIST(lopsided)})), sqrt(90),
                1e-6);
}

// The recursion of Cox and de Boor.
static double basis(const double *knots, int degree, double t) {
    if (degree == 0)
        return knots[0] <= t && t < knots[1];
    const double rise = knots[degree] - knots[0], fall = knots[degree + 1] - knots[1];
    return (rise > 0 ? (t - knots[0]) / rise * basis(knots, degree - 1, t) : 0) +
           (fall > 0 ? (knots[degree + 1] - t) / fall * basis(knots + 1, degree - 1, t) : 0);
}

TEST(nurbs_agree_with_their_basis_functions) {
    enum { COUNT = COUNT_OF(WANDER) };
    Random random = {5};
    for (int degree = 1; degree < COUNT; degree++) {
        double knots[2 * COUNT] = {0}, weights[COUNT];
        for (int i = 1; i <= COUNT + degree; i++)
            knots[i] = knots[i - 1] + (degree > 1 && i == 5 ? 0 : random_between(&random, 0.1, 2));
        for (int i = 0; i < COUNT; i++)
            weights[i] = random_between(&random, 0.2, 5);
        Curve curve = make("nurbs", (CurveValues){LIST(WANDER), .knots = {knots, COUNT + degree + 1},
                                                  .weights = LIST(weights), .degree = degree});
        for (int trial = 0; trial < 40; trial++) {
            const double t = random_unit(&random);
            Vec3 sum = {0};
            double total = 0;
            for (int i = 0; i < COUNT; i++) {
                const double pull =
                    weights[i] * basis(knots + i, degree, scalar_lerp(knots[degree], knots[COUNT], t));
                sum = vec3_add_scaled(sum, WANDER[i], pull);
                total += pull;
            }
            expect_vec3(curve_at(&curve, t).position, 1e-12, vec3_scale(sum, 1 / total));
        }
        curve_free(&curve);
    }
}

static Vec3 acceleration(const Curve *curve, double t, double step) {
    return vec3_scale(
        vec3_sub(curve_at(curve, t + 2 * step).derivative, curve_at(curve, t + step).derivative), 1 / step);
}

static double largest_jolt(Curve curve) {
    double jolt = 0;
    for (size_t i = !curve.closed; i < curve.span_count; i++) {
        const double t = curve.breaks[i];
        expect_vec3(curve_at(&curve, t - 1e-10).derivative, 1e-5, curve_at(&curve, t + 1e-10).derivative);
        jolt = scalar_max(jolt, vec3_distance(acceleration(&curve, t, -1e-7), acceleration(&curve, t, 1e-7)));
    }
    curve_free(&curve);
    return jolt;
}

TEST(natural_and_b_splines_have_continuous_curvature) {
    const double knots[] = {0, 1, 3, 4, 6, 7, 8.5, 10};
    for (int closed = 0; closed < 2; closed++) {
        const CurveValues values = {LIST(WANDER), .closed = closed};
        expect_between(largest_jolt(make("natural", values)), 0, 0.01);
        expect_between(largest_jolt(make("bspline", values)), 0, 0.01);
        expect_between(largest_jolt(make("catmull_rom", values)), 100, 1e4);
    }
    expect_between(
        largest_jolt(make("bspline", (CurveValues){LIST(WANDER), .knots = LIST(knots), .closed = true})), 0,
        0.01);
    Curve curve = make("natural", (CurveValues){LIST(WANDER)});
    expect_vec3(acceleration(&curve, 0, 1e-7), 0.01, vec3_all(0));
    expect_vec3(curve_at(&curve, 0.5).position, 1e-12, WANDER[3]);
    curve_free(&curve);
}

TEST(open_curves_reach_their_ends) {
    for (const ParamType *const *type = CURVE_FAMILY.types; *type; type++) {
        if (!param_find(*type, "points"))
            continue;
        Curve curve = make((*type)->name, (CurveValues){LIST(WANDER), .degree = 3});
        expect_vec3(curve_at(&curve, 0).position, 0, WANDER[0]);
        expect_vec3(curve_at(&curve, 1).position, 0, WANDER[6]);
        curve_free(&curve);
    }
}

TEST(tension_scales_the_tangents) {
    Curve curve = make("catmull_rom", (CurveValues){LIST(WANDER), .tension = 0.25});
    expect_vec3(curve_at(&curve, 0.5).derivative, 1e-12,
                vec3_scale(vec3_sub(WANDER[4], WANDER[2]), 0.75 / 2 * 6));
    curve_free(&curve);
}

TEST(flattening_keeps_to_its_tolerance_and_keeps_corners) {
    Curve curve = make("bezier", (CurveValues){LIST(WANDER), .degree = 3});
    CurveSamples samples = {0};
    assert_true(curve_flatten(&curve, &(Flattening){1e-3, 90, 0, 1000}, &samples));
    double furthest = 0;
    for (size_t i = 1; i < samples.count; i++) {
        const CurveSample *from = &samples.items[i - 1], *to = from + 1;
        const Vec3 offset = vec3_sub(curve_at(&curve, (from->t + to->t) / 2).position, from->position);
        const Vec3 along = vec3_normalize(vec3_sub(to->position, from->position));
        furthest = scalar_max(furthest, vec3_length(vec3_cross(offset, along)));
        assert_int_equal(sample_is_corner(to), to->t == 0.5);
    }
    expect_between(furthest, 2e-4, 1e-3);
    assert_false(curve_flatten(&curve, &(Flattening){1e-9, 90, 0, 1000}, &samples));
    curve_free(&curve);

    curve = unit_circle();
    samples.count = 0;
    assert_true(curve_flatten(&curve, &(Flattening){INFINITY, 360.0 / 64, 0, 1000}, &samples));
    assert_int_equal(samples.count, 65);
    free(samples.items);
    curve_free(&curve);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_nurbs_circle_is_round_and_measured_by_angle),
        cmocka_unit_test(lengths_match_closed_forms),
        cmocka_unit_test(nurbs_agree_with_their_basis_functions),
        cmocka_unit_test(natural_and_b_splines_have_continuous_curvature),
        cmocka_unit_test(open_curves_reach_their_ends),
        cmocka_unit_test(tension_scales_the_tangents),
        cmocka_unit_test(flattening_keeps_to_its_tolerance_and_keeps_corners),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
