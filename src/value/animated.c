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
        } else if (track->dimensions) {
            track->sample(track->source, time, (double *)(values + track->offset));
        } else {
            double number;
            track->sample(track->source, time, &number);
            *(bool *)(values + track->offset) = number != 0;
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
            track->sample(track->source, time, numbers);
            text_append(signature, numbers, (track->dimensions ? track->dimensions : 1) * sizeof *numbers);
        }
    }
}

void animated_identity(const Animated *animated, Text *identity) {
    text_append(identity, animated->values, animated->size);
    if (animated_changes(animated))
        text_append(identity, animated->tracks, animated->track_count * sizeof *animated->tracks);
}
