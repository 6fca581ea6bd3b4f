// A shape type turns its parameters into the geometry that the rest of the program works on.
#pragma once

#include "base/param.h"
#include "geom/mesh.h"

typedef enum {
    GEOMETRY_MESH,
    GEOMETRY_SPHERE, // about the origin
    GEOMETRY_PLANE,  // y = 0, facing +Y
} GeometryKind;

// In the shape's own space. Zero is an empty mesh.
typedef struct Geometry {
    GeometryKind kind;
    Mesh mesh;
    bool borrowed; // the mesh's arrays belong to a loaded file, which outlives the geometry
    double radius;
} Geometry;

typedef struct ShapeType {
    ParamType params; // first, so that the two types convert
    // Fills in a zeroed geometry. A complaint is about the values, as from `params.check`.
    bool (*build)(const void *values, Geometry *geometry, Complaint *complaint);
} ShapeType;

extern const ShapeType SHAPE_SPHERE, SHAPE_BOX, SHAPE_QUAD, SHAPE_PLANE;

void geometry_free(Geometry *geometry);
// Tight round the transformed geometry. Empty for what is endless.
Bounds geometry_bounds(const Geometry *geometry, const Affine *transform);
