// Constraints move and turn a node after its own keys have placed it. They work in the world's space.
#pragma once

#include "math/quat.h"
#include "value/spot.h"

extern const ParamFamily CONSTRAINT_FAMILY;

// The keys that steer objects, lights, cameras and simulators alike.
typedef struct Steering {
    Spot look_at;
    List constraints; // of Variants
} Steering;

extern const ParamType STEERING_TYPE;

static inline bool steering_looks(const Steering *steering) {
    return steering->look_at.node.name || !isnan(steering->look_at.point.x);
}

static inline bool steering_is_used(const Steering *steering) {
    return steering_looks(steering) || steering->constraints.count;
}

// A node that is being steered, and what it can see of the rest.
typedef struct Steered {
    Affine world_from_node;
    Affine world_from_parent;
    Vec3 forward, up; // in the node's space
    Vec3 world_up;
    double sight; // set to the distance of what it last looked at
    int copy;     // its index in a repeat

    const int *links;         // the nodes that its NodeRefs stand for
    const Affine *transforms; // world_from_node of all nodes
    // The shapes of a node and its children, in that node's space. NULL after a mistake.
    struct Ground *(*ground)(void *context, int node);
    void *context;
} Steered;

// Fails if a ground does, with an empty complaint, or else with a complaint at a key of the node.
bool steering_apply(const Steering *steering, Steered *node, Complaint *complaint);
// Whether it sets the way that the node faces.
bool steering_turns(const Steering *steering);
