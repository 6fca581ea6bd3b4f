// A vector of paths: their state, their random numbers, and how they begin.
#pragma once

#include "accel/rays_lanes.h"
#include "math/lanes_sobol.h"
#include "render/batch.h"

typedef struct PathLanes {
    Floats3 throughput;
    Floats pdf;
    Ints sample, seed, reversed_index, medium, state;
    Floats travelled;
    Floats3 lit_point, lit_normal;
    Floats distant_share;
} PathLanes;

LANES_INLINE PathLanes paths_load(const Paths *paths, size_t first) {
    return (PathLanes){column_load(&paths->throughput, first),   vload(paths->pdf + first),
                       vload_int(paths->sample + first),         vload_int(paths->seed + first),
                       vload_int(paths->reversed_index + first), vload_int(paths->medium + first),
                       vload_int(paths->state + first),          vload(paths->travelled + first),
                       column_load(&paths->lit_point, first),    column_load(&paths->lit_normal, first),
                       vload(paths->distant_share + first)};
}

// Adds the chosen lanes to the batch. A stage may do so in place, behind the vector that it has loaded.
LANES_INLINE void paths_append(Batch *batch, unsigned bits, const RayLanes *ray, const PathLanes *path) {
    Paths *paths = &batch->paths;
    size_t end = batch->rays.count;
    column_pack(&paths->throughput, end, bits, path->throughput);
    vpack(paths->pdf + end, bits, path->pdf);
    vpack_int(paths->sample + end, bits, path->sample);
    vpack_int(paths->seed + end, bits, path->seed);
    vpack_int(paths->reversed_index + end, bits, path->reversed_index);
    vpack_int(paths->medium + end, bits, path->medium);
    vpack_int(paths->state + end, bits, path->state);
    vpack(paths->travelled + end, bits, path->travelled);
    column_pack(&paths->lit_point, end, bits, path->lit_point);
    column_pack(&paths->lit_normal, end, bits, path->lit_normal);
    vpack(paths->distant_share + end, bits, path->distant_share);
    rays_append(&batch->rays, bits, ray);
}

// Each random decision has a pair of dimensions, and each bounce has its own set of them.
typedef enum {
    RANDOM_PIXEL,
    RANDOM_LENS,
    RANDOM_LIGHT,
    RANDOM_BSDF,
    RANDOM_LOBE_AND_ROULETTE,
    RANDOM_MEDIUM,
    RANDOM_MIXTURE,
    RANDOM_OPACITY,
    RANDOM_TIME,
    RANDOM_SHAFT
} RandomUse;

LANES_INLINE Uints paths_spread_bits(Uints x) {
    x = (x | x << 4) & 0x0f0fU;
    x = (x | x << 2) & 0x3333U;
    return (x | x << 1) & 0x5555U;
}

// The pixels of a square take neighbouring runs of one sequence, along a Z curve. Their errors then tend to
// cancel, and look like blue noise (Ahmed and Wonka, "Screen-Space Blue-Noise Diffusion of Monte Carlo
// Sampling Error via Hierarchical Ordering of Pixels", 2020).
LANES_INLINE void paths_seed(const FrameJob *job, Ints x, Ints y, Ints index, PathLanes *path) {
    const int side_bits = job->sample_bits > 20 ? (32 - job->sample_bits) / 2 : 6,
              last = (1 << side_bits) - 1;
    const Uints place = paths_spread_bits((Uints)(x & last)) | paths_spread_bits((Uints)(y & last)) << 1;
    path->seed = (Ints)vhash(vhash((Uints)(y >> side_bits) << 16 | (Uints)(x >> side_bits)) ^ job->seed);
    path->reversed_index = (Ints)vreverse_bits(place << job->sample_bits | (Uints)index);
}

LANES_INLINE SobolPoint paths_random(const PathLanes *path, int bounce, RandomUse use) {
    uint32_t dimension = (uint32_t)bounce << 8 | use;
    return sobol_point((Uints)path->reversed_index, vhash((Uints)path->seed + dimension * 0x9e3779b9U));
}

// Limits light that has bounced on a rough surface and then again. `bounces` counts those to come.
LANES_INLINE Floats3 paths_clamp(const FrameJob *job, const PathLanes *path, int bounces, Floats3 light) {
    if (job->render->clamp == 0)
        return light;
    const Mask indirect = ((path->state & PATH_BLURRED) != 0) & ((path->state & PATH_BOUNCES) + bounces > 1);
    const Floats excess = v3_sum(light) / (3 * (float)job->render->clamp);
    return v3_select(indirect & (excess > 1), v3_scale(light, 1 / excess), light);
}

LANES_INLINE void paths_add_light(Batch *batch, unsigned bits, Ints sample, Floats3 light) {
    FOR_BITS (lane, bits) {
        if (batch->any_caught && batch->unshadowed[sample[lane]] >= 0) {
            batch->lit[sample[lane]] += batch_luminance(v3_lane(light, lane));
            continue;
        }
        batch->radiance.x[sample[lane]] += light.x[lane];
        batch->radiance.y[sample[lane]] += light.y[lane];
        batch->radiance.z[sample[lane]] += light.z[lane];
    }
}

#define paths_begin LANES_NAME(paths_begin)
#define paths_cross_media LANES_NAME(paths_cross_media)
#define paths_veil_smoke LANES_NAME(paths_veil_smoke)
#define paths_show_backdrop LANES_NAME(paths_show_backdrop)
#define paths_finish_escaped LANES_NAME(paths_finish_escaped)

// Starts a path from the camera for each sample of the batch, and clears its radiance.
void paths_begin(const FrameJob *job, Batch *batch);
// Takes the paths that are in turbid media as far as their hits, or to where they scatter.
void paths_cross_media(const FrameJob *job, Batch *batch, int step);
// For previews: shows the simulated smoke in front of each hit, without scattering.
void paths_veil_smoke(const FrameJob *job, Batch *batch);
// Adds what the camera sees behind the objects.
void paths_show_backdrop(const FrameJob *job, Batch *batch, Mask lanes, const PathLanes *path,
                         const Floats3 *direction);
// Adds the light of the paths that hit nothing, and squeezes them out of the batch and its hits.
void paths_finish_escaped(const FrameJob *job, Batch *batch);
