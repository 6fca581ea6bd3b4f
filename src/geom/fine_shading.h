// The normals of a mesh whose true surface is finer than its triangles, such as water with ripples.
#pragma once

#include "math/vec.h"

// A hit on the mesh, in the shape's space.
typedef struct FineQuery {
    Vec2 uv;
    Vec3 normal;    // the triangle's: outward, and of any length but zero
    Vec3 direction; // the ray's, of unit length
    double width;   // of the ray's cone, at right angles to the ray
    double time;    // the ray's, in seconds of the scene
} FineQuery;

typedef struct FineNormal {
    Vec3 normal; // outward, of unit length
    // The mean square slope of what is too small to see there. It adds to the square of a microfacet alpha.
    double variance;
} FineNormal;

// Zero is none. The mesh has UVs.
typedef struct FineShading {
    FineNormal (*shade)(const void *data, const FineQuery *query); // thread-safe, and allocates nothing
    void *data;                                                    // one block, released with free()
} FineShading;
