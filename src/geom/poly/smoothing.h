// The keys that round off a shape made of polygons.
#pragma once

#include "base/param.h"
#include "geom/poly/subdivide.h"

typedef struct Smoothing {
    int subdivide;
    double sharp_angle, crease_angle; // NaN when absent
} Smoothing;

#define SMOOTHING_PARAM(Struct, field, kind_, initial_, help_)                                               \
    .name = #field, .kind = PARAM_##kind_, .offset = offsetof(Struct, smoothing.field),                      \
    .initial = (initial_), .help = (help_)

// Table entries for a struct with a field `smoothing`. `usual` is the text of its usual crease angle.
// clang-format off
#define SMOOTHING_PARAMS(Struct, usual)                                                                      \
    {SMOOTHING_PARAM(Struct, subdivide, INT, "0", "Levels of Catmull-Clark subdivision"),                    \
     RANGE(0, SUBDIVIDE_MAX_LEVELS)},                                                                        \
    {SMOOTHING_PARAM(Struct, sharp_angle, NUMBER, NULL,                                                      \
                     "Subdivision keeps edges that bend by more than this; by default it rounds them all"),  \
     RANGE(0, 180), .unit = "degrees"},                                                                      \
    {SMOOTHING_PARAM(Struct, crease_angle, NUMBER, NULL,                                                     \
                     "Shading blends across edges that bend by no more than this; by default sharp_angle, "  \
                     "or else 180 with subdivision and " usual " without"),                                  \
     RANGE(0, 180), .unit = "degrees"}
// clang-format on

// Whether any key was given, so that a mesh's own normals no longer hold.
bool smoothing_is_asked(const Smoothing *smoothing);
// Makes a new mesh from the cage, with new normals if it is to be `shaded` smoothly, and otherwise none.
bool smoothing_apply(const Smoothing *smoothing, double usual_crease, bool shaded, const Mesh *cage,
                     const Faces *faces, Mesh *mesh, Complaint *complaint);
