// The cubes of an octree on a grid of whole numbers, and the stretches of a line inside them.
// A plane of the grid always gives a line the same t, so neighbouring stretches meet exactly.
#pragma once

#include "geom/solid.h"

typedef struct Cell {
    int corner[3]; // the lowest
    int size;      // a power of two
} Cell;

// The bits of `octant` choose the upper half on x, y and z.
static inline Cell cell_child(const Cell *cell, int octant) {
    const int half = cell->size / 2;
    return (Cell){{cell->corner[0] + (octant & 1) * half, cell->corner[1] + (octant >> 1 & 1) * half,
                   cell->corner[2] + (octant >> 2) * half},
                  half};
}

// Which child holds the grid point, in a cell whose children are of size `half`.
static inline int cell_octant(const int point[3], int half) {
    return (point[0] & half ? 1 : 0) | (point[1] & half ? 2 : 0) | (point[2] & half ? 4 : 0);
}

static inline Bounds cell_bounds(const Cell *cell) {
    const Vec3 corner = {cell->corner[0], cell->corner[1], cell->corner[2]};
    return (Bounds){corner, vec3_add(corner, vec3_all(cell->size))};
}

// Places a grid in a shape's own space.
typedef struct Grid {
    Vec3 origin, spacing;
    int size;      // of the root cell, whose corner is at 0
    Bounds domain; // the part of the root that matters, in the grid's units
} Grid;

static inline Vec3 grid_from_shape(const Grid *grid, Vec3 point) {
    return vec3_div(vec3_sub(point, grid->origin), grid->spacing);
}

static inline Vec3 grid_to_shape(const Grid *grid, Vec3 point) {
    return vec3_add(grid->origin, vec3_mul(point, grid->spacing));
}

// A line in the grid's units, with the same t.
typedef struct GridLine {
    double origin[3], direction[3];
    double inverse[3]; // 0 along an axis that it does not move on
    int backward;      // a bit for each axis on which it runs down
} GridLine;

GridLine grid_line(const Grid *grid, const Line *line);

// A line that lies in the plane counts as being above it.
static inline double grid_line_meets(const GridLine *line, int axis, double plane) {
    if (line->inverse[axis] == 0)
        return plane <= line->origin[axis] ? -INFINITY : INFINITY;
    return (plane - line->origin[axis]) * line->inverse[axis];
}

// The part of a line inside a box, and the axes of the faces that it goes in and out by.
typedef struct Transit {
    double from, to;
    int from_axis, to_axis;
} Transit;

// Fails if the line misses the box.
bool grid_line_clip(const GridLine *line, Bounds box, Transit *transit);

typedef struct Stretch {
    Cell cell;
    double from, to;
    int axis;   // of the face that it goes in by
    int octant; // of the cell in its parent
} Stretch;

// Writes the parts of a stretch in the cell's children, in order, and returns how many. Those that end at or
// before `after` are left out.
static inline int stretch_split(const GridLine *line, const Stretch *whole, double after, Stretch parts[4]) {
    const int half = whole->cell.size / 2;
    double middles[3], from = whole->from;
    int octant = line->backward, entry = whole->axis, count = 0;
    for (int axis = 0; axis < 3; axis++) {
        const double t = grid_line_meets(line, axis, whole->cell.corner[axis] + half);
        octant ^= (t <= from) << axis;
        middles[axis] = t <= from ? INFINITY : t;
    }
    for (;;) {
        int axis = middles[1] < middles[0];
        axis = middles[2] < middles[axis] ? 2 : axis;
        const double to = scalar_min(middles[axis], whole->to);
        if (to > from && to > after)
            parts[count++] = (Stretch){cell_child(&whole->cell, octant), from, to, entry, octant};
        if (!(to < whole->to))
            return count;
        from = to;
        entry = axis;
        octant ^= 1 << axis;
        middles[axis] = INFINITY;
    }
}

typedef enum { FILLING_EMPTY, FILLING_FULL, FILLING_MIXED } Filling;
typedef Filling FillingTest(const void *data, const Cell *cell);

// The bounds, after a transform, of what is not empty, judged by cells no smaller than `finest`.
Bounds grid_filled_bounds(const Grid *grid, int finest, FillingTest *test, const void *data,
                          const Affine *transform);
