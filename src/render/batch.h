// One thread's paths, as they go through the integrator's stages. Private to render/.
#pragma once

#include "accel/trace.h"
#include "render/filter.h"
#include "render/settings.h"
#include "render/snapshot.h"

// What is the same for all paths of a frame.
typedef struct FrameJob {
    const Snapshot *snapshot;
    const ImageSettings *image;
    const RenderSettings *render;
    uint32_t seed; // from the render's seed and the frame's number
    FilterTable filter;
} FrameJob;

enum { NO_MEDIUM = -1 };

// Beside the rays of the same index.
typedef struct Paths {
    alignas(64) Column3 throughput;
    float pdf[BATCH_ROOM];      // of the last scattering; 0 if light sampling cannot have found the direction
    int32_t sample[BATCH_ROOM]; // the place in the batch that the path's light goes to
    int32_t seed[BATCH_ROOM], reversed_index[BATCH_ROOM];
    int32_t medium[BATCH_ROOM]; // the material that the path is inside, or NO_MEDIUM
} Paths;

// Beside the shadow rays of the same index.
typedef struct Pending {
    alignas(64) Column3 light;
    int32_t sample[BATCH_ROOM];
} Pending;

typedef struct Batch {
    // In: which samples to take.
    alignas(64) int32_t x[BATCH_ROOM], y[BATCH_ROOM], index[BATCH_ROOM];
    size_t count;
    // Out: the radiance of each.
    alignas(64) Column3 radiance;
    // 1 where the camera saw a thing and 0 where it saw the backdrop, which a transparent picture leaves
    // black.
    float coverage[BATCH_ROOM];
    // Where the camera saw a shadow catcher, the radiance and coverage are those of the backdrop, and these
    // are the luminance of the light that reaches the catcher, and of all that would with nothing in the way.
    // Elsewhere `unshadowed` is negative.
    float lit[BATCH_ROOM], unshadowed[BATCH_ROOM];

    Tracer *tracer;
    Rays rays, shadow_rays;
    Hits hits;
    Paths paths;
    Pending pending;
} Batch;

typedef void Integrator(const FrameJob *job, Batch *batch);
ISA_DECLARE(Integrator, path_trace);
