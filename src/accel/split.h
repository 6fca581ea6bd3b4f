// Divides a run of items in two by the surface area heuristic
// (Wald, "On fast Construction of SAH-based Bounding Volume Hierarchies", 2007).
#pragma once

#include "accel/bvh.h"
#include "math/lanes.h"

#include <math.h>

// Built for the baseline alone, where a vector holds x, y, z and a spare lane.
typedef struct Box {
    Floats min, max;
} Box;

LANES_INLINE Box box_empty(void) {
    return (Box){vsplat(INFINITY), vsplat(-INFINITY)};
}

// The spare lanes are cleared: as floats, the id and kind would be slow denormal numbers.
LANES_INLINE Box box_of(const BvhItem *item) {
    const float *words = (const float *)item;
    return (Box){vkeep(vfirst(3), vload(words)), vkeep(vfirst(3), vload(words + 4))};
}

LANES_INLINE Box box_merge(Box a, Box b) {
    return (Box){vmin(a.min, b.min), vmax(a.max, b.max)};
}

LANES_INLINE float box_area(Box box) {
    Floats size = box.max - box.min;
    return size[0] * (size[1] + size[2]) + size[1] * size[2];
}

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
