// The box-shaped cells that a closed shape is simulated with. Its surface rides in them.
#pragma once

#include "physics/elastic/elastic.h"
#include "physics/elastic/surface.h"

typedef struct Cell {
    uint32_t nodes[8]; // the bits of a corner's number choose the upper side on x, y and z
    float fill;        // the share of it that is inside the shape, but never very little
} Cell;

// Zero is empty.
typedef struct Lattice {
    Affine frame; // rigid, with its origin at the lowest corner
    int counts[3];
    Vec3 cell_size;
    int32_t *cell_at; // of each place, x fastest: a cell, or -1
    ARRAY(Cell) cells;
    ARRAY(Vec3) nodes;
    double volume; // of the shape
} Lattice;

// Fits the places to the mesh's box in these axes. With a resolution below 1 there are about a thousand.
void lattice_fit(Lattice *lattice, const Mesh *mesh, const Affine *axes, int resolution);
// Keeps the cells that are inside the shape or hold a vertex of its mesh, whose edges are shorter than a
// cell.
void lattice_fill(Lattice *lattice, const Mesh *mesh, const Prop *shape, Pool *pool);
void lattice_free(Lattice *lattice);

// In cells from the lowest corner.
Vec3 lattice_coordinates(const Lattice *lattice, Vec3 point);
// For a vertex of the mesh.
Rider lattice_rider(const Lattice *lattice, Vec3 point);

// Springs along edges and across faces, or else finite elements. Both keep cells from turning inside out.
void lattice_connect(const Lattice *lattice, bool springs, TrussDraft *draft);
// The share of the cells that are nearly flat, or inside out, at some corner.
double lattice_crushed_share(const Lattice *lattice, const Vec3 *positions);
// At each node, the mean of how its cells' axes lie among these positions of the nodes. The caller frees it.
Affine *lattice_gradients(const Lattice *lattice, const Vec3 *positions);
