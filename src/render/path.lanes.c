// The path tracer. All paths of a batch take each bounce together, and those that end are squeezed out.
// Light sampling and BSDF sampling are combined by multiple importance sampling (Veach's thesis, 1997).
#include "render/paths_lanes.h"
#include "render/surface_lanes.h"
#include "shade/bsdf_lanes.h"
#include "shade/light_lanes.h"

// Roulette spares the first bounces, whose samples are stratified and cheap for the noise that they remove.
enum { FIRST_ROULETTE_BOUNCE = 2 };
// A path that carries less than this share of its light survives in proportion.
static const float ROULETTE_THROUGHPUT = 0.25F;

// A vector of paths where they meet a surface.
typedef struct Vertex {
    int bounce; // scatterings so far
    Mask active;
    RayLanes ray;
    PathLanes path;
    HitLanes hit;
    Surface surface;
    Floats3 emission;
    Matrices shading_from_world;
    Bsdf bsdf;
} Vertex;

// Gives the paths that left the scene their light, and keeps the rest.
static void finish_escaped(const FrameJob *job, Batch *batch, int bounce) {
    Hits *hits = &batch->hits;
    const size_t count = batch->rays.count;
    const bool backdrop = bounce == 0 && !isnan(job->image->background.x);
    batch->rays.count = 0;
    for (size_t first = 0; first < count; first += LANES) {
        const Ints instance = vload_int(hits->instance + first);
        const unsigned used = vbits(vfirst(count - first)), escaped = used & vbits(instance == NO_HIT),
                       kept = used & ~escaped;
        const size_t end = batch->rays.count;
        if (!escaped && end == first) {
            batch->rays.count += vcount_bits(kept);
            continue;
        }
        const RayLanes ray = rays_load(&batch->rays, first);
        const PathLanes path = paths_load(&batch->paths, first);
        if (escaped && (backdrop || job->snapshot->lights.distant.count)) {
            Floats3 radiance = v3_splat(vec3_to_float(job->image->background));
            if (!backdrop)
                light_set_escape(&job->snapshot->lights, &ray.direction, path.pdf, &radiance);
            paths_add_light(batch, escaped, path.sample, v3_mul(path.throughput, radiance));
        }
        vpack_int(hits->instance + end, kept, instance);
        vpack_int(hits->primitive + end, kept, vload_int(hits->primitive + first));
        vpack(hits->distance + end, kept, vload(hits->distance + first));
        vpack(hits->u + end, kept, vload(hits->u + first));
        vpack(hits->v + end, kept, vload(hits->v + first));
        paths_append(batch, kept, &ray, &path);
    }
}

// Lanes past the end repeat the first hit, so that all that they look up exists.
LANES_INLINE HitLanes load_hits(const Hits *hits, size_t first, Mask active) {
    return (HitLanes){
        vselect_int(active, vload_int(hits->instance + first), vsplat_int(hits->instance[first])),
        vselect_int(active, vload_int(hits->primitive + first), vsplat_int(hits->primitive[first])),
        vload(hits->distance + first),
        vselect(active, vload(hits->u + first), vsplat(hits->u[first])),
        vload(hits->v + first),
        hits->customs};
}

// Absorption in xyz and the index of refraction in w.
LANES_INLINE Floats4 read_medium(const Snapshot *snapshot, Ints medium) {
    Mask inside = medium != NO_MEDIUM;
    Records materials = VRECORDS(snapshot->materials.items, medium & inside);
    Floats4 words = vread(&materials, offsetof(Material, absorption));
    return (Floats4){v3_keep(inside, words.xyz), vselect(inside, words.w, vsplat(1))};
}

LANES_INLINE Floats3 absorb(const Snapshot *snapshot, Floats3 light, Ints medium, Floats distance) {
    if (!vany(medium != NO_MEDIUM))
        return light;
    return v3_mul(light, v3_exp(v3_scale(read_medium(snapshot, medium).xyz, -distance)));
}

static void read_material(const Snapshot *snapshot, Vertex *vertex) {
    const Surface *surface = &vertex->surface;
    Records materials = VRECORDS(snapshot->materials.items, surface->material);
    Floats4 emission = vread(&materials, offsetof(Material, emission)),
            color = vread(&materials, offsetof(Material, color));
    Floats ior = vread(&materials, offsetof(Material, absorption)).w;
    vertex->emission = emission.xyz;
    vertex->shading_from_world = v3_basis(surface->shading_normal);
    vertex->bsdf = (Bsdf){
        .type = (Ints)emission.w,
        .to_viewer = v3_transform(&vertex->shading_from_world, v3_negate(vertex->ray.direction)),
        .color = v3_mul(color.xyz, surface->color),
        .roughness = color.w,
        .eta = vselect(surface->from_inside, 1 / ior, ior),
    };
    // A path can be inside without having entered, as from a camera under water.
    Mask inside = surface->from_inside & (ior > 0);
    vertex->path.medium = vselect_int(
        vertex->active, vselect_int(inside, surface->material, vertex->path.medium), vsplat_int(NO_MEDIUM));
}

static void gather_emission(const Snapshot *snapshot, Batch *batch, const Vertex *vertex) {
    const Mask glows = vertex->active & (v3_largest(vertex->emission) > 0);
    if (!vany(glows))
        return;
    const Mask contested = glows & (vertex->path.pdf > 0) & (vertex->surface.light >= 0);
    Floats light_pdf = {0};
    if (vany(contested)) {
        LightQuery query = {.world = &snapshot->world,
                            .set = &snapshot->lights,
                            .point = vertex->ray.origin,
                            .time = vertex->ray.time};
        LightHit hit = {vertex->ray.direction, vertex->surface.normal, vertex->hit.distance};
        light_pdf = light_set_hit_pdf(&query, contested, vertex->surface.light, &hit);
    }
    Floats3 light = v3_scale(v3_mul(vertex->path.throughput, vertex->emission),
                             light_mis_weight(vertex->path.pdf, light_pdf));
    paths_add_light(batch, vbits(glows), vertex->path.sample, light);
}

// A direction must be on the same side of the true surface as of the shading normal, or light would leak.
LANES_INLINE Mask sides_agree(const Vertex *vertex, Floats3 direction, Floats3 local) {
    return v3_dot(direction, vertex->surface.normal) * local.z > 0;
}

LANES_INLINE RayLanes leaving_ray(const Vertex *vertex, Floats3 direction, Mask seeks_light) {
    return (RayLanes){
        .origin = surface_exit(&vertex->surface, direction),
        .direction = direction,
        .reach = vsplat(RAY_ENDLESS),
        .time = vertex->ray.time,
        .ignore = seeks_light & HIDDEN_FROM_SHADOWS,
        .from_instance = vselect_int(vertex->surface.flat, vertex->hit.instance, vsplat_int(NO_HIT)),
        .from_primitive = vertex->hit.primitive,
    };
}

// Queues a shadow ray, with the light that it brings if nothing blocks it.
static void sample_light(const Snapshot *snapshot, Batch *batch, const Vertex *vertex) {
    SobolPoint random = paths_random(&vertex->path, vertex->bounce, RANDOM_LIGHT);
    LightQuery query = {.world = &snapshot->world, .set = &snapshot->lights, .time = vertex->ray.time};
    query.point = v3_add_scaled(vertex->surface.point, vertex->surface.normal, vertex->surface.clearance);
    LightSample sample;
    light_set_sample(&query, vertex->active, random.x, random.y, &sample);

    Floats3 local = v3_transform(&vertex->shading_from_world, sample.direction);
    Mask useful =
        vertex->active & (v3_largest(sample.weight) > 0) & sides_agree(vertex, sample.direction, local);
    BsdfValue bsdf;
    bsdf_evaluate(&vertex->bsdf, useful, &local, &bsdf);
    const unsigned bits = vbits(v3_largest(bsdf.value) > 0);
    if (!bits)
        return;

    RayLanes ray = leaving_ray(vertex, sample.direction, useful);
    ray.direction = v3_select(sample.distant, sample.direction, v3_sub(sample.end, ray.origin));
    ray.reach = vselect(sample.distant, ray.reach, vsplat(1));
    Floats3 light = v3_mul(v3_mul(vertex->path.throughput, bsdf.value),
                           v3_scale(sample.weight, light_mis_weight(sample.pdf, bsdf.pdf)));
    light = absorb(snapshot, light, vertex->path.medium, vkeep(~sample.distant, v3_length(ray.direction)));
    column_pack(&batch->pending.light, batch->shadow_rays.count, bits, light);
    vpack_int(batch->pending.sample + batch->shadow_rays.count, bits, vertex->path.sample);
    rays_append(&batch->shadow_rays, bits, &ray);
}

// Returns the paths that survive, and makes up for those that don't.
LANES_INLINE Mask play_roulette(const Snapshot *snapshot, PathLanes *path, Floats random) {
    Floats worth = v3_largest(path->throughput);
    if (vany(path->medium != NO_MEDIUM)) { // what refraction took on the way in comes back on the way out
        Floats ior = read_medium(snapshot, path->medium).w;
        worth *= ior * ior;
    }
    Floats chance = vmin(worth * (1 / ROULETTE_THROUGHPUT), vsplat(1));
    path->throughput = v3_scale(path->throughput, 1 / chance);
    return random < chance;
}

static void scatter(const FrameJob *job, Batch *batch, const Vertex *vertex) {
    SobolPoint spread = paths_random(&vertex->path, vertex->bounce, RANDOM_BSDF);
    SobolPoint choice = paths_random(&vertex->path, vertex->bounce, RANDOM_LOBE_AND_ROULETTE);
    BsdfSample sample;
    bsdf_sample(&vertex->bsdf, vertex->active,
                &(BsdfRandom){vunit(spread.x), vunit(spread.y), vunit(choice.x)}, &sample);
    Floats3 direction = v3_normalize(v3_transform_transposed(&vertex->shading_from_world, sample.direction));

    PathLanes path = vertex->path;
    path.throughput = v3_mul(path.throughput, sample.weight);
    path.pdf = sample.pdf;
    Ints beyond = vselect_int(vertex->surface.from_inside, vsplat_int(NO_MEDIUM), vertex->surface.material);
    path.medium = vselect_int(sample.direction.z < 0, beyond, path.medium);
    Mask alive =
        vertex->active & (v3_largest(path.throughput) > 0) & sides_agree(vertex, direction, sample.direction);
    if (job->render->roulette && vertex->bounce >= FIRST_ROULETTE_BOUNCE)
        alive &= play_roulette(job->snapshot, &path, vunit(choice.y));
    RayLanes ray = leaving_ray(vertex, direction, sample.pdf > 0);
    paths_append(batch, vbits(alive), &ray, &path);
}

static void shade(const FrameJob *job, Batch *batch, int bounce) {
    const Snapshot *snapshot = job->snapshot;
    const size_t count = batch->rays.count;
    batch->rays.count = batch->shadow_rays.count = 0;
    for (size_t first = 0; first < count; first += LANES) {
        Vertex vertex;
        vertex.bounce = bounce;
        vertex.active = vfirst(count - first);
        vertex.ray = rays_load(&batch->rays, first);
        vertex.path = paths_load(&batch->paths, first);
        vertex.hit = load_hits(&batch->hits, first, vertex.active);
        surface_find(snapshot, &vertex.ray, &vertex.hit, &vertex.surface);
        read_material(snapshot, &vertex);
        vertex.path.throughput =
            absorb(snapshot, vertex.path.throughput, vertex.path.medium, vertex.hit.distance);
        gather_emission(snapshot, batch, &vertex);
        if (bounce == job->render->max_bounces)
            continue;
        if (snapshot->lights.any_sampled)
            sample_light(snapshot, batch, &vertex);
        scatter(job, batch, &vertex);
    }
}

static void gather_unblocked(Batch *batch) {
    const size_t count = batch->shadow_rays.count;
    for (size_t first = 0; first < count; first += LANES) {
        Mask clear = vfirst(count - first) & (vload_int(batch->hits.instance + first) == NO_HIT);
        paths_add_light(batch, vbits(clear), vload_int(batch->pending.sample + first),
                        column_load(&batch->pending.light, first));
    }
}

void LANES_NAME(path_trace)(const FrameJob *job, Batch *batch) {
    const World *world = &job->snapshot->world;
    paths_begin(job, batch);
    for (int bounce = 0; batch->rays.count; bounce++) {
        trace_closest(batch->tracer, world, &batch->rays, &batch->hits);
        finish_escaped(job, batch, bounce);
        shade(job, batch, bounce);
        trace_any(batch->tracer, world, &batch->shadow_rays, &batch->hits);
        gather_unblocked(batch);
    }
}
