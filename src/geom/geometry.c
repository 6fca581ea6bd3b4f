#include "geom/geometry.h"

void geometry_free(Geometry *geometry) {
    if (!geometry->borrowed)
        mesh_free(&geometry->mesh);
    if (geometry->solid.type)
        geometry->solid.type->release(geometry->solid.data);
    free(geometry->fine.data);
    free(geometry->radii);
    free(geometry->copies.items);
    free(geometry->copy_states);
    free(geometry->velocities);
    free(geometry->opacities);
    free(geometry->ids);
    free(geometry->lifetimes);
    free(geometry->stretches);
    free(geometry->segments);
    free(geometry->gas);
    *geometry = (Geometry){0};
}

static Bounds solid_bounds(const Solid *solid, const Affine *transform) {
    if (!vec3_is_finite(bounds_size(solid->bounds)))
        return bounds_empty();
    return solid->type->bounds ? solid->type->bounds(solid->data, transform)
                               : affine_bounds(transform, solid->bounds);
}

static Bounds point_bounds(const Mesh *mesh, const Affine *transform) {
    Bounds bounds = bounds_empty();
    for (size_t i = 0; i < mesh->vertex_count; i++)
        bounds = bounds_include(bounds, affine_point(transform, vec3_from_float(mesh->positions[i])));
    return bounds;
}

Bounds geometry_bounds(const Geometry *geometry, const Affine *transform) {
    switch (geometry->kind) {
    case GEOMETRY_MESH:
        return geometry->endless ? bounds_empty() : mesh_bounds(&geometry->mesh, transform);
    case GEOMETRY_SPHERE:
        return affine_sphere_bounds(transform, geometry->radius);
    case GEOMETRY_SOLID:
        return solid_bounds(&geometry->solid, transform);
    case GEOMETRY_POINTS:
        return point_bounds(&geometry->mesh, transform);
    case GEOMETRY_PLANE:
        break;
    }
    return bounds_empty();
}

static double intersect_solid(const void *custom, Vec3 origin, Vec3 direction, double reach, CustomHit *hit) {
    const Solid *solid = custom;
    const Line line = {origin, direction};
    Crossing crossing;
    if (!solid->type->cross(solid->data, &line, 0, reach, &crossing, 1))
        return INFINITY;
    if (hit) {
        SurfacePoint point = {.color = vec3_all(1)};
        solid->type->describe(solid->data, &line, &crossing, &point);
        *hit = (CustomHit){vec3_to_float(line_at(&line, crossing.t)),
                           vec3_to_float(vec3_normalize(point.normal)),
                           vec3_to_float(vec3_normalize(point.shading_normal)),
                           vec3_to_float(point.color),
                           {(float)point.uv.x, (float)point.uv.y},
                           point.piece};
    }
    return crossing.t;
}

Part geometry_part(const Geometry *geometry) {
    const Mesh *mesh = &geometry->mesh;
    switch (geometry->kind) {
    case GEOMETRY_MESH:
        return (Part){.kind = PART_TRIANGLES,
                      .count = mesh->triangle_count,
                      .positions = mesh->positions,
                      .corners = (const uint32_t *)mesh->triangles};
    case GEOMETRY_SPHERE:
        return (Part){.kind = PART_SPHERES, .count = 1, .radius = (float)geometry->radius};
    case GEOMETRY_POINTS:
        return (Part){.kind = geometry->segments ? PART_CURVES : PART_SPHERES,
                      .count = geometry->segments ? geometry->segment_count : mesh->vertex_count,
                      .positions = mesh->positions,
                      .corners = geometry->segments,
                      .radii = geometry->radii,
                      .radius = (float)geometry->radius};
    case GEOMETRY_SOLID:
        return (Part){.kind = PART_CUSTOM,
                      .bounds = geometry->solid.bounds,
                      .intersect = intersect_solid,
                      .custom = &geometry->solid};
    case GEOMETRY_PLANE:
        break;
    }
    return (Part){.kind = PART_PLANE};
}
