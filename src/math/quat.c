#include "math/quat.h"

Quat quat_from_axis_angle(Vec3 axis, double angle) {
    const Vec3 v = vec3_scale(axis, scalar_sin(angle / 2));
    return (Quat){v.x, v.y, v.z, scalar_cos(angle / 2)};
}

Quat quat_from_turn(Vec3 turn) {
    return quat_from_axis_angle(vec3_normalize(turn), vec3_length(turn));
}

Vec3 quat_to_turn(Quat q) {
    const double sine = vec3_length(quat_vector(q));
    const double angle = 2 * scalar_atan2(sine, fabs(q.w));
    return sine > 0 ? vec3_scale(quat_vector(q), (q.w < 0 ? -angle : angle) / sine) : vec3_all(0);
}

Quat quat_from_degrees(Vec3 degrees) {
    Quat x = {0}, y = {0}, z = {0};
    scalar_sincos_degrees(degrees.x / 2, &x.x, &x.w);
    scalar_sincos_degrees(degrees.y / 2, &y.y, &y.w);
    scalar_sincos_degrees(degrees.z / 2, &z.z, &z.w);
    return quat_multiply(z, quat_multiply(y, x));
}

// X is found from what the other two leave over, so the result is right even where Y is a right angle.
Vec3 quat_to_degrees(Quat rotation) {
    const Vec3 x = quat_rotate(rotation, (Vec3){1, 0, 0});
    const double level = sqrt(x.x * x.x + x.y * x.y);
    Vec3 degrees = {0, scalar_degrees(scalar_atan2(-x.z, level)),
                    level > 1e-12 ? scalar_degrees(scalar_atan2(x.y, x.x)) : 0};
    const Quat rest = quat_multiply(quat_conjugate(quat_from_degrees(degrees)), rotation);
    degrees.x = 2 * scalar_degrees(scalar_atan2(rest.w < 0 ? -rest.x : rest.x, fabs(rest.w)));
    return degrees;
}

Quat quat_between(Vec3 from, Vec3 to) {
    from = vec3_normalize(from);
    to = vec3_normalize(to);
    if (vec3_length(from) == 0 || vec3_length(to) == 0)
        return quat_identity();
    const Vec3 sum = vec3_add(from, to);
    const Vec3 halfway = vec3_length(sum) > 1e-8 ? vec3_normalize(sum) : vec3_perpendicular(from);
    const Vec3 axis = vec3_cross(from, halfway);
    return (Quat){axis.x, axis.y, axis.z, vec3_dot(from, halfway)};
}

Quat quat_slerp(Quat a, Quat b, double share) {
    const Vec3 turn = quat_to_turn(quat_multiply(quat_conjugate(a), b));
    return quat_multiply(a, quat_from_turn(vec3_scale(turn, share)));
}

Affine quat_to_affine(Quat rotation, Vec3 scale, Vec3 translation) {
    return (Affine){quat_rotate(rotation, (Vec3){scale.x, 0, 0}),
                    quat_rotate(rotation, (Vec3){0, scale.y, 0}),
                    quat_rotate(rotation, (Vec3){0, 0, scale.z}), translation};
}

// Shepperd's method: start from the largest of the four components.
Quat quat_from_affine(const Affine *a) {
    const Vec3 x = vec3_normalize(vec3_length(a->x) > 0 ? a->x : vec3_cross(a->y, a->z));
    if (vec3_length(x) == 0)
        return quat_identity();
    Vec3 z = vec3_normalize(vec3_cross(x, vec3_length(a->y) > 0 ? a->y : vec3_cross(a->z, x)));
    z = vec3_length(z) > 0 ? z : vec3_perpendicular(x);
    const Vec3 y = vec3_cross(z, x);
    if (x.x + y.y + z.z > 0)
        return quat_normalize((Quat){y.z - z.y, z.x - x.z, x.y - y.x, 1 + x.x + y.y + z.z});
    if (x.x >= y.y && x.x >= z.z)
        return quat_normalize((Quat){1 + x.x - y.y - z.z, x.y + y.x, x.z + z.x, y.z - z.y});
    if (y.y >= z.z)
        return quat_normalize((Quat){x.y + y.x, 1 - x.x + y.y - z.z, y.z + z.y, z.x - x.z});
    return quat_normalize((Quat){x.z + z.x, y.z + z.y, 1 - x.x - y.y + z.z, x.y - y.x});
}
