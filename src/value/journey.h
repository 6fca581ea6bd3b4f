// A point that travels along a curve by arc length, and the way that it faces.
#pragma once

#include "math/curve.h"
#include "math/quat.h"
#include "value/animated.h"

typedef enum { ORIENT_NONE, ORIENT_UPRIGHT, ORIENT_FREE } Orient;

typedef struct JourneyValues {
    Variant path, ease;
    double start, end, speed;
    double progress, distance;
    int loop, orient;
    Vec3 up;
    double bank, roll, smoothing;
} JourneyValues;

extern const ParamType JOURNEY_TYPE;

// A curve, measured. Journeys may share one.
typedef struct Road Road;

// Returns NULL with a complaint at a key of the curve.
Road *road_create(Variant curve, Complaint *complaint);
void road_free(void *road);
double road_length(const Road *road);

typedef struct Journey {
    Animated values;  // JourneyValues
    const Road *road; // as at time 0
    double start, end;
} Journey;

// A TrackSampler of a Journey, which gives its position.
void journey_sample(const void *journey, double time, double *result);
// The journey of the point at this offset in a struct, if it has one that orients it. Otherwise NULL.
const Journey *journey_orienting(const Animated *animated, size_t offset);
// +Z is along the path and +Y up, after banking and rolling. The origin is 0.
Affine journey_frame(const Journey *journey, double time);
