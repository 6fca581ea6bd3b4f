// The UVs that shapes share. Seen from outside an image is upright, and on a top face its top is towards -Z.
#pragma once

#include "math/vec.h"

// From 0 to 1 round Y, with 0.5 towards +Z and the seam at the back. The point is at any distance.
double uv_around(Vec3 at);
// That, and the latitude.
Vec2 uv_on_globe(Vec3 at);
// On a face of the cube from -1 to 1. The faces are 2 * axis, plus 1 for the upper side.
Vec2 uv_on_face(Vec3 at, int face);
// Projects along the axis nearest to the normal, so that an image fills each side of the box.
Vec2 uv_in_box(Bounds box, Vec3 point, Vec3 normal);
