// Constraints move and turn a node after its own keys have placed it. They work in the world's space.
#pragma once

#include "math/quat.h"
#include "value/spot.h"

#include <stdint.h>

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

typedef struct GroundPoint {
    Vec3 position, normal;
} GroundPoint;

// Where on a surface the copies of a repeat may stand, judged at time 0.
typedef struct Sowing {
    double spacing;
    Vec2 slopes, heights; // ranges, in degrees and metres; the second may be NaN
    int seed;
} Sowing;

// The surfaces of other nodes, as they are now and in the world.
struct Ground;
typedef struct GroundCalls {
    // NULL with a complaint, whose message is empty if the mistake has been reported.
    struct Ground *(*open)(void *context, int node, Complaint *complaint);
    // The first point on a line, from `reach` behind `from` on. The normal faces against the direction.
    bool (*drop)(struct Ground *ground, Vec3 from, Vec3 direction, double reach, GroundPoint *point);
    bool (*nearest)(struct Ground *ground, Vec3 from, GroundPoint *point);
    // The place of one copy, with a random number of its own from 0 to 1.
    bool (*site)(struct Ground *ground, const Sowing *sowing, uint64_t identity, int copy, GroundPoint *point,
                 double *dice, Complaint *complaint);
} GroundCalls;

// A node that is being steered, and what it can see of the rest.
typedef struct Steered {
    Affine world_from_node;
    Affine world_from_parent;
    Vec3 forward, up; // in the node's space
    Vec3 world_up;
    double sight;      // set to the distance of what it last looked at
    uint64_t identity; // the same for the copies of one repeat
    int copy;          // its index in a repeat

    const int *links;           // the nodes that its NodeRefs stand for
    const Affine *transforms;   // world_from_node of all nodes
    const GroundCalls *grounds; // NULL to leave out the constraints that need them
    void *context;
} Steered;

// A complaint is at a key of the node, or as GroundCalls leave it.
bool steering_apply(const Steering *steering, Steered *node, Complaint *complaint);
// Whether it sets the way that the node faces.
bool steering_turns(const Steering *steering);
// Whether it sets where the node is.
bool steering_moves(const Steering *steering);
