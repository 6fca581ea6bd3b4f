// Traversal with many rays in flight.
//
// A lone ray spends its time waiting: for the next node to arrive from memory, and on branches that no
// processor can predict. Here each ray has a stack and waits in the queue for what it visits next. One
// loop takes a whole queue one step on, without branching on any result, and asks for each ray's next
// node long before its turn comes again. Children are pushed in an order stored for the signs of the
// ray (Fuetterling et al., "Accelerated Single Ray Tracing for Wide Vector Units", 2017). A ray that
// stops at any hit does without that order.
#include "accel/curves.h"
#include "accel/loose_lanes.h"
#include "accel/pose_lanes.h"

enum {
    LEAF_LEAD = 6, // visits by which a fetch goes ahead
    // Processors with narrower vectors have a smaller first cache too, which more rays would overflow.
    SLOTS_IN_USE = LANES == 16 ? FLIGHT_SLOTS : 64,
};

// Squares of distances up to this still fit a float.
static const float FARTHEST_HIT = 1e15F;

typedef struct Flight {
    Tracer *tracer;
    const World *world;
    const Rays *rays;
    Hits *hits;
    size_t launched;
} Flight;

// The top of a stack that holds nothing more to visit.
LANES_INLINE uint32_t bottom_of(uint32_t slot) {
    return slot * STACK_WORDS + 1;
}

LANES_INLINE void prefetch(uintptr_t address, size_t lines) {
#pragma GCC unroll 6
    for (size_t line = 0; line < lines; line++)
        __builtin_prefetch((const void *)(address + 64 * line)); // NOLINT(performance-no-int-to-ptr)
}

// What `advance` left of a leaf that is larger than a node.
LANES_INLINE void prefetch_rest(const Tracer *tracer, Visit visit, bool moves) {
    const RayView *view = &tracer->views[visit.view];
    const uintptr_t address = (uintptr_t)view->tree + bvh_offset(visit.ref) + sizeof(BvhNode);
    prefetch(address, 2);
    if (moves)
        prefetch(address + (size_t)view->frame_lines * 64, 2);
}

// Sends each ray to the queue for the top of its stack. The visits may be the queue that it refills.
LANES_INLINE void advance(Tracer *tracer, const Visit *visits, size_t count, bool blends) {
    for (size_t i = 0; i < count; i++) {
        uint32_t slot = visits[i].view / 2;
        BvhRef ref = tracer->stacks[--tracer->tops[slot]];
        uint32_t view = 2 * slot + (ref / BVH_LOCAL & 1), queue = ref & BVH_KIND_MASK;
        // As an integer, since the reference to an instance is no offset and leads nowhere.
        uintptr_t address = (uintptr_t)tracer->views[view].tree + bvh_offset(ref);
        prefetch(address, 4);
        if (blends) {
            prefetch(address + (size_t)tracer->views[view].frame_lines * 64, 4);
            queue += (tracer->views[view].blended_kinds >> queue & 1) * QUEUE_BLENDED;
        }
        *tracer->queue_ends[queue]++ = (Visit){view, ref};
    }
}

LANES_INLINE void visit_nodes(Tracer *tracer, const Visit *visits, size_t count, bool moves, bool any) {
    for (size_t i = 0; i < count; i++) {
        const RayView *view = &tracer->views[visits[i].view];
        const BvhNode *node = (const BvhNode *)(view->tree + bvh_offset(visits[i].ref));
        const Blend blend = blend_of(view, moves);
        const uint32_t slot = visits[i].view / 2, top = tracer->tops[slot];
        BvhRef *stack = &tracer->stacks[top];
        float near[BVH_WIDTH], far[BVH_WIDTH];
        intersect_boxes(view, &blend, tracer->reaches[slot], node, near, far);
        tracer->tops[slot] = top + row_push(stack, any ? NULL : stack + STACK_ROOM, node->children, near, far,
                                            any ? ROW_SLOTS_IN_ORDER : node->order[view->signs]);
    }
}

// Drops what lies beyond a new hit, so that taking from the stack needs no test.
LANES_INLINE void shorten(Tracer *tracer, uint32_t slot, float reach) {
    BvhRef *stack = tracer->stacks;
    uint32_t height = tracer->tops[slot], kept = bottom_of(slot), from = kept;
    float far[BVH_WIDTH];
    do {
        FOR_ROWS (first) {
            RowInts place = {0};
            for (int i = 0; i < ROW_WIDTH; i++)
                place[i] = first + i;
            row_store(far + first,
                      row_select(place < (int32_t)(height - from), row_splat(reach), row_splat(NAN)));
        }
        kept += row_push(stack + kept, stack + kept + STACK_ROOM, stack + from,
                         (const float *)stack + from + STACK_ROOM, far, ROW_SLOTS_IN_ORDER);
        from += BVH_WIDTH;
    } while (from < height);
    tracer->tops[slot] = kept;
    tracer->reaches[slot] = reach;
}

// The slot of the nearest hit that the ray does not pass through, or -1.
LANES_INLINE int nearest_allowed(const Flight *flight, const RayView *view, Candidate *found, BvhKind kind) {
    const int32_t from_instance = kind != BVH_SPHERES ? flight->rays->from_instance[view->ray] : NO_HIT;
    const int32_t from_primitive = flight->rays->from_primitive[view->ray];
    const int32_t ignored_owners = (int32_t)((uint32_t)view->ignore << LEAF_FLAG_SHIFT);
    FOR_ROWS (first) {
        RowInts owner = (RowInts)row_load(found->ids->owner + first),
                primitive = (RowInts)row_load(found->ids->primitive + first);
        RowInts instance = (owner & (WORLD_MAX_INSTANCES - 1)) + view->instance;
        RowInts passed =
            ((instance == from_instance) & (primitive == from_primitive)) | ((owner & ignored_owners) != 0);
        row_store(found->distance + first,
                  row_select(passed, row_splat(INFINITY), row_load(found->distance + first)));
    }
    float least = row_least(found->distance);
    if (least == INFINITY)
        return -1;
    unsigned bits = 0;
    FOR_ROWS (first)
        bits |= row_bits(row_load(found->distance + first) == least) << first;
    return __builtin_ctz(bits);
}

// NO_HIT loses, being the largest when unsigned.
LANES_INLINE bool wins_tie(const Hits *hits, int32_t ray, int32_t instance, int32_t primitive) {
    return instance != hits->instance[ray] ? (uint32_t)instance < (uint32_t)hits->instance[ray]
                                           : primitive < hits->primitive[ray];
}

LANES_INLINE void record_hit(const Flight *flight, Candidate *found, BvhKind kind, bool any) {
    Tracer *tracer = flight->tracer;
    Hits *hits = flight->hits;
    const RayView *view = &tracer->views[found->view];
    const int i = nearest_allowed(flight, view, found, kind);
    if (i < 0)
        return;
    const uint32_t slot = found->view / 2;
    const int32_t ray = view->ray, primitive = found->ids->primitive[i];
    const int32_t instance = (int32_t)(found->ids->owner[i] & (WORLD_MAX_INSTANCES - 1)) + view->instance;
    if (any) {
        hits->instance[ray] = instance;
        tracer->tops[slot] = bottom_of(slot);
        return;
    }
    const float distance = found->distance[i];
    if (distance == tracer->reaches[slot] && !wins_tie(hits, ray, instance, primitive))
        return;
    hits->instance[ray] = instance;
    hits->primitive[ray] = primitive;
    hits->distance[ray] = distance;
    hits->u[ray] = kind == BVH_TRIANGLES ? found->u[i] / found->total[i]
                   : kind == BVH_CURVES  ? found->u[i]
                                         : 0;
    hits->v[ray] = kind == BVH_TRIANGLES ? found->v[i] / found->total[i] : 0;
    shorten(tracer, slot, distance);
}

// The same as curves_segment gives, but the leaf is already in the cache.
LANES_INLINE Segment segment_in(const CurveLeaf *leaf, unsigned slot, const RayView *view, bool moves) {
    const CurveLeaf *next =
        moves ? (const CurveLeaf *)((const char *)leaf + (size_t)view->frame_lines * 64) : leaf;
    const Phase phase = {0, moves ? view->share : 0};
    Segment segment;
#pragma GCC unroll 2
    for (int end = 0; end < 2; end++) {
        segment.ends[end] = (Vec3){phase_blend(phase, leaf->ends[end][0][slot], next->ends[end][0][slot]),
                                   phase_blend(phase, leaf->ends[end][1][slot], next->ends[end][1][slot]),
                                   phase_blend(phase, leaf->ends[end][2][slot], next->ends[end][2][slot])};
        segment.radii[end] = phase_blend(phase, leaf->radii[end][slot], next->radii[end][slot]);
    }
    return segment;
}

// Drops the spheres or segments that are not there at the ray's time, and tests the segments exactly.
static void refine(const Flight *flight, Candidate *found) {
    const RayView *view = &flight->tracer->views[found->view];
    const Part *part = flight->world->instances.items[view->instance].part;
    const bool leaves = flight->rays->from_instance[view->ray] == view->instance;
    const float *o = view->origin, *d = view->direction, reach = flight->tracer->reaches[found->view / 2];
    unsigned bits = 0;
    FOR_ROWS (first)
        bits |= row_bits(row_load(found->distance + first) < INFINITY) << first;
    FOR_BITS (slot, bits) {
        const int32_t primitive = found->ids->primitive[slot];
        if (!part_has(part, (size_t)primitive, view->time)) {
            found->distance[slot] = INFINITY;
        } else if (part->kind == PART_CURVES &&
                   !(leaves && primitive == flight->rays->from_primitive[view->ray])) {
            const Segment segment =
                segment_in((const CurveLeaf *)(found->ids + 1) - 1, slot, view, part->step_count);
            double along = 0;
            const double t = curves_cross(&segment, part, (size_t)primitive, view->time,
                                          (Vec3){o[0], o[1], o[2]}, (Vec3){d[0], d[1], d[2]}, &along);
            const float distance = t < FARTHEST_HIT ? (float)t : 0;
            found->distance[slot] = distance > 0 && distance <= reach ? distance : INFINITY;
            found->u[slot] = (float)along;
        }
    }
}

LANES_INLINE void visit_leaves(const Flight *flight, const Visit *visits, size_t count, BvhKind kind,
                               bool moves, bool any) {
    Tracer *tracer = flight->tracer;
    Candidate *end = tracer->candidates;
    for (size_t i = 0; i < count; i++) {
        const RayView *view = &tracer->views[visits[i].view];
        if (kind != BVH_SPHERES && i + LEAF_LEAD < count)
            prefetch_rest(tracer, visits[i + LEAF_LEAD], moves);
        const void *leaf = view->tree + bvh_offset(visits[i].ref);
        const Blend blend = blend_of(view, moves);
        float reach = tracer->reaches[visits[i].view / 2];
        end->view = visits[i].view;
        end += kind == BVH_TRIANGLES ? intersect_triangles(view, &blend, reach, leaf, end)
               : kind == BVH_SPHERES ? intersect_spheres(view, &blend, reach, leaf, end)
                                     : cull_curves(view, &blend, reach, leaf, end);
    }
    for (Candidate *found = tracer->candidates; found < end; found++) {
        if (kind == BVH_CURVES || (kind == BVH_SPHERES && moves))
            refine(flight, found);
        record_hit(flight, found, kind, any);
    }
}

// Records a hit on a custom part if it is the nearest so far, and returns its distance or else 0.
static float hit_custom(const Flight *flight, int32_t ray, int32_t instance, Float3 origin, Float3 direction,
                        float reach, bool any) {
    Hits *hits = flight->hits;
    const Part *part = flight->world->instances.items[instance].part;
    if (!vec3_is_finite(vec3_from_float(origin)) || !vec3_is_finite(vec3_from_float(direction)) ||
        vec3_length(vec3_from_float(direction)) == 0)
        return 0;
    CustomHit found = {0};
    // A little further than the reach, since what rounds to it is a tie.
    const double t = part->intersect(part->custom, vec3_from_float(origin), vec3_from_float(direction),
                                     reach * (1 + 0x1p-22), any ? NULL : &found);
    const float distance = t < FARTHEST_HIT ? (float)t : 0;
    if (!(distance > 0 && distance <= reach) ||
        (distance == reach && !wins_tie(hits, ray, instance, found.primitive)))
        return 0;
    hits->instance[ray] = instance;
    hits->primitive[ray] = found.primitive;
    hits->distance[ray] = distance;
    hits->u[ray] = (float)ray;
    hits->customs[ray] = found;
    return distance;
}

static void visit_customs(const Flight *flight, const Visit *visits, size_t count, bool any) {
    Tracer *tracer = flight->tracer;
    for (size_t i = 0; i < count; i++) {
        const RayView *view = &tracer->views[visits[i].view];
        const uint32_t slot = visits[i].view / 2;
        const float *o = view->origin, *d = view->direction;
        float distance = hit_custom(flight, view->ray, view->instance, (Float3){o[0], o[1], o[2]},
                                    (Float3){d[0], d[1], d[2]}, tracer->reaches[slot], any);
        if (distance > 0 && any)
            tracer->tops[slot] = bottom_of(slot);
        else if (distance > 0)
            shorten(tracer, slot, distance);
    }
}

LANES_INLINE void view_set_tree(RayView *view, const Bvh *bvh, float time, unsigned blended_kinds) {
    const Phase phase = phase_of(time, bvh->step_count);
    view->tree = bvh_frame(bvh, phase.step);
    view->share = phase.share;
    view->blended_kinds = bvh->step_count ? blended_kinds : 0;
    view->frame_lines = bvh->step_count ? bvh->bytes / 64 : 0;
}

// Puts the root of each instance's tree on the ray's stack.
static void visit_instances(const Flight *flight, const Visit *visits, size_t count) {
    Tracer *tracer = flight->tracer;
    for (size_t first = 0; first < count; first += LANES) {
        Records outer, instances;
        void *inner[LANES];
        int32_t ids[LANES];
        for (size_t lane = 0; lane < LANES; lane++) {
            bool used = first + lane < count;
            Visit visit = visits[used ? first + lane : first];
            ids[lane] = (int32_t)(visit.ref >> BVH_OFFSET_SHIFT);
            instances.at[lane] = &flight->world->instances.items[ids[lane]];
            outer.at[lane] = &tracer->views[visit.view];
            inner[lane] = &tracer->views[used ? visit.view + 1 : 2 * FLIGHT_SLOTS];
        }
        Floats4 origin = vread(&outer, offsetof(RayView, origin)),
                direction = vread(&outer, offsetof(RayView, direction));
        Poses poses = poses_at(flight->world, &instances, origin.w);
        views_write(inner, &(ViewLanes){.origin = poses_to_local(&poses, origin.xyz),
                                        .direction = v3_transform(&poses.local_from_world, direction.xyz),
                                        .time = origin.w,
                                        .ray = (Ints)vread(&outer, offsetof(RayView, near_bias)).w,
                                        .instance = vload_int(ids)});
    }
    for (size_t i = 0; i < count; i++) {
        const uint32_t id = visits[i].ref >> BVH_OFFSET_SHIFT, slot = visits[i].view / 2;
        const Instance *instance = &flight->world->instances.items[id];
        RayView *view = &tracer->views[visits[i].view];
        view[1].tree = instance->part->bvh.memory;
        if (flight->world->blends)
            view_set_tree(&view[1], &instance->part->bvh, view->time,
                          1 << BVH_NODE | 1 << BVH_TRIANGLES | 1 << BVH_SPHERES | 1 << BVH_CURVES);
        tracer->stacks[tracer->tops[slot]] = instance->part->bvh.root;
        // A moving instance may be flat at some moment, and then the ray has no image in its space.
        const bool sound =
            fabsf(view[1].near_bias[0] + view[1].near_bias[1] + view[1].near_bias[2]) < INFINITY;
        tracer->tops[slot] +=
            !(instance->flags & view->ignore) & world_has(flight->world, id, view->time) & sound;
    }
}

// Starts the hits with the instances that are in no tree. The last goes first, so that ties fall to the
// first.
LANES_INLINE void hit_endless(const Flight *flight, size_t first, const RayLanes *ray, Mask sound, bool any) {
    const World *world = flight->world;
    Hits *hits = flight->hits;
    for (size_t i = world->endless.count; i-- > 0;) {
        const int32_t id = world->endless.items[i];
        const Instance *instance = &world->instances.items[id];
        Records instances = VRECORDS(world->instances.items, vsplat_int(id));
        Poses poses = poses_at(world, &instances, ray->time);
        Floats3 origin = poses_to_local(&poses, ray->origin),
                direction = v3_transform(&poses.local_from_world, ray->direction);
        Mask meets = sound & ((ray->ignore & instance->flags) == 0);
        if (world->lifetimes.count)
            meets &= (ray->time >= world->lifetimes.items[id].birth) &
                     (ray->time < world->lifetimes.items[id].death);
        if (instance->part->kind == PART_CUSTOM) {
            FOR_BITS (lane, vbits(meets))
                hit_custom(flight, (int32_t)(first + lane), id, v3_lane(origin, lane),
                           v3_lane(direction, lane), hits->distance[first + lane], any);
            continue;
        }
        Floats t = -origin.y / direction.y, reach = vload(hits->distance + first);
        meets &= (t > 0) & (t <= reach) & (t < FARTHEST_HIT) & (ray->from_instance != id);
        vstore(hits->distance + first, vselect(meets, t, reach));
        vstore_int(hits->instance + first,
                   vselect_int(meets, vsplat_int(id), vload_int(hits->instance + first)));
        vstore_int(hits->primitive + first, ~meets & vload_int(hits->primitive + first));
    }
}

// Starts the next vector of rays in free slots, of which there must be enough.
static void launch(Flight *flight, bool any) {
    Tracer *tracer = flight->tracer;
    Hits *hits = flight->hits;
    const size_t first = flight->launched;
    const RayLanes ray = rays_load(flight->rays, first);
    flight->launched += LANES;

    vstore_int(hits->instance + first, vsplat_int(NO_HIT));
    vstore_int(hits->primitive + first, vsplat_int(0));
    vstore(hits->distance + first, vmin(ray.reach, vsplat(RAY_ENDLESS)));
    Mask sound = vfirst(flight->rays->count - first) & v3_is_finite(ray.origin) &
                 v3_is_finite(ray.direction) & (v3_largest(v3_abs(ray.direction)) > 0);
    hit_endless(flight, first, &ray, sound, any);
    if (flight->world->loose.count)
        loose_hit(flight->world, &ray, sound, hits, first);
    const BvhRef root = flight->world->bvh.root;
    if (root == BVH_END)
        return;
    sound &= loose_reach_tree(flight->world, &ray, vload(hits->distance + first));
    const unsigned flying = vbits(any ? sound & (vload_int(hits->instance + first) == NO_HIT) : sound);
    if (!flying)
        return;

    void *views[LANES];
    FOR_LANES (lane)
        views[lane] = &tracer->views[2 * FLIGHT_SLOTS];
    const bool travels = flight->world->bvh.step_count && (root & BVH_KIND_MASK) == BVH_NODE;
    const unsigned root_queue = (root & BVH_KIND_MASK) + travels * QUEUE_BLENDED;
    Visit *free_end = tracer->queue_ends[BVH_END], *root_end = tracer->queue_ends[root_queue];
    FOR_BITS (lane, flying) {
        uint32_t view = (--free_end)->view;
        views[lane] = &tracer->views[view];
        tracer->tops[view / 2] = bottom_of(view / 2);
        tracer->reaches[view / 2] = hits->distance[first + lane];
        *root_end++ = (Visit){view, root};
        if (travels)
            tracer->views[view].share = phase_of(flight->rays->time[first + lane], 1).share;
    }
    tracer->queue_ends[BVH_END] = free_end;
    tracer->queue_ends[root_queue] = root_end;
    views_write(views, &(ViewLanes){.origin = ray.origin,
                                    .direction = ray.direction,
                                    .time = ray.time,
                                    .ray = vlane_numbers() + (int32_t)first,
                                    .ignore = ray.ignore});
}

LANES_INLINE size_t queue_length(const Tracer *tracer, int queue) {
    return (size_t)(tracer->queue_ends[queue] - tracer->queues[queue]);
}

// Long queues make the best use of each loop.
LANES_INLINE int longest_queue(const Tracer *tracer, int queue_count) {
    int longest = BVH_NODE;
    for (int queue = BVH_TRIANGLES; queue < queue_count; queue++)
        longest = queue_length(tracer, queue) > queue_length(tracer, longest) ? queue : longest;
    return longest;
}

LANES_INLINE void visit(const Flight *flight, BvhKind kind, const Visit *visits, size_t count, bool moves,
                        bool any) {
    switch (kind) {
    case BVH_NODE:
        if (any)
            visit_nodes(flight->tracer, visits, count, moves, true);
        else
            visit_nodes(flight->tracer, visits, count, moves, false);
        break;
    case BVH_TRIANGLES:
        visit_leaves(flight, visits, count, BVH_TRIANGLES, moves, any);
        break;
    case BVH_SPHERES:
        visit_leaves(flight, visits, count, BVH_SPHERES, moves, any);
        break;
    case BVH_CURVES:
        visit_leaves(flight, visits, count, BVH_CURVES, moves, any);
        break;
    case BVH_CUSTOM:
        visit_customs(flight, visits, count, any);
        break;
    case BVH_INSTANCE:
        visit_instances(flight, visits, count);
        break;
    case BVH_END:
        break;
    }
}

void LANES_NAME(traverse)(Tracer *tracer, const World *world, const Rays *rays, Hits *hits, bool any) {
    Flight flight = {tracer, world, rays, hits, 0};
    for (int queue = 0; queue < QUEUE_COUNT; queue++)
        tracer->queue_ends[queue] = tracer->queues[queue];
    for (uint32_t slot = 0; slot < SLOTS_IN_USE && slot < rays->count + LANES; slot++) {
        view_set_tree(&tracer->views[2 * slot], &world->bvh, 0, 1 << BVH_NODE);
        *tracer->queue_ends[BVH_END]++ = (Visit){2 * slot, BVH_END};
    }

    for (;;) {
        while (flight.launched < rays->count && queue_length(tracer, BVH_END) >= LANES)
            launch(&flight, any);
        const int queue = longest_queue(tracer, world->blends ? QUEUE_COUNT : QUEUE_BLENDED + 1);
        const Visit *visits = tracer->queues[queue];
        const size_t count = queue_length(tracer, queue);
        if (!count)
            return;
        if (queue > QUEUE_BLENDED)
            visit(&flight, queue - QUEUE_BLENDED, visits, count, true, any);
        else
            visit(&flight, queue, visits, count, false, any);
        tracer->queue_ends[queue] = tracer->queues[queue];
        if (world->blends)
            advance(tracer, visits, count, true);
        else
            advance(tracer, visits, count, false);
    }
}
