// The pairs that have a closed form.
#include "physics/rigid/gap.h"

#include "physics/collider.h"

static Gap from_plane(const Convex *plane, const Convex *b) {
    const Vec3 up = plane->frame.y,
               lowest = vec3_add_scaled(convex_support(b, rigid_negate(up)), up, -b->radius);
    return (Gap){vec3_dot(vec3_sub(lowest, plane->frame.origin), up), up, lowest};
}

// From the nearest points of the cores. Fails if those meet, and so give no direction.
static bool from_cores(const Convex *a, const Convex *b, Vec3 on_a, Vec3 on_b, Gap *gap) {
    const Vec3 apart = vec3_sub(on_b, on_a);
    const double length = vec3_length(apart), radii = a->radius + b->radius;
    if (!(length > 1e-6 * radii))
        return false;
    const Vec3 normal = vec3_scale(apart, 1 / length);
    *gap = (Gap){length - radii, normal, vec3_add_scaled(on_b, normal, -b->radius)};
    return true;
}

// The cores of balls and rods are boxes with no width.
static bool has_box_core(const Convex *convex) {
    return convex->kind == CONVEX_BALL || convex->kind == CONVEX_ROD || convex->kind == CONVEX_BOX;
}

static Vec3 nearest_on_core(const Convex *convex, Vec3 point) {
    if (convex->kind == CONVEX_BALL)
        return convex->frame.origin;
    if (convex->kind == CONVEX_TRIANGLE)
        return triangle_nearest(convex->corners, point, (double[3]){0});
    const Vec3 local = frame_local_point(&convex->frame, point);
    return affine_point(&convex->frame, vec3_min(vec3_max(local, rigid_negate(convex->half)), convex->half));
}

static bool between_rods(const Convex *a, const Convex *b, Gap *gap) {
    const Vec3 u = a->frame.y, v = b->frame.y, apart = vec3_sub(b->frame.origin, a->frame.origin);
    const double cosine = vec3_dot(u, v), skew = 1 - cosine * cosine;
    const double along = skew > 1e-12 ? (vec3_dot(apart, u) - cosine * vec3_dot(apart, v)) / skew : 0;
    const Vec3 on_b =
        nearest_on_core(b, vec3_add_scaled(a->frame.origin, u, scalar_clamp(along, -a->half.y, a->half.y)));
    return from_cores(a, b, nearest_on_core(a, on_b), on_b, gap);
}

// By the fifteen separating axes. Fails if a pair of edges parts them best, with that normal in the gap.
static bool between_boxes(const Convex *a, const Convex *b, double limit, Gap *gap) {
    const Vec3 axes[2][3] = {{a->frame.x, a->frame.y, a->frame.z}, {b->frame.x, b->frame.y, b->frame.z}};
    const Vec3 apart = vec3_sub(b->frame.origin, a->frame.origin);
    const double half[2][3] = {{a->half.x, a->half.y, a->half.z}, {b->half.x, b->half.y, b->half.z}};
    // A later axis must be clearly better, or rounding would switch among them in a resting stack.
    const double clearly = 1e-4 * scalar_min(convex_thickness(a), convex_thickness(b));
    double r[3][3], offset[3];
    for (int i = 0; i < 3; i++) {
        offset[i] = vec3_dot(apart, axes[0][i]);
        for (int j = 0; j < 3; j++)
            r[i][j] = vec3_dot(axes[0][i], axes[1][j]);
    }
    *gap = (Gap){-INFINITY, .point = vec3_all(NAN)};
    for (int side = 0; side < 2; side++)
        for (int i = 0; i < 3; i++) {
            const double along = vec3_dot(apart, axes[side][i]);
            double distance = fabs(along) - half[side][i];
            for (int j = 0; j < 3; j++)
                distance -= half[!side][j] * fabs(side ? r[j][i] : r[i][j]);
            if (distance > gap->distance + clearly)
                gap->distance = distance, gap->normal = vec3_scale(axes[side][i], copysign(1, along));
        }
    bool by_face = true;
    for (int k = 0; k < 9 && gap->distance <= limit; k++) {
        const int i = k / 3, i1 = (i + 1) % 3, i2 = (i + 2) % 3, j = k % 3, j1 = (j + 1) % 3,
                  j2 = (j + 2) % 3;
        const double squared = 1 - r[i][j] * r[i][j];
        if (squared < 1e-8)
            continue;
        const double along = offset[i2] * r[i1][j] - offset[i1] * r[i2][j], length = sqrt(squared);
        const double distance = fabs(along) - half[0][i1] * fabs(r[i2][j]) - half[0][i2] * fabs(r[i1][j]) -
                                half[1][j1] * fabs(r[i][j2]) - half[1][j2] * fabs(r[i][j1]);
        if (distance > (gap->distance + clearly) * length) {
            gap->distance = distance / length;
            gap->normal = vec3_scale(vec3_cross(axes[0][i], axes[1][j]), copysign(1 / length, along));
            by_face = false;
        }
    }
    return by_face || gap->distance > limit;
}

// Where a corner or curve of one stands over the face of the other that the hint points through.
static bool from_face(const Convex *a, const Convex *b, Vec3 hint, int side, Gap *gap) {
    const Convex *owner = side ? b : a, *other = side ? a : b;
    const Vec3 out = side ? rigid_negate(hint) : hint;
    if (owner->radius > 0 || owner->kind == CONVEX_ELLIPSOID)
        return false;
    Feature face;
    convex_feature(owner, out, &face);
    if (face.count < 3 || vec3_dot(face.normal, out) < 0.999)
        return false;
    const Vec3 tip = convex_support(other, rigid_negate(face.normal));
    for (int i = 0, last = face.count - 1; i < face.count; last = i++)
        if (vec3_dot(vec3_cross(vec3_sub(face.points[i], face.points[last]), face.normal),
                     vec3_sub(tip, face.points[i])) > 0)
            return false;
    const double height = vec3_dot(vec3_sub(tip, face.points[0]), face.normal);
    *gap = (Gap){height - other->radius, side ? rigid_negate(face.normal) : face.normal,
                 vec3_add_scaled(tip, face.normal, side ? -height : -other->radius)};
    // A deep overlap may have a shorter way out.
    return gap->distance > -0.02 * scalar_min(convex_thickness(a), convex_thickness(b));
}

Gap gap_between(const Convex *a, const Convex *b, Vec3 hint, double limit) {
    Gap gap;
    bool found = false;
    if (a->kind == CONVEX_PLANE)
        return from_plane(a, b);
    if (b->kind == CONVEX_BALL && (has_box_core(a) || a->kind == CONVEX_TRIANGLE)) {
        found = from_cores(a, b, nearest_on_core(a, b->frame.origin), b->frame.origin, &gap);
    } else if (a->kind == CONVEX_BALL && has_box_core(b)) {
        found = from_cores(a, b, a->frame.origin, nearest_on_core(b, a->frame.origin), &gap);
    } else if (a->kind == CONVEX_ROD && b->kind == CONVEX_ROD) {
        found = between_rods(a, b, &gap);
    } else if (a->kind == CONVEX_BOX && b->kind == CONVEX_BOX) {
        found = between_boxes(a, b, limit, &gap);
        hint = gap.normal;
    } else if (vec3_dot(hint, hint) > 0) {
        found = from_face(a, b, hint, 0, &gap) || from_face(a, b, hint, 1, &gap);
    }
    return found ? gap : gap_general(a, b, hint, limit);
}
