#include "physics/rigid/islands.h"

// The speeds below which a body is still, in its own radii per second. One that only hangs or floats must be
// far slower, since nothing would stop it.
static const double STILL = 0.02, STILL_UNSUPPORTED = 1e-4, LARGEST_RADIUS = 0.5;

typedef struct Islander {
    uint32_t parent;
    bool supported, jointed, restless;
} Islander;

static uint32_t root_of(Islander *members, uint32_t body) {
    while (members[body].parent != body)
        body = members[body].parent = members[members[body].parent].parent;
    return body;
}

bool islands_is_stirred(const RigidBody *body) {
    const RigidState *state = &body->state;
    if (state->guided)
        return body->deforms ||
               vec3_dot(state->velocity, state->velocity) + vec3_dot(state->spin, state->spin) > 0;
    const Vec3 change = vec3_sub(body->acceleration, state->resting_acceleration);
    return state->rest < ISLANDS_REST ||
           vec3_dot(change, change) > 1e-4 * vec3_dot(body->acceleration, body->acceleration);
}

bool islands_joint_drives(const RigidJoint *joint) {
    return joint->changed || fabs(joint->controls.speed) > 0;
}

static void connect(Islander *members, const RigidWorld *world, uint32_t a, uint32_t b) {
    const RigidBody *first = &world->bodies.items[a], *second = &world->bodies.items[b];
    if (first->state.guided)
        members[b].restless |= islands_is_stirred(first);
    else if (second->state.guided)
        members[a].restless |= islands_is_stirred(second);
    else
        members[root_of(members, b)].parent = root_of(members, a);
}

static void time_rest(RigidBody *body, const Islander *member, const Islander *root, double step) {
    RigidState *state = &body->state;
    const double radius = body->shape->radius,
                 speed = vec3_length(state->velocity) + vec3_length(state->spin) * radius;
    // A small part of a jointed whole is judged as the whole would be.
    const double scale = scalar_min(member->jointed ? 4 * radius : radius, LARGEST_RADIUS);
    const bool still = speed < (root->supported ? STILL : STILL_UNSUPPORTED) * scale;
    if (state->rest < ISLANDS_REST)
        state->resting_acceleration = body->acceleration;
    const bool stirred = state->rest >= ISLANDS_REST && islands_is_stirred(body);
    state->rest = still && body->can_sleep && !member->restless && !stirred ? state->rest + step : 0;
}

void islands_update(Islands *islands, RigidWorld *world, const PairList *pairs, double step) {
    Islander *members = ARRAY_RESERVE(islands->members, world->bodies.count);
    for (uint32_t i = 0; i < world->bodies.count; i++)
        members[i] = (Islander){i};
    for (const Pair *pair = pairs->pairs.items; pair < pairs->pairs.items + pairs->pairs.count; pair++)
        if (pair->count) {
            connect(members, world, pair->a, pair->b);
            members[pair->a].supported = members[pair->b].supported = true;
        }
    for (size_t i = 0; i < world->joints.count; i++) {
        const RigidJoint *joint = &world->joints.items[i];
        if (isinf(rigid_joint_broke(world, i)))
            connect(members, world, (uint32_t)joint->bodies[0], (uint32_t)joint->bodies[1]);
        for (int side = 0; side < 2; side++) {
            members[joint->bodies[side]].restless |= islands_joint_drives(joint);
            members[joint->bodies[side]].jointed = true;
        }
    }
    for (uint32_t i = 0; i < world->bodies.count; i++)
        members[root_of(members, i)].supported |= members[i].supported;
    for (uint32_t i = 0; i < world->bodies.count; i++) {
        RigidBody *body = &world->bodies.items[i];
        if (!body->state.guided)
            time_rest(body, &members[i], &members[root_of(members, i)], step);
    }
    for (uint32_t i = 0; i < world->bodies.count; i++)
        members[root_of(members, i)].restless |= world->bodies.items[i].state.rest < ISLANDS_REST;
    for (uint32_t i = 0; i < world->bodies.count; i++) {
        RigidState *state = &world->bodies.items[i].state;
        const bool asleep = !state->guided && !members[root_of(members, i)].restless;
        if (asleep)
            state->velocity = state->spin = vec3_all(0);
        else if (state->asleep) // or it could doze off again before it has had time to fall
            state->rest = 0;
        state->asleep = asleep;
    }
}
