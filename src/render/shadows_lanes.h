// From a light's sample to the light that arrives.
#pragma once

#include "render/paths_lanes.h"
#include "render/site.h"
#include "render/surface_lanes.h"
#include "shade/light_lanes.h"

// Completes the weights of the samples whose emitters vary.
LANES_INLINE void shadows_look_up_emission(const Snapshot *snapshot, Mask lanes, const Site *sites,
                                           Uints random, LightSample *sample) {
    FOR_BITS (lane, vbits(lanes & sample->varies & (v3_largest(sample->weight) > 0))) {
        const Float3 emission =
            site_emission(snapshot, &sites[lane], v3_lane(sample->end, lane), random[lane] * 0x1p-32);
        v3_set_lane(&sample->weight, lane,
                    vec3_to_float(
                        vec3_mul(vec3_from_float(v3_lane(sample->weight, lane)), vec3_from_float(emission))));
    }
}

LANES_INLINE RayLanes shadows_aim(const Surface *surface, const HitLanes *hit, const LightSample *sample,
                                  Floats time) {
    RayLanes ray = surface_leave(surface, hit, sample->direction, vsplat_int(-1));
    const Floats3 way = v3_sub(sample->end, ray.origin);
    const Floats length = v3_length(way);
    ray.direction = v3_select(sample->distant, sample->direction, v3_scale(way, 1 / length));
    ray.reach = vselect(sample->distant, ray.reach, length);
    ray.time = time;
    return ray;
}

#define shadows_queue LANES_NAME(shadows_queue)
#define shadows_resolve LANES_NAME(shadows_resolve)

// At most one ray for each sample, whose `shadow_insides` must be ready.
void shadows_queue(Batch *batch, unsigned bits, RayLanes *ray, Floats3 light, Ints sample, Uints random);
// Adds the light that gets through, and empties the queue. It overwrites `hits`.
void shadows_resolve(const FrameJob *job, Batch *batch, Hits *hits);
