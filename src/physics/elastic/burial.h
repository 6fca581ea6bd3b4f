// Points that start inside colliders. One that is pinned there, and all that joins it inside, would fight
// that collider for ever. So they ignore it until the pin has let go and they have come out or lie on its
// surface.
#pragma once

#include "physics/elastic/elastic.h"

// `held_until` has an entry for each point and rider, and is used up: when its last pin lets go, or -INFINITY
// if it has none. Warns of points that are buried without an excuse.
void burial_start(Elastic *elastic, double *held_until, const Setup *setup);
// Ends the excuses that have run out.
void burial_update(Elastic *elastic, const Tick *tick);
