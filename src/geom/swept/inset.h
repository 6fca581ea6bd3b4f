// Shrinks one piece of an outline, for bevels. Each edge moves inward at the same speed, and one that shrinks
// to nothing is gone, as in a straight skeleton (Aichholzer and others, 1995). The piece is never split: the
// inset stops short of that.
#pragma once

#include "geom/swept/outline.h"

typedef struct Inset {
    Outline outline; // the piece, with sharp notches repeated so that the bevel can fan round them
    struct Front *fronts;
    ARRAY(struct Collapse) queue;
    double depth; // how far it has moved
} Inset;

Inset inset_create(const Outline *outline, size_t first_loop, size_t loop_count);
void inset_free(Inset *inset);
// The wanted depth, or else nine tenths of that at which two sides meet. Negative if the outline is too
// intricate to tell.
double inset_safe_depth(Inset *inset, double wanted);
// Writes where each point of the outline is at a safe depth. It is quickest if depths ascend.
void inset_positions(Inset *inset, double depth, Vec3 *positions);
