// The `flock` simulator: its keys, and its boids' flight between decisions.
#include "physics/flock/flock.h"

#include "geom/shape.h"
#include "math/random.h"

enum { MOST_BOIDS = 2000000, MOST_PLACING_TRIES = 50 };
// The time between a boid's decisions, and that in which it leans into a turn.
static const double REACTION_TIME = 1.0 / 30, LEANING_TIME = 0.2;

static const Param THREAT_PARAMS[] = {
    {PARAM(Threat, position, VEC3, NULL, "A point, or the name of something"),
     .flags = PARAM_OR_NODE | PARAM_REQUIRED, .unit = "m"},
    {PARAM(Threat, radius, NUMBER, "3", "They flee when it is nearer than this"), POSITIVE, .unit = "m"},
};

static const ParamType THREAT_TYPE = {"threat", "Something that a flock keeps away from",
                                      PARAM_TABLE(Threat, THREAT_PARAMS)};

#define WEIGHT RANGE(0, 100)

static const Param FLOCK_PARAMS[] = {
    {PARAM(FlockParams, count, INT, "200", "How many boids"), RANGE(0, MOST_BOIDS)},
    {PARAM(FlockParams, size, VEC3, NULL, "Of the ellipsoid that they start in; by default just enough"),
     RANGE(0, 1e9), .flags = PARAM_FIXED | PARAM_UNIFORM, .unit = "m"},
    {PARAM(FlockParams, velocity, VEC3, NULL, "At the start; by default they set off roughly along +X"),
     .flags = PARAM_FIXED, .unit = "m/s"},
    {PARAM(FlockParams, speed, NUMBER, "4", "At which they cruise"), RANGE(0, 1e6), .unit = "m/s"},
    {PARAM(FlockParams, agility, NUMBER, NULL,
           "The most that they can steer; by default 4 times the speed per second"),
     NOT_NEGATIVE, .unit = "m/s^2"},
    {PARAM(FlockParams, climb, NUMBER, "0.5", "How freely they rise and dive; 0 keeps a herd at its height"),
     RANGE(0, 1), .flags = PARAM_FIXED},
    {PARAM(FlockParams, spacing, NUMBER, "0.6", "They move apart when nearer than this"), RANGE(1e-6, 1e6),
     .unit = "m"},
    {PARAM(FlockParams, sight, NUMBER, NULL,
           "They heed those within this; by default twice the spacing, and at least that"),
     RANGE(1e-6, 1e9), .unit = "m"},
    {PARAM(FlockParams, view, NUMBER, "280", "The width of the cone that they see"), RANGE(0, 360),
     .unit = "degrees"},
    {PARAM(FlockParams, cohesion, NUMBER, "1", "The urge to the middle of those in sight"), WEIGHT},
    {PARAM(FlockParams, separation, NUMBER, "1", "The urge to keep the spacing"), WEIGHT},
    {PARAM(FlockParams, alignment, NUMBER, "1", "The urge to match their velocity"), WEIGHT},
    {PARAM(FlockParams, wander, NUMBER, "0.8", "The urge to follow a whim"), WEIGHT},
    {PARAM(FlockParams, billow, NUMBER, "1",
           "The urge to follow shared currents, which draw a flock out into sheets and streams"),
     WEIGHT},
    {PARAM(FlockParams, target, VEC3, NULL,
           "A point, or the name of something; by default the simulator's position"),
     .flags = PARAM_OR_NODE, .unit = "m"},
    {PARAM(FlockParams, seek, NUMBER, "1", "The urge to the target"), WEIGHT},
    {PARAM(FlockParams, range, NUMBER, NULL,
           "They are content this near the target; by default twice the radius that they start in"),
     POSITIVE, .unit = "m"},
    {PARAM(FlockParams, flee, LIST, "[]", "Predators, and places to shun"),
     ITEMS(BLOCK, .block = &THREAT_TYPE), RANGE(0, 1000)},
    {PARAM(FlockParams, foresight, NUMBER, "0.8",
           "How far ahead they see colliders; with 0 they bump into them"),
     RANGE(0, 100), .unit = "s"},
    {PARAM(FlockParams, radius, NUMBER, "0.15",
           "Against colliders, and half the wingspan of the default bird"),
     RANGE(0, 1e6), .unit = "m"},
    {PARAM(FlockParams, mass, NUMBER, "0.2", "For forces; they don't feel physics.gravity"),
     RANGE(1e-12, 1e12), .unit = "kg"},
    {PARAM(FlockParams, shape, NODE, NULL,
           "The object to draw copies of, with its +Z forward; by default a bird"),
     .family = &OBJECT_FAMILY},
    {PARAM(FlockParams, flap, NUMBER, "4", "Wingbeats of the default bird"), RANGE(0, 1000),
     .flags = PARAM_FIXED, .unit = "1/s"},
    {PARAM(FlockParams, bank, NUMBER, "1", "How far they lean into turns"), RANGE(0, 10)},
};

static Vec3 start_size(const FlockParams *params) {
    if (!isnan(params->size.x))
        return params->size;
    if (params->climb == 0)
        return vec3_scale((Vec3){1, 0, 1}, 1.3 * params->spacing * sqrt(params->count));
    return vec3_scale((Vec3){1, 0.5, 1}, 1.9 * params->spacing * scalar_pow(params->count, 1.0 / 3));
}

static void *create_flock(const Setup *setup, Complaint *complaint) {
    (void)complaint;
    const FlockParams *params = setup->values;
    const size_t count = (size_t)params->count;
    const Affine *frame = &setup->place->frame.after;
    const Vec3 half = vec3_scale(start_size(params), 0.5);
    Flock *flock = memory_zeroed(1, sizeof *flock);
    *flock = (Flock){count,
                     memory_zeroed(count, sizeof(Float3)),
                     memory_zeroed(count, sizeof(Boid)),
                     setup->seed,
                     (int64_t)scalar_max(round(REACTION_TIME / setup->step), 1),
                     scalar_max(vec3_largest(half), params->spacing),
                     setup->place,
                     setup->watch(setup, params->target.node, false),
                     (const Prop **)memory_zeroed(params->flee.count, sizeof(Prop *)),
                     .sorted_velocities = memory_zeroed(count, sizeof(Float3))};
    for (size_t i = 0; i < params->flee.count; i++)
        flock->threats[i] = setup->watch(setup, ((const Threat *)params->flee.items)[i].position.node, false);
    while (flock->reactions.count * BOIDS_PER_TASK < count)
        ARRAY_PUSH(flock->reactions, (Reactions){0});
    ARRAY_PUSH(flock->near, (ColliderList){0});

    for (size_t i = 0; i < count; i++) {
        Random random = {hash_combine(setup->seed, i)};
        Vec3 position = frame->origin;
        for (int tries = 0; tries < MOST_PLACING_TRIES; tries++) {
            const Vec3 direction = random_direction(&random);
            position = affine_point(
                frame, vec3_mul(vec3_scale(direction, scalar_pow(random_unit(&random), 1.0 / 3)), half));
            if (!colliders_deepest(setup->colliders, position, params->radius, flock->near.items))
                break;
        }
        const Vec3 stray = vec3_mul(random_direction(&random), (Vec3){0.6, 0.6 * params->climb, 0.6});
        const Vec3 velocity =
            isnan(params->velocity.x)
                ? vec3_scale(vec3_normalize(vec3_add(stray, (Vec3){1, 0, 0})), params->speed)
                : params->velocity;
        Boid *boid = &flock->boids[i];
        flock->positions[i] = boid->earlier_position = vec3_to_float(position);
        boid->velocity = boid->earlier_velocity = vec3_to_float(affine_vector(frame, velocity));
    }
    const Vec3 reach =
        vec3_scale((Vec3){1, 0.5, 1}, scalar_or(params->range, flock->start_radius) + params->speed);
    flock->extent = bounds_around(frame->origin, reach);
    if (flock->target || !isnan(params->target.point.x))
        flock->extent = bounds_union(
            flock->extent,
            bounds_around(flock->target ? flock->target->frame.after.origin : params->target.point, reach));
    return flock;
}

static void destroy_flock(void *simulator) {
    Flock *flock = simulator;
    for (size_t i = 0; i < flock->near.count; i++)
        free((void *)flock->near.items[i].items);
    for (size_t i = 0; i < flock->reactions.count; i++)
        free(flock->reactions.items[i].items);
    neighbours_free(&flock->neighbours);
    void *arrays[] = {flock->positions,
                      flock->boids,
                      (void *)flock->threats,
                      flock->sorted_velocities,
                      flock->near.items,
                      flock->reactions.items,
                      flock};
    for (size_t i = 0; i < COUNT_OF(arrays); i++)
        free(arrays[i]);
}

typedef struct Flight {
    Flock *flock;
    const Tick *tick;
} Flight;

static void fly(void *context, size_t task, int worker) {
    Flock *flock = ((const Flight *)context)->flock;
    const Tick *tick = ((const Flight *)context)->tick;
    const FlockParams *params = tick->values;
    ColliderList *near = &flock->near.items[worker];
    const double leaning = tick->step / (tick->step + LEANING_TIME);
    for (size_t i = task * BOIDS_PER_TASK; i < (task + 1) * BOIDS_PER_TASK && i < flock->count; i++) {
        Boid *boid = &flock->boids[i];
        boid->earlier_position = flock->positions[i];
        boid->earlier_velocity = boid->velocity;
        Ball ball = {vec3_from_float(flock->positions[i]), .early = vec3_from_float(boid->velocity),
                     .radius = params->radius, .mass = params->mass};
        ball.late = vec3_add_scaled(ball.early, vec3_from_float(boid->steering), tick->step);
        ball.to = vec3_add_scaled(ball.from, vec3_add(ball.early, ball.late), tick->step / 2);
        Bounce bounce;
        ball_find_colliders(&ball, tick->colliders, near);
        if (near->count)
            ball_bounce(&ball, near, tick->step, &flock->reactions.items[task], &bounce);
        flock->positions[i] = vec3_to_float(ball.to);
        boid->velocity = vec3_to_float(ball.late);
        boid->lean =
            vec3_to_float(vec3_lerp(vec3_from_float(boid->lean), vec3_from_float(boid->steering), leaning));
    }
}

static bool step_flock(void *simulator, const Tick *tick, Error *error) {
    Flock *flock = simulator;
    while (flock->near.count < (size_t)pool_size(tick->pool))
        ARRAY_PUSH(flock->near, (ColliderList){0});
    if (tick->index % flock->ticks_per_decision == 0) {
        for (size_t i = 0; i < flock->count; i++)
            if (simulator_is_wild(vec3_from_float(flock->positions[i])) ||
                simulator_is_wild(vec3_from_float(flock->boids[i].velocity)))
                return simulator_blew_up(error, "weaken the forces, or shorten physics.step");
        flock_steer(flock, tick);
    }
    pool_for(tick->pool, flock->reactions.count, fly, &(Flight){flock, tick});
    for (size_t i = 0; i < flock->reactions.count; i++)
        reactions_apply(&flock->reactions.items[i]);
    return true;
}

static void archive_flock(void *simulator, Archive *archive) {
    Flock *flock = simulator;
    ARCHIVE_ITEMS(archive, flock->positions, flock->count);
    ARCHIVE_ITEMS(archive, flock->boids, flock->count);
}

static void read_flock(const void *simulator, const Moment *moment, Reading *reading) {
    const Flock *flock = simulator;
    for (size_t i = 0; i < flock->count; i++)
        reading_add(reading, flock_position(flock, i, moment->share), flock_velocity(flock, i, moment->share),
                    ((const FlockParams *)moment->values)->mass);
}

static NodeRef copied_by_flock(const void *values) {
    return ((const FlockParams *)values)->shape;
}

static Bounds flock_extent(const void *simulator) {
    return ((const Flock *)simulator)->extent;
}

const SimulatorType SIMULATOR_FLOCK = {.params = {"flock",
                                                  "Birds, fish or a herd, each steering by its neighbours",
                                                  PARAM_TABLE(FlockParams, FLOCK_PARAMS)},
                                       .create = create_flock,
                                       .destroy = destroy_flock,
                                       .step = step_flock,
                                       .archive = archive_flock,
                                       .read = read_flock,
                                       .draw = flock_draw,
                                       .copied = copied_by_flock,
                                       .extent = flock_extent,
                                       .material = "{\"type\": \"diffuse\", \"color\": \"#2b2b33\"}"};
