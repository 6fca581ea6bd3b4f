// The simulators of things that stretch and bend.
#pragma once

#include "physics/simulator.h"

#define ELASTIC_SIMULATORS(X)

ELASTIC_SIMULATORS(DECLARE_SIMULATOR)
