#include "physics/rigid/world.h"

#include "physics/rigid/islands.h"
#include "physics/rigid/solver.h"

// In radians a substep. Only a ball may spin faster, since nothing could follow the contacts of another
// shape.
static const double FASTEST_TURN = 1;

typedef struct Engine {
    Pairs pairs;
    Islands islands;
    Solver solver;
    bool surveyed; // the pairs have been found at least once
} Engine;

RigidJointControls rigid_no_controls(void) {
    return (RigidJointControls){NAN, NAN, NAN, NAN, NAN, NAN, NAN};
}

void rigid_start(RigidWorld *world, double step, Isa isa) {
    world->engine = memory_zeroed(1, sizeof *world->engine);
    for (RigidBody *body = world->bodies.items; body < world->bodies.items + world->bodies.count; body++) {
        body->state.earlier = body->goal = body->state.pose;
        body->state.guided |= body->mass == 0;
    }
    pairs_start(&world->engine->pairs, world);
    solver_start(&world->engine->solver, world, step, isa);
}

void rigid_free(RigidWorld *world) {
    if (world->engine) {
        pairs_free(&world->engine->pairs);
        solver_free(&world->engine->solver);
        free(world->engine->islands.members.items);
    }
    free(world->engine);
    free(world->bodies.items);
    free(world->joints.items);
    free(world->exemptions.items);
    free(world->hits.items);
}

void rigid_guide(RigidBody *body, const RigidPose *goal, double step) {
    const Quat from = body->state.pose.rotation, to = goal->rotation;
    const bool turns = from.x != to.x || from.y != to.y || from.z != to.z || from.w != to.w;
    body->goal = *goal;
    body->state.velocity = vec3_scale(vec3_sub(goal->position, body->state.pose.position), 1 / step);
    body->state.spin =
        turns ? vec3_scale(quat_to_turn(quat_multiply(to, quat_conjugate(from))), 1 / step) : vec3_all(0);
}

void rigid_put_to_sleep(RigidBody *body) {
    body->state.asleep = true;
    body->state.rest = ISLANDS_REST;
    body->state.resting_acceleration = body->acceleration;
}

double rigid_inverse_mass(const RigidBody *body) {
    return body->state.guided ? 0 : 1 / body->mass;
}

Affine rigid_inverse_inertia(const RigidBody *body) {
    const Vec3 inertia = body->shape->inertia;
    return rigid_tensor(body->state.pose.rotation,
                        vec3_scale(vec3_div(vec3_all(1), inertia), rigid_inverse_mass(body)));
}

double rigid_joint_broke(const RigidWorld *world, size_t joint) {
    return world->engine->solver.linkage.states[joint].broke;
}

// Returns whether any joint asks for motion.
static bool tend_joints(RigidWorld *world, const RigidTick *tick) {
    bool driven = false;
    for (size_t i = 0; i < world->joints.count; i++) {
        RigidJoint *joint = &world->joints.items[i];
        LinkState *state = &world->engine->solver.linkage.states[i];
        if (isinf(state->broke) && joint->break_time < tick->time + tick->step / 2) {
            state->broke = tick->time;
            world->bodies.items[joint->bodies[0]].state.rest =
                world->bodies.items[joint->bodies[1]].state.rest = 0;
        }
        driven |= islands_joint_drives(joint);
    }
    return driven;
}

static bool is_all_quiet(const RigidWorld *world) {
    for (const RigidBody *body = world->bodies.items; body < world->bodies.items + world->bodies.count;
         body++)
        if (islands_is_stirred(body) || !(body->state.guided || body->state.asleep))
            return false;
    return world->engine->surveyed;
}

static double share_before_breach(const RigidWorld *world, uint32_t fixed, uint32_t index, Vec3 move) {
    const RigidBody *a = &world->bodies.items[fixed], *b = &world->bodies.items[index];
    if (!a->shape || !a->state.guided || !pairs_may_touch(&world->engine->pairs, world, fixed, index))
        return 1;
    const RigidPose end = {vec3_add(b->state.pose.position, move), b->state.pose.rotation};
    Encounter encounter = {a->shape, b->shape, rigid_relative(&a->state.pose, &b->state.pose)};
    encounter.move = vec3_sub(rigid_relative(&a->goal, &end).position, encounter.pose.position);
    return contact_first_breach(&encounter);
}

// A body that was struck or turned aside may have met what its contacts did not foresee. It is held back
// where it would have gone through something fixed, and collides there in the next tick.
static Vec3 guarded_move(const RigidWorld *world, uint32_t index, Vec3 move, double step) {
    const Pairs *pairs = &world->engine->pairs;
    const RigidBody *body = &world->bodies.items[index];
    const double thickness = body->shape->thickness;
    const bool whirls = vec3_length(body->state.spin) * step > 0.5;
    const Vec3 foreseen = whirls ? vec3_all(0) : pairs->items.items[index].move;
    if (!(vec3_distance(move, foreseen) > thickness / 2 && vec3_length(move) < 1e9))
        return move;
    const Bounds start = rigid_shape_bounds(body->shape, &body->state.pose);
    BoxSearch search;
    box_search_start(&search, &pairs->broad.tree, box_swept(start, move));
    double share = 1;
    for (uint32_t other; box_search_next(&search, &other);)
        share = scalar_min(share, share_before_breach(world, other, index, move));
    for (size_t i = 0; i < pairs->broad.endless.count; i++)
        share = scalar_min(share, share_before_breach(world, pairs->broad.endless.items[i], index, move));
    return vec3_scale(move, share);
}

static int move_free_bodies(RigidWorld *world, double step) {
    const Solver *solver = &world->engine->solver;
    int wild = -1;
    for (uint32_t i = 0; i < world->bodies.count; i++) {
        RigidState *state = &world->bodies.items[i].state;
        if (state->guided || state->asleep)
            continue;
        const Mover *mover = &solver->movers[i];
        state->pose.position =
            vec3_add(state->pose.position, guarded_move(world, i, vec3_from_float(mover->moved), step));
        const Drive *drive = &solver->drives[i];
        const Quat change = {drive->change.x, drive->change.y, drive->change.z, drive->change_w};
        state->pose.rotation = quat_normalize(quat_multiply(change, state->pose.rotation));
        state->velocity = vec3_from_float(mover->velocity);
        state->spin = vec3_from_float(mover->spin);
        const double turn = vec3_length(state->spin) * step / solver->substeps;
        if (turn > FASTEST_TURN && world->bodies.items[i].shape->swing > 0)
            state->spin = vec3_scale(state->spin, FASTEST_TURN / turn);
        const double size = vec3_dot(state->pose.position, state->pose.position) +
                            vec3_dot(state->velocity, state->velocity) + vec3_dot(state->spin, state->spin);
        wild = wild < 0 && !(size < 1e26) ? (int)i : wild;
    }
    return wild;
}

int rigid_step(RigidWorld *world, const RigidTick *tick) {
    Engine *engine = world->engine;
    world->hits.count = 0;
    for (size_t i = 0; i < world->bodies.count; i++)
        world->bodies.items[i].state.earlier = world->bodies.items[i].state.pose;
    if (!tend_joints(world, tick) && is_all_quiet(world))
        return -1;
    engine->surveyed = true;
    pairs_update(&engine->pairs, world, tick);
    islands_update(&engine->islands, world, &engine->pairs.now, tick->step);
    solver_step(&engine->solver, world, &engine->pairs.now, tick);
    const int wild = move_free_bodies(world, tick->step);
    for (RigidBody *body = world->bodies.items; body < world->bodies.items + world->bodies.count; body++)
        if (body->state.guided)
            body->state.pose = body->goal;
    return wild;
}

void rigid_archive(RigidWorld *world, Archive *archive) {
    for (RigidBody *body = world->bodies.items; body < world->bodies.items + world->bodies.count; body++) {
        ARCHIVE_VALUE(archive, body->state);
        body->goal = body->state.pose;
    }
    ARCHIVE_ITEMS(archive, world->joints.items, world->joints.count);
    ARCHIVE_VALUE(archive, world->engine->surveyed);
    ARCHIVE_ITEMS(archive, world->engine->solver.linkage.states, world->joints.count);
    pairs_archive(&world->engine->pairs, archive);
}

size_t rigid_count_overlaps(RigidWorld *world, const RigidTick *tick, RigidOverlap *deepest) {
    Pairs pairs = {0};
    pairs_start(&pairs, world);
    pairs_update(&pairs, world, tick);
    size_t count = 0;
    *deepest = (RigidOverlap){0};
    for (size_t i = 0; i < pairs.now.pairs.count; i++) {
        const Pair *pair = &pairs.now.pairs.items[i];
        const Manifold *manifolds = pair_manifolds(&pairs.now, pair);
        double depth = 0;
        for (uint32_t m = 0; m < pair->count; m++)
            for (int k = 0; k < manifolds[m].count; k++)
                depth = scalar_max(depth, -manifolds[m].points[k].gap);
        const double thickness = scalar_min(world->bodies.items[pair->a].shape->thickness,
                                            world->bodies.items[pair->b].shape->thickness);
        if (depth < 2 * CONTACT_MARGIN * thickness)
            continue;
        count++;
        if (depth > deepest->depth)
            *deepest = (RigidOverlap){{(int)pair->a, (int)pair->b}, depth};
    }
    pairs_free(&pairs);
    return count;
}
