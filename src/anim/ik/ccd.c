// Cyclic coordinate descent (Wang and Chen, 1991): from the tips to the root, each joint in turn does what it
// can by itself.
#include "anim/ik/chain.h"

static const double HOLDING_BACK = 0.3;

// For several tips, the mean of the steps that each asks for, weighted by its lever. A tip that is far from
// its target would whip the last joints round, and which way they go could change from frame to frame. So a
// joint holds back as if its lever were longer by the gap, times the length of the chain.
static Vec3 wanted_step(const Reach *reach, int place, const Vec3 *tips) {
    const Link *link = &reach->posture->links[reach->joints[place]];
    const bool slides = link->type == LINK_PRISMATIC;
    const double scale = vec3_length(link->frame.x);
    Vec3 sum = vec3_all(0);
    double total = 0;
    for (int c = 0; c < reach->chain_count; c++) {
        if (!reach->moves[place * reach->chain_count + c])
            continue;
        const Vec3 tip = link_local(link, tips[c]), target = link_local(link, reach->chains[c].target);
        const Vec3 step = link_step_between(link, tip, target);
        const double lever = slides                    ? 1
                             : link->type == LINK_BALL ? vec3_length(tip) * vec3_length(target)
                                                       : vec3_length(vec3_cross(tip, link->axis)) *
                                                             vec3_length(vec3_cross(target, link->axis));
        const double angle = vec3_length(step),
                     pull = slides || angle == 0 ? 1 : scalar_sin(scalar_min(angle, PI)) / angle;
        sum = vec3_add_scaled(sum, step, lever * pull);
        total += lever + (slides ? 0
                                 : HOLDING_BACK * reach->joint_count * vec3_distance(tip, target) *
                                       reach->length / scale);
    }
    return total > 0 ? vec3_scale(sum, 1 / total) : vec3_all(0);
}

// Returns the furthest that a tip moved.
static double move_joint(const Reach *reach, int place, double share, Vec3 *tips) {
    Link *link = &reach->posture->links[reach->joints[place]];
    const Link before = *link;
    link_step(link, vec3_scale(wanted_step(reach, place, tips), share));
    posture_place(reach->posture, reach->joints[place]);
    double furthest = 0;
    for (int c = 0; c < reach->chain_count; c++) {
        if (!reach->moves[place * reach->chain_count + c])
            continue;
        const Vec3 tip = affine_point(&link->frame, link_local(&before, tips[c]));
        furthest = scalar_max(furthest, vec3_distance(tip, tips[c]));
        tips[c] = tip;
    }
    return furthest;
}

void ik_ccd(const Reach *reach, Arena *arena) {
    Vec3 *tips = arena_alloc(arena, (size_t)reach->chain_count, sizeof *tips);
    double most_give = 0, moved = INFINITY;
    for (int i = 0; i < reach->joint_count; i++)
        for (int c = 0; c < reach->chain_count; c++)
            if (reach->moves[i * reach->chain_count + c])
                most_give = scalar_max(most_give, reach->posture->links[reach->joints[i]].give);
    for (int sweep = 0; most_give > 0 && sweep < reach->iterations && moved > IK_TOLERANCE * reach->length;
         sweep++) {
        for (int c = 0; c < reach->chain_count; c++)
            tips[c] = chain_tip(&reach->chains[c]);
        moved = 0;
        for (int i = reach->joint_count; i-- > 0;)
            moved += move_joint(reach, i, reach->posture->links[reach->joints[i]].give / most_give, tips);
        reach_place(reach);
    }
}
