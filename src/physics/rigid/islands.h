// Bodies that touch or are joined form an island, which sleeps once all of them have been still for a while.
#pragma once

#include "physics/rigid/pairs.h"

// In seconds.
#define ISLANDS_REST 0.5

// Zero is empty.
typedef struct Islands {
    ARRAY(struct Islander) members; // by body
} Islands;

// Whether anything has changed for a body that sleeps, or moves one that is guided.
bool islands_is_stirred(const RigidBody *body);
// Sets which bodies sleep through the coming tick.
void islands_update(Islands *islands, RigidWorld *world, const PairList *pairs, double step);
// Whether its controls ask for motion.
bool islands_joint_drives(const RigidJoint *joint);
