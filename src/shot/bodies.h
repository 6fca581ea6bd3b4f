// The scene's rigid bodies, as the simulation's clock sees them. `share` is a moment of the last tick.
#pragma once

#include "physics/simulator.h"
#include "shot/stage.h"

typedef struct Bodies Bodies;

// Leaves NULL if there are none. The stage is posed at the start of the simulation, and the setup's values
// are the PhysicsSettings. What it leaves must be closed even if this fails.
bool bodies_open(Bodies **opened, Stage *ticks, const Setup *setup, Report *report);
void bodies_close(Bodies *bodies);

// The stage is posed at the end of the tick, with the free bodies still where they were.
bool bodies_step(Bodies *bodies, Stage *ticks, const Tick *tick, Report *report);
// Takes up what the simulators have done to the movables.
void bodies_absorb(Bodies *bodies);
void bodies_archive(Bodies *bodies, Archive *archive);

// Writes over the transform that its animation gives a node, if physics has taken it over.
void bodies_place(const Bodies *bodies, int node, double share, Affine *world_from_node);
// For a node that has a body. It stays at its address.
Movable *bodies_movable(Bodies *bodies, int node);
void bodies_surface(const Bodies *bodies, int node, ColliderParams *surface);

// These append members to a JSON object, each with a comma before it. The span is at most a frame, and
// leaves out its start.
void bodies_inspect_object(const Bodies *bodies, int node, double share, Text *text);
void bodies_inspect_contacts(const Bodies *bodies, double from, double to, Text *text);
