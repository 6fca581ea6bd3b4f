// Things that move freely, but for the points that `pins` hold.
#pragma once

#include "physics/elastic/elastic.h"

typedef struct LooseParams {
    ElasticParams elastic;
    List pins;
    Vec3 velocity, angular_velocity;
} LooseParams;

extern const ParamType PIN_TYPE;
enum { PINS_MAX = 10000 };

// clang-format off
#define LOOSE_PARAMS                                                                                         \
    {PARAM(LooseParams, pins, LIST, "[]", "What holds it: names of parts, numbers of points, or blocks"),    \
     ITEMS(BLOCK, .block = &PIN_TYPE, .flags = PARAM_SHORT), RANGE(0, PINS_MAX)},                            \
    {PARAM(LooseParams, velocity, VEC3, "[0, 0, 0]", "At the start"), RANGE(-1e4, 1e4),                      \
     .flags = PARAM_FIXED, .unit = "m/s"},                                                                   \
    {PARAM(LooseParams, angular_velocity, VEC3, "[0, 0, 0]", "At the start, about its centre of mass"),      \
     RANGE(-1e5, 1e5), .flags = PARAM_FIXED, .unit = "degrees/s"}
// clang-format on

// How pins find their points.
typedef struct PinLayout {
    Affine frame;              // whose axes say what is left and top
    const uint32_t *numbering; // the point for each that `inspect` lists; NULL if they are the skin's own
    size_t listed;
    const Prop *ends[2]; // what a strand's ends are tied to; may be NULL
} PinLayout;

// Pins a complete Elastic, and sets it moving.
bool pins_create(Elastic *elastic, const PinLayout *layout, const Setup *setup, Complaint *complaint);
// For `prepare`.
void pins_hold(Elastic *elastic, const Tick *tick);
