// Everything that makes one kind of plant, and the kinds that are built in.
#pragma once

#include "geom/plants/wood.h"

typedef struct Species {
    const char *axiom;
    List rules;     // of strings
    List constants; // of Constant
    int iterations;
    TurtleHabit habit;
    WoodStyle style;
} Species;

// SPECIES_PLAIN has no rules, and holds the values that a system of the user's own starts from.
extern const Species SPECIES_PLAIN, SPECIES_BROADLEAF, SPECIES_CONIFER;
