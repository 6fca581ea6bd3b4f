// Makes the world's bodies from the scene's nodes.
#include "physics/settings.h"
#include "shot/bodies_state.h"

#include <string.h>

enum { MOST_BODIES = 1000000, MOST_JOINTS = 1000000 };

static const BodyParams *params_of(const Scene *scene, int node) {
    return ((const ObjectCommon *)scene->nodes.items[node].entity->common.values)->body;
}

int bodies_member_at(const Bodies *bodies, int node) {
    while (node != NO_NODE && bodies->rider_of[node] < 0)
        node = bodies->scene->nodes.items[node].parent;
    return node == NO_NODE ? -1 : bodies->riders.items[bodies->rider_of[node]].member;
}

int bodies_add_member(Bodies *bodies, const Stage *stage, int node, int owner, RigidShape *shape,
                      double mass) {
    const BodyParams *params = params_of(bodies->scene, owner);
    const RigidPose frame = rigid_pose_of(&stage->world_from_node[node]);
    ARRAY_PUSH(bodies->members, (Member){node, owner, params, shape, scalar_or(params->release, -INFINITY)});
    ARRAY_PUSH(bodies->world.bodies,
               (RigidBody){shape, bodies_surface_of(params), mass, params->damping, params->angular_damping,
                           params->can_sleep, node,
                           .state = {rigid_compose(&frame, &shape->placement), .guided = true}});
    return (int)bodies->members.count - 1;
}

void bodies_add_rider(Bodies *bodies, const Stage *stage, int node, int member) {
    bodies->rider_of[node] = (int)bodies->riders.count;
    ARRAY_PUSH(bodies->riders, (Rider){node, member});
    bodies_seat_rider(bodies, stage, &bodies->riders.items[bodies->riders.count - 1]);
}

void bodies_seat_rider(const Bodies *bodies, const Stage *stage, Rider *rider) {
    const Affine body = rigid_affine(&bodies->world.bodies.items[rider->member].state.pose),
                 *node = &stage->world_from_node[rider->node];
    rider->body_from_node = (Affine){frame_local(&body, node->x), frame_local(&body, node->y),
                                     frame_local(&body, node->z), frame_local_point(&body, node->origin)};
}

static bool is_keyed(const Entity *entity, size_t from, size_t end) {
    for (size_t i = 0; i < entity->common.track_count; i++)
        if (entity->common.tracks[i].offset >= from && entity->common.tracks[i].offset < end)
            return true;
    return false;
}

static bool is_moved(const Entity *entity) {
    return is_keyed(entity, offsetof(ObjectCommon, position), offsetof(ObjectCommon, material)) ||
           animated_changes(&entity->steering);
}

// Says which of an object's keys a body would leave without effect.
static bool check_animation(const Scene *scene, int index, Report *report) {
    const Node *node = &scene->nodes.items[index];
    const BodyParams *params = params_of(scene, index);
    if (is_keyed(node->entity, offsetof(ObjectCommon, scale), offsetof(ObjectCommon, pivot)))
        return report_add(report, bodies_source(scene, index, "scale"),
                          "a rigid body's scale cannot change; use a fixed one");
    const ColliderParams *collider = ((const ObjectCommon *)node->entity->common.values)->collider;
    if (collider && json_length(bodies_source(scene, index, "collider")))
        report_warn(
            report, bodies_source(scene, index, "collider"),
            "a body collides already, with its own friction and restitution; move them into \"body\"");
    const Node *parent = node->parent == NO_NODE ? NULL : &scene->nodes.items[node->parent];
    if (isnan(params->release) && (is_moved(node->entity) || (parent && parent->moves && !parent->driven)))
        report_warn(report, bodies_source(scene, index, "body"),
                    "its animation only gives the place where it starts; add \"release\" to follow it until "
                    "that time");
    for (int i = index; i < node->end && !params->ragdoll; i++) {
        const Node *part = &scene->nodes.items[i];
        if (i > index && part->simulated) {
            i = part->end - 1;
        } else if (part->family == FAMILY_OBJECT &&
                   (animated_changes(&part->entity->own) || (i > index && is_moved(part->entity)))) {
            report_warn(
                report, bodies_source(scene, index, "body"),
                "its shape changes, but it collides as it is at the start; for moving parts, use joints");
            break;
        }
    }
    return true;
}

static bool add_body(Bodies *bodies, ShapeShelf *shelf, const Stage *stage, int node, const Setup *setup,
                     Report *report) {
    const BodyParams *params = params_of(bodies->scene, node);
    if (!check_animation(bodies->scene, node, report))
        return false;
    const Prop *prop = setup->watch_node(setup, node, true);
    if (params->ragdoll)
        return bodies_add_ragdoll(bodies, stage, prop, report);
    const RigidPose frame = rigid_pose_of(&stage->world_from_node[node]);
    RigidShape *shape = bodies_shape_of(bodies, shelf, prop, &frame, report);
    if (!shape)
        return false;
    const double mass = scalar_or(params->mass, body_density(params) * shape->moments.volume);
    bodies_add_rider(bodies, stage, node, bodies_add_member(bodies, stage, node, node, shape, mass));
    return true;
}

static bool add_members(Bodies *bodies, const Stage *stage, const Setup *setup, Report *report) {
    ShapeShelf shelf = {0};
    bool sound = true;
    for (int i = 0; i < (int)bodies->scene->nodes.count && bodies->members.count <= MOST_BODIES; i++)
        if (bodies->scene->nodes.items[i].simulated)
            sound &= add_body(bodies, &shelf, stage, i, setup, report);
    bodies_clear_shelf(&shelf);
    return sound && (bodies->members.count <= MOST_BODIES ||
                     report_add(report, bodies->scene->document.root,
                                "there are more than %d rigid bodies; use fewer", MOST_BODIES));
}

static void add_fixtures(Bodies *bodies, const Colliders *colliders) {
    bodies->fixture_count = colliders->fixed_count;
    bodies->fixtures = memory_zeroed(colliders->fixed_count, sizeof(Fixture));
    for (size_t i = 0; i < colliders->fixed_count; i++) {
        const Collider *collider = &colliders->items[i];
        Fixture *fixture = &bodies->fixtures[i];
        ARRAY_PUSH(bodies->world.bodies,
                   (RigidBody){bodies_fit_fixture(bodies->scene, fixture, collider), .tag = collider->node,
                               .state.pose = rigid_pose_of(&collider->frame.after)});
        fixture->seen = fixture->built;
    }
}

static void find_carriers(Bodies *bodies) {
    RigidBody *all = bodies->world.bodies.items;
    for (size_t i = 0; i < bodies->world.bodies.count; i++) {
        const int node = i < bodies->members.count ? bodies->members.items[i].owner : all[i].tag;
        const int carrier =
            node == NO_NODE ? -1 : bodies_member_at(bodies, bodies->scene->nodes.items[node].parent);
        all[i].carrier = carrier < 0 ? NULL : &all[carrier];
    }
}

static void warn_of_overlaps(Bodies *bodies, const Setup *setup, Report *report) {
    RigidOverlap deepest;
    const size_t count =
        rigid_count_overlaps(&bodies->world, &(RigidTick){setup->time, setup->step, setup->pool}, &deepest);
    if (!count)
        return;
    const int side = (size_t)deepest.bodies[1] < bodies->members.count;
    const char *other = bodies_name(bodies, deepest.bodies[!side]);
    Text message = {0};
    text_printf(&message, "it starts overlapping %s%s%s by %.3g m", other ? "\"" : "",
                other ? other : "another object", other ? "\"" : "", deepest.depth);
    if (count > 1)
        text_printf(&message, ", and %zu more pairs overlap less", count - 1);
    report_warn(report,
                bodies_source(bodies->scene, bodies->members.items[deepest.bodies[side]].owner, "body"),
                "%s; they will be eased apart", message.bytes);
    text_free(&message);
}

bool bodies_open(Bodies **opened, Stage *ticks, const Setup *setup, Report *report) {
    const Scene *scene = ticks->scene;
    const List *joints = &((const PhysicsSettings *)setup->values)->joints;
    bool any = joints->count;
    for (size_t i = 0; i < scene->nodes.count; i++)
        any |= scene->nodes.items[i].simulated;
    *opened = NULL;
    if (!any)
        return true;
    if (joints->count > MOST_JOINTS)
        return report_add(report, json_follow(scene->document.root, "physics.joints"),
                          "there are more than %d; use fewer", MOST_JOINTS);
    Bodies *bodies = *opened = memory_zeroed(1, sizeof *bodies);
    bodies->scene = scene;
    bodies->rider_of =
        memset(memory_zeroed(scene->nodes.count, sizeof(int)), -1, scene->nodes.count * sizeof(int));
    for (; bodies->joint_count < joints->count; bodies->joint_count++)
        ARRAY_PUSH(bodies->world.joints, (RigidJoint){0});
    if (!add_members(bodies, ticks, setup, report))
        return false;
    add_fixtures(bodies, setup->colliders);
    if (!bodies_add_joints(bodies, ticks, joints, report))
        return false;
    find_carriers(bodies);
    bodies_find_waters(bodies);
    bodies_fit_ragdolls(bodies, ticks);
    rigid_start(&bodies->world, setup->step, setup->isa);
    bodies_begin(bodies);
    warn_of_overlaps(bodies, setup, report);
    return true;
}

void bodies_close(Bodies *bodies) {
    rigid_free(&bodies->world);
    for (size_t i = 0; i < bodies->shapes.count; i++) {
        rigid_shape_free(bodies->shapes.items[i]);
        free(bodies->shapes.items[i]);
    }
    for (size_t i = 0; i < bodies->fixture_count; i++)
        rigid_shape_free(&bodies->fixtures[i].shape);
    exposure_free(&bodies->exposure);
    free((void *)bodies->shapes.items);
    free(bodies->fixtures);
    free(bodies->members.items);
    free(bodies->riders.items);
    free(bodies->rider_of);
    free(bodies->sockets.items);
    free(bodies->waters.items);
    free(bodies->hits.items);
    free(bodies);
}
