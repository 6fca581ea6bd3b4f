#include "import/mesh_shape.h"

#include "geom/normals.h"
#include "geom/poly/smoothing.h"
#include "geom/triangulate.h"
#include "import/mesh_file.h"

#include <stdio.h>

typedef struct MeshShape {
    MeshSource source;
    List vertices, faces, normals, uvs, colors;
    bool smooth;
    Smoothing smoothing;
} MeshShape;

#define QUOTED(text) #text
#define AS_TEXT(number) QUOTED(number)

static const Param PARAMS[] = {
    MESH_SOURCE_PARAMS(
        MESH_FILE,
        "An OBJ, PLY or STL file, or numbered ones as in \"sim/%04d.obj\", in place of vertices and faces"),
    {PARAM(MeshShape, vertices, LIST, NULL, "The points that faces join"), RANGE(0, MESH_MAX_VERTICES),
     ITEMS(VEC3, .unit = "m")},
    {PARAM(MeshShape, faces, LIST, NULL,
           "Polygons, as indices of vertices from 0, counter-clockwise from outside"),
     RANGE(0, MESH_MAX_TRIANGLES), ITEMS(LIST, RANGE(3, TRIANGULATE_MAX_CORNERS), ITEMS(INT, NOT_NEGATIVE))},
    {PARAM(MeshShape, normals, LIST, NULL, "A normal for each of the vertices"), ITEMS(VEC3, .flags = 0)},
    {PARAM(MeshShape, uvs, LIST, NULL, "Texture coordinates for each of the vertices"),
     ITEMS(VEC2, .flags = 0)},
    {PARAM(MeshShape, colors, LIST, NULL,
           "A colour for each of the vertices, which multiplies the material's"),
     ITEMS(COLOR, .flags = 0)},
    {PARAM(MeshShape, smooth, BOOL, "true",
           "Shade smoothly, with the mesh's own normals unless it is subdivided or given an angle")},
    SMOOTHING_PARAMS(MeshShape, AS_TEXT(NORMALS_DEFAULT_CREASE)),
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
    if (shape->normals.count && smoothing_is_asked(&shape->smoothing))
        return param_complain(complaint, "normals",
                              "\"subdivide\", \"sharp_angle\" and \"crease_angle\" make new normals; remove "
                              "those keys or this one");
    return param_check_one_each(complaint, "normals", shape->normals, shape->vertices.count, "vertices");
}

static bool check(const void *values, Complaint *complaint) {
    const MeshShape *shape = values;
    const char *listed = shape->vertices.count  ? "vertices"
                         : shape->faces.count   ? "faces"
                         : shape->normals.count ? "normals"
                         : shape->uvs.count     ? "uvs"
                         : shape->colors.count  ? "colors"
                                                : NULL;
    if (!shape->smooth && !isnan(shape->smoothing.crease_angle))
        return param_complain(complaint, "crease_angle",
                              "this needs smooth shading; remove it or \"smooth\"");
    if (!shape->smooth && !shape->smoothing.subdivide && !isnan(shape->smoothing.sharp_angle))
        return param_complain(complaint, "sharp_angle",
                              "this needs \"subdivide\" or smooth shading; remove it");
    if (!mesh_source_check(&shape->source, complaint))
        return false;
    if (shape->source.file)
        return !listed || param_complain(complaint, listed,
                                         "a mesh cannot have both \"file\" and \"%s\"; remove one", listed);
    if (!shape->vertices.count && !shape->faces.count)
        return param_complain(complaint, "", "a mesh needs either \"file\", or \"vertices\" and \"faces\"");
    if (!shape->vertices.count)
        return param_complain(complaint, "faces", "the faces have no points to join; add \"vertices\"");
    if (!shape->faces.count)
        return param_complain(complaint, "vertices",
                              "nothing joins the vertices; add \"faces\", such as [[0, 1, 2]]");
    return check_normals(shape, complaint) &&
           param_check_one_each(complaint, "uvs", shape->uvs, shape->vertices.count, "vertices") &&
           param_check_one_each(complaint, "colors", shape->colors, shape->vertices.count, "vertices") &&
           check_faces(shape, complaint);
}

static bool cage_from_lists(const MeshShape *shape, Cage *cage, Error *error) {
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
    for (size_t i = 0; i < shape->colors.count; i++)
        ARRAY_PUSH(polygons.colors, vec3_to_float(((const Vec3 *)shape->colors.items)[i]));
    for (size_t face = 0; face < shape->faces.count; face++) {
        if (!polygons_add_face(&polygons, faces[face].count, error)) {
            polygons_free(&polygons);
            return false;
        }
        for (size_t i = 0; i < faces[face].count; i++)
            ARRAY_PUSH(polygons.corners, (uint32_t)((const int *)faces[face].items)[i]);
    }
    return polygons_to_cage(&polygons, &cage->mesh, &cage->faces, error);
}

static bool build(const ShapeInput *input, Geometry *geometry, Complaint *complaint) {
    const MeshShape *shape = input->values;
    Cage own = {0};
    Error error;
    if (!shape->source.file && !cage_from_lists(shape, &own, &error))
        return param_complain(complaint, "faces", "%s", error.message);
    const Cage *cage =
        shape->source.file ? mesh_source_at(&shape->source, input->frame, &own, complaint) : &own;
    if (!cage || !cage->mesh.triangle_count) {
        cage_free(&own);
        return cage != NULL;
    }
    if (smoothing_is_asked(&shape->smoothing) || (shape->smooth && !cage->mesh.normals)) {
        bool done = smoothing_apply(&shape->smoothing, NORMALS_DEFAULT_CREASE, shape->smooth, &cage->mesh,
                                    &cage->faces, &geometry->mesh, complaint);
        cage_free(&own);
        return done;
    }
    geometry->mesh = cage->mesh;
    if (!shape->smooth)
        free(own.mesh.normals);
    geometry->mesh.normals = shape->smooth ? cage->mesh.normals : NULL;
    geometry->borrowed = cage != &own;
    faces_free(&own.faces);
    return true;
}

const ShapeType SHAPE_MESH = {
    .params = {.name = "mesh",
               .help = "A surface of polygons, from a file or written out",
               PARAM_TABLE(MeshShape, PARAMS),
               .check = check},
    .build = build,
    .timed = mesh_source_is_timed,
};
