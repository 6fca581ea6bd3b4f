// The searches that all simulators share, against brute force.
#include "geom/exact/shapes.h"
#include "math/random.h"
#include "physics/blobs.h"
#include "physics/force_type.h"
#include "physics/neighbours.h"
#include "shot/shell_store.h"
#include "support/expect.h"
#include "support/topology.h"

static const double MAJOR = 1, MINOR = 0.35;

static Collider collider_of(const KeptShell *kept, Affine before, Affine after) {
    return (Collider){COLLIDER_MESH,
                      {before, after, true},
                      .shell = &kept->shell,
                      .bounds = bounds_around(vec3_all(0), vec3_all(99)),
                      .step = 0.5};
}

static KeptShell shell_of(const ShapeType *type, const double *values) {
    Geometry geometry = {0};
    Complaint complaint;
    assert_true(type->build(&(ShapeInput){values, INFINITY}, &geometry, &complaint));
    KeptShell kept = {0};
    shell_set(&kept, shell_tessellate(&geometry), NULL);
    geometry_free(&geometry);
    return kept;
}

static double torus_distance(Vec3 p) {
    return vec3_length((Vec3){sqrt(p.x * p.x + p.z * p.z) - MAJOR, p.y, 0}) - MINOR;
}

TEST(a_mesh_gives_the_signed_distance_of_its_shape) {
    KeptShell kept = shell_of(&SHAPE_TORUS, (const double[]){MAJOR, MINOR});
    assert_true(kept.shell.closed);
    const Affine place = affine_place((Vec3){1, 2, 3}, (Vec3){20, 30, 40}, vec3_all(1), vec3_all(0));
    const Collider torus = collider_of(&kept, place, place);
    Random random = {1};
    for (int i = 0; i < 300; i++) {
        const Vec3 local = random_in_cube(&random, 1.3), point = affine_point(&place, local);
        Touch touch;
        assert_true(collider_nearest(&torus, point, 1, INFINITY, &touch));
        expect_near(touch.distance, torus_distance(local), 3e-3);
        expect_vec3(vec3_add_scaled(touch.point, touch.normal, touch.distance), 1e-9, point);
        const double distance = fabs(touch.distance);
        assert_true(collider_nearest(&torus, point, 1, 1.001 * distance, &touch));
        assert_false(collider_nearest(&torus, point, 1, 0.999 * distance, &touch));
    }
    shell_free(&kept);
}

// A third of the points lie right above or below a corner of the triangles.
TEST(a_mesh_contains_the_points_of_its_shape) {
    KeptShell kept = shell_of(&SHAPE_TORUS, (const double[]){MAJOR, MINOR});
    const Mesh *mesh = &kept.shell.mesh;
    Random random = {3};
    int inside = 0;
    for (size_t i = 0; i < 3 * mesh->vertex_count; i++) {
        const Vec3 corner = vec3_from_float(mesh->positions[i / 3]), any = random_in_cube(&random, 1.4);
        const Vec3 point = {i % 3 == 2 ? any.x : corner.x, any.y / 3, i % 3 ? any.z : corner.z};
        if (fabs(torus_distance(point)) < 3e-3)
            continue;
        assert_int_equal(shell_contains(&kept.shell, point, 1), torus_distance(point) < 0);
        inside += torus_distance(point) < 0;
    }
    assert_in_range(inside, 500, 2 * mesh->vertex_count);
    shell_free(&kept);
}

static int cuts;

static Mesh cut_and_count(const void *data, double tolerance) {
    (void)data, (void)tolerance;
    cuts++;
    return mesh_copy(&(Mesh){.positions = (Float3[]){{0, 0, 0}, {1, 0, 0}, {0, 1, 0}, {0, 0, 1}},
                             .vertex_count = 4,
                             .triangles = (Triangle[]){{{0, 2, 1}}, {{0, 1, 3}}, {{0, 3, 2}}, {{1, 2, 3}}},
                             .triangle_count = 4});
}

TEST(a_shape_is_cut_once_for_all_its_scales) {
    const SolidType counting = {.mesh = cut_and_count};
    const Geometry corner = {GEOMETRY_SOLID, .solid = {.type = &counting, .bounds = {{0, 0, 0}, {1, 1, 1}}}};
    ShellStore store = {0};
    for (size_t version = 1; version <= 2; version++) {
        for (int scale = 1; scale < 9; scale++) {
            const ShellKey key = {version, {(float)scale, 0, 2, 0, 0, -3}};
            const KeptShell *kept = shell_store_share(&store, &key, &corner, NULL);
            assert_ptr_equal(shell_store_share(&store, &key, &corner, NULL), kept);
            expect_near(mesh_volume(&kept->shell.mesh), scale, 1e-9);
        }
        assert_int_equal(cuts, version);
    }
    assert_int_equal(store.triangles, 2 * 8 * 4);
    shell_store_free(&store);
}

TEST(a_sweep_stops_where_small_steps_do) {
    KeptShell kept = shell_of(&SHAPE_TORUS, (const double[]){MAJOR, MINOR});
    const Vec3 shift = {0.4, -0.6, 0.2};
    const Collider torus = collider_of(&kept, affine_identity(), affine_translation(shift));
    Random random = {2};
    int hits = 0;
    for (int i = 0; i < 250; i++) {
        const Vec3 from = random_in_cube(&random, 1.5), to = vec3_add(from, random_in_cube(&random, 1));
        const Sweep sweep = {from, to, 0, 1, i % 2 * 0.1};
        double first = INFINITY, least = INFINITY;
        for (int k = 500; k >= 0; k--) {
            const double gap = torus_distance(vec3_lerp(from, vec3_sub(to, shift), k / 500.0)) - sweep.radius;
            first = gap < 0 ? k / 500.0 : first;
            least = scalar_min(least, gap);
        }
        if (first == 0 || fabs(least) < 0.02)
            continue;
        Touch touch;
        assert_int_equal(collider_sweep(&torus, &sweep, &touch), first <= 1);
        if (first <= 1) {
            expect_near(touch.share, first, 0.02);
            expect_vec3(touch.velocity, 1e-9, vec3_scale(shift, 2));
            hits++;
        }
    }
    assert_true(hits > 10);
    shell_free(&kept);
}

TEST(the_exact_box_agrees_with_its_mesh) {
    KeptShell kept = shell_of(&SHAPE_BOX, (const double[]){1, 2, 0.5});
    expect_vec3(kept.box, 0, (Vec3){0.5, 1, 0.25});
    const Collider mesh = collider_of(
        &kept, affine_identity(), affine_place((Vec3){0.1, 0, 0}, (Vec3){3, 2, 1}, vec3_all(1), vec3_all(0)));
    Collider box = mesh;
    box.kind = COLLIDER_BOX, box.half_size = kept.box;
    Random random = {3};
    for (int i = 0; i < 2000; i++) {
        const Vec3 from = random_in_cube(&random, 1.5), to = random_in_cube(&random, 1.5);
        const Sweep sweep = {from, to, 0.25, 1, i % 2 * 0.2};
        Touch exact = {0}, general = {0};
        assert_true(collider_nearest(&box, from, 0.25, INFINITY, &exact) &&
                    collider_nearest(&mesh, from, 0.25, INFINITY, &general));
        expect_near(exact.distance, general.distance, 1e-6);
        if (exact.distance < sweep.radius)
            continue;
        const bool hit = collider_sweep(&box, &sweep, &exact);
        assert_int_equal(collider_sweep(&mesh, &sweep, &general), hit);
        if (hit)
            expect_vec3(exact.point, 1e-3, general.point);
    }
    shell_free(&kept);
}

TEST(a_sheet_that_deforms_sweeps_up_a_still_ball) {
    KeptShell kept = shell_of(&SHAPE_QUAD, (const double[]){2, 2});
    assert_false(kept.shell.closed);
    Mesh lifted = mesh_copy(&kept.shell.mesh);
    for (size_t i = 0; i < lifted.vertex_count; i++)
        lifted.positions[i].y = 4;
    shell_set(&kept, lifted, NULL);
    const Collider sheet = collider_of(&kept, affine_identity(), affine_identity());
    Touch touch;
    assert_true(collider_sweep(&sheet, &(Sweep){{0.3, 1.1, 0.2}, {0.3, 1.1, 0.2}, 0, 1, 0.1}, &touch));
    expect_near(touch.share, 0.25, 1e-6);
    expect_vec3(touch.velocity, 1e-6, (Vec3){0, 8, 0});
    shell_settle(&kept, NULL);
    assert_true(collider_nearest(&sheet, (Vec3){0, 3, 0}, 0, 2, &touch));
    expect_vec3(touch.normal, 1e-9, (Vec3){0, -1, 0});
    shell_free(&kept);
}

TEST(the_grid_finds_each_neighbour_once) {
    enum { MOST = 700 };
    Float3 points[MOST];
    Neighbours grid = {0};
    Random random = {4};
    for (size_t count = 1; count <= MOST; count = count * 5 + 3) {
        for (size_t i = 0; i < count; i++)
            points[i] = vec3_to_float(random_in_cube(&random, i % 2 ? 0.5 : 6));
        neighbours_build(&grid, points, count, 0.3, NULL);
        for (size_t i = 0; i < count; i++) {
            int seen[MOST] = {0};
            NeighbourRun runs[NEIGHBOUR_RUNS];
            for (int r = neighbours_runs(&grid, points[i], runs); r-- > 0;)
                for (uint32_t k = runs[r].first; k < runs[r].end; k++)
                    seen[grid.order.items[k]]++;
            for (size_t k = 0; k < count; k++)
                assert_in_range(
                    seen[k], vec3_distance(vec3_from_float(points[i]), vec3_from_float(points[k])) <= 0.3, 1);
        }
    }
    neighbours_free(&grid);
}

TEST(the_octree_is_near_the_exact_sum) {
    enum { COUNT = 800 };
    static Mote motes[COUNT];
    Random random = {5};
    for (size_t i = 0; i < COUNT; i++) {
        motes[i].position = random_in_cube(&random, i % 3 ? 1 : 4);
        motes[i].mass = random_between(&random, 1, 3);
        motes[i].charge = random_between(&random, -1, 2);
    }
    for (int charged = 0; charged < 2; charged++) {
        const Force force = {charged ? &FORCE_CHARGE : &FORCE_GRAVITATION, (const double[]){2, 0.1, 0.6}};
        Vec3 found[COUNT] = {0};
        forces_add_pairs(&(Forces){.items = &force, .count = 1}, motes, COUNT, found, NULL);
        double error = 0, size = 0;
        for (size_t i = 0; i < COUNT; i += 7) {
            Vec3 exact = {0};
            for (size_t k = 0; k < COUNT; k++) {
                const Vec3 toward = vec3_sub(motes[k].position, motes[i].position);
                const double pull =
                    charged ? -motes[k].charge * motes[i].charge / motes[i].mass : motes[k].mass;
                exact = vec3_add_scaled(exact, toward, 2 * pull / pow(vec3_dot(toward, toward) + 0.01, 1.5));
            }
            error += vec3_distance(found[i], exact), size += vec3_length(exact);
        }
        expect_between(error / size, 1e-6, 0.02);
    }
}

TEST(blobs_are_closed_keep_their_size_and_merge) {
    Float3 positions[] = {{0.13F, 0.2F, -0.4F}, {5, 0, 0}}, ones[] = {{1, 1, 1}, {1, 1, 1}};
    const Geometry balls = {.mesh = {.positions = positions, .colors = ones, .vertex_count = 2},
                            .radii = (float[]){1, 1},
                            .velocities = ones};
    Geometry apart = blobs_surface(&balls, 0.2, NULL);
    assert_int_equal(topology_closed_euler(&apart.mesh), 4);
    expect_near(mesh_volume(&apart.mesh), 2 * 4 * PI / 3, 0.2);
    expect_vec3(vec3_from_float(apart.velocities[0]), 1e-6, vec3_all(1));
    positions[1].x = 2.2F;
    Geometry merged = blobs_surface(&balls, 0.2, NULL);
    assert_int_equal(topology_closed_euler(&merged.mesh), 2);
    geometry_free(&apart);
    geometry_free(&merged);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_mesh_gives_the_signed_distance_of_its_shape),
        cmocka_unit_test(a_mesh_contains_the_points_of_its_shape),
        cmocka_unit_test(a_shape_is_cut_once_for_all_its_scales),
        cmocka_unit_test(a_sweep_stops_where_small_steps_do),
        cmocka_unit_test(the_exact_box_agrees_with_its_mesh),
        cmocka_unit_test(a_sheet_that_deforms_sweeps_up_a_still_ball),
        cmocka_unit_test(the_grid_finds_each_neighbour_once),
        cmocka_unit_test(the_octree_is_near_the_exact_sum),
        cmocka_unit_test(blobs_are_closed_keep_their_size_and_merge),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
