// CSG and solid views, against point membership.
#include "base/text.h"
#include "geom/exact/as_solid.h"
#include "geom/exact/csg.h"
#include "geom/tessellate.h"
#include "math/random.h"
#include "support/crossings.h"
#include "support/expect.h"
#include "support/studio.h"
#include "support/topology.h"

#define OCTAHEDRON_POINTS "'vertices': [[1,0,0], [-1,0,0], [0,1,0], [0,-1,0], [0,0,1], [0,0,-1]]"
#define OCTAHEDRON_WITH(first_face)                                                                          \
    "'mesh', " OCTAHEDRON_POINTS ", 'faces': [" first_face                                                   \
    " [2,1,4], [1,3,4], [3,0,4], [2,0,5], [1,2,5], [3,1,5], [0,3,5]]"
#define OCTAHEDRON OCTAHEDRON_WITH("[0,2,4],")

static Studio *open_object(const char *keys) {
    return studio_open("{'objects': [{'name': 'it', 'type': %s}]}", keys);
}

static const Solid *solid_in(const Studio *studio) {
    assert_int_equal(studio_geometry(studio, "it")->kind, GEOMETRY_SOLID);
    return &studio_geometry(studio, "it")->solid;
}

typedef enum { UNION, INTERSECTION, DIFFERENCE, GROUP, BALL, BOX, ROD, RING, DIAMOND, PLANE, KINDS } Kind;

static const char *const KEYS[] = {"'union'",
                                   "'intersection'",
                                   "'difference'",
                                   "'group'",
                                   "'sphere'",
                                   "'box', 'size': 1.4",
                                   "'cylinder', 'height': 1.4",
                                   "'torus', 'minor_radius': 0.5",
                                   (OCTAHEDRON),
                                   "'plane'"};

typedef struct Tree {
    Kind kind;
    Affine local_from_parent;
    int count;
    const struct Tree *children[4];
} Tree;

static bool tree_holds(const void *context, Vec3 point) {
    const Tree *tree = context;
    const Vec3 p = affine_point(&tree->local_from_parent, point), size = vec3_abs(p);
    int inside = 0;
    for (int i = 0; i < tree->count; i++)
        inside |= tree_holds(tree->children[i], p) << i;
    const double r = sqrt(p.x * p.x + p.z * p.z);
    const bool by_kind[] = {inside != 0,
                            inside == (1 << tree->count) - 1,
                            inside == 1,
                            inside != 0,
                            vec3_length(p) < 1,
                            vec3_largest(size) < 0.7,
                            r < 1 && size.y < 0.7,
                            (r - 1) * (r - 1) + p.y * p.y < 0.25,
                            size.x + size.y + size.z < 1,
                            p.y < 0};
    return by_kind[tree->kind];
}

static void print_vec3(Text *json, const char *key, Vec3 value) {
    text_printf(json, ", '%s': [%.17g, %.17g, %.17g]", key, value.x, value.y, value.z);
}

// On a lattice, faces coincide all over. The step is not a float, and the whole tree is turned.
static void place_on_lattice(Random *random, int depth, Vec3 *position, Vec3 *rotation, Vec3 *scale) {
    const Vec3 cell = random_in_cube(random, 1.5), turns = random_in_cube(random, 2.5);
    *position = vec3_scale((Vec3){round(cell.x), round(cell.y), round(cell.z)}, 0.7);
    *rotation = depth ? vec3_scale((Vec3){round(turns.x), round(turns.y), round(turns.z)}, 90)
                      : vec3_scale(turns, 70);
    *scale = (Vec3){1, random_below(random, 2) ? 1 : -1, 1};
}

static const Tree *grow_tree(Random *random, bool lattice, int depth, Arena *arena, Text *json) {
    Tree *tree = arena_alloc(arena, 1, sizeof *tree);
    tree->kind = depth == 0                             ? random_below(random, GROUP)
                 : depth < 3 && random_below(random, 2) ? random_below(random, BALL)
                                                        : BALL + random_below(random, KINDS - BALL);
    tree->local_from_parent = affine_identity();
    text_printf(json, "%s", KEYS[tree->kind]);
    if (depth) {
        Vec3 position = random_in_cube(random, 0.5), rotation = random_in_cube(random, 180);
        Vec3 scale = vec3_add(vec3_all(1), random_in_cube(random, 0.4));
        scale.y *= random_below(random, 2) ? 1 : -1;
        if (lattice)
            place_on_lattice(random, depth - 1, &position, &rotation, &scale);
        const Affine placed = affine_place(position, rotation, scale, vec3_all(0));
        assert_true(affine_invert(&placed, &tree->local_from_parent));
        print_vec3(json, "position", position);
        print_vec3(json, "rotation", rotation);
        print_vec3(json, "scale", scale);
    }
    tree->count = lattice && !depth ? 1 : tree->kind < BALL ? 1 + (int)random_below(random, 4) : 0;
    for (int i = 0; i < tree->count; i++) {
        text_printf(json, "%s{'type': ", i ? ", " : ", 'children': [");
        tree->children[i] = grow_tree(random, lattice, depth + 1, arena, json);
        text_printf(json, "}%s", i + 1 < tree->count ? "" : "]");
    }
    return tree;
}

TEST(random_trees_agree_with_point_membership) {
    enum { ROUNDS = 200 };
    Random random = {1};
    size_t total = 0;
    for (int round = 0; round < ROUNDS; round++) {
        Arena arena = {0};
        Text json = {0};
        const Tree *tree = grow_tree(&random, round % 2, 0, &arena, &json);
        Studio *studio = open_object(text_string(&json));
        Solid view;
        Error error;
        assert_true(geometry_as_solid(studio_geometry(studio, "it"), &view, &error));
        for (int i = 0; i < 60; i++) {
            const Line line = {random_in_cube(&random, 1.5), random_direction(&random)};
            total += crossings_match(&view, &line, -4, 4, 1e-4, tree_holds, tree);
            Crossing crossings[CROSSINGS_ROOM];
            for (size_t k = 1, count = crossings_along(&view, &line, crossings); k < count; k++)
                assert_true(crossings[k].t - crossings[k - 1].t > 1e-7); // no skin
            assert_int_equal(solid_contains(&view, line.origin), tree_holds(tree, line.origin));
        }
        Random probes = {(uint64_t)round};
        for (int i = 0; i < 1000; i++) {
            const Vec3 point = random_in_cube(&probes, 2.5);
            if (tree_holds(tree, point))
                expect_vec3(vec3_min(vec3_max(point, view.bounds.min), view.bounds.max), 0, point);
        }
        view.type->release(view.data);
        studio_close(studio);
        text_free(&json);
        arena_free(&arena);
    }
    assert_true(total > 5000);
}

// Two objects must have the same crossings, also for lines at a low angle to the planes y = constant.
static void expect_same(const char *flush, const char *plain) {
    static const char FORMAT[] = "{'objects': [{'name': 'it', 'type': 'union', 'children': [{'rotation': "
                                 "[20, 35, 10], 'type': %s}]}]}";
    const Affine turned = affine_place(vec3_all(0), (Vec3){20, 35, 10}, vec3_all(1), vec3_all(0));
    Studio *a = studio_open(FORMAT, flush), *b = studio_open(FORMAT, plain);
    Random random = {2};
    for (int i = 0; i < 2000; i++) {
        Vec3 through = random_in_cube(&random, 0.35), direction = random_direction(&random);
        if (i % 2)
            through.y = 0.35, direction.y = 0.003;
        const Line line = {affine_point(&turned, vec3_add_scaled(through, direction, -5)),
                           affine_vector(&turned, direction)};
        Crossing got[CROSSINGS_ROOM], wanted[CROSSINGS_ROOM];
        size_t count = crossings_along(solid_in(a), &line, got);
        assert_int_equal(count, crossings_along(solid_in(b), &line, wanted));
        for (size_t k = 0; k < count; k++)
            expect_near(got[k].t, wanted[k].t, 1e-4);
    }
    studio_close(a);
    studio_close(b);
}

TEST(flush_faces_leave_no_skin_or_wall) {
    // A box's float vertices fall just short of 0.35.
    expect_same("'difference', 'children': [{'type': 'cylinder', 'height': 0.7}, {'type': 'box', 'size': "
                "[0.5, 0.7, 0.5]}]",
                "'difference', 'children': [{'type': 'cylinder', 'height': 0.7}, {'type': 'box', 'size': "
                "[0.5, 3, 0.5]}]");
    expect_same("'union', 'children': [{'type': 'box', 'size': [2, 0.7, 2]}, {'type': 'box', 'size': [0.7, "
                "2, 2], 'rotation': [0, 0, 90], 'position': [0, 0.7, 0]}]",
                "'group', 'children': [{'type': 'box', 'size': [2, 1.4, 2], 'position': [0, 0.35, 0]}]");
    expect_same("'difference', 'children': [{'type': 'sphere'}, {'type': 'difference', 'children': [{'type': "
                "'ellipsoid', 'radii': 1, 'rotation': [1, 2, 3]}, {'type': 'box'}]}]",
                "'box'");
}

TEST(a_thin_wall_is_not_taken_for_a_skin) {
    Studio *studio =
        open_object("'difference', 'children': [{'type': 'box'}, {'type': 'box', 'size': 0.99999}]");
    Crossing crossings[CROSSINGS_ROOM];
    assert_int_equal(crossings_along(solid_in(studio), &(Line){{0, 0, 0}, {1, 0.3, 0.2}}, crossings), 4);
    expect_near(crossings[1].t - crossings[0].t, 5e-6, 1e-7);
    studio_close(studio);
}

TEST(each_face_keeps_its_piece_and_the_later_of_two_shows) {
    Studio *studio = open_object(
        "'difference', 'children': [{'type': 'union', 'children': [{'type': 'box', 'size': [2, 0.7, 2]},"
        "{'name': 'inlay', 'type': 'cylinder', 'radius': 0.5, 'height': 0.7}]}, {'name': 'bite', 'type': "
        "'sphere', 'radius': 0.6, 'position': [0, -0.6, 0]}]");
    Random random = {3};
    for (int i = 0; i < 50; i++) {
        const Line line = {random_in_cube(&random, 0.1),
                           vec3_add((Vec3){0, -1, 0}, random_in_cube(&random, 0.2))};
        Crossing crossings[CROSSINGS_ROOM];
        assert_int_equal(crossings_along(solid_in(studio), &line, crossings), 2);
        for (int k = 0; k < 2; k++)
            assert_int_equal(crossings_describe(solid_in(studio), &line, &crossings[k]).piece,
                             studio_node(studio, k ? "bite" : "inlay") - studio_node(studio, "it"));
    }
    studio_close(studio);
}

static Geometry combine(CsgOperation operation, const Operand *operands, size_t count) {
    Geometry result = {0};
    Complaint complaint;
    const ShapeInput input = {
        .operands = operands, .operand_count = count, .child_count = (size_t)operands[count - 1].child + 1};
    assert_true(csg_build(operation, &input, &result, &complaint));
    return result;
}

TEST(any_number_of_crossings_and_ties_work_through_deep_nesting) {
    enum { BALLS = 100, COPIES = 40, LEVELS = 30 };
    const Geometry ball = {.kind = GEOMETRY_SPHERE, .radius = 0.25};
    Operand operands[BALLS + COPIES];
    for (int i = 0; i < BALLS + COPIES; i++)
        operands[i] = (Operand){&ball, affine_translation((Vec3){i < BALLS ? i : 50, 0, 0}), i};
    Geometry levels[LEVELS + 1] = {combine(CSG_UNION, operands, BALLS + COPIES)};
    for (int i = 0; i < LEVELS; i++)
        levels[i + 1] = combine(
            CSG_DIFFERENCE,
            (Operand[]){{&levels[i], affine_identity()}, {&ball, affine_translation((Vec3){i, 0, 0}), 1}}, 2);
    Crossing crossings[CROSSINGS_ROOM];
    assert_int_equal(crossings_along(&levels[LEVELS].solid, &(Line){{0, 0.15, 0}, {1, 0, 0}}, crossings),
                     2 * (BALLS - LEVELS));
    for (int i = 0; i < 2 * (BALLS - LEVELS); i++)
        expect_near(crossings[i].t, LEVELS + floor(i / 2.0) + (i % 2 ? 0.2 : -0.2), 1e-9);
    for (int i = 0; i <= LEVELS; i++)
        geometry_free(&levels[i]);
}

TEST(nesting_has_limits) {
    const Geometry ball = {.kind = GEOMETRY_SPHERE, .radius = 1};
    for (size_t width = 1; width <= 2; width++) {
        Geometry levels[CSG_MAX_DEPTH + 2] = {ball};
        Complaint complaint;
        int depth = 0;
        // As cutters they cost nothing to bound.
        while (csg_build(CSG_DIFFERENCE,
                         &(ShapeInput){.operands = (Operand[]){{&ball, affine_identity()},
                                                               {&levels[depth], affine_identity(), 1},
                                                               {&levels[depth], affine_identity(), 2}},
                                       .operand_count = 1 + width,
                                       .child_count = 3},
                         &levels[depth + 1], &complaint))
            assert_true(++depth <= CSG_MAX_DEPTH);
        expect_contains(complaint.error.message, width == 1 ? "limit of 64" : "limit of 4000000");
        while (depth)
            geometry_free(&levels[depth--]);
    }
}

TEST(an_endless_result_has_an_inside_and_a_mesh) {
    Studio *studio = open_object("'difference', 'children': [{'type': 'plane'}, {'type': 'sphere'}]");
    Crossing crossings[CROSSINGS_ROOM];
    assert_int_equal(crossings_along(solid_in(studio), &(Line){{0, -0.6, 0}, {1, 0, 0}}, crossings), 2);
    assert_true(!crossings[0].entering && solid_contains(solid_in(studio), (Vec3){1e6, -1, 0}));
    expect_near(crossings[0].t, -0.8, 1e-12);
    Mesh mesh = geometry_tessellate(studio_geometry(studio, "it"), INFINITY);
    assert_true(topology_closed_volume(&mesh) > 200);
    mesh_free(&mesh);
    studio_close(studio);
}

static Bounds bounds_of(const char *keys) {
    Studio *studio = open_object(keys);
    const Affine identity = affine_identity();
    const Bounds bounds = geometry_bounds(studio_geometry(studio, "it"), &identity);
    studio_close(studio);
    return bounds;
}

#define LESS(body) "'difference', 'children': [{'type': " body "}, {'type': "
#define WITHIN(body) "'intersection', 'children': [{'type': " body "}, {'type': "
#define WALL(degrees, x, z)                                                                                  \
    ", {'type': 'plane', 'rotation': [90, " #degrees ", 0], 'position': [" #x ", 0, " #z "]}"

TEST(bounds_hold_the_result_closely) {
    static const struct {
        const char *keys;
        Bounds exact;
        double within;
    } CASES[] = {
        {LESS("'sphere'") "'plane'}]", {{-1, 0, -1}, {1, 1, 1}}, 1e-5},
        {LESS("'sphere'") "'box', 'size': 2, 'position': [1, 0, 0]}]", {{-1, -1, -1}, {0, 1, 1}}, 1e-5},
        {LESS("'sphere'") "'plane', 'position': [0, 0.8, 0]}]", {{-0.6, 0.8, -0.6}, {0.6, 1, 0.6}}, 0.04},
        // Flush on five sides, where floats fall short.
        {LESS("'cylinder', 'radius': 0.35, 'height': 0.7") "'box', 'size': [0.7, 0.35, 0.7], 'position': [0, "
                                                           "0.175, 0]}]",
         {{-0.35, -0.35, -0.35}, {0.35, 0, 0.35}},
         1e-5},
        {LESS("'box'") "'box', 'position': [0.75, 0, 0]}, {'type': 'cylinder', 'position': [0, 1.1, 0]}]",
         {{-0.5, -0.5, -0.5}, {0.25, 0.1, 0.5}},
         1e-5},
        {LESS("'box', 'size': [6, 0.6, 0.8]") "'sphere', 'radius': 1.3, 'position': [3, 0, 0]}]",
         {{-3, -0.3, -0.4}, {1.8, 0.3, 0.4}},
         2e-5},
        {LESS("'group', 'children': [{'type': 'box'}, {'type': 'sphere', 'position': [3, 0, 0]}]") "'box', "
                                                                                                   "'size': "
                                                                                                   "4, "
                                                                                                   "'position"
                                                                                                   "': [5, "
                                                                                                   "0, 0]}]",
         {{-0.5, -1, -1}, {3, 1, 1}},
         1e-5},
        // A ring's hull holds the box, but the ring takes nothing from it.
        {LESS("'box', 'size': 0.2") "'torus'}]", {{-0.1, -0.1, -0.1}, {0.1, 0.1, 0.1}}, 1e-5},
        {WITHIN("'sphere', 'position': [0.8, 0, 0]") "'sphere', 'position': [-0.8, 0, 0]}]",
         {{-0.2, -0.6, -0.6}, {0.2, 0.6, 0.6}},
         0.04},
        {WITHIN("'box', 'size': [20, 1, 1], 'rotation': [0, 45, 0]") "'box', 'size': [20, 2, 1], 'rotation': "
                                                                     "[0, -45, 0]}]",
         {{-0.7071067, -0.5, -0.7071067}, {0.7071067, 0.5, 0.7071067}},
         1e-5},
        {WITHIN("'plane', 'position': [0, 2, 0]") "'plane', 'rotation': [180, 0, 0]}" WALL(45, 1, 0)
             WALL(135, 1, 0) WALL(-90, 0, 0) "]",
         {{0, 0, -1}, {1, 2, 1}},
         1e-5},
    };
    for (size_t i = 0; i < COUNT_OF(CASES); i++) {
        const Bounds bounds = bounds_of(CASES[i].keys);
        for (int axis = 0; axis < 3; axis++) {
            expect_between(vec3_axis(CASES[i].exact.min, axis) - vec3_axis(bounds.min, axis), -1e-7,
                           CASES[i].within);
            expect_between(vec3_axis(bounds.max, axis) - vec3_axis(CASES[i].exact.max, axis), -1e-7,
                           CASES[i].within);
        }
    }
    assert_true(bounds_is_empty(bounds_of(LESS("'sphere'") "'box', 'size': 3}]")));
}

// Planes have no size, so the margin round their bounds has nothing to grow from.
TEST(planes_are_seen_from_the_origin) {
    static const char *const FLOORS[] = {
        "'union', 'children': [{'type': 'plane', 'position': [0, -2, 0]}]",
        WITHIN("'plane', 'position': [0, -2, 0]") "'plane', 'position': [0, -1, 0]}]",
        LESS("'plane', 'position': [0, -2, 0]") "'plane', 'position': [0, -900, 0]}]"};
    Random random = {5};
    for (size_t i = 0; i < COUNT_OF(FLOORS); i++) {
        Studio *studio = open_object(FLOORS[i]);
        const Solid *solid = solid_in(studio);
        for (int k = 0; k < 50; k++) {
            const Line line = {{0, 0, 0}, vec3_add((Vec3){0, -1, 0}, random_in_cube(&random, 0.5))};
            Crossing first;
            assert_int_equal(solid->type->cross(solid->data, &line, 0, INFINITY, &first, 1), 1);
            expect_near(line_at(&line, first.t).y, -2, 1e-12);
        }
        studio_close(studio);
    }
}

TEST(contours_are_closed_and_keep_edges) {
    Studio *studio = open_object("'difference', 'children': [{'type': 'box', 'size': 2, 'rotation': [0, 30, "
                                 "0]}, {'type': 'cylinder', 'radius': 0.6}]");
    Mesh mesh = geometry_tessellate(studio_geometry(studio, "it"), INFINITY);
    expect_near(topology_closed_volume(&mesh), 8 - 0.72 * PI, 0.015);
    expect_near(mesh_area(&mesh), 24 - 0.72 * PI + 2.4 * PI, 0.1);
    mesh_free(&mesh);
    studio_close(studio);
    expect_near(
        studio_volume(
            "{'type': 'difference', 'children': [{'type': 'sphere'}, {'type': 'cylinder', 'radius': 0.6}]}",
            2.2),
        PI * 4.096 / 6, 0.02);
}

static bool in_two_diamonds(const void *context, Vec3 p) {
    return fmin(fabs(p.x), fabs(p.x - *(const double *)context)) + fabs(p.y) + fabs(p.z) < 1;
}

// Many of these lines run through vertices and along edges.
static void expect_diamonds(const Mesh *mesh, double apart) {
    Solid solid;
    Error error;
    assert_true(geometry_as_solid(&(Geometry){.mesh = *mesh}, &solid, &error));
    for (int i = 0; i < 27 * 13; i++) {
        const int k = i / 27;
        const Vec3 origin = {i % 3 - 1, floor(i % 9 / 3.0) - 1, floor(i % 27 / 9.0) - 1};
        const Line line = {vec3_scale(origin, 0.25), {k % 3 - 1, floor(k % 9 / 3.0) - 1, floor(k / 9.0) - 1}};
        assert_true(crossings_match(&solid, &line, -3, 3, 1e-9, in_two_diamonds, &apart) >= 2);
    }
    solid.type->release(solid.data);
}

TEST(meshes_may_be_inside_out_mixed_or_overlapping) {
    Studio *studio = open_object(OCTAHEDRON ", 'smooth': false");
    const Mesh *one = &studio_geometry(studio, "it")->mesh;
    Float3 positions[12];
    Triangle triangles[16];
    for (size_t i = 0; i < 12; i++)
        positions[i] = one->positions[i % 6], positions[i].x += i < 6 ? 0 : 0.625F;
    for (size_t i = 0; i < 48; i++)
        triangles[i / 3].corners[i % 3] = one->triangles[i / 3 % 8].corners[i % 3] + (i < 24 ? 0 : 6);
    const Mesh both = {positions, .vertex_count = 12, .triangles = triangles, .triangle_count = 16};
    expect_diamonds(one, 0);
    expect_diamonds(&both, 0.625);
    for (Triangle *t = triangles; t < triangles + 16; t++)
        *t = (Triangle){{t->corners[0], t->corners[2], t->corners[1]}};
    expect_diamonds(&both, 0.625);
    studio_close(studio);
    studio = open_object(OCTAHEDRON_WITH("[0,4,2],"));
    expect_diamonds(&studio_geometry(studio, "it")->mesh, 0);
    studio_close(studio);
}

TEST(a_mesh_keeps_its_normals_uvs_and_colours) {
    const Geometry ball = {.kind = GEOMETRY_SPHERE, .radius = 1}, ground = {.kind = GEOMETRY_PLANE};
    Geometry meshed = {.mesh = geometry_tessellate(&ball, INFINITY)};
    meshed.mesh.colors = memory_copy(meshed.mesh.positions, meshed.mesh.vertex_count, sizeof(Float3));
    const Affine mirror = affine_place(vec3_all(0), vec3_all(0), (Vec3){-1, 1, 1}, vec3_all(0));
    Geometry crater =
        combine(CSG_DIFFERENCE, (Operand[]){{&ground, affine_identity()}, {&meshed, mirror, 1}}, 2);
    const Line line = {{0, 0, 0}, {0.48, -0.6, 0.64}};
    Crossing crossings[CROSSINGS_ROOM];
    assert_int_equal(crossings_along(&crater.solid, &line, crossings), 1);
    const SurfacePoint point = crossings_describe(&crater.solid, &line, crossings);
    expect_vec3(point.shading_normal, 1e-5, vec3_scale(line.direction, -1));
    expect_vec3(point.color, 0.003, (Vec3){-0.48, -0.6, 0.64});
    expect_near(point.uv.x, 0.5 - atan2(0.48, 0.64) / (2 * PI), 0.001);
    expect_near(point.uv.y, 0.5 - asin(0.6) / PI, 0.001);
    geometry_free(&crater);
    geometry_free(&meshed);
}

static bool in_cloud(const void *context, Vec3 point) {
    const Geometry *cloud = context;
    for (size_t i = 0; i < cloud->mesh.vertex_count; i++)
        if (vec3_distance(point, vec3_from_float(cloud->mesh.positions[i])) < cloud->radii[i])
            return true;
    return false;
}

TEST(points_are_a_union_of_balls) {
    enum { COUNT = 60 };
    Float3 centers[COUNT];
    float radii[COUNT];
    Random random = {4};
    double volume = 0;
    for (int i = 0; i < COUNT; i++) {
        centers[i] = vec3_to_float(random_in_cube(&random, 1));
        radii[i] = (float)random_between(&random, 0.1, 0.4);
        volume += 4 * PI / 3 * pow(radii[i], 3);
    }
    const Geometry cloud = {GEOMETRY_POINTS, {centers, .vertex_count = COUNT}, .radii = radii};
    Solid solid;
    Error error;
    assert_true(geometry_as_solid(&cloud, &solid, &error));
    for (int i = 0; i < 200; i++)
        crossings_match(&solid, &(Line){random_in_cube(&random, 1), random_direction(&random)}, -3, 3, 1e-9,
                        in_cloud, &cloud);
    solid.type->release(solid.data);
    Mesh mesh = geometry_tessellate(&cloud, 0.01);
    expect_between(topology_closed_volume(&mesh) / volume, 0.93, 1);
    mesh_free(&mesh);
}

TEST(an_open_operand_is_named) {
    static const char FORMAT[] =
        "{'objects': [{'type': 'union', 'children': [{'type': 'box'}, {'type': %s}]}]}";
    expect_contains(studio_mistakes(FORMAT, "'disk'"), "objects[0].children[1]: the surface is open");
    expect_contains(studio_mistakes(FORMAT, "'quad'"),
                    "objects[0].children[1]: the mesh is open along the edge");
    expect_contains(studio_mistakes(FORMAT, OCTAHEDRON_WITH("")), "fill its holes");
}

TEST(an_empty_child_is_the_empty_set) {
    static const char *const EMPTY[] = {
        "'union', 'children': []",
        "'intersection', 'children': [{'type': 'box'}, {'type': 'sphere', 'radius': 0}]",
        "'difference', 'children': [{'type': 'cone', 'height': 0}, {'type': 'box'}]"};
    for (size_t i = 0; i < COUNT_OF(EMPTY); i++) {
        Studio *studio = open_object(EMPTY[i]);
        assert_int_equal(studio_geometry(studio, "it")->kind, GEOMETRY_MESH);
        assert_int_equal(studio_geometry(studio, "it")->mesh.triangle_count, 0);
        studio_close(studio);
    }
}

// A ray that met the surface it had just left would darken a white object under a white sky.
TEST(nothing_speckles_at_any_scale) {
    for (int exponent = -6; exponent <= 6; exponent += 6) {
        const double s = pow(10, exponent);
        const Vec3 mean =
            studio_mean("{'image': {'width': 48, 'height': 48}, 'render': {'spp': 2, 'max_bounces': 1}, "
                        "'lights': [{'type': 'environment'}],"
                        " 'camera': {'position': [0, %g, %g], 'look_at': [0, 0, 0], 'fov': 0.12},"
                        " 'objects': [{'type': 'intersection', 'rotation': [10, 20, 30], 'material': "
                        "{'type': 'diffuse', 'color': 1}, 'children': ["
                        "{'type': 'box', 'size': %g}, {'type': 'superellipsoid', 'radii': %g, 'exponents': "
                        "0.8}, {'type': 'cylinder', 'radius': %g, 'height': %g}]}]}",
                        600 * s, 800 * s, 2 * s, 1.2 * s, 1.15 * s, 2 * s);
        expect_near(mean.y, 1, 1e-5);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(nothing_speckles_at_any_scale),
        cmocka_unit_test(random_trees_agree_with_point_membership),
        cmocka_unit_test(flush_faces_leave_no_skin_or_wall),
        cmocka_unit_test(a_thin_wall_is_not_taken_for_a_skin),
        cmocka_unit_test(each_face_keeps_its_piece_and_the_later_of_two_shows),
        cmocka_unit_test(any_number_of_crossings_and_ties_work_through_deep_nesting),
        cmocka_unit_test(nesting_has_limits),
        cmocka_unit_test(an_endless_result_has_an_inside_and_a_mesh),
        cmocka_unit_test(bounds_hold_the_result_closely),
        cmocka_unit_test(planes_are_seen_from_the_origin),
        cmocka_unit_test(contours_are_closed_and_keep_edges),
        cmocka_unit_test(meshes_may_be_inside_out_mixed_or_overlapping),
        cmocka_unit_test(a_mesh_keeps_its_normals_uvs_and_colours),
        cmocka_unit_test(points_are_a_union_of_balls),
        cmocka_unit_test(an_open_operand_is_named),
        cmocka_unit_test(an_empty_child_is_the_empty_set),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
