// Frames between two ticks, and the bodies that carry them.
#include "math/quat.h"
#include "physics/collider.h"

#include <string.h>

double movable_give(const Movable *movable, Vec3 point, Vec3 direction) {
    const Vec3 arm = vec3_cross(vec3_sub(point, movable->center), direction);
    return movable->inverse_mass + vec3_dot(arm, affine_vector(&movable->inverse_inertia, arm));
}

Vec3 movable_velocity(const Movable *movable, Vec3 point) {
    return vec3_add(
        vec3_add(movable->velocity, movable->kick),
        vec3_cross(vec3_add(movable->spin, movable->spin_kick), vec3_sub(point, movable->center)));
}

void movable_push(Movable *movable, Vec3 point, Vec3 impulse, double share) {
    const double rest = (1 - share) * movable->step;
    const Vec3 center = vec3_add_scaled(movable->center, movable->velocity, -rest);
    const Vec3 kick = vec3_scale(impulse, movable->inverse_mass);
    const Vec3 spin_kick =
        affine_vector(&movable->inverse_inertia, vec3_cross(vec3_sub(point, center), impulse));
    movable->kick = vec3_add(movable->kick, kick);
    movable->spin_kick = vec3_add(movable->spin_kick, spin_kick);
    movable->shift = vec3_add_scaled(movable->shift, kick, rest);
    movable->turn = vec3_add_scaled(movable->turn, spin_kick, rest);
}

static Affine turn_axes(Quat turn, const Affine *a) {
    return (Affine){quat_rotate(turn, a->x), quat_rotate(turn, a->y), quat_rotate(turn, a->z), a->origin};
}

// Takes the turn out of the later frame, blends what is left, and puts a share of the turn back.
static Affine blend(const Affine *before, const Affine *after, double share) {
    Affine frame = *before;
    if (memcmp(before, after, offsetof(Affine, origin)) != 0) { // NOLINT: equal bits only spare the work
        Quat turn = quat_multiply(quat_from_affine(after), quat_conjugate(quat_from_affine(before)));
        turn = quat_scale(turn, turn.w < 0 ? -1 : 1);
        const Affine unturned = turn_axes(quat_conjugate(turn), after);
        frame.x = vec3_lerp(before->x, unturned.x, share);
        frame.y = vec3_lerp(before->y, unturned.y, share);
        frame.z = vec3_lerp(before->z, unturned.z, share);
        frame = turn_axes(
            quat_normalize(quat_add_scaled(quat_scale(quat_identity(), 1 - share), turn, share)), &frame);
    }
    frame.origin = vec3_lerp(before->origin, after->origin, share);
    return frame;
}

Affine passage_at(const Passage *passage, double share) {
    if (!passage->moves || share <= 0)
        return passage->before;
    Affine frame = share >= 1 ? passage->after : blend(&passage->before, &passage->after, share);
    const Movable *body = passage->movable;
    if (!body)
        return frame;
    const double rest = (1 - share) * body->step;
    const Vec3 turn = vec3_add_scaled(body->turn, body->spin_kick, -rest);
    if (vec3_dot(turn, turn) > 0) {
        const Quat rotation = quat_normalize((Quat){turn.x / 2, turn.y / 2, turn.z / 2, 1});
        const Vec3 center = vec3_add_scaled(body->center, body->velocity, -rest);
        frame = turn_axes(rotation, &frame);
        frame.origin = vec3_add(center, quat_rotate(rotation, vec3_sub(frame.origin, center)));
    }
    frame.origin = vec3_add(frame.origin, vec3_add_scaled(body->shift, body->kick, -rest));
    return frame;
}
