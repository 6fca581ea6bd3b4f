// What simulated things bounce off, over one tick. `share` is a moment of that tick, from 0 to 1.
// Points and directions are in the world, and queries are thread-safe.
#pragma once

#include "base/param.h"
#include "geom/geometry.h"
#include "physics/box_tree.h"

// The `collider` key of an object, which may also be true or false.
typedef struct ColliderParams {
    double friction, restitution;
} ColliderParams;

extern const ParamType COLLIDER_TYPE;

static inline double contact_friction(double a, double b) {
    return sqrt(a * b);
}

static inline double contact_restitution(double a, double b) {
    return scalar_min(a, b);
}

// A rigid body, as the simulators see it. Bodies take their tick first and fill this in. The simulators then
// push it, and the body takes up the changes.
typedef struct Movable {
    double inverse_mass;    // 0 while it follows its keys
    Affine inverse_inertia; // in the world's axes; the origin is unused
    Vec3 center;            // of mass, at the end of the tick
    Vec3 velocity, spin;    // at the end of the tick; radians per second
    Vec3 kick, spin_kick;   // what the pushes add to those; all four of these start a tick as zero
    Vec3 shift, turn;       // what they add to the final pose: a move, and a rotation vector about the centre
    double step;            // the tick's length; set by the clock
} Movable;

// The speed that a unit impulse along a unit direction gives the point, along that direction.
double movable_give(const Movable *movable, Vec3 point, Vec3 direction);
// Not thread-safe, and the order matters: collect the impulses of parallel tasks, and hand them over in the
// order of the tasks. Poses and queries at later moments of the tick show the effect at once.
void movable_push(Movable *movable, Vec3 point, Vec3 impulse, double share);

// Of the body's point that is there at the end of the tick, with the pushes so far.
Vec3 movable_velocity(const Movable *movable, Vec3 point);

// A frame over one tick.
typedef struct Passage {
    Affine before, after;
    bool moves;       // the two differ, or a push may make them
    Movable *movable; // the body that it is part of, or NULL
} Passage;

// Turns along the shorter arc, and includes the pushes so far.
Affine passage_at(const Passage *passage, double share);

// The triangles of a collider, in its frame. Colliders of one shape and scale may share one.
typedef struct Shell {
    Mesh mesh;       // at the end of the tick, with the vertices, normals and uvs of the object's own mesh
    Float3 *earlier; // the positions at its start; NULL if they are the same
    bool closed;     // it has an inside; otherwise it is a sheet with two sides
    BoxTree tree;    // over the triangles, all through the tick
    Bounds bounds;
    double travel;     // the farthest that a vertex moves in the tick
    uint64_t version;  // a hash of how the triangles' corners are numbered
    uint64_t revision; // counts the changes to its mesh; for caches, as it is no part of the state
} Shell;

typedef enum { COLLIDER_PLANE, COLLIDER_SPHERE, COLLIDER_BOX, COLLIDER_MESH } ColliderKind;

// One shape of an object.
typedef struct Collider {
    ColliderKind kind;  // the plane is y = 0 of the frame, and solid below
    Passage frame;      // rigid and right-handed: the object's scale is in the sizes and the shell
    Vec3 half_size;     // of a box; of a sphere, its radius thrice. What changes size is a mesh
    const Shell *shell; // a plane or sphere has one only in a prop that a simulator watches by name
    Bounds bounds;      // of all that it covers in the tick; a plane's are infinite, or a half space
    double travel;      // no point of it moves farther in the tick
    double friction, restitution;
    double step;              // the tick's length
    int node;                 // the object whose shape it is
    const Geometry *geometry; // that shape at the end of the tick, and its place with the scale
    Affine world_from_shape;
} Collider;

// A point of a collider's surface.
typedef struct Touch {
    Vec3 point;
    Vec3 normal;       // of unit length: out of a solid, or to the side of a sheet that the query came from
    Vec3 velocity;     // of the surface there
    double distance;   // from the query's point; negative inside a solid
    double share;      // the moment
    uint32_t triangle; // of a mesh
} Touch;

// The nearest point of the surface, if it is within `reach`. The inside of a plane, sphere or box is found
// at any depth; that of a mesh only within `reach`, which may be infinite.
bool collider_nearest(const Collider *collider, Vec3 point, double share, double reach, Touch *touch);

// A ball that moves in a straight line between two moments.
typedef struct Sweep {
    Vec3 from, to;
    double start, end; // shares
    double radius;     // may be 0
} Sweep;

// The first moment at which the ball meets the surface while closing on it, however thin or fast either is.
// A ball that starts in contact or inside and does not move out of it meets it at `start`. The touch is at
// that moment: the ball's centre is then at point + normal * distance.
bool collider_sweep(const Collider *collider, const Sweep *sweep, Touch *touch);

// Without branches, since each side by itself is hard to predict.
static inline bool boxes_meet(const Bounds *a, const Bounds *b) {
    return (a->min.x <= b->max.x) & (a->max.x >= b->min.x) & (a->min.y <= b->max.y) & (a->max.y >= b->min.y) &
           (a->min.z <= b->max.z) & (a->max.z >= b->min.z);
}

static inline Bounds box_widen(Bounds box, double margin) {
    return (Bounds){vec3_sub(box.min, vec3_all(margin)), vec3_add(box.max, vec3_all(margin))};
}

// Round all that the box covers as it moves.
static inline Bounds box_swept(Bounds box, Vec3 move) {
    return bounds_union(box, (Bounds){vec3_add(box.min, move), vec3_add(box.max, move)});
}

// The corners of a triangle of the shell, in the collider's frame.
void shell_triangle(const Shell *shell, uint32_t triangle, double share, Vec3 corners[3]);
// The point of a triangle nearest to another, and its barycentric weights.
Vec3 triangle_nearest(const Vec3 corners[3], Vec3 point, double weights[3]);

// All of a scene's colliders. Those of `collider` objects come first, and then those of bodies.
// Each keeps its position for good; one that has shrunk to nothing has empty bounds.
typedef struct Colliders {
    const Collider *items;
    size_t count, fixed_count;
    BoxTree tree; // only if there are many
    ARRAY(uint32_t) endless;
} Colliders;

// Call whenever their bounds have changed.
void colliders_index(Colliders *colliders, bool afresh, Pool *pool);
void colliders_free(Colliders *colliders);

typedef ARRAY(const Collider *) ColliderList;

// Replaces the list by the colliders whose bounds meet the box, in their order. Do it once for a group of
// points that lie near each other.
void colliders_near(const Colliders *colliders, Bounds box, ColliderList *list);
// The one that a point is deepest in at the start of the tick, among those whose surface is nearer than
// `reach`; or NULL. A negative reach is a depth. `near` is scratch.
const Collider *colliders_deepest(const Colliders *colliders, Vec3 point, double reach, ColliderList *near);
// The earliest touch among a list, and its collider; or NULL.
const Collider *colliders_sweep(const ColliderList *list, const Sweep *sweep, Touch *touch);

// An object that a simulator names. The clock keeps it up to date for each tick.
typedef struct Prop {
    int node;
    Passage frame; // world_from_node, with its scale
    // Its shapes and its children's, if they were asked for. The array may move between ticks.
    const Collider *pieces;
    size_t piece_count;
} Prop;

// All the pieces as one mesh in the world, with normals and uvs if all have them. The caller frees it.
Mesh prop_mesh(const Prop *prop, double share);
Bounds prop_bounds(const Prop *prop, double share);
// Whether the point is inside one of the closed pieces.
bool prop_contains(const Prop *prop, Vec3 point, double share);
