#include "geom/mesh.h"

#include <string.h>

void mesh_free(Mesh *mesh) {
    free(mesh->positions);
    free(mesh->normals);
    free(mesh->uvs);
    free(mesh->colors);
    free(mesh->triangles);
    free(mesh->originals);
    free(mesh->rest_positions);
    *mesh = (Mesh){0};
}

static void *copy_if_present(const void *items, size_t count, size_t size) {
    return items ? memory_copy(items, count, size) : NULL;
}

Mesh mesh_copy(const Mesh *mesh) {
    Mesh copy = *mesh;
    copy.positions = copy_if_present(mesh->positions, mesh->vertex_count, sizeof(Float3));
    copy.normals = copy_if_present(mesh->normals, mesh->vertex_count, sizeof(Float3));
    copy.uvs = copy_if_present(mesh->uvs, mesh->vertex_count, sizeof(Float2));
    copy.colors = copy_if_present(mesh->colors, mesh->vertex_count, sizeof(Float3));
    copy.triangles = copy_if_present(mesh->triangles, mesh->triangle_count, sizeof(Triangle));
    copy.originals = copy_if_present(mesh->originals, mesh->original_count, sizeof(uint32_t));
    copy.rest_positions = copy_if_present(mesh->rest_positions, mesh->vertex_count, sizeof(Float3));
    return copy;
}

static void *append_copies(void *items, size_t present, size_t size, const uint32_t *originals,
                           size_t count) {
    if (!items)
        return NULL;
    char *bytes = memory_resize(items, present + count, size);
    for (size_t i = 0; i < count; i++)
        memcpy(bytes + (present + i) * size, bytes + originals[i] * size, size);
    return bytes;
}

bool mesh_split_vertices(Mesh *mesh, const uint32_t *originals, size_t count, Error *error) {
    size_t present = mesh->vertex_count;
    if (present + count > MESH_MAX_VERTICES)
        return error_input(error,
                           "creases and seams take the mesh past the limit of %d vertices; simplify it",
                           MESH_MAX_VERTICES);
    if (!count)
        return true;
    mesh->positions = append_copies(mesh->positions, present, sizeof(Float3), originals, count);
    mesh->normals = append_copies(mesh->normals, present, sizeof(Float3), originals, count);
    mesh->uvs = append_copies(mesh->uvs, present, sizeof(Float2), originals, count);
    mesh->colors = append_copies(mesh->colors, present, sizeof(Float3), originals, count);
    mesh->rest_positions = append_copies(mesh->rest_positions, present, sizeof(Float3), originals, count);
    if (!mesh->source_count) {
        mesh->source_count = present;
        mesh->original_count = 0;
    }
    if (mesh->source_count + mesh->original_count == present) {
        mesh->originals = memory_resize(mesh->originals, mesh->original_count + count, sizeof(uint32_t));
        for (size_t i = 0; i < count; i++)
            mesh->originals[mesh->original_count + i] = (uint32_t)mesh_original(mesh, originals[i]);
        mesh->original_count += count;
    }
    mesh->vertex_count += count;
    return true;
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
