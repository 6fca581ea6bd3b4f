#include "render/first_hits.h"
#include "render/camera_lanes.h"
#include "render/paths_lanes.h"
#include "render/surface_lanes.h"

enum { MOST_LAYERS = 64 };

static void begin_centered(const FrameJob *job, Batch *batch, const FirstHits *target) {
    const float width = (float)job->image->width, height = (float)job->image->height;
    batch->rays.count = 0;
    for (size_t first = 0; first < batch->count; first += LANES) {
        const PathLanes path = {.throughput = v3_all(vsplat(1)), .sample = vlane_numbers() + (int32_t)first};
        RayLanes ray = {.reach = vsplat(RAY_ENDLESS),
                        .ignore = vsplat_int(HIDDEN_FROM_CAMERA),
                        .from_instance = vsplat_int(NO_HIT)};
        camera_aim(job->snapshot, (vto_float(vload_int(batch->x + first)) + 0.5F * (1 - width)) * (2 / width),
                   (vto_float(vload_int(batch->y + first)) + 0.5F * (1 - height)) * (-2 / height), ray.time,
                   NULL, &ray.origin, &ray.direction);
        paths_append(batch, vbits(vfirst(batch->count - first)), &ray, &path);
    }
    for (size_t i = 0; i < batch->count; i++) {
        if (target->pixels[PASS_DEPTH])
            target->pixels[PASS_DEPTH][i].x = PASS_SKY_DEPTH;
        if (target->pixels[PASS_MOTION])
            target->pixels[PASS_MOTION][i] =
                passes_motion(job, &(Site){NO_HIT}, vec3_from_float(column_get(&batch->rays.direction, i)));
    }
}

static void note_center(const FrameJob *job, const FirstHits *target, int32_t pixel, const Site *site,
                        Vec3 point) {
    const CameraView *camera = &job->snapshot->camera;
    const Vec3 offset = vec3_sub(point, vec3_from_float(camera->position));
    if (target->pixels[PASS_DEPTH])
        target->pixels[PASS_DEPTH][pixel].x =
            (float)(camera->projection == PROJECTION_PANORAMA
                        ? vec3_length(offset)
                        : vec3_dot(offset, vec3_from_float(camera->forward)));
    if (target->pixels[PASS_MOTION])
        target->pixels[PASS_MOTION][pixel] = passes_motion(job, site, point);
    if (target->pixels[PASS_ID])
        target->pixels[PASS_ID][pixel].x =
            (float)(job->snapshot->appearances.items[site->instance].first_piece + 1);
}

static void accumulate(Float3 *pixels, unsigned bits, Ints pixel, Floats3 values) {
    FOR_BITS (lane, pixels ? bits & vbits(v3_is_finite(values)) : 0) {
        Float3 *sum = &pixels[pixel[lane]];
        *sum = (Float3){sum->x + values.x[lane], sum->y + values.y[lane], sum->z + values.z[lane]};
    }
}

// A centred ray stops once half of it is hidden. The others take a share of each surface that they pass.
static void meet(const FrameJob *job, Batch *batch, const FirstHits *target, size_t first, Mask active) {
    const RayLanes ray = rays_load(&batch->rays, first);
    const HitLanes hit = hits_load(&batch->hits, first, active);
    PathLanes path = paths_load(&batch->paths, first);
    path.travelled += hit.distance;
    Surface surface;
    surface_find(job->snapshot,
                 &(SurfaceQuery){&ray, &hit, active, job->beam_width + job->beam_spread * path.travelled,
                                 paths_random(&path, 0, RANDOM_MIXTURE).x},
                 &surface);
    const Mask absent =
        ((surface.traits & TRAIT_LAMP) != 0) | (surface.from_inside & ((surface.traits & TRAIT_CULLED) != 0));
    const Floats share = path.throughput.x * vkeep(~absent, surface_opacity(&surface));
    path.throughput.x -= share;
    const Mask ends = path.throughput.x <= (target->centered ? 0.5F : 0.001F);
    if (target->centered) {
        FOR_BITS (lane, vbits(active & ends))
            note_center(job, target, path.sample[lane],
                        &(Site){hit.instance[lane], hit.primitive[lane], hit.u[lane], hit.v[lane]},
                        vec3_from_float(v3_lane(surface.point, lane)));
    } else {
        accumulate(target->pixels[PASS_NORMAL], vbits(active), path.sample,
                   v3_scale(surface.shading_normal, share * target->weight));
        accumulate(target->pixels[PASS_ALBEDO], vbits(active), path.sample,
                   v3_scale(surface.color, share * target->weight));
    }
    RayLanes onward = surface_leave(&surface, &hit, ray.direction, vsplat_int(0));
    onward.time = ray.time;
    onward.ignore = ray.ignore;
    paths_append(batch, vbits(active & ~ends), &onward, &path);
}

void LANES_NAME(first_hits)(const FrameJob *job, Batch *batch, const FirstHits *target) {
    if (target->centered)
        begin_centered(job, batch, target);
    else
        paths_begin(job, batch);
    for (int layer = 0; layer < MOST_LAYERS && batch->rays.count; layer++) {
        trace_closest(batch->tracer, &job->snapshot->world, &batch->rays, &batch->hits);
        const size_t count = batch->rays.count;
        batch->rays.count = 0;
        for (size_t first = 0; first < count; first += LANES) {
            const Mask active = vfirst(count - first) & (vload_int(batch->hits.instance + first) != NO_HIT);
            if (vany(active))
                meet(job, batch, target, first, active);
        }
    }
}
