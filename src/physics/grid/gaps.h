#pragma once

#include "physics/simulator.h"

// Warns of the first gap between colliders in the arena that is too narrow for the key "spacing".
void gaps_warn(const Setup *setup, Bounds arena, double spacing);
