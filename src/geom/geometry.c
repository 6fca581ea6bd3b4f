#include "geom/geometry.h"

void geometry_free(Geometry *geometry) {
    if (!geometry->borrowed)
        mesh_free(&geometry->mesh);
    if (geometry->solid.type)
        geometry->solid.type->release(geometry->solid.data);
    free(geometry->radii);
    free(geometry->copies.items);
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
        return mesh_bounds(&geometry->mesh, transform);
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
