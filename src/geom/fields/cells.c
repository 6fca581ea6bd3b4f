#include "geom/fields/cells.h"

GridLine grid_line(const Grid *grid, const Line *line) {
    const Vec3 origin = grid_from_shape(grid, line->origin);
    GridLine result = {.origin = {origin.x, origin.y, origin.z}};
    for (int axis = 0; axis < 3; axis++) {
        const double direction = vec3_axis(line->direction, axis) / vec3_axis(grid->spacing, axis);
        if (!(fabs(direction) > 1e-200))
            continue;
        result.direction[axis] = direction;
        result.inverse[axis] = 1 / direction;
        result.backward |= (direction < 0) << axis;
    }
    return result;
}

bool grid_line_clip(const GridLine *line, Bounds box, Transit *transit) {
    *transit = (Transit){-INFINITY, INFINITY};
    for (int axis = 0; axis < 3; axis++) {
        const bool backward = line->backward >> axis & 1;
        const double near = grid_line_meets(line, axis, vec3_axis(backward ? box.max : box.min, axis));
        const double far = grid_line_meets(line, axis, vec3_axis(backward ? box.min : box.max, axis));
        if (near > transit->from) {
            transit->from = near;
            transit->from_axis = axis;
        }
        if (far < transit->to) {
            transit->to = far;
            transit->to_axis = axis;
        }
    }
    return transit->from < transit->to && isfinite(transit->to - transit->from);
}

// Branch and bound for the filled point that lies furthest along a direction.
typedef struct Search {
    const Grid *grid;
    int finest;
    FillingTest *test;
    const void *data;
    Vec3 direction; // in the grid's units
    double furthest;
} Search;

static void search_cell(Search *search, const Cell *cell) {
    const Vec3 direction = search->direction;
    const int leading = (direction.x > 0) | (direction.y > 0) << 1 | (direction.z > 0) << 2;
    const Bounds box = bounds_overlap(cell_bounds(cell), search->grid->domain);
    const double reach = vec3_dot(direction, bounds_corner(box, leading));
    if (reach <= search->furthest || vec3_largest(vec3_sub(box.min, box.max)) >= 0)
        return;
    const Filling filling = search->test(search->data, cell);
    if (filling == FILLING_EMPTY)
        return;
    if (filling == FILLING_FULL || cell->size <= search->finest) {
        search->furthest = reach;
        return;
    }
    // The children that reach furthest go first, since what they find rules out the others.
    int order[8];
    double lead[8];
    for (int octant = 0; octant < 8; octant++) {
        lead[octant] = vec3_dot(direction, bounds_corner((Bounds){vec3_all(0), vec3_all(1)}, octant));
        int place = octant;
        for (; place > 0 && lead[order[place - 1]] < lead[octant]; place--)
            order[place] = order[place - 1];
        order[place] = octant;
    }
    for (int i = 0; i < 8; i++) {
        const Cell child = cell_child(cell, order[i]);
        search_cell(search, &child);
    }
}

Bounds grid_filled_bounds(const Grid *grid, int finest, FillingTest *test, const void *data,
                          const Affine *transform) {
    double ends[2][3];
    for (int axis = 0; axis < 3; axis++) {
        const Vec3 row = affine_row(transform, axis);
        for (int side = 0; side < 2; side++) {
            const double sign = side ? 1 : -1;
            Search search = {grid,     finest, test, data, vec3_scale(vec3_mul(row, grid->spacing), sign),
                             -INFINITY};
            search_cell(&search, &(Cell){.size = grid->size});
            ends[side][axis] =
                vec3_axis(affine_point(transform, grid->origin), axis) + sign * search.furthest;
        }
    }
    return (Bounds){{ends[0][0], ends[0][1], ends[0][2]}, {ends[1][0], ends[1][1], ends[1][2]}};
}
