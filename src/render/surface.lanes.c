// Points are rebuilt from the primitive, not from the ray, so their error does not grow with distance.
#include "accel/curves.h"
#include "accel/pose_lanes.h"
#include "render/site.h"
#include "render/surface_lanes.h"

// In the instance's space. The normals point outwards and have any length.
typedef struct LocalSurface {
    Floats3 point, normal, shading_normal;
    Floats3 bulge;       // from a flat face to the smooth surface that its normals describe
    Floats extent;       // of the primitive, which the error of a later test on it grows with
    Floats world_extent; // the same for a triangle that was copied into the world's tree
    Floats precision;    // of a solid
    Floats3 tangent;     // of a curve
    Floats3 tint;        // multiplies both colour and emission
    Floats variance;     // of the slopes that are too fine to see
    Mask smooth, curve, fine;
} LocalSurface;

// Reads one vertex attribute for each corner. `vread` takes four words, one more than the last vertex has.
LANES_INLINE void read_corners(float padded[3][LANES][4], Floats3 corners[3]) {
#pragma GCC unroll 3
    for (int corner = 0; corner < 3; corner++) {
        Records records;
        FOR_LANES (lane)
            records.at[lane] = padded[corner][lane];
        corners[corner] = vread(&records, 0).xyz;
    }
}

// What a vector of hits lies on.
typedef struct Found {
    const Snapshot *snapshot;
    const HitLanes *hit;
    Records instances, appearances;
    Floats time;
} Found;

LANES_INLINE const Part *part_of(const Found *found, unsigned lane) {
    return ((const Instance *)found->instances.at[lane])->part;
}

// Fetches the corners' values, of which a mesh that deforms has several sets.
LANES_INLINE void fetch_corners(const Found *found, unsigned lane, const Float3 *values,
                                const uint32_t *corners, float padded[3][LANES][4]) {
    if (found->snapshot->world.blends && part_of(found, lane)->step_count) {
        const Part *part = part_of(found, lane);
        const Phase phase = phase_of(found->time[lane], part->step_count);
        for (int corner = 0; corner < 3; corner++) {
            const Float3 value = part_vector_at(part, values, corners[corner], phase);
            memcpy(padded[corner][lane], &value, sizeof value);
        }
        return;
    }
#pragma GCC unroll 3
    for (int corner = 0; corner < 3; corner++)
        memcpy(padded[corner][lane], &values[corners[corner]], sizeof(Float3));
}

static void on_triangles(const Found *found, const Poses *poses, Mask active, LocalSurface *local,
                         Surface *surface) {
    const HitLanes *hit = found->hit;
    float positions[3][LANES][4] = {0}, normals[3][LANES][4];
    unsigned smooth = 0;
    FOR_BITS (lane, vbits(active)) {
        const Geometry *geometry = ((const Appearance *)found->appearances.at[lane])->geometry;
        const Mesh *mesh = &geometry->mesh;
        const uint32_t *corners = mesh->triangles[hit->primitive[lane]].corners;
        fetch_corners(found, lane, mesh->positions, corners, positions);
        if (geometry->fine.shade)
            local->fine[lane] = -1;
        if (mesh->colors)
            v3_set_lane(
                &surface->color, lane,
                vec3_to_float(site_mesh_color(mesh, hit->primitive[lane], hit->u[lane], hit->v[lane])));
        if (!mesh->normals)
            continue;
        if (!smooth)
            memset(normals, 0, sizeof normals);
        smooth |= 1U << lane;
        fetch_corners(found, lane, mesh->normals, corners, normals);
    }

    Floats3 p[3];
    read_corners(positions, p);
    Floats3 edge1 = v3_sub(p[1], p[0]), edge2 = v3_sub(p[2], p[0]);
    local->point = v3_add(p[0], v3_add_scaled(v3_scale(edge1, hit->u), edge2, hit->v));
    local->normal = v3_cross(edge1, edge2);
    local->extent = vmax(v3_largest(v3_abs(edge1)), v3_largest(v3_abs(edge2)));
    local->world_extent = vmax(v3_largest(v3_abs(v3_transform(&poses->world_from_local, edge1))),
                               v3_largest(v3_abs(v3_transform(&poses->world_from_local, edge2))));
    if (smooth) {
        Floats3 n[3];
        read_corners(normals, n);
        const Floats weights[3] = {1 - hit->u - hit->v, hit->u, hit->v};
#pragma GCC unroll 3
        for (int corner = 0; corner < 3; corner++) {
            const Floats3 share = v3_scale(n[corner], weights[corner]);
            local->shading_normal = v3_add(local->shading_normal, share);
            local->bulge =
                v3_add_scaled(local->bulge, share, v3_dot(v3_sub(p[corner], local->point), n[corner]));
        }
        local->smooth = v3_dot(local->shading_normal, local->shading_normal) > 1e-12F;
    }
}

static void shade_finely(const Found *found, const SurfaceQuery *query, const Poses *poses,
                         LocalSurface *local) {
    const Floats3 direction = v3_transform(&poses->local_from_world, query->ray->direction);
    FOR_BITS (lane, vbits(local->fine & query->active & (v3_largest(v3_abs(local->normal)) > 0))) {
        const Geometry *geometry = ((const Appearance *)found->appearances.at[lane])->geometry;
        const uint32_t *corners = geometry->mesh.triangles[found->hit->primitive[lane]].corners;
        const Float2 a = geometry->mesh.uvs[corners[0]], b = geometry->mesh.uvs[corners[1]],
                     c = geometry->mesh.uvs[corners[2]];
        const double u = found->hit->u[lane], v = found->hit->v[lane];
        const Vec3 way = vec3_from_float(v3_lane(direction, lane));
        const FineNormal fine = geometry->fine.shade(
            geometry->fine.data,
            &(FineQuery){{a.x * (1 - u - v) + b.x * u + c.x * v, a.y * (1 - u - v) + b.y * u + c.y * v},
                         vec3_from_float(v3_lane(local->normal, lane)),
                         vec3_normalize(way),
                         query->footprint[lane] * vec3_length(way),
                         found->snapshot->time + found->time[lane] * found->snapshot->exposure});
        v3_set_lane(&local->shading_normal, lane, vec3_to_float(fine.normal));
        local->variance[lane] = (float)fine.variance;
        local->smooth[lane] = -1;
    }
}

static Vec3 segment_axis(const Segment *segment) {
    return vec3_normalize(vec3_sub(segment->ends[1], segment->ends[0]));
}

// Finds the ball that touches the hit. The tangent turns smoothly through gentle joints, and the shading
// normal with it.
static void on_segment(const Part *part, size_t primitive, Phase phase, double along, Vec3 rough_point,
                       unsigned lane, LocalSurface *local, Floats4 *ball) {
    const double sharp_cosine = 0.6;
    const Segment segment = curves_segment(part, primitive, phase);
    const Vec3 center = vec3_lerp(segment.ends[0], segment.ends[1], along), axis = segment_axis(&segment);
    v3_set_lane(&ball->xyz, lane, vec3_to_float(center));
    ball->w[lane] = (float)scalar_lerp(segment.radii[0], segment.radii[1], along);
    local->curve[lane] = -1;
    Vec3 tangent = axis;
    const size_t side = along > 0.5;
    if (curves_joined(part, primitive + side)) {
        const Segment neighbour = curves_segment(part, side ? primitive + 1 : primitive - 1, phase);
        const Vec3 other = segment_axis(&neighbour), outward = vec3_normalize(vec3_sub(rough_point, center));
        if (vec3_dot(axis, other) > sharp_cosine) {
            tangent = vec3_normalize(vec3_lerp(axis, other, fabs(along - 0.5)));
            const double taper =
                (segment.radii[0] - segment.radii[1]) / vec3_distance(segment.ends[0], segment.ends[1]);
            v3_set_lane(&local->shading_normal, lane,
                        vec3_to_float(vec3_add_scaled(
                            outward, tangent, scalar_clamp(taper, -1, 1) - vec3_dot(outward, tangent))));
            local->smooth[lane] = -1;
        }
    }
    v3_set_lane(&local->tangent, lane, vec3_to_float(tangent));
}

static void on_balls(const Found *found, Floats3 rough_point, Mask active, LocalSurface *local) {
    Floats4 ball = {0};
    FOR_BITS (lane, vbits(active)) {
        const Part *part = part_of(found, lane);
        const size_t primitive = (size_t)found->hit->primitive[lane];
        const Phase phase = part->step_count ? phase_of(found->time[lane], part->step_count) : (Phase){0, 0};
        if (part->kind == PART_CURVES) {
            on_segment(part, primitive, phase, found->hit->u[lane],
                       vec3_from_float(v3_lane(rough_point, lane)), lane, local, &ball);
            continue;
        }
        ball.w[lane] = part_radius_at(part, primitive, phase);
        if (part->positions)
            v3_set_lane(&ball.xyz, lane, part_position_at(part, primitive, phase));
    }
    const Floats3 center = ball.xyz;
    const Floats radius = ball.w;
    Floats3 outward = v3_sub(rough_point, center);
    // From very far away, rounding can put the point on the centre itself.
    outward =
        v3_select(v3_largest(v3_abs(outward)) > 0, v3_normalize_any(outward), v3_splat((Float3){0, 1, 0}));
    local->point = v3_select(active, v3_add_scaled(center, outward, radius), local->point);
    local->normal = v3_select(active, outward, local->normal);
    local->extent = vselect(active, radius, local->extent);
}

static void on_solids(const Snapshot *snapshot, const Records *appearances, const HitLanes *hit, Mask active,
                      LocalSurface *local, Surface *surface) {
    FOR_BITS (lane, vbits(active)) {
        const Appearance *appearance = appearances->at[lane];
        const CustomHit *found = &hit->customs[(size_t)hit->u[lane]];
        v3_set_lane(&local->point, lane, found->point);
        v3_set_lane(&local->normal, lane, found->normal);
        v3_set_lane(&local->shading_normal, lane, found->shading_normal);
        v3_set_lane(&surface->color, lane, found->color);
        local->precision[lane] = (float)appearance->geometry->solid.precision;
        surface->material[lane] = snapshot->piece_materials.items[appearance->first_piece + found->primitive];
    }
    local->extent = vselect(active, v3_largest(v3_abs(local->point)), local->extent);
    local->smooth |= active & (v3_largest(v3_abs(local->shading_normal)) > 0);
}

LANES_INLINE void on_plane(Floats3 rough_point, Mask active, LocalSurface *local) {
    local->point = v3_select(active, (Floats3){rough_point.x, vsplat(0), rough_point.z}, local->point);
    local->normal = v3_select(active, v3_splat((Float3){0, 1, 0}), local->normal);
}

// Tilts a shading normal just enough that it reflects the ray above the true surface
// (Keller et al., "The Iray Light Transport Simulation and Rendering System", 2017).
LANES_INLINE Floats3 keep_reflection_above(Floats3 shading_normal, Floats3 normal, Floats3 direction) {
    Floats3 reflected = v3_add_scaled(direction, shading_normal, -2 * v3_dot(direction, shading_normal));
    Floats shortfall = vmin(vsplat(0.01F), -0.9F * v3_dot(direction, normal)) - v3_dot(reflected, normal);
    Floats3 raised = v3_normalize(v3_add_scaled(reflected, normal, shortfall));
    return v3_select(shortfall > 0, v3_normalize(v3_sub(raised, direction)), shading_normal);
}

// Bounds the rounding along the normal, on the way to the world and back in the next ray's test
// (after Waechter, "Solving Self-Intersection Artifacts in DirectX Raytracing", 2023).
LANES_INLINE Floats clearance(const Poses *poses, const LocalSurface *local, Floats3 normal) {
    const Matrices *m = &poses->world_from_local;
    Matrices sizes = {v3_abs(m->x), v3_abs(m->y), v3_abs(m->z)};
    Floats3 reach = v3_add(v3_abs(local->point), v3_all(0.25F * local->extent + 0x1p21F * local->precision));
    Floats along_normal = v3_dot(v3_abs(normal), v3_add(v3_transform(&sizes, reach), v3_abs(poses->origin)));
    return 0x1p-20F * along_normal + 0x1p-22F * local->world_extent + 1e-30F;
}

// Looks up a lane's textures, which may tilt its shading normal.
static void resolve_lane(const Snapshot *snapshot, const SurfaceQuery *query, unsigned lane,
                         LocalSurface *local, Surface *surface) {
    const HitLanes *hit = query->hit;
    Site site = {hit->instance[lane],
                 hit->primitive[lane],
                 hit->u[lane],
                 hit->v[lane],
                 v3_lane(local->point, lane),
                 v3_lane(local->normal, lane),
                 v3_lane(surface->color, lane)};
    if (snapshot->appearances.items[site.instance].kind == GEOMETRY_SOLID) {
        const Float2 uv = hit->customs[(size_t)hit->u[lane]].uv;
        site.u = uv.x, site.v = uv.y;
    }
    Affine place, inverse;
    TexturePoint point = site_describe(snapshot, &site, v3_lane(surface->point, lane), query->footprint[lane],
                                       (unsigned)surface->traits[lane], &place);
    if (point.footprint > 0 &&
        affine_invert(&place, &inverse)) { // a slanting beam covers more of the surface
        const Vec3 direction =
            vec3_normalize(affine_vector(&inverse, vec3_from_float(v3_lane(query->ray->direction, lane))));
        const double cosine = vec3_dot(direction, point.normal);
        point.stretch = vec3_scale(vec3_normalize(vec3_add_scaled(direction, point.normal, -cosine)),
                                   point.footprint / scalar_max(fabs(cosine), 1e-3));
    }
    Affine turn = affine_identity();
    site_turn_from_rest(snapshot, &site, &turn);
    const Vec3 smooth =
        local->smooth[lane]
            ? site_turn_back(&turn, vec3_normalize(vec3_from_float(v3_lane(local->shading_normal, lane))))
            : point.normal;
    Vec3 tilted = smooth;
    surface->material[lane] = material_at(&snapshot->materials, surface->material[lane], &point,
                                          query->random[lane] * 0x1p-32, &surface->resolved[lane], &tilted);
    surface->materials.at[lane] = &surface->resolved[lane];
    if (tilted.x != smooth.x || tilted.y != smooth.y || tilted.z != smooth.z) {
        v3_set_lane(&local->shading_normal, lane, vec3_to_float(affine_vector(&turn, tilted)));
        local->smooth[lane] = -1;
    }
    if (surface->resolved[lane].kind == MATERIAL_hair)
        v3_set_lane(&surface->tangent, lane,
                    vec3_to_float(affine_vector(&place, vec3_cross(point.normal, point.u_gradient))));
}

static void read_tints(const Found *found, Mask tinted, LocalSurface *local, Surface *surface) {
    local->tint = v3_all(vsplat(1));
    surface->presence = vsplat(1);
    FOR_BITS (lane, vbits(tinted)) {
        const Tint tint =
            site_tint(found->appearances.at[lane], found->hit->primitive[lane], found->hit->u[lane]);
        v3_set_lane(&local->tint, lane, tint.color);
        surface->presence[lane] = tint.opacity;
    }
}

// The surface's colour arrives as the geometry's.
static void read_material(const Snapshot *snapshot, const SurfaceQuery *query, LocalSurface *local,
                          Surface *surface) {
    surface->materials = VRECORDS(snapshot->materials.list.items, surface->material);
    surface->tangent = (Floats3){0};
    Floats4 emission = vread(&surface->materials, offsetof(Material, emission));
    surface->traits = (Ints)((Uints)emission.w >> 16);
    const unsigned varying = vbits(query->active & ((surface->traits & TRAIT_VARIES) != 0));
    if (varying) {
        FOR_BITS (lane, varying)
            resolve_lane(snapshot, query, lane, local, surface);
        emission = vread(&surface->materials, offsetof(Material, emission));
        surface->traits = (Ints)((Uints)emission.w >> 16);
    }
    const Floats4 color = vread(&surface->materials, offsetof(Material, color));
    const Mask tinted = (surface->traits & TRAIT_TINTED) != 0;
    surface->kind = (Ints)emission.w & UINT16_MAX;
    surface->emission = v3_select(tinted, v3_mul(emission.xyz, local->tint), emission.xyz);
    surface->color = v3_select(tinted, v3_mul(color.xyz, v3_mul(surface->color, local->tint)), color.xyz);
    surface->roughness = color.w;
    surface->traits |= (surface->presence < 1) & TRAIT_SEE_THROUGH;
    if (vany(local->fine))
        surface->roughness = vselect(
            local->fine,
            vmin(vsqrt(vsqrt(color.w * color.w * color.w * color.w + local->variance)), vsplat(1)), color.w);
}

// A hair's BSDF accounts for the whole fibre, and nothing that leaves an opaque segment can come back to it.
LANES_INLINE void finish_curves(const Poses *poses, LocalSurface *local, Surface *surface) {
    const Mask hair = local->curve & (surface->kind == MATERIAL_hair);
    const int32_t lets_in = TRAIT_ENCLOSES | TRAIT_SEE_THROUGH | TRAIT_THIN | TRAIT_LAMP | TRAIT_CULLED;
    surface->tangent =
        v3_select(local->curve, v3_transform(&poses->world_from_local, local->tangent), surface->tangent);
    surface->flat |= hair | (local->curve & ((surface->traits & lets_in) == 0));
    local->smooth &= ~(local->curve & (hair | ((surface->traits & TRAIT_LAMP) != 0)));
}

void surface_find(const Snapshot *snapshot, const SurfaceQuery *query, Surface *surface) {
    const RayLanes *ray = query->ray;
    const HitLanes *hit = query->hit;
    const Found found = {snapshot, hit, VRECORDS(snapshot->world.instances.items, hit->instance),
                         VRECORDS(snapshot->appearances.items, hit->instance), ray->time};
    const Poses poses = poses_at(&snapshot->world, &found.instances, ray->time);
    const Floats4 appearance = vread(&found.appearances, 0);
    const Ints first_light = (Ints)appearance.xyz.z, kind = (Ints)appearance.w;
    const Mask mesh = kind == GEOMETRY_MESH, plane = kind == GEOMETRY_PLANE, solid = kind == GEOMETRY_SOLID;
    surface->material = (Ints)appearance.xyz.y;
    surface->color = v3_all(vsplat(1));

    LocalSurface local = {0};
    if (vany(mesh))
        on_triangles(&found, &poses, mesh, &local, surface);
    local.fine &= ~query->coarse;
    if (vany(local.fine))
        shade_finely(&found, query, &poses, &local);
    if (vany(solid))
        on_solids(snapshot, &found.appearances, hit, solid, &local, surface);
    if (vany(~mesh & ~solid)) {
        Floats3 rough_point =
            poses_to_local(&poses, v3_add_scaled(ray->origin, ray->direction, hit->distance));
        on_balls(&found, rough_point, ~mesh & ~solid & ~plane, &local);
        on_plane(rough_point, plane, &local);
    }

    Floats3 normal = v3_normalize_any(v3_transform_transposed(&poses.local_from_world, local.normal));
    normal = v3_select(v3_is_finite(normal), normal,
                       v3_negate(ray->direction)); // a triangle with no area has none
    surface->from_inside = v3_dot(normal, ray->direction) > 0;
    surface->normal = surface->shading_normal = v3_select(surface->from_inside, v3_negate(normal), normal);
    surface->point = poses_to_world(&poses, local.point);
    read_tints(&found, snapshot->tinted ? query->active : kind == GEOMETRY_POINTS, &local, surface);
    read_material(snapshot, query, &local, surface);
    surface->flat = mesh | plane;
    if (vany(local.curve))
        finish_curves(&poses, &local, surface);
    surface->lift = vsplat(0);
    surface->loose = local.smooth & ((surface->traits & (TRAIT_ENCLOSES | TRAIT_THIN)) == 0);
    if (vany(local.smooth)) {
        surface->lift =
            vmax(v3_dot(v3_transform(&poses.world_from_local, local.bulge), surface->normal), vsplat(0));
        Floats3 smooth =
            v3_normalize_any(v3_transform_transposed(&poses.local_from_world, local.shading_normal));
        smooth = keep_reflection_above(v3_flip(smooth, v3_dot(smooth, surface->normal)), surface->normal,
                                       ray->direction);
        surface->shading_normal = v3_select(local.smooth & v3_is_finite(smooth), smooth, surface->normal);
    }
    surface->clearance = clearance(&poses, &local, normal);
    surface->light = vselect_int((first_light < 0) | solid, first_light, first_light + hit->primitive);
}

// The mesh that was hit, or NULL.
LANES_INLINE const Mesh *mesh_at(const Snapshot *snapshot, int32_t instance) {
    const Appearance *appearances = snapshot->appearances.items;
    return instance >= 0 && appearances[instance].kind == GEOMETRY_MESH
               ? &appearances[instance].geometry->mesh
               : NULL;
}

// A triangle is fetched two vectors ahead, and its corners one.
void surface_look_ahead(const Snapshot *snapshot, const Hits *hits, size_t first, size_t count) {
    enum { FITS_CACHE = 1 << 13 };
    if (snapshot->largest_part <= FITS_CACHE)
        return;
    const size_t near = first + LANES, far = near + LANES;
    for (size_t i = far; i < far + LANES && i < count; i++) {
        const Mesh *mesh = mesh_at(snapshot, hits->instance[i]);
        if (mesh)
            __builtin_prefetch(&mesh->triangles[hits->primitive[i]]);
    }
    for (size_t i = near; i < far && i < count; i++) {
        const Mesh *mesh = mesh_at(snapshot, hits->instance[i]);
        if (!mesh)
            continue;
        const uint32_t *corners = mesh->triangles[hits->primitive[i]].corners;
#pragma GCC unroll 3
        for (int corner = 0; corner < 3; corner++) {
            __builtin_prefetch(&mesh->positions[corners[corner]]);
            if (mesh->normals)
                __builtin_prefetch(&mesh->normals[corners[corner]]);
        }
    }
}
