// From `physics.joints` to the world's joints.
#include "shot/bodies_state.h"

#include <string.h>

static JointKind kind_of(const Variant *variant) {
    return (JointKind)param_type_index(&BODY_JOINT_FAMILY, variant->type);
}

static bool is_tether(JointKind kind) {
    return kind == JOINT_DISTANCE || kind == JOINT_SPRING;
}

// What a type has no key for reads as zero, and must not.
static RigidJointControls controls_of(JointKind kind, const JointParams *params, double first_length) {
    RigidJointControls controls = rigid_no_controls();
    const double unit = kind == JOINT_BALL || kind == JOINT_HINGE ? scalar_radians(1) : 1;
    if (kind != JOINT_FIXED) {
        controls.low = params->limits.x * unit;
        controls.high = params->limits.y * unit;
    }
    if (kind == JOINT_BALL)
        controls.swing = params->swing * unit;
    if (kind == JOINT_HINGE || kind == JOINT_SLIDER) {
        controls.speed = params->motor.speed * unit;
        controls.target = controls.last_target = params->motor.target * unit;
        controls.strength = params->motor.strength;
    }
    controls.friction = params->friction;
    controls.length = controls.last_length = scalar_or(params->length, first_length);
    controls.stiffness = params->stiffness;
    controls.damping = params->damping;
    return controls;
}

// Returns whether it is weaker than before.
static bool set_strength(RigidJoint *joint, const JointParams *params) {
    const double force = scalar_or(params->break_force, INFINITY),
                 torque = is_tether(joint->kind) ? INFINITY : scalar_or(params->break_torque, INFINITY);
    const bool weaker = force < joint->break_force || torque < joint->break_torque;
    joint->break_force = force;
    joint->break_torque = torque;
    return weaker;
}

void bodies_control_joints(Bodies *bodies, const List *joints) {
    const Variant *variants = joints->items;
    for (size_t i = 0; i < joints->count; i++) {
        RigidJoint *joint = &bodies->world.joints.items[i];
        RigidJointControls *old = &joint->controls,
                           now = controls_of(joint->kind, variants[i].values, old->length);
        now.last_target = old->target;
        now.last_length = old->length;
        joint->changed = memcmp(&now, old, sizeof now) != 0; // NOLINT: NaN must equal NaN
        joint->changed |= set_strength(joint, variants[i].values);
        *old = now;
    }
}

static int add_anchor(Bodies *bodies, const Stage *stage, int node) {
    const RigidPose pose =
        node == NO_NODE ? rigid_pose_identity() : rigid_pose_of(&stage->world_from_node[node]);
    ARRAY_PUSH(bodies->world.bodies, (RigidBody){.tag = node, .state.pose = pose});
    return (int)bodies->world.bodies.count - 1;
}

static void place_frames(const Bodies *bodies, const JointParams *params, Vec3 origin, Vec3 other_origin,
                         RigidJoint *joint) {
    const RigidBody *all = bodies->world.bodies.items;
    const Vec3 anchor = isnan(params->anchor.x) ? origin : params->anchor;
    const Vec3 axis =
        isnan(params->axis.x) ? vec3_sub(all[joint->bodies[1]].state.pose.position, anchor) : params->axis;
    RigidPose ends[2] = {{anchor, quat_between((Vec3){0, 0, 1}, axis)}};
    ends[1] = ends[0];
    if (is_tether(joint->kind))
        ends[0].position = isnan(params->to_anchor.x) ? other_origin : params->to_anchor;
    for (int side = 0; side < 2; side++)
        joint->frames[side] = rigid_relative(&all[joint->bodies[side]].state.pose, &ends[side]);
    joint->controls = controls_of(joint->kind, params, vec3_distance(ends[0].position, ends[1].position));
}

static bool add_joint(Bodies *bodies, const Stage *stage, const Variant *variant, size_t index,
                      const Json *source, Report *report) {
    const Scene *scene = bodies->scene;
    const JointParams *params = variant->values;
    const int node = scene_linked(scene, NO_NODE, params->body),
              to = scene_linked(scene, NO_NODE, params->to);
    const int own = bodies_member_at(bodies, node), other = bodies_member_at(bodies, to);
    if (own < 0)
        return report_add(report, json_follow(source, "body"),
                          "\"%s\" is no rigid body; give it \"body\": {}%s", params->body.name,
                          other < 0 ? "" : ", or swap \"body\" and \"to\"");
    if (own == other)
        return report_add(report, json_follow(source, "to"), "both ends are on the same body; name another");
    RigidJoint *joint = &bodies->world.joints.items[index];
    *joint = (RigidJoint){kind_of(variant),
                          {other < 0 ? add_anchor(bodies, stage, to) : other, own},
                          .break_time = scalar_or(params->break_time, INFINITY)};
    set_strength(joint, params);
    place_frames(bodies, params, stage->world_from_node[node].origin,
                 to == NO_NODE ? vec3_all(0) : stage->world_from_node[to].origin, joint);
    if (joint->kind == JOINT_DISTANCE &&
        !(isnan(joint->controls.low) ? joint->controls.length > 0 : joint->controls.high > 0))
        return report_add(report, source,
                          "its ends are in the same place; part them, or use a \"ball\" joint");
    if (!params->collide && to != NO_NODE) {
        const int first = other < 0 ? to : bodies->members.items[other].node;
        ARRAY_PUSH(
            bodies->world.exemptions,
            (RigidExemption){own, first, other < 0 ? scene->nodes.items[to].end : first + 1, (int)index});
    }
    return true;
}

bool bodies_add_joints(Bodies *bodies, const Stage *stage, const List *joints, Report *report) {
    const Json *list = json_follow(bodies->scene->document.root, "physics.joints"), *source = list->child;
    const bool as_written = json_length(list) == joints->count;
    bool sound = true;
    for (size_t i = 0; i < joints->count; i++) {
        sound &= add_joint(bodies, stage, (const Variant *)joints->items + i, i, as_written ? source : list,
                           report);
        source = as_written ? source->next : source;
    }
    return sound;
}
