// Moves an outline along a straight line.
#pragma once

#include "geom/swept/outline.h"

typedef enum { EXTRUDE_Y, EXTRUDE_Z } ExtrudeAxis;

typedef struct Extrusion {
    double height, twist, bevel; // the twist is in degrees
    Vec2 taper;
    int segments, bevel_segments; // chosen by the detail unless positive
    int axis;                     // along Y, the outline's top is toward -Z; along Z, toward +Y
} Extrusion;

#define BEVEL_HELP "Rounds the edges of both faces, within the outline; narrowed where it would not fit"
#define BEVEL_SEGMENTS_HELP "Steps in the bevel, 1 for a flat chamfer; as many as look smooth if left out"
enum { BEVEL_MAX_SEGMENTS = 256 };

// Of a tidy outline, whose edges it may divide.
bool extrude_outline(Outline *outline, const Extrusion *extrusion, Detail *detail, Mesh *mesh,
                     Complaint *complaint);
