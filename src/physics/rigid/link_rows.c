// The rows of each kind of joint. A is the body at frames[0].
#include "physics/rigid/linkage.h"

// The share of an error that a substep corrects, and the fastest that it does so, in metres or radians a
// second.
static const double CORRECTION = 0.5, FASTEST_MOVE = 4, FASTEST_TURN = 20;

// Per second: how fast a motor of limited strength closes on its target.
static const double SERVO_RATE = 20;

typedef struct Builder {
    Link *link;
    Row *next;
    const RigidJointControls *controls;
    double length, share, step; // of a substep; of the tick that has passed; of the tick
    Vec3 arms[2], apart;        // from the centres to the anchors, and from A's anchor to B's
    Quat rotations[2];
    Affine axes[2];
    Affine inverse_inertia[2];
    double inverse_mass;
} Builder;

// One way in which the joint can move.
typedef struct Freedom {
    Vec3 linear, angular[2];
    double value, fastest;
} Freedom;

static Freedom along(const Builder *builder, Vec3 axis, Vec3 arm_a) {
    return (Freedom){axis,
                     {vec3_cross(arm_a, axis), vec3_cross(builder->arms[1], axis)},
                     vec3_dot(builder->apart, axis),
                     FASTEST_MOVE};
}

static Freedom about(Vec3 axis, double angle) {
    return (Freedom){.angular = {axis, axis}, .value = angle, .fastest = FASTEST_TURN};
}

static Row row_of(const Builder *builder, const Freedom *freedom) {
    Row row = {freedom->linear,
               {freedom->angular[0], freedom->angular[1]},
               .link = builder->link,
               .diagonal = builder->inverse_mass * vec3_dot(freedom->linear, freedom->linear)};
    for (int side = 0; side < 2; side++) {
        row.response[side] = affine_vector(&builder->inverse_inertia[side], row.angular[side]);
        row.diagonal += vec3_dot(row.response[side], row.angular[side]);
    }
    return row;
}

static void add_row(Builder *builder, const Freedom *freedom, double wanted, double kept, double low,
                    double high) {
    Row *row = builder->next++;
    *row = row_of(builder, freedom);
    const bool acts = row->diagonal > 0 && isinf(builder->link->state->broke);
    row->wanted = wanted;
    row->kept = kept;
    row->low = acts ? low : 0;
    row->high = acts ? high : 0;
    double *impulse = &builder->link->state->impulses[row - builder->link->rows];
    *impulse = scalar_clamp(*impulse, row->low, row->high);
    row->free = *impulse > row->low && *impulse < row->high;
}

static double correction(const Builder *builder, const Freedom *freedom, double goal) {
    return scalar_clamp(CORRECTION * (goal - freedom->value) / builder->length, -freedom->fastest,
                        freedom->fastest);
}

static void lock(Builder *builder, Freedom freedom) {
    add_row(builder, &freedom, correction(builder, &freedom, 0), 0, -INFINITY, INFINITY);
}

// One row serves the nearer limit.
static void limit(Builder *builder, const Freedom *freedom, double low, double high) {
    const bool lower = freedom->value - low < high - freedom->value;
    const double bound = lower ? low : high, room = (bound - freedom->value) / builder->length;
    const bool within = low < high && (lower ? room < 0 : room > 0);
    add_row(builder, freedom, within ? room : correction(builder, freedom, bound), within ? room : 0,
            lower && low < high ? 0 : -INFINITY, lower || low == high ? INFINITY : 0);
}

static void rub(Builder *builder, Freedom freedom) {
    const double most = builder->controls->friction * builder->length;
    add_row(builder, &freedom, 0, 0, -most, most);
}

static bool has_motor(const RigidJointControls *controls) {
    return !isnan(controls->speed) || !isnan(controls->target);
}

static void drive(Builder *builder, const Freedom *freedom) {
    const RigidJointControls *c = builder->controls;
    double kept = c->speed, wanted = c->speed;
    if (isnan(c->speed)) {
        kept = (c->target - c->last_target) / builder->step;
        const double goal = scalar_lerp(c->last_target, c->target, builder->share);
        if (isnan(c->strength))
            wanted = kept + correction(builder, freedom, goal);
        else // it must gather real speed to catch up
            wanted = kept += scalar_clamp(SERVO_RATE * (goal - freedom->value), -freedom->fastest / 4,
                                          freedom->fastest / 4);
    }
    if (!isnan(c->low)) { // or it would fight the limits
        const double least = (c->low - freedom->value) / builder->length,
                     most = (c->high - freedom->value) / builder->length;
        kept = scalar_clamp(kept, scalar_min(least, 0), scalar_max(most, 0));
        wanted =
            scalar_clamp(wanted, scalar_min(least, freedom->fastest), scalar_max(most, -freedom->fastest));
    }
    const double most = isnan(c->strength) ? INFINITY : c->strength * builder->length;
    add_row(builder, freedom, wanted, kept, -most, most);
}

static void control(Builder *builder, Freedom freedom) {
    if (!isnan(builder->controls->low))
        limit(builder, &freedom, builder->controls->low, builder->controls->high);
    if (has_motor(builder->controls))
        drive(builder, &freedom);
    if (builder->link->rubs)
        rub(builder, freedom);
}

static void lock_anchors(Builder *builder) {
    for (int k = 0; k < 3; k++)
        lock(builder, along(builder, vec3_unit_axis(k), builder->arms[0]));
}

static void lock_rotation(Builder *builder) {
    const Quat change = quat_multiply(builder->rotations[1], quat_conjugate(builder->rotations[0]));
    for (int k = 0; k < 3; k++)
        lock(builder, about(vec3_unit_axis(k), vec3_axis(quat_vector(change), k) * copysign(2, change.w)));
}

// From -pi to pi.
static double twist(const Builder *builder) {
    const Quat change = quat_multiply(quat_conjugate(builder->rotations[0]), builder->rotations[1]);
    return 2 * scalar_atan2(change.w < 0 ? -change.z : change.z, fabs(change.w));
}

static void build_ball(Builder *builder) {
    const RigidJointControls *c = builder->controls;
    const Vec3 a = builder->axes[0].z, b = builder->axes[1].z, across = vec3_cross(a, b);
    lock_anchors(builder);
    if (!isnan(c->swing)) {
        const Freedom swing =
            about(vec3_normalize(across), scalar_atan2(vec3_length(across), vec3_dot(a, b)));
        limit(builder, &swing, -INFINITY, c->swing);
    }
    if (!isnan(c->low)) {
        const Freedom turn =
            about(vec3_scale(vec3_add(a, b), 1 / scalar_max(1 + vec3_dot(a, b), 0.05)), twist(builder));
        limit(builder, &turn, c->low, c->high);
    }
    for (int k = 0; builder->link->rubs && k < 3; k++) {
        rub(builder, about(vec3_unit_axis(k), 0));
        builder->next[-1].apart = true;
        builder->next[-1].free = false;
    }
}

static void build_hinge(Builder *builder) {
    const Affine *axes = &builder->axes[0];
    const Vec3 lean = vec3_cross(axes->z, builder->axes[1].z);
    lock_anchors(builder);
    lock(builder, about(axes->x, vec3_dot(lean, axes->x)));
    lock(builder, about(axes->y, vec3_dot(lean, axes->y)));
    double *angle = &builder->link->state->angle;
    if (builder->next < builder->link->rows + builder->link->row_count) {
        const double now = twist(builder);
        *angle = now + 2 * PI * round((*angle - now) / (2 * PI));
        control(builder, about(axes->z, *angle));
    }
}

static void build_slider(Builder *builder) {
    const Affine *axes = &builder->axes[0];
    const Vec3 arm = vec3_add(builder->arms[0], builder->apart);
    lock_rotation(builder);
    lock(builder, along(builder, axes->x, arm));
    lock(builder, along(builder, axes->y, arm));
    control(builder, along(builder, axes->z, arm));
}

static void build_tether(Builder *builder) {
    const RigidJointControls *c = builder->controls;
    const Vec3 way = vec3_length(builder->apart) > 0 ? vec3_normalize(builder->apart) : vec3_unit_axis(1);
    const Freedom stretch = along(builder, way, builder->arms[0]);
    if (builder->link->joint->kind == JOINT_SPRING) {
        builder->link->spring = row_of(builder, &stretch);
        builder->link->stretch = stretch.value - c->length;
    }
    if (!isnan(c->low)) {
        limit(builder, &stretch, c->low > 0 ? c->low : -INFINITY, c->high);
    } else if (builder->link->row_count) { // a winch moves its load as a motor does
        const double rate = (c->length - c->last_length) / builder->step;
        const double length = scalar_lerp(c->last_length, c->length, builder->share);
        add_row(builder, &stretch, rate + correction(builder, &stretch, length), rate, -INFINITY, INFINITY);
    }
}

int link_count_rows(const RigidJoint *joint) {
    const RigidJointControls *c = &joint->controls;
    const int limits = !isnan(c->low), rubs = c->friction > 0;
    switch (joint->kind) {
    case JOINT_BALL:
        return 3 + !isnan(c->swing) + limits + 3 * rubs;
    case JOINT_HINGE:
    case JOINT_SLIDER:
        return 5 + limits + has_motor(c) + rubs;
    case JOINT_FIXED:
        return 6;
    case JOINT_DISTANCE:
        return 1;
    case JOINT_SPRING:
        break;
    }
    return limits;
}

void link_build(Link *link, const LinkMoment *moment) {
    const RigidJoint *joint = link->joint;
    const Substep *substep = moment->substep;
    Builder builder = {link,
                       link->rows,
                       &joint->controls,
                       substep->length,
                       substep->elapsed / moment->tick->step,
                       moment->tick->step};
    for (int side = 0; side < 2; side++) {
        const int body = joint->bodies[side];
        const RigidPose *start = &moment->world->bodies.items[body].state.pose;
        const Quat rotation = quat_multiply(mover_rotation(&substep->drives[body]), start->rotation);
        builder.arms[side] = quat_rotate(rotation, joint->frames[side].position);
        builder.rotations[side] = quat_multiply(rotation, joint->frames[side].rotation);
        builder.axes[side] = rigid_affine(&(RigidPose){.rotation = builder.rotations[side]});
        builder.inverse_inertia[side] = rigid_tensor(rotation, moment->inverse_inertia[body]);
        builder.inverse_mass += substep->drives[body].inverse_mass;
        const Vec3 anchor = vec3_add(vec3_add(start->position, vec3_from_float(substep->movers[body].moved)),
                                     builder.arms[side]);
        builder.apart = vec3_sub(anchor, builder.apart);
    }
    switch (joint->kind) {
    case JOINT_BALL:
        build_ball(&builder);
        break;
    case JOINT_HINGE:
        build_hinge(&builder);
        break;
    case JOINT_SLIDER:
        build_slider(&builder);
        break;
    case JOINT_FIXED:
        lock_anchors(&builder);
        lock_rotation(&builder);
        break;
    case JOINT_DISTANCE:
    case JOINT_SPRING:
        build_tether(&builder);
        break;
    }
}
