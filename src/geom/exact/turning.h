// Meshes of the exact shapes, made by carrying a profile round the Y axis.
#pragma once

#include "geom/mesh.h"

enum { TURNING_MIN_SIDES = 64, TURNING_MAX_SIDES = 512 };

// A point of a profile, as (radius, y), or of the outline that it is carried round, as (x, z).
// A corner is two stations at one point.
typedef struct Station {
    Vec2 point, normal;
    double share; // v along a profile, u round an outline
    bool flat;    // on a cap, which takes its UVs from x and z
} Station;

// A profile climbs from the bottom with the outside on its right. An outline starts and ends at -Z, and
// passes -X first.
typedef ARRAY(Station) Stations;

// A multiple of 4 that keeps a circle within half the tolerance, as far as the limits above allow.
int turning_sides(double radius, double tolerance);
// The point of the unit circle that is `step` of `steps` along an arc. Exact at the quarters.
Vec2 turning_arc(double from_degrees, double to_degrees, int step, int steps);
Stations turning_circle(int sides);
// Adds a flat ring at height y, which faces down if it widens and up if it narrows.
void turning_add_cap(Stations *profile, double from_radius, double to_radius, double y);
// Frees both lists.
Mesh turning_mesh(Stations profile, Stations outline, Vec3 scale);
