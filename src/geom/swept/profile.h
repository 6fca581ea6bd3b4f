// The flat shapes that sweeps move through space.
#pragma once

#include "geom/swept/outline.h"

// Flat curves, simple figures and SVG paths. A plain list of points is a polyline.
extern const ParamFamily PROFILE_FAMILY;

#define HOLES_PARAM(Struct)                                                                                  \
    PARAM(Struct, holes, LIST, NULL, "Profiles that are cut out of it"), RANGE(0, OUTLINE_MAX_LOOPS),        \
        ITEMS(VARIANT, .family = &PROFILE_FAMILY)

typedef struct ProfileUse {
    Detail *detail;
    double magnification; // the most that the profile is enlarged afterward
    // The profile's second coordinate runs along the outline's -y. A drawing keeps its top toward +y.
    bool downward;
} ProfileUse;

// These fill in an empty outline, which is the caller's to free even after a failure.

// A tidy outline, in which an open curve is closed by a straight line. Complaints are inside the profile.
bool profile_outline(Variant profile, const ProfileUse *use, Outline *outline, Complaint *complaint);
// The loose points of a profile that is a curve, with both of its ends.
bool profile_chain(Variant profile, const ProfileUse *use, Outline *outline, Complaint *complaint);
// Cuts a list of profiles out of a tidy outline. Complaints are at the key "holes".
bool profile_cut_holes(List holes, const ProfileUse *use, Outline *outline, Complaint *complaint);
