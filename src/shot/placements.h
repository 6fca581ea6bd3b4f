// The shapes that a stage draws, each in its place: without operands, with every copy, one level of each
// `lod`, and billboards turned to the camera.
#pragma once

#include "shot/stage.h"

typedef struct Placement {
    int node;
    Shape *shape;
    Affine world_from_shape;
    Visibility visible;
    const CopyState *copy; // of the innermost copy that it is in; may be NULL
} Placement;

// Returns false to stop the visit.
typedef bool PlacementVisitor(void *context, const Placement *placement);

// Visits the nodes from `first` up to `end`, hidden or not. Returns false if the visitor stopped it.
bool placements_visit(const Stage *stage, int first, int end, PlacementVisitor *visitor, void *context);
// Tight round the node and its children, in the world.
Bounds placements_bounds(const Stage *stage, int node);
