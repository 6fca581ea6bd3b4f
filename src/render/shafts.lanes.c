// A distance is drawn within the beam, evenly in angle as seen from the bulb (Kulla and Fajardo, "Importance
// Sampling Techniques for Path Tracing in Participating Media", 2012), or in thick fog by transmittance.
#include "render/shafts_lanes.h"

// The part of a ray that a bulb may light.
typedef struct Shaft {
    Floats start, end; // distances along the ray
    Floats nearest;    // the distance at which the ray's line passes the bulb
    Floats gap;        // between the two there; never zero
    Floats angle;      // that the part spans, as seen from the bulb
    Floats worth;      // roughly, the light that falls along it
} Shaft;

// The plane through the cone's apex and the ray cuts the cone in two lines, where the ray enters and leaves.
static void clip_to_beam(const RayLanes *ray, const BulbShape *bulb, Shaft *shaft) {
    const Floats sine = bulb->sine, cosine = bulb->cosine;
    const Floats3 offset = v3_sub(ray->origin, bulb->apex);
    const Floats nearest = -v3_dot(offset, ray->direction);
    const Floats3 way = v3_add_scaled(offset, ray->direction, nearest);
    const Floats gap = v3_length(way);
    // A ray through the apex has no such plane.
    const Mask clipped = bulb->narrow & (gap > 1e-3F * vabs(nearest));
    const Floats out = v3_dot(bulb->axis, way) / gap, along = v3_dot(bulb->axis, ray->direction),
                 aside = v3_dot(bulb->axis, v3_cross(way, ray->direction)) / gap;
    const Floats opening = vsqrt_safe(sine * sine - aside * aside);
    const Floats entry_out = out * cosine + along * opening, exit_out = out * cosine - along * opening;
    const Floats entry = nearest + gap * (along * cosine - out * opening) / entry_out,
                 exit = nearest + gap * (along * cosine + out * opening) / exit_out;
    shaft->start = vselect(clipped & (entry_out > 0), vmax(shaft->start, entry), shaft->start);
    shaft->end = vselect(clipped & (exit_out > 0), vmin(shaft->end, exit), shaft->end);
    shaft->end = vkeep(~clipped | ((opening > 0) & ((entry_out > 0) | (exit_out > 0))), shaft->end);
}

static Shaft find_shaft(const LightQuery *query, const RayLanes *ray, const Haze *haze) {
    BulbShape bulb;
    light_bulb_shape(query, &bulb);
    Shaft shaft = {.end = haze->length};
    if (vany(bulb.narrow))
        clip_to_beam(ray, &bulb, &shaft);
    const Floats3 offset = v3_sub(bulb.position, ray->origin);
    shaft.nearest = v3_dot(offset, ray->direction);
    shaft.gap =
        vmax(vmax(v3_length(v3_add_scaled(offset, ray->direction, -shaft.nearest)), 0.5F * bulb.radius),
             1e-4F * vabs(shaft.nearest) + 1e-6F);
    const Floats before = shaft.start - shaft.nearest, after = shaft.end - shaft.nearest,
                 square = shaft.gap * shaft.gap;
    shaft.angle = vatan2(shaft.gap * (shaft.end - shaft.start), square + before * after);

    const Floats closest = vmin(vmax(before, vsplat(0)), after), distance = vsqrt(square + closest * closest);
    const Floats worth =
        light_bulb_irradiance(&bulb, distance) * distance * distance * shaft.angle / shaft.gap;
    shaft.worth = vkeep((shaft.end > shaft.start) & (worth > 0), vmin(worth, vsplat(1e30F)));
    return shaft;
}

// Points the query at one bulb for each lane, and returns the chance of it.
static Floats pick_bulb(LightQuery *query, const RayLanes *ray, const Haze *haze, Floats u) {
    const LightSet *set = query->set;
    Ints picked = vsplat_int(set->bulbs[0]);
    Floats chance = vsplat(1);
    if (set->bulb_count > 1) {
        Floats worths[LIGHT_MOST_BULBS];
        for (int i = 0; i < set->bulb_count; i++) {
            query->lights = VRECORDS(set->lights.items, vsplat_int(set->bulbs[i]));
            worths[i] = find_shaft(query, ray, haze).worth;
        }
        picked = light_pick_listed(set->bulbs, worths, set->bulb_count, vsplat_int(-1), &u, &chance);
    }
    query->lights = VRECORDS(set->lights.items, picked);
    return chance;
}

// Transmittance gets up to half of the samples, as the shaft's optical depth grows.
static Floats draw_distance(const Shaft *shaft, Floats extinction, Floats u, Floats *pdf) {
    const Floats length = shaft->end - shaft->start, share = 0.5F * (1 - vexp(-extinction * length));
    const Floats before = shaft->start - shaft->nearest, square = shaft->gap * shaft->gap;
    Floats sine, cosine;
    vsincos_turns(vclamp((u - share) / (1 - share), 0, 1) * shaft->angle / (2 * PI_F), &sine, &cosine);
    const Floats by_angle =
        sine * (square + before * before) / vmax(shaft->gap * cosine - before * sine, vsplat(1e-30F));
    const Floats by_transmittance = -vlog(vmax(1 - 2 * u, vsplat(1e-30F))) / extinction;
    const Floats way = vmin(vselect(u < share, by_transmittance, by_angle), length), place = before + way;
    *pdf = 0.5F * extinction * vexp(-extinction * way) +
           (1 - share) * shaft->gap / (shaft->angle * (square + place * place));
    return shaft->start + way;
}

void shafts_queue(const FrameJob *job, Batch *batch, size_t first, const PathLanes *path, const Haze *haze,
                  int step) {
    const RayLanes ray = rays_load(&batch->rays, first);
    const SobolPoint random = paths_random(path, step, RANDOM_SHAFT);
    LightQuery query = {.world = &job->snapshot->world, .set = &job->snapshot->lights, .time = ray.time};
    const Floats chance = pick_bulb(&query, &ray, haze, vunit(random.y));
    const Shaft shaft = find_shaft(&query, &ray, haze);
    query.active = haze->lanes & (shaft.worth > 0);
    if (!vany(query.active))
        return;

    Floats pdf;
    const Floats distance = draw_distance(&shaft, v3_sum(haze->extinction) / 3, vunit(random.x), &pdf);
    query.point = v3_add_scaled(ray.origin, ray.direction, distance);
    const Uints scrambled = vhash(random.x ^ vhash(random.y));
    LightSample sample;
    light_bulb_sample(&query, vunit(scrambled), vunit(vhash(scrambled)), &sample);
    const Floats phase = bsdf_phase(haze->anisotropy, v3_dot(ray.direction, sample.direction));
    const Floats3 scattered = v3_mul(haze->scattering, v3_exp(v3_scale(haze->extinction, -distance)));
    const Floats3 light =
        v3_mul(v3_mul(path->throughput, sample.weight), v3_scale(scattered, phase / (pdf * chance)));

    const unsigned bits = vbits(query.active & (v3_largest(light) > 0) & v3_is_finite(light));
    FOR_BITS (lane, bits)
        inside_copy(&batch->shadow_insides[path->sample[lane]], &batch->insides[path->sample[lane]]);
    RayLanes shadow = {query.point, sample.direction, v3_length(v3_sub(sample.end, query.point)), ray.time,
                       .from_instance = vsplat_int(NO_HIT)};
    shadows_queue(batch, bits, &shadow, paths_clamp(job, path, 1, light), path->sample, scrambled);
}
