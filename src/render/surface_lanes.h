// The surface at the points that rays hit, with its material.
#pragma once

#include "accel/rays_lanes.h"
#include "render/snapshot.h"
#include "shade/bsdf_lanes.h"
#include "shade/fresnel_lanes.h"

typedef struct HitLanes {
    Ints instance, primitive;
    Floats distance, u, v;
    const CustomHit *customs;
} HitLanes;

// Lanes outside `active` repeat one inside it, so that all that they look up exists. It must not be empty.
LANES_INLINE HitLanes hits_load(const Hits *hits, size_t first, Mask active) {
    const size_t spare = first + (size_t)__builtin_ctz(vbits(active));
    return (HitLanes){
        vselect_int(active, vload_int(hits->instance + first), vsplat_int(hits->instance[spare])),
        vselect_int(active, vload_int(hits->primitive + first), vsplat_int(hits->primitive[spare])),
        vload(hits->distance + first),
        vselect(active, vload(hits->u + first), vsplat(hits->u[spare])),
        vload(hits->v + first),
        hits->customs};
}

typedef struct SurfaceQuery {
    const RayLanes *ray; // with directions of unit length
    const HitLanes *hit;
    Mask active;
    Floats footprint; // the width of the ray's beam at the hit, for filtering textures
    Uints random;     // chooses within mixed materials
    Mask coarse;      // the mesh's own normals will do, in place of its fine shading
} SurfaceQuery;

// Both normals are of unit length, and on the side from which the ray came.
// It points into itself, so it must not be copied.
typedef struct Surface {
    Floats3 point, normal, shading_normal;
    Floats clearance; // a ray that starts this far along the normal is clear of all rounding errors
    Floats lift;      // from a flat face up to the smooth surface that its normals describe
    Floats3 color;    // the material's, with that of the geometry
    Floats3 tangent;  // along a hair
    Floats3 emission;
    Floats roughness;
    Floats presence; // the geometry's own opacity
    Mask from_inside;
    Mask flat;  // a ray that leaves cannot meet the same primitive again
    Mask loose; // it is opaque and its normals differ, so the shading normal alone says which side is lit
    Ints material, kind, traits;
    Ints light; // or -1
    Records materials;
    Material resolved[LANES]; // those that vary, as they are here
} Surface;

#define surface_find LANES_NAME(surface_find)
void surface_find(const Snapshot *snapshot, const SurfaceQuery *query, Surface *surface);

// Asks memory for what `surface_find` will need of the hits that come after those at `first`.
#define surface_look_ahead LANES_NAME(surface_look_ahead)
void surface_look_ahead(const Snapshot *snapshot, const Hits *hits, size_t first, size_t count);

// The share of the light that the surface stops, unless it is a lamp or a volume.
LANES_INLINE Floats surface_opacity(const Surface *surface) {
    Mask absent =
        (surface->kind == MATERIAL_volume) | ((surface->kind == MATERIAL_hair) & surface->from_inside);
    return vkeep(~absent, vread(&surface->materials, offsetof(Material, ambient)).w * surface->presence);
}

// The share of the light that goes straight through an unbending surface. From either side it reflects as it
// does from outside, or else light that got in could not be traced back out.
LANES_INLINE Floats3 surface_passage(const Surface *surface, Floats3 direction) {
    Floats unused;
    const Floats ior = vread(&surface->materials, offsetof(Material, absorption)).w;
    return v3_scale(surface->color, 1 - fresnel_dielectric(vabs(v3_dot(direction, surface->shading_normal)),
                                                           vmax(ior, 1 / ior), &unused));
}

// A ray that leaves in the direction, with no limit to its reach. One that grazes a coarse smooth mesh starts
// higher, where the neighbouring faces cast no jagged shadow (Hanika, "Hacking the Shadow Terminator", 2021).
LANES_INLINE RayLanes surface_leave(const Surface *surface, const HitLanes *hit, Floats3 direction,
                                    Mask reflected) {
    const Floats cosine = v3_dot(direction, surface->normal);
    const Mask raised = surface->loose & reflected;
    const Floats height =
        vselect(raised, surface->clearance + surface->lift * vclamp(1.4F - 4 * cosine, 0, 1),
                vflip(surface->clearance, cosine));
    return (RayLanes){
        .origin = v3_add_scaled(surface->point, surface->normal, height),
        .direction = direction,
        .reach = vsplat(RAY_ENDLESS),
        .from_instance =
            vselect_int(surface->flat & ~(raised & (cosine <= 0)), hit->instance, vsplat_int(NO_HIT)),
        .from_primitive = hit->primitive,
    };
}

// Sets up the BSDF for a ray that arrives in the direction, as if the surface were alone in air.
LANES_INLINE void surface_bsdf(const Snapshot *snapshot, const Surface *surface, Floats3 direction,
                               Matrices *shading_from_world, Bsdf *bsdf) {
    const Floats ior = vread(&surface->materials, offsetof(Material, absorption)).w;
    *shading_from_world = v3_basis(surface->shading_normal);
    bsdf->materials = surface->materials;
    bsdf->type = surface->kind;
    bsdf->to_viewer = v3_transform(shading_from_world, v3_negate(direction));
    bsdf->to_viewer.z = vmax(bsdf->to_viewer.z, vsplat(1e-6F));
    bsdf->color = surface->color;
    bsdf->roughness = surface->roughness;
    bsdf->eta = vselect(surface->from_inside & ((surface->traits & TRAIT_ENCLOSES) != 0), 1 / ior, ior);
    bsdf->from_inside = surface->from_inside;
    bsdf->albedos = &snapshot->materials.albedos;
    bsdf->tangent = v3_splat((Float3){1, 0, 0});
    if (vany(surface->kind == MATERIAL_hair)) {
        Floats3 tangent = v3_transform(shading_from_world, surface->tangent);
        tangent = v3_normalize_any((Floats3){tangent.x, tangent.y});
        bsdf->tangent = v3_select(v3_is_finite(tangent), tangent, bsdf->tangent);
    }
}
