// Finds the pairs of boxes that may meet. It remembers them with room to spare, and looks again only for the
// boxes that outgrow that room. What it remembers changes its speed, and which pairs it gives needlessly.
#pragma once

#include "base/memory.h"
#include "physics/box_tree.h"

typedef enum {
    PRESENCE_NONE,
    PRESENCE_FIXED,   // never paired with another like it
    PRESENCE_ENDLESS, // fixed, and paired with all that are loose
    PRESENCE_LOOSE,
} Presence;

typedef struct BroadItem {
    Presence presence;
    Bounds box;
    Vec3 move;   // in one tick; a guess at where to leave room
    double room; // to leave on all sides
} BroadItem;

typedef ARRAY(uint64_t) PairKeys;

// Zero is empty.
typedef struct Broad {
    PairKeys pairs; // ascending
    PairKeys fresh, merged;
    ARRAY(struct BroadEntry) entries;
    ARRAY(uint32_t) moved, endless;
    BoxTree tree;
    size_t wear; // boxes moved since the tree was built
} Broad;

static inline uint64_t broad_key(uint32_t a, uint32_t b) {
    return a < b ? (uint64_t)a << 32 | b : (uint64_t)b << 32 | a;
}

// The count never changes.
void broad_update(Broad *broad, const BroadItem *items, size_t count, Pool *pool);
void broad_free(Broad *broad);
