// A vector of paths: their state, their random numbers, and how they begin.
#pragma once

#include "accel/rays_lanes.h"
#include "math/lanes_sobol.h"
#include "render/batch.h"

typedef struct PathLanes {
    Floats3 throughput;
    Floats pdf;
    Ints sample, seed, reversed_index, medium;
} PathLanes;

LANES_INLINE PathLanes paths_load(const Paths *paths, size_t first) {
    return (PathLanes){column_load(&paths->throughput, first),   vload(paths->pdf + first),
                       vload_int(paths->sample + first),         vload_int(paths->seed + first),
                       vload_int(paths->reversed_index + first), vload_int(paths->medium + first)};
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
    rays_append(&batch->rays, bits, ray);
}

// Each random decision has a pair of dimensions, and each bounce has its own set of them.
typedef enum { RANDOM_PIXEL, RANDOM_LENS, RANDOM_LIGHT, RANDOM_BSDF, RANDOM_LOBE_AND_ROULETTE } RandomUse;

LANES_INLINE SobolPoint paths_random(const PathLanes *path, int bounce, RandomUse use) {
    uint32_t dimension = (uint32_t)bounce << 8 | use;
    return sobol_point((Uints)path->reversed_index, vhash((Uints)path->seed + dimension * 0x9e3779b9U));
}

LANES_INLINE void paths_add_light(Batch *batch, unsigned bits, Ints sample, Floats3 light) {
    FOR_BITS (lane, bits) {
        batch->radiance.x[sample[lane]] += light.x[lane];
        batch->radiance.y[sample[lane]] += light.y[lane];
        batch->radiance.z[sample[lane]] += light.z[lane];
    }
}

// Starts a path from the camera for each sample of the batch, and clears its radiance.
#define paths_begin LANES_NAME(paths_begin)
void paths_begin(const FrameJob *job, Batch *batch);
