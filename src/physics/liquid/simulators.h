// Liquid, and the spray that it throws.
#pragma once

#include "physics/simulator.h"

#define LIQUID_SIMULATORS(X) X(LIQUID) X(SPRAY)

LIQUID_SIMULATORS(DECLARE_SIMULATOR)
