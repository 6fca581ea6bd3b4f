// The regular polyhedra, and convex hulls.
#include "geom/poly/face_uvs.h"
#include "geom/poly/hull.h"
#include "geom/poly/shapes.h"
#include "geom/poly/smoothing.h"

// Empties the table.
static bool finish(Polygons *polygons, const Smoothing *smoothing, Mesh *mesh, Complaint *complaint) {
    Mesh cage;
    Faces faces = {0};
    Error error;
    if (!polygons_to_cage(polygons, &cage, &faces, &error))
        return param_complain(complaint, "", "%s", error.message);
    bool done = smoothing_apply(smoothing, 0, true, &cage, &faces, mesh, complaint);
    mesh_free(&cage);
    faces_free(&faces);
    return done;
}

typedef enum { TETRAHEDRON, CUBE, OCTAHEDRON, DODECAHEDRON, ICOSAHEDRON } Kind;
enum { MOST_VERTICES = 20 };

typedef struct Polyhedron {
    int kind;
    double radius;
    Smoothing smoothing;
} Polyhedron;

static const Param POLYHEDRON_PARAMS[] = {
    {PARAM(Polyhedron, kind, ENUM, "\"icosahedron\"", "Which of the five"),
     CHOICES("tetrahedron", "cube", "octahedron", "dodecahedron", "icosahedron")},
    {PARAM(Polyhedron, radius, NUMBER, "1", "Distance from the centre to the vertices, before subdivision"),
     NOT_NEGATIVE, .unit = "m"},
    SMOOTHING_PARAMS(Polyhedron, "0"),
};

// The corners of three rectangles at right angles to each other. Returns the end of the points.
static Vec3 *add_rectangles(Vec3 *next, double width, double length) {
    for (int signs = 0; signs < 4; signs++) {
        const double a = signs & 1 ? -width : width, b = signs & 2 ? -length : length;
        *next++ = (Vec3){0, a, b};
        *next++ = (Vec3){a, b, 0};
        *next++ = (Vec3){b, 0, a};
    }
    return next;
}

// At some common distance from the origin, and maybe repeated.
static size_t list_vertices(Kind kind, Vec3 *points) {
    const double golden = (1 + sqrt(5)) / 2;
    Vec3 *next = points;
    if (kind == TETRAHEDRON) {
        *next++ = (Vec3){0, 3, 0};
        *next++ = (Vec3){0, -1, -sqrt(8)};
        *next++ = (Vec3){sqrt(6), -1, sqrt(2)};
        *next++ = (Vec3){-sqrt(6), -1, sqrt(2)};
    }
    for (int corner = 0; (kind == CUBE || kind == DODECAHEDRON) && corner < 8; corner++)
        *next++ = bounds_corner((Bounds){vec3_all(-1), vec3_all(1)}, corner);
    if (kind != TETRAHEDRON && kind != CUBE)
        next = add_rectangles(next, kind == OCTAHEDRON ? 0 : kind == ICOSAHEDRON ? 1 : 1 / golden, golden);
    return (size_t)(next - points);
}

static bool build_polyhedron(const ShapeInput *input, Geometry *geometry, Complaint *complaint) {
    const Polyhedron *shape = input->values;
    if ((float)shape->radius == 0)
        return true;
    Vec3 points[MOST_VERTICES];
    const size_t count = list_vertices(shape->kind, points);
    Polygons polygons = {0};
    Error error;
    if (!hull_build(points, count, &polygons, &error))
        return param_complain(complaint, "", "%s", error.message);
    face_uvs_fitted(&polygons);
    for (size_t i = 0; i < polygons.positions.count; i++) {
        Float3 *position = &polygons.positions.items[i];
        *position = vec3_to_float(vec3_scale(vec3_normalize(vec3_from_float(*position)), shape->radius));
    }
    return finish(&polygons, &shape->smoothing, &geometry->mesh, complaint);
}

const ShapeType SHAPE_POLYHEDRON = {
    .params = {"polyhedron", "A regular solid about the origin", PARAM_TABLE(Polyhedron, POLYHEDRON_PARAMS)},
    .build = build_polyhedron};

typedef struct HullShape {
    List points;
    Smoothing smoothing;
} HullShape;

#define PYRAMID "[[-1, -0.5, -1], [1, -0.5, -1], [1, -0.5, 1], [-1, -0.5, 1], [0, 0.5, 0]]"

static const Param HULL_PARAMS[] = {
    {PARAM(HullShape, points, LIST, PYRAMID, "What it wraps, in any order"), RANGE(4, HULL_MAX_POINTS),
     ITEMS(VEC3, .unit = "m")},
    SMOOTHING_PARAMS(HullShape, "0"),
};

static bool build_hull(const ShapeInput *input, Geometry *geometry, Complaint *complaint) {
    const HullShape *shape = input->values;
    Polygons polygons = {0};
    Error error;
    if (!hull_build(shape->points.items, shape->points.count, &polygons, &error)) {
        polygons_free(&polygons);
        return param_complain(complaint, "points", "%s", error.message);
    }
    face_uvs_from_box(&polygons);
    return finish(&polygons, &shape->smoothing, &geometry->mesh, complaint);
}

const ShapeType SHAPE_HULL = {
    .params = {"hull", "The smallest convex solid round some points", PARAM_TABLE(HullShape, HULL_PARAMS)},
    .build = build_hull};
