#include "geom/mesh.h"

void mesh_free(Mesh *mesh) {
    free(mesh->positions);
    free(mesh->normals);
    free(mesh->uvs);
    free(mesh->colors);
    free(mesh->triangles);
    *mesh = (Mesh){0};
}

Bounds mesh_bounds(const Mesh *mesh, const Affine *transform) {
    // Marking first transforms each vertex once, not once for each of its six or so triangles.
    bool *used = memory_zeroed(mesh->vertex_count, sizeof *used);
    for (size_t i = 0; i < mesh->triangle_count; i++)
        for (int corner = 0; corner < 3; corner++)
            used[mesh->triangles[i].corners[corner]] = true;
    Bounds bounds = bounds_empty();
    for (size_t i = 0; i < mesh->vertex_count; i++)
        if (used[i])
            bounds = bounds_include(bounds, affine_point(transform, vec3_from_float(mesh->positions[i])));
    free(used);
    return bounds;
}

double mesh_area(const Mesh *mesh) {
    double doubled = 0;
    for (size_t i = 0; i < mesh->triangle_count; i++)
        doubled += vec3_length(mesh_face_vector(mesh, i));
    return doubled / 2;
}

double mesh_volume(const Mesh *mesh) {
    // Tetrahedra from a point of the mesh, since those from a distant origin would cancel badly.
    double sum = 0;
    for (size_t i = 0; i < mesh->triangle_count; i++)
        sum +=
            vec3_dot(vec3_sub(mesh_corner(mesh, i, 0), mesh_corner(mesh, 0, 0)), mesh_face_vector(mesh, i));
    return sum / 6;
}
