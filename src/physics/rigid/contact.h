// Where two shapes touch. Everything is in the space of the first, A, which is the larger or the fixed one.
#pragma once

#include "physics/rigid/footprint.h"
#include "physics/rigid/shape.h"

// As shares of the thinner shape's thickness: the gap within which contacts are kept ready, and a length too
// small to matter.
#define CONTACT_MARGIN 0.02
#define CONTACT_SLOP 0.002

enum { CONTACT_MAX_MANIFOLDS = 12 };

// These two are read in groups of four words. Impulses are those of one substep, on B, in the world's axes.
typedef struct ContactPoint {
    Float3 on_a; // from A's origin
    float gap;
    Float3 on_b; // from B's origin
    float found_gap;
    Float3 friction;
    float impulse;
} ContactPoint;

// Points that share a normal.
typedef struct Manifold {
    Float3 normal; // from A to B
    int32_t count;
    Float3 drift;     // the velocity of A's surface, where it deforms
    float push_speed; // the fastest that an overlap is undone
    Float3 rolling;   // an angular impulse
    float rolling_arm;
    float friction, static_friction, restitution;
    bool on_face;
    ContactPoint points[FOOTPRINT_POINTS];
} Manifold;

// Two shapes over one tick.
typedef struct Encounter {
    const RigidShape *a, *b;
    RigidPose pose;  // B's, at the start
    Vec3 move, turn; // B's, if nothing stops it
    double step;
    double slack; // how much nearer than that they may come, if something else stops one
    Vec3 hint;    // the last normal, or zero
} Encounter;

// Reused from one encounter to the next. Zero is empty.
typedef struct ContactScratch {
    ARRAY(struct Candidate) candidates;
} ContactScratch;

static inline double encounter_thickness(const Encounter *encounter) {
    return scalar_min(encounter->a->thickness, encounter->b->thickness);
}

// The most that the gap can shrink.
static inline double encounter_motion(const Encounter *encounter) {
    return vec3_length(encounter->move) + scalar_min(vec3_length(encounter->turn), 2) * encounter->b->swing;
}

// Fast ones get their contacts where they will meet, and not where they are.
static inline bool encounter_is_fast(const Encounter *encounter) {
    return encounter_motion(encounter) > 0.1 * encounter_thickness(encounter);
}

// Sets the geometry of the manifolds, zeroes the rest, and returns how many there are.
int contact_find(const Encounter *encounter, ContactScratch *scratch,
                 Manifold manifolds[CONTACT_MAX_MANIFOLDS]);
// The share of the move at which B would first meet a part of A that it then sinks deep into; 1 if none.
double contact_first_breach(const Encounter *encounter);
