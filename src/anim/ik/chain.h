// What the solvers of inverse kinematics share.
#pragma once

#include "anim/ik/ik.h"

// The joints from a goal's root down to its effector, each the parent of the next.
typedef struct Chain {
    Posture *posture;
    const Affine *rest; // of all the skeleton's joints
    const int *joints;
    int count;
    Vec3 target, pole;
    double weight; // the target already allows for it
} Chain;

static inline Link *chain_link(const Chain *chain, int place) {
    return &chain->posture->links[chain->joints[place]];
}

static inline Vec3 chain_point(const Chain *chain, int place) {
    return chain_link(chain, place)->frame.origin;
}

static inline Vec3 chain_tip(const Chain *chain) {
    return chain_point(chain, chain->count - 1);
}

// Works out the frames from this place down.
void chain_place(const Chain *chain, int first);
double chain_length(const Chain *chain);

// The unit normal, in the space of the chain's first link, about which the joints below that one turn to fold
// it further. The first turns the other way, and so the middle comes to stand out along normal x (root -
// tip).
Vec3 chain_fold_normal(const Chain *chain);
// Turns the first link, by `share` of the way, so that the tip lies toward the target. Then spins it about
// that line until the fold faces the pole.
void chain_aim(const Chain *chain, Vec3 fold_normal, double share);

void ik_two_bone(const Chain *chain);
// Folds or unfolds the chain to the target's distance and aims it, as a start for the two solvers below.
void ik_guess(const Chain *chain, Arena *arena);

// Chains that share joints, and so are solved together.
typedef struct Reach {
    Posture *posture;
    const Chain *chains;
    int chain_count;
    const int *joints; // all of theirs, ascending
    int joint_count;
    const bool *moves; // by joint here and then by chain: whether it can move that chain's tip
    double length;     // of the longest chain; above 0
    int iterations;
} Reach;

// As a share of the length: nearer than this is there.
#define IK_TOLERANCE 1e-9

// Works out the frames of all its joints.
void reach_place(const Reach *reach);
void ik_ccd(const Reach *reach, Arena *arena);
void ik_jacobian(const Reach *reach, Arena *arena);
