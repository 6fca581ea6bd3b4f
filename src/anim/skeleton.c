// Finds joints by name, and makes a skeleton of those that a scene lists.
#include "anim/controls.h"

#include "base/text.h"

#include <string.h>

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

bool joint_names_complain(const Skeleton *skeleton, const char *name, const char *key, Complaint *complaint) {
    Guess guess = {.typed = name};
    for (size_t i = 0; i < skeleton->count; i++)
        if (skeleton->joints[i].name)
            guess_offer(&guess, skeleton->joints[i].name);
    if (guess.best)
        return param_complain(complaint, key, "no joint is named \"%.200s\"; did you mean \"%.200s\"?", name,
                              guess.best);
    return param_complain(
        complaint, key, "no joint is named \"%.200s\"; use a name from \"joints\", or one that inspect lists",
        name);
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

Skeleton skeleton_as_listed(const Controls *controls, Arena *arena) {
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

Skeleton skeleton_parents_first(const Skeleton *listed, int *looped, Arena *arena) {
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
    const Skeleton listed = skeleton_as_listed(values, arena);
    return skeleton_parents_first(&listed, &looped, arena);
}
