// What a shape is at one moment, in its own space, once its parameters are known.
//
// Motion blur compares the geometry at several moments of the shutter. Vertices that keep their count and
// their triangles or segments need nothing more. Where they come and go, `velocities` carry them on from the
// moment at hand, and points and copies that have ids are followed from one moment to the next.
// Lifetimes are in seconds from the moment shown, so birth <= 0 < death. Either may be infinite.
#pragma once

#include "accel/part.h"
#include "geom/fine_shading.h"
#include "geom/solid.h"

typedef enum {
    GEOMETRY_MESH,
    GEOMETRY_SPHERE, // about the origin
    GEOMETRY_PLANE,  // y = 0, facing +Y
    GEOMETRY_SOLID,
    GEOMETRY_POINTS, // a ball at each of the mesh's vertices, or curves through them; it has no triangles
} GeometryKind;

// Turns the shape's +Z to the camera, in place of its own rotation.
typedef enum { FACING_NONE, FACING_UPRIGHT, FACING_FULLY } Facing;

// What a copy that moves, or comes and goes, has beside its transform.
typedef struct CopyState {
    uint32_t id; // stays the same for life, and no two copies share one
    Float3 velocity;
    Lifetime lifetime;
    Float3 tint; // multiplies the colours of what is copied
    float opacity;
} CopyState;

// Zero is an empty mesh. It owns its arrays, and all but the mesh's positions may be NULL.
typedef struct Geometry {
    GeometryKind kind;
    Mesh mesh;
    bool borrowed; // the mesh's arrays belong to a loaded file, which outlives the geometry
    double radius; // of a sphere, or of points
    float *radii;  // of each point, in place of `radius`
    Solid solid;
    FineShading fine; // replaces a mesh's normals
    bool endless;     // the mesh stands for something without end, so it has no bounds
    Facing facing;
    ARRAY(Affine) copies;   // where the children of a CHILDREN_COPIED shape are drawn
    CopyState *copy_states; // one for each copy

    // These have an entry for each vertex. Only the first applies to triangles.
    Float3 *velocities; // per second
    float *opacities;
    uint32_t *ids; // of balls: each stays the same for life, and no two share one
    Lifetime *lifetimes;
    Float3 *stretches; // a ball becomes the capsule from its position to its position plus this

    // If not NULL, the points are round curves, and only these segments are drawn. Each is listed by its
    // first vertex, in ascending order, and is the hull of the balls at that vertex and the next. Radius,
    // colour, uv and opacity blend along it, and the tangent blends across the joints of a strand.
    uint32_t *segments;
    size_t segment_count;

    struct Gas *gas; // the smoke that a closed mesh holds: see geom/gas.h
} Geometry;

void geometry_free(Geometry *geometry);
// Tight round the transformed geometry, or round the centres of points. Empty for what is endless.
Bounds geometry_bounds(const Geometry *geometry, const Affine *transform);
// What rays are traced against, ready for part_build. It refers to the geometry.
Part geometry_part(const Geometry *geometry);
