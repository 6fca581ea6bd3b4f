// One thread's paths, as they go through the integrator's stages. Private to render/.
#pragma once

#include "accel/trace.h"
#include "math/color.h"
#include "render/filter.h"
#include "render/settings.h"
#include "render/snapshot.h"

// Where in its pixel a sample is taken.
typedef enum { AIM_BY_FILTER, AIM_EVENLY, AIM_AT_CENTER } PixelAim;

// What is the same for all paths of a frame.
typedef struct FrameJob {
    const Snapshot *snapshot;
    const ImageSettings *image;
    const RenderSettings *render;
    uint32_t seed; // from the render's seed and the frame's number
    PixelAim aim;
    FilterTable filter;
    float beam_width, beam_spread; // of what one sample stands for, as in camera_pixel_cone
    float beam_share;              // of a pixel's width
    int sample_bits;               // a pixel's samples can be numbered with this many
    int run_bits;                  // runs of 2^run_bits of them go to each half of its guides in turn
    bool guided;                   // paths fill in `guides`
    bool guides_only;              // and end as soon as they have
    bool gathers; // paths get direct light alone at the first matte surface, and note it in `gathering`
    const struct Portal *portal; // may be NULL
    float bsdf_favor;            // multiplies the pdfs of BSDFs where they are weighed against lights'
} FrameJob;

// A plain job for about `samples` a pixel. The settings must be complete, and last as long as the job.
FrameJob frame_job(const Snapshot *snapshot, const ImageSettings *image, const RenderSettings *render,
                   int frame, int samples);

// What a background with a texture shows in a pixel.
Vec3 frame_job_plate(const FrameJob *job, int x, int y);

// The instance of a hit that is a scattering in a medium. Its u is the anisotropy.
enum { IN_MEDIUM = -2 };
// The bits of its primitive.
enum {
    SCATTERING_WALKS = 1 << 0,      // it is a step of a subsurface walk
    SCATTERING_HAS_SHAFTS = 1 << 1, // the light of the bulbs was gathered along the ray
};

// The bits of a path's state.
enum {
    PATH_BOUNCES = 0xffff,      // a count
    PATH_FROM_CAMERA = 1 << 16, // nothing has turned it yet
    PATH_DIFFUSED = 1 << 17,    // something other than a mirror or clear glass has
    PATH_TURBID = 1 << 18,      // it is in a medium that scatters or glows
    PATH_CAUGHT = 1 << 19,      // it only measures the light on a shadow catcher
    PATH_UNSEEING = 1 << 20,    // it ignores emission until it has turned
    PATH_BLURRED = 1 << 21,     // it has been spread too widely to show a picture
    PATH_AIMED = 1 << 22,       // its last bounce was towards a portal
};

// Beside the rays of the same index.
typedef struct Paths {
    alignas(64) Column3 throughput;
    float pdf[BATCH_ROOM];      // of the last scattering; 0 if light sampling cannot have found the direction
    int32_t sample[BATCH_ROOM]; // the place in the batch that the path's light goes to
    int32_t seed[BATCH_ROOM], reversed_index[BATCH_ROOM];
    int32_t medium[BATCH_ROOM]; // the material of inside_top, or NO_MEDIUM
    int32_t state[BATCH_ROOM];
    float travelled[BATCH_ROOM];
    // Where it last scattered, as light sampling saw it there.
    Column3 lit_point, lit_normal;
    float distant_share[BATCH_ROOM];
} Paths;

// Beside the shadow rays of the same index.
typedef struct Pending {
    alignas(64) Column3 light;
    int32_t sample[BATCH_ROOM], random[BATCH_ROOM];
} Pending;

// By sample: where its path takes light from a radiosity solution.
typedef struct Gathering {
    alignas(64) Column3 weight, point, normal;
    float clearance[BATCH_ROOM];
    int32_t instance[BATCH_ROOM]; // or NO_HIT, if it takes none
} Gathering;

// By sample; see guides_lanes.h.
typedef struct Guides {
    alignas(64) Column3 albedo, normal, glare;
    float depth[BATCH_ROOM];
    int32_t across[BATCH_ROOM], down[BATCH_ROOM]; // with AIM_EVENLY: in the FILTER_STEPS of the pixel
} Guides;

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
    bool any_caught;
    size_t rays_traced; // runs on from batch to batch

    Tracer *tracer;
    Rays rays, shadow_rays;
    Hits hits;
    Paths paths;
    Pending pending;
    Inside insides[BATCH_ROOM], shadow_insides[BATCH_ROOM]; // by sample; kept up only if a material encloses
    Gathering gathering;
    Guides guides;
    Hits shaft_hits;             // for shadow rays that are traced while `hits` are still needed
    struct Sightings *sightings; // if not NULL, paths note their bounces there; see portal.h
    struct RayTree *tree;        // made by the first Whitted frame
} Batch;

// Enough bits to number this many samples.
static inline int sample_bits_for(int samples) {
    int bits = 0;
    while (1 << bits < samples)
        bits++;
    return bits;
}

static inline float batch_luminance(Float3 light) {
    const Float3 weights = vec3_to_float(COLOR_LUMINANCE_WEIGHTS);
    return weights.x * light.x + weights.y * light.y + weights.z * light.z;
}

typedef void Integrator(const FrameJob *job, Batch *batch);
ISA_DECLARE(Integrator, path_trace);
ISA_DECLARE(Integrator, whitted_trace);
ISA_DECLARE(Integrator, preview_trace);
// The path tracer, for paths that the caller has begun.
ISA_DECLARE(Integrator, path_follow);
