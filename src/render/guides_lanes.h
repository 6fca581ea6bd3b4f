// What the denoiser is told of each sample: the colour and shape of what the camera sees, directly or by
// mirrors. A sample's radiance is its glare, which reached the camera in that way, and light on its albedo.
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

LANES_INLINE void guides_add_glare(Batch *batch, Mask lanes, const PathLanes *path, Floats3 light) {
    guides_add(&batch->guides.glare, lanes & ((path->state & PATH_BLURRED) == 0), path->sample, light);
}

// Each normal counts as much as its albedo does.
LANES_INLINE void guides_add_albedo(Batch *batch, Mask lanes, Ints sample, Floats3 albedo, Floats3 normal) {
    guides_add(&batch->guides.albedo, lanes, sample, albedo);
    guides_add(&batch->guides.normal, lanes, sample, v3_scale(normal, v3_sum(albedo)));
}

// The share of a surface that is expected to show a picture of something else.
LANES_INLINE Floats guides_mirror_share(const Surface *surface) {
    const Floats3 mixture = vread(&surface->materials, offsetof(Material, metallic)).xyz;
    const Mask bare = (surface->kind == MATERIAL_metal) | (surface->kind == MATERIAL_glass) |
                      (surface->kind == MATERIAL_water);
    return vkeep((surface->roughness < 0.15F) & (surface->kind != MATERIAL_volume),
                 vselect(bare, vsplat(1), vmax(mixture.x, mixture.y)));
}

// A mirror's own colour is left to the throughput of the path that goes on. A medium's albedo is its haze.
LANES_INLINE void guides_add_surface(Batch *batch, Mask lanes, const PathLanes *path, const Surface *surface,
                                     Mask in_medium) {
    lanes &= (path->state & PATH_BLURRED) == 0;
    if (!vany(lanes))
        return;
    // So that gloss on what is black is light on an albedo too.
    const Floats least = vkeep(surface->kind != MATERIAL_diffuse, vsplat(0.01F));
    const Floats3 color = v3_add_scaled(v3_all(least), surface->color, 1 - guides_mirror_share(surface));
    guides_add_albedo(batch, lanes & ~in_medium, path->sample, v3_mul(path->throughput, color),
                      surface->shading_normal);
    FOR_BITS (lane, vbits(lanes & ((path->state & PATH_FROM_CAMERA) != 0)))
        batch->guides.depth[path->sample[lane]] = path->travelled[lane];
}

// For paths that have just been blurred. If a mirror did it, no albedo is to come but its own.
LANES_INLINE void guides_add_blurred_mirror(Batch *batch, Mask lanes, const PathLanes *path,
                                            const Surface *surface) {
    if (!vany(lanes))
        return;
    const Floats mirror = guides_mirror_share(surface);
    guides_add_albedo(batch, lanes & (mirror > 0), path->sample, v3_scale(path->throughput, mirror),
                      surface->shading_normal);
}
