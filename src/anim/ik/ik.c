// Turns goals into chains, and hands those that share joints to their solver together.
#include "anim/ik/chain.h"

#include <string.h>

enum { USUAL_ITERATIONS = 300 };

typedef struct Problem {
    Posture *posture;
    const IkGoal *goals;
    int goal_count;
    Chain *chains;
    bool *solved;
    int *users; // by joint: how many chains of the group in hand it moves
} Problem;

void reach_place(const Reach *reach) {
    // A joint between two chains belongs to neither, so this goes through the whole span.
    for (int joint = reach->joints[0]; joint <= reach->joints[reach->joint_count - 1]; joint++)
        posture_place(reach->posture, joint);
}

static Chain make_chain(Posture *posture, const IkGoal *goal, const Table *names, const int *child_counts,
                        Arena *arena) {
    const int effector = joint_names_find(names, goal->effector), root = joint_names_find(names, goal->root);
    int count = 1;
    for (int top = effector; top != root && posture->links[top].parent != NO_JOINT; count++) {
        top = posture->links[top].parent;
        const bool past_limb = goal->solver == SOLVER_TWO_BONE
                                   ? count == 3
                                   : posture->loaded && count > 1 && child_counts[top] > 1;
        if (root == NO_JOINT && past_limb)
            break;
    }
    int *joints = arena_alloc(arena, (size_t)count, sizeof *joints);
    for (int i = count, joint = effector; i-- > 0; joint = posture->links[joint].parent)
        joints[i] = joint;
    return (Chain){.posture = posture, .joints = joints, .count = count, .weight = goal->weight};
}

// An effector's own turning does not move it, but its sliding does.
static int moving_count(const Chain *chain) {
    return chain->count - (chain_link(chain, chain->count - 1)->type != LINK_PRISMATIC);
}

static bool shares_joints(const Problem *problem, const Chain *chain) {
    for (int i = 0; i < moving_count(chain); i++)
        if (problem->users[chain->joints[i]] && chain_link(chain, i)->give > 0)
            return true;
    return false;
}

// The goal, and the later ones of its solver that are joined to it through joints that can move.
static int gather_group(Problem *problem, int first, int *members) {
    memset(problem->users, 0, problem->posture->skeleton.count * sizeof(int));
    int count = 0;
    for (int goal = first; goal < problem->goal_count; goal++) {
        const Chain *chain = &problem->chains[goal];
        const int solver = problem->goals[goal].solver;
        if (goal != first && (problem->solved[goal] || solver == SOLVER_TWO_BONE ||
                              solver != problem->goals[first].solver || !shares_joints(problem, chain)))
            continue;
        for (int i = 0; i < moving_count(chain); i++)
            problem->users[chain->joints[i]]++;
        problem->solved[goal] = true;
        members[count++] = goal;
        goal = first;
    }
    return count;
}

static Reach make_reach(const Problem *problem, const Chain *chains, int count, Arena *arena) {
    const size_t all = problem->posture->skeleton.count;
    int *places = arena_alloc(arena, all, sizeof *places), *joints = arena_alloc(arena, all, sizeof *joints);
    Reach reach = {.posture = problem->posture, .chains = chains, .chain_count = count, .joints = joints};
    for (int c = 0; c < count; c++) {
        for (int i = 0; i < chains[c].count; i++)
            places[chains[c].joints[i]] = 1;
        reach.length = scalar_max(reach.length, chain_length(&chains[c]));
    }
    reach.length = reach.length > 0 ? reach.length : 1;
    for (int joint = 0; joint < (int)all; joint++)
        if (places[joint])
            joints[places[joint] = reach.joint_count++] = joint;
    bool *moves = arena_alloc(arena, (size_t)reach.joint_count * (size_t)count, sizeof *moves);
    for (int c = 0; c < count; c++) {
        const int effector = chains[c].joints[chains[c].count - 1];
        // Above its own root, a tip is still moved by the joints that other chains turn.
        for (int joint = effector; joint != NO_JOINT; joint = reach.posture->links[joint].parent)
            if (problem->users[joint] && (joint != effector || moving_count(&chains[c]) == chains[c].count))
                moves[places[joint] * count + c] = true;
    }
    reach.moves = moves;
    return reach;
}

// The end of the chain that is its own.
static Chain own_part(const Problem *problem, Chain chain) {
    while (chain.count > 1 && problem->users[chain.joints[0]] > 1)
        chain.joints++, chain.count--;
    return chain;
}

static void solve_group(const Problem *problem, const int *members, int count, Arena *arena) {
    Chain *chains = arena_alloc(arena, (size_t)count, sizeof *chains);
    int iterations = 0;
    for (int c = 0; c < count; c++) {
        chains[c] = problem->chains[members[c]];
        chains[c].target = vec3_lerp(chain_tip(&chains[c]), chains[c].target, chains[c].weight);
        const int asked = problem->goals[members[c]].iterations;
        iterations = (int)scalar_max(iterations, asked > 0 ? asked : USUAL_ITERATIONS);
    }
    const IkSolver solver = problem->goals[members[0]].solver;
    if (solver == SOLVER_TWO_BONE) {
        ik_two_bone(chains);
        return;
    }
    Reach reach = make_reach(problem, chains, count, arena);
    reach.iterations = iterations;
    for (int c = 0; c < count; c++) {
        const Chain part = own_part(problem, chains[c]);
        ik_guess(&part, arena);
        reach_place(&reach);
    }
    (solver == SOLVER_CCD ? ik_ccd : ik_jacobian)(&reach, arena);
}

static void hold_rotation(const Chain *chain, Vec3 degrees) {
    Link *link = chain_link(chain, chain->count - 1);
    if (isnan(degrees.x))
        return;
    const Quat wanted = quat_multiply(quat_from_degrees(degrees),
                                      quat_from_affine(&chain->rest[chain->joints[chain->count - 1]]));
    const Quat change = quat_multiply(quat_conjugate(quat_from_affine(&link->place)), wanted);
    // The quaternions take a mirror as a flipped Z, which turns X and Y the other way.
    const double sense = affine_determinant(&link->frame) < 0 ? -1 : 1;
    const Quat own = {change.x * sense, change.y * sense, change.z, change.w};
    const Vec3 step =
        link->type == LINK_BALL ? quat_to_turn(own) : vec3_scale(link->axis, twist_about(own, link->axis));
    link_step(link, vec3_scale(step, chain->weight));
}

void ik_solve(Posture *posture, const Controls *controls, const IkPoints *points, Arena *arena) {
    const size_t count = controls->ik.count, all = posture->skeleton.count;
    if (!count)
        return;
    Problem problem = {posture,
                       controls->ik.items,
                       (int)count,
                       arena_alloc(arena, count, sizeof(Chain)),
                       arena_alloc(arena, count, sizeof(bool)),
                       arena_alloc(arena, all, sizeof(int))};
    int *child_counts = arena_alloc(arena, all, sizeof(int)),
        *members = arena_alloc(arena, count, sizeof(int));
    for (size_t i = 0; i < all; i++)
        if (posture->links[i].parent != NO_JOINT)
            child_counts[posture->links[i].parent]++;
    const Affine *rest = posture_rest(&posture->skeleton, arena);
    Table names = joint_names_index(&posture->skeleton);
    for (size_t i = 0; i < count; i++) {
        Chain *chain = &problem.chains[i];
        *chain = make_chain(posture, &problem.goals[i], &names, child_counts, arena);
        chain->rest = rest;
        chain->target = points[i].target;
        chain->pole = points[i].pole;
        problem.solved[i] = chain->weight == 0;
    }
    table_free(&names);

    for (int goal = 0; goal < (int)count; goal++) {
        if (problem.solved[goal])
            continue;
        Arena scratch = {0};
        const int member_count = gather_group(&problem, goal, members);
        solve_group(&problem, members, member_count, &scratch);
        arena_free(&scratch);
        for (int i = 0; i < member_count; i++)
            hold_rotation(&problem.chains[members[i]], problem.goals[members[i]].rotation);
        posture_place_all(posture);
    }
}
