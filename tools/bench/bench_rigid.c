// Rigid bodies beside Bullet, on one thread, with the same step and no sleeping.
//   bench_rigid [SECONDS]
#include "bullet_rigid.h"
#include "workload.h"

#include "math/random.h"
#include "physics/rigid/world.h"

#include <stdio.h>
#include <string.h>

enum { PYRAMID_ROWS = 100, HEAP_SIDE = 25, HEAP_LAYERS = 8, TICKS_PER_SECOND = 240 };
static const double WANTED_RATIO = 2;

static void make_shapes(const Playpen *pen, RigidShape shapes[TOY_KINDS]) {
    const Convex convex[] = {
        [TOY_BOX] = {CONVEX_BOX, .frame = affine_identity(), .half = vec3_all(0.5)},
        [TOY_BALL] = {CONVEX_BALL, .frame = affine_identity(), .radius = 0.5},
        [TOY_CAPSULE] = {CONVEX_ROD, .frame = affine_identity(), .half.y = 0.5 - TOY_RADIUS,
                         .radius = TOY_RADIUS},
        [TOY_CYLINDER] = {CONVEX_CONE, .frame = affine_identity(), .half = {TOY_RADIUS, 0.5, TOY_RADIUS},
                          .bottom = 1, .top = 1},
    };
    for (size_t kind = 0; kind < COUNT_OF(convex); kind++)
        rigid_shape_add_convex(&shapes[kind], &convex[kind]);
    PointList corners = {0};
    for (int i = 0; i < ROCK_CORNERS; i++)
        ARRAY_PUSH(corners, (Float3){pen->rock[i][0], pen->rock[i][1], pen->rock[i][2]});
    rigid_shape_add_hull(&shapes[TOY_ROCK], &corners);
    free(corners.items);
    for (int kind = 0; kind < TOY_KINDS; kind++)
        rigid_shape_finish(&shapes[kind]);
}

static Vec3 position_of(const Toy *toy) {
    return (Vec3){toy->position[0], toy->position[1], toy->position[2]};
}

static double play(Playpen *pen, int ticks) {
    RigidShape shapes[TOY_KINDS] = {0}, plane = rigid_shape_of_plane();
    make_shapes(pen, shapes);
    const RigidSurface surface = {TOY_FRICTION, TOY_FRICTION};
    RigidWorld world = {0};
    for (const Toy *toy = pen->toys; toy < pen->toys + pen->count; toy++) {
        const RigidPose pose = {position_of(toy),
                                {toy->rotation[0], toy->rotation[1], toy->rotation[2], toy->rotation[3]}};
        ARRAY_PUSH(world.bodies,
                   (RigidBody){&shapes[toy->kind], surface, 1, .acceleration.y = -9.81,
                               .state.pose = rigid_compose(&pose, &shapes[toy->kind].placement)});
    }
    static const Vec3 NORMALS[] = {{0, 1, 0}, {1, 0, 0}, {-1, 0, 0}, {0, 0, 1}, {0, 0, -1}};
    for (int k = 0; k < (pen->walls > 0 ? 5 : 1); k++)
        ARRAY_PUSH(world.bodies, (RigidBody){&plane, surface,
                                             .state.pose = {vec3_scale(NORMALS[k], k ? -pen->walls : 0),
                                                            quat_between(NORMALS[0], NORMALS[k])}});
    Isa isa = ISA_BASELINE;
    cpu_choose_isa(&isa, &(Error){0});
    rigid_start(&world, 1.0 / TICKS_PER_SECOND, isa);

    const double start = workload_cpu_seconds();
    for (int tick = 0; tick < ticks; tick++)
        rigid_step(&world, &(RigidTick){(double)tick / TICKS_PER_SECOND, 1.0 / TICKS_PER_SECOND});
    const double seconds = workload_cpu_seconds() - start;
    for (size_t i = 0; i < pen->count; i++) {
        memcpy(pen->toys[i].position, &world.bodies.items[i].state.pose.position, sizeof(Vec3));
        pen->toys[i].speed = vec3_length(world.bodies.items[i].state.velocity);
    }
    rigid_free(&world);
    rigid_shape_free(&plane);
    for (int kind = 0; kind < TOY_KINDS; kind++)
        rigid_shape_free(&shapes[kind]);
    return seconds;
}

// In the pyramid, the farthest that a box has moved. In the heap, the deepest that two balls overlap, or one
// and the floor.
static double drift_of(const Playpen *start, const Playpen *end) {
    double drift = 0;
    for (const Toy *toy = end->toys; toy < end->toys + end->count; toy++) {
        if (start->walls == 0)
            drift = scalar_max(drift,
                               vec3_distance(position_of(toy), position_of(&start->toys[toy - end->toys])));
        if (toy->kind != TOY_BALL)
            continue;
        drift = scalar_max(drift, 0.5 - toy->position[1]);
        for (const Toy *other = end->toys; other < toy; other++)
            if (other->kind == TOY_BALL)
                drift = scalar_max(drift, 1 - vec3_distance(position_of(toy), position_of(other)));
    }
    return drift;
}

static bool compare(const char *name, const Playpen *start, int ticks) {
    double seconds[2], drifts[2];
    for (int bullet = 0; bullet < 2; bullet++) {
        Playpen pen = *start;
        pen.toys = memory_copy(start->toys, start->count, sizeof(Toy));
        seconds[bullet] = bullet ? bullet_play(&pen, 1.0 / TICKS_PER_SECOND, ticks, workload_cpu_seconds)
                                 : play(&pen, ticks);
        drifts[bullet] = drift_of(start, &pen);
        double speed = 0;
        for (size_t i = 0; i < pen.count; i++)
            speed += pen.toys[i].speed / (double)pen.count;
        printf("%-8s %zu bodies  %-10s %7.2f ms a tick   drift %.4f m   mean speed at the end %.4f m/s\n",
               name, pen.count, bullet ? "Bullet" : "animrender", 1000 * seconds[bullet] / ticks,
               drifts[bullet], speed);
        free(pen.toys);
    }
    printf("%-8s %.1f times Bullet's speed\n", name, seconds[1] / seconds[0]);
    return seconds[1] >= WANTED_RATIO * seconds[0] && drifts[0] <= drifts[1];
}

int main(int count, char **arguments) {
    const int ticks =
        (int)(scalar_clamp(count > 1 ? strtod(arguments[1], NULL) : 1, 0.01, 600) * TICKS_PER_SECOND);
    Random random = {1};
    Playpen pen = {memory_zeroed(PYRAMID_ROWS * (PYRAMID_ROWS + 1) / 2, sizeof(Toy))};
    for (int i = 0; i < ROCK_CORNERS; i += 2) { // in opposite pairs, so that its centre of mass is its origin
        const Vec3 corner = vec3_scale(random_direction(&random), 0.5);
        for (int axis = 0; axis < 3; axis++)
            pen.rock[i + 1][axis] = -(pen.rock[i][axis] = (float)vec3_axis(corner, axis));
    }
    for (int row = 0; row < PYRAMID_ROWS; row++)
        for (int i = row; i < PYRAMID_ROWS; i++)
            pen.toys[pen.count++] =
                (Toy){TOY_BOX, {1.1 * (i - (row + PYRAMID_ROWS) / 2.0), row + 0.5, 0}, {0, 0, 0, 1}};
    bool good = compare("pyramid", &pen, ticks);

    pen.walls = 0.625 * HEAP_SIDE + 0.3;
    for (pen.count = 0; pen.count < HEAP_SIDE * HEAP_SIDE * HEAP_LAYERS; pen.count++) {
        const size_t place[] = {pen.count % HEAP_SIDE, pen.count / (HEAP_SIDE * HEAP_SIDE),
                                pen.count / HEAP_SIDE % HEAP_SIDE};
        const Quat q = quat_from_turn(vec3_scale(random_direction(&random), 0.15));
        const double shift = (place[1] % 2 ? 0.2 : -0.2) - 0.625 * (HEAP_SIDE - 1);
        pen.toys[pen.count] = (Toy){
            random_below(&random, TOY_KINDS),
            {1.25 * (double)place[0] + shift, 1.25 * (double)place[1] + 0.7, 1.25 * (double)place[2] + shift},
            {q.x, q.y, q.z, q.w}};
    }
    good &= compare("heap", &pen, 2 * ticks);
    free(pen.toys);
    return !good;
}
