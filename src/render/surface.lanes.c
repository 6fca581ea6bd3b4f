// Points are rebuilt from the primitive, not from the ray, so their error does not grow with distance.
#include "accel/pose_lanes.h"
#include "render/surface_lanes.h"

// In the instance's space. The normals point outwards and have any length.
typedef struct LocalSurface {
    Floats3 point, normal, shading_normal;
    Floats extent;       // of the primitive, which the error of a later test on it grows with
    Floats world_extent; // the same for a triangle that was copied into the world's tree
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
                         LocalSurface *local) {
    float positions[3][LANES][4] = {0}, normals[3][LANES][4];
    unsigned smooth = 0;
    FOR_BITS (lane, vbits(active)) {
        const Mesh *mesh = ((const Appearance *)appearances->at[lane])->mesh;
        const uint32_t *corners = mesh->triangles[hit->primitive[lane]].corners;
#pragma GCC unroll 3
        for (int corner = 0; corner < 3; corner++)
            memcpy(positions[corner][lane], &mesh->positions[corners[corner]], sizeof(Float3));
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
        local->shading_normal =
            v3_add_scaled(v3_add_scaled(v3_scale(n[0], 1 - hit->u - hit->v), n[1], hit->u), n[2], hit->v);
        local->smooth = v3_dot(local->shading_normal, local->shading_normal) > 1e-12F;
    }
}

LANES_INLINE void on_sphere(Floats3 rough_point, Floats radius, Mask active, LocalSurface *local) {
    Floats3 outward = v3_normalize_any(rough_point);
    local->point = v3_select(active, v3_scale(outward, radius), local->point);
    local->normal = v3_select(active, outward, local->normal);
    local->extent = vselect(active, radius, local->extent);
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
    Floats3 reach = v3_add(v3_abs(local->point), v3_all(0.25F * local->extent));
    Floats along_normal = v3_dot(v3_abs(normal), v3_add(v3_transform(&sizes, reach), v3_abs(poses->origin)));
    return 0x1p-20F * along_normal + 0x1p-22F * local->world_extent;
}

void surface_find(const Snapshot *snapshot, const RayLanes *ray, const HitLanes *hit, Surface *surface) {
    Records instances = VRECORDS(snapshot->world.instances.items, hit->instance);
    Records appearances = VRECORDS(snapshot->appearances.items, hit->instance);
    const Poses poses = poses_at(&snapshot->world, &instances, ray->time);
    const Floats4 appearance = vread(&appearances, 0);
    const Ints first_light = (Ints)appearance.xyz.y, kind = (Ints)appearance.xyz.z;

    LocalSurface local = {0};
    if (vany(kind == GEOMETRY_MESH))
        on_triangles(&appearances, &poses, hit, kind == GEOMETRY_MESH, &local);
    if (vany(kind != GEOMETRY_MESH)) {
        Floats3 rough_point =
            poses_to_local(&poses, v3_add_scaled(ray->origin, ray->direction, hit->distance));
        on_sphere(rough_point, appearance.w, kind == GEOMETRY_SPHERE, &local);
        on_plane(rough_point, kind == GEOMETRY_PLANE, &local);
    }

    Floats3 normal = v3_normalize_any(v3_transform_transposed(&poses.local_from_world, local.normal));
    normal = v3_select(v3_is_finite(normal), normal,
                       v3_negate(ray->direction)); // a triangle with no area has none
    surface->from_inside = v3_dot(normal, ray->direction) > 0;
    surface->normal = surface->shading_normal = v3_select(surface->from_inside, v3_negate(normal), normal);
    if (vany(local.smooth)) {
        Floats3 smooth =
            v3_normalize_any(v3_transform_transposed(&poses.local_from_world, local.shading_normal));
        smooth = keep_reflection_above(v3_flip(smooth, v3_dot(smooth, surface->normal)), surface->normal,
                                       ray->direction);
        surface->shading_normal = v3_select(local.smooth & v3_is_finite(smooth), smooth, surface->normal);
    }
    surface->point = poses_to_world(&poses, local.point);
    surface->clearance = clearance(&poses, &local, normal);
    surface->flat = kind != GEOMETRY_SPHERE;
    surface->material = (Ints)appearance.xyz.x;
    surface->light = vselect_int(first_light < 0, first_light, first_light + hit->primitive);
}
