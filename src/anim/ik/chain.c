// The closed-form parts of inverse kinematics. They decide which way a limb folds by the skeleton and its
// forward pose, not by the target, and that is what keeps it from flipping as the target moves.
#include "anim/ik/chain.h"

// A limb whose middle stands out by less than this share of its length is too straight to show its fold.
static const double NEARLY_STRAIGHT = 0.02;

void chain_place(const Chain *chain, int first) {
    for (int i = first; i < chain->count; i++)
        posture_place(chain->posture, chain->joints[i]);
}

double chain_length(const Chain *chain) {
    double length = 0;
    for (int i = 1; i < chain->count; i++)
        length += vec3_distance(chain_point(chain, i - 1), chain_point(chain, i));
    return length;
}

// Twice the area that the chain encloses with its chord, along the normal, in the first link's space.
static Vec3 enclosed(const Chain *chain, bool at_rest, Vec3 *chord) {
    const Link first = {.frame = at_rest ? chain->rest[chain->joints[0]] : chain_link(chain, 0)->frame};
    Vec3 area = vec3_all(0);
    *chord = vec3_all(0);
    for (int i = 1; i < chain->count; i++) {
        const Vec3 point =
            link_local(&first, at_rest ? chain->rest[chain->joints[i]].origin : chain_point(chain, i));
        area = vec3_add(area, vec3_cross(*chord, point));
        *chord = point;
    }
    return area;
}

// The area's direction where that is clear, giving way smoothly to the unit `usual` where it is not.
static Vec3 clear_or(Vec3 area, Vec3 chord, Vec3 usual) {
    const double least = NEARLY_STRAIGHT * vec3_dot(chord, chord);
    const Vec3 blend = vec3_add_scaled(area, usual, scalar_max(least - vec3_length(area), 0));
    return vec3_length(blend) > 0 ? vec3_normalize(blend) : usual;
}

// An upright limb folds with its knee forward, and any other with its elbow down.
static Vec3 usual_normal(const Chain *chain, Vec3 chord) {
    Link first = {.frame = chain->rest[chain->joints[0]]};
    const Vec3 line = vec3_normalize(affine_vector(&first.frame, chord));
    first.frame.origin = vec3_all(0);
    const Vec3 middle = link_local(&first, fabs(line.y) > 0.7 ? (Vec3){0, 0, 1} : (Vec3){0, -1, 0});
    const Vec3 normal = vec3_normalize(vec3_cross(middle, chord));
    return vec3_length(normal) > 0 ? normal : (Vec3){0, 0, 1};
}

// A tail whose root is held in a cone cannot lean back far enough to curl away from its target, so the
// further the target is to one side, the more it curls that way. Somewhere the curl must then swing round,
// and that is put off the planes that people animate in.
static Vec3 leaning(const Chain *chain, Vec3 chord, Vec3 usual) {
    const Link *first = chain_link(chain, 0);
    if (chain->count <= 3 || first->type != LINK_BALL || !(first->cone < PI / 2) || !isnan(chain->pole.x))
        return usual;
    const Vec3 aim = link_step_between(first, chord, link_local(first, chain->target));
    const Vec3 askew = quat_rotate(quat_from_axis_angle(vec3_normalize(chord), 1), usual);
    const Vec3 blend = vec3_add_scaled(aim, askew, first->cone / 3);
    return vec3_length(blend) > 0 ? vec3_normalize(blend) : usual;
}

// The hinge that bends the chain most, or -1.
static int main_hinge(const Chain *chain) {
    int best = -1;
    double most = 1e-9 * chain_length(chain) * chain_length(chain);
    for (int i = 1; i + 1 < chain->count; i++) {
        const Link *link = chain_link(chain, i);
        if (link->type != LINK_REVOLUTE || link->give == 0)
            continue;
        // Judged at rest, so that the choice never changes.
        const Affine *rest = &chain->rest[chain->joints[i]];
        const Vec3 axis = vec3_normalize(affine_vector(rest, link->axis));
        const Vec3 up = vec3_sub(chain->rest[chain->joints[0]].origin, rest->origin);
        const Vec3 down = vec3_sub(chain->rest[chain->joints[chain->count - 1]].origin, rest->origin);
        const double leverage = vec3_length(vec3_cross(axis, up)) * vec3_length(vec3_cross(axis, down));
        if (leverage > most * (1 + 1e-9))
            best = i, most = leverage;
    }
    return best;
}

Vec3 chain_fold_normal(const Chain *chain) {
    Vec3 rest_chord, chord;
    const Vec3 rest_area = enclosed(chain, true, &rest_chord), area = enclosed(chain, false, &chord);
    const int place = main_hinge(chain);
    if (place < 0)
        return clear_or(
            area, chord,
            clear_or(rest_area, rest_chord, leaning(chain, chord, usual_normal(chain, rest_chord))));

    const Link *hinge = chain_link(chain, place), *first = chain_link(chain, 0);
    const Vec3 axis = vec3_normalize(
        link_local(first, vec3_add(first->frame.origin, affine_vector(&hinge->frame, hinge->axis))));
    const double room = isfinite(hinge->max) ? hinge->min + hinge->max : 0;
    const double rest_side = vec3_dot(rest_area, axis), side = vec3_dot(area, axis);
    const double least = 1e-6 * vec3_dot(rest_chord, rest_chord);
    const double sign = fabs(rest_side) > least ? rest_side
                        : room != 0             ? room
                        : fabs(side) > least    ? side
                                                : 1;
    return vec3_scale(axis, sign < 0 ? -1 : 1);
}

static void face_pole(const Chain *chain, Vec3 fold_normal) {
    Link *first = chain_link(chain, 0);
    if (isnan(chain->pole.x) || first->type != LINK_BALL || first->give == 0)
        return;
    const Link spinner = {
        .type = LINK_REVOLUTE, .axis = vec3_normalize(link_local(first, chain_tip(chain))), .max = INFINITY};
    const Vec3 spin =
        link_step_between(&spinner, vec3_cross(spinner.axis, fold_normal), link_local(first, chain->pole));
    link_step(first, vec3_scale(spin, chain->weight));
    chain_place(chain, 0);
}

void chain_aim(const Chain *chain, Vec3 fold_normal, double share) {
    Link *first = chain_link(chain, 0);
    const Vec3 tip = link_local(first, chain_tip(chain)), target = link_local(first, chain->target);
    Vec3 step = link_step_between(first, tip, target);
    if (first->type == LINK_BALL && vec3_length(step) == 0 && vec3_dot(tip, target) < 0)
        step = vec3_scale(fold_normal, PI);
    link_step(first, vec3_scale(step, share));
    chain_place(chain, 0);
    face_pole(chain, fold_normal);
}
