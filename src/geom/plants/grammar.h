// The axiom and rules of an L-system, in the notation of Prusinkiewicz and Lindenmayer's "The Algorithmic
// Beauty of Plants":   A(x, y) : condition -> F(x) [+A(x / 2, y)] : weight
#pragma once

#include "base/memory.h"
#include "base/param.h"
#include "value/expression.h"

enum {
    GRAMMAR_MAX_RULES = 1000,
    GRAMMAR_MAX_CONSTANTS = 64,
    GRAMMAR_MAX_ARGUMENTS = 8,
    GRAMMAR_MAX_LENGTH = 100000, // characters, in the axiom and the rules together
};

// The symbols that mean something to the turtle.
#define TURTLE_SYMBOLS "FGf+-&^\\/|$![]%~"

typedef struct Constant {
    const char *name;
    double value;
} Constant;

// Its expressions are over the grammar's constants, and then the parameters of its rule.
typedef struct Module {
    char symbol;
    int argument_count;
    const Expression *arguments;
    size_t offset; // in the text
} Module;

typedef struct Rule {
    char symbol;
    int parameter_count;
    Expression condition, weight; // empty when absent
    const Module *successor;
    size_t length;
} Rule;

// Zero is empty. Set the constants before compiling.
typedef struct Grammar {
    Constant constants[GRAMMAR_MAX_CONSTANTS];
    size_t constant_count;
    Rule axiom; // only its successor counts
    Rule *rules;
    size_t rule_count;
    Arena arena;
} Grammar;

// `rules` is a list of strings. Free the grammar even after a failure.
bool grammar_compile(Grammar *grammar, const char *axiom, List rules, Complaint *complaint);
bool grammar_uses_constant(const Grammar *grammar, size_t constant);
// Makes the error into a complaint about the rule or the axiom. Is false.
bool grammar_blame(const Grammar *grammar, const Rule *rule, const Error *error, Complaint *complaint);
void grammar_free(Grammar *grammar);
