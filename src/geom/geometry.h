// What a shape is, in its own space, once its parameters are known.
#pragma once

#include "accel/part.h"
#include "geom/solid.h"

typedef enum {
    GEOMETRY_MESH,
    GEOMETRY_SPHERE, // about the origin
    GEOMETRY_PLANE,  // y = 0, facing +Y
    GEOMETRY_SOLID,
    GEOMETRY_POINTS, // a ball at each of the mesh's vertices; it has no triangles
} GeometryKind;

// Turns the shape's +Z to the camera, in place of its own rotation.
typedef enum { FACING_NONE, FACING_UPRIGHT, FACING_FULLY } Facing;

// Zero is an empty mesh.
typedef struct Geometry {
    GeometryKind kind;
    Mesh mesh;
    bool borrowed; // the mesh's arrays belong to a loaded file, which outlives the geometry
    double radius; // of a sphere, or of points
    float *radii;  // of each point, in place of `radius`; may be NULL
    Solid solid;
    Facing facing;
    ARRAY(Affine) copies; // where the children of a CHILDREN_COPIED shape are drawn
} Geometry;

void geometry_free(Geometry *geometry);
// Tight round the transformed geometry, or round the centres of points. Empty for what is endless.
Bounds geometry_bounds(const Geometry *geometry, const Affine *transform);
// What rays are traced against, ready for part_build. It refers to the geometry.
Part geometry_part(const Geometry *geometry);
