// Colours that blend along a scale, such as height or density.
#pragma once

#include "base/param.h"
#include "math/vec.h"

enum { RAMP_MAX_STOPS = 256 };

typedef struct RampStop {
    double value;
    Vec3 color;
} RampStop;

extern const ParamType RAMP_STOP;

// Ends the table entry of a List of stops.
#define RAMP_ITEMS RANGE(0, RAMP_MAX_STOPS), ITEMS(BLOCK, .block = &RAMP_STOP)

// Values must not fall. `key` is the list's name.
bool ramp_check(List stops, const char *key, Complaint *complaint);
// The ends hold beyond themselves. White if there are no stops.
Vec3 ramp_color(List stops, double value);
// The caller frees the items.
List ramp_copy(List stops);
