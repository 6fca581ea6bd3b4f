// Whether the `joints` and `ik` of an object suit its skeleton.
#include "anim/controls.h"
#include "anim/shapes.h"
#include "base/text.h"

#include <stdio.h>

// Those that share joints are solved as one dense system.
enum { MOST_JACOBIAN_GOALS = 64 };

typedef struct Review {
    const Controls *controls;
    Skeleton skeleton;
    Table names;
    Arena arena;
    char key[sizeof((Complaint *)0)->key];
    Complaint *complaint;
} Review;

static const char *key_of(Review *review, const char *list, size_t index, const char *member) {
    snprintf(review->key, sizeof review->key, "%s[%zu].%s", list, index, member);
    return review->key;
}

static bool check_known(Review *review, const char *key, const char *name) {
    return !name || joint_names_find(&review->names, name) != NO_JOINT ||
           joint_names_complain(&review->skeleton, name, key, review->complaint);
}

static bool check_no_loop(Review *review) {
    int looped = NO_JOINT;
    const Skeleton listed = skeleton_as_listed(review->controls, &review->arena);
    skeleton_parents_first(&listed, &looped, &review->arena);
    if (looped == NO_JOINT)
        return true;
    Text loop = {0};
    int joint = looped;
    do {
        text_printf(&loop, "%s -> ", listed.joints[joint].name);
        joint = listed.joints[joint].parent;
    } while (joint != looped && loop.length < 500);
    param_format_complaint(review->complaint, key_of(review, "joints", (size_t)looped, "parent"),
                           "parents form a loop, %s%s; remove one \"parent\"", loop.bytes,
                           joint == looped ? listed.joints[joint].name : "...");
    text_free(&loop);
    return false;
}

static bool check_joints(Review *review, bool loaded, bool drawn) {
    const JointControl *listed = review->controls->joints.items;
    bool *seen = arena_alloc(&review->arena, review->skeleton.count, sizeof *seen);
    for (size_t i = 0; i < review->controls->joints.count; i++) {
        if (!drawn && !isnan(listed[i].radius))
            return param_complain(review->complaint, key_of(review, "joints", i, "radius"),
                                  "only a \"skeleton\" draws its bones; remove this");
        if (loaded && listed[i].parent)
            return param_complain(review->complaint, key_of(review, "joints", i, "parent"),
                                  "the file's joints keep their parents; remove this");
        if (!check_known(review, key_of(review, "joints", i, "name"), listed[i].name) ||
            !check_known(review, key_of(review, "joints", i, "parent"), listed[i].parent))
            return false;
        const int joint = joint_names_find(&review->names, listed[i].name);
        if (joint != NO_JOINT && seen[joint])
            return param_complain(review->complaint, key_of(review, "joints", i, "name"),
                                  "the joint \"%s\" is listed twice; rename or remove one", listed[i].name);
        if (joint != NO_JOINT)
            seen[joint] = true;
    }
    return loaded || check_no_loop(review);
}

static bool check_goal(Review *review, size_t index, const JointControl **by_joint) {
    const IkGoal *goal = (const IkGoal *)review->controls->ik.items + index;
    if (!check_known(review, key_of(review, "ik", index, "effector"), goal->effector) ||
        !check_known(review, key_of(review, "ik", index, "root"), goal->root))
        return false;
    const int effector = joint_names_find(&review->names, goal->effector);
    const int root = joint_names_find(&review->names, goal->root);
    if (effector == NO_JOINT)
        return true;
    const Joint *joints = review->skeleton.joints;
    int above = 0;
    bool passed_root = false, slides = false;
    for (int joint = joints[effector].parent; joint != NO_JOINT && !passed_root;
         joint = joints[joint].parent) {
        passed_root = joint == root;
        above++;
        if (above == 1 || passed_root || (above == 2 && root == NO_JOINT))
            slides |= by_joint[joint] && by_joint[joint]->type == LINK_PRISMATIC;
    }
    if (root != NO_JOINT && !passed_root)
        return param_complain(review->complaint, key_of(review, "ik", index, "root"),
                              "\"%.200s\" does not carry \"%.200s\"; name a joint above the effector",
                              goal->root, goal->effector);
    const LinkType tip = by_joint[effector] ? (LinkType)by_joint[effector]->type : LINK_BALL;
    if (!isnan(goal->rotation.x) && (tip == LINK_PRISMATIC || tip == LINK_FIXED))
        return param_complain(review->complaint, key_of(review, "ik", index, "rotation"),
                              "\"%.200s\" cannot turn; make it a ball or revolute joint, or remove this",
                              goal->effector);
    if (!above && tip != LINK_PRISMATIC)
        return param_complain(review->complaint, key_of(review, "ik", index, "effector"),
                              "no joint carries \"%.200s\", so it cannot reach; name the far end of a limb",
                              goal->effector);
    if (goal->solver == SOLVER_TWO_BONE && goal->iterations > 0)
        return param_complain(review->complaint, key_of(review, "ik", index, "iterations"),
                              "\"two_bone\" is exact at once; remove this");
    if (goal->solver == SOLVER_TWO_BONE && (above < 2 || slides))
        return param_complain(review->complaint, key_of(review, "ik", index, "solver"),
                              "this needs two joints that turn above \"%.200s\"; use \"jacobian\"",
                              goal->effector);
    return true;
}

static bool check_goals(Review *review) {
    const JointControl **by_joint = controls_by_joint(review->controls, &review->skeleton, &review->arena);
    const IkGoal *goals = review->controls->ik.items;
    for (size_t i = 0, dense = 0; i < review->controls->ik.count; i++) {
        if (!check_goal(review, i, by_joint))
            return false;
        dense += goals[i].solver == SOLVER_JACOBIAN;
        if (dense > MOST_JACOBIAN_GOALS)
            return param_complain(review->complaint, "ik",
                                  "at most %d goals can use \"jacobian\"; give some another \"solver\"",
                                  MOST_JACOBIAN_GOALS);
    }
    return true;
}

bool rigging_check(const Rigging *rigging, const void *values, Complaint *complaint) {
    Review review = {.controls = values, .complaint = complaint};
    if (!review.controls->joints.count && !review.controls->ik.count)
        return true;
    review.skeleton = rigging_skeleton(rigging, values, &review.arena);
    review.names = joint_names_index(&review.skeleton);
    const bool sound =
        check_joints(&review, rigging->skeleton(values) != NULL, rigging == &SKELETON_RIGGING) &&
        check_goals(&review);
    table_free(&review.names);
    arena_free(&review.arena);
    return sound;
}
