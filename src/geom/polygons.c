#include "geom/polygons.h"

#include "base/hash.h"
#include "geom/normals.h"
#include "geom/triangulate.h"

bool polygons_add_face(Polygons *polygons, size_t size, Error *error) {
    if (size < 3)
        return error_input(error, "a face needs at least 3 corners, and this has %zu", size);
    if (size > TRIANGULATE_MAX_CORNERS)
        return error_input(error, "the face has more than the limit of %d corners; split it",
                           TRIANGULATE_MAX_CORNERS);
    if (polygons->triangle_count + size - 2 > MESH_MAX_TRIANGLES)
        return error_input(error, "the mesh has more than the limit of %d triangles; simplify or split it",
                           MESH_MAX_TRIANGLES);
    if (size != 3 || polygons->sizes.count) {
        while (polygons->sizes.count < polygons->face_count)
            ARRAY_PUSH(polygons->sizes, 3);
        ARRAY_PUSH(polygons->sizes, (uint32_t)size);
    }
    polygons->face_count++;
    polygons->triangle_count += size - 2;
    return true;
}

void polygons_free(Polygons *polygons) {
    free(polygons->positions.items);
    free(polygons->colors.items);
    free(polygons->normals.items);
    free(polygons->uvs.items);
    free(polygons->corners.items);
    free(polygons->normal_indices.items);
    free(polygons->uv_indices.items);
    free(polygons->sizes.items);
    *polygons = (Polygons){0};
}

void faces_free(Faces *faces) {
    free(faces->sizes.items);
    free(faces->corners.items);
    *faces = (Faces){0};
}

// Hands over an array's items, less their spare room. An empty array gives NULL.
#define MOVE(target, array)                                                                                  \
    ((target) = trim((array).items, (array).count, sizeof *(array).items), (array).items = NULL)

static void *trim(void *items, size_t count, size_t size) {
    if (count)
        return memory_resize(items, count, size);
    free(items);
    return NULL;
}

// What tells apart the vertices of a mesh.
typedef struct VertexKey {
    uint32_t position, normal, uv;
} VertexKey;

static VertexKey key_of(const Polygons *polygons, size_t corner) {
    return (VertexKey){polygons->corners.items[corner],
                       polygons->normal_indices.count ? polygons->normal_indices.items[corner]
                                                      : POLYGONS_ABSENT,
                       polygons->uv_indices.count ? polygons->uv_indices.items[corner] : POLYGONS_ABSENT};
}

static bool same_key(VertexKey a, VertexKey b) {
    return a.position == b.position && a.normal == b.normal && a.uv == b.uv;
}

// Points each corner at a vertex that has its attributes, lists the positions that had to be copied for that,
// and returns the keys of all the vertices.
static VertexKey *assign_vertices(Polygons *polygons, size_t position_count, Indices *originals) {
    // A position's first use keeps it, so that only corners along seams need the hash table.
    VertexKey *keys = memory_resize(NULL, position_count, sizeof *keys);
    memset(keys, 0xff, position_count * sizeof *keys);
    size_t seam_corners = 0;
    for (size_t corner = 0; corner < polygons->corners.count; corner++) {
        VertexKey key = key_of(polygons, corner);
        if (keys[key.position].position == POLYGONS_ABSENT)
            keys[key.position] = key;
        seam_corners += !same_key(keys[key.position], key);
    }
    keys = memory_resize(keys, position_count + seam_corners, sizeof *keys);
    size_t slot_count = 2;
    while (slot_count < 2 * seam_corners)
        slot_count *= 2;
    uint32_t *slots = memory_zeroed(slot_count, sizeof *slots); // vertex 0 is never a copy
    for (size_t corner = 0; seam_corners && corner < polygons->corners.count; corner++) {
        VertexKey key = key_of(polygons, corner);
        if (same_key(keys[key.position], key))
            continue;
        size_t slot = hash_bytes(&key, sizeof key) & (slot_count - 1);
        while (slots[slot] && !same_key(keys[slots[slot]], key))
            slot = (slot + 1) & (slot_count - 1);
        if (!slots[slot]) {
            slots[slot] = (uint32_t)(position_count + originals->count);
            keys[slots[slot]] = key;
            ARRAY_PUSH(*originals, key.position);
        }
        polygons->corners.items[corner] = slots[slot];
    }
    free(slots);
    return keys;
}

static bool unify_indices(Polygons *polygons, Mesh *mesh, Error *error) {
    Indices originals = {0};
    VertexKey *keys = assign_vertices(polygons, mesh->vertex_count, &originals);
    bool done = mesh_split_vertices(mesh, originals.items, originals.count, error);
    if (done && polygons->normal_indices.count) {
        mesh->normals = memory_zeroed(mesh->vertex_count, sizeof(Float3));
        for (size_t i = 0; i < mesh->vertex_count; i++)
            if (keys[i].normal != POLYGONS_ABSENT)
                mesh->normals[i] = polygons->normals.items[keys[i].normal];
    }
    if (done && polygons->uv_indices.count) {
        mesh->uvs = memory_zeroed(mesh->vertex_count, sizeof(Float2));
        for (size_t i = 0; i < mesh->vertex_count; i++)
            if (keys[i].uv != POLYGONS_ABSENT)
                mesh->uvs[i] = polygons->uvs.items[keys[i].uv];
    }
    free(originals.items);
    free(keys);
    return done;
}

// Drops the axis that the face most nearly looks along. Unlike a rotation, that adds no rounding.
static void flatten_face(const Float3 *positions, const uint32_t *corners, uint32_t size, Vec2 *points) {
    Vec3 first = vec3_from_float(positions[corners[0]]), last = vec3_all(0), normal = vec3_all(0);
    for (uint32_t i = 1; i < size; i++) {
        Vec3 spoke = vec3_sub(vec3_from_float(positions[corners[i]]), first);
        normal = vec3_add(normal, vec3_cross(last, spoke));
        last = spoke;
    }
    normal = vec3_abs(normal);
    int dropped = normal.x == vec3_largest(normal) ? 0 : normal.y >= normal.z ? 1 : 2;
    for (uint32_t i = 0; i < size; i++) {
        Float3 p = positions[corners[i]];
        points[i] = (Vec2){dropped == 0 ? p.z : p.x, dropped == 1 ? p.z : p.y};
    }
}

static Triangle *cut_faces(const Polygons *polygons, const Float3 *positions) {
    Triangle *triangles = memory_aligned(polygons->triangle_count, sizeof *triangles), *next = triangles;
    ARRAY(Vec2) points = {0};
    const uint32_t *corners = polygons->corners.items;
    for (size_t face = 0; face < polygons->face_count; face++) {
        uint32_t size = polygons->sizes.items[face];
        flatten_face(positions, corners, size, ARRAY_RESERVE(points, size));
        triangulate_polygon(points.items, size, next);
        for (const Triangle *end = next + size - 2; next < end; next++)
            for (int i = 0; i < 3; i++)
                next->corners[i] = corners[next->corners[i]];
        corners += size;
    }
    free(points.items);
    return triangles;
}

static bool complete_normals(Mesh *mesh, Error *error) {
    size_t absent = 0, absent_corners = 0;
    for (size_t i = 0; i < mesh->vertex_count; i++) {
        mesh->normals[i] = vec3_to_float(vec3_normalize(vec3_from_float(mesh->normals[i])));
        absent += normal_is_absent(mesh->normals[i]);
    }
    for (size_t i = 0; absent && i < mesh->triangle_count; i++)
        for (int corner = 0; corner < 3; corner++)
            absent_corners += normal_is_absent(mesh->normals[mesh->triangles[i].corners[corner]]);
    // Some programs write zeros when they have no normals.
    if (absent_corners == 3 * mesh->triangle_count) {
        free(mesh->normals);
        mesh->normals = NULL;
        return true;
    }
    if (absent_corners)
        return normals_generate(mesh, NORMALS_DEFAULT_CREASE, error);
    for (size_t i = 0; absent && i < mesh->vertex_count; i++)
        if (normal_is_absent(mesh->normals[i]))
            mesh->normals[i] = NORMALS_UNUSED;
    return true;
}

bool polygons_to_cage(Polygons *polygons, Mesh *mesh, Faces *faces, Error *error) {
    *faces = (Faces){0};
    *mesh = (Mesh){.vertex_count = polygons->positions.count, .triangle_count = polygons->triangle_count};
    MOVE(mesh->positions, polygons->positions);
    MOVE(mesh->colors, polygons->colors);
    if (!polygons->normal_indices.count)
        MOVE(mesh->normals, polygons->normals);
    if (!polygons->uv_indices.count)
        MOVE(mesh->uvs, polygons->uvs);
    bool one_index = !polygons->normal_indices.count && !polygons->uv_indices.count;
    bool done = one_index || unify_indices(polygons, mesh, error);
    if (done && polygons->sizes.count) {
        mesh->triangles = cut_faces(polygons, mesh->positions);
        *faces = (Faces){polygons->sizes, polygons->corners};
        polygons->sizes = polygons->corners = (Indices){0};
    } else {
        MOVE(mesh->triangles, polygons->corners);
    }
    polygons_free(polygons);
    done = done && (!mesh->normals || complete_normals(mesh, error));
    if (!done) {
        mesh_free(mesh);
        faces_free(faces);
    }
    return done;
}

bool polygons_to_mesh(Polygons *polygons, Mesh *mesh, Error *error) {
    Faces faces;
    bool done = polygons_to_cage(polygons, mesh, &faces, error);
    faces_free(&faces);
    return done;
}
