// Any closed geometry as a solid, and what lies inside one.
#pragma once

#include "geom/exact/compound.h"
#include "geom/geometry.h"

// A view of the geometry, which must outlive it; release it with solid.type->release(solid.data).
// A plane is the half space below it. Fails if the geometry has no inside.
bool geometry_as_solid(const Geometry *geometry, Solid *solid, Error *error);

// Whether it is the view of a plane.
bool solid_is_half_space(const Solid *solid);
// Of a closed solid. A point on the surface may fall either way.
bool solid_contains(const Solid *solid, Vec3 point);
// As `cross`, but also says whether the line starts inside, which an endless solid's crossings may not.
// It may stop short of `before`, or report crossings beyond it. There must be room for one.
Passage solid_passage(const Solid *solid, const Line *line, double after, double before, Crossing *crossings,
                      size_t room);
