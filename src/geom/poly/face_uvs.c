#include "geom/poly/face_uvs.h"

#include "geom/uv.h"

static Vec2 project(Vec3 point, Vec3 normal) {
    const bool level = fabs(normal.y) > 0.999999;
    const Vec3 right = level ? (Vec3){1, 0, 0} : vec3_normalize((Vec3){normal.z, 0, -normal.x});
    return (Vec2){vec3_dot(point, right), vec3_dot(point, vec3_cross(normal, right))};
}

static Vec3 corner_point(const Polygons *polygons, size_t corner) {
    return vec3_from_float(polygons->positions.items[polygons->corners.items[corner]]);
}

static Vec3 face_normal(const Polygons *polygons, size_t first, size_t end) {
    const Vec3 origin = corner_point(polygons, first);
    Vec3 sum = vec3_all(0);
    for (size_t corner = first + 2; corner < end; corner++)
        sum = vec3_add(sum, vec3_cross(vec3_sub(corner_point(polygons, corner - 1), origin),
                                       vec3_sub(corner_point(polygons, corner), origin)));
    return vec3_normalize(sum);
}

static void add_uv(Polygons *polygons, Vec2 uv) {
    ARRAY_PUSH(polygons->uv_indices, (uint32_t)polygons->uvs.count);
    ARRAY_PUSH(polygons->uvs, (Float2){(float)uv.x, (float)uv.y});
}

static size_t face_size(const Polygons *polygons, size_t face) {
    return polygons->sizes.count ? polygons->sizes.items[face] : 3;
}

void face_uvs_from_box(Polygons *polygons) {
    Bounds box = bounds_empty();
    for (size_t i = 0; i < polygons->positions.count; i++)
        box = bounds_include(box, vec3_from_float(polygons->positions.items[i]));
    for (size_t face = 0, corner = 0; face < polygons->face_count; face++) {
        const size_t end = corner + face_size(polygons, face);
        for (const Vec3 normal = face_normal(polygons, corner, end); corner < end; corner++)
            add_uv(polygons, uv_in_box(box, corner_point(polygons, corner), normal));
    }
}

void face_uvs_fitted(Polygons *polygons) {
    for (size_t face = 0, first = 0; face < polygons->face_count; first += face_size(polygons, face++)) {
        const size_t end = first + face_size(polygons, face);
        const Vec3 normal = face_normal(polygons, first, end);
        Bounds outline = bounds_empty();
        for (size_t corner = first; corner < end; corner++) {
            const Vec2 flat = project(corner_point(polygons, corner), normal);
            outline = bounds_include(outline, (Vec3){flat.x, flat.y, 0});
        }
        const Vec3 middle = bounds_center(outline);
        const double span = vec3_largest(bounds_size(outline));
        for (size_t corner = first; corner < end; corner++) {
            const Vec2 flat = project(corner_point(polygons, corner), normal);
            add_uv(polygons, (Vec2){0.5 + (flat.x - middle.x) / span, 0.5 + (flat.y - middle.y) / span});
        }
    }
}
