// What is drawn of one shape while the shutter is open, made from its geometry at several moments.
#pragma once

#include "shot/shapes.h"

enum { FIGURE_MOST_STEPS = 16 };

// The geometry at evenly spread moments of the shutter. With no steps there is only the first.
typedef struct Samples {
    const Geometry *at[FIGURE_MOST_STEPS + 1];
    uint64_t signatures[FIGURE_MOST_STEPS + 1]; // equal for equal geometry
    uint32_t step_count;
    double exposure; // in seconds
} Samples;

// Geometry that is there for all of the shutter, or for a slice of it.
typedef struct Slice {
    Geometry geometry; // borrows its arrays
    Part part;
    Lifetime lifetime;
} Slice;

// The copies that a shape makes at any time of the shutter.
typedef struct CopyTracks {
    size_t count;
    uint32_t step_count;
    const Affine *poses;     // by copy, then step
    const CopyState *states; // with lifetimes in shutters; may be NULL
} CopyTracks;

// Zero draws nothing.
typedef struct Figure {
    ARRAY(Slice) slices; // one, unless the geometry changes in a way that cannot be blended
    CopyTracks copies;
    bool refitted; // its tree is that of the frame before
    Arena memory;
} Figure;

// Whether later moments would add nothing to what this one tells of its own motion.
bool figure_is_carried(const Geometry *geometry);
// Whether the figure would look better with twice as many steps.
bool figure_wants_steps(const Samples *samples);
// The figure refers to the samples' geometry.
void figure_make(Figure *figure, const Samples *samples, Accelerator accelerator, Pool *pool);
void figure_free(Figure *figure);

// For figure.c: follows points or copies by their ids. `slice` starts as the first sample.
void figure_follow_points(const Samples *samples, Slice *slice, Arena *memory);
CopyTracks figure_follow_copies(const Samples *samples, Arena *memory);
