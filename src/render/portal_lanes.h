// Samples directions through a portal. Points and directions are in the world.
#pragma once

#include "math/lanes_math.h"
#include "render/portal.h"
#include "shade/choices_lanes.h"

// A `way` of 1 turns a vector to the box's axes, and -1 back.
LANES_INLINE Floats3 portal_turn(const Portal *portal, Floats3 a, float way) {
    const float cosine = portal->cosine, sine = way * portal->sine;
    return (Floats3){cosine * a.x + sine * a.z, a.y, cosine * a.z - sine * a.x};
}

LANES_INLINE Floats3 portal_shrink(const Portal *portal, Floats3 a) {
    const Float3 half = portal->half_size;
    return v3_mul(a, v3_splat((Float3){1 / half.x, 1 / half.y, 1 / half.z}));
}

// In the box's own space.
LANES_INLINE Floats3 portal_place(const Portal *portal, Floats3 point) {
    return portal_shrink(portal, portal_turn(portal, v3_sub(point, v3_splat(portal->center)), 1));
}

// In the world, from a row and a column, each with its fraction.
LANES_INLINE Floats3 portal_point(const Portal *portal, Ints row, Floats v, Ints column, Floats u) {
    const Ints face = row / PORTAL_CELLS;
    const Floats side = vto_float(face % 2 * 2 - 1),
                 across = (vto_float(column) + u) * (2.0F / PORTAL_CELLS) - 1,
                 down = (vto_float(row % PORTAL_CELLS) + v) * (2.0F / PORTAL_CELLS) - 1;
    const Floats3 place =
        v3_select(face < 2, (Floats3){side, across, down},
                  v3_select(face < 4, (Floats3){down, side, across}, (Floats3){across, down, side}));
    return v3_add(portal_turn(portal, v3_mul(place, v3_splat(portal->half_size)), -1),
                  v3_splat(portal->center));
}

// Where rays leave the box.
typedef struct PortalExit {
    Mask inside; // the ray began there; if not, the cell is any one
    Ints cell;
    Floats area; // that a unit of solid angle covers
} PortalExit;

LANES_INLINE PortalExit portal_exit(const Portal *portal, Floats3 point, Floats3 direction) {
    const Floats3 way = portal_turn(portal, direction, 1), p = portal_place(portal, point),
                  d = portal_shrink(portal, way);
    const Floats3 t = {(1 - vflip(p.x, d.x)) / vabs(d.x), (1 - vflip(p.y, d.y)) / vabs(d.y),
                       (1 - vflip(p.z, d.z)) / vabs(d.z)};
    const Mask on_x = (t.x < t.y) & (t.x < t.z), on_y = ~on_x & (t.y < t.z);
    const Floats distance = vmin(vmin(t.x, t.y), t.z),
                 cosine = vselect(on_x, way.x, vselect(on_y, way.y, way.z));
    const Floats3 end = v3_add_scaled(p, d, distance);
    const Floats across = vselect(on_x, end.y, vselect(on_y, end.z, end.x)),
                 down = vselect(on_x, end.z, vselect(on_y, end.x, end.y));
    const Ints face = 4 + 4 * on_x + 2 * on_y - (cosine > 0),
               column = vto_int(vclamp((across + 1) * (0.5F * PORTAL_CELLS), 0, PORTAL_CELLS - 1)),
               row = vto_int(vclamp((down + 1) * (0.5F * PORTAL_CELLS), 0, PORTAL_CELLS - 1));
    return (PortalExit){(v3_largest(v3_abs(p)) < 1) & (distance > 0) & (distance < INFINITY),
                        (face * PORTAL_CELLS + row) * PORTAL_CELLS + column,
                        distance * distance / vabs(cosine)};
}

// Per unit solid angle. It is 0 from outside the box.
LANES_INLINE Floats portal_pdf(const Portal *portal, Floats3 point, Floats3 direction) {
    const PortalExit exit = portal_exit(portal, point, direction);
    return vkeep(exit.inside, vclamp(vgather(portal->densities, exit.cell) * exit.area, 0, 1e15F));
}

LANES_INLINE Floats3 portal_direction(const Portal *portal, Floats3 point, Floats u, Floats v) {
    const Ints row = choices_pick(&portal->rows, (Ints){0}, PORTAL_ROWS, &v);
    const Ints column = choices_pick(&portal->columns, row * (PORTAL_CELLS + 1), PORTAL_CELLS, &u);
    return v3_normalize(v3_sub(portal_point(portal, row, v, column, u), point));
}

// That a bounce is aimed. It is less where some of the light lies behind the surface, and 0 outside the box.
LANES_INLINE Floats portal_chance(const Portal *portal, Floats3 point, Floats3 normal) {
    const float most = 0.33F, least_cosine = 0.05F;
    Floats ahead = {0};
    for (int face = 0; face < 6; face++) {
        if (portal->face_chances[face] == 0)
            continue;
        const Floats3 way = v3_sub(v3_splat(portal->focuses[face]), point);
        ahead +=
            vkeep(v3_dot(way, normal) > least_cosine * v3_length(way), vsplat(portal->face_chances[face]));
    }
    return vkeep(v3_largest(v3_abs(portal_place(portal, point))) < 1, most * ahead);
}
