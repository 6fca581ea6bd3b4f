// Cuts a line down to the part within a box.
#pragma once

#include "geom/solid.h"

// The faces where it enters and leaves are 2 * axis, plus 1 for the upper side. It is empty unless from < to.
typedef struct Clip {
    double from, to;
    int from_face, to_face;
} Clip;

#define CLIP_WHOLE_LINE ((Clip){-INFINITY, INFINITY, 0, 0})

static inline void clip_to_slab(Clip *clip, int axis, double start, double step, double low, double high) {
    if (step == 0) {
        clip->to = start >= low && start <= high ? clip->to : -INFINITY;
        return;
    }
    bool backward = step < 0;
    double pace = 1 / step, at_low = (low - start) * pace, at_high = (high - start) * pace;
    double from = scalar_min(at_low, at_high), to = scalar_max(at_low, at_high);
    if (from > clip->from)
        clip->from = from, clip->from_face = 2 * axis + backward;
    if (to < clip->to)
        clip->to = to, clip->to_face = 2 * axis + !backward;
}

static inline Clip clip_to_box(const Line *line, Bounds box) {
    Clip clip = CLIP_WHOLE_LINE;
    clip_to_slab(&clip, 0, line->origin.x, line->direction.x, box.min.x, box.max.x);
    clip_to_slab(&clip, 1, line->origin.y, line->direction.y, box.min.y, box.max.y);
    clip_to_slab(&clip, 2, line->origin.z, line->direction.z, box.min.z, box.max.z);
    return clip;
}

static inline Vec3 clip_face_normal(int face) {
    return vec3_scale(vec3_unit_axis(face / 2), face % 2 ? 1 : -1);
}
