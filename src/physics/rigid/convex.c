#include "physics/rigid/convex.h"

// The way round a cone's unit circle that faces a direction; +X if that leans less than `least` from Y.
static Vec3 outward(const Convex *cone, Vec3 direction, double least) {
    const double x = direction.x * cone->half.x, z = direction.z * cone->half.z, length = sqrt(x * x + z * z);
    return length > least * cone->half.x ? (Vec3){x / length, 0, z / length} : (Vec3){1, 0, 0};
}

static Vec3 on_rim(const Convex *cone, Vec3 way, bool top) {
    const double radius = top ? cone->top : cone->bottom;
    return vec3_mul(cone->half, (Vec3){way.x * radius, top ? 1 : -1, way.z * radius});
}

static Vec3 local_support(const Convex *convex, Vec3 d) {
    const Vec3 half = convex->half;
    if (convex->kind == CONVEX_HULL)
        return convex->hull->vertices[polytope_farthest(convex->hull, d)];
    if (convex->kind == CONVEX_ELLIPSOID)
        return vec3_mul(half, vec3_normalize(vec3_mul(half, d)));
    if (convex->kind != CONVEX_CONE)
        return (Vec3){copysign(half.x, d.x), copysign(half.y, d.y), copysign(half.z, d.z)};
    const Vec3 way = outward(convex, d, 0), top = on_rim(convex, way, true),
               bottom = on_rim(convex, way, false);
    return vec3_dot(top, d) > vec3_dot(bottom, d) ? top : bottom;
}

Vec3 convex_support(const Convex *convex, Vec3 direction) {
    if (convex->kind == CONVEX_BALL)
        return convex->frame.origin;
    if (convex->kind != CONVEX_TRIANGLE)
        return affine_point(&convex->frame, local_support(convex, frame_local(&convex->frame, direction)));
    const Vec3 *c = convex->corners;
    const int best = vec3_dot(c[1], direction) > vec3_dot(c[0], direction);
    return vec3_dot(c[2], direction) > vec3_dot(c[best], direction) ? c[2] : c[best];
}

static void box_face(const Convex *box, Vec3 d, Feature *feature) {
    const Vec3 size = vec3_abs(d), axes[] = {box->frame.x, box->frame.y, box->frame.z};
    const int k = size.x >= size.y && size.x >= size.z ? 0
                  : size.y >= size.z                   ? 1
                                                       : 2,
              i = (k + 1) % 3, j = (k + 2) % 3;
    const double sign = copysign(1, vec3_axis(d, k));
    const Vec3 u = vec3_scale(axes[i], sign * vec3_axis(box->half, i)),
               v = vec3_scale(axes[j], vec3_axis(box->half, j));
    feature->normal = vec3_scale(axes[k], sign);
    const Vec3 middle = vec3_add_scaled(box->frame.origin, feature->normal, vec3_axis(box->half, k));
    feature->count = 4;
    feature->points[0] = vec3_add(vec3_add(middle, u), v);
    feature->points[1] = vec3_add(vec3_sub(middle, u), v);
    feature->points[2] = vec3_sub(vec3_sub(middle, u), v);
    feature->points[3] = vec3_sub(vec3_add(middle, u), v);
}

// A cap is an octagon with a corner at its farthest point. One that lies flat keeps its corners still.
static void cone_feature(const Convex *cone, Vec3 d, Feature *feature) {
    const bool top = d.y > 0;
    Vec3 way = outward(cone, d, 0);
    const Vec3 side = vec3_normalize(
        (Vec3){way.x / cone->half.x, (cone->bottom - cone->top) / (2 * cone->half.y), way.z / cone->half.z});
    if (vec3_dot(side, d) > fabs(d.y) || (top ? cone->top : cone->bottom) == 0) {
        feature->count = 2;
        for (int end = 0; end < 2; end++)
            feature->points[end] = affine_point(&cone->frame, on_rim(cone, way, end));
        return;
    }
    way = outward(cone, d, 2e-4);
    feature->count = 8;
    feature->normal = vec3_scale(cone->frame.y, top ? 1 : -1);
    const double cosine = sqrt(0.5), sine = top ? cosine : -cosine;
    for (int k = 0; k < 8; k++) {
        feature->points[k] = affine_point(&cone->frame, on_rim(cone, way, top));
        way = (Vec3){cosine * way.x + sine * way.z, 0, cosine * way.z - sine * way.x};
    }
}

static void hull_face(const Convex *convex, Vec3 d, Feature *feature) {
    const Polytope *hull = convex->hull;
    const int vertex = polytope_farthest(hull, d);
    const PolytopeFace *face = &hull->faces[hull->fans[hull->fan_starts[vertex]].face];
    for (int i = hull->fan_starts[vertex] + 1; i < hull->fan_starts[vertex + 1]; i++)
        if (vec3_dot(hull->faces[hull->fans[i].face].normal, d) > vec3_dot(face->normal, d))
            face = &hull->faces[hull->fans[i].face];
    // A face with too many corners gives some, evenly spread from the farthest.
    int start = 0;
    for (int k = 1; face->count > FEATURE_MAX_POINTS && k < face->count; k++)
        if (vec3_dot(vec3_sub(hull->vertices[hull->corners[face->first + k]],
                              hull->vertices[hull->corners[face->first + start]]),
                     d) > 1e-4 * hull->thickness)
            start = k;
    feature->count = face->count < FEATURE_MAX_POINTS ? face->count : FEATURE_MAX_POINTS;
    feature->normal = affine_vector(&convex->frame, face->normal);
    for (int k = 0; k < feature->count; k++) {
        const int corner = face->count > FEATURE_MAX_POINTS
                               ? (start + k * face->count / FEATURE_MAX_POINTS) % face->count
                               : k;
        feature->points[k] =
            affine_point(&convex->frame, hull->vertices[hull->corners[face->first + corner]]);
    }
}

static void triangle_face(const Convex *triangle, Vec3 direction, Feature *feature) {
    const Vec3 normal = convex_triangle_normal(triangle);
    const bool back = vec3_dot(normal, direction) < 0;
    feature->count = 3;
    feature->normal = back ? rigid_negate(normal) : normal;
    for (int k = 0; k < 3; k++)
        feature->points[k] = triangle->corners[back ? 2 - k : k];
}

void convex_feature(const Convex *convex, Vec3 direction, Feature *feature) {
    switch (convex->kind) {
    case CONVEX_BOX:
        box_face(convex, frame_local(&convex->frame, direction), feature);
        break;
    case CONVEX_CONE:
        cone_feature(convex, frame_local(&convex->frame, direction), feature);
        break;
    case CONVEX_HULL:
        hull_face(convex, frame_local(&convex->frame, direction), feature);
        break;
    case CONVEX_TRIANGLE:
        triangle_face(convex, direction, feature);
        break;
    case CONVEX_ROD:
        feature->count = 2;
        feature->points[0] = vec3_add_scaled(convex->frame.origin, convex->frame.y, -convex->half.y);
        feature->points[1] = vec3_add_scaled(convex->frame.origin, convex->frame.y, convex->half.y);
        break;
    case CONVEX_BALL:
    case CONVEX_ELLIPSOID:
    case CONVEX_PLANE:
        feature->count = 1;
        feature->points[0] = convex_support(convex, direction);
        break;
    }
}

Vec3 convex_middle(const Convex *convex) {
    if (convex->kind == CONVEX_TRIANGLE)
        return vec3_scale(vec3_add(vec3_add(convex->corners[0], convex->corners[1]), convex->corners[2]),
                          1.0 / 3);
    return convex->kind == CONVEX_HULL ? affine_point(&convex->frame, convex->hull->middle)
                                       : convex->frame.origin;
}

double convex_thickness(const Convex *convex) {
    if (convex->kind == CONVEX_TRIANGLE || convex->kind == CONVEX_PLANE)
        return INFINITY;
    if (convex->kind == CONVEX_HULL)
        return convex->hull->thickness;
    return convex->radius + scalar_min(convex->half.x, scalar_min(convex->half.y, convex->half.z));
}

Bounds convex_bounds(const Convex *convex) {
    const Affine *f = &convex->frame;
    Bounds bounds = bounds_empty();
    if (convex->kind == CONVEX_HULL && convex->hull->vertex_count > 256) {
        for (int k = 0; k < 6; k++)
            bounds = bounds_include(
                bounds, convex_support(convex, vec3_scale(vec3_unit_axis(k / 2), k % 2 ? 1 : -1)));
        return bounds;
    }
    if (convex->kind == CONVEX_HULL) {
        for (int i = 0; i < convex->hull->vertex_count; i++)
            bounds = bounds_include(bounds, affine_point(f, convex->hull->vertices[i]));
        return bounds;
    }
    const Vec3 x = vec3_scale(f->x, convex->half.x), y = vec3_scale(f->y, convex->half.y),
               z = vec3_scale(f->z, convex->half.z);
    Vec3 reach = vec3_add(vec3_abs(x), vec3_abs(z));
    if (convex_is_curved(convex)) {
        reach = vec3_add(vec3_mul(x, x), vec3_mul(z, z));
        reach = (Vec3){sqrt(reach.x), sqrt(reach.y), sqrt(reach.z)};
    }
    return bounds_around(f->origin, vec3_add(vec3_add(reach, vec3_abs(y)), vec3_all(convex->radius)));
}

Convex convex_placed(const Convex *convex, const Affine *frame) {
    Convex placed = *convex;
    placed.frame = (Affine){affine_vector(frame, convex->frame.x), affine_vector(frame, convex->frame.y),
                            affine_vector(frame, convex->frame.z), affine_point(frame, convex->frame.origin)};
    return placed;
}
