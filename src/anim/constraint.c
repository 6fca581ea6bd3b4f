#include "anim/constraint.h"

#include "anim/constraint_type.h"

#include <stdio.h>

static Affine place_of(const Steered *node, Spot spot) {
    return spot.node.name ? node->transforms[node->links[spot.node.slot]] : affine_translation(spot.point);
}

void steered_turn(Steered *node, Quat turn) {
    Affine *place = &node->world_from_node;
    *place = (Affine){quat_rotate(turn, place->x), quat_rotate(turn, place->y), quat_rotate(turn, place->z),
                      place->origin};
}

Quat steered_twist(Vec3 axis, Vec3 from, Vec3 to) {
    from = vec3_across(vec3_normalize(from), axis);
    to = vec3_across(vec3_normalize(to), axis);
    if (vec3_length(from) < 1e-9 || vec3_length(to) < 1e-9)
        return quat_identity();
    return quat_from_axis_angle(axis, scalar_atan2(vec3_dot(vec3_cross(from, to), axis), vec3_dot(from, to)));
}

typedef struct LookAt {
    Spot target;
    Vec3 forward, up;
    bool upright;
    double weight;
} LookAt;

#define TARGET(Struct)                                                                                       \
    {                                                                                                        \
        PARAM(Struct, target, VEC3, NULL, "A name, or a point in the world"),                                \
            .flags = PARAM_REQUIRED | PARAM_OR_NODE | PARAM_POSED_FIRST, .unit = "m"                         \
    }

static const Param LOOK_AT_PARAMS[] = {
    TARGET(LookAt),
    {PARAM(LookAt, forward, VEC3, NULL,
           "Its own axis to aim; by default +Z, a camera's line of sight, or a light's direction"),
     .flags = PARAM_NONZERO},
    {PARAM(LookAt, up, VEC3, NULL, "The direction in the world that its top keeps to; by default +Y"),
     .flags = PARAM_NONZERO},
    {PARAM(LookAt, upright, BOOL, "false", "Whether it turns about the up direction alone")},
    WEIGHT_PARAM(LookAt),
};

static bool look_at(const void *values, Steered *node, Complaint *complaint) {
    (void)complaint;
    const LookAt *look = values;
    const Vec3 sight = vec3_sub(place_of(node, look->target).origin, node->world_from_node.origin);
    const Vec3 up = vec3_normalize(isnan(look->up.x) ? node->world_up : look->up);
    const Vec3 forward =
        affine_vector(&node->world_from_node, isnan(look->forward.x) ? node->forward : look->forward);
    if (vec3_length(sight) == 0)
        return true;
    Quat turn = look->upright ? steered_twist(up, forward, sight) : quat_between(forward, sight);
    if (!look->upright) {
        const Vec3 top = quat_rotate(turn, affine_vector(&node->world_from_node, node->up));
        turn = quat_multiply(steered_twist(vec3_normalize(sight), top, up), turn);
    }
    steered_turn(node, look->weight == 1 ? turn : quat_slerp(quat_identity(), turn, look->weight));
    node->sight = scalar_lerp(node->sight, vec3_length(sight), look->weight);
    return true;
}

typedef enum { TURN_NONE, TURN_FULLY, TURN_HEADING } Turning;

typedef struct Follow {
    Spot target;
    Vec3 offset, axes;
    int turn;
    double weight;
} Follow;

static const Param FOLLOW_PARAMS[] = {
    TARGET(Follow),
    {PARAM(Follow, offset, VEC3, "[0, 0, 0]", "From the target; it turns as \"turn\" says"), .unit = "m"},
    {PARAM(Follow, turn, ENUM, "\"none\"",
           "Whether it also turns with the target, or about the vertical alone"),
     CHOICES("none", "fully", "heading"), .flags = PARAM_SWITCH},
    {PARAM(Follow, axes, VEC3, "[1, 1, 1]", "How much it follows along each of the world's axes"),
     RANGE(0, 1)},
    WEIGHT_PARAM(Follow),
};

static bool follow(const void *values, Steered *node, Complaint *complaint) {
    (void)complaint;
    const Follow *own = values;
    const Affine target = place_of(node, own->target);
    const Quat turn = own->turn == TURN_FULLY     ? quat_from_affine(&target)
                      : own->turn == TURN_HEADING ? steered_twist((Vec3){0, 1, 0}, (Vec3){0, 0, 1}, target.z)
                                                  : quat_identity();
    const Vec3 goal = vec3_add(target.origin, quat_rotate(turn, own->offset)),
               here = node->world_from_node.origin;
    node->world_from_node.origin =
        vec3_add_scaled(here, vec3_mul(vec3_sub(goal, here), own->axes), own->weight);
    steered_turn(node, quat_slerp(quat_identity(), turn, own->weight));
    return true;
}

typedef struct Leash {
    Spot target;
    double min, max, weight;
} Leash;

static const Param LEASH_PARAMS[] = {
    TARGET(Leash),
    {PARAM(Leash, min, NUMBER, "0", "The nearest that it may be"), NOT_NEGATIVE, .unit = "m"},
    {PARAM(Leash, max, NUMBER, NULL, "The furthest that it may be"), NOT_NEGATIVE, .unit = "m"},
    WEIGHT_PARAM(Leash),
};

static bool check_leash(const void *values, Complaint *complaint) {
    const Leash *leash = values;
    return !(leash->max < leash->min) ||
           param_complain(complaint, "max", "is %g, but \"min\" is %g; swap them", leash->max, leash->min);
}

static bool keep_distance(const void *values, Steered *node, Complaint *complaint) {
    (void)complaint;
    const Leash *leash = values;
    const Vec3 offset = vec3_sub(node->world_from_node.origin, place_of(node, leash->target).origin);
    const double distance = vec3_length(offset);
    const double kept = scalar_clamp(distance, leash->min, scalar_or(leash->max, INFINITY));
    node->world_from_node.origin =
        vec3_add_scaled(node->world_from_node.origin, distance > 0 ? vec3_normalize(offset) : (Vec3){0, 1, 0},
                        (kept - distance) * leash->weight);
    return true;
}

static const ConstraintType LOOK_AT = {
    {"look_at", "Turns it to face a target", PARAM_TABLE(LookAt, LOOK_AT_PARAMS)}, look_at};
static const ConstraintType FOLLOW = {{"follow", "Moves it to a target, without taking on the target's scale",
                                       PARAM_TABLE(Follow, FOLLOW_PARAMS)},
                                      follow};
static const ConstraintType LEASH = {{"distance", "Keeps it within a range of distances from a target",
                                      PARAM_TABLE(Leash, LEASH_PARAMS), .check = check_leash},
                                     keep_distance};

static const ParamType *const TYPES[] = {&LOOK_AT.params,
                                         &FOLLOW.params,
                                         &LEASH.params,
                                         &CONSTRAINT_RIDE.params,
                                         &CONSTRAINT_SCATTER.params,
                                         NULL};

const ParamFamily CONSTRAINT_FAMILY = {"constraint", TYPES};

static const Param STEERING_PARAMS[] = {
    {PARAM(Steering, look_at, VEC3, NULL,
           "A name, or a point in its parent's space, to turn its +Z, line of sight or direction to"),
     .flags = PARAM_OR_NODE | PARAM_POSED_FIRST, .unit = "m"},
    {PARAM(Steering, constraints, LIST, "[]", "They move and turn it in their order, before look_at"),
     ITEMS(VARIANT, .family = &CONSTRAINT_FAMILY), RANGE(0, 1000)},
};

const ParamType STEERING_TYPE = {"steering", "Keys that every object, light, camera and simulator also takes",
                                 PARAM_TABLE(Steering, STEERING_PARAMS)};

bool steering_apply(const Steering *steering, Steered *node, Complaint *complaint) {
    const Variant *constraints = steering->constraints.items;
    for (size_t i = 0; i < steering->constraints.count; i++) {
        const ConstraintType *type = (const ConstraintType *)constraints[i].type;
        if (type->needs_ground && !node->grounds)
            continue;
        if (!type->apply(constraints[i].values, node, complaint)) {
            snprintf(complaint->key, sizeof complaint->key, "constraints[%zu]", i);
            return false;
        }
    }
    LookAt look = {steering->look_at, vec3_all(NAN), vec3_all(NAN), false, 1};
    look.target.point = affine_point(&node->world_from_parent, look.target.point);
    return !steering_looks(steering) || look_at(&look, node, complaint);
}

bool steering_turns(const Steering *steering) {
    bool turns = steering_looks(steering);
    for (size_t i = 0; i < steering->constraints.count; i++) {
        const Variant *constraint = (const Variant *)steering->constraints.items + i;
        turns |=
            constraint->type == &LOOK_AT.params ||
            (constraint->type == &FOLLOW.params && ((const Follow *)constraint->values)->turn != TURN_NONE);
    }
    return turns;
}

bool steering_moves(const Steering *steering) {
    bool moves = false;
    for (size_t i = 0; i < steering->constraints.count; i++)
        moves |= ((const Variant *)steering->constraints.items)[i].type == &FOLLOW.params;
    return moves;
}
