// Rewrites an L-system's axiom into commands for the turtle.
#pragma once

#include "geom/plants/grammar.h"

enum {
    DERIVE_MAX_ITERATIONS = 1000,
    DERIVE_MAX_COMMANDS = 4000000,
    DERIVE_MAX_DRAWN = 500000,  // stretches, and as many leaves
    DERIVE_MAX_WORK = 50000000, // symbols, rules tried and steps of expressions
};

typedef struct Command {
    union {
        float argument; // NaN if there is none
        uint32_t close; // for [, the place of its ]
    };
    char symbol;
} Command;

typedef ARRAY(Command) Commands;

// Leaves out the symbols that the turtle ignores. The caller frees the commands, even after a failure.
bool derive(const Grammar *grammar, int iterations, uint64_t seed, Commands *commands, Complaint *complaint);
