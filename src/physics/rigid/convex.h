// The convex pieces that bodies collide as. Each is a core, grown by a radius.
#pragma once

#include "physics/rigid/polytope.h"
#include "physics/rigid/pose.h"

typedef enum {
    CONVEX_BALL,
    CONVEX_ROD, // a capsule about Y
    CONVEX_BOX,
    CONVEX_CONE, // about Y, cut off at both ends; a cylinder is one
    CONVEX_ELLIPSOID,
    CONVEX_HULL,
    CONVEX_TRIANGLE,
    CONVEX_PLANE, // solid below y = 0. It has no support or feature, and always comes first in a pair
} ConvexKind;

typedef struct Convex {
    ConvexKind kind;
    union {
        Affine frame;    // rigid
        Vec3 corners[3]; // of a triangle
    };
    Vec3 half;     // the half sizes of the core
    double radius; // of a ball or rod
    union {
        struct {
            double bottom, top; // a cone's radii, as shares of half.x and half.z
        };
        const Polytope *hull;
    };
} Convex;

enum { FEATURE_MAX_POINTS = 16 };

// What a core shows in one direction: a point, an edge, or a face that runs counter-clockwise.
typedef struct Feature {
    int count;
    Vec3 normal; // of a face
    Vec3 points[FEATURE_MAX_POINTS];
} Feature;

// The core's farthest point. The direction has any length.
Vec3 convex_support(const Convex *convex, Vec3 direction);
// The feature that holds the farthest point and faces the unit direction most squarely.
void convex_feature(const Convex *convex, Vec3 direction, Feature *feature);
Vec3 convex_middle(const Convex *convex);
// Half its least width; infinite for a triangle or plane, which give no scale to tolerances.
double convex_thickness(const Convex *convex);
Bounds convex_bounds(const Convex *convex);
// Not for a triangle.
Convex convex_placed(const Convex *convex, const Affine *frame);

static inline bool convex_is_curved(const Convex *convex) {
    return convex->kind == CONVEX_CONE || convex->kind == CONVEX_ELLIPSOID;
}

// Of unit length, unless the triangle has no area.
static inline Vec3 convex_triangle_normal(const Convex *triangle) {
    const Vec3 *c = triangle->corners;
    return vec3_normalize(vec3_cross(vec3_sub(c[1], c[0]), vec3_sub(c[2], c[0])));
}
