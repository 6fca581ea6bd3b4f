// The geometry of a scene's objects, kept for as long as it stays the same.
#pragma once

#include "scene/scene.h"

// Shared by all instances of an object, and by objects with equal parameters, unless it depends on where they
// are. A deformed one keeps its triangles from moment to moment for as long as its undeformed shape does.
typedef struct Shape {
    int node; // one that has it
    const ShapeType *type;
    double tolerance; // see ShapeInput
    ARRAY(Vec3) eyes; // see ShapeInput
    Text signature;   // of all that it was built from
    size_t version;   // changes whenever the geometry does; no two shapes share one
    bool built;
    Geometry geometry;
    Bounds bounds; // in its own space; empty if it is endless

    struct Deformation *deformation; // NULL if nothing deforms it
    Affine *rest_places;             // of a muscle's two ends
    bool personal;                   // it belongs to its node alone
    size_t pass;                     // the last in which it was updated
    bool updating;
    size_t operand_versions; // their sum when it was built, since it points into their geometry
} Shape;

typedef struct Shapes {
    const Scene *scene;
    ARRAY(Shape) list;             // it never moves after shapes_open
    int *of_node;                  // a place in the list, or -1
    size_t builds;                 // of geometry so far; while it stands still, no shape has changed
    Pool *pool;                    // for building, if its owner sets it
    const Affine *world_from_node; // the stage's, which is posed before the shapes are updated
    size_t pass;
    struct Relief *relief; // the textures that displace
} Shapes;

void shapes_open(Shapes *shapes, const Scene *scene);
void shapes_close(Shapes *shapes);

// Call once, with the nodes posed at time 0, before any update. Skins and muscles take that pose as their
// rest.
bool shapes_bind(Shapes *shapes, const Affine *world_from_node, Report *report);

// Rebuilds the geometry whose parameters differ at this time.
bool shapes_update(Shapes *shapes, double time, Report *report);
// The same for one node and those below it alone.
bool shapes_update_node(Shapes *shapes, int node, double time, Report *report);

// NULL for a node that has no geometry of its own.
Shape *shapes_of_node(const Shapes *shapes, const Node *node);
// Whether the geometry of a node that has some can ever change.
bool shapes_node_changes(const Shapes *shapes, int node);

// For a shape that is in no list, and starts as zero: it takes the geometry, in place of any that it had.
void shape_set_geometry(Shapes *shapes, Shape *shape, Geometry geometry);
void shape_free(Shape *shape);
// The caller owns the geometry from now on, and the next update builds the shape again.
Geometry shape_take_geometry(Shape *shape);
