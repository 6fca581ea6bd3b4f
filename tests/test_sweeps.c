#include "geom/swept/builder.h"
#include "geom/swept/fill.h"
#include "math/random.h"
#include "support/expect.h"
#include "support/studio.h"
#include "support/swept.h"
#include "support/topology.h"

#define ELL "[[0, 0], [2, 0], [2, 1], [1, 1], [1, 2], [0, 2]]"
#define FINE 2e-4

static double profile_area(const char *profile) {
    return swept_volume(2e-5, "{'type': 'extrude', 'profile': %s}", profile);
}

TEST(profiles_have_their_areas) {
    expect_near(profile_area(ELL), 3, 1e-12);
    expect_near(profile_area("[[0, 2], [1, 2], [1, 1], [2, 1], [2, 0], [0, 0], [0, 2]]"), 3, 1e-12);
    expect_near(profile_area("{'type': 'circle', 'radius': 1}"), PI, 2e-4);
    expect_near(profile_area("{'type': 'rectangle', 'size': [2, 1], 'corner_radius': 0.25}"),
                2 - (4 - PI) / 16, 1e-4);
    expect_near(profile_area("{'type': 'rectangle', 'size': [2, 1], 'corner_radius': 9}"), 1 + PI / 4, 1e-4);
    expect_near(profile_area("{'type': 'polygon', 'radius': 1}"), 1.5 * sqrt(3), 1e-6);
    expect_near(profile_area("{'type': 'star', 'points': 6, 'radius': 2, 'inner_radius': 1}"), 6, 1e-6);
    expect_near(profile_area("{'type': 'superellipse', 'radii': [2, 1], 'exponent': 1}"), 2 * PI, 4e-4);
    expect_near(profile_area("{'type': 'superellipse', 'radii': 1, 'exponent': 0.5}"), 3.70815, 2e-4);
    expect_near(profile_area("{'type': 'superellipse', 'radii': 1, 'exponent': 2}"), 2, 1e-6);
    expect_near(profile_area("{'type': 'superellipse', 'radii': 1, 'exponent': 3}"), 3 * PI / 8, 2e-4);
    expect_near(profile_area("{'type': 'bezier', 'degree': 2, 'points': [[-1, 0], [0, 2], [1, 0]]}"), 4.0 / 3,
                1e-4);
}

TEST(detail_follows_the_tolerance_unless_fixed) {
    expect_near(swept_volume(INFINITY, "{'type': 'extrude', 'profile': {'type': 'circle', 'radius': 1}}"),
                32 * scalar_sin(PI / 32), 1e-6);
    expect_near(
        swept_volume(1e-9, "{'type': 'extrude', 'profile': {'type': 'circle', 'radius': 1, 'segments': 4}}"),
        2, 1e-6);
    expect_near(swept_volume(1e-9, "{'type': 'lathe', 'profile': [[1, 0], [1, 1]], 'segments': 4}"), 2, 1e-6);
    expect_near(swept_volume(1e-9, "{'type': 'sweep', 'profile': 'rectangle', 'segments': 1,"
                                   " 'path': [[0, 0, 0], [0, 0, 2]]}"),
                2, 1e-6);
}

static double svg_area(const char *data, const char *rule) {
    return swept_volume(1e-4,
                        "{'type': 'extrude', 'profile': {'type': 'svg', 'd': '%s', 'fill_rule': '%s',"
                        " 'view_box': [0, 0, 10, 10], 'size': 10}}",
                        data, rule);
}

TEST(svg_commands_draw_their_shapes) {
    expect_near(svg_area("M1 1H4V3H1z", "nonzero"), 6, 1e-5);
    expect_near(svg_area("m1,1 3,0 0,2-3,0zm5 0h1v1l-1-0z l0-.5.5.5e0", "nonzero"), 7.125, 1e-5);
    expect_near(svg_area("M0 0Q1 2 2 0T4 0", "nonzero"), 8.0 / 3, 1e-3);
    expect_near(svg_area("M0 0c0 1 1 1 1 0s1-1 1 0", "nonzero"), 1.2, 1e-3);
    expect_near(svg_area("M2 0A2 2 0 0 1 0 2L0 0Z", "nonzero"), PI, 1e-3);
    expect_near(svg_area("M2 0A2 2 0 0 0 0 2L0 0Z", "nonzero"), 4 - PI, 1e-3);
    expect_near(svg_area("M2 0a2 2 0 10-2 2L0 0Z", "nonzero"), 3 * PI, 2e-3);
    expect_near(svg_area("M0 0A2 1 90 0 1 0 6Z", "nonzero"), PI * 3 * 1.5 / 2, 2e-3); // the radii must grow
    expect_near(svg_area("M0 0A0 1 0 0 1 2 2H0", "nonzero"), 2, 1e-5);
    expect_near(svg_area("M0 0H4V4H0ZM1 1H3V3H1Z", "nonzero"), 16, 1e-5);
    expect_near(svg_area("M0 0H4V4H0ZM1 1H3V3H1Z", "evenodd"), 12, 1e-5);
    expect_near(svg_area("M0 0H4V4H0ZM1 1V3H3V1Z", "nonzero"), 12, 1e-5);
}

TEST(svg_reads_upright) {
    const char *corner = "{'type': 'svg', 'd': 'M0 0H1V1Z', 'view_box': [0, 0, 4, 4], 'size': 4}";
    expect_vec3(swept_bounds("{'type': 'extrude', 'axis': 'z', 'profile': %s}", corner).min, 0,
                (Vec3){-2, 1, -0.5});
    expect_vec3(swept_bounds("{'type': 'extrude', 'profile': %s}", corner).min, 0, (Vec3){-2, -0.5, -2});
    expect_vec3(swept_bounds("{'type': 'extrude', 'profile': " ELL "}").max, 0, (Vec3){2, 0.5, 2});
}

static int winding_at(const Outline *outline, Vec3 point) {
    int winding = 0;
    for (const Loop *loop = outline->loops.items; loop < outline->loops.items + outline->loops.count;
         loop++) {
        for (uint32_t i = loop->first; i < loop->first + loop->count; i++) {
            const Vec3 a = outline->points.items[i].position,
                       b = outline->points.items[loop_next(loop, i)].position;
            if ((a.y > point.y) != (b.y > point.y) &&
                scalar_lerp(a.x, b.x, (point.y - a.y) / (b.y - a.y)) > point.x)
                winding += b.y > a.y ? 1 : -1;
        }
    }
    return winding;
}

static int covering_triangles(const Mesh *mesh, Vec3 point) {
    int count = 0;
    for (size_t i = 0; i < mesh->triangle_count; i++) {
        int left = 0;
        for (int k = 0; k < 3; k++)
            left += flat_side(mesh_corner(mesh, i, k), mesh_corner(mesh, i, (k + 1) % 3), point) > 0;
        count += left == 3 || left == 0;
    }
    return count;
}

static Mesh filled_face(const Outline *scribble, FillRule rule) {
    Outline outline = {0};
    Detail detail = {0};
    Complaint complaint;
    outline_append(&outline, scribble, 0, scribble->loops.count);
    assert_true(outline_fill(&outline, rule, &detail, &complaint));
    Vec3 *positions = memory_zeroed(outline.points.count, sizeof *positions);
    for (size_t i = 0; i < outline.points.count; i++)
        positions[i] = outline.points.items[i].position;
    Builder builder = {0};
    assert_true(builder_cap(&builder, &(Cap){&outline, positions, {0, 0, 1}}, &detail, &complaint));
    free(positions);
    outline_free(&outline);
    return builder_finish(&builder);
}

// Half of them are on a small grid, where points and edges often coincide. The first loop makes holes of the
// rest.
TEST(scribbles_are_covered_once_where_their_winding_says) {
    Random random = {11};
    for (int trial = 0; trial < 600; trial++) {
        Outline scribble = {0};
        for (int k = 0; trial % 3 == 0 && k < 4; k++)
            outline_line_to(&scribble, (Vec3){k == 1 || k == 2 ? 9 : -1, k < 2 ? -1 : 9, 0});
        outline_close(&scribble);
        for (int loop = 0; loop < 4; loop++) {
            for (uint32_t k = 3 + random_below(&random, 3); k > 0; k--) {
                const Vec3 point = vec3_abs(random_in_cube(&random, 8));
                outline_line_to(&scribble, trial % 2 ? (Vec3){point.x, point.y, 0}
                                                     : (Vec3){floor(point.x), floor(point.y), 0});
            }
            outline_close(&scribble);
        }
        const FillRule rule = trial % 4 < 2 ? FILL_NONZERO : FILL_EVEN_ODD;
        Mesh mesh = filled_face(&scribble, rule);
        for (int probe = 0; probe < 60; probe++) {
            const Vec3 point = vec3_add(random_in_cube(&random, 5), vec3_all(4));
            const int winding = winding_at(&scribble, point);
            assert_int_equal(covering_triangles(&mesh, point),
                             (rule == FILL_NONZERO ? winding : winding % 2) != 0);
        }
        mesh_free(&mesh);
        outline_free(&scribble);
    }
}

TEST(extrusions_have_holes_twist_and_taper) {
    expect_near(
        swept_volume(FINE,
                     "{'type': 'extrude', 'profile': {'type': 'rectangle', 'size': 4}, 'holes': ["
                     "'circle', [[1, 1], [1.5, 1], [1, 1.5]], {'type': 'rectangle', 'center': [-2, 0]}]}"),
        16 - PI / 4 - 0.125 - 0.5, 1e-3);
    expect_near(swept_volume(2e-3, "{'type': 'extrude', 'profile': " ELL ", 'twist': -100, 'height': 2}"), 6,
                0.01);
    expect_near(swept_volume(FINE, "{'type': 'extrude', 'profile': " ELL ", 'taper': 0}"), 1, 1e-6);
    expect_near(swept_volume(2e-3, "{'type': 'extrude', 'profile': 'rectangle', 'taper': [0, 1]}"), 0.5,
                1e-6);
    // A quarter turn about +Y takes +X to -Z.
    expect_near(swept_bounds("{'type': 'extrude', 'profile': [[2, 0], [3, 0], [2, 0.1]], 'twist': 90}").min.z,
                -3, 1e-6);
}

TEST(bevels_take_off_their_volume) {
    const double r = 0.1;
    expect_near(
        swept_volume(FINE, "{'type': 'extrude', 'profile': 'rectangle', 'bevel': 0.1, 'bevel_segments': 1}"),
        1 - 4 * r * r + 8 * r * r * r / 3, 1e-6);
    expect_near(swept_volume(FINE, "{'type': 'extrude', 'profile': 'circle', 'bevel': 0.1}"),
                PI / 4 - 4 * PI * r * r * (0.5 * (1 - PI / 4) - r * (5.0 / 6 - PI / 4)), 1e-3);
    // Corners that are rounded more tightly than the bevel do not narrow it.
    Mesh mesh = swept_mesh(
        FINE, "{'type': 'extrude', 'bevel': 0.2, 'profile': {'type': 'rectangle', 'corner_radius': 0.05}}");
    swept_expect_solid(&mesh);
    double face = 0;
    for (size_t i = 0; i < mesh.vertex_count; i++)
        face = mesh.positions[i].y == 0.5 ? scalar_max(face, mesh.positions[i].x) : face;
    expect_near(face, 0.3, 1e-6);
    mesh_free(&mesh);
    // A wall far thinner than the bevel keeps its shape.
    expect_between(swept_volume(1e-3, "{'type': 'extrude', 'bevel': 0.3, 'profile': 'circle',"
                                      " 'holes': [{'type': 'circle', 'radius': 0.48}]}") /
                       (PI * (0.25 - 0.48 * 0.48)),
                   0.99, 0.999);
}

TEST(lathes_obey_pappus) {
    const char *ring = "{'type': 'circle', 'radius': 0.25, 'center': [1, 3]}";
    expect_near(swept_volume(FINE, "{'type': 'lathe', 'profile': %s}", ring), PI * PI / 8, 2e-3);
    expect_near(swept_volume(FINE, "{'type': 'lathe', 'profile': %s, 'angle': 100}", ring), PI * PI / 8 / 3.6,
                1e-3);
    expect_near(swept_volume(FINE, "{'type': 'lathe', 'profile': " ELL ", 'angle': 270}"), 1.5 * PI * 2.5,
                3e-3);
    expect_near(swept_volume(FINE, "{'type': 'lathe', 'profile': [[0, 1], [1, 0], [0, 0]]}"), PI / 3, 1e-3);
    expect_near(swept_volume(FINE, "{'type': 'lathe', 'profile': [[1, -1], [0, 0], [1, 1]]}"), 2 * PI / 3,
                1e-3);
    expect_near(swept_volume(FINE, "{'type': 'lathe', 'profile': [[1, 0], [2, 0], [2, 1], [1, 1], [1, 0]]}"),
                3 * PI, 3e-3);
    expect_near(swept_volume(FINE, "{'type': 'lathe', 'profile': [[1, 0], [2, 0], [2, 1], [1, 1]]}"), 3 * PI,
                3e-3);
    expect_near(swept_volume(FINE, "{'type': 'lathe', 'profile': [[1, 0], [1.5, 1], [2, 0]]}"), 1.5 * PI,
                3e-3);
    expect_near(swept_volume(FINE, "{'type': 'lathe', 'profile': [[1, 0], [2, 1], [1, 2]]}"), 14 * PI / 3,
                6e-3);
    expect_vec3(swept_bounds("{'type': 'lathe', 'profile': [[1, 0], [1, 1]], 'angle': 90}").min, 0,
                (Vec3){0, 0, -1});
}

TEST(a_lathe_without_caps_is_a_shell_that_faces_outward) {
    for (int top = 0; top < 2; top++) {
        Mesh mesh = swept_mesh(INFINITY, "{'type': 'lathe', 'profile': [[1, %d], [1, %d]], 'caps': false}",
                               top, !top);
        assert_int_equal(topology_open_edges(&mesh), 128);
        expect_near(mesh_area(&mesh), 128 * scalar_sin(PI / 64), 1e-5);
        for (size_t i = 0; i < mesh.vertex_count; i++)
            expect_vec3(vec3_from_float(mesh.normals[i]), 1e-6,
                        (Vec3){mesh.positions[i].x, 0, mesh.positions[i].z});
        mesh_free(&mesh);
    }
}

TEST(a_level_line_without_caps_turns_into_a_disk_or_a_ring) {
    static const char *const LINES[] = {"[0, 1], [2, 1]", "[2, 1], [0, 1]", "[0, 1], [1, 1], [2, 1]",
                                        "[1, 1], [2, 1]"};
    for (size_t i = 0; i < COUNT_OF(LINES); i++) {
        Mesh mesh = swept_mesh(INFINITY, "{'type': 'lathe', 'profile': [%s], 'caps': false}", LINES[i]);
        expect_near(mesh_area(&mesh), (i < 3 ? 4 : 3) * 32 * scalar_sin(PI / 32), 1e-5);
        mesh_free(&mesh);
    }
}

#define STRAIGHT "'path': [[0, 0, 0], [0, 0, 2]]"
#define HOOP                                                                                                 \
    "'path': {'type': 'nurbs', 'degree': 2, 'closed': true, 'knots': [0, 1, 1, 2, 2, 3, 3, 4, 4], "          \
    "'points': "                                                                                             \
    "[[1, 0, 1], [0, 0, 1], [-1, 0, 1], [-1, 0, 0], [-1, 0, -1], [0, 0, -1], [1, 0, -1], [1, 0, 0]], "       \
    "'weights': [0.70710678, 1, 0.70710678, 1, 0.70710678, 1, 0.70710678, 1]}"
#define SKEW "[[0, 0, 0], [2, 0, 0], [2, 2, 0], [2, 2, 2], [0, 0, 2]]"

TEST(sweeps_have_their_area_times_their_length) {
    const char *bar = "'type': 'sweep', 'profile': {'type': 'rectangle', 'size': [0.4, 0.2]}";
    expect_near(swept_volume(FINE, "{%s, 'path': " SKEW "}", bar), 0.08 * (6 + sqrt(8)), 1e-6);
    expect_near(swept_volume(1e-3, "{%s, 'path': " SKEW ", 'twist': 300}", bar), 0.08 * (6 + sqrt(8)), 2e-3);
    expect_near(
        swept_volume(1e-3, "{%s, 'path': {'type': 'polyline', 'closed': true, 'points': " SKEW "}}", bar),
        0.08 * (8 + sqrt(8)), 2e-3);
    expect_near(swept_volume(FINE, "{%s, " HOOP "}", bar), 0.16 * PI, 2e-4);
    expect_near(swept_volume(1e-3, "{%s, " HOOP ", 'twist': 180}", bar), 0.16 * PI, 2e-3);
    expect_near(swept_volume(FINE, "{%s, " STRAIGHT ", 'holes': [{'type': 'rectangle', 'size': 0.1}]}", bar),
                0.14, 1e-6);
    expect_vec3(swept_bounds("{%s, " STRAIGHT "}", bar).max, 1e-7, (Vec3){0.2, 0.1, 2});
    expect_vec3(swept_bounds("{%s, " STRAIGHT ", 'up': [1, 0, 0]}", bar).max, 1e-7, (Vec3){0.1, 0.2, 2});
}

// Round a helix, a frame that turns least falls behind the Frenet frame by the integral of the torsion.
TEST(frames_minimise_rotation) {
    Text points = {0}, knots = {0};
    for (int i = 0; i < 55; i++)
        text_printf(&knots, "%d,", i);
    for (int i = -1; i <= 49; i++)
        text_printf(&points, "[%.17g, %.17g, %.17g],", scalar_cos(PI * i / 24), scalar_sin(PI * i / 24),
                    PI * i / 24);
    Mesh mesh = swept_mesh(
        INFINITY,
        "{'type': 'sweep', 'profile': [[0, 0.1], [0, 0], [0.01, 0]], 'up': [1, 0, 0], 'caps': false,"
        " 'path': {'type': 'bspline', 'points': [%s], 'knots': [%s]}}",
        points.bytes, knots.bytes);
    const Float3 *last_row = mesh.positions + mesh.vertex_count - 6;
    expect_near((last_row[0].x - last_row[1].x) / 0.1, scalar_cos(2 * PI / sqrt(2)), 0.01);
    mesh_free(&mesh);
    text_free(&points);
    text_free(&knots);
}

TEST(sections_change_size_and_shape) {
    const char *square = "'type': 'sweep', 'profile': 'rectangle', " STRAIGHT;
    expect_near(swept_volume(FINE, "{%s, 'taper': 0}", square), 2.0 / 3, 1e-6);
    expect_near(swept_volume(1e-3, "{%s, 'smooth': false, 'sections': [{'at': 0.25, 'scale': 2}]}", square),
                0.5 * 7 / 3 + 6, 1e-5);
    expect_near(
        swept_volume(1e-3, "{%s, 'sections': [{'at': 1, 'profile': {'type': 'rectangle', 'size': [3, 1]}}]}",
                     square),
        4, 1e-4);
    Mesh mesh = swept_mesh(1e-3, "{%s, 'sections': [{'at': 1, 'profile': 'circle'}]}", square);
    swept_expect_solid(&mesh);
    expect_between(mesh_volume(&mesh), 1.7, 1.85);
    for (size_t i = 0; i < mesh.vertex_count; i++) {
        const Vec3 p = vec3_abs(vec3_from_float(mesh.positions[i]));
        if (p.z == 0 || p.z == 2)
            expect_near(p.z == 0 ? scalar_max(p.x, p.y) : sqrt(p.x * p.x + p.y * p.y), 0.5, 1e-3);
    }
    mesh_free(&mesh);
    expect_between(swept_volume(1e-3,
                                "{'type': 'sweep', " HOOP ", 'sections': [{'at': 0.5, 'scale': 2, 'profile':"
                                " {'type': 'star', 'radius': 0.1}}]}"),
                   0.19, 0.4);
}

TEST(sizes_of_zero_give_nothing) {
    static const char *const OBJECTS[] = {
        "{'type': 'extrude', 'height': 0}",
        "{'type': 'extrude', 'profile': {'type': 'circle', 'radius': 0}, 'holes': ['star']}",
        "{'type': 'extrude', 'profile': {'type': 'svg', 'size': 0}}",
        "{'type': 'extrude', 'profile': [[0, 0], [1, 1], [2, 2]]}",
        "{'type': 'lathe', 'angle': 0}",
        "{'type': 'lathe', 'profile': [[0, 0], [0, 1]]}",
        "{'type': 'sweep', 'profile': {'type': 'rectangle', 'size': 0}}",
        "{'type': 'sweep', 'path': [[1, 1, 1], [1, 1, 1]]}",
        "{'type': 'sweep', 'sections': [{'at': 0, 'scale': 0}]}",
    };
    for (size_t i = 0; i < COUNT_OF(OBJECTS); i++)
        assert_true(bounds_is_empty(swept_bounds("%s", OBJECTS[i])));
}

TEST(a_plain_list_can_be_animated) {
    Studio *studio =
        studio_open("{'timeline': {'duration': 2}, 'objects': [{'name': 'it', 'type': 'extrude', 'profile':"
                    " [[0, 0], [1, 0], [0, {'keys': [{'t': 0, 'value': 1}, {'t': 1, 'value': 3}]}]]}]}");
    studio_set_frame(studio, 12);
    expect_near(mesh_volume(&studio_geometry(studio, "it")->mesh), 1, 1e-6);
    studio_close(studio);
}

TEST(mistakes_are_found_at_their_keys) {
    static const char *const CASES[][2] = {
        {"{'type': 'extrude', 'profile': [[0, 0], [2, 2], [2, 0], [0, 2]]}",
         "].profile: the profile crosses itself near [1, 1]"},
        {"{'type': 'extrude', 'holes': ['star', [[0, 0], [1, 1], [2, 2], [2, 0], [1, 1], [0, 2]]]}",
         "holes[1]: the profile crosses itself near [1, 1]"},
        {"{'type': 'extrude', 'profile': [[0, 0], [2, 2]]}", "profile: 2 points enclose nothing"},
        {"{'type': 'extrude', 'profile': [[0, 0], [2, 2, 1], [1, 0]]}", "profile[1]: expected a list of 2"},
        {"{'type': 'extrude', 'profile': 3}", "profile: expected a list in [...] or a {...} block"},
        {"{'type': 'extrude', 'profile': {'type': 'svg', 'd': 'M0 0L1 x'}}",
         "profile.d: expected a number at character 8"},
        {"{'type': 'extrude', 'profile': {'type': 'svg', 'd': 'M0 0A1 1 0 2'}}",
         "profile.d: expected an arc's flag"},
        {"{'type': 'extrude', 'profile': {'type': 'svg', 'd': 'M0 0H1V1Z 4'}}",
         "profile.d: expected a command"},
        {"{'type': 'lathe', 'profile': 'circle'}", "profile: the profile passes the axis"},
        {"{'type': 'lathe', 'segments': 2}", "segments: each step must be less than half a turn"},
        {"{'type': 'sweep', 'path': {'type': 'bezier', 'degree': 2}}",
         "path: there are 4 points, but an open curve of degree 2 takes 3, 5, 7"},
        {"{'type': 'sweep', 'path': {'type': 'bspline', 'knots': [0, 1]}}",
         "path.knots: there are 2 knots, but 4 points of degree 3 need 8"},
        {"{'type': 'sweep', 'path': {'type': 'bspline', 'degree': 1, 'knots': [0, 0, 2, 1, 3, 3]}}",
         "path.knots[3]: is 1, after 2"},
        {"{'type': 'sweep', 'path': {'type': 'bspline', 'degree': 1, 'knots': [0, 0, 1, 1, 3, 3]}}",
         "path.knots[3]: repeating a knot"},
        {"{'type': 'sweep', 'path': {'type': 'nurbs', 'weights': [1]}}",
         "path.weights: there are 1 for 4 points"},
        {"{'type': 'sweep', 'path': [[0, 0, 0], [1, 0, 0], [0.5, 0, 0]]}",
         "path: the path doubles back at [1, 0, 0]"},
        {"{'type': 'sweep', 'profile': 'star', " HOOP ", 'twist': 90}",
         "twist: the ends of a closed path would not meet"},
        {"{'type': 'sweep', " HOOP ", 'taper': 2}", "taper: a closed path"},
        {"{'type': 'sweep', 'sections': [{'at': 0.5}, {'at': 0.2}]}", "sections[1].at: is 0.2, after 0.5"},
        {"{'type': 'lathe', 'segments': 4096, 'profile': {'type': 'circle', 'center': [1, 0], 'segments': "
         "4096}}",
         "more than the limit of 4000000 vertices"},
    };
    for (size_t i = 0; i < COUNT_OF(CASES); i++)
        expect_contains(swept_mistakes(CASES[i][0]), CASES[i][1]);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(profiles_have_their_areas),
        cmocka_unit_test(detail_follows_the_tolerance_unless_fixed),
        cmocka_unit_test(svg_commands_draw_their_shapes),
        cmocka_unit_test(svg_reads_upright),
        cmocka_unit_test(scribbles_are_covered_once_where_their_winding_says),
        cmocka_unit_test(extrusions_have_holes_twist_and_taper),
        cmocka_unit_test(bevels_take_off_their_volume),
        cmocka_unit_test(lathes_obey_pappus),
        cmocka_unit_test(a_lathe_without_caps_is_a_shell_that_faces_outward),
        cmocka_unit_test(a_level_line_without_caps_turns_into_a_disk_or_a_ring),
        cmocka_unit_test(sweeps_have_their_area_times_their_length),
        cmocka_unit_test(frames_minimise_rotation),
        cmocka_unit_test(sections_change_size_and_shape),
        cmocka_unit_test(sizes_of_zero_give_nothing),
        cmocka_unit_test(a_plain_list_can_be_animated),
        cmocka_unit_test(mistakes_are_found_at_their_keys),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
