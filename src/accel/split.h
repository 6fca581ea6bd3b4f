// Divides a run of items in two by the surface area heuristic
// (Wald, "On fast Construction of SAH-based Bounding Volume Hierarchies", 2007).
#pragma once

#include "accel/bvh.h"
#include "math/lanes.h"

// Built for the baseline alone, where a vector holds x, y, z and a spare lane.
typedef struct Box {
    Floats min, max;
} Box;

typedef struct Span {
    Box box;
    Box centers; // doubled
    uint32_t first, count;
    uint32_t weight; // in leaf slots, of which an instance takes a whole leaf's
    uint32_t kinds;  // a bit for each BvhKind
} Span;

Span span_measure(const BvhItem *items, uint32_t first, uint32_t count);
// Half the surface of the box.
float span_area(const Span *span);
bool span_fits_leaf(const Span *span);

// Both reorder the span's items, of which there must be at least two, and leave neither half empty.
// Returns the axis on which halves[0] is the lower.
int span_split(BvhItem *items, const Span *span, Span halves[2]);
// Ignores where the items are. It bounds the depth of a tree.
void span_halve(BvhItem *items, const Span *span, Span halves[2]);
