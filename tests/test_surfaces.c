#include "base/text.h"
#include "math/random.h"
#include "support/expect.h"
#include "support/swept.h"
#include "support/topology.h"

// A half circle from pole to pole, turned about Y.
static Mesh nurbs_sphere(double tolerance, double way) {
    static const Vec2 AROUND[] = {{1, 0},   {1, 1},  {0, 1},  {-1, 1}, {-1, 0},
                                  {-1, -1}, {0, -1}, {1, -1}, {1, 0}};
    Text points = {0}, weights = {0};
    for (int row = 0; row < 5; row++) {
        for (int i = 0; i < 9; i++) {
            const double radius = AROUND[row].y;
            text_printf(&points, "%s[%g, %g, %g]%s,", i ? "" : "[", 0.3 + radius * AROUND[i].x,
                        way * AROUND[row].x, radius * AROUND[i].y, i < 8 ? "" : "]");
            text_printf(&weights, "%s%.17g%s,", i ? "" : "[", sqrt((row % 2 ? 0.5 : 1) * (i % 2 ? 0.5 : 1)),
                        i < 8 ? "" : "]");
        }
    }
    const Mesh mesh =
        swept_mesh(tolerance,
                   "{'type': 'nurbs_surface', 'degree': 2, 'points': [%s], 'weights': [%s], 'knots':"
                   " {'u': [0, 0, 0, 1, 1, 2, 2, 3, 3, 4, 4, 4], 'v': [0, 0, 0, 1, 1, 2, 2, 2]}}",
                   points.bytes, weights.bytes);
    text_free(&points);
    text_free(&weights);
    return mesh;
}

TEST(a_nurbs_sphere_has_outward_normals_even_at_its_poles) {
    const Vec3 center = {0.3, 0, 0};
    for (int way = -1; way <= 1; way += 2) {
        const double tolerance = way < 0 ? 1e-3 : 3e-4;
        Mesh mesh = nurbs_sphere(tolerance, way);
        swept_expect_solid(&mesh);
        for (size_t i = 0; i < mesh.vertex_count; i++)
            expect_vec3(vec3_from_float(mesh.normals[i]), 2e-5,
                        vec3_sub(vec3_from_float(mesh.positions[i]), center));
        double furthest = 0;
        for (size_t i = 0; i < 3 * mesh.triangle_count; i++) {
            const Vec3 middle = vec3_lerp(mesh_corner(&mesh, i / 3, (int)(i % 3)),
                                          mesh_corner(&mesh, i / 3, (int)((i + 1) % 3)), 0.5);
            furthest = scalar_max(furthest, 1 - vec3_distance(middle, center));
        }
        expect_between(furthest, tolerance / 4, tolerance);
        mesh_free(&mesh);
    }
}

// The six faces of a crumpled cube, each listed in its own direction, some of them inside out.
TEST(patches_leave_no_cracks_however_they_are_listed) {
    Random random = {3};
    for (int trial = 0; trial < 6; trial++) {
        Text points = {0}, patches = {0};
        for (int i = 0; i < 64; i++) {
            const Vec3 point =
                vec3_add((Vec3){i & 3, i >> 2 & 3, i >> 4}, random_in_cube(&random, trial ? 0.25 : 0));
            text_printf(&points, "[%.17g, %.17g, %.17g],", point.x, point.y, point.z);
        }
        for (int face = 0; face < 6; face++) {
            const uint32_t flips = random_below(&random, 8);
            for (int i = 0; i < 16; i++) {
                const int a = flips & 1 ? i % 4 : 3 - i % 4, b = flips & 2 ? i / 4 : 3 - i / 4;
                const int index = (face / 3 * 3) << 2 * (face % 3) |
                                  (flips & 4 ? a : b) << 2 * ((face + 1) % 3) |
                                  (flips & 4 ? b : a) << 2 * ((face + 2) % 3);
                text_printf(&patches, "%s%d%s,", i ? "" : "[", index, i < 15 ? "" : "]");
            }
        }
        expect_near(swept_volume(0.01, "{'type': 'bezier_surface', 'points': [%s], 'patches': [%s]}",
                                 points.bytes, patches.bytes),
                    27, trial ? 3 : 1e-9);
        text_free(&points);
        text_free(&patches);
    }
}

TEST(a_patch_of_mixed_degree_is_its_polynomial) {
    Mesh mesh =
        swept_mesh(1, "{'type': 'bezier_surface', 'degree': {'u': 2, 'v': 1}, 'segments': 5, 'points':"
                      " [[0, 0, 0], [0.5, 0, 0], [1, 0, 0], [0, 1, 0], [0.5, 1, 0], [1, 1, 1]]}");
    assert_int_equal(mesh.triangle_count, 50);
    for (size_t i = 0; i < mesh.vertex_count; i++) {
        const double u = mesh.uvs[i].x, v = mesh.uvs[i].y;
        expect_vec3(vec3_from_float(mesh.positions[i]), 1e-6, (Vec3){u, v, u * u * v});
        expect_vec3(vec3_from_float(mesh.normals[i]), 1e-6, vec3_normalize((Vec3){-2 * u * v, -u * u, 1}));
    }
    mesh_free(&mesh);
}

TEST(a_surface_closes_in_each_direction) {
    const char *ring =
        "'type': 'bspline_surface', 'segments': 4, 'points': [[[1, 0, 0], [2, 1, 0], [2, -1, 0]],"
        " [[0, 0, 1], [0, 1, 2], [0, -1, 2]], [[-1, 0, 0], [-2, 1, 0], [-2, -1, 0]],"
        " [[0, 0, -1], [0, 1, -2], [0, -1, -2]]]";
    expect_near(swept_volume(1, "{%s, 'closed': true, 'degree': 1}", ring), 4 * 5.0 / 3, 1e-6);
    expect_between(swept_volume(1, "{%s, 'closed': true, 'degree': {'u': 2}}", ring), 1, 4);
    Mesh tube = swept_mesh(1, "{%s, 'closed': {'u': true}}", ring);
    assert_int_equal(topology_open_edges(&tube), 2 * 3 * 4);
    mesh_free(&tube);
}

TEST(mistakes_are_found_at_their_keys) {
    static const char *const CASES[][2] = {
        {"{'type': 'bezier_surface', 'points': [[0, 0, 0]]}",
         "points: there are 1 points, but each patch of degree 3 by 3 takes 16"},
        {"{'type': 'bezier_surface', 'patches': [[0, 1]]}", "patches[0]: has 2 indices"},
        {"{'type': 'bezier_surface', 'degree': 1, 'patches': [[0, 1, 2, 16]]}",
         "patches[0][3]: index 16 is out of range"},
        {"{'type': 'bezier_surface', 'segments': 4096}", "more than the limit"},
        {"{'type': 'bspline_surface', 'knots': {'v': [0, 1]}}",
         "knots.v: across the rows, there are 2 knots"},
        {"{'type': 'bspline_surface', 'degree': 4}", "degree 4 needs at least 5 points"},
        {"{'type': 'nurbs_surface', 'weights': [[1, 1, 1, 1], [1], [], []]}", "weights[1]: has 1 items"},
    };
    for (size_t i = 0; i < COUNT_OF(CASES); i++)
        expect_contains(swept_mistakes(CASES[i][0]), CASES[i][1]);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_nurbs_sphere_has_outward_normals_even_at_its_poles),
        cmocka_unit_test(patches_leave_no_cracks_however_they_are_listed),
        cmocka_unit_test(a_patch_of_mixed_degree_is_its_polynomial),
        cmocka_unit_test(a_surface_closes_in_each_direction),
        cmocka_unit_test(mistakes_are_found_at_their_keys),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
