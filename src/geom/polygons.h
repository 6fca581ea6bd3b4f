// Faces with any number of corners, as files describe them, on their way to becoming a mesh.
#pragma once

#include "geom/mesh.h"

// The index of a corner that has no normal, or no UV.
#define POLYGONS_ABSENT UINT32_MAX

typedef ARRAY(uint32_t) Indices;

// Owns its arrays; zero is empty. Whoever fills it in sees that numbers are finite and indices in range.
typedef struct Polygons {
    ARRAY(Float3) positions;
    ARRAY(Float3) colors;  // linear; one for each position, or empty
    ARRAY(Float3) normals; // of any length; a zero one counts as absent
    ARRAY(Float2) uvs;
    // By corner, face after face. If one of the last two is empty, its attribute is empty too, or has one
    // item for each position.
    Indices corners, normal_indices, uv_indices;
    Indices sizes; // the corners of each face; empty while all faces are triangles
    size_t face_count, triangle_count;
} Polygons;

// Records a face, whose `size` corners the caller adds. Fails if they are too few or pass a limit.
bool polygons_add_face(Polygons *polygons, size_t size, Error *error);

// Empties the table, even when it fails. The mesh starts with all the positions, in order; a position that is
// used with several normals or UVs has its copies after them. Where only some corners have normals, the rest
// are made with the default crease angle. An absent UV is (0, 0).
bool polygons_to_mesh(Polygons *polygons, Mesh *mesh, Error *error);

// The polygons that a mesh's triangles were cut from, over its vertices. Empty if they were all triangles.
typedef struct Faces {
    Indices sizes, corners;
} Faces;

// The same, but it also keeps the faces, for subdivision. They are left empty after a failure.
bool polygons_to_cage(Polygons *polygons, Mesh *mesh, Faces *faces, Error *error);

void polygons_free(Polygons *polygons);
void faces_free(Faces *faces);
