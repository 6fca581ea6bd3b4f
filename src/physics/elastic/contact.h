// Contacts are found once a tick, ahead of time, and each is a plane that the substeps keep to.
#pragma once

#include "physics/collider.h"
#include "physics/elastic/truss.h"

// Its separation is the weighted sum of the slots' moves, less the obstacle's. At a share s of the tick,
//
//     gap + opening * s + normal . separation >= 0.
typedef struct Contact {
    Quad normal;
    Quad motion; // of the obstacle over the tick
    Quad anchor; // the separation at which friction last held
    Quad *slots[4];
    float weights[4];
    int count;
    float gap, opening, friction;
    float rebound; // the move in a tick, along the normal, with which a lone point leaves if it strikes
    bool struck;
    bool gentle; // an overlap opens only as far as a small force can do it
    float give;  // the inverse mass of the slots together
    Float3 arm;  // from the body's centre
    Movable *movable;
} Contact;

typedef ARRAY(Contact) ContactList;

// A list for each task that looked for them. Zero is empty, and memory is reused from tick to tick.
typedef struct Contacts {
    ARRAY(ContactList) lists;
    size_t used;
} Contacts;

// Makes room for more tasks, and returns their empty lists. They last until the next call.
ContactList *contacts_extend(Contacts *contacts, size_t tasks);
size_t contacts_count(const Contacts *contacts);
void contacts_free(Contacts *contacts);

// Takes a contact with its normal, motion, slots, weights, friction and any body, and with the distance left
// as its gap. One that starts in overlap opens gently. One in which nothing can move is dropped.
void contact_add(ContactList *list, Contact contact, double step);

// The substep runs from the share `start` to `end` of the tick.
void contacts_solve(Contacts *contacts, double start, double end, double substep);

// After the substeps, whose contacts leave no speed along their normals. `moves` holds the slots, and
// `velocities` is numbered alike.
void contacts_rebound(const Contacts *contacts, const Quad *moves, Quad *velocities, double step);

// How far the pushes of this tick have moved a point of a body.
Vec3 movable_offset(const Movable *movable, Vec3 arm, double share);
// Pushes a body in a substep. `push` is a mass times the distance that it is moved.
void movable_nudge(Movable *movable, Vec3 arm, Vec3 push, double start, double end);
