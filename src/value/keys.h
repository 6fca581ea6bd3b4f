// Keyframes: a number, vector or colour given at some times and interpolated between them.
#pragma once

#include "base/param.h"

typedef enum { INTERPOLATION_STEP, INTERPOLATION_LINEAR } Interpolation;

typedef struct Key {
    double t, frame; // the reader turns a frame into t
    double value[3];
    int interpolation; // of the span that the key starts; negative to follow the track's
} Key;

typedef struct Keys {
    List keys; // of Key, in order of time
    int interpolation;
} Keys;

extern const ParamType KEYS_TYPE;
// The entry for a key's "value", which stands for whatever parameter is being animated.
extern const Param *const KEY_VALUE;

// Writes `dimensions` numbers. The first and last keys hold before and after.
void keys_at(const Keys *keys, int dimensions, double time, double *result);
