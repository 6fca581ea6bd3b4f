// A small ball's way through one tick, among colliders.
#pragma once

#include "physics/collider.h"

typedef struct Ball {
    Vec3 from, to;    // where it is at `start`, and at the end of the tick if nothing is in the way
    Vec3 early, late; // its velocity at those two moments
    double start;     // a share of the tick
    double radius, mass, friction, restitution;
} Ball;

// A blow to a rigid body, kept until all the balls have moved.
typedef struct Reaction {
    Movable *body;
    Vec3 point, normal, impulse;
    double share;
    double closing, ball_speed; // along the normal: how fast the two met, and the ball's part in that
} Reaction;

typedef ARRAY(Reaction) Reactions;

typedef struct Bounce {
    Touch touch;  // the first
    double speed; // at which it closed on the surface then
    bool rests;   // it ends the tick lying or sliding on something
} Bounce;

// Lists all that the ball can reach in the tick, bounces and blows included.
void ball_find_colliders(const Ball *ball, const Colliders *colliders, ColliderList *near);
// Mends `to` and `late`, and leaves `from`, `early` and `start` at the last touch. False if it met nothing.
bool ball_bounce(Ball *ball, const ColliderList *near, double step, Reactions *reactions, Bounce *bounce);
// Hands the blows to their bodies, and empties the list.
void reactions_apply(Reactions *reactions);
