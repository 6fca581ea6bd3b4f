// Closed tubes of changing width along chains of straight stretches, which meet in mitres.
#pragma once

#include "geom/polygons.h"

typedef struct TubeJoint {
    Vec3 center;
    Vec3 in, out; // the unit directions of the stretches before and after it, which must not be opposite
    double radius;
    double v; // u runs once round the tube
} TubeJoint;

static inline size_t tube_triangle_count(size_t joint_count, int sides) {
    return 2 * (joint_count - 1) * sides + 2 * (size_t)(sides - 2);
}

// Adds to a table that holds only tubes. The caller keeps within the limits of a mesh.
void tube_add(Polygons *polygons, const TubeJoint *joints, size_t count, int sides);
