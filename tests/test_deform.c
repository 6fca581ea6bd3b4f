// Deformers, against closed forms and against the surfaces that they make.
#include "base/pool.h"
#include "shot/placements.h"
#include "support/expect.h"
#include "support/scratch.h"
#include "support/studio.h"
#include "support/topology.h"

#include <stdio.h>

#define CAMERA                                                                                               \
    "'camera': {'position': [0, 0, 9], 'look_at': [0, 0, 0]}, 'timeline': {'fps': 4, 'duration': 2}"
#define TRIANGLE "'type': 'mesh', 'vertices': [[0, 0, 0], [1, 0, 0], [0, 1, 0]], 'faces': [[0, 1, 2]]"

// The object is named "a".
static Studio *deformed(const char *object, const char *deformers) {
    return studio_open("{" CAMERA ", 'objects': [{'name': 'a', %s, 'deformers': [%s]}]}", object, deformers);
}

static const Mesh *mesh_of(const Studio *studio) {
    return &studio_geometry(studio, "a")->mesh;
}

static Vec3 now(const Mesh *mesh, size_t vertex) {
    return vec3_from_float(mesh->positions[vertex]);
}

static Vec3 rest(const Mesh *mesh, size_t vertex) {
    return vec3_from_float(mesh->rest_positions[vertex]);
}

static void expect_map(const char *object, const char *deformers, Vec3 (*map)(Vec3)) {
    Studio *studio = deformed(object, deformers);
    const Mesh *mesh = mesh_of(studio);
    assert_true(mesh->vertex_count > 50);
    for (size_t i = 0; i < mesh->vertex_count; i++)
        expect_vec3(now(mesh, i), 2e-5, map(rest(mesh, i)));
    studio_close(studio);
}

#define COLUMN "'type': 'box', 'size': [0.5, 2, 0.5]"

static Vec3 quarter_circle(Vec3 p) {
    const double radius = 4 / PI, angle = (p.y + 1) / radius;
    return (Vec3){radius - (radius - p.x) * cos(angle), -1 + (radius - p.x) * sin(angle), p.z};
}

// Straight, then a quarter circle from y = 0 to 0.5, then straight along +Z.
static Vec3 elbow(Vec3 p) {
    const double radius = 1 / PI, angle = scalar_clamp(p.y, 0, 0.5) / radius;
    return p.y < 0 ? p
                   : (Vec3){p.x, (radius - p.z) * sin(angle),
                            radius - (radius - p.z) * cos(angle) + fmax(p.y - 0.5, 0)};
}

static Vec3 half_turn(Vec3 p) {
    const double angle = PI * (p.y + 1) / 2;
    return (Vec3){p.x * cos(angle) + p.z * sin(angle), p.y, p.z * cos(angle) - p.x * sin(angle)};
}

static Vec3 spire(Vec3 p) {
    const double width = 1 - 0.8 * (p.y + 1) * (p.y + 1) / 4;
    return (Vec3){p.x * width, p.y, p.z * width};
}

static Vec3 stacked(Vec3 p) {
    return quarter_circle(half_turn(p));
}

static Vec3 rippled(Vec3 p) {
    return (Vec3){p.x + 0.2 * sin(2 * PI * p.y / 0.8 - PI / 2), p.y, p.z};
}

static Vec3 dented(Vec3 p) {
    const double u = fmax(1 - vec3_distance(p, (Vec3){0, 1, 0}) / 0.7, 0);
    return (Vec3){p.x + u * u * (3 - 2 * u), p.y, p.z};
}

TEST(warps_match_their_formulas) {
    expect_map(COLUMN, "{'type': 'bend', 'resolution': 12}", quarter_circle);
    expect_map(COLUMN, "{'type': 'bend', 'resolution': 12, 'range': [0, 0.5], 'toward': [0, 0, 1]}", elbow);
    expect_map(COLUMN, "{'type': 'twist', 'resolution': 12, 'angle': 180}", half_turn);
    expect_map(COLUMN, "{'type': 'taper', 'resolution': 12, 'scale': 0.2, 'power': 2}", spire);
    expect_map(COLUMN, "{'type': 'twist', 'angle': 180, 'resolution': 0}, {'type': 'bend', 'resolution': 12}",
               stacked);
    expect_map(COLUMN,
               "{'type': 'wave', 'resolution': 12, 'amplitude': [0.2, 0, 0], 'direction': [0, 2, 0], "
               "'wavelength': 0.8, 'phase': 90}",
               rippled);
    expect_map(COLUMN,
               "{'type': 'transform', 'resolution': 12, 'offset': [1, 0, 0], 'within': {'center': [0, 1, 0], "
               "'radius': 0.7}}",
               dented);
}

static Vec3 raised_middle(Vec3 p) {
    return (Vec3){p.x, p.y + 4 * (0.25 - p.x * p.x) * (0.25 - p.z * p.z), p.z};
}

static Vec3 top_only(Vec3 p) {
    return (Vec3){p.x + (p.y >= 0 && p.y <= 0.6 ? p.y / 0.6 : 0), p.y, p.z};
}

// The cubic B-spline about the middle of 8 cells.
static Vec3 local_bump(Vec3 p) {
    const double d = fabs(p.y) * 4;
    return (Vec3){p.x + (d < 1   ? (4 - 6 * d * d + 3 * d * d * d) / 6
                         : d < 2 ? pow(2 - d, 3) / 6
                                 : 0),
                  p.y, p.z};
}

static Vec3 sheared(Vec3 p) {
    return (Vec3){p.x + 0.3 * (p.y + 1) / 2 + 0.1, p.y, p.z + 0.2 * (p.x + 0.25) * 2};
}

TEST(lattices_match_their_bases) {
    expect_map("'type': 'quad'",
               "{'type': 'ffd', 'resolution': 12, 'divisions': [2, 2], 'offsets': [{'index': [1, 1], "
               "'value': [0, 1, 0]}]}",
               raised_middle);
    expect_map(COLUMN,
               "{'type': 'ffd', 'resolution': 12, 'bounds': [[0, 0, 0], [0, 0.6, 0]], 'divisions': [0, 1, 0],"
               " 'offsets': [{'index': [0, 1, 0], 'value': [1, 0, 0]}]}",
               top_only);
    expect_map(COLUMN,
               "{'type': 'ffd', 'resolution': 24, 'basis': 'bspline', 'divisions': [0, 8, 0],"
               " 'offsets': [{'index': [0, 4, 0], 'value': [1, 0, 0]}]}",
               local_bump);
    // Moving all the control points by an affine map moves the shape by it.
    for (int basis = 0; basis < 2; basis++) {
        Text ffd = {0};
        text_printf(&ffd,
                    "{'type': 'ffd', 'resolution': 12, 'basis': '%s', 'divisions': [4, 5, 1], 'offsets': [",
                    basis ? "bspline" : "bernstein");
        for (int i = 0; i < 5 * 6 * 2; i++)
            text_printf(&ffd, "{'index': [%d, %d, %d], 'value': [%g, 0, %g]},", i % 5, i / 5 % 6, i / 30,
                        0.1 + 0.06 * (i / 5 % 6), 0.05 * (i % 5));
        text_add(&ffd, "]}");
        expect_map(COLUMN, ffd.bytes, sheared);
        text_free(&ffd);
    }
}

TEST(bend_twist_and_stretch_keep_the_volume) {
    const char *const deformers[] = {"'bend', 'angle': 120", "'twist', 'angle': 90",
                                     "'stretch', 'scale': 0.4",
                                     "'stretch', 'scale': 2, 'range': [-0.5, 0.8]"};
    for (size_t i = 0; i < COUNT_OF(deformers); i++) {
        char text[200];
        snprintf(text, sizeof text, "{'type': %s}", deformers[i]);
        Studio *studio = deformed(COLUMN, text);
        expect_near(mesh_volume(mesh_of(studio)), 0.5, 0.005);
        studio_close(studio);
    }
    Studio *studio =
        deformed(COLUMN, "{'type': 'stretch', 'scale': 2, 'range': [-0.5, 0.8], 'resolution': 0}");
    expect_vec3(placements_bounds(&studio->stage, studio_node(studio, "a")).max, 1e-5,
                (Vec3){0.25, 2.3, 0.25});
    studio_close(studio);
}

// The cosine of the widest angle between a triangle and the mean of its corners' normals.
static double least_agreement(const Mesh *mesh) {
    double least = 1;
    for (size_t i = 0; i < mesh->triangle_count; i++) {
        Vec3 mean = vec3_all(0);
        for (int k = 0; k < 3; k++) {
            const Vec3 normal = vec3_from_float(mesh->normals[mesh->triangles[i].corners[k]]);
            expect_near(vec3_length(normal), 1, 1e-5);
            mean = vec3_add(mean, normal);
        }
        if (vec3_length(mesh_face_vector(mesh, i)) > 1e-5)
            least = fmin(least, vec3_dot(vec3_normalize(mean), vec3_normalize(mesh_face_vector(mesh, i))));
    }
    return least;
}

TEST(any_shape_stays_watertight_with_normals_that_fit) {
    const char *const objects[] = {"'type': 'box'", "'type': 'cylinder', 'radius': 0.5",
                                   "'type': 'polyhedron', 'kind': 'dodecahedron'"};
    const char *const deformers[] = {
        "{'type': 'bend', 'angle': 40, 'resolution': 24}, {'type': 'twist', 'angle': 50, 'resolution': 0}",
        "{'type': 'noise', 'size': 1, 'amplitude': 0.2, 'resolution': 24}",
        ("{'type': 'displace', 'height': 0.1, 'level': 0.5, 'resolution': 24, 'texture': {'type': 'noise', "
         "'size': 1, 'octaves': 1}}")};
    for (size_t i = 0; i < COUNT_OF(objects) * COUNT_OF(deformers); i++) {
        Studio *studio = deformed(objects[i / 3], deformers[i % 3]);
        const Mesh *mesh = mesh_of(studio);
        assert_int_equal(topology_closed_euler(mesh), 2);
        assert_in_range(mesh->triangle_count, 2000, 20000);
        double furthest = 0;
        for (size_t k = 0; k < mesh->vertex_count; k++)
            furthest = fmax(furthest, vec3_distance(now(mesh, k), rest(mesh, k)));
        expect_between(furthest, 0.01, 2);
        expect_between(least_agreement(mesh), i % 3 == 2 ? 0.95 : 0.99, 1);
        studio_close(studio);
    }
}

TEST(a_warp_gives_exact_normals_on_a_coarse_mesh) {
    Studio *studio = deformed("'type': 'quad'",
                              "{'type': 'ffd', 'resolution': 2, 'bounds': [[-0.5, 0, -0.5], [0.5, 0, 0.5]],"
                              " 'divisions': [2, 2], 'offsets': [{'index': [1, 1], 'value': [0, 1, 0]}]}");
    const Mesh *mesh = mesh_of(studio);
    assert_in_range(mesh->vertex_count, 9, 25);
    for (size_t i = 0; i < mesh->vertex_count; i++) {
        const Vec3 p = rest(mesh, i);
        expect_vec3(vec3_from_float(mesh->normals[i]), 1e-5,
                    vec3_normalize((Vec3){8 * p.x * (0.25 - p.z * p.z), 1, 8 * p.z * (0.25 - p.x * p.x)}));
    }
    studio_close(studio);
}

static void expect_same_mesh(const Mesh *a, const Mesh *b) {
    assert_int_equal(a->vertex_count, b->vertex_count);
    assert_memory_equal(a->positions, b->positions, a->vertex_count * sizeof(Float3));
    assert_memory_equal(a->normals, b->normals, a->vertex_count * sizeof(Float3));
}

TEST(triangles_last_and_history_and_threads_do_not_matter) {
    const char *object = "'type': 'box', 'size': [0.5, '=1 + t / 2', '=0.9 - t / 4']";
    const char *deformers =
        "{'type': 'bend', 'angle': '=50 * t', 'resolution': 40},"
        "{'type': 'displace', 'resolution': 0, 'texture': {'type': 'noise', 'position': ['=t', 0, 0]}}";
    Studio *studio = deformed(object, deformers), *fresh = deformed(object, deformers);
    Mesh first = mesh_copy(mesh_of(studio));
    for (int frame = 7; frame > 4; frame--) {
        studio_set_frame(studio, frame);
        assert_int_equal(mesh_of(studio)->triangle_count, first.triangle_count);
        assert_memory_equal(mesh_of(studio)->triangles, first.triangles,
                            first.triangle_count * sizeof(Triangle));
    }
    fresh->stage.shapes.pool = pool_create(3);
    studio_set_frame(fresh, 5);
    assert_true(first.vertex_count > 4096);
    expect_same_mesh(mesh_of(studio), mesh_of(fresh));
    studio_set_frame(studio, 0);
    expect_same_mesh(mesh_of(studio), &first);
    pool_destroy(fresh->stage.shapes.pool);
    mesh_free(&first);
    studio_close(studio);
    studio_close(fresh);

    // One that grows from nothing cannot keep them, and must still bend smoothly.
    studio = deformed("'type': 'box', 'size': [0.5, '=2 * t', 0.5]", "{'type': 'bend', 'resolution': 12}");
    studio_set_frame(studio, 4);
    expect_near(mesh_volume(mesh_of(studio)), 0.5, 0.005);
    studio_close(studio);
}

TEST(a_group_bends_as_one_and_instances_share_the_work) {
    Studio *studio =
        studio_open("{" CAMERA ", 'prototypes': {'post': {'type': 'group', 'deformers': [{'type': 'bend', "
                    "'resolution': 12}], 'children': ["
                    " {'type': 'box', 'size': [0.5, 1, 0.5], 'position': [0, -0.5, 0]},"
                    " {'type': 'box', 'name': 'top', 'size': [2, 1, 1], 'scale': [-0.5, 0.5, 0.5], "
                    "'rotation': [0, 0, 90], 'position': [0, 0.5, 0]}]}},"
                    " 'objects': [{'type': 'instance', 'of': 'post', 'name': 'a'},"
                    " {'type': 'instance', 'of': 'post', 'name': 'b', 'position': ['=t', 0, 0]}]}");
    const Mesh *mesh = &studio_geometry(studio, "a/top")->mesh;
    const Affine *place = &studio->stage.world_from_node[studio_node(studio, "a/top")];
    for (size_t i = 0; i < mesh->vertex_count; i++)
        expect_vec3(affine_point(place, now(mesh, i)), 1e-5,
                    quarter_circle(affine_point(place, rest(mesh, i))));
    expect_between(least_agreement(mesh), 0.98, 1);
    assert_ptr_equal(studio_geometry(studio, "a/top"), studio_geometry(studio, "b/top"));
    const size_t builds = studio->stage.shapes.builds;
    studio_set_frame(studio, 3);
    assert_int_equal(studio->stage.shapes.builds, builds);
    studio_close(studio);
}

TEST(morphs_add_weighted_differences_or_pass_through_keys) {
    Studio *studio = deformed(
        TRIANGLE,
        "{'type': 'morph', 'targets': [{'vertices': [[0, 0, 0], [3, 0, 0], [0, 1, 0]], 'weight': -0.25},"
        " {'offsets': [{'index': 1, 'value': [0, 0, 4]}], 'weight': '=t'}]}");
    studio_set_frame(studio, 2);
    expect_vec3(now(mesh_of(studio), 1), 1e-6, (Vec3){0.5, 0, 2});
    expect_between(least_agreement(mesh_of(studio)), 1 - 1e-6, 1);
    studio_close(studio);

    studio = deformed(
        TRIANGLE,
        "{'type': 'morph', 'amount': '=t', 'targets': [{'vertices': [[0, 0, 0], [3, 0, 0], [0, 1, 0]]},"
        " {'offsets': [{'index': 1, 'value': [0, 0, 4]}]}]}");
    const Vec3 expected[] = {{1, 0, 0}, {2, 0, 0}, {3, 0, 0}, {2, 0, 2}};
    for (int i = 0; i < 4; i++) {
        studio_set_frame(studio, 2 * i);
        expect_vec3(now(mesh_of(studio), 1), 1e-6, expected[i]);
    }
    studio_close(studio);
}

#define FACES "'type': 'mesh', 'faces': [[0, 2, 1], [0, 1, 3], [1, 2, 3], [2, 0, 3]]"
#define SHORT "'vertices': [[0, 0, 0], [1, 0, 0], [0, 1, 0], [0, 0, 1]]"
#define TALL "'vertices': [[0, 0, 0], [1, 0, 0], [0, 1, 0], [0.5, 0, 3]]"

TEST(a_morph_carries_creases_and_subdivision) {
    for (int levels = 0; levels <= 2; levels += 2) {
        Studio *studio = studio_open(
            "{" CAMERA ", 'objects': [{'name': 'goal', " FACES ", " TALL ", 'subdivide': %d},"
            " {'name': 'a', " FACES ", " SHORT
            ", 'subdivide': %d, 'deformers': [{'type': 'morph', 'targets': [{" TALL "}]}]},"
            " {'name': 'b', " FACES ", " SHORT
            ", 'subdivide': %d, 'deformers': [{'type': 'morph', 'targets': [{'shape': 'goal'}]}]}]}",
            levels, levels, levels);
        const Mesh *goal = &studio_geometry(studio, "goal")->mesh;
        assert_true(goal->vertex_count > 4);
        for (size_t i = 0; i < goal->vertex_count; i++) {
            expect_vec3(now(mesh_of(studio), i), 1e-6, now(goal, i));
            expect_vec3(now(&studio_geometry(studio, "b")->mesh, i), 1e-6, now(goal, i));
            expect_vec3(vec3_from_float(mesh_of(studio)->normals[i]), levels ? 0.3 : 1e-5,
                        vec3_from_float(goal->normals[i]));
        }
        studio_close(studio);
    }
}

TEST(a_box_turns_into_a_ball) {
    Studio *studio = deformed("'type': 'box'", "{'type': 'morph', 'resolution': 16, 'targets': [{'shape':"
                                               " {'type': 'sphere', 'radius': 2, 'position': [1, 0, 0]}}]}");
    const Mesh *mesh = mesh_of(studio);
    for (size_t i = 0; i < mesh->vertex_count; i++) {
        const Vec3 outward = vec3_normalize(rest(mesh, i));
        expect_vec3(now(mesh, i), 1e-5, vec3_add_scaled((Vec3){1, 0, 0}, outward, 2));
        expect_vec3(vec3_from_float(mesh->normals[i]), 0.08, outward);
    }
    studio_close(studio);
}

TEST(displacement_raises_faces_by_the_texture) {
    Studio *studio =
        deformed("'type': 'box'", "{'type': 'displace', 'resolution': 4, 'height': 0.4, 'level': 0.25,"
                                  " 'texture': {'type': 'checker', 'colors': [0.75, 0.75]}}");
    expect_near(mesh_volume(mesh_of(studio)), 1.4 * 1.4 * 1.4, 1e-4);
    studio_close(studio);

    // One that is fixed to the world slides over an object that moves.
    studio = deformed("'type': 'quad', 'position': ['=t', 0.5, 0]",
                      "{'type': 'displace', 'resolution': 6, 'height': 1, 'texture': {'type': 'checker', "
                      "'size': 10, 'space': 'world',"
                      " 'position': [0.7, -5, -5], 'colors': [0, 1]}}");
    const double before = now(mesh_of(studio), 0).y;
    studio_set_frame(studio, 7);
    expect_near(fabs(now(mesh_of(studio), 0).y - before), 1, 1e-3);
    studio_close(studio);
}

TEST(points_and_copies_are_carried) {
    Studio *studio =
        deformed("'type': 'points', 'points': [[0, -1, 0], [0.25, 0, 0], [-0.25, 1, 0]], 'radius': 0.1",
                 "{'type': 'bend'}");
    assert_int_equal(studio_geometry(studio, "a")->kind, GEOMETRY_POINTS);
    for (size_t i = 0; i < 3; i++)
        expect_vec3(now(mesh_of(studio), i), 1e-6, quarter_circle(rest(mesh_of(studio), i)));
    studio_close(studio);

    const char *plant = "'type': 'lsystem', 'axiom': 'F[+F~]F~', 'iterations': 0, 'leaf': {'type': 'box'}";
    Studio *still = deformed(plant, "");
    studio = deformed(plant,
                      "{'type': 'transform', 'resolution': 0, 'rotation': [0, 90, 0], 'offset': [0, 2, 0]}");
    const Geometry *before = studio_geometry(still, "a"), *after = studio_geometry(studio, "a");
    const Affine move = affine_place((Vec3){0, 2, 0}, (Vec3){0, 90, 0}, vec3_all(1), vec3_all(0));
    assert_int_equal(after->copies.count, 2);
    for (size_t i = 0; i < 2; i++) {
        expect_vec3(after->copies.items[i].origin, 1e-5, affine_point(&move, before->copies.items[i].origin));
        expect_vec3(after->copies.items[i].x, 1e-4, affine_vector(&move, before->copies.items[i].x));
    }
    studio_close(still);
    studio_close(studio);
}

TEST(a_deformed_solid_works_in_csg_and_as_glass) {
    // Half of a bent column, which keeps its volume.
    expect_near(studio_volume("{'type': 'difference', 'children': [{" COLUMN
                              ", 'deformers': [{'type': 'bend', 'angle': 60, 'resolution': 16}]},"
                              " {'type': 'plane', 'rotation': [90, 0, 0]}]}",
                              4),
                0.25, 0.01);
}

TEST(a_model_keeps_its_pose_in_csg) {
    scratch_write("corner.obj", "v 0 0 0\nv 8 0 0\nv 0 8 0\nv 0 0 8\nf 1 3 2\nf 1 2 4\nf 2 3 4\nf 3 1 4\n");
    expect_near(studio_volume("{'type': 'union', 'children': [{'type': 'model', 'file': 'corner.obj', 'fit': "
                              "1, 'position': [0, -0.5, 0]}]}",
                              2),
                1.0 / 6, 0.005);
}

TEST(mistakes_name_the_deformer_and_the_mend) {
    static const char *const CASES[][3] = {
        {"'type': 'plane'", "'bend'", "deformers[0]: the plane is endless"},
        {"'type': 'quad'", "'twist'", "no length along the axis"},
        {"'type': 'point'", "'twist'", "no shape to deform"},
        {"'type': 'box'", "'bend', 'toward': [0, 2, 0]", "toward: this lies along the axis"},
        {"'type': 'box'", "'taper', 'range': [1, 1]", "range: 1 is not below 1"},
        {"'type': 'box'", "'ffd', 'offsets': [{'index': [0, 3, 0], 'value': [1, 0, 0]}]",
         "offsets[0].index: 3 is past the last"},
        {"'type': 'box'", "'ffd', 'offsets': [{'index': [0, 1], 'value': [1, 0, 0]}]", "has 3 numbers"},
        {"'type': 'box'", "'noise', 'resolution': 2048", "resolution: splitting its edges"},
        {"'type': 'box'", "'transform', 'scale': 1e12, 'pivot': [1e12, 0, 0], 'resolution': 0",
         "past the limit"},
        {TRIANGLE, "'morph', 'targets': [{'vertices': [[0, 0, 0]]}]",
         "targets[0].vertices: there are 1 here, and the shape has 3"},
        {TRIANGLE, "'morph', 'targets': [{'offsets': [{'index': 3, 'value': [0, 0, 1]}]}]",
         "index 3 is out of range"},
        {TRIANGLE, "'morph', 'targets': [{'weight': 1}]", "needs just one of"},
        {TRIANGLE, "'morph', 'targets': [{'name': 'smile'}]", "no model here has a morph target"},
        {"'type': 'box'", "'morph', 'targets': [{'shape': 'a'}]", "break the loop"},
        {"'type': 'box'", "'morph', 'resolution': 4, 'targets': [{'shape': {'type': 'torus'}}]",
         "does not surround its own middle"},
        {"'type': 'box'", "'morph', 'resolution': 4, 'targets': [{'shape': {'type': 'quad'}}]",
         "must be a solid"},
        {"'type': 'group', 'children': [{'type': 'box'}]", "'morph', 'targets': [{'shape': {'type': 'box'}}]",
         "no vertices of its own"},
        {"'type': 'group', 'children': [{'type': 'box', 'scale': '=t'}]", "'bend'", "at time 0"},
        {"'type': 'union', 'children': [{'type': 'box', 'material': {}}]", "'bend'", "has one material"},
        {"'type': 'box'", "'skin'", "no skin of its own"},
        {"'type': 'box'", "'skin', 'skeleton': 'a'", "has no joints"},
        {"'type': 'box'", "'bulge', 'muscle': 'a'", "is not a muscle"},
    };
    for (size_t i = 0; i < COUNT_OF(CASES); i++)
        expect_contains(studio_mistakes("{" CAMERA
                                        ", 'objects': [{'name': 'a', %s, 'deformers': [{'type': %s}]}]}",
                                        CASES[i][0], CASES[i][1]),
                        CASES[i][2]);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(warps_match_their_formulas),
        cmocka_unit_test(lattices_match_their_bases),
        cmocka_unit_test(bend_twist_and_stretch_keep_the_volume),
        cmocka_unit_test(any_shape_stays_watertight_with_normals_that_fit),
        cmocka_unit_test(a_warp_gives_exact_normals_on_a_coarse_mesh),
        cmocka_unit_test(triangles_last_and_history_and_threads_do_not_matter),
        cmocka_unit_test(a_group_bends_as_one_and_instances_share_the_work),
        cmocka_unit_test(morphs_add_weighted_differences_or_pass_through_keys),
        cmocka_unit_test(a_morph_carries_creases_and_subdivision),
        cmocka_unit_test(a_box_turns_into_a_ball),
        cmocka_unit_test(displacement_raises_faces_by_the_texture),
        cmocka_unit_test(points_and_copies_are_carried),
        cmocka_unit_test(a_deformed_solid_works_in_csg_and_as_glass),
        cmocka_unit_test(a_model_keeps_its_pose_in_csg),
        cmocka_unit_test(mistakes_name_the_deformer_and_the_mend),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
