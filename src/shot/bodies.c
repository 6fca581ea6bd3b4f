// The bodies from tick to tick.
#include "physics/settings.h"
#include "shot/bodies_state.h"

#include <string.h>

// A push that changes no speed by this much, in metres a second, does not wake a body.
static const double SLIGHT = 1e-4;

static void refresh_movables(Bodies *bodies) {
    for (size_t i = 0; bodies->pushed && i < bodies->members.count; i++) {
        const RigidBody *body = &bodies->world.bodies.items[i];
        Movable *movable = &bodies->members.items[i].movable;
        *movable = (Movable){rigid_inverse_mass(body),  rigid_inverse_inertia(body),
                             body->state.pose.position, body->state.velocity,
                             body->state.spin,          .step = movable->step};
    }
}

// The limbs of a ragdoll turn as one, about the first.
static void release(Bodies *bodies, size_t index) {
    const Member *member = &bodies->members.items[index];
    RigidState *state = &bodies->world.bodies.items[index].state;
    const Vec3 center =
        bodies->world.bodies.items[bodies_member_at(bodies, member->owner)].state.pose.position;
    const Vec3 spin = vec3_scale(member->params->angular_velocity, scalar_radians(1));
    state->velocity = vec3_add(vec3_add(state->velocity, member->params->velocity),
                               vec3_cross(spin, vec3_sub(state->pose.position, center)));
    state->spin = vec3_add(state->spin, spin);
    state->guided = false;
}

static void note_velocities(Bodies *bodies) {
    for (size_t i = 0; i < bodies->members.count; i++) {
        bodies->members.items[i].earlier_velocity = bodies->world.bodies.items[i].state.velocity;
        bodies->members.items[i].earlier_spin = bodies->world.bodies.items[i].state.spin;
    }
}

// One that has a release time is guided for a tick at least, to learn its velocity.
void bodies_begin(Bodies *bodies) {
    for (size_t i = 0; i < bodies->members.count; i++)
        if (isinf(bodies->members.items[i].release))
            release(bodies, i);
    note_velocities(bodies);
}

// The stage shows what a body carries where it was a tick ago.
static void guide(RigidBody *body, RigidPose goal, double step) {
    const RigidState *carrier = body->carrier ? &body->carrier->state : NULL;
    if (carrier && !carrier->guided) {
        const RigidPose held = rigid_relative(&carrier->pose, &goal);
        const RigidPose ahead =
            rigid_moved(&carrier->pose, vec3_scale(carrier->velocity, step), vec3_scale(carrier->spin, step));
        goal = rigid_compose(&ahead, &held);
    }
    rigid_guide(body, &goal, step);
}

// Returns whether it grips less than before, so that what sleeps on it may slip.
static bool change_surface(RigidBody *body, RigidSurface surface) {
    const bool slicker = surface.static_friction < body->surface.static_friction ||
                         surface.rolling_friction < body->surface.rolling_friction;
    body->surface = surface;
    return slicker;
}

static void take_keyed_values(Bodies *bodies, Stage *stage) {
    for (size_t i = 0; i < bodies->members.count; i++) {
        const Animated *common = &bodies->scene->nodes.items[bodies->members.items[i].owner].entity->common;
        if (!animated_changes(common))
            continue;
        const BodyParams *params = ((const ObjectCommon *)stage_values(stage, common))->body;
        RigidBody *body = &bodies->world.bodies.items[i];
        if (change_surface(body, bodies_surface_of(params)))
            body->state.rest = 0;
        body->damping = params->damping;
        body->angular_damping = params->angular_damping;
    }
}

static void guide_all(Bodies *bodies, const Stage *stage, const Tick *tick) {
    RigidBody *body = bodies->world.bodies.items, *end = body + bodies->world.bodies.count;
    for (size_t i = 0; i < bodies->members.count; i++)
        if (body[i].state.guided && tick->index > 0 &&
            bodies->members.items[i].release < tick->time + tick->step * (1 - 1e-6))
            release(bodies, i);
    for (const Member *member = bodies->members.items; member < bodies->members.items + bodies->members.count;
         member++, body++)
        if (body->state.guided) {
            const RigidPose frame = rigid_pose_of(&stage->world_from_node[member->node]);
            guide(body, rigid_compose(&frame, &member->shape->placement), tick->step);
        }
    for (size_t i = 0; i < bodies->fixture_count; i++, body++) {
        const Collider *collider = &tick->colliders->items[i];
        Fixture *fixture = &bodies->fixtures[i];
        body->shape = bodies_fit_fixture(bodies->scene, fixture, collider);
        const bool flows = collider->shell && collider->shell->earlier;
        body->deforms = flows || fixture->seen != fixture->built;
        const bool slicker = change_surface(
            body, (RigidSurface){collider->friction, collider->friction, 0, collider->restitution});
        // It may have vanished from under one that sleeps, or let it slip.
        for (size_t k = 0; (slicker || (body->deforms && !flows)) && k < bodies->members.count; k++)
            bodies->world.bodies.items[k].state.rest = 0;
        fixture->seen = fixture->built;
        guide(body, rigid_pose_of(&collider->frame.after), tick->step);
    }
    for (; body < end; body++)
        if (body->tag != NO_NODE)
            guide(body, rigid_pose_of(&stage->world_from_node[body->tag]), tick->step);
}

static void log_hits(Bodies *bodies, const Tick *tick) {
    const double oldest = tick->time - 1 / bodies->scene->fps - tick->step;
    size_t stale = 0;
    while (stale < bodies->hits.count && bodies->hits.items[stale].time < oldest)
        stale++;
    bodies->hits.count -= stale;
    if (stale)
        memmove(bodies->hits.items, bodies->hits.items + stale, bodies->hits.count * sizeof(RigidHit));
    for (size_t i = 0; i < bodies->world.hits.count; i++)
        ARRAY_PUSH(bodies->hits, bodies->world.hits.items[i]);
}

bool bodies_step(Bodies *bodies, Stage *ticks, const Tick *tick, Report *report) {
    RigidWorld *world = &bodies->world;
    take_keyed_values(bodies, ticks);
    guide_all(bodies, ticks, tick);
    note_velocities(bodies);
    bodies_control_joints(bodies, &((const PhysicsSettings *)tick->final_values)->joints);
    bodies_feel_forces(bodies, ticks, tick);
    for (size_t i = 0; tick->index == 0 && i < bodies->members.count; i++)
        if (bodies->members.items[i].params->asleep)
            rigid_put_to_sleep(&world->bodies.items[i]);
    const int wild = rigid_step(world, &(RigidTick){tick->time, tick->step, tick->pool});
    if (wild >= 0) {
        const char *name = bodies_name(bodies, wild);
        return report_add(
            report, bodies_source(bodies->scene, bodies->members.items[wild].owner, "body"),
            "\"%s\" at %g s: the simulation blew up; weaken the forces on it, or shorten physics.step",
            name ? name : "body", tick->time + tick->step);
    }
    bodies_fit_ragdolls(bodies, ticks);
    log_hits(bodies, tick);
    refresh_movables(bodies);
    return true;
}

void bodies_absorb(Bodies *bodies) {
    for (size_t i = 0; bodies->pushed && i < bodies->members.count; i++) {
        const Movable *movable = &bodies->members.items[i].movable;
        RigidBody *body = &bodies->world.bodies.items[i];
        RigidState *state = &body->state;
        const double change =
            vec3_length(movable->kick) + vec3_length(movable->spin_kick) * body->shape->radius;
        if (state->guided || (change == 0 && vec3_length(movable->shift) == 0) ||
            (state->asleep && change < SLIGHT))
            continue;
        state->velocity = vec3_add(state->velocity, movable->kick);
        state->spin = vec3_add(state->spin, movable->spin_kick);
        state->pose = rigid_moved(&state->pose, movable->shift, movable->turn);
        state->rest = change < SLIGHT ? state->rest : 0;
        state->asleep = false;
    }
    refresh_movables(bodies);
}

void bodies_archive(Bodies *bodies, Archive *archive) {
    rigid_archive(&bodies->world, archive);
    for (size_t i = 0; i < bodies->members.count; i++) {
        ARCHIVE_VALUE(archive, bodies->members.items[i].earlier_velocity);
        ARCHIVE_VALUE(archive, bodies->members.items[i].earlier_spin);
    }
    for (size_t i = 0; i < bodies->fixture_count; i++)
        ARCHIVE_VALUE(archive, bodies->fixtures[i].seen);
    for (size_t i = 0; i < bodies->members.count + bodies->fixture_count; i++)
        ARCHIVE_VALUE(archive, bodies->world.bodies.items[i].surface);
    if (bodies->has_ragdolls)
        ARCHIVE_ITEMS(archive, bodies->riders.items, bodies->riders.count);
    ARCHIVE_ARRAY(archive, bodies->hits);
    if (archive->restoring)
        refresh_movables(bodies);
}

void bodies_place(const Bodies *bodies, int node, double share, Affine *world_from_node) {
    const Rider *rider = bodies->rider_of[node] < 0 ? NULL : &bodies->riders.items[bodies->rider_of[node]];
    const RigidState *state = rider ? &bodies->world.bodies.items[rider->member].state : NULL;
    if (!state || state->guided)
        return;
    RigidPose pose = state->pose;
    if (share < 1 && !state->asleep)
        pose = (RigidPose){vec3_lerp(state->earlier.position, pose.position, share),
                           quat_slerp(state->earlier.rotation, pose.rotation, share)};
    const Affine world_from_body = rigid_affine(&pose);
    *world_from_node = affine_multiply(&world_from_body, &rider->body_from_node);
}

// Simulators meet a ragdoll as one changing mesh, which they cannot push.
Movable *bodies_movable(Bodies *bodies, int node) {
    Member *member = &bodies->members.items[bodies_member_at(bodies, node)];
    if (!bodies->pushed) {
        bodies->pushed = true;
        refresh_movables(bodies);
    }
    return member->params->ragdoll ? NULL : &member->movable;
}

void bodies_surface(const Bodies *bodies, int node, ColliderParams *surface) {
    const RigidSurface *own = &bodies->world.bodies.items[bodies_member_at(bodies, node)].surface;
    *surface = (ColliderParams){own->friction, own->restitution};
}
