#include "geom/plants/shade_grid.h"

#include "base/memory.h"

#include <string.h>

enum { SIDE = 32, LAYER = SIDE * SIDE, CELLS = SIDE * LAYER };

// Light from the rest of the sky fills a shadow in, so each layer hands on only this much of it.
static const float HANDED_ON = 0.85F;

ShadeGrid shade_grid_create(Vec3 center, double radius, Vec3 direction) {
    const double cell_size = 2 * radius / SIDE;
    const Vec3 z = vec3_normalize(direction), x = vec3_perpendicular(z), y = vec3_cross(z, x);
    Affine turn = {vec3_scale((Vec3){x.x, y.x, z.x}, 1 / cell_size),
                   vec3_scale((Vec3){x.y, y.y, z.y}, 1 / cell_size),
                   vec3_scale((Vec3){x.z, y.z, z.z}, 1 / cell_size)};
    turn.origin = vec3_sub(vec3_all(SIDE / 2.0), affine_vector(&turn, center));
    return (ShadeGrid){turn, cell_size, memory_zeroed(CELLS, sizeof(float)),
                       memory_zeroed(CELLS, sizeof(float))};
}

void shade_grid_free(ShadeGrid *grid) {
    free(grid->blockers);
    free(grid->shadow);
}

// The eight cells round a point, and their shares of it. Is false outside the grid.
static bool find_cells(const ShadeGrid *grid, Vec3 point, int *cells, double *shares) {
    const Vec3 p = affine_point(&grid->grid_from_plant, point);
    if (!(p.x >= 0 && p.y >= 0 && p.z >= 0 && vec3_largest(p) < SIDE - 1))
        return false;
    const int x = (int)p.x, y = (int)p.y, z = (int)p.z;
    const Vec3 rest = {p.x - x, p.y - y, p.z - z};
    for (int i = 0; i < 8; i++) {
        const Vec3 share = bounds_corner((Bounds){vec3_sub(vec3_all(1), rest), rest}, i);
        cells[i] = x + (i & 1) + (y + (i >> 1 & 1)) * SIDE + (z + (i >> 2)) * LAYER;
        shares[i] = share.x * share.y * share.z;
    }
    return true;
}

void shade_grid_block(ShadeGrid *grid, Vec3 from, Vec3 to, double shading) {
    const double length = scalar_min(vec3_distance(from, to) / grid->cell_size, 2 * SIDE);
    const int pieces = 1 + (int)length;
    for (int piece = 0; piece < pieces; piece++) {
        int cells[8];
        double shares[8];
        if (find_cells(grid, vec3_lerp(from, to, (piece + 0.5) / pieces), cells, shares))
            for (int i = 0; i < 8; i++)
                grid->blockers[cells[i]] += (float)(shares[i] * shading * length / pieces);
    }
}

void shade_grid_propagate(ShadeGrid *grid) {
    for (int z = 1; z < SIDE; z++) {
        float *above = grid->blockers + (z - 1) * LAYER, *shadow = grid->shadow + z * LAYER;
        for (int i = 0; i < LAYER; i++)
            above[i] += shadow[i - LAYER];
        for (int y = 1; y < SIDE - 1; y++) {
            for (int x = 1; x < SIDE - 1; x++) {
                float sum = 0;
                for (int row = y - 1; row <= y + 1; row++)
                    sum += above[row * SIDE + x - 1] + above[row * SIDE + x] + above[row * SIDE + x + 1];
                shadow[y * SIDE + x] = sum * (HANDED_ON / 9);
            }
        }
    }
    memset(grid->blockers, 0, CELLS * sizeof(float));
}

double shade_grid_light(const ShadeGrid *grid, Vec3 point) {
    int cells[8];
    double shares[8], depth = 0;
    if (!find_cells(grid, point, cells, shares))
        return 1;
    for (int i = 0; i < 8; i++)
        depth += shares[i] * grid->shadow[cells[i]];
    return scalar_exp(-depth);
}

static double rise_along(const ShadeGrid *grid, Vec3 point, Vec3 axis) {
    return shade_grid_light(grid, vec3_add_scaled(point, axis, grid->cell_size)) -
           shade_grid_light(grid, vec3_add_scaled(point, axis, -grid->cell_size));
}

Vec3 shade_grid_slope(const ShadeGrid *grid, Vec3 point) {
    return (Vec3){rise_along(grid, point, (Vec3){1, 0, 0}), rise_along(grid, point, (Vec3){0, 1, 0}),
                  rise_along(grid, point, (Vec3){0, 0, 1})};
}
