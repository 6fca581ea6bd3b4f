// What a vector of rays tests together before any of them enters the world's tree. The arithmetic is that of
// intersect_lanes.h, so no hit depends on whether a mesh is loose. Private to accel/.
#pragma once

#include "accel/intersect_lanes.h"
#include "accel/rays_lanes.h"

// The nearest triangle so far, with its weights as in a Candidate.
typedef struct LooseHit {
    Floats distance, u, v, total;
    Ints instance, primitive;
} LooseHit;

// The last triangle goes first, so that ties fall to the first.
LANES_INLINE void loose_hit_mesh(const LooseMesh *mesh, const RayLanes *ray, const ShearLanes *shears,
                                 Mask active, LooseHit *best) {
    Floats3 seen[COUNT_OF(mesh->vertices)];
    for (int i = 0; i < mesh->vertex_count; i++) {
        const Floats3 p =
            v3_sub(rotate_axes(v3_splat(mesh->vertices[i]), shears->on_x, shears->on_y), shears->origin);
        seen[i] = (Floats3){p.x - shears->shear.x * p.z, p.y - shears->shear.y * p.z, p.z};
    }
    const Ints left = ray->from_primitive | (ray->from_instance != mesh->instance);
    Floats reach = vkeep(active, best->distance);
    Ints nearest = vsplat_int(NO_HIT);
    for (int i = mesh->triangle_count; i-- > 0;) {
        const Floats3 p = seen[mesh->corners[i][0]], q = seen[mesh->corners[i][1]],
                      r = seen[mesh->corners[i][2]];
        const Floats a = q.x * r.y - q.y * r.x, b = r.x * p.y - r.y * p.x, c = p.x * q.y - p.y * q.x;
        const Floats total = a + b + c, t = (a * p.z + b * q.z + c * r.z) / total * shears->shear.z;
        const Mask inside = vmax(vmin(vmin(a, b), c), -vmax(vmax(a, b), c)) >= 0;
        const Mask hit = inside & (t > 0) & (t <= reach) & (left != i);
        reach = vselect(hit, t, reach);
        nearest = vselect_int(hit, vsplat_int(i), nearest);
        best->u = vselect(hit, b, best->u);
        best->v = vselect(hit, c, best->v);
        best->total = vselect(hit, total, best->total);
    }
    const Mask hit = nearest != NO_HIT;
    best->distance = vselect(hit, reach, best->distance);
    best->instance = vselect_int(hit, vsplat_int(mesh->instance), best->instance);
    best->primitive = vselect_int(hit, nearest, best->primitive);
}

// Brings the hits of the rays from `first` on up to date.
LANES_INLINE void loose_hit(const World *world, const RayLanes *ray, Mask sound, Hits *hits, size_t first) {
    const ShearLanes shears = shears_of(ray->origin, ray->direction);
    const Floats reach = vload(hits->distance + first);
    const Ints instance = vload_int(hits->instance + first);
    LooseHit best = {.distance = reach, .instance = vsplat_int(NO_HIT)};
    for (size_t i = world->loose.count; i-- > 0;) {
        const LooseMesh *mesh = &world->loose.items[i];
        loose_hit_mesh(mesh, ray, &shears, sound & ((ray->ignore & mesh->flags) == 0), &best);
    }
    // NO_HIT loses a tie, being the largest when unsigned.
    const Mask wins = (best.distance < reach) | ((Uints)best.instance < (Uints)instance);
    vstore_int(hits->instance + first, vselect_int(wins, best.instance, instance));
    vstore_int(hits->primitive + first,
               vselect_int(wins, best.primitive, vload_int(hits->primitive + first)));
    vstore(hits->distance + first, best.distance);
    vstore(hits->u + first, vselect(wins, best.u / best.total, vload(hits->u + first)));
    vstore(hits->v + first, vkeep(wins, best.v / best.total));
}

LANES_INLINE void loose_cross_slab(float lower, float upper, Floats inverse, Floats near_bias,
                                   Floats far_bias, Floats *enter, Floats *leave) {
    const Floats a = lower * inverse, b = upper * inverse;
    *enter = vmax(vmin(a, b) + near_bias, *enter);
    *leave = vmin(vmax(a, b) + far_bias, *leave);
}

// The rays that may meet something in the tree.
LANES_INLINE Mask loose_reach_tree(const World *world, const RayLanes *ray, Floats reach) {
    const SlabLanes s = slabs_of(ray->origin, ray->direction);
    const Float3 *box = world->box;
    Floats enter = {0};
    loose_cross_slab(box[0].x, box[1].x, s.inverse.x, s.near_bias.x, s.far_bias.x, &enter, &reach);
    loose_cross_slab(box[0].y, box[1].y, s.inverse.y, s.near_bias.y, s.far_bias.y, &enter, &reach);
    loose_cross_slab(box[0].z, box[1].z, s.inverse.z, s.near_bias.z, s.far_bias.z, &enter, &reach);
    return enter * (1 - 0x1p-19F) <= reach;
}
