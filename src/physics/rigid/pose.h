// Rigid transforms.
#pragma once

#include "math/quat.h"
#include "physics/frame.h"

typedef struct RigidPose {
    Vec3 position;
    Quat rotation;
} RigidPose;

static inline RigidPose rigid_pose_identity(void) {
    return (RigidPose){.rotation = quat_identity()};
}

static inline Vec3 rigid_unrotate(Quat q, Vec3 v) {
    return quat_rotate(quat_conjugate(q), v);
}

static inline Vec3 rigid_point(const RigidPose *pose, Vec3 point) {
    return vec3_add(pose->position, quat_rotate(pose->rotation, point));
}

// Applies `inner` first.
static inline RigidPose rigid_compose(const RigidPose *outer, const RigidPose *inner) {
    return (RigidPose){rigid_point(outer, inner->position), quat_multiply(outer->rotation, inner->rotation)};
}

// A pose as seen from a frame.
static inline RigidPose rigid_relative(const RigidPose *frame, const RigidPose *pose) {
    return (RigidPose){rigid_unrotate(frame->rotation, vec3_sub(pose->position, frame->position)),
                       quat_multiply(quat_conjugate(frame->rotation), pose->rotation)};
}

// After a move, and a turn about its own origin.
static inline RigidPose rigid_moved(const RigidPose *pose, Vec3 move, Vec3 turn) {
    return (RigidPose){vec3_add(pose->position, move), quat_multiply(quat_from_turn(turn), pose->rotation)};
}

static inline Affine rigid_affine(const RigidPose *pose) {
    const double x = pose->rotation.x, y = pose->rotation.y, z = pose->rotation.z, w = pose->rotation.w;
    return (Affine){{1 - 2 * (y * y + z * z), 2 * (x * y + w * z), 2 * (x * z - w * y)},
                    {2 * (x * y - w * z), 1 - 2 * (x * x + z * z), 2 * (y * z + w * x)},
                    {2 * (x * z + w * y), 2 * (y * z - w * x), 1 - 2 * (x * x + y * y)},
                    pose->position};
}

// Leaves out scale, shear and mirroring.
static inline RigidPose rigid_pose_of(const Affine *a) {
    return (RigidPose){a->origin, quat_from_affine(a)};
}

static inline Vec3 rigid_negate(Vec3 v) {
    return (Vec3){-v.x, -v.y, -v.z};
}

// The tensor with these values along the axes of a rotation.
static inline Affine rigid_tensor(Quat rotation, Vec3 values) {
    const Affine r = rigid_affine(&(RigidPose){.rotation = rotation});
    return (Affine){affine_vector(&r, vec3_mul(values, affine_row(&r, 0))),
                    affine_vector(&r, vec3_mul(values, affine_row(&r, 1))),
                    affine_vector(&r, vec3_mul(values, affine_row(&r, 2)))};
}
