// The parts of the rigid-body engine, without a scene.
#include "support/expect.h"

#include "geom/exact/revolved.h"
#include "geom/tessellate.h"
#include "math/random.h"
#include "physics/rigid/broad.h"
#include "physics/rigid/footprint.h"
#include "physics/rigid/world.h"

#include <string.h>

static const double STEP = 1.0 / 240;

static Quat random_rotation(Random *random) {
    return quat_from_turn(random_in_cube(random, 4));
}

static PointList random_points(Random *random, int count) {
    PointList points = {0};
    for (int i = 0; i < count; i++)
        ARRAY_PUSH(points, vec3_to_float(vec3_scale(random_direction(random), 0.6)));
    return points;
}

static Convex random_convex(Random *random, ConvexKind kind, Arena *arena) {
    const Quat rotation = random_rotation(random);
    Convex convex = {kind, .frame = rigid_affine(&(RigidPose){random_in_cube(random, 0.6), rotation})};
    convex.half = vec3_add(random_in_cube(random, 0.2), vec3_all(0.4));
    if (kind == CONVEX_BALL || kind == CONVEX_ROD) {
        convex.radius = convex.half.x / 2;
        convex.half = (Vec3){0, kind == CONVEX_ROD ? convex.half.y : 0, 0};
    } else if (kind == CONVEX_CONE) {
        convex.bottom = 1;
        convex.top = random_below(random, 3) / 2.0;
    } else if (kind == CONVEX_HULL) {
        PointList points = random_points(random, 12);
        convex.hull = polytope_build(&points, arena);
        free(points.items);
    } else if (kind == CONVEX_TRIANGLE) {
        for (int k = 0; k < 3; k++)
            convex.corners[k] = random_in_cube(random, 1);
    }
    return convex;
}

static double distance_along(const Convex *a, const Convex *b, Vec3 normal) {
    return vec3_dot(vec3_sub(convex_support(b, rigid_negate(normal)), convex_support(a, normal)), normal) -
           a->radius - b->radius;
}

// Moves b along the normal until it overlaps a little, as bodies do.
static void bring_together(const Convex *a, Convex *b, double gap) {
    for (int k = 0; k < 2; k++) {
        const Gap now = gap_general(a, b, vec3_all(0), INFINITY);
        b->frame.origin = vec3_add_scaled(b->frame.origin, now.normal, (k ? gap : 0.05) - now.distance);
    }
}

TEST(the_general_gap_is_the_best_of_all_directions) {
    Random random = {1};
    Arena arena = {0};
    for (int round = 0; round < 4 * 7 * 6; round++) {
        const Convex a = random_convex(&random, round % 7, &arena);
        Convex b = random_convex(&random, round / 7 % 6, &arena);
        const double wanted = round / 42 % 2 ? 0.1 : -0.003;
        bring_together(&a, &b, wanted);
        const Gap gap = gap_general(&a, &b, vec3_all(0), INFINITY);
        expect_near(gap.distance, distance_along(&a, &b, gap.normal), 1e-12);
        expect_near(gap_between(&a, &b, gap.normal, INFINITY).distance, gap.distance,
                    a.kind == CONVEX_BOX && b.kind == CONVEX_BOX ? 0.1 : 5e-4);
        for (int k = 0; k < 300; k++) {
            const Vec3 other = vec3_normalize(
                vec3_add_scaled(gap.normal, random_direction(&random), scalar_pow(0.5, k % 12 - 2)));
            expect_between(distance_along(&a, &b, other), -10, gap.distance + (wanted > 0 ? 2e-5 : 5e-4));
        }
    }
    arena_free(&arena);
}

TEST(special_cases_agree_with_the_general_gap) {
    static const ConvexKind PAIRS[][2] = {{CONVEX_BALL, CONVEX_BALL},     {CONVEX_BALL, CONVEX_ROD},
                                          {CONVEX_ROD, CONVEX_BALL},      {CONVEX_BALL, CONVEX_BOX},
                                          {CONVEX_BOX, CONVEX_BALL},      {CONVEX_ROD, CONVEX_ROD},
                                          {CONVEX_TRIANGLE, CONVEX_BALL}, {CONVEX_BOX, CONVEX_BOX}};
    Random random = {2};
    for (size_t round = 0; round < 200 * COUNT_OF(PAIRS); round++) {
        const ConvexKind *kinds = PAIRS[round % COUNT_OF(PAIRS)];
        const Convex a = random_convex(&random, kinds[0], NULL);
        Convex b = random_convex(&random, kinds[1], NULL);
        // Boxes that are apart get only a bound.
        bring_together(
            &a, &b,
            random_between(&random, -0.01, kinds[0] == kinds[1] && kinds[0] == CONVEX_BOX ? -1e-3 : 0.05));
        const Gap special = gap_between(&a, &b, vec3_all(0), INFINITY);
        expect_near(special.distance, distance_along(&a, &b, special.normal), 1e-9);
        expect_near(special.distance, gap_general(&a, &b, special.normal, INFINITY).distance, 5e-5);
        expect_between(gap_general(&a, &b, vec3_all(0), INFINITY).distance, special.distance - 0.01,
                       special.distance + 5e-5);
    }
}

TEST(footprints_lie_on_both_pieces_and_hold_the_deepest_point) {
    Random random = {3};
    Arena arena = {0};
    const double slop = 4e-4;
    for (int round = 0; round < 12 * 7 * 6; round++) {
        const Convex a = random_convex(&random, round % 7, &arena);
        Convex b = random_convex(&random, round / 7 % 6, &arena);
        bring_together(&a, &b, -0.002);
        const Gap gap = gap_between(&a, &b, vec3_all(0), INFINITY);
        Footprint footprint;
        footprint_find(&a, &b, &gap, 0.02, slop, &footprint);
        double least = INFINITY;
        for (const Tread *tread = footprint.treads; tread < footprint.treads + footprint.count; tread++) {
            least = scalar_min(least, tread->gap);
            Convex probe = {CONVEX_BALL, .frame = affine_translation(tread->point), .radius = 0.01};
            expect_near(gap_general(&b, &probe, footprint.normal, INFINITY).distance, -0.01, 3 * slop);
            probe.frame.origin = vec3_add_scaled(tread->point, footprint.normal, -tread->gap);
            expect_near(gap_general(&a, &probe, footprint.normal, INFINITY).distance, -0.01, 10 * slop);
        }
        expect_near(least, gap.distance, 2 * slop);
    }
    arena_free(&arena);
}

TEST(climbing_a_hull_finds_its_farthest_point) {
    Random random = {4};
    Arena arena = {0};
    PointList points = random_points(&random, 200);
    for (int i = 0; i < 50; i++) // a flat face, with points inside it
        points.items[i].y = -0.6F;
    const Polytope *hull = polytope_build(&points, &arena);
    for (int k = 0; k < 300; k++) {
        const Vec3 direction = k < 2 ? (Vec3){0, 2 * k - 1, 0} : random_direction(&random);
        double most = 0;
        for (size_t i = 0; i < points.count; i++)
            most = scalar_max(most, vec3_dot(vec3_from_float(points.items[i]), direction));
        expect_near(vec3_dot(hull->vertices[polytope_farthest(hull, direction)], direction), most, 1e-6);
    }
    free(points.items);
    arena_free(&arena);
}

static void expect_inertia(const Convex *convex, double volume, Vec3 center, Vec3 inertia) {
    Moments moments = {0};
    moments_add_convex(&moments, convex);
    Vec3 found;
    expect_vec3(moments_principal(&moments, &found).position, 1e-12, center);
    expect_near(moments.volume, volume, 1e-12);
    expect_vec3(found, 1e-12, inertia);
}

TEST(moments_match_the_tables) {
    const Affine origin = affine_identity();
    expect_inertia(&(Convex){CONVEX_BOX, .frame = origin, .half = {0.5, 1, 1.5}}, 6, vec3_all(0),
                   (Vec3){13.0 / 12, 10.0 / 12, 5.0 / 12});
    expect_inertia(&(Convex){CONVEX_BALL, .frame = origin, .radius = 2}, 32 * PI / 3, vec3_all(0),
                   vec3_all(1.6));
    expect_inertia(&(Convex){CONVEX_ROD, .frame = origin, .radius = 2}, 32 * PI / 3, vec3_all(0),
                   vec3_all(1.6));
    expect_inertia(&(Convex){CONVEX_CONE, .frame = origin, .half = {1, 2, 1}, .bottom = 1, .top = 1}, 4 * PI,
                   vec3_all(0), (Vec3){19.0 / 12, 0.5, 19.0 / 12});
    expect_inertia(&(Convex){CONVEX_CONE, .frame = origin, .half = {1, 2, 1}, .bottom = 1}, 4 * PI / 3,
                   (Vec3){0, -1, 0}, (Vec3){0.75, 0.3, 0.75});
}

TEST(a_turned_mesh_has_the_inertia_of_its_solid) {
    Geometry egg = {GEOMETRY_SOLID, .solid = solid_of_ellipsoid((Vec3){1, 2, 3})};
    Mesh mesh = geometry_tessellate(&egg, INFINITY);
    const RigidPose pose = {{5, 6, 7}, quat_from_degrees((Vec3){20, 30, 40})};
    const Affine frame = rigid_affine(&pose);
    Moments moments = {0};
    moments_add_mesh(&moments, &mesh, &frame);
    Vec3 inertia;
    const RigidPose principal = moments_principal(&moments, &inertia);
    const Affine found = rigid_tensor(principal.rotation, inertia),
                 exact = rigid_tensor(pose.rotation, (Vec3){2.6, 2, 1});
    expect_near(moments.volume, 8 * PI, 0.15);
    expect_vec3(principal.position, 1e-6, pose.position);
    expect_vec3(found.x, 0.01, exact.x);
    expect_vec3(found.y, 0.01, exact.y);
    expect_vec3(found.z, 0.01, exact.z);
    mesh_free(&mesh);
    geometry_free(&egg);
}

TEST(the_broad_phase_misses_no_pair) {
    enum { COUNT = 120 };
    Random random = {5};
    BroadItem items[COUNT];
    for (int i = 0; i < COUNT; i++)
        items[i] = (BroadItem){i % 5 ? PRESENCE_LOOSE : PRESENCE_FIXED,
                               bounds_around(random_in_cube(&random, 3), vec3_all(0.4)), .room = 0.05};
    Broad broad = {0};
    size_t met = 0;
    for (int tick = 0; tick < 30; tick++) {
        for (int i = tick % 3; i < COUNT; i += 3) {
            items[i].move = random_in_cube(&random, 0.2);
            items[i].box = bounds_around(vec3_add(bounds_center(items[i].box), items[i].move), vec3_all(0.4));
        }
        broad_update(&broad, items, COUNT, NULL);
        size_t next = 0;
        for (uint32_t a = 0; a < COUNT; a++)
            for (uint32_t b = a + 1; b < COUNT; b++) {
                const bool listed = next < broad.pairs.count && broad.pairs.items[next] == broad_key(a, b);
                const bool meets = (a % 5 || b % 5) && boxes_meet(&items[a].box, &items[b].box);
                assert_true(listed || !meets);
                next += listed, met += meets;
            }
        assert_int_equal(next, broad.pairs.count); // so they are in order, and none is there twice
    }
    assert_true(met > 1000);
    broad_free(&broad);
}

enum { YARD_SHAPES = CONVEX_HULL + 1 };

typedef struct Yard {
    RigidWorld world;
    RigidShape shapes[YARD_SHAPES], plane;
} Yard;

static void yard_open(Yard *yard) {
    *yard = (Yard){.plane = rigid_shape_of_plane()};
    Random random = {6};
    for (ConvexKind kind = 0; kind < CONVEX_HULL; kind++) {
        Convex convex = random_convex(&random, kind, NULL);
        convex.frame = affine_identity();
        convex.half = kind == CONVEX_BOX ? vec3_all(0.5) : convex.half;
        rigid_shape_add_convex(&yard->shapes[kind], &convex);
    }
    PointList points = random_points(&random, 16);
    assert_true(rigid_shape_add_hull(&yard->shapes[CONVEX_HULL], &points));
    free(points.items);
    for (int kind = 0; kind < YARD_SHAPES; kind++)
        assert_true(rigid_shape_finish(&yard->shapes[kind]));
    ARRAY_PUSH(yard->world.bodies,
               (RigidBody){&yard->plane, {0.5, 0.5, 0, 0.3}, .state.pose = rigid_pose_identity()});
}

static RigidBody *yard_add(Yard *yard, ConvexKind kind, Vec3 position, Quat rotation) {
    ARRAY_PUSH(yard->world.bodies, (RigidBody){&yard->shapes[kind],
                                               {0.5, 0.5, 0, 0.3},
                                               1,
                                               .state.pose = {position, rotation},
                                               .acceleration.y = -9.81});
    return &yard->world.bodies.items[yard->world.bodies.count - 1];
}

static void yard_run(Yard *yard, int first, int end, Pool *pool) {
    for (int tick = first; tick < end; tick++)
        assert_int_equal(rigid_step(&yard->world, &(RigidTick){tick * STEP, STEP, pool}), -1);
}

static void yard_close(Yard *yard) {
    rigid_free(&yard->world);
    rigid_shape_free(&yard->plane);
    for (int kind = 0; kind < YARD_SHAPES; kind++)
        rigid_shape_free(&yard->shapes[kind]);
}

// Two layers that fall into each other, with enough joints for the solver to use several threads.
static void open_crowd(Yard *yard, Isa isa) {
    enum { SIDE = 14 };
    yard_open(yard);
    Random random = {7};
    for (int i = 0; i < 2 * SIDE * SIDE; i++) {
        const int place[] = {i / 2 % SIDE, i % 2, i / 2 / SIDE};
        RigidBody *body = yard_add(yard, random_below(&random, YARD_SHAPES),
                                   (Vec3){1.05 * place[0], 0.5 + place[1], 1.05 * place[2]}, quat_identity());
        body->state.velocity = vec3_add(random_in_cube(&random, 2), (Vec3){0, -6, 0});
        body->state.spin = random_in_cube(&random, 5);
        body->surface.rolling_friction = i % 40 ? 0 : 0.1;
        if (place[1]) {
            RigidJoint cord = {JOINT_DISTANCE,     {i, i + 1}, {rigid_pose_identity(), rigid_pose_identity()},
                               INFINITY,           INFINITY,   INFINITY,
                               rigid_no_controls()};
            cord.controls.low = 0, cord.controls.high = 1;
            ARRAY_PUSH(yard->world.joints, cord);
        }
    }
    rigid_start(&yard->world, STEP, isa);
}

static void expect_same_bits(const RigidWorld *a, const RigidWorld *b) {
    for (size_t i = 0; i < a->bodies.count; i++)
        assert_memory_equal(&a->bodies.items[i].state, &b->bodies.items[i].state,
                            offsetof(RigidState, guided));
    assert_int_equal(a->hits.count, b->hits.count);
    assert_memory_equal(a->hits.items, b->hits.items, a->hits.count * sizeof(RigidHit));
}

TEST(threads_instruction_sets_and_restoring_change_no_bit) {
    enum { SAVED = 8, END = 14 };
    Yard first, other;
    Archive archive = {0};
    open_crowd(&first, cpu_best_isa());
    yard_run(&first, 0, SAVED, NULL);
    rigid_archive(&first.world, &archive);
    yard_run(&first, SAVED, END, NULL);
    assert_true(first.world.hits.count > 5);
    Pool *pool = pool_create(3);
    for (Isa isa = 0; isa <= cpu_best_isa(); isa++) {
        open_crowd(&other, isa);
        archive.restoring = true, archive.position = 0;
        if (isa > 0)
            rigid_archive(&other.world, &archive);
        yard_run(&other, isa > 0 ? SAVED : 0, END, pool);
        expect_same_bits(&first.world, &other.world);
        yard_close(&other);
    }
    pool_destroy(pool);
    free(archive.bytes.items);
    yard_close(&first);
}

TEST(a_pyramid_stands_and_sleeps_until_it_is_struck) {
    enum { ROWS = 6 };
    Yard yard;
    yard_open(&yard);
    for (int row = 0; row < ROWS; row++)
        for (int i = row; i < ROWS; i++)
            yard_add(&yard, CONVEX_BOX, (Vec3){1.1 * (i - row / 2.0), row + 0.5, 0}, quat_identity())
                ->can_sleep = true;
    RigidBody *ball =
        yard_add(&yard, CONVEX_BALL, (Vec3){1.1 * (ROWS - 1) / 2, ROWS + 3.2, 0}, quat_identity());
    const RigidState *top = &ball[-1].state, *corner = &yard.world.bodies.items[1].state;
    rigid_start(&yard.world, STEP, cpu_best_isa());
    yard_run(&yard, 0, 170, NULL);
    assert_true(top->asleep && corner->asleep);
    expect_vec3(top->pose.position, 5e-4, (Vec3){1.1 * (ROWS - 1) / 2, ROWS - 0.5, 0});
    yard_run(&yard, 170, 200, NULL);
    assert_false(top->asleep || corner->asleep);
    yard_close(&yard);
}

TEST(collisions_keep_momentum_and_make_no_energy) {
    for (int round = 0; round < YARD_SHAPES * YARD_SHAPES; round++) {
        Yard yard;
        yard_open(&yard);
        Random random = {(uint64_t)round};
        for (int side = 0; side < 2; side++) {
            RigidBody *body = yard_add(&yard, side ? round % YARD_SHAPES : round / YARD_SHAPES,
                                       (Vec3){1.8 * side, 50 + 0.1 * side, 0}, random_rotation(&random));
            body->acceleration.y = 0;
            body->mass = 1 + 2 * side;
            body->surface.restitution = 0.8;
            body->state.velocity.x = side ? 0 : 5;
            body->state.spin = random_in_cube(&random, 1);
        }
        rigid_start(&yard.world, STEP, cpu_best_isa());
        Vec3 momentum[2] = {0}, angular[2] = {0};
        double energy[2] = {0};
        for (int later = 0; later < 2; later++) {
            yard_run(&yard, 0, 80 * later, NULL);
            for (const RigidBody *body = yard.world.bodies.items + 1; body < yard.world.bodies.items + 3;
                 body++) {
                const RigidState *s = &body->state;
                const Affine inertia =
                    rigid_tensor(s->pose.rotation, vec3_scale(body->shape->inertia, body->mass));
                const Vec3 own = affine_vector(&inertia, s->spin),
                           linear = vec3_scale(s->velocity, body->mass);
                momentum[later] = vec3_add(momentum[later], linear);
                angular[later] =
                    vec3_add(angular[later],
                             vec3_add(own, vec3_cross(vec3_sub(s->pose.position, (Vec3){0, 50, 0}), linear)));
                energy[later] += (vec3_dot(own, s->spin) + vec3_dot(linear, s->velocity)) / 2;
            }
        }
        expect_vec3(momentum[1], 1e-4, momentum[0]);
        expect_vec3(angular[1], 0.1, angular[0]);
        expect_between(energy[1], 3, 0.99 * energy[0]);
        yard_close(&yard);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_general_gap_is_the_best_of_all_directions),
        cmocka_unit_test(special_cases_agree_with_the_general_gap),
        cmocka_unit_test(footprints_lie_on_both_pieces_and_hold_the_deepest_point),
        cmocka_unit_test(climbing_a_hull_finds_its_farthest_point),
        cmocka_unit_test(moments_match_the_tables),
        cmocka_unit_test(a_turned_mesh_has_the_inertia_of_its_solid),
        cmocka_unit_test(the_broad_phase_misses_no_pair),
        cmocka_unit_test(threads_instruction_sets_and_restoring_change_no_bit),
        cmocka_unit_test(a_pyramid_stands_and_sleeps_until_it_is_struck),
        cmocka_unit_test(collisions_keep_momentum_and_make_no_energy),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
