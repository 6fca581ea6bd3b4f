// A skeleton's larger bones become capsules, as thick as the flesh round them, held by limited joints.
// The smaller ones ride on those.
#include "anim/controls.h"
#include "shot/bodies_state.h"

#include <string.h>

// As shares of the skeleton's size: the shortest bone of a file that gets a limb, and the radius without
// flesh.
static const double SHORTEST = 0.04, BARE = 0.02;
// In degrees.
static const double SWING = 55, TWIST = 25, KNEE_BEND = 140, LEAST_BEND = 8;
// A joint's friction, in metres a second squared: times the limb's mass and radius, it gives a torque.
static const double SLACKNESS = 0.6;
enum { MOST_FLESH_POINTS = 4000, MOST_LIMBS = 1000 };

// A joint, and the bone from its parent to it.
typedef struct Bone {
    Vec3 end;
    double reach, longest; // of all that hangs below it, and of its children's bones
    int tip;               // the child with that bone
    int branches;          // children with a long reach
    double flesh, points;  // the sum of the distances to the surface points that are nearest to it
    // Of the surface beyond a last joint, such as a head: the sums of its points from there, and of their
    // squares.
    Vec3 knob;
    double knob_squares, knob_points;
    bool counts, is_limb; // it is at or below the hips; it starts a limb
    int member;
} Bone;

typedef struct Doll {
    Bodies *bodies;
    const Stage *stage;
    int node;
    Skeleton skeleton;
    const JointControl **controls;
    Bone *bones;
    int count;
    double size;
    bool typed; // the scene lists its joints, so all are meant
} Doll;

static int parent_of(const Doll *doll, int joint) {
    return doll->skeleton.joints[joint].parent;
}

static double length_of(const Doll *doll, int joint) {
    const int parent = parent_of(doll, joint);
    return parent == NO_JOINT ? 0 : vec3_distance(doll->bones[joint].end, doll->bones[parent].end);
}

static void measure(Doll *doll) {
    Bounds bounds = bounds_empty();
    for (int i = 0; i < doll->count; i++) {
        doll->bones[i].end = doll->stage->world_from_node[scene_joint_node(doll->node, i)].origin;
        bounds = bounds_include(bounds, doll->bones[i].end);
    }
    doll->size = vec3_length(bounds_size(bounds));
    for (int i = doll->count - 1; i >= 0; i--) {
        if (parent_of(doll, i) == NO_JOINT)
            continue;
        Bone *parent = &doll->bones[parent_of(doll, i)];
        const double length = length_of(doll, i);
        parent->reach = scalar_max(parent->reach, length + doll->bones[i].reach);
        parent->branches += doll->bones[i].reach > 3 * SHORTEST * doll->size;
        if (length > parent->longest)
            parent->longest = length, parent->tip = i;
    }
}

// A file may have helpers between its origin and the hips, where it first forks. Those get no bones.
static void choose_limbs(Doll *doll) {
    int hips = 0;
    while (hips < doll->count && doll->bones[hips].branches < 2)
        hips++;
    const bool from_roots = doll->typed || hips == doll->count;
    const double shortest = (doll->typed ? 1e-3 : SHORTEST) * doll->size;
    for (int i = 0; i < doll->count; i++) {
        Bone *bone = &doll->bones[i];
        const int parent = parent_of(doll, i);
        const bool top = from_roots ? parent == NO_JOINT && bone->reach > shortest : i == hips;
        const bool welded = doll->controls[i] && doll->controls[i]->type == LINK_FIXED;
        bone->counts = top || (parent != NO_JOINT && doll->bones[parent].counts);
        bone->is_limb = top || (bone->counts && bone->longest > shortest && !welded);
    }
}

static bool has_bone(const Doll *doll, int joint) {
    return parent_of(doll, joint) != NO_JOINT && doll->bones[parent_of(doll, joint)].counts &&
           length_of(doll, joint) > 0;
}

// A skeleton's own surface is capsules already, some of whose points are inside others.
static void add_flesh(Doll *doll, Vec3 point, bool own) {
    Bone *nearest = NULL;
    double least = INFINITY;
    bool beyond = false;
    for (int i = 0; i < doll->count; i++) {
        if (!has_bone(doll, i))
            continue;
        const Vec3 start = doll->bones[parent_of(doll, i)].end, along = vec3_sub(doll->bones[i].end, start);
        const double share =
            scalar_clamp(vec3_dot(vec3_sub(point, start), along) / vec3_dot(along, along), 0, 1);
        const double distance = vec3_distance(point, vec3_add_scaled(start, along, share));
        if (distance < least)
            least = distance, nearest = &doll->bones[i], beyond = share == 1;
    }
    if (nearest && own) {
        nearest->flesh = scalar_max(nearest->flesh, least);
        nearest->points = 1;
    } else if (nearest && beyond && nearest->reach == 0) {
        nearest->knob = vec3_add(nearest->knob, vec3_sub(point, nearest->end));
        nearest->knob_squares += least * least;
        nearest->knob_points++;
    } else if (nearest) {
        nearest->flesh += least;
        nearest->points++;
    }
}

static void weigh_flesh(Doll *doll, const Prop *prop) {
    for (const Collider *piece = prop->pieces; piece < prop->pieces + prop->piece_count; piece++) {
        const size_t count = piece->shell ? piece->shell->mesh.vertex_count : 0;
        for (size_t i = 0; i < count; i += count * prop->piece_count / MOST_FLESH_POINTS + 1)
            add_flesh(doll,
                      affine_point(&piece->frame.after, vec3_from_float(piece->shell->mesh.positions[i])),
                      piece->node == doll->node);
    }
}

static int limb_above(const Doll *doll, int joint) {
    do
        joint = parent_of(doll, joint);
    while (joint != NO_JOINT && !doll->bones[joint].is_limb);
    return joint;
}

static RigidPose frame_of(const Doll *doll, int joint) {
    return rigid_pose_of(&doll->stage->world_from_node[scene_joint_node(doll->node, joint)]);
}

static double radius_of(const Doll *doll, const Bone *bone) {
    return scalar_max(bone->points > 0 ? bone->flesh / bone->points : BARE * doll->size, 1e-3 * doll->size);
}

static void add_knob(const Doll *doll, const Bone *bone, const RigidPose *frame, RigidShape *shape) {
    if (bone->knob_points < 8)
        return;
    const Vec3 middle = vec3_scale(bone->knob, 1 / bone->knob_points);
    const double radius =
        sqrt(scalar_max(bone->knob_squares / bone->knob_points - vec3_dot(middle, middle), 0));
    const Vec3 place =
        rigid_unrotate(frame->rotation, vec3_sub(vec3_add(bone->end, middle), frame->position));
    if (radius > BARE / 2 * doll->size && vec3_length(middle) + radius > 1.6 * radius_of(doll, bone))
        rigid_shape_add_convex(shape,
                               &(Convex){CONVEX_BALL, .frame = affine_translation(place), .radius = radius});
}

// Of its own bones, and of the longer ones of the joints that ride on it.
static RigidShape *shape_limb(const Doll *doll, int limb) {
    RigidShape *shape = bodies_new_shape(doll->bodies);
    const RigidPose frame = frame_of(doll, limb);
    for (int i = limb + 1; i < doll->count; i++) {
        const Bone *bone = &doll->bones[i];
        if (!has_bone(doll, i) || limb_above(doll, i) != limb)
            continue;
        add_knob(doll, bone, &frame, shape);
        if (parent_of(doll, i) != limb && length_of(doll, i) < SHORTEST / 2 * doll->size)
            continue;
        const Vec3 start = doll->bones[parent_of(doll, i)].end;
        const RigidPose place = {vec3_lerp(start, bone->end, 0.5),
                                 quat_between((Vec3){0, 1, 0}, vec3_sub(bone->end, start))},
                        own = rigid_relative(&frame, &place);

        rigid_shape_add_convex(shape,
                               &(Convex){CONVEX_ROD, .frame = rigid_affine(&own),
                                         .half.y = length_of(doll, i) / 2, .radius = radius_of(doll, bone)});
    }
    if (!shape->pieces.count)
        rigid_shape_add_convex(
            shape, &(Convex){CONVEX_BALL, .frame = affine_identity(), .radius = BARE * doll->size});
    rigid_shape_finish(shape);
    return shape;
}

static bool is_knee(const char *name) {
    static const char *const WORDS[] = {"knee",     "calf",  "shin",    "lowerleg", "leftleg",
                                        "rightleg", "elbow", "forearm", "lowerarm"};
    for (size_t i = 0; name && i < COUNT_OF(WORDS); i++)
        if (strcasestr(name, WORDS[i]))
            return true;
    return false;
}

// Sets the joint's kind and limits, and returns its axis in the world. A knee or elbow is a hinge if it is
// bent enough to show which way it goes.
static Vec3 choose_limits(const Doll *doll, int limb, RigidJoint *joint) {
    const JointControl *control = doll->controls[limb];
    const Bone *bone = &doll->bones[limb];
    RigidJointControls *limits = &joint->controls;
    if (control && (control->type == LINK_REVOLUTE || control->type == LINK_PRISMATIC)) {
        const double unit = control->type == LINK_REVOLUTE ? scalar_radians(1) : 1;
        joint->kind = control->type == LINK_REVOLUTE ? JOINT_HINGE : JOINT_SLIDER;
        limits->low = control->limits.x * unit;
        limits->high = control->limits.y * unit;
        return quat_rotate(frame_of(doll, limb).rotation,
                           isnan(control->axis.x) ? (Vec3){0, 0, 1} : control->axis);
    }
    const Vec3 below = vec3_sub(doll->bones[bone->tip].end, bone->end),
               above = vec3_sub(bone->end, doll->bones[limb_above(doll, limb)].end);
    const double bend = scalar_atan2(vec3_length(vec3_cross(above, below)), vec3_dot(above, below));
    if (!doll->typed && is_knee(doll->skeleton.joints[limb].name) && bend > scalar_radians(LEAST_BEND)) {
        joint->kind = JOINT_HINGE;
        limits->low = -bend;
        limits->high = scalar_max(scalar_radians(KNEE_BEND) - bend, 0);
        return vec3_cross(above, below);
    }
    // The short bones of a spine share its bending.
    const double share = doll->typed ? 1 : scalar_clamp(bone->longest / (3 * SHORTEST * doll->size), 0.3, 1);
    limits->swing = scalar_radians(control && !isnan(control->swing) ? control->swing : SWING * share);
    limits->high = scalar_radians(TWIST * share);
    limits->low = -limits->high;
    if (control && !isnan(control->limits.x)) {
        limits->low = scalar_radians(control->limits.x);
        limits->high = scalar_radians(control->limits.y);
    }
    return below;
}

static void add_socket(const Doll *doll, int limb) {
    Bodies *bodies = doll->bodies;
    const Bone *bone = &doll->bones[limb];
    const RigidBody *body = &bodies->world.bodies.items[bone->member];
    RigidJoint joint = {JOINT_BALL,
                        {doll->bones[limb_above(doll, limb)].member, bone->member},
                        .break_force = INFINITY,
                        .break_torque = INFINITY,
                        .break_time = INFINITY,
                        .controls = rigid_no_controls()};
    const RigidPose place = {bone->end, quat_between((Vec3){0, 0, 1}, choose_limits(doll, limb, &joint))};
    joint.controls.friction = SLACKNESS * body->mass * (joint.kind == JOINT_SLIDER ? 1 : body->shape->radius);
    joint.frames[1] = rigid_relative(&body->state.pose, &place);

    // The scene's own limits count from the rest pose; those of a knee from the pose at the start.
    const JointControl *control = doll->controls[limb];
    const int parent = scene_joint_node(doll->node, parent_of(doll, limb));
    const RigidPose above = frame_of(doll, parent_of(doll, limb));
    Socket socket = {(int)bodies->world.joints.count, parent, joint.kind != JOINT_BALL,
                     rigid_relative(&above, &place)};
    if (control && (joint.kind != JOINT_BALL || !isnan(control->swing) || !isnan(control->limits.x))) {
        const JointPose *rest = &doll->skeleton.joints[limb].rest;
        const Vec3 offset = affine_vector(&doll->stage->world_from_node[parent], rest->translation);
        const Quat own = quat_multiply(quat_conjugate(frame_of(doll, limb).rotation), place.rotation);
        socket.steady = true;
        socket.zero = (RigidPose){rigid_unrotate(above.rotation, offset), quat_multiply(rest->rotation, own)};
    }
    ARRAY_PUSH(bodies->sockets, socket);
    ARRAY_PUSH(bodies->world.joints, joint);
}

// Limbs that are near each other at the start, in the hips and shoulders, never collide.
static void exempt_neighbours(Bodies *bodies, int first) {
    const RigidBody *all = bodies->world.bodies.items;
    for (int a = first; a < (int)bodies->members.count; a++)
        for (int b = first; b < a; b++)
            if (rigid_shapes_near(all[a].shape, &all[a].state.pose, all[b].shape, &all[b].state.pose))
                ARRAY_PUSH(bodies->world.exemptions, (RigidExemption){a, all[b].tag, all[b].tag + 1, -1});
}

static void add_limbs(Doll *doll, const BodyParams *params) {
    Bodies *bodies = doll->bodies;
    const int first = (int)bodies->members.count;
    double volume = 0;
    for (int i = 0; i < doll->count; i++)
        if (doll->bones[i].is_limb) {
            RigidShape *shape = shape_limb(doll, i);
            volume += shape->moments.volume;
            doll->bones[i].member = bodies_add_member(bodies, doll->stage, scene_joint_node(doll->node, i),
                                                      doll->node, shape, shape->moments.volume);
        }
    for (size_t i = (size_t)first; i < bodies->members.count; i++)
        bodies->world.bodies.items[i].mass *=
            isnan(params->mass) ? body_density(params) : params->mass / volume;
    bodies_add_rider(bodies, doll->stage, doll->node, first);
    for (int i = 0; i < doll->count; i++) {
        Bone *bone = &doll->bones[i];
        if (!bone->is_limb)
            bone->member = bone->counts ? doll->bones[parent_of(doll, i)].member : first;
        else if (limb_above(doll, i) != NO_JOINT)
            add_socket(doll, i);
        bodies_add_rider(bodies, doll->stage, scene_joint_node(doll->node, i), bone->member);
    }
    exempt_neighbours(bodies, first);
    bodies->has_ragdolls = true;
}

bool bodies_add_ragdoll(Bodies *bodies, const Stage *stage, const Prop *prop, Report *report) {
    const Entity *entity = bodies->scene->nodes.items[prop->node].entity;
    const Json *source = bodies_source(bodies->scene, prop->node, "body.ragdoll");
    const Rigging *rigging = format_rigging(entity->type);
    if (!rigging)
        return report_add(report, source, "only a skeleton or a model can be a ragdoll; remove this key");
    Arena arena = {0};
    Doll doll = {bodies, stage, prop->node, rigging_skeleton(rigging, entity->own.values, &arena),
                 .typed = !rigging->skeleton(entity->own.values)};
    doll.count = (int)doll.skeleton.count;
    doll.controls = controls_by_joint(entity->own.values, &doll.skeleton, &arena);
    doll.bones = arena_alloc(&arena, doll.skeleton.count, sizeof(Bone));
    measure(&doll);
    choose_limbs(&doll);
    int limbs = 0;
    for (int i = 0; i < doll.count; i++)
        limbs += doll.bones[i].is_limb;
    const bool sound = limbs && limbs <= MOST_LIMBS && doll.size > 1e-3 && doll.size < 1e5;
    if (sound) {
        weigh_flesh(&doll, prop);
        add_limbs(&doll, ((const ObjectCommon *)entity->common.values)->body);
    }
    arena_free(&arena);
    return sound ||
           report_add(report, source,
                      "a ragdoll needs from 1 to %d bones, and a size from 1 mm to 100 km; remove this key",
                      MOST_LIMBS);
}

void bodies_fit_ragdolls(Bodies *bodies, const Stage *stage) {
    const RigidBody *all = bodies->world.bodies.items;
    for (size_t i = 0; bodies->has_ragdolls && i < bodies->riders.count; i++) {
        Rider *rider = &bodies->riders.items[i];
        if (all[rider->member].state.guided && bodies->members.items[rider->member].params->ragdoll)
            bodies_seat_rider(bodies, stage, rider);
    }
    for (size_t i = 0; i < bodies->sockets.count; i++) {
        const Socket *socket = &bodies->sockets.items[i];
        RigidJoint *joint = &bodies->world.joints.items[socket->joint];
        if (!all[joint->bodies[1]].state.guided)
            continue;
        RigidPose place = rigid_compose(&all[joint->bodies[1]].state.pose, &joint->frames[1]);
        const RigidPose above = rigid_pose_of(&stage->world_from_node[socket->parent]),
                        zero = rigid_compose(&above, &socket->zero);
        place = (RigidPose){joint->kind == JOINT_SLIDER ? zero.position : place.position,
                            socket->steady ? zero.rotation : place.rotation};
        joint->frames[0] = rigid_relative(&all[joint->bodies[0]].state.pose, &place);
    }
}
