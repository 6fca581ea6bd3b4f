// A struct of parameters, some of which change with time. Its users only ever see the plain struct.
#pragma once

#include "base/arena.h"
#include "base/param.h"
#include "base/text.h"

// Writes the numbers of a track at a time in seconds. It must not change its source: any thread may call it.
typedef void TrackSampler(const void *source, double time, double *result);

// One field that changes: numbers, a bool, or a pointer to memory in which something changes.
typedef struct Track {
    size_t offset;
    size_t dimensions; // 0 for a bool, which is true where its one number is not 0
    TrackSampler *sample;
    const void *source;
    const struct Animated *pointee;
} Track;

typedef struct Animated {
    const void *values; // as at time 0
    size_t size;
    const Track *tracks;
    size_t track_count;
} Animated;

static inline bool animated_changes(const Animated *animated) {
    return animated->track_count != 0;
}

// The struct at a time: a copy in the arena, unless nothing in it changes.
const void *animated_at(const Animated *animated, double time, Arena *arena);

// Appends the numbers that change. Two times with the same signature have the same struct.
void animated_signature(const Animated *animated, double time, Text *signature);
// Appends bytes that are equal for two structs only if those are equal at all times.
void animated_identity(const Animated *animated, Text *identity);
