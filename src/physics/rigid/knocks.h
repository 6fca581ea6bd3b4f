// Collisions, one after another, before each substep. Each is resolved at its own moment and passes on to
// the contacts of the bodies that it moved, so that a knock travels through a Newton's cradle.
#pragma once

#include "physics/rigid/linkage.h"

// Zero is empty. A contact is numbered by its batch and lane.
typedef struct Knocks {
    ARRAY(uint32_t) queue;
    ARRAY(struct KnockMark) marks;     // by contact
    ARRAY(uint32_t) starts, contacts;  // of each body
    ARRAY(struct KnockRecord) records; // of this tick
    bool indexed;                      // in this tick
} Knocks;

void knocks_resolve(Knocks *knocks, size_t batch_count, const Linkage *linkage, const LinkMoment *moment);
// Ends the tick, and lists its hits in the world.
void knocks_report(Knocks *knocks, const Batch *batches, RigidWorld *world);
void knocks_free(Knocks *knocks);
