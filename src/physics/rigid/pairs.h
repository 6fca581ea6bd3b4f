// The pairs of bodies that are near each other, with their manifolds, kept from tick to tick.
#pragma once

#include "physics/rigid/broad.h"
#include "physics/rigid/contact.h"
#include "physics/rigid/world.h"

enum { PAIRS_PER_PAGE = 128 };

typedef struct Pair {
    uint32_t a, b;
    uint32_t first, count; // its manifolds, in its page
    RigidPose found;       // B's pose in A's space when they were found
    double clear;          // they had no other contact within this gap; negative if that is unknown
} Pair;

typedef ARRAY(Manifold) ManifoldPage;

typedef struct PairList {
    ARRAY(Pair) pairs;         // by broad_key
    ARRAY(ManifoldPage) pages; // one for each PAIRS_PER_PAGE pairs, which a thread fills alone
} PairList;

typedef struct Seams {
    ARRAY(struct Floor) floors; // by body
} Seams;

// Takes out the contacts with the seams between fixed shapes that lie flush, as in a floor of tiles.
void seams_hide(Seams *seams, PairList *list, const RigidWorld *world);

// Zero is empty.
typedef struct Pairs {
    PairList now, last;
    ARRAY(const Pair *) sources; // for each of `now`, the same pair in `last` or NULL
    ARRAY(BroadItem) items;      // for each body
    ARRAY(bool) grounded;        // for each body: something guided bore it in the last tick
    ARRAY(uint32_t) exemptions;  // where each body's start in the world's list, and then their end
    ARRAY(ContactScratch) scratch;
    Broad broad;
    Seams seams;
} Pairs;

// Sorts the world's exemptions.
void pairs_start(Pairs *pairs, RigidWorld *world);
void pairs_update(Pairs *pairs, const RigidWorld *world, const RigidTick *tick);
void pairs_archive(Pairs *pairs, Archive *archive);
void pairs_free(Pairs *pairs);

// Whether the two can collide now.
bool pairs_may_touch(const Pairs *pairs, const RigidWorld *world, uint32_t a, uint32_t b);

static inline Manifold *pair_manifolds(const PairList *list, const Pair *pair) {
    return pair->count ? list->pages.items[(pair - list->pairs.items) / PAIRS_PER_PAGE].items + pair->first
                       : NULL;
}
