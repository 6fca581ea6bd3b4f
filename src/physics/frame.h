// Frames: transforms that are rigid, or nearly so.
#pragma once

#include "math/affine.h"

// The transposed axes times the vector: for a rigid frame, its coordinates in that.
static inline Vec3 frame_local(const Affine *frame, Vec3 vector) {
    return (Vec3){vec3_dot(frame->x, vector), vec3_dot(frame->y, vector), vec3_dot(frame->z, vector)};
}

static inline Vec3 frame_local_point(const Affine *frame, Vec3 point) {
    return frame_local(frame, vec3_sub(point, frame->origin));
}

// Axis by axis, so two that are turned far apart give one that is shrunk.
static inline Affine frame_lerp(const Affine *a, const Affine *b, double share) {
    return (Affine){vec3_lerp(a->x, b->x, share), vec3_lerp(a->y, b->y, share), vec3_lerp(a->z, b->z, share),
                    vec3_lerp(a->origin, b->origin, share)};
}

// Of something that faces the way it goes: its +Z is along the velocity, and its +Y as near to `up` as that
// allows. At rest it faces +Z.
static inline Affine frame_of_heading(Vec3 velocity, Vec3 up) {
    const Vec3 front = vec3_dot(velocity, velocity) > 0 ? vec3_normalize(velocity) : (Vec3){0, 0, 1};
    Vec3 side = vec3_normalize(vec3_cross(up, front));
    if (vec3_dot(side, side) == 0)
        side = vec3_perpendicular(front);
    return (Affine){side, vec3_cross(front, side), front};
}
