#include "value/animated.h"

#include <string.h>

const void *animated_at(const Animated *animated, double time, Arena *arena) {
    if (!animated_changes(animated))
        return animated->values;
    char *values = arena_copy(arena, animated->values, animated->size);
    for (const Track *track = animated->tracks; track < animated->tracks + animated->track_count; track++) {
        if (track->pointee) {
            const void *pointer = animated_at(track->pointee, time, arena);
            memcpy(values + track->offset, &pointer, sizeof pointer);
        } else {
            keys_at(track->keys, track->dimensions, time, (double *)(values + track->offset));
        }
    }
    return values;
}

void animated_signature(const Animated *animated, double time, Text *signature) {
    for (size_t i = 0; i < animated->track_count; i++) {
        const Track *track = &animated->tracks[i];
        if (track->pointee) {
            animated_signature(track->pointee, time, signature);
        } else {
            double numbers[3];
            keys_at(track->keys, track->dimensions, time, numbers);
            text_append(signature, numbers, (size_t)track->dimensions * sizeof *numbers);
        }
    }
}
