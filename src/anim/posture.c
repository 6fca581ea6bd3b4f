#include "anim/posture.h"

double twist_about(Quat rotation, Vec3 axis) {
    const double sine = vec3_dot(quat_vector(rotation), axis);
    return 2 * scalar_atan2(rotation.w < 0 ? -sine : sine, fabs(rotation.w));
}

static Quat swing_of(Quat rotation, Vec3 axis, double twist) {
    return quat_multiply(rotation, quat_from_axis_angle(axis, -twist));
}

static void keep_within_limits(Link *link) {
    if (link->type != LINK_BALL) {
        link->amount = scalar_clamp(link->amount, link->min, link->max);
    } else if (isfinite(link->cone) || isfinite(link->max)) {
        const double twist = twist_about(link->turn, link->axis);
        Vec3 swing = quat_to_turn(swing_of(link->turn, link->axis, twist));
        if (vec3_length(swing) > link->cone)
            swing = vec3_scale(vec3_normalize(swing), link->cone);
        link->turn =
            quat_multiply(quat_from_turn(swing),
                          quat_from_axis_angle(link->axis, scalar_clamp(twist, link->min, link->max)));
    }
}

void link_step(Link *link, Vec3 step) {
    if (link->type == LINK_BALL)
        link->turn = quat_normalize(quat_multiply(link->turn, quat_from_turn(step)));
    else if (link->type != LINK_FIXED)
        link->amount += vec3_dot(step, link->axis);
    keep_within_limits(link);
}

Vec3 link_step_between(const Link *link, Vec3 from, Vec3 to) {
    if (link->type == LINK_PRISMATIC)
        return vec3_scale(link->axis, vec3_dot(vec3_sub(to, from), link->axis));
    if (link->type == LINK_BALL) {
        const Vec3 normal = vec3_cross(from, to);
        return vec3_scale(vec3_normalize(normal), scalar_atan2(vec3_length(normal), vec3_dot(from, to)));
    }
    const Vec3 a = vec3_across(from, link->axis), b = vec3_across(to, link->axis);
    if (vec3_length(a) * vec3_length(b) <= 1e-9 * vec3_length(from) * vec3_length(to))
        return vec3_all(0);
    double angle = scalar_atan2(vec3_dot(vec3_cross(a, b), link->axis), vec3_dot(a, b));
    if (isfinite(link->max)) // the long way round may be the one that the limits allow
        angle -= 2 * PI * round((link->amount + angle - (link->min + link->max) / 2) / (2 * PI));
    return vec3_scale(link->axis, angle);
}

Vec3 link_local(const Link *link, Vec3 point) {
    Affine inverse;
    return affine_invert(&link->frame, &inverse)
               ? affine_vector(&inverse, vec3_sub(point, link->frame.origin))
               : vec3_all(0);
}

void posture_place(Posture *posture, int index) {
    Link *link = &posture->links[index];
    JointPose pose = link->base;
    if (link->type == LINK_BALL)
        pose.rotation = quat_multiply(pose.rotation, link->turn);
    if (link->type == LINK_REVOLUTE)
        pose.rotation = quat_multiply(pose.rotation, quat_from_axis_angle(link->axis, link->amount));
    if (link->type == LINK_PRISMATIC)
        pose.translation =
            vec3_add_scaled(pose.translation, quat_rotate(pose.rotation, link->axis), link->amount);
    const Affine local = quat_to_affine(pose.rotation, vec3_all(1), pose.translation);
    const Affine frame =
        link->parent == NO_JOINT ? local : affine_multiply(&posture->links[link->parent].place, &local);
    link->frame = frame;
    link->place = (Affine){vec3_scale(frame.x, pose.scale.x), vec3_scale(frame.y, pose.scale.y),
                           vec3_scale(frame.z, pose.scale.z), frame.origin};
}

void posture_place_all(Posture *posture) {
    for (int i = 0; i < (int)posture->skeleton.count; i++)
        posture_place(posture, i);
}

Affine *posture_rest(const Skeleton *skeleton, Arena *arena) {
    Affine *places = arena_alloc(arena, skeleton->count, sizeof *places);
    for (size_t i = 0; i < skeleton->count; i++) {
        const Joint *joint = &skeleton->joints[i];
        const Affine local = joint_pose_affine(&joint->rest);
        places[i] = joint->parent == NO_JOINT ? local : affine_multiply(&places[joint->parent], &local);
    }
    return places;
}

// The link arrives as a free ball, turned by the file's motion.
static void apply_control(Link *link, const JointControl *control, bool loaded) {
    const double unit = control->type == LINK_PRISMATIC ? 1 : PI / 180;
    link->type = control->type;
    link->give = link->type == LINK_FIXED ? 0 : 1 - control->stiffness;
    if (loaded)
        link->base.translation = vec3_add(link->base.translation, control->offset);
    if (!isnan(control->axis.x) || link->type != LINK_BALL)
        link->axis = isnan(control->axis.x) ? (Vec3){0, 0, 1} : vec3_normalize(control->axis);
    if (!isnan(control->limits.x)) {
        link->min = control->limits.x * unit;
        link->max = control->limits.y * unit;
    }
    if (link->type == LINK_BALL) {
        link->cone = isnan(control->swing) ? scalar_max(-link->min, link->max) : control->swing * unit;
        link->turn = quat_multiply(link->turn, quat_from_degrees(control->value));
    } else {
        const double twist = link->type == LINK_REVOLUTE ? twist_about(link->turn, link->axis) : 0;
        link->base.rotation = quat_multiply(link->base.rotation, swing_of(link->turn, link->axis, twist));
        link->amount = twist + control->value.x * unit;
    }
    keep_within_limits(link);
}

// A bone points to the first child, or at the end of a limb onward from the parent.
static void point_bones(const Skeleton *skeleton, Link *links) {
    for (size_t i = 0; i < skeleton->count; i++) {
        const JointPose *rest = &skeleton->joints[i].rest;
        const Vec3 onward = vec3_normalize(quat_rotate(quat_conjugate(rest->rotation), rest->translation));
        links[i].axis = vec3_length(onward) > 0 ? onward : (Vec3){0, 1, 0};
    }
    for (size_t i = skeleton->count; i-- > 0;) {
        const Joint *joint = &skeleton->joints[i];
        if (joint->parent != NO_JOINT && vec3_length(joint->rest.translation) > 0)
            links[joint->parent].axis = vec3_normalize(joint->rest.translation);
    }
}

Posture posture_forward(const Rigging *rigging, const void *values, double time, Arena *arena) {
    Posture posture = {rigging_skeleton(rigging, values, arena), rigging->skeleton(values) != NULL};
    const Skeleton *skeleton = &posture.skeleton;
    posture.links = arena_alloc(arena, skeleton->count, sizeof(Link));
    posture.weights = arena_alloc(arena, skeleton->weight_count, sizeof(double));
    JointPose *poses = arena_alloc(arena, skeleton->count, sizeof *poses);
    for (size_t i = 0; i < skeleton->count; i++)
        poses[i] = skeleton->joints[i].rest;
    if (posture.loaded)
        rigging->play(values, time, poses, posture.weights);

    for (size_t i = 0; i < skeleton->count; i++) {
        const Quat rest = skeleton->joints[i].rest.rotation;
        posture.links[i] = (Link){.parent = skeleton->joints[i].parent,
                                  .base = {poses[i].translation, rest, poses[i].scale},
                                  .turn = quat_multiply(quat_conjugate(rest), poses[i].rotation),
                                  .min = -INFINITY,
                                  .max = INFINITY,
                                  .cone = INFINITY,
                                  .give = 1};
    }
    point_bones(skeleton, posture.links);
    const JointControl **controls = controls_by_joint(values, skeleton, arena);
    for (size_t i = 0; i < skeleton->count; i++)
        if (controls[i])
            apply_control(&posture.links[i], controls[i], posture.loaded);
    posture_place_all(&posture);
    return posture;
}
