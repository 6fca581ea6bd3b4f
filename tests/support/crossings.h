// Checks a solid's crossings against an independent test of what is inside it.
#pragma once

#include "geom/solid.h"

enum { CROSSINGS_ROOM = 512 };

typedef bool Membership(const void *context, Vec3 point);

// All of a line's crossings. Fails the test unless they rise, alternate, have normals that agree with them,
// and come out the same when asked for one at a time.
size_t crossings_along(const Solid *solid, const Line *line, Crossing crossings[CROSSINGS_ROOM]);
// Compares at many values of t from `from` to `to`, and `within` to each side of every crossing.
// Returns the number of crossings.
size_t crossings_match(const Solid *solid, const Line *line, double from, double to, double within,
                       Membership *inside, const void *context);
SurfacePoint crossings_describe(const Solid *solid, const Line *line, const Crossing *crossing);
