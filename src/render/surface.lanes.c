// Points are rebuilt from the primitive, not from the ray, so their error does not grow with distance.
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
    Mask smooth;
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

static void on_triangles(const Records *appearances, const Poses *poses, const HitLanes *hit, Mask active,
                         LocalSurface *local, Surface *surface) {
    float positions[3][LANES][4] = {0}, normals[3][LANES][4];
    unsigned smooth = 0;
    FOR_BITS (lane, vbits(active)) {
        const Mesh *mesh = &((const Appearance *)appearances->at[lane])->geometry->mesh;
        const uint32_t *corners = mesh->triangles[hit->primitive[lane]].corners;
#pragma GCC unroll 3
        for (int corner = 0; corner < 3; corner++)
            memcpy(positions[corner][lane], &mesh->positions[corners[corner]], sizeof(Float3));
        if (mesh->colors)
            v3_set_lane(
                &surface->color, lane,
                vec3_to_float(site_mesh_color(mesh, hit->primitive[lane], hit->u[lane], hit->v[lane])));
        if (!mesh->normals)
            continue;
        if (!smooth)
            memset(normals, 0, sizeof normals);
        smooth |= 1U << lane;
        for (int corner = 0; corner < 3; corner++)
            memcpy(normals[corner][lane], &mesh->normals[corners[corner]], sizeof(Float3));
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

static void on_spheres(const Records *appearances, const HitLanes *hit, Floats3 rough_point, Mask active,
                       LocalSurface *local, Surface *surface) {
    Floats3 center = {0};
    Floats radius = {0};
    FOR_BITS (lane, vbits(active)) {
        const Geometry *geometry = ((const Appearance *)appearances->at[lane])->geometry;
        radius[lane] = geometry->radii ? geometry->radii[hit->primitive[lane]] : (float)geometry->radius;
        if (geometry->kind == GEOMETRY_POINTS)
            v3_set_lane(&center, lane, geometry->mesh.positions[hit->primitive[lane]]);
        if (geometry->mesh.colors)
            v3_set_lane(&surface->color, lane, geometry->mesh.colors[hit->primitive[lane]]);
    }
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
    const Vec3 smooth = local->smooth[lane]
                            ? vec3_normalize(vec3_from_float(v3_lane(local->shading_normal, lane)))
                            : point.normal;
    Vec3 tilted = smooth;
    surface->material[lane] = material_at(&snapshot->materials, surface->material[lane], &point,
                                          query->random[lane] * 0x1p-32, &surface->resolved[lane], &tilted);
    surface->materials.at[lane] = &surface->resolved[lane];
    if (tilted.x != smooth.x || tilted.y != smooth.y || tilted.z != smooth.z) {
        v3_set_lane(&local->shading_normal, lane, vec3_to_float(tilted));
        local->smooth[lane] = -1;
    }
    if (surface->resolved[lane].kind == MATERIAL_hair)
        v3_set_lane(&surface->tangent, lane,
                    vec3_to_float(affine_vector(&place, vec3_cross(point.normal, point.u_gradient))));
}

// The surface's colour arrives as the geometry's, which on points tints the emission too.
static void read_material(const Snapshot *snapshot, const SurfaceQuery *query, Mask points,
                          LocalSurface *local, Surface *surface) {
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
    surface->emission = v3_select(tinted & points, v3_mul(emission.xyz, surface->color), emission.xyz);
    surface->color = v3_select(tinted, v3_mul(color.xyz, surface->color), color.xyz);
    surface->roughness = color.w;
}

void surface_find(const Snapshot *snapshot, const SurfaceQuery *query, Surface *surface) {
    const RayLanes *ray = query->ray;
    const HitLanes *hit = query->hit;
    Records instances = VRECORDS(snapshot->world.instances.items, hit->instance);
    Records appearances = VRECORDS(snapshot->appearances.items, hit->instance);
    const Poses poses = poses_at(&snapshot->world, &instances, ray->time);
    const Floats4 appearance = vread(&appearances, 0);
    const Ints first_light = (Ints)appearance.xyz.z, kind = (Ints)appearance.w;
    const Mask mesh = kind == GEOMETRY_MESH, plane = kind == GEOMETRY_PLANE, solid = kind == GEOMETRY_SOLID;
    surface->material = (Ints)appearance.xyz.y;
    surface->color = v3_all(vsplat(1));

    LocalSurface local = {0};
    if (vany(mesh))
        on_triangles(&appearances, &poses, hit, mesh, &local, surface);
    if (vany(solid))
        on_solids(snapshot, &appearances, hit, solid, &local, surface);
    if (vany(~mesh & ~solid)) {
        Floats3 rough_point =
            poses_to_local(&poses, v3_add_scaled(ray->origin, ray->direction, hit->distance));
        on_spheres(&appearances, hit, rough_point, ~mesh & ~solid & ~plane, &local, surface);
        on_plane(rough_point, plane, &local);
    }

    Floats3 normal = v3_normalize_any(v3_transform_transposed(&poses.local_from_world, local.normal));
    normal = v3_select(v3_is_finite(normal), normal,
                       v3_negate(ray->direction)); // a triangle with no area has none
    surface->from_inside = v3_dot(normal, ray->direction) > 0;
    surface->normal = surface->shading_normal = v3_select(surface->from_inside, v3_negate(normal), normal);
    surface->point = poses_to_world(&poses, local.point);
    read_material(snapshot, query, kind == GEOMETRY_POINTS, &local, surface);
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
    surface->flat = mesh | plane;
    surface->light = vselect_int((first_light < 0) | solid, first_light, first_light + hit->primitive);
}
