// One surface, as meshes in the spaces of their nodes. Private to the stage.
#pragma once

#include "anim/constraint.h"
#include "base/table.h"
#include "physics/box_tree.h"

typedef struct GroundPiece {
    int node;
    size_t version;  // of the shape that the mesh was made from
    Mesh mesh, rest; // now, and at time 0
    bool endless, has_tree;
    BoxTree tree;
    Affine world_from_piece, rest_from_piece;
} GroundPiece;

// Zero has no pieces.
typedef struct Ground {
    ARRAY(GroundPiece) pieces;
    struct Sea *sea; // if its one piece is water: the waves, which stand in for the mesh of the moment
    double *areas;   // in the world at time 0, summed up to each triangle of each piece in turn
    size_t triangle_count;
    Table sowing_places;
    ARRAY(struct Sown) sowings;
} Ground;

void ground_free(Ground *ground);

// These are those of GroundCalls.
bool ground_drop(Ground *ground, Vec3 from, Vec3 direction, double reach, GroundPoint *point);
bool ground_nearest(Ground *ground, Vec3 from, GroundPoint *point);
bool ground_site(Ground *ground, const Sowing *sowing, uint64_t identity, int copy, GroundPoint *point,
                 double *dice, Complaint *complaint);
