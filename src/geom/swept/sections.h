// How the cross-section of a sweep changes along its path.
#pragma once

#include "geom/swept/profile.h"

enum { SECTIONS_MAX = 1000 };

extern const ParamType SECTION_TYPE;

// The keys of a sweep that shape its cross-section.
typedef struct SectionKeys {
    Variant profile;
    List holes, sections;
    double twist;
    Vec2 taper;
    bool smooth;
} SectionKeys;

typedef struct Section {
    double at;
    Vec3 value, slope; // the size along x and y, and the twist in degrees
    size_t outline;
} Section;

typedef struct Sections {
    ARRAY(Section) list;     // from 0 to 1
    ARRAY(Outline) outlines; // they match point for point; none if the sweep is empty
    double twist;
    Vec3 taper;
    bool smooth;
    double magnification; // the most that an outline is enlarged
} Sections;

// The cross-section at one place.
typedef struct Slice {
    const Outline *from, *to;
    double blend;
    Vec3 scale, turn;
} Slice;

// The result is to be freed even after a failure.
bool sections_create(const SectionKeys *keys, bool closed, Sections *sections, Detail *detail,
                     Complaint *complaint);
void sections_free(Sections *sections);
Slice sections_at(const Sections *sections, double share);

// Takes a point or tangent of the two outlines to the slice.
static inline Vec3 slice_vector(const Slice *slice, Vec3 from, Vec3 to) {
    const Vec3 blended = vec3_add_scaled(vec3_scale(from, 1 - slice->blend), to, slice->blend);
    return flat_rotate(vec3_mul(blended, slice->scale), slice->turn);
}

static inline Vec3 slice_point(const Slice *slice, size_t index) {
    return slice_vector(slice, slice->from->points.items[index].position,
                        slice->to->points.items[index].position);
}
