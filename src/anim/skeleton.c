#include "anim/controls.h"

#include "anim/shapes.h"
#include "base/text.h"

#include <stdio.h>
#include <string.h>

// Those that share joints are solved as one dense system.
enum { MOST_JACOBIAN_GOALS = 64, LONGEST_NAME = 200 };

static const Param JOINT_PARAMS[] = {
    {PARAM(JointControl, name, STRING, NULL, "Others reach it as \"skeleton/name\""),
     .flags = PARAM_REQUIRED | PARAM_INDEXED},
    {PARAM(JointControl, parent, STRING, NULL, "The joint that carries it"), .flags = PARAM_INDEXED},
    {PARAM(JointControl, offset, VEC3, "[0, 0, 0]",
           "From its parent; for a file's joint, added to the file's"),
     .unit = "m"},
    {PARAM(JointControl, type, ENUM, "\"ball\"",
           "Whether it turns freely, turns about the axis, or slides along it"),
     CHOICES("ball", "revolute", "prismatic", "fixed")},
    {PARAM(JointControl, axis, VEC3, NULL,
           "In its own space; by default Z. For a ball, the direction of its bone, by default to its first "
           "child"),
     .flags = PARAM_NONZERO | PARAM_FIXED},
    {PARAM(JointControl, value, VEC3, "0",
           "An angle, metres if it slides, or for a ball angles about X, Y and Z"),
     .flags = PARAM_UNIFORM, .unit = "degrees"},
    {PARAM(JointControl, limits, VEC2, NULL,
           "The least and greatest value; for a ball, twist about its bone")},
    {.name = "swing",
     .kind = PARAM_NUMBER,
     .offset = offsetof(JointControl, cone),
     .help = "How far a ball's bone may swing; by default the wider of its limits",
     RANGE(0, 180),
     .unit = "degrees"},
    {PARAM(JointControl, stiffness, NUMBER, "0",
           "How much of the work of reaching it leaves to others; 1 locks it"),
     RANGE(0, 1)},
    {PARAM(JointControl, radius, NUMBER, NULL,
           "Of the bone that ends here, where bones are drawn; 0 hides it"),
     NOT_NEGATIVE, .unit = "m"},
};

static bool check_joint(const void *values, Complaint *complaint) {
    const JointControl *joint = values;
    const Vec3 value = joint->value;
    if (!*joint->name || strchr(joint->name, '/') || strlen(joint->name) > LONGEST_NAME)
        return param_complain(complaint, "name", "a name takes 1 to %d characters, and no slash",
                              LONGEST_NAME);
    if (joint->limits.x > joint->limits.y)
        return param_complain(complaint, "limits", "%g is above %g; put the least first", joint->limits.x,
                              joint->limits.y);
    if (joint->type == LINK_BALL)
        return true;
    if (!isnan(joint->cone))
        return param_complain(complaint, "swing", "only a ball joint has one; use \"limits\"");
    if (value.x != value.y || value.x != value.z)
        return param_complain(complaint, "value", "only a ball joint takes three angles; give one number");
    const char *unused = value.x != 0              ? "value"
                         : !isnan(joint->limits.x) ? "limits"
                         : !isnan(joint->axis.x)   ? "axis"
                                                   : NULL;
    return joint->type != LINK_FIXED || !unused ||
           param_complain(complaint, unused, "a fixed joint does not move; remove this, or change \"type\"");
}

const ParamType JOINT_CONTROL_TYPE = {"joint", "A joint of a skeleton",
                                      PARAM_TABLE(JointControl, JOINT_PARAMS), .check = check_joint};

static const Param GOAL_PARAMS[] = {
    {PARAM(IkGoal, effector, STRING, NULL, "The joint that reaches"),
     .flags = PARAM_REQUIRED | PARAM_INDEXED},
    {PARAM(IkGoal, target, VEC3, NULL, "A point in the world, or the name of something"),
     .flags = PARAM_REQUIRED | PARAM_OR_NODE | PARAM_POSED_FIRST, .unit = "m"},
    {PARAM(IkGoal, solver, ENUM, "\"jacobian\"",
           "Exact for a limb, cyclic coordinate descent, or damped least squares"),
     CHOICES("two_bone", "ccd", "jacobian")},
    {PARAM(IkGoal, root, STRING, NULL,
           "The highest joint that moves. By default two above the effector for two_bone, and otherwise the "
           "top, or in a file the first after a fork"),
     .flags = PARAM_INDEXED},
    {PARAM(IkGoal, pole, VEC3, NULL, "A point in the world, or a name, that the knee or elbow points to"),
     .flags = PARAM_OR_NODE | PARAM_POSED_FIRST, .unit = "m"},
    {PARAM(IkGoal, rotation, VEC3, NULL,
           "Holds the effector turned by this from its rest, in the skeleton's space; [0, 0, 0] keeps a foot "
           "level"),
     .unit = "degrees"},
    {PARAM(IkGoal, weight, NUMBER, "1", "How much of the way to the target it goes"), RANGE(0, 1)},
    {PARAM(IkGoal, iterations, INT, NULL, "The most steps that ccd and jacobian take; by default 300"),
     RANGE(1, 10000)},
};

const ParamType IK_GOAL_TYPE = {"ik", "A joint that reaches for a target", PARAM_TABLE(IkGoal, GOAL_PARAMS)};

static void add_name(Table *names, const char *name, size_t joint) {
    int *slot = table_slot(names, name, strlen(name));
    *slot = *slot == TABLE_ABSENT ? (int)joint : *slot;
}

Table joint_names_index(const Skeleton *skeleton) {
    Table names = {0};
    for (size_t i = 0; i < skeleton->count; i++)
        if (skeleton->joints[i].name)
            add_name(&names, skeleton->joints[i].name, i);
    for (size_t i = 0; i < skeleton->count; i++) {
        const char *colon = skeleton->joints[i].name ? strrchr(skeleton->joints[i].name, ':') : NULL;
        if (colon)
            add_name(&names, colon + 1, i);
    }
    return names;
}

int joint_names_find(const Table *names, const char *name) {
    const int joint = name ? table_get(names, name, strlen(name)) : TABLE_ABSENT;
    return joint == TABLE_ABSENT ? NO_JOINT : joint;
}

const JointControl **controls_by_joint(const Controls *controls, const Skeleton *skeleton, Arena *arena) {
    const JointControl **by_joint = arena_alloc(arena, skeleton->count, sizeof(const JointControl *));
    const JointControl *listed = controls->joints.items;
    Table names = controls->joints.count ? joint_names_index(skeleton) : (Table){0};
    for (size_t i = 0; i < controls->joints.count; i++) {
        const int joint = joint_names_find(&names, listed[i].name);
        if (joint != NO_JOINT)
            by_joint[joint] = &listed[i];
    }
    table_free(&names);
    return by_joint;
}

// The scene's joints as it lists them, so a parent may come after its child.
static Skeleton listed_joints(const Controls *controls, Arena *arena) {
    const JointControl *listed = controls->joints.items;
    Joint *joints = arena_alloc(arena, controls->joints.count, sizeof *joints);
    const Skeleton skeleton = {joints, controls->joints.count};
    for (size_t i = 0; i < skeleton.count; i++)
        joints[i] = (Joint){listed[i].name, NO_JOINT, {listed[i].offset, quat_identity(), vec3_all(1)}};
    Table names = joint_names_index(&skeleton);
    for (size_t i = 0; i < skeleton.count; i++)
        joints[i].parent = joint_names_find(&names, listed[i].parent);
    table_free(&names);
    return skeleton;
}

// Moves parents in front of their children. `*looped` gets a listed joint that is its own ancestor, if any.
static Skeleton parents_first(const Skeleton *listed, int *looped, Arena *arena) {
    enum { UNSEEN = 0, CLIMBING = -1 };
    Joint *joints = arena_alloc(arena, listed->count, sizeof *joints);
    int *places = arena_alloc(arena, listed->count, sizeof *places); // one more than each one's new place
    int *climb = arena_alloc(arena, listed->count, sizeof *climb), placed = 0;
    for (int start = 0; start < (int)listed->count; start++) {
        int length = 0, top = start;
        for (; top != NO_JOINT && places[top] == UNSEEN; top = listed->joints[top].parent) {
            places[top] = CLIMBING;
            climb[length++] = top;
        }
        if (top != NO_JOINT && places[top] == CLIMBING)
            *looped = top;
        for (int parent = top == NO_JOINT || places[top] == CLIMBING ? NO_JOINT : places[top] - 1;
             length-- > 0;) {
            joints[placed] = listed->joints[climb[length]];
            joints[placed].parent = parent;
            parent = placed++;
            places[climb[length]] = placed;
        }
    }
    return (Skeleton){joints, listed->count};
}

Skeleton rigging_skeleton(const Rigging *rigging, const void *values, Arena *arena) {
    const Skeleton *loaded = rigging->skeleton(values);
    if (loaded)
        return *loaded;
    int looped;
    const Skeleton listed = listed_joints(values, arena);
    return parents_first(&listed, &looped, arena);
}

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
    if (!name || joint_names_find(&review->names, name) != NO_JOINT)
        return true;
    Guess guess = {.typed = name};
    for (size_t i = 0; i < review->skeleton.count; i++)
        if (review->skeleton.joints[i].name)
            guess_offer(&guess, review->skeleton.joints[i].name);
    if (guess.best)
        return param_complain(review->complaint, key,
                              "no joint is named \"%.200s\"; did you mean \"%.200s\"?", name, guess.best);
    return param_complain(
        review->complaint, key,
        "no joint is named \"%.200s\"; use a name from \"joints\", or one that inspect lists", name);
}

static bool check_no_loop(Review *review) {
    int looped = NO_JOINT;
    const Skeleton listed = listed_joints(review->controls, &review->arena);
    parents_first(&listed, &looped, &review->arena);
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
    if (!above && !(by_joint[effector] && by_joint[effector]->type == LINK_PRISMATIC))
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
