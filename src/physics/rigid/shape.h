// What a body collides as, and how its mass is spread. Any number of bodies may share one.
#pragma once

#include "physics/collider.h"
#include "physics/rigid/chunks.h"
#include "physics/rigid/moments.h"

enum { RIGID_MAX_SAMPLES = 128 };

// Stands for a part of a shape's volume.
typedef struct RigidSample {
    Vec3 point;
    double share;
} RigidSample;

// Start from zero, add parts, and finish. A concave mesh is kept twice: as triangles, which smaller things
// meet, and as convex chunks, with which it meets larger things.
typedef struct RigidShape {
    ARRAY(Convex) pieces, chunks; // once it is finished, the chunks follow the other pieces
    size_t exact_count;           // of pieces that are not also in the shell
    Convex rim;   // the hull of a lone torus, which rolls on flat ground without bumps; or has no radius
    BoxTree tree; // over the pieces, if there are several
    const Shell *shell; // or NULL
    Shell own_shell;

    Moments moments;
    RigidPose placement; // of its own space, in that of its parts
    Vec3 inertia;        // about its own axes, for a unit of mass
    Bounds bounds;
    double radius;      // about its origin
    double swing;       // the farthest that a turn of one radian can move its surface outward
    double thickness;   // the scale of its tolerances; infinite if it has only triangles or a plane
    double ball_radius; // of a ball of its volume
    ARRAY(RigidSample) samples;
    Arena arena;
} RigidShape;

// A ball, rod, box, cone or ellipsoid.
void rigid_shape_add_convex(RigidShape *shape, const Convex *convex);
// A torus about the frame's Y, whose hole is open.
void rigid_shape_add_ring(RigidShape *shape, const Affine *frame, double major, double minor);
// The hull of the points, which it thins out. Fails if they are flat.
bool rigid_shape_add_hull(RigidShape *shape, PointList *points);
// The mesh is in a rigid frame; its chunks are in a space of their own. An open mesh has the mass of its
// hull.
void rigid_shape_add_mesh(RigidShape *shape, const Mesh *mesh, bool closed, const Affine *frame,
                          const Chunks *chunks, const Affine *from_chunks);
// Makes it collide as the hull of its parts, and keeps its mass.
void rigid_shape_wrap(RigidShape *shape);
// Moves its origin to its centre of mass and its axes to those of its inertia. Fails if it has no volume.
bool rigid_shape_finish(RigidShape *shape);
// For what follows its own animation: it stays in the space of its parts.
void rigid_shape_finish_fixed(RigidShape *shape);
void rigid_shape_free(RigidShape *shape);

// Finished shapes for what follows its own animation. The shell is borrowed.
RigidShape rigid_shape_of_plane(void);
RigidShape rigid_shape_of_shell(const Shell *shell);

static inline bool rigid_shape_is_plane(const RigidShape *shape) {
    return shape->pieces.count && shape->pieces.items[0].kind == CONVEX_PLANE;
}

Bounds rigid_shape_bounds(const RigidShape *shape, const RigidPose *pose);
// Whether two shapes without planes come within a third of the thinner's thickness.
bool rigid_shapes_near(const RigidShape *a, const RigidPose *pose_a, const RigidShape *b,
                       const RigidPose *pose_b);
// Fills in its samples, unless it has them.
void rigid_shape_sample(RigidShape *shape);
