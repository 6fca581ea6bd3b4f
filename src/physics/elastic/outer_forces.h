// What acts on an elastic thing from outside: the scene's forces, the air, and its own `damping`.
#pragma once

#include "physics/elastic/elastic.h"

// Sets `elastic->gains` to the mean accelerations of this tick.
void outer_forces_find(Elastic *elastic, const Tick *tick);
