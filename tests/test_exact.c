// The exact shapes, against their implicit functions and textbook volumes.
#include "geom/exact/quick.h"
#include "geom/tessellate.h"
#include "math/random.h"
#include "support/crossings.h"
#include "support/expect.h"
#include "support/studio.h"
#include "support/topology.h"

#include <stdio.h>

typedef enum { ELLIPSOID, CONE, CAPSULE, PARABOLOID, HYPERBOLOID, TORUS, SUPER, SADDLE, TILTED, SHEETS } Kind;

// Each @ in the keys is an exponent that scales a length.
typedef struct Case {
    const char *keys;
    Kind kind;
    double a, b, volume; // a volume of 0 is worked out by `volume_of`
} Case;

static const Case CASES[] = {
    {"'ellipsoid', 'radii': [1.5@, 0.5@, 1@]", ELLIPSOID, 0, 0, PI},
    {"'cylinder', 'radius': 1@, 'height': 2@", CONE, 1, 1, 2 * PI},
    {"'cone', 'radius': 1@, 'height': 2@", CONE, 1, 0, 2 * PI / 3},
    {"'cone', 'radius': 0.5@, 'top_radius': 1@, 'height': 2@", CONE, 0.5, 1, 3.5 * PI / 3},
    {"'capsule', 'radius': 0.5@, 'height': 3@", CAPSULE, 0.5, 1, PI * 2 / 3},
    {"'paraboloid', 'radius': 1@, 'height': 2@", PARABOLOID, 0, 0, PI},
    {"'hyperboloid', 'radius': 1@, 'waist': 0.5@, 'height': 2@", HYPERBOLOID, 1, 0.5, PI},
    {"'hyperboloid', 'radius': 1@, 'waist': 0, 'height': 2@", HYPERBOLOID, 1, 0, 2 * PI / 3},
    {"'hyperboloid', 'radius': 0.5@, 'waist': 1@, 'height': 2@", HYPERBOLOID, 0.5, 1, 1.5 * PI},
    {"'torus', 'major_radius': 1@, 'minor_radius': 0.4@", TORUS, 1, 0.4, 0.32 * PI *PI},
    {"'torus', 'major_radius': 0.5@, 'minor_radius': 1@", TORUS, 0.5, 1, 10.6608},
    {"'torus', 'major_radius': 0, 'minor_radius': 1@", TORUS, 0, 1, 4 * PI / 3},
    {"'superellipsoid', 'radii': 1@, 'exponents': [0.2, 0.3]", SUPER, 0.2, 0.3},
    {"'superellipsoid', 'radii': 1@, 'exponents': [2, 2]", SUPER, 2, 2},
    {"'superellipsoid', 'radii': 1@, 'exponents': [2.5, 1]", SUPER, 2.5, 1},
    {"'superellipsoid', 'radii': 1@, 'exponents': [0.5, 3]", SUPER, 0.5, 3},
    {"'superellipsoid', 'radii': 1@, 'exponents': [3, 3]", SUPER, 3, 3},
    {"'quadric', 'size': 2@, 'coefficients': [1, 0, -1, 0, 0, 0, 0, 1@, 0, 0]", SADDLE, 0, 0, 4},
    {"'quadric', 'size': 4@, 'coefficients': [2, 2, 2, 1, 1.5, 0.5, 2@, 0, 1@, 0]", TILTED, 0, 0, 0.66185},
    {"'quadric', 'size': 2@, 'coefficients': [0, 0, 0, 1, 0, 0, 0, 0, 0, 0]", SHEETS, 0, 0, 4},
};

// Negative inside.
static double implicit(const Case *shape, Vec3 p) {
    const double a = shape->a, b = shape->b, r = hypot(p.x, p.z), slab = fabs(p.y) - 1;
    const double cube = vec3_largest(vec3_abs(p)) - 1;
    switch (shape->kind) {
    case ELLIPSOID:
        return vec3_length((Vec3){p.x / 1.5, p.y / 0.5, p.z}) - 1;
    case CONE:
        return fmax(slab, r - scalar_lerp(a, b, (p.y + 1) / 2));
    case CAPSULE:
        return hypot(r, fmax(fabs(p.y) - b, 0)) - a;
    case PARABOLOID:
        return fmax(slab, r * r - (1 - p.y) / 2);
    case HYPERBOLOID:
        return fmax(slab, r * r - scalar_lerp(b * b, a * a, p.y * p.y));
    case TORUS:
        return hypot(r - a, p.y) - b;
    case SUPER:
        return pow(pow(fabs(p.x), 2 / b) + pow(fabs(p.z), 2 / b), b / a) + pow(fabs(p.y), 2 / a) - 1;
    case SADDLE:
        return fmax(cube, p.x * p.x - p.z * p.z + p.y);
    case TILTED:
        return 2 * vec3_dot(p, p) + p.x * p.y + 1.5 * p.x * p.z + 0.5 * p.y * p.z + 2 * p.x + p.z;
    case SHEETS:
        break;
    }
    return fmax(cube, p.x * p.y);
}

static double beta(double a, double b) {
    return tgamma(a) * tgamma(b) / tgamma(a + b);
}

static double volume_of(const Case *shape) {
    const double a = shape->a, b = shape->b;
    return shape->volume > 0 ? shape->volume : 2 * a * b * beta(a / 2 + 1, a) * beta(b / 2, b / 2);
}

static Studio *open_shape(const char *keys, int exponent) {
    char text[256] = "";
    for (size_t length = 0; *keys; keys++)
        length += (size_t)(*keys == '@' ? snprintf(text + length, sizeof text - length, "e%d", exponent)
                                        : snprintf(text + length, sizeof text - length, "%c", *keys));
    return studio_open("{'objects': [{'name': 'it', 'type': %s}]}", text);
}

typedef struct Sized {
    const Case *shape;
    double scale;
} Sized;

static bool is_inside(const void *context, Vec3 point) {
    const Sized *sized = context;
    return implicit(sized->shape, vec3_scale(point, 1 / sized->scale)) < 0;
}

TEST(crossings_match_the_implicit_function_at_any_scale_and_distance) {
    Random random = {1};
    for (const Case *shape = CASES; shape < CASES + COUNT_OF(CASES); shape++) {
        for (int exponent = -6; exponent <= 6; exponent += 6) {
            Studio *studio = open_shape(shape->keys, exponent);
            const Sized sized = {shape, pow(10, exponent)};
            size_t total = 0;
            for (int i = 0; i < 400; i++) {
                const double distance = i % 2 ? 1e7 : 0.5;
                Vec3 direction =
                    i % 10 < 2 ? (Vec3){i % 3 == 0, i % 3 == 1, i % 3 == 2} : random_direction(&random);
                Vec3 origin = vec3_add_scaled(random_in_cube(&random, 0.9), direction, -distance);
                const Line line = {vec3_scale(origin, sized.scale), vec3_scale(direction, sized.scale)};
                total += crossings_match(&studio_geometry(studio, "it")->solid, &line, distance - 3,
                                         distance + 3, i % 2 ? 1e-5 : 1e-8, is_inside, &sized);
            }
            assert_true(total > 80);
            studio_close(studio);
        }
    }
}

static Vec3 gradient_of(const Case *shape, Vec3 at) {
    double slopes[3];
    for (int axis = 0; axis < 3; axis++) {
        Vec3 step = vec3_scale((Vec3){axis == 0, axis == 1, axis == 2}, 1e-8);
        slopes[axis] = implicit(shape, vec3_add(at, step)) - implicit(shape, vec3_sub(at, step));
    }
    return vec3_normalize((Vec3){slopes[0], slopes[1], slopes[2]});
}

TEST(normals_follow_the_gradient_and_grazing_lines_pair_up) {
    Random random = {2};
    for (const Case *shape = CASES; shape < CASES + COUNT_OF(CASES); shape++) {
        Studio *studio = open_shape(shape->keys, 0);
        const Solid *solid = &studio_geometry(studio, "it")->solid;
        for (int i = 0; i < 150; i++) {
            const Line line = {random_in_cube(&random, 0.7), random_direction(&random)};
            Crossing crossings[CROSSINGS_ROOM];
            if (!crossings_along(solid, &line, crossings))
                continue;
            const Vec3 at = line_at(&line, crossings[0].t);
            const SurfacePoint point = crossings_describe(solid, &line, crossings);
            if (fabs(at.x * at.y * at.z) > 1e-7) // away from the creases of pinched shapes
                expect_vec3(point.normal, 1e-3, gradient_of(shape, at));
            expect_between(point.uv.x, 0, 1);
            expect_between(point.uv.y, 0, 1);

            const Vec3 tangent = vec3_normalize(vec3_cross(point.normal, random_direction(&random)));
            const double depth = i % 2 ? 1e-9 : 0;
            size_t count = crossings_along(solid, &(Line){vec3_add_scaled(at, point.normal, -depth), tangent},
                                           crossings);
            assert_true(count >= 2 || depth == 0 || shape->kind == SUPER);
        }
        studio_close(studio);
    }
}

TEST(meshes_are_closed_and_true_and_bounds_touch_them) {
    Random random = {3};
    for (const Case *shape = CASES; shape < CASES + COUNT_OF(CASES); shape++) {
        Studio *studio = open_shape(shape->keys, 0);
        const Geometry *geometry = studio_geometry(studio, "it");
        Mesh mesh = geometry_tessellate(geometry, 0.005);
        expect_near(topology_closed_volume(&mesh) / volume_of(shape), 1, 0.01);
        for (size_t i = 0; i < mesh.triangle_count && shape->kind < SADDLE; i += 7) {
            const uint32_t vertex = mesh.triangles[i].corners[0];
            expect_near(implicit(shape, mesh_corner(&mesh, i, 0)), 0, 1e-5);
            const Vec3 normal = vec3_from_float(mesh.normals[vertex]);
            if (shape->kind != SUPER || fabs(normal.y) < 1 - 1e-9) // not the tip of a needle
                expect_between(vec3_dot(normal, vec3_normalize(mesh_face_vector(&mesh, i))), 0.6, 1.001);
        }
        for (int i = 0; i < 6; i++) {
            const Affine placed =
                affine_place(random_in_cube(&random, 3), random_in_cube(&random, i ? 180 : 0),
                             random_in_cube(&random, 1), vec3_all(0));
            const Bounds exact = geometry_bounds(geometry, &placed), meshed = mesh_bounds(&mesh, &placed);
            expect_vec3(exact.min, 0.006, meshed.min);
            expect_vec3(exact.max, 0.006, meshed.max);
        }
        mesh_free(&mesh);
        studio_close(studio);
    }
}

TEST(a_finer_tolerance_gives_a_closer_mesh) {
    const Geometry ball = {.kind = GEOMETRY_SPHERE, .radius = 2};
    Mesh rough = geometry_tessellate(&ball, INFINITY), fine = geometry_tessellate(&ball, 5e-4);
    assert_int_equal(rough.triangle_count, 64 * 62);
    for (size_t i = 0; i < fine.triangle_count; i++)
        expect_near(vec3_dot(mesh_corner(&fine, i, 0), vec3_normalize(mesh_face_vector(&fine, i))), 2, 5e-4);
    mesh_free(&rough);
    mesh_free(&fine);
}

TEST(a_hair_thin_torus_is_exact) {
    Studio *studio = open_shape("'torus', 'major_radius': 1000, 'minor_radius': 0.001", 0);
    Crossing crossings[CROSSINGS_ROOM];
    const Line line = {{-5000, 0.0006, 0}, {1, 0, 0}};
    assert_int_equal(crossings_along(&studio_geometry(studio, "it")->solid, &line, crossings), 4);
    for (int i = 0; i < 4; i++)
        expect_near(crossings[i].t, (i < 2 ? 4000 : 6000) + (i % 2 ? 0.0008 : -0.0008), 1e-9);
    studio_close(studio);
}

TEST(a_disk_is_an_open_ring) {
    Studio *studio = open_shape("'disk', 'radius': 2, 'inner_radius': 1", 0);
    const Geometry *disk = studio_geometry(studio, "it");
    Crossing crossings[CROSSINGS_ROOM];
    for (int i = 0; i < 3; i++)
        assert_int_equal(crossings_along(&disk->solid, &(Line){{0, 3, -0.5 - i}, {0, -1, 0}}, crossings),
                         i == 1);
    const SurfacePoint point = crossings_describe(&disk->solid, &(Line){{0, 3, -1.5}, {0, -1, 0}}, crossings);
    expect_vec3(((Vec3){point.uv.x, point.uv.y, crossings[0].t}), 1e-12, (Vec3){0.5, 0.875, 3});
    Mesh mesh = geometry_tessellate(disk, INFINITY);
    expect_near(mesh_area(&mesh), 3 * PI, 0.02);
    assert_true(mesh_face_vector(&mesh, 0).y > 0);
    mesh_free(&mesh);
    studio_close(studio);
}

TEST(shapes_of_no_size_are_empty) {
    static const char *const EMPTY[] = {"'ellipsoid', 'radii': [1, 0, 1]",
                                        "'cylinder', 'height': 0",
                                        "'cone', 'radius': 0",
                                        "'capsule', 'height': 0",
                                        "'capsule', 'radius': 0",
                                        "'disk', 'inner_radius': 1",
                                        "'paraboloid', 'radius': 1e-300",
                                        "'hyperboloid', 'radius': 0, 'waist': 0",
                                        "'torus', 'minor_radius': 0",
                                        "'superellipsoid', 'radii': 0",
                                        "'quadric', 'size': 0",
                                        "'quadric', 'coefficients': [0, 0, 0, 0, 0, 0, 0, 0, 0, 0]",
                                        "'quadric', 'coefficients': [1, 1, 1, 0, 0, 0, 0, 0, 0, 1]"};
    for (size_t i = 0; i < COUNT_OF(EMPTY); i++) {
        Studio *studio = open_shape(EMPTY[i], 0);
        const Geometry *geometry = studio_geometry(studio, "it");
        assert_true(geometry->kind == GEOMETRY_MESH && !geometry->mesh.triangle_count);
        studio_close(studio);
    }
    expect_contains(studio_mistakes("{'objects': [{'type': 'quadric', 'coefficients': [1, 2]}]}"),
                    "takes exactly 10");
}

TEST(extreme_shapes_still_pair_up) {
    static const char *const EXTREME[] = {"'superellipsoid', 'exponents': 0",
                                          "'superellipsoid', 'exponents': 10",
                                          "'superellipsoid', 'exponents': [0, 10]",
                                          "'superellipsoid', 'exponents': [10, 0]",
                                          "'torus', 'major_radius': 0.5, 'minor_radius': 0.5",
                                          "'capsule', 'radius': 1, 'height': 0.5",
                                          "'capsule', 'height': 1e6",
                                          "'cylinder', 'height': 1e-30",
                                          "'cone'",
                                          "'quadric', 'coefficients': [0, 0, 0, 0, 0, 0, 0, 0, 0, -1]"};
    Random random = {4};
    for (size_t i = 0; i < COUNT_OF(EXTREME); i++) {
        Studio *studio = open_shape(EXTREME[i], 0);
        const Solid *solid = &studio_geometry(studio, "it")->solid;
        for (int k = 0; k < 300; k++) {
            // The first lines run through the centre along the axes and diagonals.
            const Vec3 lattice = {k % 3 - 1, floor(k % 9 / 3.0) - 1, floor(k / 9.0) - 1};
            const Line line = k < 13 ? (Line){{0, 0, 0}, lattice}
                                     : (Line){random_in_cube(&random, 0.5), random_direction(&random)};
            Crossing crossings[CROSSINGS_ROOM];
            size_t count =
                solid->type->cross(solid->data, &line, -INFINITY, INFINITY, crossings, CROSSINGS_ROOM);
            assert_int_equal(count % 2, 0);
            for (size_t c = 0; c < count; c++) {
                assert_true(isfinite(crossings[c].t) && crossings[c].entering == !(c % 2));
                expect_near(vec3_length(crossings_describe(solid, &line, &crossings[c]).normal), 1, 1e-9);
            }
        }
        studio_close(studio);
    }
}

TEST(quick_functions_agree_with_the_c_library) {
    Random random = {5};
    for (int i = 0; i < 20000; i++) {
        const Vec3 at = random_in_cube(&random, 1);
        expect_near(quick_turns(at.y, at.x), atan2(at.y, at.x) / (2 * PI), 1e-8);
        const double x = 2 * pow(fabs(at.x), 4), y = 5 * fabs(at.z);
        expect_near(quick_pow(x, y) / pow(x, y), 1, 2e-13);
    }
    expect_near(quick_turns(0, 0) + quick_pow(1e-30, 1000), 0, 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(quick_functions_agree_with_the_c_library),
        cmocka_unit_test(crossings_match_the_implicit_function_at_any_scale_and_distance),
        cmocka_unit_test(normals_follow_the_gradient_and_grazing_lines_pair_up),
        cmocka_unit_test(meshes_are_closed_and_true_and_bounds_touch_them),
        cmocka_unit_test(a_finer_tolerance_gives_a_closer_mesh),
        cmocka_unit_test(a_hair_thin_torus_is_exact),
        cmocka_unit_test(a_disk_is_an_open_ring),
        cmocka_unit_test(shapes_of_no_size_are_empty),
        cmocka_unit_test(extreme_shapes_still_pair_up),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
