// A skeleton in one pose, as forward and inverse kinematics work on it. All is in the skeleton's own space.
#pragma once

#include "anim/controls.h"

// A joint with its freedom. Angles are in radians.
typedef struct Link {
    int parent;
    LinkType type;
    JointPose base;        // where its freedom is measured from
    Vec3 axis;             // of unit length, in its own space
    Quat turn;             // of a ball
    double amount;         // of a revolute or prismatic joint
    double min, max, cone; // infinite where it is free
    double give;           // 1 less the stiffness; 0 if it cannot move
    Affine frame, place;   // before and after its own scale
} Link;

typedef struct Posture {
    Skeleton skeleton;
    bool loaded; // from a file
    Link *links;
    double *weights; // of morph targets
} Posture;

// The file's motion and the joints' values, without inverse kinematics. It lives in the arena.
Posture posture_forward(const Rigging *rigging, const void *values, double time, Arena *arena);
// Where each joint is at rest.
Affine *posture_rest(const Skeleton *skeleton, Arena *arena);

// Works out the frame of one link, whose parent's is up to date, or of all of them.
void posture_place(Posture *posture, int index);
void posture_place_all(Posture *posture);

// Moves a link as far as its type and limits allow, and leaves its frame as it was. The step is in the link's
// own space: an axis times an angle, or for a prismatic joint an offset.
void link_step(Link *link, Vec3 step);
// The step that brings the direction or, for a prismatic joint, the point `from` nearest to `to`.
Vec3 link_step_between(const Link *link, Vec3 from, Vec3 to);
// A point of the skeleton's space in the link's.
Vec3 link_local(const Link *link, Vec3 point);
// The angle by which a rotation turns about a unit axis, its swing aside.
double twist_about(Quat rotation, Vec3 axis);
