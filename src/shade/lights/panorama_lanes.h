// Looks up and samples a panorama. Directions are in the world, and pdfs are per unit solid angle.
#pragma once

#include "math/lanes_math.h"
#include "shade/choices_lanes.h"
#include "shade/lights/panorama.h"

// The corners of a cell, each with its radiance and density.
typedef struct PanoramaCell {
    Floats4 above[2], below[2];
} PanoramaCell;

LANES_INLINE PanoramaCell panorama_cell(const Panorama *panorama, Ints column, Ints row) {
    const size_t right = sizeof(PanoramaNode), down = right * (size_t)(panorama->width + 1);
    const Records nodes = VRECORDS(panorama->nodes, row * (panorama->width + 1) + column);
    return (PanoramaCell){{vread(&nodes, 0), vread(&nodes, right)},
                          {vread(&nodes, down), vread(&nodes, down + right)}};
}

LANES_INLINE Floats4 panorama_lerp(Floats4 a, Floats4 b, Floats share) {
    return (Floats4){v3_lerp(a.xyz, b.xyz, share), vlerp(a.w, b.w, share)};
}

LANES_INLINE Floats panorama_pdf(Floats density, Floats polar_sine) {
    return density / (2 * PI_F * PI_F * vmax(polar_sine, vsplat(1e-9F)));
}

LANES_INLINE Matrices panorama_from_world(const Panorama *panorama) {
    return (Matrices){v3_splat(panorama->axes[0]), v3_splat(panorama->axes[1]), v3_splat(panorama->axes[2])};
}

// Any direction is safe, even NaN.
LANES_INLINE Floats3 panorama_look_up(const Panorama *panorama, Floats3 direction, Floats *pdf) {
    const float width = (float)panorama->width, height = (float)panorama->height;
    const Matrices map_from_world = panorama_from_world(panorama);
    const Floats3 local = v3_transform(&map_from_world, direction);
    const Floats sine = vsqrt(local.x * local.x + local.z * local.z);
    Floats x = (vatan2(local.x, -local.z) * (0.5F / PI_F) + 0.5F) * width - 0.5F;
    x = vclamp(x + vkeep(x < 0, vsplat(width)), 0, width);
    Floats y = vatan2(sine, local.y) * (height / PI_F) + 0.5F;
    y = vmin(y, 2 * y - 1); // the cells at the poles are half as tall
    y = vclamp(vmax(y, 2 * y - height), 0, height + 1);

    const Ints column = vto_int(vmin(x, vsplat(width - 1))), row = vto_int(vmin(y, vsplat(height)));
    const PanoramaCell cell = panorama_cell(panorama, column, row);
    const Floats down = y - vto_float(row);
    const Floats4 value =
        panorama_lerp(panorama_lerp(cell.above[0], cell.below[0], down),
                      panorama_lerp(cell.above[1], cell.below[1], down), x - vto_float(column));
    *pdf = panorama_pdf(value.w, sine);
    return value.xyz;
}

// A point from 0 to 1 whose density runs in a line from a to b.
LANES_INLINE Floats panorama_slope(Floats a, Floats b, Floats u) {
    const Floats share = a / (a + b), rest = 1 - share;
    return vclamp(u / (share + vsqrt(vlerp(share * share, rest * rest, u))), 0, 1);
}

// Returns the radiance.
LANES_INLINE Floats3 panorama_sample(const Panorama *panorama, Floats u, Floats v, Floats3 *direction,
                                     Floats *pdf) {
    const float width = (float)panorama->width, height = (float)panorama->height;
    u = vclamp(u, 0, 1 - 0x1p-24F);
    v = vclamp(v, 0, 1 - 0x1p-24F);
    const Ints row = choices_pick(&panorama->rows, (Ints){0}, panorama->height + 1, &v);
    const Ints column = choices_pick(&panorama->columns, row * (panorama->width + 1), panorama->width, &u);
    const PanoramaCell cell = panorama_cell(panorama, column, row);
    const Floats down =
        panorama_slope(cell.above[0].w + cell.above[1].w, cell.below[0].w + cell.below[1].w, v);
    const Floats4 left = panorama_lerp(cell.above[0], cell.below[0], down),
                  right = panorama_lerp(cell.above[1], cell.below[1], down);
    const Floats across = panorama_slope(left.w, right.w, u);
    const Floats4 value = panorama_lerp(left, right, across);

    Floats y = vto_float(row) + down, sine, cosine, west, south;
    y = vmax(y, 0.5F * (y + 1));
    y = vmin(y, 0.5F * (y + height));
    vsincos_turns((y - 0.5F) * (0.5F / height), &sine, &cosine);
    vsincos_turns((vto_float(column) + across + 0.5F) * (1 / width), &west, &south);
    const Matrices map_from_world = panorama_from_world(panorama);
    *direction = v3_transform_transposed(&map_from_world, (Floats3){-west * sine, cosine, south * sine});
    *pdf = panorama_pdf(value.w, sine);
    return value.xyz;
}
