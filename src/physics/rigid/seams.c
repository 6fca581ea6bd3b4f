// A convex body that lies on a face cannot reach an edge in that face's plane, whichever shape it belongs to.
#include "physics/rigid/pairs.h"

// The face that a body is nearest to, in the world.
typedef struct Floor {
    Vec3 normal, point;
    double gap;
    const Pair *pair;
} Floor;

static bool may_meet_seams(const RigidWorld *world, const Pair *pair) {
    return pair->count && world->bodies.items[pair->a].state.guided &&
           world->bodies.items[pair->b].shape->pieces.count == 1;
}

static bool is_seam(const Manifold *manifold, const RigidPose *pose, const Floor *floor, double thickness) {
    const double cosine =
        vec3_dot(quat_rotate(pose->rotation, vec3_from_float(manifold->normal)), floor->normal);
    if (cosine > (manifold->on_face ? 0.7 : 1 - 1e-7))
        return false;
    for (int k = 0; k < manifold->count; k++) {
        const Vec3 point = rigid_point(pose, vec3_from_float(manifold->points[k].on_a));
        if (vec3_dot(vec3_sub(point, floor->point), floor->normal) > CONTACT_SLOP / 2 * thickness)
            return false;
    }
    return true;
}

// A face that pushes back against the body's motion may itself be a seam, so one that bears a load comes
// first.
static void note_floor(const Manifold *manifold, const Pair *pair, const RigidPose *pose, Floor *floor) {
    for (const ContactPoint *point = manifold->points;
         manifold->on_face && point < manifold->points + manifold->count; point++) {
        const double gap = point->impulse > 0 ? -point->impulse : fabsf(point->gap);
        if (gap < floor->gap)
            *floor = (Floor){quat_rotate(pose->rotation, vec3_from_float(manifold->normal)),
                             rigid_point(pose, vec3_from_float(point->on_a)), gap, pair};
    }
}

void seams_hide(Seams *seams, PairList *list, const RigidWorld *world) {
    const RigidBody *bodies = world->bodies.items;
    Floor *floors = ARRAY_RESERVE(seams->floors, world->bodies.count);
    Pair *end = list->pairs.items + list->pairs.count;
    for (const Pair *pair = list->pairs.items; pair < end; pair++)
        if (may_meet_seams(world, pair))
            floors[pair->b] = (Floor){.gap = CONTACT_MARGIN * bodies[pair->b].shape->thickness};
    for (const Pair *pair = list->pairs.items; pair < end; pair++)
        for (uint32_t m = 0; m < pair->count && may_meet_seams(world, pair); m++)
            note_floor(&pair_manifolds(list, pair)[m], pair, &bodies[pair->a].state.pose, &floors[pair->b]);
    for (Pair *pair = list->pairs.items; pair < end; pair++) {
        if (!may_meet_seams(world, pair) || !floors[pair->b].pair || floors[pair->b].pair == pair)
            continue;
        Manifold *manifolds = pair_manifolds(list, pair);
        for (uint32_t m = pair->count; m-- > 0;)
            if (is_seam(&manifolds[m], &bodies[pair->a].state.pose, &floors[pair->b],
                        bodies[pair->b].shape->thickness)) {
                manifolds[m] = manifolds[--pair->count];
                pair->clear = -1;
            }
    }
}
