#include "geom/uv.h"

#include "geom/exact/quick.h"

double uv_around(Vec3 at) {
    return 0.5 + quick_turns(at.x, at.z);
}

Vec2 uv_on_globe(Vec3 at) {
    return (Vec2){uv_around(at), 0.5 + 2 * quick_turns(at.y, sqrt(at.x * at.x + at.z * at.z))};
}

Vec2 uv_on_face(Vec3 at, int face) {
    double sign = face % 2 ? 1 : -1;
    Vec2 across = face / 2 == 0   ? (Vec2){-sign * at.z, at.y}
                  : face / 2 == 1 ? (Vec2){at.x, -sign * at.z}
                                  : (Vec2){sign * at.x, at.y};
    return (Vec2){0.5 + across.x / 2, 0.5 + across.y / 2};
}

Vec2 uv_in_box(Bounds box, Vec3 point, Vec3 normal) {
    const Vec3 lean = vec3_abs(normal), half = vec3_max(vec3_scale(bounds_size(box), 0.5), vec3_all(1e-300));
    const Vec3 offset = vec3_sub(point, bounds_center(box));
    const int axis = lean.y == vec3_largest(lean) ? 1 : lean.z >= lean.x ? 2 : 0;
    return uv_on_face(vec3_div(offset, half), 2 * axis + (vec3_axis(normal, axis) >= 0));
}
