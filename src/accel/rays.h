// Batches of rays and of what they hit, as arrays that the vector units can read.
#pragma once

#include "math/vec.h"

#include <float.h>
#include <stdalign.h>
#include <stddef.h>
#include <stdint.h>

enum {
    BATCH_SIZE = 2048,
    BATCH_ROOM = BATCH_SIZE + 16, // a vector may start at any ray
    NO_HIT = -1,
};

#define RAY_ENDLESS FLT_MAX

typedef struct Column3 {
    float x[BATCH_ROOM], y[BATCH_ROOM], z[BATCH_ROOM];
} Column3;

static inline Float3 column_get(const Column3 *column, size_t index) {
    return (Float3){column->x[index], column->y[index], column->z[index]};
}

static inline void column_set(Column3 *column, size_t index, Float3 value) {
    column->x[index] = value.x;
    column->y[index] = value.y;
    column->z[index] = value.z;
}

// A ray hits what lies at origin + t * direction for 0 < t <= reach. One that is not finite hits nothing.
typedef struct Rays {
    alignas(64) Column3 origin;
    Column3 direction;
    float reach[BATCH_ROOM];
    float time[BATCH_ROOM];     // from 0 to 1 across the shutter
    int32_t ignore[BATCH_ROOM]; // passes through instances that have any of these flags
    // The triangle, plane or segment that the ray leaves, which it cannot hit again; or NO_HIT.
    int32_t from_instance[BATCH_ROOM], from_primitive[BATCH_ROOM];
    size_t count;
} Rays;

// The surface where a ray met a part that does its own intersection, in the part's space.
typedef struct CustomHit {
    Float3 point, normal;
    Float3 shading_normal; // zero if it is the same
    Float3 color;
    Float2 uv;
    int32_t primitive;
} CustomHit;

typedef struct Hits {
    alignas(64) int32_t instance[BATCH_ROOM]; // or NO_HIT, and then the rest mean nothing
    int32_t primitive[BATCH_ROOM];
    float distance[BATCH_ROOM]; // t
    // On a triangle, the weights of the second and third corners. On a curve, u is how far along the segment.
    // On a custom part, u is the place in `customs`.
    float u[BATCH_ROOM], v[BATCH_ROOM];
    CustomHit customs[BATCH_ROOM];
} Hits;
