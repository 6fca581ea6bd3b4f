// Light on its way through fog, cloud and the inside of subsurface materials.
// The estimates are unbiased, but for the length of the steps through simulated smoke.
#pragma once

#include "math/random.h"
#include "render/snapshot.h"

// A stretch of a ray on which no surface lies.
typedef struct Passage {
    const Inside *inside;
    Vec3 origin, direction; // of unit length
    double length;
    Random random;
    float time;       // from 0 to 1, over the shutter
    bool sees_flames; // their light is not found by sampling the lights
    bool wants_haze;
} Passage;

typedef struct MediumEvent {
    Vec3 weight;   // multiplies the path's throughput
    Vec3 emission; // gathered on the way, before that weight
    Vec3 haze; // the share of the light that scatters, with as little noise as can be; only if it is wanted
    bool scattered;
    bool subsurface; // it is a step of a walk, not a bounce, and sees no light
    double distance, anisotropy;
    // Only of a medium that is the same all along the passage, which also has its anisotropy if it is
    // crossed.
    Vec3 scattering, extinction;
} MediumEvent;

// Finds where the path scatters, if it does. `u` is a well-spread number from 0 to 1.
MediumEvent medium_sample(const Snapshot *snapshot, Passage *passage, Vec3 throughput, double u);
Vec3 medium_transmittance(const Snapshot *snapshot, Passage *passage);
// For previews: simulated smoke alone, as if it were evenly lit.
MediumEvent medium_veil(const Snapshot *snapshot, Passage *passage);
// Adds the lights that stand for simulated fire.
void medium_add_flames(Snapshot *snapshot);
