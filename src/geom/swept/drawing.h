// Lines and curves in the plane, as SVG paths and glyphs describe them.
#pragma once

#include "geom/swept/outline.h"

enum { DRAWING_MAX_STROKES = 200000 };

typedef struct Stroke {
    int degree;  // from 1 to 3
    bool starts; // a new loop, which closes the one before
    ControlPoint points[4];
} Stroke;

// Zero is empty. Release it with free(drawing.strokes.items).
typedef struct Drawing {
    ARRAY(Stroke) strokes;
    Vec3 pen;
    bool down; // the next stroke continues a loop
} Drawing;

void drawing_move(Drawing *drawing, Vec3 to);
// From the pen, by `degree` more control points. The first of them has the weight.
void drawing_stroke(Drawing *drawing, int degree, const Vec3 *points, double weight);
// Adds its loops as they are. Straight lines stay whole. Fails at the flattening's limit.
bool drawing_flatten(const Drawing *drawing, const Flattening *flattening, Outline *outline);

// Adds the `d` attribute of an SVG path, in its own coordinates.
bool drawing_add_svg(Drawing *drawing, const char *data, Error *error);
