// Folding a chain to the target's distance and aiming it: exactly for two bones, and as a first guess for
// more.
#include "anim/ik/chain.h"

enum { SCAN_STEPS = 12, BISECTIONS = 24 };

// Turns the inner joints about the normal until the tip is as far from the root as the target is.
typedef void Folder(const Chain *chain, Vec3 normal, Arena *arena);

// The normal in the space of a link lower down.
static Vec3 normal_at(const Chain *chain, int place, Vec3 normal) {
    const Link *link = chain_link(chain, place);
    return vec3_normalize(
        link_local(link, vec3_add(link->frame.origin, affine_vector(&chain_link(chain, 0)->frame, normal))));
}

// The law of cosines, in the plane across the hinge.
static void fold_knee(const Chain *chain, Vec3 normal, Arena *arena) {
    (void)arena;
    const int place = chain->count - 2;
    Link *knee = chain_link(chain, place);
    if (knee->give == 0)
        return;
    const Vec3 upper = vec3_scale(link_local(knee, chain_point(chain, 0)), -1);
    const Vec3 lower = link_local(knee, chain_tip(chain));
    Vec3 axis = normal_at(chain, place, normal);
    if (knee->type == LINK_REVOLUTE)
        axis = vec3_scale(knee->axis, vec3_dot(axis, knee->axis) < 0 ? -1 : 1);
    else
        axis = vec3_normalize(vec3_cross(vec3_cross(upper, axis), upper));
    const double distance =
        vec3_length(vec3_sub(link_local(knee, chain->target), link_local(knee, chain_point(chain, 0))));
    const double along = vec3_dot(upper, axis) * vec3_dot(lower, axis);
    const double across = knee->type == LINK_REVOLUTE
                              ? vec3_length(vec3_cross(upper, axis)) * vec3_length(vec3_cross(lower, axis))
                              : vec3_length(upper) * vec3_length(lower);
    if (!(across > 0))
        return;
    const double cosine =
        ((distance * distance - vec3_dot(upper, upper) - vec3_dot(lower, lower)) / 2 - along) / across;
    const Vec3 folded = quat_rotate(quat_from_axis_angle(axis, scalar_acos(cosine)), upper);
    link_step(knee, link_step_between(knee, lower, folded));
    chain_place(chain, place);
}

// Each inner joint takes a fixed step, times one amount for the whole chain.
typedef struct Curl {
    const Chain *chain;
    const Link *start;
    const Vec3 *steps;
    double sense; // 1 to shorten the chain, or -1 to lengthen it
} Curl;

// How far the tip is from the target's distance. It falls to 0 as the amount grows.
static double curl_shortfall(const Curl *curl, double amount) {
    const Chain *chain = curl->chain;
    for (int i = 1; i + 1 < chain->count; i++) {
        *chain_link(chain, i) = curl->start[i];
        link_step(chain_link(chain, i), vec3_scale(curl->steps[i], amount));
    }
    chain_place(chain, 1);
    const Vec3 root = chain_point(chain, 0);
    return curl->sense * (vec3_distance(chain_tip(chain), root) - vec3_distance(chain->target, root));
}

static bool curl_helps(const Curl *curl, double amount) {
    const double shortfall = curl_shortfall(curl, amount);
    return shortfall > 0 && curl_shortfall(curl, amount + 1e-5) < shortfall;
}

static Vec3 curl_step(const Chain *chain, int place, Vec3 normal, double sense) {
    const Link *link = chain_link(chain, place);
    if (link->type == LINK_PRISMATIC)
        return vec3_all(0);
    if (sense > 0) // at most enough to close a regular polygon
        return vec3_scale(normal_at(chain, place, normal), 2 * PI / (chain->count - 1));
    return link_step_between(link, link_local(link, chain_point(chain, place + 1)),
                             vec3_scale(link_local(link, chain_point(chain, place - 1)), -1));
}

// Stops at the first amount that is enough, or beyond which more does not help. Both move with the target.
static void curl_evenly(const Chain *chain, Vec3 normal, Arena *arena) {
    const Vec3 root = chain_point(chain, 0);
    const double sense = vec3_distance(chain->target, root) < vec3_distance(chain_tip(chain), root) ? 1 : -1;
    Link *start = arena_alloc(arena, (size_t)chain->count, sizeof *start);
    Vec3 *steps = arena_alloc(arena, (size_t)chain->count, sizeof *steps);
    double most_give = 0;
    for (int i = 1; i + 1 < chain->count; i++)
        most_give = scalar_max(most_give, chain_link(chain, i)->give);
    if (most_give == 0)
        return;
    for (int i = 1; i + 1 < chain->count; i++) {
        start[i] = *chain_link(chain, i);
        steps[i] = vec3_scale(curl_step(chain, i, normal, sense), start[i].give / most_give);
    }
    const Curl curl = {chain, start, steps, sense};
    double low = 0, high = 1.0 / SCAN_STEPS;
    for (int i = 1; i < SCAN_STEPS && curl_helps(&curl, high); i++)
        low = high, high += 1.0 / SCAN_STEPS;
    for (int i = 0; i < BISECTIONS; i++) {
        const double middle = (low + high) / 2;
        *(curl_helps(&curl, middle) ? &low : &high) = middle;
    }
    curl_shortfall(&curl, low);
}

// A hinge at the root cannot spin the limb toward the pole, so the pole chooses between the two folds.
static Vec3 normal_for_pole(const Chain *chain, Vec3 normal) {
    const Link *first = chain_link(chain, 0);
    if (isnan(chain->pole.x) || first->type == LINK_BALL)
        return normal;
    const Vec3 middle = vec3_cross(link_local(first, chain->target), normal);
    return vec3_scale(normal, vec3_dot(middle, link_local(first, chain->pole)) < 0 ? -1 : 1);
}

static void fold_and_aim(const Chain *chain, Folder *fold, double share, Arena *arena) {
    const Vec3 normal = normal_for_pole(chain, chain_fold_normal(chain));
    fold(chain, normal, arena);
    chain_aim(chain, normal, share);
}

void ik_two_bone(const Chain *chain) {
    fold_and_aim(chain, fold_knee, chain_link(chain, 0)->give > 0, NULL);
}

void ik_guess(const Chain *chain, Arena *arena) {
    Chain free_part = *chain;
    while (free_part.count > 1 &&
           (chain_link(&free_part, 0)->give == 0 || chain_link(&free_part, 0)->type == LINK_PRISMATIC))
        free_part.joints++, free_part.count--;
    if (free_part.count < 2)
        return;
    double most_give = 0;
    for (int i = 0; i + 1 < free_part.count; i++)
        most_give = scalar_max(most_give, chain_link(&free_part, i)->give);
    fold_and_aim(&free_part, curl_evenly, chain_link(&free_part, 0)->give / most_give, arena);
}
