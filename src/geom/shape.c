#include "geom/shape.h"

void geometry_free(Geometry *geometry) {
    if (!geometry->borrowed)
        mesh_free(&geometry->mesh);
    *geometry = (Geometry){0};
}

Bounds geometry_bounds(const Geometry *geometry, const Affine *transform) {
    switch (geometry->kind) {
    case GEOMETRY_MESH:
        return mesh_bounds(&geometry->mesh, transform);
    case GEOMETRY_SPHERE:
        return affine_sphere_bounds(transform, geometry->radius);
    case GEOMETRY_PLANE:
        break;
    }
    return bounds_empty();
}
