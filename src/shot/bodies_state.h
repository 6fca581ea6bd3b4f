// What the files behind bodies.h share.
#pragma once

#include "physics/rigid/body.h"
#include "physics/rigid/exposure.h"
#include "shot/bodies.h"

// In the world's list, members come first, then one body for each fixed collider, and then the anchors that
// joints hang from. A body's tag is its node.

// An object with a `body`, or a limb of a ragdoll.
typedef struct Member {
    int node;  // that guides it
    int owner; // that has the `body`
    const BodyParams *params;
    RigidShape *shape;

    double release;
    Vec3 earlier_velocity, earlier_spin;
    Movable movable;
} Member;

// A node that a member places.
typedef struct Rider {
    int node, member;
    Affine body_from_node;
} Rider;

typedef struct Fixture {
    RigidShape shape;
    uint64_t built, seen; // hashes of the collider that the shape is of, and of that in the last tick
} Fixture;

// A ragdoll's joint.
typedef struct Socket {
    int joint;      // in the world
    int parent;     // the node of the skeleton's joint above
    bool steady;    // its limits count from `zero`, and not from where it is let go
    RigidPose zero; // in the space of that node
} Socket;

struct Bodies {
    const Scene *scene;
    RigidWorld world;
    ARRAY(Member) members;
    ARRAY(Rider) riders;
    int *rider_of; // by node; -1 for none
    Fixture *fixtures;
    size_t fixture_count;
    size_t joint_count; // of `physics.joints`, which come first in the world
    ARRAY(Socket) sockets;
    ARRAY(RigidShape *) shapes;
    ARRAY(RigidHit) hits; // of the last frame's length
    Exposure exposure;
    ARRAY(int) waters; // the nodes of `water` objects that are no colliders or bodies
    bool has_ragdolls;
    bool pushed; // some simulator has a movable
};

// Shares shapes among bodies while they are made. Zero is empty.
typedef struct ShapeShelf {
    Table shapes, cuts;
    ARRAY(struct Cutting) cuttings;
} ShapeShelf;

// The shape of a body, in the space of `frame`. NULL after a mistake.
RigidShape *bodies_shape_of(Bodies *bodies, ShapeShelf *shelf, const Prop *prop, const RigidPose *frame,
                            Report *report);
void bodies_clear_shelf(ShapeShelf *shelf);
// Brings the fixture's shape up to date, and returns it; NULL if the collider is empty.
const RigidShape *bodies_fit_fixture(const Scene *scene, Fixture *fixture, const Collider *collider);

// Returns its place. The shape is in the space of the node's rigid frame.
int bodies_add_member(Bodies *bodies, const Stage *stage, int node, int owner, RigidShape *shape,
                      double mass);
void bodies_add_rider(Bodies *bodies, const Stage *stage, int node, int member);
// Fixes it to its member where the stage has it.
void bodies_seat_rider(const Bodies *bodies, const Stage *stage, Rider *rider);
RigidShape *bodies_new_shape(Bodies *bodies);
// Lets go of the members that have no release time.
void bodies_begin(Bodies *bodies);
// Its own or its group's; NULL if there is none.
const char *bodies_name(const Bodies *bodies, int body);
// The member that a node is, or is carried by; or -1.
int bodies_member_at(const Bodies *bodies, int node);

void bodies_find_waters(Bodies *bodies);
// Sets each member's acceleration and torque for the coming tick.
void bodies_feel_forces(Bodies *bodies, const Stage *stage, const Tick *tick);

bool bodies_add_ragdoll(Bodies *bodies, const Stage *stage, const Prop *prop, Report *report);
// Fits the ragdolls' joints and riders to the stage, for the limbs that are still guided.
void bodies_fit_ragdolls(Bodies *bodies, const Stage *stage);

// The scene's joints take the places that were left for them, and add their anchors.
bool bodies_add_joints(Bodies *bodies, const Stage *stage, const List *joints, Report *report);
// From the joints as they are at the end of the coming tick.
void bodies_control_joints(Bodies *bodies, const List *joints);

static inline RigidSurface bodies_surface_of(const BodyParams *params) {
    return (RigidSurface){params->friction, scalar_or(params->static_friction, params->friction),
                          params->rolling_friction, params->restitution};
}

static inline const Json *bodies_source(const Scene *scene, int node, const char *key) {
    return json_follow(scene->nodes.items[node].entity->source, key);
}
