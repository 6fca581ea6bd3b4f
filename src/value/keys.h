// Keyframes: a number, vector, colour or rotation given at some times and interpolated between them.
#pragma once

#include "base/param.h"
#include "math/quat.h"

typedef enum {
    INTERPOLATION_STEP,
    INTERPOLATION_LINEAR,
    INTERPOLATION_CATMULL_ROM,
    INTERPOLATION_TCB,
    INTERPOLATION_HERMITE,
    INTERPOLATION_BEZIER,
    INTERPOLATION_NATURAL,
    INTERPOLATION_BSPLINE,
} Interpolation;

// What happens before the start and after the end.
typedef enum { LOOP_NONE, LOOP_REPEAT, LOOP_PING_PONG, LOOP_OFFSET, LOOP_EXTEND } Loop;

enum { KEY_WIDTH = 4 }; // of a quaternion; three angles leave the fourth number NaN

// Whatever is absent is NaN, or negative for the interpolation, until keys_prepare fills it in.
typedef struct Key {
    double t, frame; // the reader turns a frame into t
    double value[KEY_WIDTH];
    double in[KEY_WIDTH], out[KEY_WIDTH]; // slopes, per second
    double handle_in[KEY_WIDTH], handle_out[KEY_WIDTH];
    double handle_in_time, handle_out_time;
    double tension, continuity, bias;
    int interpolation; // of the span that the key starts
    Variant ease;
} Key;

typedef struct Keys {
    List keys; // of Key, in order of time
    int interpolation, loop;
    Variant ease;
    double tension, continuity, bias;

    int dimensions;  // KEY_WIDTH for quaternions, which come out as three angles
    double min, max; // what overshoots is kept within these
} Keys;

extern const ParamType KEYS_TYPE;
// Whether it is a key's entry that takes the form of whatever parameter is being animated.
bool keys_is_value(const Param *param);
// The same for those that may lie outside that parameter's range: slopes and handles.
bool keys_is_unbounded(const Param *param);

// Call once, with the times, dimensions and range set. It makes every smooth span a cubic with given slopes.
void keys_prepare(Keys *keys);
// A TrackSampler of Keys.
void keys_sample(const void *keys, double time, double *result);

// Takes a time into the span from `start` to `end`, and returns how many whole spans lie before it.
double loop_fold(Loop loop, double start, double end, double *time);
