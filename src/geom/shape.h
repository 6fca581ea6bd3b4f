// A shape type turns its parameters into the geometry that the rest of the program works on.
#pragma once

#include "base/param.h"
#include "base/pool.h"
#include "geom/geometry.h"

// For the tables of shapes that hold other objects. scene/ defines it, since it lists every shape type.
extern const ParamFamily OBJECT_FAMILY;

// What becomes of the objects in a shape's one parameter of that family, which may be a list.
typedef enum {
    CHILDREN_NONE,
    CHILDREN_OPERANDS, // they are handed to `build`, and not drawn themselves
    CHILDREN_COPIED,   // they are drawn at each of the geometry's `copies`
} ChildRole;

// The geometry of a child, or of something inside a child that is a group or an instance.
// It outlives the shape that is built from it.
typedef struct Operand {
    const Geometry *geometry;
    Affine shape_from_operand; // invertible
    int child;                 // the position in the list of the child that it is, or is inside; ascending
    int piece;                 // added to the operand's own SurfacePoint.piece, so that it keeps its material
} Operand;

typedef struct ShapeInput {
    const void *values;
    // For a tessellated shape: a mesh that strays no further than this looks smooth in every frame.
    // Infinite when only its rough size is wanted. The shape keeps its own floor and limit on detail.
    double tolerance;
    const Operand *operands;
    size_t operand_count;
    size_t child_count; // some may have no operands, being hidden or empty
    double time, frame; // for a type that is `timed`
    Pool *pool;         // free for loops; may be NULL
    // In the shape's space: the posed joints of a type that has a rigging, in its skeleton's order,
    // or what a muscle is tied to (see anim/muscle.h).
    const Affine *places;
    // For a `graded` type: where the camera goes in the whole shot, in the shape's space. There are none when
    // only its rough size is wanted, or for physics.
    const Vec3 *eyes;
    size_t eye_count;
} ShapeInput;

typedef struct ShapeType {
    ParamType params; // first, so that the two types convert
    // Fills in a zeroed geometry, which must not point into the values. It is freed even after a failure.
    // A complaint is about the values, as from `params.check`.
    bool (*build)(const ShapeInput *input, Geometry *geometry, Complaint *complaint);
    bool tessellated;
    ChildRole children;
    bool graded;          // its detail falls with the distance from the camera
    const char *material; // JSON of what it is made of unless the scene says otherwise; may be NULL
    // Optional: whether these values give a geometry that changes with time even while they stand still.
    bool (*timed)(const void *values);
    // Optional: the joints and morph targets that move a mesh from a file (see anim/binding.h), or NULL.
    const struct Binding *(*binding)(const void *values);
} ShapeType;

// Each family of shapes lists its types in a macro like this one.
#define BASIC_SHAPES(X) X(SPHERE) X(BOX) X(QUAD) X(PLANE)

#define DECLARE_SHAPE(name) extern const ShapeType SHAPE_##name;
BASIC_SHAPES(DECLARE_SHAPE)
