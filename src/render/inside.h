// The solids that a path is inside. Where several overlap, the one of highest rank is there, and the surfaces
// of the others are passed as if they were not (Schmidt and Budge, "Simple Nested Dielectrics in Ray Traced
// Images", 2002). Volumes have no surface, and add up.
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "math/vec.h"

enum { INSIDE_MOST = 16, NO_MEDIUM = -1 }; // solids past the limit are not noted

typedef struct Enclosure {
    int32_t instance, material;
} Enclosure;

typedef struct Inside {
    int count;
    Float3 absorption, scattering; // of the subsurface material that was entered last, whose colour may vary
    Enclosure items[INSIDE_MOST];
} Inside;

struct Snapshot;

// The closed solids with an inside that hold the point as the shutter opens.
void inside_find(const struct Snapshot *snapshot, Vec3 point, Inside *inside);
void inside_copy(Inside *copy, const Inside *inside);
// Enters or leaves.
void inside_cross(Inside *inside, Enclosure solid, bool entering);
bool inside_outranks(const struct Snapshot *snapshot, Enclosure a, Enclosure b);
// The one of highest rank that is no volume, or NULL.
const Enclosure *inside_top(const struct Snapshot *snapshot, const Inside *inside);
// The index of refraction on the side of the solid's surface that is outside it, or 0 if the surface is not
// there.
float inside_outer_ior(const struct Snapshot *snapshot, const Inside *inside, Enclosure solid, bool entering);
// How far a ray goes before it rises above the water that it is in, which it may do past the edge of an open
// sheet without crossing anything. Infinite if it never does, or is in no such water.
double inside_surfacing(const struct Snapshot *snapshot, const Inside *inside, Vec3 origin, Vec3 direction);
// Whether anything scatters or glows here, so that medium.h must be asked.
bool inside_is_turbid(const struct Snapshot *snapshot, const Inside *inside);
