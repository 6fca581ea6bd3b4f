// A plant at one moment of its life, as tubes and the places of its leaves.
#pragma once

#include "geom/geometry.h"
#include "geom/plants/turtle.h"

enum { WOOD_MAX_TRIANGLES = 6000000 };

typedef struct WoodStyle {
    double taper_power, leaf_width, leafy_length;
    int sides;
    Vec3 bark_color;
} WoodStyle;

// Fills in the geometry's mesh and copies, which change continuously as `growth` runs from 0 to 1.
bool wood_build(const Plant *plant, const WoodStyle *style, double growth, Geometry *geometry, Error *error);
