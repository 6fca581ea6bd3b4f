// The simulators of things that stretch and bend.
#pragma once

#include "physics/simulator.h"

#define ELASTIC_SIMULATORS(X) X(ROPE) X(HAIR) X(GRASS) X(CLOTH) X(SOFT_BODY)

ELASTIC_SIMULATORS(DECLARE_SIMULATOR)
