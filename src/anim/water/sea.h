// The surface of a water object and the flow beneath it, in the object's own space. Each Vec2 is [x, z].
#pragma once

#include "anim/water/water.h"
#include "geom/fine_shading.h"

typedef struct Sea Sea;

// It is one block, released with free(), and does not point into the values. Any thread may read it.
Sea *sea_create(const Water *water, double time);

typedef struct SeaProbe {
    double height; // of the surface above or below the point
    Vec3 normal;   // there
    Vec3 flow;     // the water's velocity at the point, or at the surface if the point is above it
} SeaProbe;

// False beyond the water's edges or under its bottom. It does not depend on the camera or the mesh.
bool sea_probe(const Sea *sea, Vec3 point, SeaProbe *probe);

typedef struct SeaPoint {
    Vec3 position, normal;
} SeaPoint;

// Where the water that rests at a place is now, without the waves that a mesh with cells of this size could
// not show. With `keeps_listed`, only the wind's are left out.
SeaPoint sea_vertex(const Sea *sea, Vec2 rest, Vec2 cell, bool keeps_listed);

// UVs are a quad's, or on an endless sea a plane's.
Float2 sea_uv(const Sea *sea, Vec2 rest);
// The `shade` of a FineShading whose data is a Sea. It is meant for times within a frame of the sea's own.
FineNormal sea_shade(const void *data, const FineQuery *query);
