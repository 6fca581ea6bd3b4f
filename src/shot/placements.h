// The shapes that a stage draws, each in its place: without operands, with every copy, one level of each
// `lod`, and billboards turned to the camera.
#pragma once

#include "render/snapshot.h"
#include "shot/figures.h"
#include "shot/tracks.h"

typedef struct Placement {
    int node;
    Shape *shape;
    Affine world_from_shape;
    Visibility visible;
    int material;
    // These three are from the copies that it is in, and from the motion.
    Tint tint;
    Lifetime lifetime;
    PoseTrack track; // starts with `world_from_shape`
} Placement;

// How things move while the shutter is open.
typedef struct Motions {
    const Tracks *tracks;
    Figures *figures;
    Pool *pool; // for making figures
} Motions;

// Returns false to stop the visit.
typedef bool PlacementVisitor(void *context, const Placement *placement);

// Visits the nodes from `first` up to `end`, hidden or not. Returns false if the visitor stopped it.
bool placements_visit(const Stage *stage, int first, int end, PlacementVisitor *visitor, void *context);
// Visits all that is there at any time of the shutter, but for the copies of what is hidden.
bool placements_visit_moving(const Stage *stage, const Motions *motions, PlacementVisitor *visitor,
                             void *context);
// Tight round the node and its children, in the world.
Bounds placements_bounds(const Stage *stage, int node);
