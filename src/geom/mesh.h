// Triangle meshes. A mesh owns its arrays; zero is empty.
#pragma once

#include "base/error.h"
#include "base/memory.h"
#include "math/affine.h"

#include <stdint.h>

enum { MESH_MAX_TRIANGLES = 50000000, MESH_MAX_VERTICES = 150000000 };

// Corners run counter-clockwise as seen from outside.
typedef struct Triangle {
    uint32_t corners[3];
} Triangle;

// All attributes share one index, so a point on a crease or a seam is stored once for each side.
typedef struct Mesh {
    Float3 *positions; // finite
    Float3 *normals;   // of unit length, for smooth shading; NULL for flat faces
    Float2 *uvs;       // (0, 0) is the bottom left of an image; may be NULL
    Float3 *colors;    // linear; may be NULL
    size_t vertex_count;
    // The leading vertices that are the source's own, in its order; copies follow them. 0 means all.
    size_t source_count;
    Triangle *triangles;
    size_t triangle_count;
    // For the copies that mesh_split_vertices made: see mesh_original.
    uint32_t *originals;
    size_t original_count;
    // Where each vertex was before it was deformed, so that solid textures move with it; may be NULL.
    Float3 *rest_positions;
} Mesh;

void mesh_free(Mesh *mesh);
Mesh mesh_copy(const Mesh *mesh);
// Appends a copy of each listed vertex. Fails if that would pass MESH_MAX_VERTICES.
bool mesh_split_vertices(Mesh *mesh, const uint32_t *originals, size_t count, Error *error);
// Tight round the vertices that triangles use, after the transform.
Bounds mesh_bounds(const Mesh *mesh, const Affine *transform);
double mesh_area(const Mesh *mesh);
// Of a closed mesh; negative if it is inside out.
double mesh_volume(const Mesh *mesh);

// The source's vertex that this one is, or is a copy of.
static inline size_t mesh_original(const Mesh *mesh, size_t vertex) {
    const size_t copy = vertex - mesh->source_count;
    return mesh->source_count && copy < mesh->original_count ? mesh->originals[copy] : vertex;
}

static inline Vec3 mesh_corner(const Mesh *mesh, size_t triangle, int corner) {
    return vec3_from_float(mesh->positions[mesh->triangles[triangle].corners[corner]]);
}

// Points outward, and is as long as twice the triangle's area.
static inline Vec3 mesh_face_vector(const Mesh *mesh, size_t triangle) {
    Vec3 first = mesh_corner(mesh, triangle, 0);
    return vec3_cross(vec3_sub(mesh_corner(mesh, triangle, 1), first),
                      vec3_sub(mesh_corner(mesh, triangle, 2), first));
}
