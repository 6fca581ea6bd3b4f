// Rotations as unit quaternions. Angles are in radians unless a name says otherwise.
#pragma once

#include "math/affine.h"

typedef struct Quat {
    double x, y, z, w;
} Quat;

static inline Quat quat_identity(void) {
    return (Quat){0, 0, 0, 1};
}

static inline Vec3 quat_vector(Quat q) {
    return (Vec3){q.x, q.y, q.z};
}

static inline double quat_dot(Quat a, Quat b) {
    return a.x * b.x + a.y * b.y + a.z * b.z + a.w * b.w;
}

static inline Quat quat_scale(Quat q, double factor) {
    return (Quat){q.x * factor, q.y * factor, q.z * factor, q.w * factor};
}

// a + b * factor
static inline Quat quat_add_scaled(Quat a, Quat b, double factor) {
    return (Quat){a.x + b.x * factor, a.y + b.y * factor, a.z + b.z * factor, a.w + b.w * factor};
}

// The inverse of a unit quaternion.
static inline Quat quat_conjugate(Quat q) {
    return (Quat){-q.x, -q.y, -q.z, q.w};
}

// Zero gives the identity.
static inline Quat quat_normalize(Quat q) {
    const double length = sqrt(quat_dot(q, q));
    return length > 0 ? quat_scale(q, 1 / length) : quat_identity();
}

// From x, y, z and w, of any length.
static inline Quat quat_from_numbers(const double numbers[4]) {
    return quat_normalize((Quat){numbers[0], numbers[1], numbers[2], numbers[3]});
}

// Turns by `inner` first.
static inline Quat quat_multiply(Quat outer, Quat inner) {
    const Vec3 a = quat_vector(outer), b = quat_vector(inner);
    const Vec3 v = vec3_add_scaled(vec3_add_scaled(vec3_cross(a, b), b, outer.w), a, inner.w);
    return (Quat){v.x, v.y, v.z, outer.w * inner.w - vec3_dot(a, b)};
}

static inline Vec3 quat_rotate(Quat q, Vec3 v) {
    const Vec3 twice = vec3_scale(vec3_cross(quat_vector(q), v), 2);
    return vec3_add(vec3_add_scaled(v, twice, q.w), vec3_cross(quat_vector(q), twice));
}

// The axis has unit length.
Quat quat_from_axis_angle(Vec3 axis, double angle);
// A turn is the axis times the angle. The way back gives an angle of at most pi.
Quat quat_from_turn(Vec3 turn);
Vec3 quat_to_turn(Quat q);
// About the fixed X, Y and Z axes in that order, as for an object's `rotation`.
Quat quat_from_degrees(Vec3 degrees);
Vec3 quat_to_degrees(Quat rotation);
// The shortest turn from one direction to another. They have any length; zero gives the identity.
Quat quat_between(Vec3 from, Vec3 to);
// At even speed, the short way round.
Quat quat_slerp(Quat a, Quat b, double share);

// Scales, turns, and then moves.
Affine quat_to_affine(Quat rotation, Vec3 scale, Vec3 translation);
// The rotation that takes X along the transform's X, and Y as near to its Y as that allows. Scale and shear
// are left out, and a mirror counts as a negative scale along Z.
Quat quat_from_affine(const Affine *a);
