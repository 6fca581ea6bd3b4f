#include "import/mesh_shape.h"

#include "base/file.h"
#include "geom/normals.h"
#include "geom/triangulate.h"
#include "import/obj.h"
#include "import/ply.h"

#include <stdio.h>
#include <strings.h>

typedef struct MeshShape {
    const void *file; // a Mesh
    List vertices, faces, normals, uvs;
    bool smooth;
    double crease_angle;
} MeshShape;

static void *load_file(const char *path, Error *error) {
    const char *extension = path_extension(path);
    PolygonParser *parse = strcasecmp(extension, "obj") == 0   ? obj_parse
                           : strcasecmp(extension, "ply") == 0 ? ply_parse
                                                               : NULL;
    if (!parse) {
        error_format(error, ERROR_INPUT, "\"%s\" names no known mesh format; use an .obj or .ply file", path);
        return NULL;
    }
    Mesh mesh;
    return reading_load(path, parse, &mesh, error) ? memory_copy(&mesh, 1, sizeof mesh) : NULL;
}

static void release_file(void *loaded) {
    mesh_free(loaded);
    free(loaded);
}

static const FileKind MESH_FILE = {load_file, release_file};

#define QUOTED(text) #text
#define AS_JSON(number) QUOTED(number)

static const Param PARAMS[] = {
    {PARAM(MeshShape, file, FILE, NULL, "An OBJ or PLY file, in place of vertices and faces"),
     .file = &MESH_FILE},
    {PARAM(MeshShape, vertices, LIST, NULL, "The points that faces join"), RANGE(0, MESH_MAX_VERTICES),
     ITEMS(VEC3, .unit = "m")},
    {PARAM(MeshShape, faces, LIST, NULL,
           "Polygons, as indices of vertices from 0, counter-clockwise from outside"),
     RANGE(0, MESH_MAX_TRIANGLES), ITEMS(LIST, RANGE(3, TRIANGULATE_MAX_CORNERS), ITEMS(INT, NOT_NEGATIVE))},
    {PARAM(MeshShape, normals, LIST, NULL, "A normal for each of the vertices"), ITEMS(VEC3, .flags = 0)},
    {PARAM(MeshShape, uvs, LIST, NULL, "Texture coordinates for each of the vertices"),
     ITEMS(VEC2, .flags = 0)},
    {PARAM(MeshShape, smooth, BOOL, "true", "Shade smoothly, with the mesh's own normals if it has any")},
    {PARAM(MeshShape, crease_angle, NUMBER, AS_JSON(NORMALS_DEFAULT_CREASE),
           "Edges that bend by more than this stay sharp, in a smooth mesh with no normals of its own"),
     RANGE(0, 180), .unit = "degrees"},
};

static bool check_faces(const MeshShape *shape, Complaint *complaint) {
    const List *faces = shape->faces.items;
    char key[sizeof complaint->key];
    for (size_t face = 0; face < shape->faces.count; face++) {
        if (faces[face].count < 3) {
            snprintf(key, sizeof key, "faces[%zu]", face);
            return param_complain(complaint, key, "a face needs at least 3 corners, and this has %zu",
                                  faces[face].count);
        }
        const int *corners = faces[face].items;
        for (size_t i = 0; i < faces[face].count; i++) {
            if (corners[i] >= 0 && (size_t)corners[i] < shape->vertices.count)
                continue;
            snprintf(key, sizeof key, "faces[%zu][%zu]", face, i);
            return param_complain(complaint, key, "index %d is out of range; the vertices run from 0 to %zu",
                                  corners[i], shape->vertices.count - 1);
        }
    }
    return true;
}

static bool check_one_each(const MeshShape *shape, const char *key, List list, Complaint *complaint) {
    return !list.count || list.count == shape->vertices.count ||
           param_complain(complaint, key, "there are %zu for %zu vertices; give one for each vertex",
                          list.count, shape->vertices.count);
}

static bool check_normals(const MeshShape *shape, Complaint *complaint) {
    const Vec3 *normals = shape->normals.items;
    for (size_t i = 0; i < shape->normals.count; i++) {
        if (vec3_length(normals[i]) > 0)
            continue;
        char key[sizeof complaint->key];
        snprintf(key, sizeof key, "normals[%zu]", i);
        return param_complain(complaint, key,
                              "a normal cannot be zero; give the direction that the surface faces");
    }
    return check_one_each(shape, "normals", shape->normals, complaint);
}

static bool check(const void *values, Complaint *complaint) {
    const MeshShape *shape = values;
    const char *listed = shape->vertices.count  ? "vertices"
                         : shape->faces.count   ? "faces"
                         : shape->normals.count ? "normals"
                         : shape->uvs.count     ? "uvs"
                                                : NULL;
    if (shape->file)
        return !listed || param_complain(complaint, listed,
                                         "a mesh cannot have both \"file\" and \"%s\"; remove one", listed);
    if (!shape->vertices.count && !shape->faces.count)
        return param_complain(complaint, "", "a mesh needs either \"file\", or \"vertices\" and \"faces\"");
    if (!shape->vertices.count)
        return param_complain(complaint, "faces", "the faces have no points to join; add \"vertices\"");
    if (!shape->faces.count)
        return param_complain(complaint, "vertices",
                              "nothing joins the vertices; add \"faces\", such as [[0, 1, 2]]");
    return check_normals(shape, complaint) && check_one_each(shape, "uvs", shape->uvs, complaint) &&
           check_faces(shape, complaint);
}

static bool mesh_from_lists(const MeshShape *shape, Mesh *mesh, Error *error) {
    Polygons polygons = {0};
    const Vec3 *vertices = shape->vertices.items, *normals = shape->normals.items;
    const Vec2 *uvs = shape->uvs.items;
    const List *faces = shape->faces.items;
    for (size_t i = 0; i < shape->vertices.count; i++)
        ARRAY_PUSH(polygons.positions, vec3_to_float(vertices[i]));
    for (size_t i = 0; shape->smooth && i < shape->normals.count; i++)
        ARRAY_PUSH(polygons.normals, vec3_to_float(vec3_normalize(normals[i])));
    for (size_t i = 0; i < shape->uvs.count; i++)
        ARRAY_PUSH(polygons.uvs, (Float2){(float)uvs[i].x, (float)uvs[i].y});
    for (size_t face = 0; face < shape->faces.count; face++) {
        if (!polygons_add_face(&polygons, faces[face].count, error)) {
            polygons_free(&polygons);
            return false;
        }
        for (size_t i = 0; i < faces[face].count; i++)
            ARRAY_PUSH(polygons.corners, (uint32_t)((const int *)faces[face].items)[i]);
    }
    return polygons_to_mesh(&polygons, mesh, error);
}

static bool build(const ShapeInput *input, Geometry *geometry, Complaint *complaint) {
    const void *values = input->values;
    const MeshShape *shape = values;
    const Mesh *file = shape->file;
    Mesh *mesh = &geometry->mesh;
    Error error;
    geometry->kind = GEOMETRY_MESH;
    if (file && (!shape->smooth || file->normals)) {
        *mesh = *file;
        mesh->normals = shape->smooth ? file->normals : NULL;
        geometry->borrowed = true;
        return true;
    }
    if (file)
        *mesh = mesh_copy(file);
    else if (!mesh_from_lists(shape, mesh, &error))
        return param_complain(complaint, "faces", "%s", error.message);
    if (!shape->smooth || mesh->normals || normals_generate(mesh, shape->crease_angle, &error))
        return true;
    mesh_free(mesh);
    return param_complain(complaint, "", "%s", error.message);
}

const ShapeType SHAPE_MESH = {
    .params = {.name = "mesh",
               .help = "A surface of polygons, from a file or written out",
               PARAM_TABLE(MeshShape, PARAMS),
               .check = check},
    .build = build,
};
