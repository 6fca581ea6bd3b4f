#include "geom/normals.h"
#include "geom/polygons.h"
#include "geom/triangulate.h"
#include "math/random.h"
#include "support/expect.h"

typedef ARRAY(Vec2) Points;

static double signed_area(Vec2 a, Vec2 b, Vec2 c) {
    return ((b.x - a.x) * (c.y - a.y) - (b.y - a.y) * (c.x - a.x)) / 2;
}

// Returns the triangles' total area, after checking that each edge of the polygon is used once.
static double cut_area(const Vec2 *points, uint32_t count, double *smallest) {
    Triangle *triangles = memory_zeroed(count - 2, sizeof *triangles);
    int *uses = memory_zeroed(count, sizeof *uses);
    triangulate_polygon(points, count, triangles);
    double total = 0;
    *smallest = INFINITY;
    for (uint32_t i = 0; i < count - 2; i++) {
        const uint32_t *corners = triangles[i].corners;
        for (int k = 0; k < 3; k++) {
            assert_true(corners[k] < count && corners[k] != corners[(k + 1) % 3]);
            uses[corners[k]] += corners[(k + 1) % 3] == (corners[k] + 1 < count ? corners[k] + 1 : 0);
        }
        double area = fabs(signed_area(points[corners[0]], points[corners[1]], points[corners[2]]));
        total += area;
        *smallest = fmin(*smallest, area);
    }
    for (uint32_t i = 0; i < count; i++)
        assert_int_equal(uses[i], 1);
    free(triangles);
    free(uses);
    return total;
}

// Signed areas always add up, so unsigned ones do only if no triangle is flipped or outside.
static double expect_cover(const Vec2 *points, uint32_t count) {
    double area = 0, smallest;
    for (uint32_t i = 0; i < count; i++)
        area += signed_area((Vec2){0, 0}, points[i], points[(i + 1) % count]);
    expect_near(cut_area(points, count, &smallest), fabs(area), 1e-9 * fabs(area));
    return smallest;
}

// From every starting corner, both ways round. Returns the smallest triangle's area.
static double expect_cover_all_ways(const Vec2 *points, uint32_t count) {
    Vec2 *turned = memory_zeroed(count, sizeof *turned);
    double smallest = INFINITY;
    for (uint32_t way = 0; way < 2 * count; way++) {
        for (uint32_t i = 0; i < count; i++)
            turned[way < count ? i : count - 1 - i] = points[(i + way) % count];
        smallest = fmin(smallest, expect_cover(turned, count));
    }
    free(turned);
    return smallest;
}

#define COVER(...) expect_cover_all_ways((Vec2[]){__VA_ARGS__}, sizeof((Vec2[]){__VA_ARGS__}) / sizeof(Vec2))

TEST(awkward_polygons_are_covered_exactly) {
    // A dart, and points along straight edges, need no empty triangles.
    assert_true(COVER({0, 0}, {2, 1}, {4, 0}, {2, 4}) > 0);
    assert_true(COVER({0, 0}, {1, 0}, {2, 0}, {1, 1}) > 0);
    assert_true(COVER({0, 0}, {1, 0}, {2, 0}, {3, 0}, {3, 1}, {3, 2}, {1, 2}, {0, 2}, {0, 1}) > 0);
    // A keyhole, repeated points, spikes out and in, squares that touch, and a corner that touches an edge.
    COVER({0, 0}, {3, 0}, {3, 3}, {0, 3}, {0, 0}, {1, 1}, {1, 2}, {2, 2}, {2, 1}, {1, 1});
    COVER({0, 0}, {0, 0}, {2, 0}, {1, 1}, {1, 1}, {1, 1}, {2, 2}, {0, 2}, {0, 0});
    COVER({0, 0}, {2, 0}, {3, 1}, {4, 0}, {3, 1}, {2, 0}, {2, 2}, {1, 1}, {2, 2}, {0, 2});
    COVER({0, 0}, {1, 0}, {1, 1}, {2, 1}, {2, 2}, {1, 2}, {1, 1}, {0, 1});
    COVER({0, 0}, {4, 0}, {4, 2}, {2, 0}, {0, 2});
    COVER({0, 0}, {1, 1}, {3, 3}, {2, 2}, {5, 5});
}

// Reverses stretches of a random tour until no edges cross, which gives a winding, simple polygon.
static void untangle(Vec2 *p, uint32_t count) {
    for (bool crossed = true; crossed;) {
        crossed = false;
        for (uint32_t i = 0; i < count; i++) {
            for (uint32_t j = i + 2; j < count; j++) {
                Vec2 a = p[i], b = p[i + 1], c = p[j], d = p[(j + 1) % count];
                if (signed_area(a, b, c) * signed_area(a, b, d) >= 0 ||
                    signed_area(c, d, a) * signed_area(c, d, b) >= 0)
                    continue;
                crossed = true;
                for (uint32_t low = i + 1, high = j; low < high; low++, high--) {
                    Vec2 kept = p[low];
                    p[low] = p[high];
                    p[high] = kept;
                }
            }
        }
    }
}

TEST(random_simple_polygons_are_covered_exactly) {
    Random random = {1};
    for (int trial = 0; trial < 300; trial++) {
        Vec2 points[60];
        uint32_t count = 3 + random_below(&random, COUNT_OF(points) - 2);
        for (uint32_t i = 0; i < count; i++) {
            points[i].x = random_unit(&random);
            points[i].y = random_unit(&random);
        }
        untangle(points, count);
        expect_cover(points, count);
    }
}

// Walks round a random tree of grid cells. Wherever two branches meet, the outline has a slit, a repeated
// point or a hole, and nearly every point is in line with others.
enum { MAZE_SIDE = 8 };

static void walk_cell(Random *random, bool taken[MAZE_SIDE][MAZE_SIDE], int x, int y, int entry,
                      Points *points) {
    static const int step_x[] = {0, 1, 0, -1}, step_y[] = {-1, 0, 1, 0}, start_x[] = {0, 1, 1, 0},
                     start_y[] = {0, 0, 1, 1};
    taken[x][y] = true;
    for (int turn = 1; turn < (entry < 0 ? 5 : 4); turn++) {
        int side = (entry + turn) % 4, next_x = x + step_x[side], next_y = y + step_y[side];
        if (next_x >= 0 && next_x < MAZE_SIDE && next_y >= 0 && next_y < MAZE_SIDE &&
            !taken[next_x][next_y] && random_unit(random) < 0.65)
            walk_cell(random, taken, next_x, next_y, (side + 2) % 4, points);
        else
            ARRAY_PUSH(*points, (Vec2){x + start_x[side], y + start_y[side]});
    }
}

TEST(mazes_with_slits_and_holes_are_covered_exactly) {
    Random random = {2};
    for (int trial = 0; trial < 500; trial++) {
        Points points = {0};
        walk_cell(&random, (bool[MAZE_SIDE][MAZE_SIDE]){0}, 3, 3, -1, &points);
        expect_cover(points.items, points.count);
        free(points.items);
    }
}

TEST(tangles_still_give_every_triangle) {
    Random random = {3};
    for (int trial = 0; trial < 500; trial++) {
        Vec2 points[80];
        uint32_t count = 3 + random_below(&random, COUNT_OF(points) - 2), side = 1 + trial % 20;
        for (uint32_t i = 0; i < count; i++) {
            points[i].x = random_below(&random, side);
            points[i].y = random_below(&random, side);
        }
        cut_area(points, count, &(double){0});
    }
}

static Vec2 on_circle(double turns, double radius) {
    return (Vec2){radius * cos(2 * PI * turns), radius * sin(2 * PI * turns)};
}

TEST(a_gear_at_the_corner_limit_is_covered) {
    Points points = {0};
    for (int i = 0; i < TRIANGULATE_MAX_CORNERS; i++)
        ARRAY_PUSH(points, on_circle((double)i / TRIANGULATE_MAX_CORNERS, i & 2 ? 1 : 1.001));
    expect_cover(points.items, points.count);
    free(points.items);
}

static void add_face(Polygons *polygons, const uint32_t *corners, size_t size) {
    assert_true(polygons_add_face(polygons, size, &(Error){0}));
    for (size_t i = 0; i < size; i++)
        ARRAY_PUSH(polygons->corners, corners[i]);
}

#define FACE(polygons, ...)                                                                                  \
    add_face(polygons, (uint32_t[]){__VA_ARGS__}, sizeof((uint32_t[]){__VA_ARGS__}) / sizeof(uint32_t))

static Mesh finish(Polygons *polygons) {
    Mesh mesh;
    assert_true(polygons_to_mesh(polygons, &mesh, &(Error){0}));
    return mesh;
}

static Mesh smoothed(Polygons *polygons, double crease) {
    Mesh mesh = finish(polygons);
    assert_true(normals_generate(&mesh, crease, &(Error){0}));
    for (size_t i = 0; i < mesh.vertex_count; i++)
        expect_near(vec3_length(vec3_from_float(mesh.normals[i])), 1, 1e-6);
    return mesh;
}

static Vec3 corner_normal(const Mesh *mesh, size_t triangle, int corner) {
    return vec3_from_float(mesh->normals[mesh->triangles[triangle].corners[corner]]);
}

static Polygons box(Vec3 reach) {
    static const uint32_t faces[6][4] = {{0, 4, 6, 2}, {1, 3, 7, 5}, {0, 1, 5, 4},
                                         {2, 6, 7, 3}, {0, 2, 3, 1}, {4, 5, 7, 6}};
    Polygons polygons = {0};
    for (int corner = 0; corner < 8; corner++)
        ARRAY_PUSH(polygons.positions,
                   vec3_to_float(bounds_corner(bounds_around(vec3_all(0), reach), corner)));
    for (int face = 0; face < 6; face++)
        add_face(&polygons, faces[face], 4);
    return polygons;
}

TEST(measures_of_a_box) {
    Polygons polygons = box((Vec3){0.5, 1, 1.5});
    ARRAY_PUSH(polygons.positions, (Float3){99, 99, 99});
    Mesh mesh = finish(&polygons);
    assert_true(mesh.vertex_count == 9 && mesh.triangle_count == 12 && !mesh.normals && !mesh.uvs);
    expect_near(mesh_area(&mesh), 22, 1e-12);
    expect_near(mesh_volume(&mesh), 6, 1e-12);
    Affine turn = affine_place((Vec3){10, 0, 0}, (Vec3){0, 0, 90}, vec3_all(2), vec3_all(0));
    expect_vec3(mesh_bounds(&mesh, &turn).max, 1e-12, (Vec3){12, 1, 3});
    mesh_free(&mesh);
    assert_true(bounds_is_empty(mesh_bounds(&mesh, &turn)));
}

TEST(concave_faces_keep_their_side_in_any_plane) {
    const Vec2 ell[] = {{2, 1}, {1, 1}, {1, 2}, {0, 2}, {0, 0}, {2, 0}};
    Random random = {4};
    for (int trial = 0; trial < 50; trial++) {
        Vec3 normal = random_direction(&random), u = vec3_perpendicular(normal), v = vec3_cross(normal, u);
        Polygons polygons = {0};
        for (int i = 0; i < 6; i++)
            ARRAY_PUSH(polygons.positions,
                       vec3_to_float(vec3_add_scaled(vec3_scale(u, ell[i].x), v, ell[i].y)));
        FACE(&polygons, 0, 1, 2, 3, 4, 5);
        Mesh mesh = finish(&polygons);
        expect_near(mesh_area(&mesh), 3, 1e-5);
        for (size_t i = 0; i < 4; i++)
            expect_between(vec3_dot(mesh_face_vector(&mesh, i), normal), -1e-5, 6);
        mesh_free(&mesh);
    }
}

TEST(faces_keep_to_their_limits) {
    Polygons polygons = {.triangle_count = MESH_MAX_TRIANGLES};
    Error error;
    assert_false(polygons_add_face(&polygons, 2, &error));
    expect_contains(error.message, "at least 3");
    assert_false(polygons_add_face(&polygons, TRIANGULATE_MAX_CORNERS + 1, &error));
    expect_contains(error.message, "65536 corners");
    assert_false(polygons_add_face(&polygons, 3, &error));
    expect_contains(error.message, "50000000 triangles");
}

TEST(creases_split_vertices_after_the_originals) {
    Polygons polygons = box(vec3_all(1));
    Mesh mesh = smoothed(&polygons, 89);
    assert_true(mesh.vertex_count == 24 && mesh.source_count == 8);
    for (int i = 0; i < 8; i++)
        expect_vec3(vec3_from_float(mesh.positions[i]), 0,
                    bounds_corner(bounds_around(vec3_all(0), vec3_all(1)), i));
    for (size_t i = 0; i < 36; i++)
        expect_vec3(corner_normal(&mesh, i / 3, i % 3), 1e-7, vec3_normalize(mesh_face_vector(&mesh, i / 3)));
    expect_near(mesh_volume(&mesh), 8, 1e-12);
    mesh_free(&mesh);
}

// Weights by area or by count would lean toward the larger faces, or those that a diagonal splits.
TEST(normals_are_weighted_by_angle_and_ignore_empty_triangles) {
    Polygons polygons = box((Vec3){1, 2, 5});
    ARRAY_PUSH(polygons.positions, (Float3){0, -2, -5});
    FACE(&polygons, 0, 0, 1);
    FACE(&polygons, 0, 8, 1);
    FACE(&polygons, 7, 7, 7);
    Mesh mesh = smoothed(&polygons, 90);
    assert_true(mesh.vertex_count == 9 && mesh.source_count == 0);
    for (int i = 0; i < 8; i++)
        expect_vec3(vec3_from_float(mesh.normals[i]), 1e-6,
                    bounds_corner(bounds_around(vec3_all(0), vec3_all(sqrt(1.0 / 3))), i));
    mesh_free(&mesh);
}

// Each side has its own vertices, and bends from the next by exactly the crease angle.
TEST(seams_do_not_show) {
    Polygons polygons = {0};
    for (uint32_t side = 0; side < 12; side++) {
        for (uint32_t corner = 0; corner < 4; corner++) {
            Vec2 p = on_circle((side + corner / 2) % 12 / 12.0, 1);
            float zero = side % 2 ? 0.0F : -0.0F;
            ARRAY_PUSH(polygons.positions, (Float3){(float)p.x, (float)p.y, corner % 2 ? 1 : zero});
        }
        FACE(&polygons, 4 * side, 4 * side + 2, 4 * side + 3, 4 * side + 1);
    }
    Mesh mesh = smoothed(&polygons, 30);
    assert_int_equal(mesh.vertex_count, 48);
    for (size_t i = 0; i < 48; i++)
        expect_vec3(vec3_from_float(mesh.normals[i]), 1e-6,
                    (Vec3){mesh.positions[i].x, mesh.positions[i].y, 0});
    mesh_free(&mesh);
}

TEST(crowded_vertices_and_edges_take_little_time) {
    enum { SIDES = 100000 };
    for (int book = 0; book < 2; book++) {
        Polygons polygons = {0};
        ARRAY_PUSH(polygons.positions, (Float3){0, 0, 1});
        ARRAY_PUSH(polygons.positions, (Float3){0, 0, 0});
        for (uint32_t i = 0; i < SIDES; i++) {
            Vec2 p = on_circle((double)i / SIDES, 1);
            ARRAY_PUSH(polygons.positions, (Float3){(float)p.x, (float)p.y, 0});
            if (book)
                FACE(&polygons, i % 2, 1 - i % 2, 2 + i);
            else
                FACE(&polygons, 0, 2 + i, 2 + (i + 1) % SIDES);
        }
        Mesh mesh = smoothed(&polygons, 30);
        if (!book) {
            assert_int_equal(mesh.vertex_count, SIDES + 2);
            expect_vec3(vec3_from_float(mesh.normals[0]), 1e-4, (Vec3){0, 0, 1});
        }
        mesh_free(&mesh);
    }
}

TEST(faces_back_to_back_get_sound_normals) {
    for (int crease = 0; crease <= 180; crease += 180) {
        Polygons polygons = {0};
        for (int i = 0; i < 3; i++)
            ARRAY_PUSH(polygons.positions, (Float3){i == 1, i == 2, 0});
        FACE(&polygons, 0, 1, 2);
        FACE(&polygons, 2, 1, 0);
        Mesh mesh = smoothed(&polygons, crease);
        assert_int_equal(mesh.vertex_count, crease ? 3 : 6);
        expect_vec3(corner_normal(&mesh, 0, 0), 0, (Vec3){0, 0, 1});
        mesh_free(&mesh);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(awkward_polygons_are_covered_exactly),
        cmocka_unit_test(random_simple_polygons_are_covered_exactly),
        cmocka_unit_test(mazes_with_slits_and_holes_are_covered_exactly),
        cmocka_unit_test(tangles_still_give_every_triangle),
        cmocka_unit_test(a_gear_at_the_corner_limit_is_covered),
        cmocka_unit_test(measures_of_a_box),
        cmocka_unit_test(concave_faces_keep_their_side_in_any_plane),
        cmocka_unit_test(faces_keep_to_their_limits),
        cmocka_unit_test(creases_split_vertices_after_the_originals),
        cmocka_unit_test(normals_are_weighted_by_angle_and_ignore_empty_triangles),
        cmocka_unit_test(seams_do_not_show),
        cmocka_unit_test(crowded_vertices_and_edges_take_little_time),
        cmocka_unit_test(faces_back_to_back_get_sound_normals),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
