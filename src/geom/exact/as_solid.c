#include "geom/exact/as_solid.h"

#include "geom/exact/clip.h"
#include "geom/exact/mesh_solid.h"
#include "geom/exact/revolved.h"
#include "geom/tessellate.h"

static size_t cross_half_space(const void *data, const Line *line, double after, double before,
                               Crossing *crossings, size_t room) {
    (void)data;
    double t = -line->origin.y / line->direction.y;
    if (!(room && isfinite(t) && t > after && t <= before))
        return 0;
    crossings[0] = (Crossing){t, line->direction.y < 0};
    return 1;
}

static void describe_half_space(const void *data, const Line *line, const Crossing *crossing,
                                SurfacePoint *point) {
    (void)data;
    Vec3 at = line_at(line, crossing->t);
    point->normal = (Vec3){0, 1, 0};
    point->uv = (Vec2){at.x, -at.z};
}

static const SolidType HALF_SPACE_TYPE = {cross_half_space, describe_half_space, .release = free};

// A view's data is a copy of the solid that it borrows.
static size_t cross_view(const void *data, const Line *line, double after, double before, Crossing *crossings,
                         size_t room) {
    const Solid *solid = data;
    return solid->type->cross(solid->data, line, after, before, crossings, room);
}

static void describe_view(const void *data, const Line *line, const Crossing *crossing, SurfacePoint *point) {
    const Solid *solid = data;
    solid->type->describe(solid->data, line, crossing, point);
}

static Bounds view_bounds(const void *data, const Affine *transform) {
    return geometry_bounds(&(Geometry){.kind = GEOMETRY_SOLID, .solid = *(const Solid *)data}, transform);
}

static Mesh view_mesh(const void *data, double tolerance) {
    return geometry_tessellate(&(Geometry){.kind = GEOMETRY_SOLID, .solid = *(const Solid *)data}, tolerance);
}

static const SolidType VIEW_TYPE = {cross_view, describe_view, view_bounds, view_mesh, free};

bool geometry_as_solid(const Geometry *geometry, Solid *solid, Error *error) {
    switch (geometry->kind) {
    case GEOMETRY_MESH:
        return solid_of_mesh(&geometry->mesh, solid, error);
    case GEOMETRY_SPHERE:
        *solid = solid_of_ellipsoid(vec3_all(geometry->radius));
        return true;
    case GEOMETRY_PLANE:
        *solid =
            (Solid){&HALF_SPACE_TYPE, NULL, {vec3_all(-INFINITY), {INFINITY, 0, INFINITY}}, .closed = true};
        return true;
    case GEOMETRY_POINTS:
        *solid = solid_of_points(geometry);
        return true;
    case GEOMETRY_SOLID:
        break;
    }
    if (!geometry->solid.closed)
        return error_input(error,
                           "the surface is open, so it has no inside; use a shape with some thickness, "
                           "such as a short cylinder in place of a disk");
    *solid = geometry->solid;
    solid->type = &VIEW_TYPE;
    solid->data = memory_copy(&geometry->solid, 1, sizeof(Solid));
    return true;
}

bool solid_is_half_space(const Solid *solid) {
    return solid->type == &HALF_SPACE_TYPE;
}

// For an endless solid that the line in question never crosses.
static bool seems_inside(const Solid *solid, Vec3 point) {
    for (int face = 0; face < 6; face++) {
        Crossing first;
        if (solid->type->cross(solid->data, &(Line){point, clip_face_normal(face)}, 0, INFINITY, &first, 1))
            return !first.entering;
    }
    return false;
}

Passage solid_passage(const Solid *solid, const Line *line, double after, double before, Crossing *crossings,
                      size_t room) {
    if (solid->type == &VIEW_TYPE)
        solid = solid->data;
    if (solid_compound(solid))
        return compound_passage(solid->data, line, after, before, crossings, room);
    size_t count = solid->type->cross(solid->data, line, after, INFINITY, crossings, room);
    if (count)
        return (Passage){!crossings[0].entering, count, count == room ? crossings[count - 1].t : INFINITY};
    Passage passage = {.horizon = INFINITY};
    if (solid_is_half_space(solid))
        passage.inside =
            isfinite(line->origin.y / line->direction.y) ? line->direction.y < 0 : line->origin.y < 0;
    else if (vec3_largest(bounds_size(solid->bounds)) == INFINITY)
        passage.inside = seems_inside(solid, line_at(line, isfinite(after) ? after : 0));
    return passage;
}

bool solid_contains(const Solid *solid, Vec3 point) {
    // Slanted, so that it seldom runs along a face.
    const Line line = {point, {0.4371, 0.8123, 0.3862}};
    Crossing first;
    return solid->closed && solid_passage(solid, &line, 0, 0x1p-1000, &first, 1).inside;
}
