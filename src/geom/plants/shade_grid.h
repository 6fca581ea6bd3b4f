// How much light reaches each part of a plant, by shadow propagation (Palubicki and others, "Self-organizing
// tree models for image synthesis", 2009). Whatever is in a cell shades a widening pyramid of cells behind
// it.
#pragma once

#include "math/affine.h"

typedef struct ShadeGrid {
    Affine grid_from_plant; // the light travels along +z
    double cell_size;
    float *blockers, *shadow;
} ShadeGrid;

// Covers a ball, beyond which all is lit. `direction` is the way that the light travels.
ShadeGrid shade_grid_create(Vec3 center, double radius, Vec3 direction);
void shade_grid_free(ShadeGrid *grid);

// `shading` is the optical depth that the stretch adds to each cell that it runs right through.
void shade_grid_block(ShadeGrid *grid, Vec3 from, Vec3 to, double shading);
// Replaces the shadow with that of the stretches added since the last call.
void shade_grid_propagate(ShadeGrid *grid);

// From 0 in the dark to 1 in the open.
double shade_grid_light(const ShadeGrid *grid, Vec3 point);
// The way in which the light increases, as long as the increase over two cells.
Vec3 shade_grid_slope(const ShadeGrid *grid, Vec3 point);
