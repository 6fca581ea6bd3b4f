#include "anim/water/flat_mesh.h"
#include "anim/water/sea.h"
#include "math/random.h"
#include "support/expect.h"
#include "support/studio.h"
#include "support/topology.h"

#define WATER                                                                                                \
    "{'timeline': {'fps': 10, 'duration': 9}, 'camera': {'position': [0, 3, 9], 'look_at': [0, 0, 0]}, "     \
    "'objects': [{'type': 'water', 'name': 'it', %s}]}"
#define MIXED                                                                                                \
    "'wind': 4, 'size': 40, 'resolution': 2, 'current': [0.3, -0.2], 'waves': [{'type': 'gerstner', "        \
    "'amplitude': 0.3, 'wavelength': 4, 'direction': [1, 2]},"                                               \
    " {'exponent': 2.5, 'wavelength': 1.5}, {'type': 'circular', 'start': -3, 'rings': 4, 'center': [1, "    \
    "0], 'amplitude': 0.1}]"

static const double GRAVITY = 9.81;

static Sea *sea_of(const char *keys, double time) {
    Studio *studio = studio_open(WATER, keys);
    Sea *sea = sea_create(studio->scene.nodes.items[studio_node(studio, "it")].entity->own.values, time);
    studio_close(studio);
    return sea;
}

static SeaProbe probe(const Sea *sea, double x, double y, double z) {
    SeaProbe found;
    assert_true(sea_probe(sea, (Vec3){x, y, z}, &found));
    return found;
}

static double height(const char *waves, double x, double time) {
    Text keys = {0};
    text_printf(&keys, "'size': 100, 'resolution': 2, 'waves': [%s]", waves);
    Sea *sea = sea_of(keys.bytes, time);
    const double result = probe(sea, x, 0, 0).height;
    free(sea);
    text_free(&keys);
    return result;
}

static const Mesh *mesh_at(Studio *studio, int frame) {
    studio_set_frame(studio, frame);
    return &studio_geometry(studio, "it")->mesh;
}

TEST(sines_add_up_at_the_speed_of_deep_water) {
    Studio *studio = studio_open(WATER, "'size': [4, 2], 'resolution': [9, 5], 'waves': [{'amplitude': 0.1, "
                                        "'wavelength': 3, 'direction': [3, -4]},"
                                        " {'amplitude': 0.02, 'wavelength': 0.7, 'speed': 2, 'phase': 90}]");
    const Mesh *mesh = mesh_at(studio, 7);
    assert_int_equal(mesh->vertex_count, 45);
    for (int row = 0; row < 5; row++) {
        for (int column = 0; column < 9; column++) {
            const double x = column * 0.5 - 2, z = row * 0.5 - 1, k = 2 * PI / 3;
            const double y = 0.1 * sin(k * (0.6 * x - 0.8 * z) - sqrt(GRAVITY * k) * 0.7) +
                             0.02 * cos(2 * PI / 0.7 * (x - 1.4));
            expect_vec3(vec3_from_float(mesh->positions[9 * row + column]), 1e-7, (Vec3){x, y, z});
        }
    }
    studio_close(studio);
}

TEST(waves_sharpen_start_and_decay) {
    expect_near(height("{'amplitude': 1, 'wavelength': 12, 'speed': 0, 'exponent': 3}", 1, 0),
                2 * pow(0.75, 3) - 1, 1e-9);
    const char *late = "{'amplitude': 1, 'wavelength': 4, 'speed': 0, 'start': 2, 'decay': 0.5}";
    expect_near(height(late, 1, 2), 0, 0);
    expect_between(height(late, 1, 2.1), 1e-4, 0.02);
    expect_near(height(late, 1, 6), exp(-2), 1e-9);
}

TEST(rings_run_out_behind_a_front) {
    const char *rings =
        "{'type': 'circular', 'center': [-1, 0], 'amplitude': 1, 'wavelength': 1, 'speed': 2, 'start': 1}";
    expect_near(height(rings, 0, 0.9), 0, 0);
    expect_near(height(rings, 9.01, 6), 0, 0);
    expect_near(height(rings, 4.25, 6), sqrt(1 / 6.25), 1e-9);
    expect_near(height(rings, -6.25, 6), sqrt(1 / 6.25), 1e-9);
    const char *drop =
        "{'type': 'circular', 'amplitude': 1, 'wavelength': 1, 'speed': 2, 'rings': 2.5, 'spreading': false}";
    expect_near(height(drop, 8.75, 5), -0.5, 1e-9);
    expect_near(height(drop, 7.25, 5), 0, 0);
}

TEST(gerstner_water_moves_in_circles_and_never_loops) {
    Studio *studio = studio_open(
        WATER, "'size': 4, 'resolution': [41, 2], 'waves': [{'type': 'gerstner', 'amplitude': 0.2}]");
    const Mesh *mesh = mesh_at(studio, 3);
    for (int i = 0; i < 41; i++)
        expect_near(vec3_distance(vec3_from_float(mesh->positions[i]), (Vec3){0.1 * i - 2, 0, -2}), 0.2,
                    1e-6);
    studio_close(studio);

    studio = studio_open(
        WATER, "'size': 2, 'resolution': 60, 'wind': 9, 'waves': [{'type': 'gerstner', 'amplitude': 2},"
               " {'type': 'gerstner', 'amplitude': 1, 'wavelength': 1, 'direction': [1, 1]}]");
    mesh = mesh_at(studio, 0);
    double least = INFINITY;
    for (size_t i = 0; i < mesh->triangle_count; i++)
        least = scalar_min(least, mesh_face_vector(mesh, i).y * 59 * 59 / 4);
    expect_between(least, 0.01, 0.2);
    studio_close(studio);
}

TEST(normals_and_flow_agree_with_the_heights) {
    const double step = 2e-4;
    Sea *sea = sea_of(MIXED, 1), *before = sea_of(MIXED, 1 - step), *after = sea_of(MIXED, 1 + step);
    Random random = {1};
    for (int i = 0; i < 100; i++) {
        const Vec3 p = random_in_cube(&random, 6);
        const SeaPoint vertex = sea_vertex(sea, (Vec2){p.x, p.z}, (Vec2){0, 0}, true);
        const double x = vertex.position.x, z = vertex.position.z;
        const SeaProbe here = probe(sea, x, 9, z);
        expect_near(here.height, vertex.position.y, 1e-5);
        const Vec3 across = vec3_sub(sea_vertex(sea, (Vec2){p.x + step, p.z}, (Vec2){0, 0}, true).position,
                                     sea_vertex(sea, (Vec2){p.x - step, p.z}, (Vec2){0, 0}, true).position);
        const Vec3 along = vec3_sub(sea_vertex(sea, (Vec2){p.x, p.z + step}, (Vec2){0, 0}, true).position,
                                    sea_vertex(sea, (Vec2){p.x, p.z - step}, (Vec2){0, 0}, true).position);
        expect_vec3(here.normal, 0.002, vec3_normalize(vec3_cross(along, across)));
        const Float2 uv = sea_uv(sea, (Vec2){p.x, p.z});
        expect_vec3(sea_shade(before, &(FineQuery){{uv.x, uv.y}, {0, 1, 0}, {0, -1, 0}, 0, 1}).normal, 0.002,
                    here.normal);
        const Vec2 drift = {0.3 * step, -0.2 * step};
        const double rise =
            sea_vertex(after, (Vec2){p.x + drift.x, p.z + drift.y}, (Vec2){0, 0}, true).position.y -
            sea_vertex(before, (Vec2){p.x - drift.x, p.z - drift.y}, (Vec2){0, 0}, true).position.y;
        expect_near(here.flow.y, rise / (2 * step), 0.002);
    }
    free(sea), free(before), free(after);
}

TEST(flow_fades_with_depth_and_ends_at_the_edges) {
    Sea *sea = sea_of("'size': 10, 'resolution': 2, 'depth': 2, 'current': [0, 1], 'waves': [{'amplitude': "
                      "0.1, 'wavelength': 4}]",
                      0);
    const double k = PI / 2;
    expect_vec3(probe(sea, 1, -0.9, 0).flow, 1e-9, (Vec3){0.1 * sqrt(GRAVITY * k) * exp(-k), 0, 1});
    SeaProbe unused;
    assert_false(sea_probe(sea, (Vec3){0, 0, 5.1}, &unused) || sea_probe(sea, (Vec3){0, -2.1, 0}, &unused));
    free(sea);
}

// Four times the deviation of the surface.
static double significant_height(const char *keys, double reach) {
    Sea *sea = sea_of(keys, 1e6);
    Random random = {2};
    double squares = 0;
    for (int k = 0; k < 3000; k++) {
        const Vec3 p = random_in_cube(&random, reach);
        squares += pow(sea_vertex(sea, (Vec2){p.x, p.z}, (Vec2){0, 0}, false).position.y, 2);
    }
    free(sea);
    return 4 * sqrt(squares / 3000);
}

// It is 0.21 wind^2 / g for Pierson and Moskowitz.
TEST(a_wind_raises_a_sea_of_the_known_height) {
    static const struct {
        const char *keys;
        double wind;
    } CASES[] = {{"'wind': 5", 5}, {"'wind': 14, 'seed': 3", 14}};
    for (size_t i = 0; i < COUNT_OF(CASES); i++)
        expect_near(significant_height(CASES[i].keys, 1e5) / (0.21 * CASES[i].wind * CASES[i].wind / GRAVITY),
                    1, 0.06);
}

TEST(more_wind_raises_waves_that_cannot_lengthen) {
    static const struct {
        const char *weaker, *stronger;
        double ratio;
    } CASES[] = {
        {"'wind': 4, 'wind_wavelength': 2", "'wind': 16, 'wind_wavelength': 2", 2},
        {"'wind': 4, 'wind_wavelength': 200", "'wind': 12, 'wind_wavelength': 200", 3},
        {"'wind': 5, 'size': 20, 'resolution': 2", "'wind': 20, 'size': 20, 'resolution': 2", 2},
        {"'wind': 10", "'wind': 10, 'wind_wavelength': 83", 1},
    };
    for (size_t i = 0; i < COUNT_OF(CASES); i++)
        expect_near(significant_height(CASES[i].stronger, 8) / significant_height(CASES[i].weaker, 8),
                    CASES[i].ratio, 0.01);
}

// What is seen and what has become roughness must add up to the same slopes at every distance.
TEST(waves_too_small_to_see_become_roughness) {
    static const char *const CASES[] = {
        "'wind': 3, 'detail': 4", "'ripples': 0.1, 'size': 900, 'resolution': 2",
        "'waves': [{'wavelength': 1, 'amplitude': 0.02}], 'size': 900, 'resolution': 2"};
    for (size_t i = 0; i < COUNT_OF(CASES); i++) {
        Sea *sea = sea_of(CASES[i], 0);
        const FineNormal far = sea_shade(sea, &(FineQuery){{0.3, 0.4}, {0, 1, 0}, {0, -1, 0}, 100});
        expect_vec3(far.normal, 0, (Vec3){0, 1, 0});
        expect_between(far.variance, 0.007, 0.03);
        for (int level = 0; level < 4; level++) {
            Random random = {5};
            double sum = 0;
            for (int k = 0; k < 1000; k++) {
                const Vec3 p = random_in_cube(&random, 400);
                const Float2 uv = sea_uv(sea, (Vec2){p.x, p.z});
                const FineNormal fine = sea_shade(
                    sea, &(FineQuery){{uv.x, uv.y}, {0, 1, 0}, {0.8, -0.6, 0}, 0.002 * pow(5, level)});
                sum += fine.variance + 1 / (fine.normal.y * fine.normal.y) - 1;
            }
            expect_near(sum / 1000 / far.variance, 1, 0.1);
        }
        free(sea);
    }
}

static void expect_sound_mesh(const Vec3 *eyes, size_t count, double largest_cell) {
    const FlatMesh flat = flat_mesh_graded(eyes, count, 8);
    double area = 0, reach = 0;
    for (size_t i = 0; i < flat.points.count; i++)
        reach = scalar_max(reach, flat.points.items[i].rest.x);
    for (size_t i = 0; i < flat.triangles.count; i++) {
        Vec3 p[3];
        for (int k = 0; k < 3; k++) {
            const Vec2 rest = flat.points.items[flat.triangles.items[i].corners[k]].rest;
            p[k] = (Vec3){rest.x, 0, rest.y};
        }
        const double own = vec3_cross(vec3_sub(p[1], p[0]), vec3_sub(p[2], p[0])).y / 2;
        const Vec3 last = eyes[count - 1];
        expect_between(own, 1e-6,
                       vec3_distance(p[0], (Vec3){last.x, 0, last.z}) < largest_cell
                           ? largest_cell * largest_cell
                           : INFINITY);
        area += own;
    }
    expect_between(reach, 60000, 1e6);
    expect_near(area / (4 * reach * reach), 1, 1e-12);
    // Euler's formula for a disc. A crack would add to the count of points on its rim.
    size_t rim = 0;
    for (size_t i = 0; i < flat.points.count; i++)
        rim += scalar_max(fabs(flat.points.items[i].rest.x), fabs(flat.points.items[i].rest.y)) == reach;
    assert_int_equal(flat.triangles.count, 2 * flat.points.count - rim - 2);
    assert_in_range(flat.triangles.count, 1000, 40000);
    free(flat.points.items);
    free(flat.triangles.items);
}

TEST(an_endless_sea_has_no_cracks_and_is_fine_along_the_cameras_way) {
    expect_sound_mesh(&(Vec3){700, 2, -300}, 1, 0.5);
    Vec3 flight[200];
    for (int i = 0; i < 200; i++)
        flight[i] = (Vec3){3.0 * i, 2, 0.01 * i * i};
    expect_sound_mesh(flight, 200, 4);
}

TEST(only_the_vertices_of_an_ocean_move) {
    Studio *studio = studio_open("{'timeline': {'fps': 1}, 'camera': {'look_at': [0, 0, 0], 'position': "
                                 "{'keys': [{'t': 0, 'value': [0, 3, 9]}, {'t': 3, 'value': [300, 3, 9]}]}},"
                                 " 'objects': [{'type': 'water', 'name': 'it', 'detail': 6, 'wind': {'keys': "
                                 "[{'t': 0, 'value': 3}, {'t': 3, 'value': 12}]}}]}");
    Mesh first = mesh_copy(mesh_at(studio, 0));
    const Mesh *later = mesh_at(studio, 2);
    assert_int_equal(later->triangle_count, first.triangle_count);
    assert_memory_equal(later->triangles, first.triangles, first.triangle_count * sizeof(Triangle));
    assert_memory_equal(later->uvs, first.uvs, first.vertex_count * sizeof(Float2));
    double highest = 0; // below the camera
    for (size_t i = 0; i < later->vertex_count; i++)
        if (vec3_distance(vec3_from_float(later->positions[i]), (Vec3){200, 0, 9}) < 20)
            highest = scalar_max(highest, later->positions[i].y);
    expect_between(highest, 0.3, 3);
    mesh_free(&first);
    studio_close(studio);
}

TEST(a_depth_makes_it_a_solid) {
    const char *keys =
        "'size': [2, 1], 'resolution': [17, 5], 'depth': 0.5, 'waves': [{'amplitude': 0.1, 'wavelength': 1}]";
    Studio *studio = studio_open(WATER, keys);
    assert_int_equal(topology_closed_euler(mesh_at(studio, 4)), 2);
    expect_near(mesh_volume(mesh_at(studio, 4)), 1, 1e-6);
    studio_close(studio);
    Text object = {0};
    text_printf(&object,
                "{'type': 'difference', 'children': [{'type': 'water', 'material': {'type': 'glass', 'ior': "
                "1, 'absorption': 0.04}, %s},"
                " {'type': 'box', 'size': [3, 3, 0.5]}]}",
                keys);
    expect_near(studio_volume(object.bytes, 2.5), 0.5, 0.01);
    text_free(&object);
}

static Vec3 over_a_floor(double depth) {
    return studio_mean(
        "{'image': {'width': 8, 'height': 8}, 'render': {'spp': 32}, 'camera': {'position': [0, 5, 0.1], "
        "'look_at': [0, 0, 0], 'fov': 5},"
        " 'lights': [{'type': 'sun', 'direction': [0.3, -1, 0], 'intensity': 3}], 'objects': [{'type': "
        "'water', 'size': 200, 'resolution': 2, 'wind': 0},"
        " {'type': 'plane', 'position': [0, %g, 0], 'material': {'type': 'diffuse', 'color': 0.8}}]}",
        -depth);
}

TEST(with_no_material_it_is_clear_when_shallow_and_blue_when_deep) {
    const Vec3 shallow = over_a_floor(0.05), deep = over_a_floor(6);
    expect_between(shallow.z, 0.3, 0.9);
    expect_between(shallow.x / shallow.z, 0.9, 1);
    expect_between(deep.z / shallow.z, 0.2, 0.9);
    expect_between(deep.x / deep.z, 0, 0.1);
}

// The sea glows blue, and must cover the lower half of a very narrow view.
TEST(an_ocean_reaches_the_horizon) {
    Studio *studio = studio_open("{'timeline': {'fps': 1, 'duration': 2}, 'image': {'width': 16, 'height': "
                                 "16, 'filter': 'box'}, 'render': {'spp': 16, 'max_bounces': 1},"
                                 " 'camera': {'position': [0, 10, 0], 'look_at': [0, 10, -1], 'fov': 0.5}, "
                                 "'lights': [{'type': 'environment'}],"
                                 " 'objects': [{'type': 'water', 'wind': 6, 'detail': 6, 'material': "
                                 "{'type': 'metal', 'color': [1, 0, 0], 'emission': [0, 0, 9]}}]}");
    Image image = studio_render(studio, 1);
    for (int i = 0; i < 256; i++)
        expect_between(image.pixels[i].z, i < 128 ? 1 : i < 144 ? 6 : 9, i < 128 ? 1.001 : 10.1);
    image_free(&image);
    studio_close(studio);
}

TEST(mistakes_are_explained) {
    static const char *const CASES[][2] = {
        {"'wind': 5, 'resolution': 9", "resolution: "},
        {"'size': 5, 'detail': 9", "this is for an endless sea"},
        {"'resolution': [2.5, 3]", "use whole numbers"},
        {"'waves': [{}], 'wind_direction': [1, 0]", "there is no \"wind\""},
        {"'ripple_size': 1", "there are no \"ripples\""},
        {"'waves': [{'direction': [0, 0]}]", "waves[0].direction"},
        {"'waves': [{'steepness': 1}]", "waves[0].steepness: unknown key"},
    };
    for (size_t i = 0; i < COUNT_OF(CASES); i++)
        expect_contains(studio_mistakes(WATER, CASES[i][0]), CASES[i][1]);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(sines_add_up_at_the_speed_of_deep_water),
        cmocka_unit_test(waves_sharpen_start_and_decay),
        cmocka_unit_test(rings_run_out_behind_a_front),
        cmocka_unit_test(gerstner_water_moves_in_circles_and_never_loops),
        cmocka_unit_test(normals_and_flow_agree_with_the_heights),
        cmocka_unit_test(flow_fades_with_depth_and_ends_at_the_edges),
        cmocka_unit_test(a_wind_raises_a_sea_of_the_known_height),
        cmocka_unit_test(more_wind_raises_waves_that_cannot_lengthen),
        cmocka_unit_test(waves_too_small_to_see_become_roughness),
        cmocka_unit_test(an_endless_sea_has_no_cracks_and_is_fine_along_the_cameras_way),
        cmocka_unit_test(only_the_vertices_of_an_ocean_move),
        cmocka_unit_test(a_depth_makes_it_a_solid),
        cmocka_unit_test(with_no_material_it_is_clear_when_shallow_and_blue_when_deep),
        cmocka_unit_test(an_ocean_reaches_the_horizon),
        cmocka_unit_test(mistakes_are_explained),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
