// The scene's rigid bodies and joints, for the clock.
#pragma once

#include "physics/simulator.h"
#include "shot/stage.h"

typedef struct Bodies Bodies;

// Leaves `*bodies` NULL if there are none. `ticks` is posed at the start, and the values are PhysicsSettings.
bool bodies_open(Bodies **bodies, Stage *ticks, const Setup *setup, Report *report);
void bodies_close(Bodies *bodies);
// Writes over the keyed transform if the body is free. `share` is of the last tick.
void bodies_place(const Bodies *bodies, int node, double share, Affine *world_from_node);
// `ticks` is posed at the end of the tick, with the free bodies where they were at its start.
bool bodies_step(Bodies *bodies, Stage *ticks, const Tick *tick, Report *report);
Movable *bodies_movable(Bodies *bodies, int node);
// Takes up the simulators' pushes, and zeroes them.
void bodies_absorb(Bodies *bodies);
void bodies_archive(Bodies *bodies, Archive *archive);
void bodies_surface(const Bodies *bodies, int node, ColliderParams *surface);
// These add members to `inspect`, each after a comma.
void bodies_inspect_object(const Bodies *bodies, int node, double share, Text *text);
void bodies_inspect_contacts(const Bodies *bodies, double from, double to, Text *text);
