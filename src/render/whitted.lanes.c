// The ray tree (Whitted, "An Improved Illumination Model for Shaded Display", 1980). A hit gets an ambient
// term and a shadow ray to each light, and branches into a reflected and a refracted ray. Each sample walks
// its own tree depth first, one ray for each step of the batch.
#include "render/shadows_lanes.h"

enum { MOST_WAITING = 64, MOST_RAYS = 4096 }; // in one sample's tree
static const float FAINTEST_BRANCH = 1.0F / 1024;

typedef struct Branch {
    Float3 origin, direction, weight;
    int32_t from_instance, from_primitive, medium, state;
    float travelled;
} Branch;

typedef struct RayTree {
    Hits hits; // shadow rays overwrite the batch's
    float time[BATCH_ROOM];
    int32_t seed[BATCH_ROOM], reversed_index[BATCH_ROOM], waiting[BATCH_ROOM];
    Branch branches[MOST_WAITING][BATCH_SIZE];
} RayTree;

// A vector of rays where they meet a surface.
typedef struct Node {
    int step;
    Mask active;
    RayLanes ray;
    PathLanes path;
    HitLanes hit;
    Surface surface;
    Matrices shading_from_world;
    Bsdf bsdf;
    Mask classic;
    Floats opacity;
    Floats3 weight; // of what the surface itself returns
} Node;

static void arrive(const FrameJob *job, const Batch *batch, size_t first, Node *node) {
    const Surface *surface = &node->surface;
    PathLanes *path = &node->path;
    node->active = vfirst(batch->rays.count - first);
    node->ray = rays_load(&batch->rays, first);
    node->hit = hits_load(&batch->tree->hits, first, node->active);
    *path = paths_load(&batch->paths, first);
    path->travelled += node->hit.distance;
    surface_find(job->snapshot,
                 &(SurfaceQuery){&node->ray, &node->hit, node->active,
                                 job->beam_width + job->beam_spread * path->travelled,
                                 paths_random(path, node->step, RANDOM_MIXTURE).x},
                 &node->surface);
    surface_bsdf(job->snapshot, surface, node->ray.direction, &node->shading_from_world, &node->bsdf);
    node->bsdf.type = vselect_int((surface->kind == MATERIAL_subsurface) | (surface->kind == MATERIAL_hair),
                                  vsplat_int(MATERIAL_diffuse), surface->kind);
    node->classic = (surface->kind == MATERIAL_phong) | (surface->kind == MATERIAL_blinn_phong);

    const Mask within = node->active & (path->medium != NO_MEDIUM);
    const Records media = VRECORDS(job->snapshot->materials.list.items, path->medium & within);
    path->throughput = v3_mul(
        path->throughput, v3_exp(v3_keep(within, v3_scale(vread(&media, offsetof(Material, absorption)).xyz,
                                                          -node->hit.distance))));
    const Mask absent = surface->from_inside &
                        (((surface->traits & TRAIT_LAMP) != 0) |
                         (((surface->traits & TRAIT_CULLED) != 0) & ((path->state & PATH_FROM_CAMERA) != 0)));
    node->opacity = vkeep(~absent, surface_opacity(surface));
    node->weight = v3_scale(path->throughput,
                            node->opacity * vread(&surface->materials, offsetof(Material, reflection)).xyz.y);
    node->weight = v3_keep(((surface->traits & TRAIT_LAMP) == 0) &
                               ((path->state & PATH_BOUNCES) < job->render->max_bounces),
                           node->weight);
}

// The textbook's terms, on the scale on which white paint returns irradiance over pi.
static Floats3 classic_value(const Node *node, Floats3 to_light) {
    const Floats4 specular = vread(&node->surface.materials, offsetof(Material, specular));
    const Floats3 to_viewer = node->bsdf.to_viewer;
    const Floats cosine =
        vselect(node->surface.kind == MATERIAL_phong, v3_dot(bsdf_mirror(to_viewer), to_light),
                v3_normalize(v3_add(to_viewer, to_light)).z);
    return v3_keep(to_light.z > 0, v3_scale(v3_add_scaled(v3_scale(node->surface.color, to_light.z),
                                                          specular.xyz, vpow(cosine, specular.w)),
                                            vsplat(1 / PI_F)));
}

// With no light given, it picks one of the things that glow.
static void sample_light(const FrameJob *job, Batch *batch, Node *node, const Light *light, int pass) {
    const Snapshot *snapshot = job->snapshot;
    const Surface *surface = &node->surface;
    PathLanes reseeded = node->path;
    reseeded.seed = (Ints)vhash((Uints)reseeded.seed + (uint32_t)pass);
    const SobolPoint random = paths_random(&reseeded, node->step, RANDOM_LIGHT);
    Mask lanes = node->active & (v3_largest(node->weight) > 0);
    Site sites[LANES];
    LightQuery query = {.world = &snapshot->world,
                        .set = &snapshot->lights,
                        .active = lanes,
                        .point = v3_add_scaled(surface->point, surface->normal, surface->clearance),
                        .normal = surface->shading_normal,
                        .time = node->ray.time,
                        .sites = sites};
    LightSample sample;
    if (light) {
        query.lights = VRECORDS(light, vsplat_int(0));
        light_types[light->kind]->sample(&query, vunit(random.x), vunit(random.y), &sample);
    } else {
        light_set_sample(&query, lanes, random.x, random.y, &sample);
        lanes &= ((Ints)vread(&query.lights, offsetof(Light, strength)).w & UINT16_MAX) >= LIGHT_triangle;
        shadows_look_up_emission(snapshot, lanes, sites, vhash(random.x), &sample);
    }
    const Floats3 local = v3_transform(&node->shading_from_world, sample.direction);
    lanes &= (v3_largest(sample.weight) > 0) & (local.z > 0) &
             (surface->loose | (v3_dot(sample.direction, surface->normal) > 0));
    BsdfValue bsdf;
    bsdf_evaluate(&node->bsdf, lanes & ~node->classic, &local, &bsdf);
    const Floats3 value = v3_select(node->classic, classic_value(node, local), bsdf.value);
    RayLanes ray = shadows_aim(surface, &node->hit, &sample, node->ray.time);
    FOR_BITS (lane, vbits(lanes))
        batch->shadow_insides[node->path.sample[lane]].count = 0;
    shadows_queue(batch, vbits(lanes & (v3_largest(value) > 0)), &ray,
                  v3_mul(v3_mul(node->weight, value), sample.weight), node->path.sample, random.y);
}

typedef struct Terms {
    Floats3 ambient, mirrored, refracted;
    Floats inner_cosine; // of the refracted ray; 0 if all is reflected
} Terms;

// Other materials are fitted to the model: a rough one mirrors less, and takes the rest from the ambient
// light.
static Terms terms_of(const Node *node) {
    const Surface *surface = &node->surface;
    const Floats3 mixture = vread(&surface->materials, offsetof(Material, metallic)).xyz,
                  white = v3_all(vsplat(1));
    const Mask clear = (surface->kind == MATERIAL_glass) | (surface->kind == MATERIAL_water),
               glossy = clear | (surface->kind == MATERIAL_pbr);
    const Floats metal = vselect(surface->kind == MATERIAL_metal, vsplat(1), mixture.x),
                 through = vselect(clear, vsplat(1), mixture.y);
    const Floats smooth = (1 - surface->roughness) * (1 - surface->roughness), sharp = smooth * smooth;
    Terms terms;
    const Floats fresnel = vkeep(
                     glossy, fresnel_dielectric(node->bsdf.to_viewer.z, node->bsdf.eta, &terms.inner_cosine)),
                 under = (1 - metal) * (1 - fresnel);
    const Floats3 bare =
        v3_scale(v3_lerp(surface->color, white, fresnel_schlick_share(node->bsdf.to_viewer.z)), metal);
    const Floats3 gloss = v3_add_scaled(bare, white, (1 - metal) * fresnel);
    const Floats reflection = vread(&surface->materials, offsetof(Material, reflection)).xyz.x;
    terms.mirrored = v3_select(node->classic, v3_all(reflection + vkeep(terms.inner_cosine == 0, through)),
                               v3_scale(gloss, vselect(clear, vsplat(1), sharp)));
    terms.refracted = v3_select(node->classic, v3_all(vkeep(terms.inner_cosine > 0, through)),
                                v3_scale(surface->color, under * through));
    terms.ambient = v3_select(
        node->classic, vread(&surface->materials, offsetof(Material, ambient)).xyz,
        v3_keep(~clear, v3_add_scaled(v3_scale(gloss, 1 - sharp), surface->color, under * (1 - through))));
    return terms;
}

static void branch(RayTree *tree, const Node *node, Floats3 direction, Floats3 weight, Ints medium,
                   bool turns) {
    const Mask lanes = node->active & (v3_largest(weight) > FAINTEST_BRANCH);
    const RayLanes ray = surface_leave(&node->surface, &node->hit, direction, vsplat_int(0));
    FOR_BITS (lane, vbits(lanes)) {
        const int32_t sample = node->path.sample[lane], state = node->path.state[lane];
        if (tree->waiting[sample] < MOST_WAITING)
            tree->branches[tree->waiting[sample]++][sample] =
                (Branch){v3_lane(ray.origin, lane),
                         v3_lane(direction, lane),
                         v3_lane(weight, lane),
                         ray.from_instance[lane],
                         ray.from_primitive[lane],
                         medium[lane],
                         turns ? (state & ~PATH_FROM_CAMERA) + 1 : state,
                         node->path.travelled[lane]};
    }
}

static void shade(Batch *batch, const Node *node, Vec3 ambient) {
    const Surface *surface = &node->surface;
    const Terms terms = terms_of(node);
    const Floats3 emitted = v3_mul(v3_scale(node->path.throughput, node->opacity), surface->emission);
    paths_add_light(
        batch, vbits(node->active), node->path.sample,
        v3_add(emitted, v3_mul(v3_mul(node->weight, terms.ambient), v3_splat(vec3_to_float(ambient)))));

    const Floats3 to_viewer = v3_negate(node->ray.direction);
    const Mask thin = (surface->traits & TRAIT_THIN) != 0, lamp = (surface->traits & TRAIT_LAMP) != 0;
    const Floats eta = vselect(thin, vsplat(1), node->bsdf.eta);
    const Floats3 refracted =
        v3_select(thin, node->ray.direction,
                  v3_normalize(bsdf_refract(to_viewer, surface->shading_normal, eta, terms.inner_cosine)));
    const Ints beyond = vselect_int(surface->from_inside | thin, vsplat_int(NO_MEDIUM), surface->material);
    branch(batch->tree, node, node->ray.direction,
           v3_scale(node->path.throughput, 1 - vkeep(~lamp, node->opacity)), node->path.medium, false);
    branch(batch->tree, node, refracted, v3_scale(v3_mul(node->weight, terms.refracted), 1 / (eta * eta)),
           beyond, true);
    branch(batch->tree, node, bsdf_reflect(to_viewer, surface->shading_normal),
           v3_mul(node->weight, terms.mirrored), node->path.medium, true);
}

// Makes the batch's rays from the branch that each sample put aside last.
static void take_branches(Batch *batch) {
    RayTree *tree = batch->tree;
    Rays *rays = &batch->rays;
    Paths *paths = &batch->paths;
    rays->count = 0;
    for (size_t sample = 0; sample < batch->count; sample++) {
        if (!tree->waiting[sample])
            continue;
        const Branch *next = &tree->branches[--tree->waiting[sample]][sample];
        const size_t i = rays->count++;
        column_set(&rays->origin, i, next->origin);
        column_set(&rays->direction, i, next->direction);
        rays->reach[i] = RAY_ENDLESS;
        rays->time[i] = tree->time[sample];
        rays->ignore[i] = next->state & PATH_FROM_CAMERA ? HIDDEN_FROM_CAMERA : 0;
        rays->from_instance[i] = next->from_instance;
        rays->from_primitive[i] = next->from_primitive;
        column_set(&paths->throughput, i, next->weight);
        paths->pdf[i] = 0;
        paths->sample[i] = (int32_t)sample;
        paths->seed[i] = tree->seed[sample];
        paths->reversed_index[i] = tree->reversed_index[sample];
        paths->medium[i] = next->medium;
        paths->state[i] = next->state;
        paths->travelled[i] = next->travelled;
    }
}

static bool is_even_environment(const Light *light) {
    return light->kind == LIGHT_environment && !light->data;
}

static void light_all(const FrameJob *job, Batch *batch, Node *node, const Light *light, int pass) {
    for (size_t first = 0; first < batch->rays.count; first += LANES) {
        arrive(job, batch, first, node);
        sample_light(job, batch, node, light, pass);
    }
    shadows_resolve(job, batch, &batch->hits);
}

void LANES_NAME(whitted_trace)(const FrameJob *job, Batch *batch) {
    const LightSet *set = &job->snapshot->lights;
    RayTree *tree = batch->tree = batch->tree ? batch->tree : memory_aligned_zeroed(1, sizeof *tree);
    paths_begin(job, batch);
    memcpy(tree->time, batch->rays.time, sizeof tree->time);
    memcpy(tree->seed, batch->paths.seed, sizeof tree->seed);
    memcpy(tree->reversed_index, batch->paths.reversed_index, sizeof tree->reversed_index);
    memset(tree->waiting, 0, sizeof tree->waiting);

    Vec3 ambient = set->ambient;
    size_t own_lights = 0; // the emitters follow the scene's own lights
    for (; own_lights < set->lights.count && set->lights.items[own_lights].kind < LIGHT_triangle;
         own_lights++)
        if (is_even_environment(&set->lights.items[own_lights]))
            ambient = vec3_add(ambient, vec3_from_float(set->lights.items[own_lights].strength));

    Node node;
    for (node.step = 0; node.step < MOST_RAYS && batch->rays.count; node.step++) {
        batch->rays_traced += batch->rays.count;
        trace_closest(batch->tracer, &job->snapshot->world, &batch->rays, &batch->hits);
        paths_finish_escaped(job, batch);
        tree->hits = batch->hits;
        for (size_t i = 0; i < own_lights; i++)
            if (!is_even_environment(&set->lights.items[i]))
                light_all(job, batch, &node, &set->lights.items[i], (int)i);
        if (own_lights < set->lights.count && set->any_sampled)
            light_all(job, batch, &node, NULL, -1);
        for (size_t first = 0; first < batch->rays.count; first += LANES) {
            arrive(job, batch, first, &node);
            shade(batch, &node, ambient);
        }
        take_branches(batch);
    }
}
