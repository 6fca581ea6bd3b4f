// Convex hulls with few vertices and whole faces, for collision.
#pragma once

#include "base/arena.h"
#include "geom/mesh.h"

enum { POLYTOPE_MAX_VERTICES = 1024, POLYTOPE_FEW_VERTICES = 24 };

typedef ARRAY(Float3) PointList;

typedef struct PolytopeFace {
    Vec3 normal;
    int first, count; // in `corners`; counter-clockwise from outside
} PolytopeFace;

// An edge that leaves a vertex, and the face beside it.
typedef struct Spoke {
    uint16_t vertex, face;
} Spoke;

typedef struct Polytope {
    int vertex_count, face_count;
    const Vec3 *vertices;
    const PolytopeFace *faces;
    const uint16_t *corners;
    const int *fan_starts; // for each vertex, and one more: where its spokes start in `fans`
    const Spoke *fans;
    Vec3 middle;
    double thickness; // half its least width
} Polytope;

// Keeps at most `most` of the points, those that matter most to their hull. Fails if they are flat.
bool polytope_thin_out(PointList *points, int most);
// Of at most POLYTOPE_MAX_VERTICES points; NULL if they are flat.
const Polytope *polytope_build(const PointList *points, Arena *arena);

int polytope_farthest(const Polytope *polytope, Vec3 direction);

// The plane of a triangle of a hull; points inside have dot(normal, point) below the offset.
typedef struct Wall {
    Vec3 normal;
    double offset, area;
    uint32_t corners[3];
    uint16_t face; // of a polytope, that it is part of
} Wall;

typedef ARRAY(Wall) Walls;

// Replaces the walls by those of the points' hull. Fails if they are flat.
bool polytope_walls(const PointList *points, Walls *walls);
Bounds polytope_point_bounds(const PointList *points);
