#include "geom/tessellate.h"

#include "geom/exact/contour.h"
#include "geom/exact/revolved.h"
#include "geom/exact/turning.h"
#include "geom/mesh_fill.h"

// The balls of a cloud get fewer sides to stay within this, and at the last some are left out.
enum { CLOUD_TRIANGLES = 4000000, BALL_MIN_SIDES = 4 };

static Mesh solid_mesh(const Solid *solid, double tolerance) {
    if (solid->type->mesh)
        return solid->type->mesh(solid->data, tolerance);
    Bounds region = solid->bounds;
    if (!vec3_is_finite(bounds_size(region)))
        region = bounds_overlap(region, bounds_around(vec3_all(0), vec3_all(TESSELLATE_ENDLESS_REACH)));
    return solid_contour(solid, region, tolerance);
}

static Mesh sphere_mesh(double radius, double tolerance) {
    Solid solid = solid_of_ellipsoid(vec3_all(radius));
    Mesh mesh = solid_mesh(&solid, tolerance);
    solid.type->release(solid.data);
    return mesh;
}

static Mesh plane_mesh(void) {
    const float r = (float)TESSELLATE_ENDLESS_REACH;
    return mesh_copy(&(Mesh){.positions = (Float3[]){{-r, 0, r}, {r, 0, r}, {r, 0, -r}, {-r, 0, -r}},
                             .uvs = (Float2[]){{-r, -r}, {r, -r}, {r, r}, {-r, r}},
                             .vertex_count = 4,
                             .triangles = (Triangle[]){{{0, 1, 2}}, {{0, 2, 3}}},
                             .triangle_count = 2});
}

static Mesh unit_ball(const Geometry *points, double tolerance) {
    double largest = points->radii ? 0 : points->radius;
    for (size_t i = 0; points->radii && i < points->mesh.vertex_count; i++)
        largest = scalar_max(largest, points->radii[i]);
    double affordable = sqrt((double)CLOUD_TRIANGLES / (double)points->mesh.vertex_count);
    double wanted = scalar_clamp(PI * sqrt(largest / tolerance), 12, TURNING_MIN_SIDES);
    int rings = (int)scalar_max(scalar_min(wanted, affordable), BALL_MIN_SIDES) / 2;
    Stations profile = {0};
    for (int ring = 0; ring <= rings; ring++) {
        Vec2 point = turning_arc(-90, 90, ring, rings);
        ARRAY_PUSH(profile, (Station){point, point, (double)ring / rings});
    }
    return turning_mesh(profile, turning_circle(2 * rings), vec3_all(1));
}

static void add_ball(Mesh *mesh, const Mesh *ball, const Geometry *points, size_t point) {
    const Vec3 center = vec3_from_float(points->mesh.positions[point]);
    const Vec3 color = mesh->colors ? vec3_from_float(points->mesh.colors[point]) : vec3_all(1);
    const double radius = points->radii ? points->radii[point] : points->radius;
    mesh_add_triangles_of(mesh, ball);
    for (size_t i = 0; i < ball->vertex_count; i++)
        mesh_add_vertex(mesh,
                        (MeshVertex){vec3_add_scaled(center, vec3_from_float(ball->positions[i]), radius),
                                     mesh_uv(ball, i), vec3_from_float(ball->normals[i]), color});
}

static Mesh cloud_mesh(const Geometry *points, double tolerance) {
    const size_t count = points->mesh.vertex_count;
    if (!count)
        return (Mesh){0};
    Mesh ball = unit_ball(points, tolerance);
    const size_t stride = (count * ball.triangle_count + CLOUD_TRIANGLES - 1) / CLOUD_TRIANGLES;
    const size_t balls = (count + stride - 1) / stride;
    Mesh mesh = mesh_with_room(balls * ball.vertex_count, balls * ball.triangle_count,
                               MESH_NORMALS | MESH_UVS | (points->mesh.colors ? MESH_COLORS : 0));
    for (size_t i = 0; i < count; i += stride)
        add_ball(&mesh, &ball, points, i);
    mesh_free(&ball);
    return mesh;
}

Mesh geometry_tessellate(const Geometry *geometry, double tolerance) {
    switch (geometry->kind) {
    case GEOMETRY_SPHERE:
        return sphere_mesh(geometry->radius, tolerance);
    case GEOMETRY_PLANE:
        return plane_mesh();
    case GEOMETRY_SOLID:
        return solid_mesh(&geometry->solid, tolerance);
    case GEOMETRY_POINTS:
        return cloud_mesh(geometry, tolerance);
    case GEOMETRY_MESH:
        break;
    }
    return mesh_copy(&geometry->mesh);
}
