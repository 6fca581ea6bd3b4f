// Haloes and beams: the light of point and spot lights that an even medium scatters along a ray.
// A path seldom happens to scatter near a bulb or within its beam, so each ray samples that light by itself.
#pragma once

#include "render/medium.h"
#include "render/shadows_lanes.h"

// The even media that a vector of rays crosses. Zero is none.
typedef struct Haze {
    Mask lanes;
    Floats3 scattering, extinction;
    Floats anisotropy, length;
} Haze;

// The paths that would sample the lights if they scattered.
LANES_INLINE Mask shafts_wanted(const FrameJob *job, const PathLanes *path) {
    if (!job->snapshot->lights.bulb_count || job->guides_only)
        return vsplat_int(0);
    return ((path->state & PATH_CAUGHT) == 0) & ((path->state & PATH_BOUNCES) < job->render->max_bounces);
}

// Takes the lane in, if its medium suits.
LANES_INLINE void shafts_note(Haze *haze, unsigned lane, const MediumEvent *event, double length) {
    if (event->subsurface || !(vec3_largest(event->scattering) > 0))
        return;
    haze->lanes[lane] = -1;
    v3_set_lane(&haze->scattering, lane, vec3_to_float(event->scattering));
    v3_set_lane(&haze->extinction, lane, vec3_to_float(event->extinction));
    haze->anisotropy[lane] = (float)event->anisotropy;
    haze->length[lane] = (float)scalar_min(length, 1e12); // whose square a float can hold
}

#define shafts_queue LANES_NAME(shafts_queue)

// Queues a shadow ray for each of the haze's lanes. `path` is as it was at the start of the ray.
void shafts_queue(const FrameJob *job, Batch *batch, size_t first, const PathLanes *path, const Haze *haze,
                  int step);
