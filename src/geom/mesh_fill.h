// Fills in a mesh whose size is known beforehand, or at least bounded.
#pragma once

#include "geom/mesh.h"

enum { MESH_NORMALS = 1, MESH_UVS = 2, MESH_COLORS = 4 };

// An empty mesh with zeroed room for this much, and for the attributes that are named.
static inline Mesh mesh_with_room(size_t vertices, size_t triangles, int attributes) {
    return (Mesh){.positions = memory_zeroed(vertices, sizeof(Float3)),
                  .normals = attributes & MESH_NORMALS ? memory_zeroed(vertices, sizeof(Float3)) : NULL,
                  .uvs = attributes & MESH_UVS ? memory_zeroed(vertices, sizeof(Float2)) : NULL,
                  .colors = attributes & MESH_COLORS ? memory_zeroed(vertices, sizeof(Float3)) : NULL,
                  .triangles = memory_zeroed(triangles, sizeof(Triangle))};
}

typedef struct MeshVertex {
    Vec3 position;
    Vec2 uv;
    Vec3 normal, color;
} MeshVertex;

// Keeps the attributes that the mesh has, and returns the index.
static inline uint32_t mesh_add_vertex(Mesh *mesh, MeshVertex vertex) {
    const size_t index = mesh->vertex_count++;
    mesh->positions[index] = vec3_to_float(vertex.position);
    if (mesh->uvs)
        mesh->uvs[index] = (Float2){(float)vertex.uv.x, (float)vertex.uv.y};
    if (mesh->normals)
        mesh->normals[index] = vec3_to_float(vertex.normal);
    if (mesh->colors)
        mesh->colors[index] = vec3_to_float(vertex.color);
    return (uint32_t)index;
}

static inline Vec2 mesh_uv(const Mesh *mesh, size_t vertex) {
    return (Vec2){mesh->uvs[vertex].x, mesh->uvs[vertex].y};
}

static inline void mesh_add_triangle(Mesh *mesh, uint32_t a, uint32_t b, uint32_t c) {
    mesh->triangles[mesh->triangle_count++] = (Triangle){{a, b, c}};
}

// Counter-clockwise, and cut from a to c.
static inline void mesh_add_quad(Mesh *mesh, uint32_t a, uint32_t b, uint32_t c, uint32_t d) {
    mesh_add_triangle(mesh, a, b, c);
    mesh_add_triangle(mesh, a, c, d);
}

// For a copy of the model, whose vertices the caller adds next.
static inline void mesh_add_triangles_of(Mesh *mesh, const Mesh *model) {
    const uint32_t first = (uint32_t)mesh->vertex_count;
    for (size_t i = 0; i < model->triangle_count; i++) {
        const uint32_t *corners = model->triangles[i].corners;
        mesh_add_triangle(mesh, first + corners[0], first + corners[1], first + corners[2]);
    }
}
