// What the compiler of expressions and their evaluator share: code for a stack machine, with no jumps.
#pragma once

#include "value/expression.h"

enum { EXPRESSION_MAX_ARGUMENTS = 16, EXPRESSION_STACK = 256 };

typedef enum {
    OP_NUMBER,
    OP_VARIABLE,
    OP_CALL,
    OP_RANDOM,
    OP_NEGATE,
    OP_NOT,
    OP_ADD,
    OP_SUBTRACT,
    OP_MULTIPLY,
    OP_DIVIDE,
    OP_MODULO,
    OP_POWER,
    OP_LESS,
    OP_AT_MOST,
    OP_GREATER,
    OP_AT_LEAST,
    OP_EQUAL,
    OP_UNEQUAL,
    OP_AND,
    OP_OR,
    OP_SELECT,
} ExpressionOp;

// Replaces the top `inputs` values of the stack with one.
typedef struct ExpressionStep {
    uint8_t op, inputs;
    uint32_t index; // of a variable or a function
    double number;
} ExpressionStep;

// It has one of the two pointers, or neither if it is `random`.
typedef struct ExpressionFunction {
    const char *name;
    int least, most; // arguments
    double (*of_one)(double);
    double (*of_many)(const double *arguments, int count);
} ExpressionFunction;

extern const ExpressionFunction EXPRESSION_FUNCTIONS[]; // ends with a NULL name
