// What the denoiser is told of each sample: the colour and shape of what the camera sees, directly or by
// mirrors.
#pragma once

#include "render/paths_lanes.h"
#include "render/surface_lanes.h"

LANES_INLINE void guides_add(Column3 *column, Mask lanes, Ints sample, Floats3 value) {
    FOR_BITS (lane, vbits(lanes)) {
        column->x[sample[lane]] += value.x[lane];
        column->y[sample[lane]] += value.y[lane];
        column->z[sample[lane]] += value.z[lane];
    }
}

// What glows counts as paint that is lit by 1, as far as paint can; the rest is glare.
LANES_INLINE void guides_add_glow(Batch *batch, Mask lanes, const PathLanes *path, Floats3 light) {
    lanes &= (path->state & PATH_BLURRED) == 0;
    if (!vany(lanes))
        return;
    const Floats peak = v3_largest(light);
    const Floats3 paint = v3_scale(light, 1 / vmax(peak, vsplat(1)));
    guides_add(&batch->guides.albedo, lanes, path->sample, paint);
    guides_add(&batch->guides.glare, lanes & (peak > 1), path->sample, v3_sub(light, paint));
}

// A mirror's own colour is left to the throughput of the path that goes on.
LANES_INLINE void guides_add_surface(Batch *batch, Mask lanes, const PathLanes *path, const Surface *surface,
                                     Mask in_medium) {
    lanes &= (path->state & PATH_BLURRED) == 0;
    if (!vany(lanes))
        return;
    const Floats3 mixture = vread(&surface->materials, offsetof(Material, metallic)).xyz;
    const Mask bare = (surface->kind == MATERIAL_metal) | (surface->kind == MATERIAL_glass) |
                      (surface->kind == MATERIAL_water);
    const Floats mirror =
        vkeep(surface->roughness < 0.15F, vselect(bare, vsplat(1), vmax(mixture.x, mixture.y)));
    const Floats3 color = v3_select(in_medium, v3_all(vsplat(1)), v3_scale(surface->color, 1 - mirror));
    guides_add(&batch->guides.albedo, lanes, path->sample, v3_mul(path->throughput, color));
    guides_add(&batch->guides.normal, lanes & ~in_medium, path->sample,
               v3_scale(surface->shading_normal,
                        vmin(v3_largest(path->throughput), vsplat(1)) * (1 - 0.5F * mirror)));
    FOR_BITS (lane, vbits(lanes & ((path->state & PATH_FROM_CAMERA) != 0)))
        batch->guides.depth[path->sample[lane]] = path->travelled[lane];
}
