// What happens to paths between surfaces: they cross media, and some leave the scene.
#include "math/color.h"
#include "render/guides_lanes.h"
#include "render/medium.h"
#include "render/shafts_lanes.h"

// A path that scatters gets IN_MEDIUM for a hit.
void paths_cross_media(const FrameJob *job, Batch *batch, int step) {
    Hits *hits = &batch->hits;
    for (size_t first = 0; first < batch->rays.count; first += LANES) {
        const unsigned turbid = vbits(vfirst(batch->rays.count - first) &
                                      ((vload_int(batch->paths.state + first) & PATH_TURBID) != 0));
        if (!turbid)
            continue;
        const PathLanes path = paths_load(&batch->paths, first);
        const SobolPoint random = paths_random(&path, step, RANDOM_MEDIUM);
        const Floats u = vunit(random.x);
        const Mask shown = (path.state & (PATH_BLURRED | PATH_CAUGHT)) == 0;
        Floats3 emission = {0}, haze = {0};
        const Mask wants_shafts = shafts_wanted(job, &path);
        Haze even = {0};
        FOR_BITS (lane, turbid) {
            const size_t i = first + lane;
            const Vec3 throughput = vec3_from_float(v3_lane(path.throughput, lane));
            Passage passage = {&batch->insides[path.sample[lane]],
                               vec3_from_float(column_get(&batch->rays.origin, i)),
                               vec3_from_float(column_get(&batch->rays.direction, i)),
                               hits->distance[i],
                               {(uint64_t)random.x[lane] << 32 | random.y[lane]},
                               batch->rays.time[i],
                               path.pdf[lane] == 0 && !(path.state[lane] & PATH_UNSEEING),
                               job->guided && shown[lane]};
            const MediumEvent event = medium_sample(job->snapshot, &passage, throughput, u[lane]);
            v3_set_lane(&emission, lane, vec3_to_float(vec3_mul(throughput, event.emission)));
            v3_set_lane(&haze, lane, vec3_to_float(vec3_mul(throughput, event.haze)));
            column_set(&batch->paths.throughput, i, vec3_to_float(vec3_mul(throughput, event.weight)));
            if (wants_shafts[lane])
                shafts_note(&even, lane, &event, passage.length);
            if (event.scattered) {
                hits->instance[i] = IN_MEDIUM;
                hits->primitive[i] =
                    (event.subsurface ? SCATTERING_WALKS : 0) | (even.lanes[lane] & SCATTERING_HAS_SHAFTS);
                hits->distance[i] = (float)event.distance;
                hits->u[i] = (float)event.anisotropy;
            }
        }
        if (vany(even.lanes))
            shafts_queue(job, batch, first, &path, &even, step);
        const Mask glows = (v3_largest(emission) > 0) & ((path.state & PATH_CAUGHT) == 0);
        paths_add_light(batch, vbits(glows), path.sample, emission);
        if (job->guided) {
            guides_add_glare(batch, glows, &path, emission);
            guides_add(&batch->guides.albedo, shown & (v3_largest(haze) > 0), path.sample, haze);
        }
    }
    if (batch->shadow_rays.count)
        shadows_resolve(job, batch, &batch->shaft_hits);
}

void paths_veil_smoke(const FrameJob *job, Batch *batch) {
    const Snapshot *snapshot = job->snapshot;
    for (size_t i = 0; i < batch->rays.count; i++) {
        const int32_t sample = batch->paths.sample[i], instance = batch->hits.instance[i];
        Inside *inside = &batch->insides[sample];
        if (inside->count) {
            Passage passage = {
                inside,
                vec3_from_float(column_get(&batch->rays.origin, i)),
                vec3_from_float(column_get(&batch->rays.direction, i)),
                batch->hits.distance[i],
                {(uint64_t)(uint32_t)batch->paths.seed[i] << 32 | (uint32_t)batch->paths.reversed_index[i]},
                batch->rays.time[i],
                true};
            const MediumEvent event = medium_veil(snapshot, &passage);
            const double throughput = batch->paths.throughput.x[i];
            const Vec3 light = vec3_add_scaled(vec3_from_float(column_get(&batch->radiance, (size_t)sample)),
                                               event.emission, throughput);
            column_set(&batch->radiance, (size_t)sample, vec3_to_float(light));
            column_set(&batch->paths.throughput, i,
                       vec3_to_float(vec3_all(throughput * color_luminance(event.weight))));
        }
        if (instance == NO_HIT || !snapshot->appearances.items[instance].geometry->gas)
            continue;
        bool entering = true;
        for (int k = 0; k < inside->count; k++)
            entering &= inside->items[k].instance != instance;
        inside_cross(inside, (Enclosure){instance, snapshot->appearances.items[instance].material}, entering);
    }
}

void paths_show_backdrop(const FrameJob *job, Batch *batch, Mask lanes, const PathLanes *path,
                         const Floats3 *direction) {
    if (job->image->transparent) {
        const Floats hidden = vclamp(1 - v3_sum(path->throughput) / 3, -1e30F, 1);
        FOR_BITS (lane, vbits(lanes))
            batch->coverage[path->sample[lane]] = hidden[lane];
        return;
    }
    const ImageSettings *image = job->image;
    Floats3 radiance = v3_splat(vec3_to_float(image->background.value));
    FOR_BITS (lane, image->background.texture ? vbits(lanes) : 0) {
        const int32_t sample = path->sample[lane];
        v3_set_lane(&radiance, lane, vec3_to_float(frame_job_plate(job, batch->x[sample], batch->y[sample])));
    }
    if (!image->background.texture && isnan(image->background.value.x))
        light_set_escape(&job->snapshot->lights, direction, vsplat(0), vsplat(0), &radiance);
    radiance = v3_mul(path->throughput, radiance);
    paths_add_light(batch, vbits(lanes), path->sample, radiance);
    if (job->guided)
        guides_add_glare(batch, lanes, path, radiance);
}

// Below an open surface a clear medium has no end, so it takes all of each colour that it absorbs at all.
static void absorb_endlessly(const Snapshot *snapshot, const Batch *batch, Mask lanes, PathLanes *path) {
    // A turbid one has taken its share already.
    FOR_BITS (lane, vbits(lanes & (path->medium != NO_MEDIUM) & ((path->state & PATH_TURBID) == 0))) {
        const Enclosure *top = inside_top(snapshot, &batch->insides[path->sample[lane]]);
        const Part *part = top ? snapshot->world.instances.items[top->instance].part : NULL;
        if (part && part->kind != PART_TRIANGLES && !part->endless) // it only missed its way out
            continue;
        const Float3 absorption = snapshot->materials.list.items[path->medium[lane]].absorption,
                     kept = v3_lane(path->throughput, lane);
        v3_set_lane(&path->throughput, lane,
                    (Float3){absorption.x > 0 ? 0 : kept.x, absorption.y > 0 ? 0 : kept.y,
                             absorption.z > 0 ? 0 : kept.z});
    }
}

void paths_finish_escaped(const FrameJob *job, Batch *batch) {
    Hits *hits = &batch->hits;
    const size_t count = batch->rays.count;
    batch->rays.count = 0;
    for (size_t first = 0; first < count; first += LANES) {
        const Ints instance = vload_int(hits->instance + first);
        const Mask used = vfirst(count - first), escaped = used & (instance == NO_HIT);
        const unsigned kept = vbits(used & ~escaped);
        const size_t end = batch->rays.count;
        if (!vany(escaped) && end == first) {
            batch->rays.count += vcount_bits(kept);
            continue;
        }
        const RayLanes ray = rays_load(&batch->rays, first);
        PathLanes path = paths_load(&batch->paths, first);
        absorb_endlessly(job->snapshot, batch, escaped, &path);
        const Mask unseen = escaped & ((path.state & PATH_FROM_CAMERA) != 0), scattered = escaped & ~unseen;
        if (vany(unseen))
            paths_show_backdrop(job, batch, unseen, &path, &ray.direction);
        if (vany(scattered) && job->snapshot->lights.distant.count) {
            Floats3 radiance;
            light_set_escape(&job->snapshot->lights, &ray.direction, path.pdf, path.distant_share, &radiance);
            radiance = v3_mul(path.throughput, radiance);
            paths_add_light(batch, vbits(scattered), path.sample, paths_clamp(job, &path, 0, radiance));
            if (job->guided)
                guides_add_glare(batch, scattered, &path, radiance);
        }
        vpack_int(hits->instance + end, kept, instance);
        vpack_int(hits->primitive + end, kept, vload_int(hits->primitive + first));
        vpack(hits->distance + end, kept, vload(hits->distance + first));
        vpack(hits->u + end, kept, vload(hits->u + first));
        vpack(hits->v + end, kept, vload(hits->v + first));
        paths_append(batch, kept, &ray, &path);
    }
}
