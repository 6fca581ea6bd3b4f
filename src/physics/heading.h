// The frame of something that faces the way it goes.
#pragma once

#include "math/affine.h"

// Its +Z is along the velocity, and its +Y as near to `up` as that allows. At rest it faces +Z.
static inline Affine heading_frame(Vec3 velocity, Vec3 up) {
    const Vec3 front = vec3_dot(velocity, velocity) > 0 ? vec3_normalize(velocity) : (Vec3){0, 0, 1};
    Vec3 side = vec3_normalize(vec3_cross(up, front));
    if (vec3_dot(side, side) == 0)
        side = vec3_perpendicular(front);
    return (Affine){side, vec3_cross(front, side), front};
}
