#include "physics/rigid/pairs.h"

static int compare_exemptions(const void *a, const void *b) {
    return ((const RigidExemption *)a)->body - ((const RigidExemption *)b)->body;
}

void pairs_start(Pairs *pairs, RigidWorld *world) {
    if (world->exemptions.count)
        qsort(world->exemptions.items, world->exemptions.count, sizeof(RigidExemption), compare_exemptions);
    uint32_t next = 0;
    for (size_t body = 0; body <= world->bodies.count; body++) {
        while (next < world->exemptions.count && (size_t)world->exemptions.items[next].body < body)
            next++;
        ARRAY_PUSH(pairs->exemptions, next);
    }
    ARRAY_RESERVE(pairs->items, world->bodies.count);
    ARRAY_RESERVE(pairs->grounded, world->bodies.count);
}

static bool is_exempt(const Pairs *pairs, const RigidWorld *world, uint32_t body, int tag) {
    for (uint32_t i = pairs->exemptions.items[body]; i < pairs->exemptions.items[body + 1]; i++) {
        const RigidExemption *exemption = &world->exemptions.items[i];
        if (tag >= exemption->first_tag && tag < exemption->end_tag &&
            (exemption->joint < 0 || isinf(rigid_joint_broke(world, (size_t)exemption->joint))))
            return true;
    }
    return false;
}

bool pairs_may_touch(const Pairs *pairs, const RigidWorld *world, uint32_t a, uint32_t b) {
    const RigidBody *first = &world->bodies.items[a], *second = &world->bodies.items[b];
    if (first->state.guided ? second->state.guided || first->carrier == second
                            : second->state.guided && second->carrier == first)
        return false;
    return !is_exempt(pairs, world, a, second->tag) && !is_exempt(pairs, world, b, first->tag);
}

static Vec3 free_fall(const RigidBody *body, double step) {
    return vec3_scale(body->acceleration, body->state.guided || body->state.asleep ? 0 : step * step);
}

// How far it goes in the tick if nothing touches it.
static Vec3 free_move(const RigidBody *body, double step) {
    return vec3_add_scaled(free_fall(body, step), body->state.velocity, step);
}

// A lively body keeps contacts ready from farther off, so that a knock can pass down a row within one tick.
static double readiness(const RigidBody *body) {
    return body->mass > 0 && body->surface.restitution > 0.5 ? 0.25 * body->shape->thickness : 0;
}

static BroadItem item_of(const RigidBody *body, double step) {
    const RigidShape *shape = body->shape;
    if (!shape || rigid_shape_is_plane(shape))
        return (BroadItem){shape ? PRESENCE_ENDLESS : PRESENCE_NONE};
    const Vec3 move = free_move(body, step);
    const double thickness = body->mass > 0 ? shape->thickness : 0;
    const double swing = scalar_min(vec3_length(body->state.spin) * step, 2) * shape->swing;
    const Bounds box = box_widen(rigid_shape_bounds(shape, &body->state.pose),
                                 CONTACT_MARGIN * thickness + readiness(body) + swing);
    return (BroadItem){body->mass > 0 ? PRESENCE_LOOSE : PRESENCE_FIXED, box_swept(box, move), move,
                       body->mass > 0 ? 0.1 * shape->radius : 0};
}

static bool reaches_plane(const RigidBody *plane, const Bounds *box, double step) {
    const RigidState *state = &plane->state;
    const Vec3 up = quat_rotate(state->pose.rotation, (Vec3){0, 1, 0}),
               half = vec3_scale(bounds_size(*box), 0.5),
               apart = vec3_sub(bounds_center(*box), state->pose.position);
    const double speed =
        vec3_length(state->velocity) + vec3_length(state->spin) * (vec3_length(apart) + vec3_length(half));
    return vec3_dot(apart, up) - vec3_dot(half, vec3_abs(up)) < speed * step;
}

static void list_pairs(Pairs *pairs, const RigidWorld *world, double step) {
    const BroadItem *items = pairs->items.items;
    const Pair *old = pairs->last.pairs.items;
    size_t passed = 0;
    pairs->now.pairs.count = pairs->sources.count = 0;
    for (size_t i = 0; i < pairs->broad.pairs.count; i++) {
        const uint64_t key = pairs->broad.pairs.items[i];
        uint32_t a = (uint32_t)(key >> 32), b = (uint32_t)key, kept = a;
        const bool fixed = items[a].presence != PRESENCE_LOOSE;
        if (!fixed && (items[b].presence != PRESENCE_LOOSE || items[b].room > items[a].room))
            a = b, b = kept;
        const bool near = items[a].presence == PRESENCE_ENDLESS
                              ? reaches_plane(&world->bodies.items[a], &items[b].box, step)
                              : boxes_meet(&items[a].box, &items[b].box);
        if (!near || !pairs_may_touch(pairs, world, a, b))
            continue;
        while (passed < pairs->last.pairs.count && broad_key(old[passed].a, old[passed].b) < key)
            passed++;
        const bool known = passed < pairs->last.pairs.count && old[passed].a == a && old[passed].b == b;
        ARRAY_PUSH(pairs->now.pairs, (Pair){a, b});
        ARRAY_PUSH(pairs->sources, known ? &old[passed] : NULL);
    }
}

typedef struct Update {
    Pairs *pairs;
    const RigidWorld *world;
    double step;
} Update;

static Encounter encounter_of(const Update *update, const Pair *pair) {
    const RigidBody *a = &update->world->bodies.items[pair->a], *b = &update->world->bodies.items[pair->b];
    const Affine frame = rigid_affine(&a->state.pose);
    const Vec3 apart = vec3_sub(b->state.pose.position, frame.origin);
    const Vec3 move_a = vec3_add_scaled(free_move(a, update->step), vec3_cross(a->state.spin, apart),
                                        update->step),
               move_b = update->pairs->items.items[pair->b].move;
    Encounter encounter = {
        a->shape,
        b->shape,
        {frame_local(&frame, apart),
         quat_multiply(quat_conjugate(a->state.pose.rotation), b->state.pose.rotation)},
        frame_local(&frame, vec3_sub(move_b, move_a)),
        frame_local(&frame, vec3_scale(vec3_sub(b->state.spin, a->state.spin), update->step)),
        update->step};
    if (!a->state.guided) {
        const double faster = sqrt(scalar_max(vec3_dot(move_a, move_a), vec3_dot(move_b, move_b)));
        encounter.slack =
            scalar_clamp(faster - vec3_length(encounter.move), 0, 0.2 * encounter_thickness(&encounter));
        encounter.slack = scalar_max(encounter.slack, scalar_min(readiness(a), readiness(b)));
    }
    return encounter;
}

// Manifolds serve again, with their gaps brought up to date, for as long as the two have hardly moved.
static bool reuse(const Encounter *encounter, const Pair *old, const Manifold *source, Manifold *manifolds) {
    const Vec3 moved = vec3_sub(encounter->pose.position, old->found.position);
    const Quat change = quat_multiply(encounter->pose.rotation, quat_conjugate(old->found.rotation));
    const Vec3 turned = vec3_scale(quat_vector(change), copysign(2, change.w));
    const double strayed = vec3_length(moved) + vec3_length(turned) * encounter->b->radius;
    // Stale points would feed energy to what rocks or rolls on fewer than three.
    bool steady = true;
    for (uint32_t m = 0; m < old->count; m++)
        steady &= source[m].count > 2;
    if (strayed > CONTACT_SLOP * encounter_thickness(encounter) * (steady ? 1 : 0.005) ||
        strayed + encounter->slack + encounter_motion(encounter) > old->clear)
        return false;
    for (uint32_t m = 0; m < old->count; m++) {
        Manifold *manifold = &manifolds[m];
        *manifold = source[m];
        const Vec3 normal = vec3_from_float(manifold->normal), tilt = vec3_cross(normal, turned);
        const double lift = vec3_dot(normal, moved);
        for (ContactPoint *point = manifold->points; point < manifold->points + manifold->count; point++)
            point->gap = point->found_gap + (float)(lift + vec3_dot(tilt, vec3_from_float(point->on_b)));
    }
    return true;
}

static double float_dot(Float3 a, Float3 b) {
    return vec3_dot(vec3_from_float(a), vec3_from_float(b));
}

static Float3 float_add(Float3 a, Float3 b) {
    return (Float3){a.x + b.x, a.y + b.y, a.z + b.z};
}

// Each old point leaves its impulses to the nearest new one that has much the same normal.
static void inherit(const Manifold *old, double radius, Manifold *manifolds, uint32_t count) {
    Manifold *heir = NULL;
    double most = 0.9;
    for (Manifold *manifold = manifolds; manifold < manifolds + count; manifold++)
        if (float_dot(manifold->normal, old->normal) > most)
            most = float_dot(manifold->normal, old->normal), heir = manifold;
    if (!heir)
        return;
    heir->rolling = float_add(heir->rolling, old->rolling);
    for (const ContactPoint *from = old->points; from < old->points + old->count; from++) {
        ContactPoint *nearest = NULL;
        double least = radius * radius / 2;
        for (ContactPoint *to = heir->points; from->impulse > 0 && to < heir->points + heir->count; to++) {
            const Vec3 apart = vec3_sub(vec3_from_float(to->on_b), vec3_from_float(from->on_b));
            if (vec3_dot(apart, apart) < least)
                least = vec3_dot(apart, apart), nearest = to;
        }
        if (nearest) {
            nearest->impulse += from->impulse;
            nearest->friction = float_add(nearest->friction, from->friction);
        }
    }
}

static void set_surface(const RigidSurface *a, const RigidSurface *b, double thickness, Manifold *manifold) {
    manifold->friction = (float)contact_friction(a->friction, b->friction);
    manifold->static_friction = (float)contact_friction(a->static_friction, b->static_friction);
    manifold->restitution = (float)contact_restitution(a->restitution, b->restitution);
    manifold->push_speed = (float)scalar_clamp(5 * thickness, 0.2, 1);
    const double height = fabs(float_dot(manifold->points[0].on_b, manifold->normal));
    manifold->rolling_arm = (float)(scalar_max(a->rolling_friction, b->rolling_friction) * height);
}

static bool is_loaded(const Manifold *manifolds, uint32_t count) {
    for (uint32_t m = 0; m < count; m++)
        for (int k = 0; k < manifolds[m].count; k++)
            if (manifolds[m].points[k].impulse > 0)
                return true;
    return false;
}

// Contacts that last are found halfway through the tick. Those of its start would lag, and a force that lags
// makes a ball swing higher and higher in a bowl.
static uint32_t find_ahead(Encounter *encounter, Vec3 fall, ContactScratch *scratch, Manifold *manifolds) {
    const double motion = encounter_motion(encounter), most = encounter_thickness(encounter);
    const double lead = motion > most ? most / motion / 2 : 0.5;
    const Vec3 move = vec3_scale(vec3_sub(encounter->move, fall), lead),
               turn = vec3_scale(encounter->turn, lead);
    const Quat rotation = quat_normalize((Quat){turn.x / 2, turn.y / 2, turn.z / 2, 1});
    encounter->pose = (RigidPose){vec3_add(encounter->pose.position, move),
                                  quat_multiply(rotation, encounter->pose.rotation)};
    const int count = contact_find(encounter, scratch, manifolds);
    for (Manifold *manifold = manifolds; manifold < manifolds + count; manifold++)
        for (ContactPoint *point = manifold->points; point < manifold->points + manifold->count; point++)
            point->gap -= (float)vec3_dot(vec3_add(move, vec3_cross(turn, vec3_from_float(point->on_b))),
                                          vec3_from_float(manifold->normal));
    return (uint32_t)count;
}

static void update_pair(const Update *update, Pair *pair, const Pair *old, ContactScratch *scratch,
                        Manifold *manifolds) {
    const RigidBody *a = &update->world->bodies.items[pair->a], *b = &update->world->bodies.items[pair->b];
    const Manifold *source = old ? pair_manifolds(&update->pairs->last, old) : NULL;
    Encounter encounter = encounter_of(update, pair);
    const double thickness = encounter_thickness(&encounter);
    if (old && !a->deforms && reuse(&encounter, old, source, manifolds)) {
        pair->count = old->count;
        pair->found = old->found;
        pair->clear = old->clear;
    } else {
        encounter.hint = source ? vec3_normalize(vec3_from_float(source->normal)) : vec3_all(0);
        const Vec3 fall = vec3_sub(free_fall(b, update->step), free_fall(a, update->step));
        const bool lasts = a->state.guided ? update->pairs->grounded.items[pair->b]
                                           : source && is_loaded(source, old->count);
        pair->count =
            lasts ? find_ahead(&encounter, rigid_unrotate(a->state.pose.rotation, fall), scratch, manifolds)
                  : (uint32_t)contact_find(&encounter, scratch, manifolds);
        pair->found = encounter.pose;
        pair->clear =
            a->deforms || encounter_is_fast(&encounter) ? -1 : CONTACT_MARGIN * thickness + encounter.slack;
        for (uint32_t m = 0; source && m < old->count; m++)
            inherit(&source[m], b->shape->radius, manifolds, pair->count);
    }
    for (uint32_t m = 0; m < pair->count; m++)
        set_surface(&a->surface, &b->surface, thickness, &manifolds[m]);
}

static void update_page(void *context, size_t index, int worker) {
    const Update *update = context;
    Pairs *pairs = update->pairs;
    ManifoldPage page = pairs->now.pages.items[index];
    page.count = 0;
    for (size_t i = index * PAIRS_PER_PAGE; i < pairs->now.pairs.count && i < (index + 1) * PAIRS_PER_PAGE;
         i++) {
        Pair *pair = &pairs->now.pairs.items[i];
        if (page.count + CONTACT_MAX_MANIFOLDS > page.capacity)
            ARRAY_RESERVE(page, page.count + CONTACT_MAX_MANIFOLDS);
        pair->first = (uint32_t)page.count;
        update_pair(update, pair, pairs->sources.items[i], &pairs->scratch.items[worker],
                    page.items + page.count);
        page.count += pair->count;
    }
    pairs->now.pages.items[index] = page;
}

static size_t provide_pages(PairList *list) {
    const size_t count = (list->pairs.count + PAIRS_PER_PAGE - 1) / PAIRS_PER_PAGE;
    while (list->pages.count < count)
        ARRAY_PUSH(list->pages, (ManifoldPage){0});
    return count;
}

void pairs_update(Pairs *pairs, const RigidWorld *world, const RigidTick *tick) {
    const PairList spare = pairs->last;
    pairs->last = pairs->now;
    pairs->now = spare;
    for (size_t i = 0; i < world->bodies.count; i++) {
        pairs->items.items[i] = item_of(&world->bodies.items[i], tick->step);
        pairs->grounded.items[i] = false;
    }
    for (const Pair *pair = pairs->last.pairs.items; pair < pairs->last.pairs.items + pairs->last.pairs.count;
         pair++)
        if (world->bodies.items[pair->a].state.guided)
            pairs->grounded.items[pair->b] |= is_loaded(pair_manifolds(&pairs->last, pair), pair->count);
    broad_update(&pairs->broad, pairs->items.items, world->bodies.count, tick->pool);
    list_pairs(pairs, world, tick->step);
    while (pairs->scratch.count < (size_t)pool_size(tick->pool))
        ARRAY_PUSH(pairs->scratch, (ContactScratch){0});
    pool_for(tick->pool, provide_pages(&pairs->now), update_page, &(Update){pairs, world, tick->step});
    seams_hide(&pairs->seams, &pairs->now, world);
}

void pairs_archive(Pairs *pairs, Archive *archive) {
    ARCHIVE_ARRAY(archive, pairs->now.pairs);
    const size_t count = provide_pages(&pairs->now);
    for (size_t i = 0; i < count; i++)
        ARCHIVE_ARRAY(archive, pairs->now.pages.items[i]);
}

static void free_list(PairList *list) {
    for (size_t i = 0; i < list->pages.count; i++)
        free(list->pages.items[i].items);
    free(list->pages.items);
    free(list->pairs.items);
}

void pairs_free(Pairs *pairs) {
    free_list(&pairs->now);
    free_list(&pairs->last);
    for (size_t i = 0; i < pairs->scratch.count; i++)
        free(pairs->scratch.items[i].candidates.items);
    free(pairs->scratch.items);
    free(pairs->sources.items);
    free(pairs->seams.floors.items);
    free(pairs->items.items);
    free(pairs->grounded.items);
    free(pairs->exemptions.items);
    broad_free(&pairs->broad);
}
