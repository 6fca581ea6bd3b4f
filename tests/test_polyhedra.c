#include "geom/poly/hull.h"
#include "math/random.h"
#include "support/expect.h"
#include "support/scratch.h"
#include "support/studio.h"
#include "support/topology.h"

#define OBJECT(keys) "{'objects': [{'name': 'it', " keys "}]}"
#define CUBE_POINTS "[[-1,-1,-1], [1,-1,-1], [-1,1,-1], [1,1,-1], [-1,-1,1], [1,-1,1], [-1,1,1], [1,1,1]]"

static Mesh take_mesh(Studio *studio) {
    Mesh mesh = mesh_copy(&studio_geometry(studio, "it")->mesh);
    studio_close(studio);
    return mesh;
}

TEST(regular_solids_have_their_volumes) {
    const double golden = (1 + sqrt(5)) / 2;
    const struct {
        const char *kind;
        double volume; // for a radius of 1
        size_t corners;
    } solids[] = {{"tetrahedron", 8 * sqrt(3) / 27, 12},
                  {"cube", 8 * sqrt(3) / 9, 24},
                  {"octahedron", 4.0 / 3, 24},
                  {"dodecahedron", (15 + 7 * sqrt(5)) / 4 * pow(2 / (sqrt(3) * golden), 3), 60},
                  {"icosahedron", 5 * (3 + sqrt(5)) / 12 * pow(2 / sqrt(golden + 2), 3), 60}};
    for (size_t i = 0; i < COUNT_OF(solids); i++) {
        Mesh mesh =
            take_mesh(studio_open(OBJECT("'type': 'polyhedron', 'kind': '%s', 'radius': 2"), solids[i].kind));
        expect_near(mesh_volume(&mesh), 8 * solids[i].volume, 1e-5);
        assert_int_equal(topology_closed_euler(&mesh), 2);
        assert_int_equal(mesh.vertex_count, solids[i].corners);
        assert_null(mesh.normals);
        for (size_t k = 0; k < mesh.vertex_count; k++) {
            expect_near(vec3_length(vec3_from_float(mesh.positions[k])), 2, 1e-6);
            expect_between(fmax(fabs(mesh.uvs[k].x - 0.5), fabs(mesh.uvs[k].y - 0.5)), 0.1, 0.500001);
        }
        mesh_free(&mesh);
    }
    Mesh mesh = take_mesh(studio_open(OBJECT("'type': 'polyhedron', 'crease_angle': 45")));
    for (size_t k = 0; k < mesh.vertex_count; k++)
        expect_vec3(vec3_from_float(mesh.normals[k]), 1e-6, vec3_from_float(mesh.positions[k]));
    mesh_free(&mesh);
}

static Mesh hull_of(const Vec3 *points, size_t count, size_t *face_count) {
    Polygons polygons = {0};
    Mesh mesh = {0};
    assert_true(hull_build(points, count, &polygons, &(Error){0}));
    *face_count = polygons.face_count;
    assert_true(polygons_to_mesh(&polygons, &mesh, &(Error){0}));
    assert_int_equal(topology_closed_euler(&mesh), 2);
    return mesh;
}

// Sums the cones from the origin to each triangle that has all the points behind it.
static double brute_hull_volume(const Vec3 *points, int count) {
    double volume = 0;
    for (int triple = 0; triple < count * count * count; triple++) {
        const int a = triple % count, b = triple / count % count, c = triple / count / count;
        const Vec3 normal = vec3_cross(vec3_sub(points[b], points[a]), vec3_sub(points[c], points[a]));
        bool is_face = a < b && a < c;
        for (int i = 0; is_face && i < count; i++)
            is_face = vec3_dot(vec3_sub(points[i], points[a]), normal) < 1e-12;
        volume += is_face ? vec3_dot(points[a], normal) / 6 : 0;
    }
    return volume;
}

TEST(hulls_agree_with_brute_force) {
    Random random = {1};
    for (int trial = 0; trial < 200; trial++) {
        // Every other trial is on a small lattice, full of ties, which only the brute force has nudged apart.
        Vec3 points[24], nudged[24];
        const int count = 12 + trial % 13;
        for (int i = 0; i < count; i++) {
            const Vec3 p = random_in_cube(&random, 1.5);
            points[i] = trial % 2 ? (Vec3){round(p.x), round(p.y), round(p.z)} : p;
            nudged[i] = vec3_add(points[i], random_in_cube(&random, trial % 2 ? 1e-3 : 0));
        }
        size_t faces;
        Mesh mesh = hull_of(points, count, &faces);
        expect_near(mesh_volume(&mesh), brute_hull_volume(nudged, count), trial % 2 ? 0.04 : 1e-5);
        mesh_free(&mesh);
    }
}

TEST(hulls_merge_coplanar_points_and_take_many) {
    enum { COUNT = 10000, RIM = COUNT / 2 };
    Vec3 *points = memory_zeroed(COUNT, sizeof *points);
    size_t faces;
    const Affine turn = affine_place((Vec3){1, 2, 3}, (Vec3){10, 20, 30}, vec3_all(1), vec3_all(0));
    for (int i = 0; i < COUNT; i++)
        points[i] = affine_point(
            &turn, (Vec3){i % 11, floor(i / 11.0 - 11 * floor(i / 121.0)), floor(i % 1331 / 121.0)});
    Mesh mesh = hull_of(points, COUNT, &faces);
    assert_true(faces == 6 && mesh.vertex_count == 8);
    expect_near(mesh_volume(&mesh), 1000, 1e-3);
    mesh_free(&mesh);

    for (int i = 0; i < COUNT; i++)
        points[i] = (Vec3){cos(2 * PI * (i % RIM) / RIM), i < RIM, sin(2 * PI * (i % RIM) / RIM)};
    mesh = hull_of(points, COUNT, &faces);
    expect_near(mesh_volume(&mesh), PI, 1e-5);
    mesh_free(&mesh);

    Random random = {2};
    for (int i = 0; i < COUNT; i++)
        points[i] = random_direction(&random);
    mesh = hull_of(points, COUNT, &faces);
    assert_int_equal(mesh.vertex_count, COUNT);
    expect_near(
        mesh_volume(&mesh),
        4 * PI / 3 * (COUNT - 1) * (COUNT - 2) * (COUNT - 3) / (COUNT + 1) / (COUNT + 2) / (COUNT + 3), 2e-4);
    mesh_free(&mesh);
    free(points);
}

TEST(a_subdivided_cube_nears_its_limit_surface) {
    Mesh mesh = take_mesh(studio_open(OBJECT("'type': 'hull', 'subdivide': 1, 'points': " CUBE_POINTS)));
    assert_true(topology_find_vertex(&mesh, vec3_all(5.0 / 9), 1e-7) >= 0);
    assert_true(topology_find_vertex(&mesh, (Vec3){0.75, 0, -0.75}, 1e-7) >= 0);
    mesh_free(&mesh);
    mesh = take_mesh(studio_open(OBJECT("'type': 'hull', 'subdivide': 5, 'points': " CUBE_POINTS)));
    assert_int_equal(mesh.triangle_count, 12 << 10);
    assert_int_equal(topology_closed_euler(&mesh), 2);
    assert_true(topology_find_vertex(&mesh, (Vec3){0, 68.0 / 81, 0}, 1e-3) >= 0);
    const int corner = topology_find_vertex(&mesh, vec3_all(0.5), 2e-4);
    assert_true(corner >= 0);
    expect_vec3(vec3_from_float(mesh.normals[corner]), 1e-4, vec3_all(sqrt(1.0 / 3)));
    mesh_free(&mesh);
    mesh = take_mesh(
        studio_open(OBJECT("'type': 'hull', 'subdivide': 2, 'sharp_angle': 80, 'points': " CUBE_POINTS)));
    expect_near(mesh_volume(&mesh), 8, 1e-6);
    mesh_free(&mesh);
}

// The rim of a pyramid becomes a cubic B-spline, which passes through (p0 + 4 p1 + p2) / 6.
TEST(creases_and_boundaries_become_splines) {
    const char *const shapes[] = {
        "'type': 'hull', 'sharp_angle': 90, 'points'",
        "'type': 'mesh', 'faces': [[1,0,4], [2,1,4], [3,2,4], [0,3,4]], 'vertices'"};
    for (size_t i = 0; i < COUNT_OF(shapes); i++) {
        Mesh mesh = take_mesh(studio_open(
            OBJECT("%s: [[-1,0,-1], [1,0,-1], [1,0,1], [-1,0,1], [0,3,0]], 'subdivide': 5"), shapes[i]));
        assert_true(topology_find_vertex(&mesh, (Vec3){2.0 / 3, 0, 2.0 / 3}, 1e-3) >= 0);
        mesh_free(&mesh);
    }
}

TEST(files_keep_their_polygons_seams_and_colours) {
    // Two squares in a row, each with the whole image, and one with a corner written twice.
    scratch_write("pair.obj",
                  "v 0 0 0 0 0 0\nv 1 0 0 0 0 0\nv 2 0 0 0 0 0\nv 0 1 0 1 0 0\nv 1 1 0 1 0 0\nv 2 1 0 1 0 0\n"
                  "vt 0 0\nvt 1 0\nvt 1 1\nvt 0 1\nf 1/1 2/2 5/3 4/4\nf 2/1 3/2 3/2 6/3 5/4\n");
    Mesh mesh = take_mesh(studio_open(OBJECT("'type': 'mesh', 'file': 'pair.obj', 'subdivide': 2")));
    assert_true(mesh.triangle_count == 64 && mesh.vertex_count == 50);
    expect_near(mesh_area(&mesh), 2, 1e-6);
    for (size_t i = 0; i < mesh.triangle_count; i++) {
        const double left =
            mesh_corner(&mesh, i, 0).x + mesh_corner(&mesh, i, 1).x + mesh_corner(&mesh, i, 2).x > 3;
        for (int k = 0; k < 3; k++) {
            const uint32_t vertex = mesh.triangles[i].corners[k];
            const Vec3 point = mesh_corner(&mesh, i, k);
            expect_vec3(point, 1e-6, (Vec3){left + mesh.uvs[vertex].x, mesh.uvs[vertex].y, 0});
            expect_vec3(vec3_from_float(mesh.colors[vertex]), 1e-6, (Vec3){point.y, 0, 0});
        }
    }
    mesh_free(&mesh);
}

TEST(koch_shapes_have_their_measures) {
    for (int level = 0; level <= 5; level++) {
        Mesh mesh = take_mesh(
            studio_open(OBJECT("'type': 'koch', 'size': 1, 'thickness': 2, 'iterations': %d"), level));
        const double area = sqrt(3) / 20 * (8 - 3 * pow(4.0 / 9, level)), length = pow(4.0 / 3, level);
        expect_near(mesh_volume(&mesh), 2 * area, 1e-5);
        expect_near(mesh_area(&mesh), 2 * area + 6 * length, 1e-4);
        assert_int_equal(topology_closed_euler(&mesh), 2);
        mesh_free(&mesh);
        mesh = take_mesh(studio_open(OBJECT("'type': 'koch', 'kind': 'ribbon', 'iterations': %d"), level));
        expect_near(mesh_area(&mesh), 0.4 * length, 1e-5);
        mesh_free(&mesh);
    }
    // A mitre adds on the outside what it takes from the inside.
    Mesh mesh = take_mesh(
        studio_open(OBJECT("'type': 'koch', 'kind': 'tube', 'iterations': 2, 'size': 9, 'thickness': 0.2")));
    expect_near(mesh_volume(&mesh), 16 * 0.01 * 32 * sin(PI / 32), 1e-5);
    assert_int_equal(topology_closed_euler(&mesh), 2);
    mesh_free(&mesh);
}

static bool in_sponge(Vec3 p, int level) {
    if (vec3_largest(vec3_abs(p)) >= 0.5)
        return false;
    const Vec3 third = {round(3 * p.x), round(3 * p.y), round(3 * p.z)};
    return !level || (vec3_dot(third, third) >= 2 && in_sponge(vec3_sub(vec3_scale(p, 3), third), level - 1));
}

static void check_sponge_line(const Solid *solid, const Line *line, int level) {
    enum { ROOM = 65536 };
    static Crossing all[ROOM];
    const size_t count = solid->type->cross(solid->data, line, -INFINITY, INFINITY, all, ROOM);
    assert_true(count % 2 == 0 && count < ROOM);
    for (int step = 0; step < 50; step++) {
        const double t = -1 + 0.0401 * step;
        size_t passed = 0;
        while (passed < count && all[passed].t < t)
            passed++;
        assert_int_equal(passed % 2, in_sponge(line_at(line, t), level));
    }
    for (size_t i = 0; i < count; i++) {
        Crossing next;
        SurfacePoint point = {0};
        assert_int_equal(solid->type->cross(solid->data, line, i ? all[i - 1].t : -9, all[i].t, &next, 1), 1);
        assert_true(next.t == all[i].t && next.entering == (i % 2 == 0));
        solid->type->describe(solid->data, line, &next, &point);
        assert_true(in_sponge(vec3_add_scaled(line_at(line, next.t), point.normal, -1e-11), level));
        assert_false(in_sponge(vec3_add_scaled(line_at(line, next.t), point.normal, 1e-11), level));
    }
}

TEST(the_sponge_agrees_with_point_membership) {
    Random random = {3};
    for (int level = 0; level <= 10; level += 2) {
        Studio *studio = studio_open(OBJECT("'type': 'menger', 'iterations': %d"), level);
        for (int trial = 0; trial < 60; trial++) {
            Line line = {random_in_cube(&random, 0.6)};
            line.direction = random_direction(&random);
            if (trial % 3 == 0)
                line.direction.y = 0;
            check_sponge_line(&studio_geometry(studio, "it")->solid, &line, level);
        }
        studio_close(studio);
    }
}

TEST(the_sponge_has_its_volume_and_genus) {
    Studio *studio = studio_open(OBJECT("'type': 'menger', 'iterations': 2, 'size': [1, 2, 3]"));
    const Solid *solid = &studio_geometry(studio, "it")->solid;
    Mesh mesh = solid->type->mesh(solid->data, 1e-3);
    expect_near(mesh_volume(&mesh), 6 * pow(20.0 / 27, 2), 1e-5);
    assert_int_equal(topology_closed_euler(&mesh), 2 - 2 * 81);
    mesh_free(&mesh);
    studio_close(studio);
    expect_near(studio_volume("{'type': 'menger', 'iterations': 3}", 1.8), pow(20.0 / 27, 3), 0.005);
}

TEST(clouds_take_their_radius_from_their_spacing) {
    Text file = {0};
    for (int i = 0; i < 900; i++)
        text_printf(&file, "v %g 0 %g 1 0 0\n", i % 30 * 0.25, floor(i / 30.0) * 0.25);
    text_add(&file, "v 1000 0 0 0 0 1\n");
    scratch_write("grid.obj", file.bytes);
    text_free(&file);
    Studio *studio = studio_open(OBJECT("'type': 'points', 'file': 'grid.obj'"));
    const Geometry *cloud = studio_geometry(studio, "it");
    assert_true(cloud->kind == GEOMETRY_POINTS && cloud->mesh.vertex_count == 901);
    expect_near(cloud->radius, 0.125, 1e-7);
    expect_vec3(vec3_from_float(cloud->mesh.colors[900]), 0, (Vec3){0, 0, 1});
    studio_close(studio);
    expect_near(
        studio_volume("{'type': 'points', 'points': [[-1, 0, 0], [1, 0, 0]], 'radii': [0.5, 0.9]}", 4),
        4 * PI / 3 * (0.125 + 0.729), 0.04);
}

TEST(colours_reach_the_picture) {
    const char *const shapes[] = {
        "'type': 'points', 'radius': 5, 'points': [[0,0,-5]], 'colors': [[1,0.5,0]]",
        "'type': 'mesh', 'vertices': [[-9,-9,0], [9,-9,0], [0,9,0]], 'faces': [[0,1,2]], "
        "'colors': [[1,0.5,0], [1,0.5,0], [1,0.5,0]]"};
    for (size_t i = 0; i < COUNT_OF(shapes); i++)
        expect_vec3(studio_mean("{'image': {'width': 16, 'height': 16}, 'render': {'spp': 16}, 'lights': "
                                "[{'type': 'environment'}],"
                                "'camera': {'position': [0, 0, 2], 'look_at': [0, 0, 0]},"
                                "'objects': [{%s, 'material': {'type': 'diffuse', 'color': 0.5}}]}",
                                shapes[i]),
                    0.02, (Vec3){0.5, 0.25, 0});
}

TEST(sizes_of_zero_are_empty) {
    const char *const shapes[] = {"'polyhedron', 'radius'", "'koch', 'size'", "'menger', 'size'",
                                  "'points', 'radius'"};
    for (size_t i = 0; i < COUNT_OF(shapes); i++) {
        Studio *studio = studio_open(OBJECT("'type': %s: 0"), shapes[i]);
        const Geometry *geometry = studio_geometry(studio, "it");
        assert_true(geometry->kind == GEOMETRY_MESH && !geometry->mesh.vertex_count);
        studio_close(studio);
    }
}

#define TRIANGLE "'type': 'mesh', 'vertices': [[0,0,0], [1,0,0], [0,1,0]], 'faces': [[0,1,2]], "

TEST(mistakes_are_explained) {
    scratch_write("none.obj", "# nothing\n");
    const char *const cases[][2] = {
        {"'type': 'hull', 'points': [[1,0,0], [0,1,0], [0,0,1], [0.2,0.3,0.5]]",
         "the points lie in one plane"},
        {"'type': 'hull', 'points': [[1,1,1], [1,1,1], [1,1,1], [1,1,1]]", "one plane"},
        {"'type': 'polyhedron', 'subdivide': 10", "this would make 15728640 quads"},
        {"'type': 'koch', 'kind': 'tube', 'thickness': 1", "run through itself"},
        {"'type': 'points', 'colors': [1, 1]", "2 for 8 points"},
        {"'type': 'points', 'radius': 1, 'radii': [1]", "both"},
        {"'type': 'points', 'file': 'none.obj'", "no vertices"},
        {TRIANGLE "'colors': [1]", "there are 1 for 3 vertices"},
        {TRIANGLE "'smooth': false, 'crease_angle': 9", "needs smooth shading"},
        {TRIANGLE "'subdivide': 1, 'normals': [[0,0,1], [0,0,1], [0,0,1]]", "make new normals"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        expect_contains(studio_mistakes(OBJECT("%s"), cases[i][0]), cases[i][1]);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(regular_solids_have_their_volumes),
        cmocka_unit_test(hulls_agree_with_brute_force),
        cmocka_unit_test(hulls_merge_coplanar_points_and_take_many),
        cmocka_unit_test(a_subdivided_cube_nears_its_limit_surface),
        cmocka_unit_test(creases_and_boundaries_become_splines),
        cmocka_unit_test(files_keep_their_polygons_seams_and_colours),
        cmocka_unit_test(koch_shapes_have_their_measures),
        cmocka_unit_test(the_sponge_agrees_with_point_membership),
        cmocka_unit_test(the_sponge_has_its_volume_and_genus),
        cmocka_unit_test(clouds_take_their_radius_from_their_spacing),
        cmocka_unit_test(colours_reach_the_picture),
        cmocka_unit_test(sizes_of_zero_are_empty),
        cmocka_unit_test(mistakes_are_explained),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
