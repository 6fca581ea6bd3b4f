#pragma once

#include "physics/simulator.h"

#define SMOKE_SIMULATORS(X) X(SMOKE)

SMOKE_SIMULATORS(DECLARE_SIMULATOR)
