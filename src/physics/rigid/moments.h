// The volume, centre and inertia of solids of even density.
#pragma once

#include "physics/rigid/convex.h"

// Integrals over a solid, which add up. Zero is empty.
typedef struct Moments {
    double volume;
    Vec3 first;          // of position
    double second[3][3]; // of the products of coordinates
} Moments;

// Not of a hull, triangle or plane.
void moments_add_convex(Moments *moments, const Convex *convex);
// A torus about the frame's Y.
void moments_add_ring(Moments *moments, const Affine *frame, double major, double minor);
// Of a closed mesh, whichever way it faces, in a rigid frame.
void moments_add_mesh(Moments *moments, const Mesh *mesh, const Affine *frame);
void moments_add_hull(Moments *moments, const Polytope *hull);

// Gives the centre and principal axes, and the inertia about each for a unit of mass. There must be a volume.
RigidPose moments_principal(const Moments *moments, Vec3 *inertia);
