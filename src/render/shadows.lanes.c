// Shadow rays first look for anything opaque. Only those that find none walk through what lets light pass.
#include "render/medium.h"
#include "render/shadows_lanes.h"

enum { MOST_CROSSINGS = 1000 };

// The light that is left after the medium up to each ray's hit or end.
static Floats3 cross_media(const FrameJob *job, Batch *batch, const RayLanes *ray, Floats length, Mask active,
                           Ints sample, Uints random, Floats3 light) {
    FOR_BITS (lane, vbits(active)) {
        const Inside *inside = &batch->shadow_insides[sample[lane]];
        if (!inside->count)
            continue;
        Passage passage = {inside,
                           vec3_from_float(v3_lane(ray->origin, lane)),
                           vec3_from_float(v3_lane(ray->direction, lane)),
                           length[lane],
                           {random[lane]},
                           ray->time[lane]};
        v3_set_lane(&light, lane,
                    vec3_to_float(vec3_mul(vec3_from_float(v3_lane(light, lane)),
                                           medium_transmittance(job->snapshot, &passage))));
    }
    return light;
}

static void append(Batch *batch, unsigned bits, const RayLanes *ray, Floats3 light, Ints sample,
                   Uints random) {
    column_pack(&batch->pending.light, batch->shadow_rays.count, bits, light);
    vpack_int(batch->pending.sample + batch->shadow_rays.count, bits, sample);
    vpack_int(batch->pending.random + batch->shadow_rays.count, bits, (Ints)random);
    rays_append(&batch->shadow_rays, bits, ray);
}

// Takes each ray past its next see-through surface.
static void walk(const FrameJob *job, Batch *batch, Hits *hits) {
    const size_t count = batch->shadow_rays.count;
    trace_closest(batch->tracer, &job->snapshot->world, &batch->shadow_rays, hits);
    batch->shadow_rays.count = 0;
    for (size_t first = 0; first < count; first += LANES) {
        const RayLanes ray = rays_load(&batch->shadow_rays, first);
        const Mask active = vfirst(count - first),
                   met = active & (vload_int(hits->instance + first) != NO_HIT);
        const Ints sample = vload_int(batch->pending.sample + first);
        const Uints random = vhash((Uints)vload_int(batch->pending.random + first) + 1);
        Floats3 light = column_load(&batch->pending.light, first);
        if (job->snapshot->traits & TRAIT_ENCLOSES)
            light =
                cross_media(job, batch, &ray, vload(hits->distance + first), active, sample, random, light);
        paths_add_light(batch, vbits(active & ~met), sample, light);
        if (!vany(met))
            continue;

        const HitLanes hit = hits_load(hits, first, met);
        Surface surface;
        surface_find(job->snapshot, &(SurfaceQuery){&ray, &hit, met, .random = vhash(random), .coarse = met},
                     &surface);
        const Floats opacity = vkeep((surface.traits & TRAIT_LAMP) == 0, surface_opacity(&surface));
        const Floats3 passage =
            v3_keep((surface.traits & TRAIT_UNBENDING) != 0, surface_passage(&surface, ray.direction));
        light = v3_mul(light, v3_add_scaled(v3_all(1 - opacity), passage, opacity));
        FOR_BITS (lane, vbits(met & ((surface.traits & TRAIT_ENCLOSES) != 0)))
            inside_cross(&batch->shadow_insides[sample[lane]],
                         (Enclosure){hit.instance[lane], surface.material[lane]}, !surface.from_inside[lane]);
        RayLanes onward = surface_leave(&surface, &hit, ray.direction, vsplat_int(0));
        onward.reach =
            vselect(ray.reach < RAY_ENDLESS,
                    ray.reach - v3_dot(v3_sub(onward.origin, ray.origin), ray.direction), ray.reach);
        onward.time = ray.time;
        onward.ignore = ray.ignore;
        append(batch, vbits(met & (v3_largest(light) > 0)), &onward, light, sample, random);
    }
}

void shadows_queue(Batch *batch, unsigned bits, RayLanes *ray, Floats3 light, Ints sample, Uints random) {
    ray->ignore = vsplat_int(HIDDEN_FROM_SHADOWS | INSTANCE_LAMP | INSTANCE_SEE_THROUGH);
    append(batch, bits, ray, light, sample, random);
}

void shadows_resolve(const FrameJob *job, Batch *batch, Hits *hits) {
    const size_t count = batch->shadow_rays.count;
    const bool see_through = job->snapshot->traits & TRAIT_SEE_THROUGH;
    batch->rays_traced += count;
    trace_any(batch->tracer, &job->snapshot->world, &batch->shadow_rays, hits);
    batch->shadow_rays.count = 0;
    for (size_t first = 0; first < count; first += LANES) {
        const Mask clear = vfirst(count - first) & (vload_int(hits->instance + first) == NO_HIT);
        const Ints sample = vload_int(batch->pending.sample + first);
        const Uints random = (Uints)vload_int(batch->pending.random + first);
        Floats3 light = column_load(&batch->pending.light, first);
        if (job->snapshot->traits & (TRAIT_SEE_THROUGH | TRAIT_ENCLOSES)) {
            RayLanes ray = rays_load(&batch->shadow_rays, first);
            ray.ignore = vsplat_int(HIDDEN_FROM_SHADOWS | INSTANCE_LAMP | INSTANCE_OPAQUE);
            if (see_through) {
                append(batch, vbits(clear), &ray, light, sample, random);
                continue;
            }
            light = cross_media(job, batch, &ray, ray.reach, clear, sample, random, light);
        }
        paths_add_light(batch, vbits(clear), sample, light);
    }
    for (int crossing = 0; crossing < MOST_CROSSINGS && batch->shadow_rays.count; crossing++)
        walk(job, batch, hits);
    batch->shadow_rays.count = 0;
}
