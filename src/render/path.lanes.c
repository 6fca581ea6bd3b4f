// The path tracer. All paths of a batch take each step together, and those that end are squeezed out.
// Light sampling and BSDF sampling are combined by multiple importance sampling (Veach's thesis, 1997).
// A step is a bounce, or a pass through something that does not turn the path, or a stride of a subsurface
// walk.
#include "render/guides_lanes.h"
#include "render/portal_lanes.h"
#include "render/shadows_lanes.h"

enum {
    // Roulette spares the first bounces, whose samples are stratified and cheap for the noise that they
    // remove.
    FIRST_ROULETTE_BOUNCE = 2,
    MOST_FREE_STEPS = 4000, // that are not bounces
};
// A path that carries less than this share of its light survives in proportion.
static const float ROULETTE_THROUGHPUT = 0.25F;
// A direction that was sampled with a lower density than this shows no picture.
static const float SHARP_DENSITY = 100;

// A vector of paths where they meet a surface or scatter in a medium.
typedef struct Vertex {
    int step;
    RayLanes ray;
    PathLanes path;
    HitLanes hit;
    SobolPoint choice;
    Mask in_medium, walking;
    Mask has_shafts; // the bulbs have lit it already
    Mask passing;    // they carry straight on
    Mask scattering; // they take a new direction
    Mask enclosing;  // the surface has an inside
    Mask all_round;  // light may come from behind the shading normal
    Surface surface;
    Matrices shading_from_world;
    Bsdf bsdf;
    LightQuery lighting;
    Floats distant_share;
    Floats portal_chance; // that the next direction is drawn from the job's portal
} Vertex;

LANES_INLINE Mask has(Ints bits, int32_t flag) {
    return (bits & flag) != 0;
}

// A point in a medium passes for a surface that faces the ray, whose BSDF is the phase function.
static void stand_in_medium(const Hits *hits, size_t first, Vertex *vertex) {
    Surface *surface = &vertex->surface;
    const Mask lanes = vertex->in_medium;
    FOR_BITS (lane, vbits(lanes)) {
        surface->resolved[lane] =
            (Material){.kind = MATERIAL_volume, .anisotropy = hits->u[first + lane], .ior = 1};
        surface->materials.at[lane] = &surface->resolved[lane];
    }
    surface->point =
        v3_select(lanes, v3_add_scaled(vertex->ray.origin, vertex->ray.direction, vertex->hit.distance),
                  surface->point);
    surface->normal = v3_select(lanes, v3_negate(vertex->ray.direction), surface->normal);
    surface->shading_normal = v3_select(lanes, surface->normal, surface->shading_normal);
    surface->clearance = vkeep(~lanes, surface->clearance);
    surface->kind = vselect_int(lanes, vsplat_int(MATERIAL_volume), surface->kind);
    surface->traits &= ~lanes;
    surface->flat &= ~lanes;
    surface->loose &= ~lanes;
    surface->from_inside &= ~lanes;
    vertex->walking = lanes & has(vload_int(hits->primitive + first), SCATTERING_WALKS);
    vertex->has_shafts = lanes & has(vload_int(hits->primitive + first), SCATTERING_HAS_SHAFTS);
}

static void arrive(const FrameJob *job, const Batch *batch, size_t first, Mask active, Vertex *vertex) {
    vertex->ray = rays_load(&batch->rays, first);
    vertex->path = paths_load(&batch->paths, first);
    vertex->choice = paths_random(&vertex->path, vertex->step, RANDOM_LOBE_AND_ROULETTE);
    vertex->in_medium = active & (vload_int(batch->hits.instance + first) == IN_MEDIUM);
    vertex->walking = vertex->has_shafts = vsplat_int(0);
    vertex->path.travelled += vload(batch->hits.distance + first);
    const Mask on_surface = active & ~vertex->in_medium;
    if (vany(on_surface)) {
        vertex->hit = hits_load(&batch->hits, first, on_surface);
        const Uints random = job->snapshot->traits & TRAIT_VARIES
                                 ? paths_random(&vertex->path, vertex->step, RANDOM_MIXTURE).x
                                 : (Uints){0};
        // Light that has been scattered inside water has no use for the ripples above it.
        const Mask murky = has(vertex->path.state, PATH_TURBID) & has(vertex->path.state, PATH_DIFFUSED);
        surface_find(job->snapshot,
                     &(SurfaceQuery){&vertex->ray, &vertex->hit, on_surface,
                                     job->beam_width + job->beam_spread * vertex->path.travelled, random,
                                     .coarse = murky},
                     &vertex->surface);
    } else {
        vertex->hit = (HitLanes){.distance = vload(batch->hits.distance + first)};
        memset(&vertex->surface, 0, offsetof(Surface, materials));
        vertex->surface.materials = VRECORDS(job->snapshot->materials.list.items, vsplat_int(0));
    }
    if (vany(vertex->in_medium))
        stand_in_medium(&batch->hits, first, vertex);
    surface_bsdf(job->snapshot, &vertex->surface, vertex->ray.direction, &vertex->shading_from_world,
                 &vertex->bsdf);
    if (job->render->roughen > 0)
        vertex->bsdf.roughness = vmax(vertex->bsdf.roughness, vkeep(has(vertex->path.state, PATH_BLURRED),
                                                                    vsplat((float)job->render->roughen)));
    vertex->enclosing = active & has(vertex->surface.traits, TRAIT_ENCLOSES);
    vertex->all_round = has(vertex->surface.traits, TRAIT_ENCLOSES | TRAIT_THIN) | vertex->in_medium |
                        (vertex->surface.kind == MATERIAL_hair);
}

// Absorption in xyz and the index of refraction in w.
LANES_INLINE Floats4 read_medium(const Snapshot *snapshot, Ints medium) {
    const Mask inside = medium != NO_MEDIUM;
    const Records materials = VRECORDS(snapshot->materials.list.items, medium & inside);
    const Floats4 words = vread(&materials, offsetof(Material, absorption));
    return (Floats4){v3_keep(inside, words.xyz), vselect(inside, words.w, vsplat(1))};
}

// In clear glass. Whatever is turbid was crossed before.
LANES_INLINE void absorb(const Snapshot *snapshot, Mask active, Vertex *vertex) {
    // A path can leave what it never entered, as under an open sheet of water.
    const Mask unannounced = vertex->enclosing & vertex->surface.from_inside & vertex->surface.flat &
                             ~has(vertex->surface.traits, TRAIT_TURBID) & (vertex->path.medium == NO_MEDIUM);
    const Ints medium = vselect_int(unannounced, vertex->surface.material, vertex->path.medium);
    const Mask clear = active & (medium != NO_MEDIUM) & ~has(vertex->path.state, PATH_TURBID);
    if (vany(clear)) {
        const Floats3 absorption =
            read_medium(snapshot, vselect_int(clear, medium, vsplat_int(NO_MEDIUM))).xyz;
        vertex->path.throughput = v3_mul(vertex->path.throughput,
                                         v3_exp(v3_keep(clear, v3_scale(absorption, -vertex->hit.distance))));
    }
}

// Finds the paths for which the surface is not there, and what lies on the far side of the others.
static void decide_passing(const FrameJob *job, const Batch *batch, Mask active, Vertex *vertex) {
    const Surface *surface = &vertex->surface;
    const Mask culled =
        has(surface->traits, TRAIT_CULLED) & surface->from_inside & has(vertex->path.state, PATH_FROM_CAMERA);
    vertex->passing = active & (has(surface->traits, TRAIT_LAMP) | culled);
    const Mask see_through = active & has(surface->traits, TRAIT_SEE_THROUGH | TRAIT_VARIES);
    if (vany(see_through) && job->snapshot->traits & TRAIT_SEE_THROUGH)
        vertex->passing |=
            see_through &
            (vunit(paths_random(&vertex->path, vertex->step, RANDOM_OPACITY).x) >= surface_opacity(surface));
    FOR_BITS (lane, vbits(vertex->enclosing & ~vertex->passing)) {
        const Inside *inside = &batch->insides[vertex->path.sample[lane]];
        if (inside->count == 0 || (inside->count == 1 && surface->from_inside[lane] &&
                                   inside->items[0].instance == vertex->hit.instance[lane]))
            continue;
        const float outer = inside_outer_ior(job->snapshot, inside,
                                             (Enclosure){vertex->hit.instance[lane], surface->material[lane]},
                                             !surface->from_inside[lane]);
        const float own = ((const Material *)surface->materials.at[lane])->ior;
        if (outer == 0)
            vertex->passing[lane] = -1;
        else
            vertex->bsdf.eta[lane] = surface->from_inside[lane] ? outer / own : own / outer;
    }
}

// A soft glow gives as much light as an even one, so paths that light sampling competes with see it as even.
LANES_INLINE Floats share_shown(const Vertex *vertex) {
    const Surface *surface = &vertex->surface;
    if (!vany(vertex->passing))
        return vsplat(1);
    const Floats cosine = v3_dot(vertex->ray.direction, surface->shading_normal);
    const Floats softness =
        vkeep((vertex->path.pdf == 0) & (~surface->flat | surface->loose), surface->roughness);
    return vselect(vertex->passing,
                   surface_opacity(surface) * vlerp(vsplat(1), 2 * cosine * cosine, softness), vsplat(1));
}

static void gather_emission(const FrameJob *job, Batch *batch, Mask active, const Vertex *vertex) {
    const Snapshot *snapshot = job->snapshot;
    const Surface *surface = &vertex->surface;
    const Mask present =
        vselect_int(has(surface->traits, TRAIT_LAMP), ~surface->from_inside, ~vertex->passing);
    const Mask glows = active & has(surface->traits, TRAIT_GLOWS) & present &
                       ~has(vertex->path.state, PATH_CAUGHT | PATH_UNSEEING);
    if (!vany(glows))
        return;
    const Mask contested = glows & (vertex->path.pdf > 0) & (surface->light >= 0);
    Floats light_pdf = {0};
    if (vany(contested)) {
        LightQuery query = {.world = &snapshot->world,
                            .set = &snapshot->lights,
                            .point = vertex->path.lit_point,
                            .normal = vertex->path.lit_normal,
                            .time = vertex->ray.time};
        const LightHit hit = {vertex->ray.direction, surface->normal,
                              v3_length(v3_sub(surface->point, query.point))};
        light_pdf = light_set_hit_pdf(&query, contested, surface->light, &hit);
    }
    const Floats weight = light_mis_weight(vertex->path.pdf, light_pdf);
    const Floats3 light =
        v3_scale(v3_mul(vertex->path.throughput, surface->emission), weight * share_shown(vertex));
    paths_add_light(batch, vbits(glows), vertex->path.sample, paths_clamp(job, &vertex->path, 0, light));
    if (job->guided)
        guides_add_glare(batch, glows, &vertex->path, light);
}

// A path that light sampling competes with must go the way that its shadow rays do.
static void pass_unbent(Mask active, Vertex *vertex) {
    const Mask lanes =
        active & ~vertex->passing & has(vertex->surface.traits, TRAIT_UNBENDING) & (vertex->path.pdf > 0);
    if (!vany(lanes))
        return;
    const Floats3 throughput = vertex->path.throughput;
    vertex->path.throughput = v3_select(
        lanes, v3_mul(throughput, surface_passage(&vertex->surface, vertex->ray.direction)), throughput);
    vertex->passing |= lanes;
}

// Only where the camera looks, directly or by mirrors: the term stands for bounces, and so is not bounced.
static void gather_ambient(const Snapshot *snapshot, Batch *batch, Mask lanes, const Vertex *vertex) {
    const Floats3 share = vread(&vertex->surface.materials, offsetof(Material, ambient)).xyz;
    lanes &= ~has(vertex->path.state, PATH_DIFFUSED);
    paths_add_light(
        batch, vbits(lanes), vertex->path.sample,
        v3_mul(v3_mul(vertex->path.throughput, share), v3_splat(vec3_to_float(snapshot->lights.ambient))));
}

// The sample shows the backdrop, and the path goes on only to measure the direct light.
static void catch_shadows(const FrameJob *job, Batch *batch, Mask lanes, Vertex *vertex) {
    paths_show_backdrop(job, batch, lanes, &vertex->path, &vertex->ray.direction);
    FOR_BITS (lane, vbits(lanes))
        batch->lit[vertex->path.sample[lane]] = batch->unshadowed[vertex->path.sample[lane]] = 0;
    vertex->path.throughput = v3_select(lanes, v3_all(vsplat(1)), vertex->path.throughput);
    vertex->bsdf.color = v3_select(lanes, v3_all(vsplat(1)), vertex->bsdf.color);
    vertex->path.state |= lanes & PATH_CAUGHT;
    batch->any_caught = true;
}

static void add_unshadowed(Batch *batch, Mask lanes, Ints sample, Floats3 light) {
    FOR_BITS (lane, vbits(lanes))
        batch->unshadowed[sample[lane]] += batch_luminance(v3_lane(light, lane));
}

// A direction must be on the same side of the true surface as of the shading normal, or light would leak.
LANES_INLINE Mask sides_agree(const Vertex *vertex, Floats3 direction, Floats3 local) {
    return (v3_dot(direction, vertex->surface.normal) * local.z > 0) | vertex->surface.loose |
           vertex->in_medium | (vertex->surface.kind == MATERIAL_hair);
}

static void cross_surface(const Vertex *vertex, unsigned lane, Inside *inside) {
    const Surface *surface = &vertex->surface;
    const Material *material = surface->materials.at[lane];
    inside_cross(inside, (Enclosure){vertex->hit.instance[lane], surface->material[lane]},
                 !surface->from_inside[lane]);
    if (material->kind == MATERIAL_subsurface && !surface->from_inside[lane]) {
        inside->absorption = material->absorption;
        inside->scattering = material->scattering;
    }
}

// Only a matte lobe has a use for directions that were not its own choice.
LANES_INLINE Mask is_matte(const Vertex *vertex) {
    const Surface *surface = &vertex->surface;
    const Floats3 mixture = vread(&surface->materials, offsetof(Material, metallic)).xyz;
    const Mask painted = (surface->kind == MATERIAL_pbr) & (mixture.x + mixture.y < 0.5F);
    return painted | (surface->kind == MATERIAL_diffuse) | (surface->kind == MATERIAL_phong) |
           (surface->kind == MATERIAL_blinn_phong);
}

// Of the next direction, given the BSDF's own.
LANES_INLINE Floats scattering_pdf(const FrameJob *job, const Vertex *vertex, Floats3 direction,
                                   Floats bsdf_pdf) {
    return job->portal ? vlerp(bsdf_pdf, portal_pdf(job->portal, vertex->lighting.point, direction),
                               vertex->portal_chance)
                       : bsdf_pdf;
}

// Queues a shadow ray, with the light that it brings if nothing blocks it.
static void sample_light(const FrameJob *job, Batch *batch, Mask lanes, Vertex *vertex) {
    const Snapshot *snapshot = job->snapshot;
    const SobolPoint random = paths_random(&vertex->path, vertex->step, RANDOM_LIGHT);
    Site sites[LANES];
    LightSample sample;
    vertex->lighting.sites = sites;
    light_set_sample(&vertex->lighting, lanes, random.x, random.y, &sample);
    vertex->lighting.sites = NULL;
    vertex->distant_share = sample.distant_share;
    if (vany(vertex->has_shafts))
        lanes &= ~(vertex->has_shafts & light_has_flag(&vertex->lighting, LIGHT_BULB));

    const Floats3 local = v3_transform(&vertex->shading_from_world, sample.direction);
    BsdfValue bsdf;
    bsdf_evaluate(&vertex->bsdf,
                  lanes & (v3_largest(sample.weight) > 0) & sides_agree(vertex, sample.direction, local),
                  &local, &bsdf);
    const Mask useful = v3_largest(bsdf.value) > 0, caught = has(vertex->path.state, PATH_CAUGHT);
    if (!vany(useful))
        return;
    const Uints scrambled = vhash(random.x ^ vhash(random.y));
    shadows_look_up_emission(snapshot, useful, sites, scrambled, &sample);
    // A caught path gathers no emission, so nearby lights are left to sampling alone.
    const Floats weight = light_mis_weight(
        sample.pdf, vkeep(~caught | sample.distant,
                          scattering_pdf(job, vertex, sample.direction, bsdf.pdf) * job->bsdf_favor));
    const Floats3 light =
        v3_mul(v3_mul(vertex->path.throughput, bsdf.value), v3_scale(sample.weight, weight));
    add_unshadowed(batch, useful & caught, vertex->path.sample, light);

    RayLanes ray = shadows_aim(&vertex->surface, &vertex->hit, &sample, vertex->ray.time);
    const unsigned bits = vbits(useful & (v3_largest(light) > 0));
    FOR_BITS (lane, snapshot->traits & TRAIT_ENCLOSES ? bits : 0) {
        Inside *inside = &batch->shadow_insides[vertex->path.sample[lane]];
        inside_copy(inside, &batch->insides[vertex->path.sample[lane]]);
        if (vertex->enclosing[lane] && local.z[lane] < 0)
            cross_surface(vertex, lane, inside);
    }
    shadows_queue(batch, bits, &ray, paths_clamp(job, &vertex->path, 1, light), vertex->path.sample,
                  scrambled);
}

// Returns the paths that survive, and makes up for those that don't.
LANES_INLINE Mask play_roulette(const Snapshot *snapshot, Mask playing, PathLanes *path, Floats random) {
    Floats worth = v3_largest(path->throughput);
    if (vany(playing &
             (path->medium != NO_MEDIUM))) { // what refraction took on the way in comes back on the way out
        const Floats ior = read_medium(snapshot, vselect_int(playing, path->medium, vsplat_int(NO_MEDIUM))).w;
        worth *= ior * ior;
    }
    const Floats chance = vselect(playing, vmin(worth * (1 / ROULETTE_THROUGHPUT), vsplat(1)), vsplat(1));
    path->throughput = v3_scale(path->throughput, 1 / chance);
    return random < chance;
}

static void change_medium(const Snapshot *snapshot, Batch *batch, Mask crossing, const Vertex *vertex,
                          PathLanes *path) {
    FOR_BITS (lane, vbits(crossing)) {
        Inside *inside = &batch->insides[path->sample[lane]];
        cross_surface(vertex, lane, inside);
        const Enclosure *top = inside->count ? inside_top(snapshot, inside) : NULL;
        const bool turbid = snapshot->traits & TRAIT_TURBID && inside_is_turbid(snapshot, inside);
        path->medium[lane] = top ? top->material : NO_MEDIUM;
        path->state[lane] = (path->state[lane] & ~PATH_TURBID) | (turbid ? PATH_TURBID : 0);
    }
}

// A tilted normal may send a ray into its own surface. Turning it back out keeps the light that would be
// lost.
LANES_INLINE Floats3 fold_outwards(const Surface *surface, Floats3 direction) {
    const Floats cosine = v3_dot(direction, surface->normal);
    const Mask sinks = surface->loose & (cosine < 0) & (surface->lift <= surface->clearance) &
                       (surface->kind != MATERIAL_hair);
    return v3_select(sinks, v3_add_scaled(direction, surface->normal, -2 * cosine), direction);
}

// The paths have scattered for the last time: what they meet next only counts if it glows.
static void note_gathering(const FrameJob *job, Batch *batch, Mask lanes, Vertex *vertex) {
    Gathering *gathering = &batch->gathering;
    PathLanes *path = &vertex->path;
    FOR_BITS (lane, vbits(lanes)) {
        const size_t sample = (size_t)path->sample[lane];
        column_set(&gathering->weight, sample, v3_lane(path->throughput, lane));
        column_set(&gathering->point, sample, v3_lane(vertex->surface.point, lane));
        column_set(&gathering->normal, sample, v3_lane(vertex->surface.normal, lane));
        gathering->clearance[sample] = vertex->surface.clearance[lane];
        gathering->instance[sample] = vertex->hit.instance[lane];
    }
    path->state = vselect_int(lanes, (path->state & ~PATH_BOUNCES) | job->render->max_bounces, path->state);
}

// Draws from the BSDF or the portal, and weighs as for their mixture. The sample keeps the BSDF's own pdf,
// and the mixture's is returned.
static Floats sample_with_portal(const FrameJob *job, Vertex *vertex, BsdfRandom random, BsdfSample *sample) {
    const Floats chance = vertex->portal_chance;
    const Mask aimed = vertex->scattering & (random.lobe < chance);
    random.lobe = vclamp((random.lobe - chance) / (1 - chance), 0x1p-24F, 1 - 0x1p-24F);
    bsdf_sample(&vertex->bsdf, vertex->scattering & ~aimed, &random, sample);
    if (vany(aimed)) {
        const Floats3 local =
            v3_transform(&vertex->shading_from_world,
                         portal_direction(job->portal, vertex->lighting.point, random.u, random.v));
        BsdfValue value;
        bsdf_evaluate(&vertex->bsdf, aimed, &local, &value);
        *sample = bsdf_select(aimed, bsdf_weigh(local, &value, aimed), *sample);
    }
    const Floats pdf = scattering_pdf(
        job, vertex, v3_transform_transposed(&vertex->shading_from_world, sample->direction), sample->pdf);
    sample->weight = v3_scale(sample->weight, vselect(sample->pdf > 0, sample->pdf / pdf, 1 / (1 - chance)));
    return pdf;
}

static void note_sightings(const Batch *batch, Mask lanes, const Vertex *vertex, Floats3 direction) {
    const Mask matte = is_matte(vertex);
    FOR_BITS (lane, vbits(lanes & v3_is_finite(vertex->lighting.point)))
        ARRAY_PUSH(*batch->sightings,
                   (Sighting){vertex->path.sample[lane], v3_lane(vertex->lighting.point, lane),
                              v3_lane(vertex->surface.shading_normal, lane), v3_lane(direction, lane),
                              vertex->path.pdf[lane], matte[lane] != 0});
}

// A path that was aimed at a portal carries little but is about to find much, there or one bounce further on.
LANES_INLINE Mask may_be_ended(const Vertex *vertex, Mask was_aimed) {
    const Ints state = vertex->path.state;
    return vertex->scattering & ~was_aimed & ~has(state, PATH_AIMED) &
           (((state & PATH_BOUNCES) > FIRST_ROULETTE_BOUNCE) | vertex->walking);
}

static void carry_on(const FrameJob *job, Batch *batch, Vertex *vertex) {
    const Mask turning = vertex->scattering, was_aimed = has(vertex->path.state, PATH_AIMED);
    const SobolPoint spread = paths_random(&vertex->path, vertex->step, RANDOM_BSDF);
    const BsdfRandom random = {vunit(spread.x), vunit(spread.y), vunit(vertex->choice.x)};
    BsdfSample sample;
    Floats pdf;
    if (job->portal) {
        pdf = sample_with_portal(job, vertex, random, &sample);
    } else {
        bsdf_sample(&vertex->bsdf, turning, &random, &sample);
        pdf = sample.pdf;
    }
    const Floats3 direction = v3_select(
        turning,
        fold_outwards(&vertex->surface,
                      v3_normalize(v3_transform_transposed(&vertex->shading_from_world, sample.direction))),
        vertex->ray.direction);

    PathLanes *path = &vertex->path;
    const Mask spreads = (sample.pdf > 0) & ~vertex->walking;
    const Mask blurs =
        turning & ~has(path->state, PATH_BLURRED) &
        (((sample.pdf > 0) & (sample.pdf < SHARP_DENSITY)) | (vertex->surface.kind == MATERIAL_subsurface));
    path->throughput = v3_select(turning, v3_mul(path->throughput, sample.weight), path->throughput);
    path->pdf = vselect(turning, vkeep(spreads, pdf * job->bsdf_favor), path->pdf);
    path->lit_point = v3_select(turning, vertex->lighting.point, path->lit_point);
    path->lit_normal = v3_select(turning, vertex->lighting.normal, path->lit_normal);
    path->distant_share = vselect(turning, vertex->distant_share, path->distant_share);
    path->state &= ~(turning & (PATH_FROM_CAMERA | PATH_UNSEEING | PATH_AIMED));
    path->state |=
        (spreads & PATH_DIFFUSED) | (blurs & PATH_BLURRED) | (spreads & (pdf > 2 * sample.pdf) & PATH_AIMED);
    path->state += turning & ~vertex->walking & 1;
    Mask alive = (vertex->passing | (turning & sides_agree(vertex, direction, sample.direction))) &
                 (v3_largest(path->throughput) > 0);
    if (job->guided)
        guides_add_blurred_mirror(batch, alive & blurs, path, &vertex->surface);
    if (job->guides_only)
        alive &= ~has(path->state, PATH_BLURRED);
    change_medium(job->snapshot, batch,
                  alive & vertex->enclosing & (vertex->passing | (sample.direction.z < 0)), vertex, path);

    if (job->gathers) // narrow lobes go on as mirrors do
        note_gathering(job, batch,
                       alive & spreads & (sample.pdf < 1) & (sample.direction.z > 0) &
                           ~has(path->state, PATH_CAUGHT),
                       vertex);

    const Mask caught = alive & turning & has(path->state, PATH_CAUGHT);
    if (vany(caught)) {
        Floats3 radiance;
        light_set_escape(&job->snapshot->lights, &direction, path->pdf, path->distant_share, &radiance);
        add_unshadowed(batch, caught, path->sample, v3_mul(path->throughput, radiance));
    }
    if (job->render->roulette && !job->gathers && vertex->step >= FIRST_ROULETTE_BOUNCE)
        alive &= play_roulette(job->snapshot, alive & may_be_ended(vertex, was_aimed), path,
                               vunit(vertex->choice.y));
    if (batch->sightings)
        note_sightings(batch, alive & spreads, vertex, direction);

    RayLanes ray = surface_leave(&vertex->surface, &vertex->hit, direction, turning);
    ray.time = vertex->ray.time;
    ray.ignore = vselect_int(turning, spreads & HIDDEN_FROM_SHADOWS, vertex->ray.ignore);
    paths_append(batch, vbits(alive), &ray, path);
}

static void shade(const FrameJob *job, Batch *batch, Mask active, Vertex *vertex) {
    const Snapshot *snapshot = job->snapshot;
    const Surface *surface = &vertex->surface;
    absorb(snapshot, active, vertex);
    decide_passing(job, batch, active, vertex);
    gather_emission(job, batch, active, vertex);
    pass_unbent(active, vertex);

    const Mask stopped = active & ~vertex->passing & ~has(vertex->path.state, PATH_CAUGHT);
    const Mask catching =
        stopped & (surface->kind == MATERIAL_shadow_catcher) & has(vertex->path.state, PATH_FROM_CAMERA);
    if (vec3_largest(snapshot->lights.ambient) > 0)
        gather_ambient(snapshot, batch, stopped & ~catching, vertex);
    if (job->guided)
        guides_add_surface(batch, stopped & ~catching, &vertex->path, surface, vertex->in_medium);
    if (vany(catching))
        catch_shadows(job, batch, catching, vertex);
    vertex->scattering = (job->guides_only ? stopped & (surface->kind != MATERIAL_diffuse) : stopped) &
                         (((vertex->path.state & PATH_BOUNCES) < job->render->max_bounces) | vertex->walking);
    if (!vany(vertex->scattering | vertex->passing))
        return;

    vertex->lighting.point = v3_add_scaled(surface->point, surface->normal, surface->clearance);
    vertex->lighting.normal = v3_keep(~vertex->all_round, surface->shading_normal);
    vertex->lighting.time = vertex->ray.time;
    vertex->distant_share = vsplat(0);
    if (job->portal)
        vertex->portal_chance = vkeep(
            is_matte(vertex), portal_chance(job->portal, vertex->lighting.point, surface->shading_normal));
    if (job->guides_only) // it needs just this share, to weigh glare as the full paths did
        vertex->distant_share = light_set_distant_share(&vertex->lighting);
    else if (snapshot->lights.any_sampled && vany(vertex->scattering & ~vertex->walking))
        sample_light(job, batch, vertex->scattering & ~vertex->walking, vertex);
    carry_on(job, batch, vertex);
}

void LANES_NAME(path_follow)(const FrameJob *job, Batch *batch) {
    const Snapshot *snapshot = job->snapshot;
    Vertex vertex;
    vertex.lighting = (LightQuery){.world = &snapshot->world, .set = &snapshot->lights};
    if (job->guided)
        memset(&batch->guides, 0, offsetof(Guides, across));
    if (job->gathers)
        memset(batch->gathering.instance, 0xff, sizeof batch->gathering.instance);
    for (vertex.step = 0; batch->rays.count && vertex.step <= job->render->max_bounces + MOST_FREE_STEPS;
         vertex.step++) {
        batch->rays_traced += batch->rays.count;
        trace_closest(batch->tracer, &snapshot->world, &batch->rays, &batch->hits);
        if (snapshot->traits & TRAIT_TURBID)
            paths_cross_media(job, batch, vertex.step);
        paths_finish_escaped(job, batch);
        const size_t count = batch->rays.count;
        batch->rays.count = 0;
        for (size_t first = 0; first < count; first += LANES) {
            surface_look_ahead(snapshot, &batch->hits, first, count);
            arrive(job, batch, first, vfirst(count - first), &vertex);
            shade(job, batch, vfirst(count - first), &vertex);
        }
        if (batch->shadow_rays.count)
            shadows_resolve(job, batch, &batch->hits);
        if (batch->sightings)
            portal_settle_sightings(batch);
    }
}

void LANES_NAME(path_trace)(const FrameJob *job, Batch *batch) {
    paths_begin(job, batch);
    LANES_NAME(path_follow)(job, batch);
}
