// Turns loops that cross and overlap into a tidy outline of what they fill.
#pragma once

#include "geom/swept/outline.h"

// Which winding numbers are inside. The first two are in the order of SVG's names.
typedef enum { FILL_NONZERO, FILL_EVEN_ODD, FILL_POSITIVE } FillRule;

// Points move to a grid, by no more than a float's rounding of the largest coordinate.
bool outline_fill(Outline *outline, FillRule rule, Detail *detail, Complaint *complaint);
// Makes a single loop tidy without moving its points, or complains if it crosses itself. One that has no area
// is emptied.
bool outline_orient(Outline *outline, Detail *detail, Complaint *complaint);
