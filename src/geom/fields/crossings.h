// Turns what a walk along a line finds into the crossings that a solid must report.
// The walk says, in order, where it is inside and where outside, and only changes are kept. So entries and
// exits alternate however the rounding falls. It may start anywhere at or before `after`.
#pragma once

#include "geom/solid.h"

// Fill in the first four fields.
typedef struct Crossings {
    double after, before;
    Crossing *items;
    size_t room;
    size_t count;
    bool inside;
} Crossings;

// From `t` on, the line is inside or it is not.
static inline void crossings_note(Crossings *crossings, double t, bool inside, uint64_t face) {
    if (inside == crossings->inside)
        return;
    crossings->inside = inside;
    if (t <= crossings->after || t > crossings->before)
        return;
    if (crossings->count && crossings->items[crossings->count - 1].t >= t)
        crossings->count--; // a span of no length
    else if (crossings->count < crossings->room)
        crossings->items[crossings->count++] = (Crossing){.t = t, .entering = inside, .face = face};
}

// Whether nothing from `t` on can change the answer.
static inline bool crossings_complete(const Crossings *crossings, double t) {
    return t > crossings->before || (crossings->count == crossings->room &&
                                     (!crossings->room || t > crossings->items[crossings->count - 1].t));
}

// The gradient of a field, unless it has vanished or disagrees with the way that the line goes through.
static inline Vec3 crossing_normal(const Line *line, const Crossing *crossing, Vec3 outward) {
    const Vec3 along = vec3_scale(vec3_normalize(line->direction), crossing->entering ? -1 : 1);
    outward = vec3_normalize(outward);
    const double agreement = vec3_dot(outward, along);
    return agreement > 0 ? outward : vec3_add_scaled(outward, along, 1e-3 - agreement);
}
