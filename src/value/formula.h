// An expression with its variables bound: a number that may change with time.
#pragma once

#include "math/vec.h"
#include "value/animated.h"
#include "value/expression.h"

enum { FORMULA_MAX_INPUTS = 64 };

typedef struct FormulaInput {
    TrackSampler *sample; // NULL for a constant
    const void *source;
    double constant;
    int axis; // 1 to 3 for a coordinate of a field
} FormulaInput;

typedef struct Formula {
    Expression expression; // gathered, so that its variables are the inputs
    const FormulaInput *inputs;
    int input_count;
    int dimensions; // how many times a sample repeats the number
    double min, max;
    bool above_min;
} Formula;

// A vector that differs from place to place.
typedef struct Field {
    const Formula *components[3]; // NULL if it is absent
} Field;

// Where a component is not a number it is 0. Thread-safe.
Vec3 field_at(const Field *field, Vec3 point, double time);

// A copy in the arena, with its inputs.
const Formula *formula_keep(const Formula *formula, Arena *arena);
// Fails if the value is out of range, or is not a number.
bool formula_check(const Formula *formula, double time, Error *error);

// A TrackSampler of a Formula. It keeps to the range, since only the times of frames are checked.
void formula_sample(const void *formula, double time, double *result);
// The same without a range, for a var.
void formula_sample_freely(const void *formula, double time, double *result);
// TrackSamplers of `t` and `frame`, whose source is the frame rate.
void formula_time(const void *fps, double time, double *result);
void formula_frame(const void *fps, double time, double *result);
