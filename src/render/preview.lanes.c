// First hits, lit from over the viewer's shoulder with no shadows, and optionally their edges.
#include "render/paths_lanes.h"
#include "render/site.h"
#include "render/surface_lanes.h"

enum { MOST_PASSES = 64, LINES_ACROSS_UV = 16 };

// In the world, from the hit to the nearest edge of its triangle.
static double distance_to_edge(const Instance *instance, const Site *site) {
    const Affine place = affine_from_float(&instance->world_from_local);
    const double weights[3] = {1 - site->u - site->v, site->u, site->v};
    Float3 corners[3];
    Vec3 edges[3]; // each opposite its corner
    part_triangle(instance->part, (size_t)site->primitive, corners);
    for (int i = 0; i < 3; i++)
        edges[i] = affine_vector(
            &place, vec3_sub(vec3_from_float(corners[(i + 1) % 3]), vec3_from_float(corners[(i + 2) % 3])));
    double nearest = INFINITY;
    for (int i = 0; i < 3; i++)
        nearest = scalar_min(nearest, weights[i] / vec3_length(edges[i]));
    return nearest * vec3_length(vec3_cross(edges[0], edges[1]));
}

// An exact surface has no edges, so it shows a grid of its UVs. In footprints.
static double distance_to_grid(const Snapshot *snapshot, Site site, const Surface *surface, unsigned lane,
                               double footprint) {
    Affine place = affine_from_float(&snapshot->world.instances.items[site.instance].world_from_local),
           inverse = affine_identity();
    affine_invert(&place, &inverse);
    const Vec3 normal = vec3_from_float(v3_lane(surface->normal, lane));
    site.point = vec3_to_float(affine_point(&inverse, vec3_from_float(v3_lane(surface->point, lane))));
    site.normal = vec3_to_float(
        (Vec3){vec3_dot(place.x, normal), vec3_dot(place.y, normal), vec3_dot(place.z, normal)});
    const TexturePoint point =
        site_describe(snapshot, &site, v3_lane(surface->point, lane), footprint, TRAIT_READS_UV, &place);
    const double lines =
        snapshot->appearances.items[site.instance].kind == GEOMETRY_PLANE ? 1 : LINES_ACROSS_UV;
    const double u = point.uv.x * lines, v = point.uv.y * lines;
    return scalar_min(fabs(u - round(u)) / vec3_length(point.u_gradient),
                      fabs(v - round(v)) / vec3_length(point.v_gradient)) /
           (lines * point.footprint);
}

static Floats wire_shade(const Snapshot *snapshot, const SurfaceQuery *query, const Surface *surface,
                         Mask lanes) {
    const HitLanes *hit = query->hit;
    const Floats width =
        query->footprint / vsqrt(vmax(-v3_dot(query->ray->direction, surface->normal), vsplat(0.01F)));
    Floats pixels = {0};
    FOR_BITS (lane, vbits(lanes)) {
        const Instance *instance = &snapshot->world.instances.items[hit->instance[lane]];
        Site site = {hit->instance[lane], hit->primitive[lane], hit->u[lane], hit->v[lane]};
        if (snapshot->appearances.items[site.instance].kind == GEOMETRY_SOLID)
            site.u = hit->customs[(size_t)hit->u[lane]].uv.x,
            site.v = hit->customs[(size_t)hit->u[lane]].uv.y;
        const double distance = instance->part->kind == PART_TRIANGLES
                                    ? distance_to_edge(instance, &site) / width[lane]
                                    : distance_to_grid(snapshot, site, surface, lane, width[lane]);
        pixels[lane] = distance < 1 ? (float)distance : 1;
    }
    return 0.1F + 0.9F * pixels;
}

static void shade(const FrameJob *job, Batch *batch, size_t first, Mask active) {
    const CameraView *camera = &job->snapshot->camera;
    const RayLanes ray = rays_load(&batch->rays, first);
    const HitLanes hit = hits_load(&batch->hits, first, active);
    PathLanes path = paths_load(&batch->paths, first);
    path.travelled += hit.distance;
    // A line is a pixel wide, however many samples share the pixel.
    const Floats footprint = (job->beam_width + job->beam_spread * path.travelled) /
                             (job->render->wireframe ? job->beam_share : 1);
    const SurfaceQuery query = {&ray, &hit, active, footprint,
                                vhash((Uints)path.seed + (Uints)path.reversed_index)};
    Surface surface;
    surface_find(job->snapshot, &query, &surface);

    const Floats3 to_light = v3_normalize(
        v3_sub(v3_sub(v3_splat(camera->unit_up), v3_scale(v3_splat(camera->unit_right), vsplat(0.6F))),
               ray.direction));
    const Floats brightness = 0.15F - 0.2F * v3_dot(ray.direction, surface.shading_normal) +
                              0.6F * vmax(v3_dot(to_light, surface.shading_normal), vsplat(0));
    const Mask lamp = (surface.traits & TRAIT_LAMP) != 0, volume = surface.kind == MATERIAL_volume;
    const Mask unseen =
        (surface.kind == MATERIAL_shadow_catcher) |
        (surface.from_inside & (lamp | ((surface.traits & (TRAIT_CULLED | TRAIT_ENCLOSES)) != 0)));
    // Whatever has an inside is drawn as a veil.
    Floats opacity = vselect(volume, vsplat(1), surface_opacity(&surface)) *
                     vselect((surface.traits & (TRAIT_ENCLOSES | TRAIT_THIN)) != 0, vsplat(0.4F), vsplat(1));
    opacity = vkeep(~unseen, vselect(surface.kind == MATERIAL_subsurface, vsplat(1), opacity));
    FOR_BITS (lane, vbits(active & volume))
        if (job->snapshot->appearances.items[hit.instance[lane]].geometry->gas) // it veils by itself
            opacity[lane] = 0;
    // Clear things take the hue of what they absorb, whatever its strength.
    const Floats3 absorption = vread(&surface.materials, offsetof(Material, absorption)).xyz;
    const Mask tinted =
        ((surface.kind == MATERIAL_water) | (surface.kind == MATERIAL_glass)) & (v3_largest(absorption) > 0);
    const Floats3 color = v3_select(
        tinted,
        v3_mul(surface.color, v3_add_scaled(v3_all(vsplat(1)), absorption, -0.85F / v3_largest(absorption))),
        surface.color);
    Floats3 light = v3_add_scaled(surface.emission, v3_select(volume, v3_all(vsplat(0.8F)), color),
                                  vkeep(~lamp, brightness));
    if (job->render->wireframe)
        light = v3_scale(light, wire_shade(job->snapshot, &query, &surface, active));
    paths_add_light(batch, vbits(active), path.sample, v3_scale(light, path.throughput.x * opacity));

    path.throughput = v3_scale(path.throughput, 1 - vkeep(~lamp, opacity));
    RayLanes onward = surface_leave(&surface, &hit, ray.direction, vsplat_int(0));
    onward.time = ray.time;
    onward.ignore = ray.ignore;
    paths_append(batch, vbits(active & (path.throughput.x > 0.01F)), &onward, &path);
}

void LANES_NAME(preview_trace)(const FrameJob *job, Batch *batch) {
    paths_begin(job, batch);
    for (size_t first = 0; first < batch->count; first += LANES)
        vstore_int(batch->paths.medium + first, vsplat_int(NO_MEDIUM));
    for (int pass = 0; pass < MOST_PASSES && batch->rays.count; pass++) {
        batch->rays_traced += batch->rays.count;
        trace_closest(batch->tracer, &job->snapshot->world, &batch->rays, &batch->hits);
        if (job->snapshot->traits & TRAIT_TURBID)
            paths_veil_smoke(job, batch);
        paths_finish_escaped(job, batch);
        const size_t count = batch->rays.count;
        batch->rays.count = 0;
        for (size_t first = 0; first < count; first += LANES)
            shade(job, batch, first, vfirst(count - first));
    }
}
