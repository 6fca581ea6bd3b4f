// Quadrics of revolution: the ellipsoid, cylinder, cone, paraboloid and hyperboloid.
#pragma once

#include "geom/solid.h"

// Each radius must be above 0. The caller releases the solid.
Solid solid_of_ellipsoid(Vec3 radii);
