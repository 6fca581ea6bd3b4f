// The tracer against brute force in double precision, ray by ray.
#include "accel/trace.h"
#include "math/random.h"
#include "support/expect.h"

#include <string.h>

enum { PARTS = 9, FLAG = 2 };

typedef struct Yard {
    Float3 *soup, *few, *centers;
    Float3 *sets;
    uint32_t *corners, *segments;
    float *radii;
    Lifetime *lifetimes;
    Part parts[PARTS];
    World world;
    Rays *rays;
    Hits *hits, *other;
} Yard;

static Float3 *random_triangles(Random *random, size_t count, double size) {
    Float3 *corners = memory_zeroed(3 * count, sizeof *corners);
    for (size_t i = 0; i < count; i++) {
        Vec3 center = random_in_cube(random, 1);
        for (size_t k = 0; k < 3; k++)
            corners[3 * i + k] = vec3_to_float(vec3_add(center, random_in_cube(random, i % 97 ? size : 0.7)));
        if (i % 50 == 7) // degenerate ones do no harm
            corners[3 * i + 1] = corners[3 * i];
    }
    return corners;
}

static Affine random_place(Random *random, bool even) {
    Vec3 scale = vec3_add(vec3_all(0.8),
                          even ? vec3_all(random_between(random, -0.4, 0.4)) : random_in_cube(random, 0.5));
    scale.x *= random_below(random, 2) ? 1 : -1;
    Vec3 position = random_in_cube(random, 3);
    return affine_place(position, random_in_cube(random, 180), scale, vec3_all(0));
}

static void add_instance(World *world, const Part *part, Affine place, int flags) {
    ARRAY_PUSH(
        world->instances,
        (Instance){.world_from_local = affine_to_float(&place), .part = part, .flags = (uint16_t)flags});
}

static Yard *yard_open(void) {
    Yard *yard = memory_zeroed(1, sizeof *yard);
    yard->rays = memory_aligned_zeroed(1, sizeof(Rays));
    yard->hits = memory_aligned_zeroed(1, sizeof(Hits));
    yard->other = memory_aligned_zeroed(1, sizeof(Hits));
    return yard;
}

static void yard_close(Yard *yard) {
    for (int i = 0; i < PARTS; i++)
        part_free(&yard->parts[i]);
    world_free(&yard->world);
    void *blocks[] = {yard->soup,  yard->few,       yard->centers, yard->corners, yard->sets,  yard->segments,
                      yard->radii, yard->lifetimes, yard->rays,    yard->hits,    yard->other, yard};
    for (size_t i = 0; i < COUNT_OF(blocks); i++)
        free(blocks[i]);
}

static uint32_t *counting(size_t count) {
    uint32_t *numbers = memory_zeroed(count, sizeof *numbers);
    for (uint32_t i = 0; i < count; i++)
        numbers[i] = i;
    return numbers;
}

static void set_ray(Rays *rays, size_t i, Vec3 origin, Vec3 direction) {
    column_set(&rays->origin, i, vec3_to_float(origin));
    column_set(&rays->direction, i, vec3_to_float(direction));
    rays->reach[i] = RAY_ENDLESS;
    rays->from_instance[i] = NO_HIT;
    rays->count = i + 1;
}

static Lifetime random_lifetime(Random *random) {
    return (Lifetime){(float)random_between(random, -0.5, 0.5), (float)random_between(random, 0.5, 1.5)};
}

// Triangles, balls and curves on the same wandering vertices, and curves that keep still.
static void make_deforming_parts(Yard *yard, Part parts[4], Random *random) {
    enum { VERTICES = 150, STEPS = 2 };
    yard->sets =
        memory_resize(random_triangles(random, VERTICES / 3, 0.3), VERTICES * (STEPS + 1), sizeof(Float3));
    yard->radii = memory_zeroed(VERTICES * (STEPS + 1), sizeof(float));
    yard->segments = memory_zeroed(VERTICES, sizeof(uint32_t));
    yard->lifetimes = memory_zeroed(VERTICES, sizeof(Lifetime));
    for (size_t i = 0; i < VERTICES * (STEPS + 1); i++) {
        if (i >= VERTICES)
            yard->sets[i] = vec3_to_float(
                vec3_add(vec3_from_float(yard->sets[i - VERTICES]), random_in_cube(random, 0.2)));
        yard->radii[i] = i % 11 ? (float)random_between(random, 0.01, 0.08) : 0;
    }
    for (uint32_t i = 0; i < VERTICES; i++) {
        yard->segments[i] = i / 2 * 3 + i % 2;
        yard->lifetimes[i] = random_lifetime(random);
    }
    const Part moving = {.positions = yard->sets,
                         .radii = yard->radii,
                         .step_count = STEPS,
                         .set_size = VERTICES,
                         .radii_move = true};
    parts[0] = parts[1] = parts[2] = moving;
    parts[0].kind = PART_TRIANGLES, parts[0].count = VERTICES / 3, parts[0].corners = yard->corners;
    parts[1].kind = PART_SPHERES, parts[1].count = VERTICES, parts[1].lifetimes = yard->lifetimes;
    parts[2].kind = PART_CURVES, parts[2].count = VERTICES / 3 * 2, parts[2].corners = yard->segments;
    parts[3] = parts[2];
    parts[2].lifetimes = yard->lifetimes;
    parts[3].step_count = 0;
}

// Every kind of part: copied and entered, mirrored, uneven, moving and hidden. A busy yard adds parts that
// deform, things that come and go, and so much motion that the world's own boxes move.
static Yard *mixed_yard(Accelerator accelerator, bool busy) {
    enum { SOUP = 600, FEW = 12, CENTERS = 60, STEPS = 3 };
    Random random = {11};
    Yard *yard = yard_open();
    yard->soup = random_triangles(&random, SOUP, 0.15);
    yard->few = random_triangles(&random, FEW, 0.5);
    yard->centers = random_triangles(&random, CENTERS / 3, 0.5);
    yard->corners = counting(3 * SOUP);
    yard->parts[0] =
        (Part){.kind = PART_TRIANGLES, .count = SOUP, .positions = yard->soup, .corners = yard->corners};
    yard->parts[1] =
        (Part){.kind = PART_TRIANGLES, .count = FEW, .positions = yard->few, .corners = yard->corners};
    yard->parts[2] = (Part){.kind = PART_SPHERES, .count = 1, .radius = 0.6F};
    yard->parts[3] =
        (Part){.kind = PART_SPHERES, .count = CENTERS, .positions = yard->centers, .radius = 0.1F};
    make_deforming_parts(yard, &yard->parts[4], &random);
    yard->parts[8] = (Part){.kind = PART_PLANE};
    for (int i = 0; i < PARTS; i++)
        part_build(&yard->parts[i], accelerator, NULL);

    World *world = &yard->world;
    for (int i = 0; i < (busy ? 54 : 36); i++) {
        add_instance(world, &yard->parts[i % (busy ? 8 : 4)], random_place(&random, i % 3 == 0),
                     i % 5 == 0 ? FLAG : 0);
        if (busy ? i % 3 == 0 : i % 7 != 0)
            continue;
        Instance *moving = &world->instances.items[i];
        moving->first_pose = (uint32_t)world->poses.count;
        moving->step_count = STEPS;
        for (int step = 0; step <= STEPS; step++) {
            Affine start = affine_from_float(&moving->world_from_local);
            Affine turn =
                affine_place((Vec3){0.3 * step, 0, 0}, (Vec3){0, 10 * step, 0}, vec3_all(1), vec3_all(0));
            Affine pose = affine_multiply(&turn, &start);
            ARRAY_PUSH(world->poses, affine_to_float(&pose));
        }
    }
    add_instance(world, &yard->parts[8],
                 affine_place((Vec3){0, -4, 0}, (Vec3){10, 0, 5}, vec3_all(1), vec3_all(0)), FLAG);
    for (size_t i = 0; busy && i < world->instances.count; i++)
        ARRAY_PUSH(world->lifetimes, i % 5 == 4 ? random_lifetime(&random) : (Lifetime){0, INFINITY});
    world_build(world, accelerator, NULL);
    assert_int_equal(world->bvh.step_count, busy && accelerator == ACCELERATOR_BVH);

    for (size_t i = 0; i < 1003; i++) {
        Vec3 origin = random_in_cube(&random, 5), direction = vec3_sub(random_in_cube(&random, 2), origin);
        if (i % 10 == 0) // zeros in the direction are the box test's hard case
            direction = i % 20 ? (Vec3){0, direction.y, -0.0} : (Vec3){direction.x, 0, direction.z};
        set_ray(yard->rays, i, origin, direction);
        yard->rays->reach[i] = i % 3 ? RAY_ENDLESS : (float)random_unit(&random);
        yard->rays->time[i] = (float)random_unit(&random);
        yard->rays->ignore[i] = i % 4 ? 0 : FLAG;
    }
    return yard;
}

static Affine pose_at(const World *world, const Instance *instance, double time) {
    if (!instance->step_count)
        return affine_from_float(&instance->world_from_local);
    double step = floor(time * instance->step_count), share = time * instance->step_count - step;
    const FloatAffine *pair = &world->poses.items[instance->first_pose + (size_t)step];
    Affine a = affine_from_float(pair), b = affine_from_float(pair + 1);
    return (Affine){vec3_lerp(a.x, b.x, share), vec3_lerp(a.y, b.y, share), vec3_lerp(a.z, b.z, share),
                    vec3_lerp(a.origin, b.origin, share)};
}

typedef struct Ball {
    Vec3 center;
    double radius;
} Ball;

static Ball vertex_at(const Part *part, size_t vertex, double time) {
    const double step = floor(time * part->step_count), share = time * part->step_count - step;
    const size_t early = (size_t)step * part->set_size + vertex,
                 late = part->step_count ? early + part->set_size : early;
    return (Ball){
        vec3_lerp(vec3_from_float(part_center(part, early)), vec3_from_float(part_center(part, late)), share),
        scalar_lerp(part_radius(part, early), part_radius(part, late), share)};
}

// The nearer root for a side of -1, the farther for 1, and NaN for a miss.
static double ball_root(Ball ball, Vec3 origin, Vec3 direction, double side) {
    Vec3 offset = vec3_sub(origin, ball.center);
    double a = vec3_dot(direction, direction), b = vec3_dot(offset, direction);
    return (-b + side * sqrt(b * b - a * (vec3_dot(offset, offset) - ball.radius * ball.radius))) / a;
}

// Tries a long row of the balls whose hull the segment is.
static Vec3 segment_hit(Ball a, Ball b, Vec3 origin, Vec3 direction) {
    enum { BALLS = 2000 };
    const Ball around = {vec3_lerp(a.center, b.center, 0.5),
                         vec3_distance(a.center, b.center) / 2 + fmax(a.radius, b.radius)};
    Vec3 first = {INFINITY, 0, 0}, last = vec3_all(0);
    const Vec3 normal = vec3_normalize(vec3_cross(vec3_sub(b.center, a.center), direction));
    if (!(ball_root(around, origin, direction, 1) > 0) ||
        fabs(vec3_dot(vec3_sub(origin, a.center), normal)) > fmax(a.radius, b.radius))
        return first;
    for (int i = 0; i <= BALLS; i++) {
        const double along = (double)i / BALLS;
        const Ball ball = {vec3_lerp(a.center, b.center, along), scalar_lerp(a.radius, b.radius, along)};
        const double enters = ball_root(ball, origin, direction, -1),
                     leaves = ball_root(ball, origin, direction, 1);
        first = enters < first.x ? (Vec3){enters, along, 0} : first;
        last = leaves > last.x ? (Vec3){leaves, along, 0} : last;
    }
    return first.x > 0 ? first : last;
}

// t and, for a triangle by Cramer's rule, the two weights. t is not positive for a miss.
static Vec3 exact_hit(const Part *part, size_t primitive, double time, Vec3 origin, Vec3 direction) {
    if (part->lifetimes &&
        (time < part->lifetimes[primitive].birth || time > part->lifetimes[primitive].death))
        return vec3_all(0);
    if (part->kind == PART_PLANE)
        return (Vec3){-origin.y / direction.y, 0, 0};
    if (part->kind == PART_SPHERES) {
        const Ball ball = vertex_at(part, primitive, time);
        const double entry = ball_root(ball, origin, direction, -1);
        return (Vec3){entry > 0 ? entry : ball_root(ball, origin, direction, 1), 0, 0};
    }
    if (part->kind == PART_CURVES)
        return segment_hit(vertex_at(part, part->corners[primitive], time),
                           vertex_at(part, part->corners[primitive] + 1, time), origin, direction);
    const uint32_t *corners = &part->corners[3 * primitive];
    Vec3 a = vertex_at(part, corners[0], time).center,
         ab = vec3_sub(vertex_at(part, corners[1], time).center, a),
         ac = vec3_sub(vertex_at(part, corners[2], time).center, a);
    Vec3 offset = vec3_sub(origin, a), p = vec3_cross(direction, ac), q = vec3_cross(offset, ab);
    Vec3 hit =
        vec3_scale((Vec3){vec3_dot(ac, q), vec3_dot(offset, p), vec3_dot(direction, q)}, 1 / vec3_dot(ab, p));
    return hit.y >= 0 && hit.z >= 0 && hit.y + hit.z <= 1 ? hit : vec3_all(0);
}

typedef struct Answer {
    int instance, primitive;
    Vec3 hit;
} Answer;

static Answer brute_force(const World *world, const Rays *rays, size_t ray) {
    Answer best = {NO_HIT, 0, {rays->reach[ray], 0, 0}};
    for (size_t i = 0; i < world->instances.count; i++) {
        const Instance *instance = &world->instances.items[i];
        if (!world_has(world, i, rays->time[ray]))
            continue;
        Affine pose = pose_at(world, instance, rays->time[ray]), inverse;
        assert_true(affine_invert(&pose, &inverse));
        Vec3 origin = affine_point(&inverse, vec3_from_float(column_get(&rays->origin, ray)));
        Vec3 direction = affine_vector(&inverse, vec3_from_float(column_get(&rays->direction, ray)));
        for (size_t k = 0;
             !(instance->flags & rays->ignore[ray]) && k < instance->part->count + instance->part->endless;
             k++) {
            Vec3 hit = exact_hit(instance->part, k, rays->time[ray], origin, direction);
            if (hit.x > 0 && hit.x < best.hit.x)
                best = (Answer){(int)i, (int)k, hit};
        }
    }
    return best;
}

static void trace(Isa isa, const Yard *yard, bool any, Hits *hits) {
    Tracer *tracer = tracer_create(isa);
    (any ? trace_any : trace_closest)(tracer, &yard->world, yard->rays, hits);
    tracer_destroy(tracer);
}

static void compare_with_brute_force(bool busy) {
    Yard *yard = mixed_yard(ACCELERATOR_BVH, busy);
    trace(cpu_best_isa(), yard, false, yard->hits);
    trace(cpu_best_isa(), yard, true, yard->other);
    int hit_count = 0, curve_count = 0;
    for (size_t i = 0; i < yard->rays->count; i++) {
        const Answer answer = brute_force(&yard->world, yard->rays, i);
        assert_int_equal(yard->hits->instance[i], answer.instance);
        assert_int_equal(yard->other->instance[i] == NO_HIT, answer.instance == NO_HIT);
        if (answer.instance == NO_HIT)
            continue;
        hit_count++;
        if (yard->world.instances.items[answer.instance].part->kind ==
            PART_CURVES) { // two segments share a joint
            expect_near(yard->hits->primitive[i] + (double)yard->hits->u[i], answer.primitive + answer.hit.y,
                        2e-3);
            expect_near(yard->hits->distance[i], answer.hit.x, 2e-5);
            curve_count++;
            continue;
        }
        assert_int_equal(yard->hits->primitive[i], answer.primitive);
        expect_near(yard->hits->distance[i], answer.hit.x,
                    1e-6 * (10 + answer.hit.x) * (2 + answer.hit.x)); // far hits graze the plane
        if (yard->world.instances.items[answer.instance].part->kind == PART_TRIANGLES)
            expect_vec3(((Vec3){0, yard->hits->u[i], yard->hits->v[i]}), 2e-3,
                        (Vec3){0, answer.hit.y, answer.hit.z});
    }
    expect_between(hit_count, 500, 950);
    expect_between(curve_count, busy ? 60 : 0, 500);
    yard_close(yard);
}

TEST(hits_match_brute_force) {
    compare_with_brute_force(false);
    compare_with_brute_force(true);
}

static void compare_trees(bool busy) {
    Yard *first = mixed_yard(ACCELERATOR_BVH, busy);
    trace(ISA_BASELINE, first, false, first->hits);
    for (Accelerator accelerator = ACCELERATOR_BVH; accelerator <= ACCELERATOR_BSP; accelerator++) {
        Yard *yard = mixed_yard(accelerator, busy);
        for (Isa isa = ISA_BASELINE; isa <= cpu_best_isa(); isa++) {
            trace(isa, yard, false, yard->hits);
            trace(isa, yard, true, yard->other);
            for (size_t i = 0; i < yard->rays->count; i++) {
                assert_int_equal(yard->hits->instance[i], first->hits->instance[i]);
                assert_int_equal(yard->hits->primitive[i], first->hits->primitive[i]);
                assert_int_equal(yard->other->instance[i] == NO_HIT, first->hits->instance[i] == NO_HIT);
                expect_near(yard->hits->distance[i], first->hits->distance[i], 0);
            }
        }
        yard_close(yard);
    }
    yard_close(first);
}

TEST(every_tree_and_instruction_set_gives_the_same_bits) {
    compare_trees(false);
    compare_trees(true);
}

// Only a BVH leaves meshes loose. One is there twice, and lies partly in the plane, so ties are common.
TEST(loose_meshes_are_hit_as_those_in_a_tree_are) {
    enum { TRIANGLES = 5, MESHES = 4 };
    Yard *yards[2];
    for (int k = 0; k < 2; k++) {
        Random random = {4};
        Yard *yard = yards[k] = yard_open();
        yard->soup = random_triangles(&random, TRIANGLES, 2);
        for (int i = 0; i < 6; i++)
            yard->soup[i].y = 0;
        yard->corners = counting(3 * TRIANGLES);
        memcpy(yard->corners + 9, yard->corners, 5 * sizeof *yard->corners);
        yard->parts[0] = (Part){
            .kind = PART_TRIANGLES, .count = TRIANGLES, .positions = yard->soup, .corners = yard->corners};
        yard->parts[1] = (Part){.kind = PART_PLANE};
        yard->parts[2] = (Part){.kind = PART_SPHERES, .count = 1, .radius = 0.4F};
        for (int i = 0; i < 3; i++)
            part_build(&yard->parts[i], ACCELERATOR_BVH, NULL);
        const Affine places[] = {affine_identity(), random_place(&random, false),
                                 random_place(&random, true)};
        for (int i = 0; i < MESHES; i++) {
            add_instance(&yard->world, &yard->parts[0], places[i % 3], i < 2 ? FLAG : 0);
            if (i == 1 || i == 2)
                add_instance(&yard->world, &yard->parts[i], affine_identity(), 0);
        }
        world_build(&yard->world, k ? ACCELERATOR_BVH : ACCELERATOR_OCTREE, NULL);
        assert_int_equal(yard->world.loose.count, k * MESHES);
        for (size_t i = 0; i < 1003; i++) {
            const Vec3 origin = random_in_cube(&random, 3);
            set_ray(yard->rays, i, origin, vec3_sub(random_in_cube(&random, 1), origin));
            yard->rays->reach[i] = i % 3 ? RAY_ENDLESS : 1;
            yard->rays->ignore[i] = i % 4 ? 0 : FLAG;
            yard->rays->from_instance[i] = i % 5 ? NO_HIT : 0;
            yard->rays->from_primitive[i] = (int32_t)(i % TRIANGLES);
        }
    }
    const Hits *expected = yards[0]->hits, *found = yards[1]->hits;
    trace(ISA_BASELINE, yards[0], false, yards[0]->hits);
    for (Isa isa = ISA_BASELINE; isa <= cpu_best_isa(); isa++) {
        trace(isa, yards[1], false, yards[1]->hits);
        trace(isa, yards[1], true, yards[1]->other);
        int on_meshes = 0;
        for (size_t i = 0; i < yards[0]->rays->count; i++) {
            assert_int_equal(found->instance[i], expected->instance[i]);
            assert_int_equal(yards[1]->other->instance[i] == NO_HIT, expected->instance[i] == NO_HIT);
            if (found->instance[i] == NO_HIT ||
                yards[0]->world.instances.items[found->instance[i]].part->kind != PART_TRIANGLES)
                continue;
            on_meshes++;
            assert_int_equal(found->primitive[i], expected->primitive[i]);
            expect_vec3(((Vec3){found->distance[i], found->u[i], found->v[i]}), 0,
                        (Vec3){expected->distance[i], expected->u[i], expected->v[i]});
        }
        assert_in_range(on_meshes, 100, 900);
    }
    yard_close(yards[0]);
    yard_close(yards[1]);
}

static void trace_part(Yard *yard, const Part *part, Hits *hits) {
    yard->world.instances.count = 0;
    add_instance(&yard->world, part, affine_identity(), 0);
    world_build(&yard->world, ACCELERATOR_BVH, NULL);
    trace(cpu_best_isa(), yard, false, hits);
}

TEST(a_refitted_tree_gives_the_hits_of_a_new_one_until_it_grows_slack) {
    enum { COUNT = 5000, VERTICES = 3 * COUNT };
    Random random = {3};
    Yard *yard = yard_open();
    Pool *pool = pool_create(3);
    yard->soup = memory_resize(random_triangles(&random, COUNT, 0.05), 3 * VERTICES, sizeof(Float3));
    yard->corners = counting(VERTICES);
    for (size_t i = 0; i < 500; i++) {
        set_ray(yard->rays, i, random_in_cube(&random, 1), random_direction(&random));
        yard->rays->time[i] = (float)random_unit(&random);
    }
    const uint32_t steps[] = {1, 2, 0, 1, 1};
    for (size_t frame = 0; frame < COUNT_OF(steps); frame++) {
        for (size_t i = 0; i < 3 * VERTICES; i++)
            yard->soup[i] = vec3_to_float(vec3_add(vec3_from_float(yard->soup[i % VERTICES]),
                                                   (Vec3){0.1, 0.05 * yard->soup[i % VERTICES].z, 0}));
        const bool shuffled = frame == COUNT_OF(steps) - 1;
        for (uint32_t i = 0; shuffled && i < VERTICES; i++)
            yard->corners[i] = i / 3 * 7 % COUNT * 3 + i % 3;
        Part earlier = yard->parts[0], fresh = {.kind = PART_TRIANGLES,
                                                .count = COUNT,
                                                .positions = yard->soup,
                                                .corners = yard->corners,
                                                .step_count = steps[frame],
                                                .set_size = VERTICES};
        yard->parts[0] = fresh;
        assert_int_equal(part_rebuild(&yard->parts[0], &earlier, ACCELERATOR_BVH, pool),
                         frame > 0 && !shuffled);
        part_build(&fresh, ACCELERATOR_BVH, NULL);
        trace_part(yard, &yard->parts[0], yard->hits);
        trace_part(yard, &fresh, yard->other);
        assert_memory_equal(yard->hits->primitive, yard->other->primitive, 500 * sizeof(int32_t));
        assert_memory_equal(yard->hits->distance, yard->other->distance, 500 * sizeof(float));
        part_free(&fresh);
    }
    pool_destroy(pool);
    yard_close(yard);
}

// Its segments are shorter than it is thick, so each ball reaches through several of them.
TEST(a_strand_has_no_surfaces_inside_it) {
    enum { COUNT = 40 };
    Yard *yard = yard_open();
    Float3 points[COUNT + 1];
    for (int i = 0; i <= COUNT; i++)
        points[i] = (Float3){0.125F * (float)i, 0, 0};
    yard->segments = counting(COUNT);
    yard->parts[0] = (Part){
        .kind = PART_CURVES, .count = COUNT, .positions = points, .corners = yard->segments, .radius = 0.5F};
    part_build(&yard->parts[0], ACCELERATOR_BVH, NULL);
    set_ray(yard->rays, 0, (Vec3){1, 0, 0}, (Vec3){1, 0, 0});
    set_ray(yard->rays, 1, (Vec3){1.01, 0, 0}, (Vec3){1, 0.25, 0});
    set_ray(yard->rays, 2, (Vec3){1, 0.3, 0}, (Vec3){-1, 0, 0});
    set_ray(yard->rays, 3, (Vec3){1000, 0.3, 0}, (Vec3){-1, 0, 0});
    trace_part(yard, &yard->parts[0], yard->hits);
    const double expected[] = {4.5, 2, 1.4, 994.6};
    for (size_t i = 0; i < COUNT_OF(expected); i++)
        expect_near(yard->hits->distance[i], expected[i], 1e-6 * expected[i]);
    yard_close(yard);
}

// A bumpy tube whose ends are pinched shut.
static size_t make_closed_mesh(Yard *yard, uint32_t side, Random *random) {
    yard->soup = memory_zeroed(side * (side + 1), sizeof(Float3));
    yard->corners = memory_zeroed(6 * side * side, sizeof(uint32_t));
    for (uint32_t i = 0; i < side * (side + 1); i++) {
        uint32_t ring = i / side, beside = ring * side + (i + 1) % side;
        double angle = 2 * PI * i / side, radius = ring % side ? random_between(random, 0.9, 1) : 0;
        yard->soup[i] =
            vec3_to_float((Vec3){radius * cos(angle), 2.0 * ring / side - 1, radius * sin(angle)});
        if (ring < side)
            memcpy(&yard->corners[6 * i], (uint32_t[]){i, i + side, beside, beside, i + side, beside + side},
                   6 * sizeof(uint32_t));
    }
    return 2 * (size_t)side * side;
}

TEST(no_ray_slips_through_a_vertex_or_an_edge) {
    for (int round = 0; round < 12; round++) {
        const Accelerator accelerator = (Accelerator)(round % 3);
        const uint32_t side = round % 2 ? 5 : 24; // copied into the world's tree, or entered
        Random random = {(uint64_t)round};
        Yard *yard = yard_open();
        const size_t count = make_closed_mesh(yard, side, &random);
        yard->parts[0] =
            (Part){.kind = PART_TRIANGLES, .count = count, .positions = yard->soup, .corners = yard->corners};
        part_build(&yard->parts[0], accelerator, NULL);
        const Affine place = round < 6 ? affine_identity() : random_place(&random, false);
        add_instance(&yard->world, &yard->parts[0], place, 0);
        world_build(&yard->world, accelerator, NULL);
        for (size_t i = 0; i < BATCH_SIZE; i++) {
            Float3 corners[3];
            part_triangle(&yard->parts[0], random_below(&random, (uint32_t)count), corners);
            Vec3 target = vec3_lerp(vec3_from_float(corners[0]), vec3_from_float(corners[1]),
                                    i % 2 ? random_unit(&random) : 0);
            Vec3 origin = i % 3 ? random_in_cube(&random, 0.3) : (Vec3){0, target.y * 0.5, 0};
            set_ray(yard->rays, i, affine_point(&place, origin),
                    affine_vector(&place, vec3_sub(target, origin)));
        }
        for (Isa isa = ISA_BASELINE; isa <= cpu_best_isa(); isa++) {
            trace(isa, yard, false, yard->hits);
            for (size_t i = 0; i < BATCH_SIZE; i++)
                assert_int_equal(yard->hits->instance[i], 0);
        }
        yard_close(yard);
    }
}

// Thousands of equal triangles leave a builder nothing to split by, and every hit is a tie.
TEST(ties_go_to_the_lowest_id_that_the_ray_did_not_leave) {
    enum { COUNT = 3000 };
    for (Accelerator accelerator = ACCELERATOR_BVH; accelerator <= ACCELERATOR_BSP; accelerator++) {
        Yard *yard = yard_open();
        const Float3 corners[] = {{-1, 0, -1}, {2, 0, -1}, {-1, 0, 2}};
        yard->corners = counting(3 * COUNT);
        for (size_t i = 0; i < 3 * COUNT; i++)
            yard->corners[i] %= 3;
        yard->parts[0] =
            (Part){.kind = PART_TRIANGLES, .count = COUNT, .positions = corners, .corners = yard->corners};
        part_build(&yard->parts[0], accelerator, NULL);
        for (int i = 0; i < 20; i++)
            add_instance(&yard->world, &yard->parts[0], affine_identity(), 0);
        world_build(&yard->world, accelerator, NULL);
        set_ray(yard->rays, 0, (Vec3){0.1, 1, 0.2}, (Vec3){0.1, -1, 0});
        set_ray(yard->rays, 1, (Vec3){0.1, -1, 0.2}, (Vec3){-0.1, 1, 0});
        yard->rays->from_instance[1] = 0;
        trace(cpu_best_isa(), yard, false, yard->hits);
        assert_memory_equal(yard->hits->instance, ((int32_t[]){0, 0}), 2 * sizeof(int32_t));
        assert_memory_equal(yard->hits->primitive, ((int32_t[]){0, 1}), 2 * sizeof(int32_t));
        yard_close(yard);
    }
}

static int depth_below(const Bvh *bvh, BvhRef ref) {
    int deepest = -1;
    for (int slot = 0; (ref & BVH_KIND_MASK) == BVH_NODE && slot < BVH_WIDTH; slot++) {
        int depth = depth_below(bvh, ((const BvhNode *)(bvh->memory + bvh_offset(ref)))->children[slot]);
        deepest = depth > deepest ? depth : deepest;
    }
    return deepest + 1;
}

TEST(a_tree_is_the_same_from_any_threads_and_never_too_deep) {
    enum { COUNT = 40000 };
    Random random = {5};
    Float3 *positions = random_triangles(&random, COUNT, 0.01);
    for (size_t i = 0; i < 3 * COUNT; i++) // sizes that shrink without end make the most lopsided splits
        positions[i] =
            vec3_to_float(vec3_scale(vec3_from_float(positions[i]), ldexp(1, 30 - (int)(i / 3 % 90))));
    uint32_t *corners = counting(3 * COUNT);
    Pool *pool = pool_create(3);
    Part alone = part_of_triangles(positions, corners, COUNT, NULL),
         shared = part_of_triangles(positions, corners, COUNT, pool);
    assert_int_equal(alone.bvh.bytes, shared.bvh.bytes);
    assert_memory_equal(alone.bvh.memory, shared.bvh.memory, alone.bvh.bytes);
    expect_between(depth_below(&alone.bvh, alone.bvh.root), 6, BVH_MAX_DEPTH);
    pool_destroy(pool);
    part_free(&alone);
    part_free(&shared);
    free(positions);
    free(corners);
}

TEST(rays_that_are_not_finite_hit_nothing) {
    Yard *yard = mixed_yard(ACCELERATOR_BVH, true);
    set_ray(yard->rays, 0, (Vec3){NAN, 0, 0}, (Vec3){0, -1, 0});
    set_ray(yard->rays, 1, vec3_all(0), (Vec3){0, -INFINITY, 0});
    set_ray(yard->rays, 2, vec3_all(0), vec3_all(0));
    for (Isa isa = ISA_BASELINE; isa <= cpu_best_isa(); isa++) {
        trace(isa, yard, false, yard->hits);
        assert_memory_equal(yard->hits->instance, ((int32_t[]){NO_HIT, NO_HIT, NO_HIT}), 3 * sizeof(int32_t));
    }
    yard_close(yard);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(hits_match_brute_force),
        cmocka_unit_test(every_tree_and_instruction_set_gives_the_same_bits),
        cmocka_unit_test(loose_meshes_are_hit_as_those_in_a_tree_are),
        cmocka_unit_test(a_refitted_tree_gives_the_hits_of_a_new_one_until_it_grows_slack),
        cmocka_unit_test(a_strand_has_no_surfaces_inside_it),
        cmocka_unit_test(no_ray_slips_through_a_vertex_or_an_edge),
        cmocka_unit_test(ties_go_to_the_lowest_id_that_the_ray_did_not_leave),
        cmocka_unit_test(a_tree_is_the_same_from_any_threads_and_never_too_deep),
        cmocka_unit_test(rays_that_are_not_finite_hit_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
