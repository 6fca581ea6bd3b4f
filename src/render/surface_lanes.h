// The surface at the points that rays hit.
#pragma once

#include "accel/rays_lanes.h"
#include "render/snapshot.h"

typedef struct HitLanes {
    Ints instance, primitive;
    Floats distance, u, v;
    const CustomHit *customs;
} HitLanes;

// Both normals are of unit length, and on the side from which the ray came.
typedef struct Surface {
    Floats3 point, normal, shading_normal;
    Floats clearance; // a ray that starts this far along the normal is clear of all rounding errors
    Floats3 color;    // multiplies the material's
    Mask from_inside;
    Mask flat; // a ray that leaves cannot meet the same primitive again
    Ints material;
    Ints light; // or -1
} Surface;

// Every lane must hold a hit.
#define surface_find LANES_NAME(surface_find)
void surface_find(const Snapshot *snapshot, const RayLanes *ray, const HitLanes *hit, Surface *surface);

// Where a ray in this direction starts.
LANES_INLINE Floats3 surface_exit(const Surface *surface, Floats3 direction) {
    return v3_add_scaled(surface->point, surface->normal,
                         vflip(surface->clearance, v3_dot(direction, surface->normal)));
}
