// The scene's objects as physics sees them, kept up to date from tick to tick: colliders, and the props that
// simulators name. Their shapes are its own, so they owe nothing to the camera.
#pragma once

#include "shot/shell_store.h"
#include "shot/stage.h"

typedef struct PieceSet {
    ARRAY(struct Piece) pieces;
    ARRAY(Collider) colliders; // one for each piece
} PieceSet;

typedef struct Scenery {
    Stage *stage; // posed by the clock
    Shapes shapes;
    double step;
    Pool *pool;
    struct Bodies *bodies; // NULL until they are made

    PieceSet solid;       // of `collider` objects, and then of bodies
    Colliders fixed, all; // without and with the bodies
    ARRAY(struct KeptProp *) props;
    Table prop_numbers;
    ShellStore shells;
    bool driven;        // some piece or prop follows a body
    bool joints_driven; // so any shape that changes may do so
    unsigned updates;
} Scenery;

// The stage is posed at time 0, which skins take as their rest. It must be closed even if this fails.
bool scenery_open(Scenery *scenery, Stage *stage, double step, Report *report);
void scenery_close(Scenery *scenery);

// These need the stage posed at the start of the simulation.
bool scenery_add_colliders(Scenery *scenery, Report *report);
// Ends the props that the bodies were made from, and adds the bodies to the colliders if any simulator needs
// them.
bool scenery_add_bodies(Scenery *scenery, struct Bodies *bodies, bool as_colliders, Report *report);

typedef enum {
    WATCH_FRAME,
    WATCH_SHAPES,
    WATCH_BODY, // its shapes without those of the bodies and colliders inside it, and with no shells for
                // balls
} Watching;

// If a shape cannot be built, that is reported and the prop lacks it.
const Prop *scenery_watch(Scenery *scenery, int node, Watching watching, Report *report);

// Starts a tick: where things ended the last one is now where they begin.
void scenery_settle(Scenery *scenery);
// Takes the stage's poses as those at the end of the tick: of what follows bodies, or of all the rest.
bool scenery_update(Scenery *scenery, bool driven, Report *report);
size_t scenery_memory(const Scenery *scenery);
