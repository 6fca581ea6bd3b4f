// Arithmetic over named variables, compiled once and evaluated many times, on any thread.
//
// From the loosest binding to the tightest: ?:   ||   &&   == !=   < <= > >=   + -   * / %   unary - + !   ^
// Powers group from the right, and % takes the sign of the divisor. Zero is false, and true is 1.
// Trigonometry is in radians. random(...) is a hash of its arguments and the seed, in [0, 1).
#pragma once

#include "base/arena.h"
#include "base/error.h"

#include <stdint.h>

enum { EXPRESSION_MAX_DEPTH = 64, EXPRESSION_MAX_STEPS = 4096, EXPRESSION_DICE = -1 };

typedef struct Expression {
    const struct ExpressionStep *steps;
    size_t count;
} Expression;

// The variables, in the order of their values. A name hides any earlier one, and `pi`.
typedef struct ExpressionNames {
    const char *const *items;
    size_t count;
} ExpressionNames;

// The code lives in the arena. An error starts with "at character N: ", counting from 1.
bool expression_compile(const char *text, ExpressionNames names, Arena *arena, Expression *expression,
                        Error *error);
// For an expression inside other text. It starts at `*offset`, which moves past it and any blanks after it,
// to the first thing that cannot continue it, such as a comma, a closing bracket or "->".
bool expression_compile_part(const char *text, size_t *offset, ExpressionNames names, Arena *arena,
                             Expression *expression, Error *error);

// May be infinite or NaN, as for 1 / 0 or sqrt(-1). A NaN spreads through everything but the side of ?:, &&
// or || that does not count.
double expression_evaluate(const Expression *expression, const double *variables, uint64_t seed);
bool expression_uses(const Expression *expression, size_t variable);

// Renumbers the variables that it uses from 0, so that it needs few values however many names there are.
// `sources` gets the old number of each, and has room for EXPRESSION_MAX_STEPS. Each random() without
// arguments becomes a variable of its own, whose source is EXPRESSION_DICE. Returns how many there are.
size_t expression_gather(Expression *expression, int *sources);

// The length of the name that the text starts with, or 0.
size_t expression_name_length(const char *text);
