#include "geom/swept/sections.h"

typedef struct SectionValues {
    double at, twist;
    Vec2 scale;
    Variant profile;
} SectionValues;

static const Param PARAMS[] = {
    {PARAM(SectionValues, at, NUMBER, NULL, "Its place, as a share of the path's length"), RANGE(0, 1),
     .flags = PARAM_REQUIRED},
    {PARAM(SectionValues, scale, VEC2, "1", "Multiplies the profile"), RANGE(0, 1e6), .flags = PARAM_UNIFORM},
    {PARAM(SectionValues, twist, NUMBER, "0", "Turns the profile"), RANGE(-360000, 360000),
     .unit = "degrees"},
    {PARAM(SectionValues, profile, VARIANT, NULL, "The shape here; that of the section before if left out"),
     .family = &PROFILE_FAMILY},
};

const ParamType SECTION_TYPE = {"section", "The cross-section at one place along a sweep",
                                PARAM_TABLE(SectionValues, PARAMS)};

void sections_free(Sections *sections) {
    for (size_t i = 0; i < sections->outlines.count; i++)
        outline_free(&sections->outlines.items[i]);
    free(sections->outlines.items);
    free(sections->list.items);
    *sections = (Sections){0};
}

static bool check_places(const SectionKeys *keys, bool closed, Complaint *complaint) {
    const SectionValues *given = keys->sections.items;
    for (size_t i = 0; i < keys->sections.count; i++) {
        if (i > 0 && given[i].at < given[i - 1].at + 1e-6)
            param_format_complaint(complaint, "at",
                                   "is %g, after %g; put the sections in order, each at its own place",
                                   given[i].at, given[i - 1].at);
        else if (closed && given[i].at >= 1)
            param_format_complaint(
                complaint, "at",
                "a closed path ends on the section that it starts with; use 0 in place of 1");
        else
            continue;
        return param_complaint_within(complaint, "sections[%zu]", i);
    }
    return !closed || (keys->taper.x == 1 && keys->taper.y == 1) ||
           param_complain(complaint, "taper",
                          "a closed path must end at the size that it starts with; use \"sections\"");
}

static bool add_outline(const SectionKeys *keys, Variant profile, const ProfileUse *use, Sections *sections,
                        Complaint *complaint) {
    ARRAY_PUSH(sections->outlines, (Outline){0});
    Outline *outline = &sections->outlines.items[sections->outlines.count - 1];
    if (!profile_outline(profile, use, outline, complaint))
        return param_complaint_within(complaint, "profile");
    if (!profile_cut_holes(keys->holes, use, outline, complaint))
        return false;
    return outline->points.count * sections->outlines.count <= OUTLINE_MAX_POINTS ||
           detail_exceed(use->detail, "points in its profiles", OUTLINE_MAX_POINTS, complaint);
}

static bool have_like_loops(const Outline *a, const Outline *b) {
    bool alike = a->loops.count == b->loops.count;
    for (size_t i = 0; alike && i < a->loops.count; i++)
        alike = a->loops.items[i].hole == b->loops.items[i].hole;
    return alike;
}

// A profile with nothing in it borrows a shape from another, at no size. Returns whether there is one.
static bool fill_empty_outlines(Sections *sections) {
    Outline *outlines = sections->outlines.items;
    size_t model = 0;
    while (model < sections->outlines.count && !outlines[model].loops.count)
        model++;
    if (model == sections->outlines.count)
        return false;
    for (size_t i = 0; i < sections->list.count; i++)
        if (!outlines[sections->list.items[i].outline].loops.count)
            sections->list.items[i].value.x = sections->list.items[i].value.y = 0;
    for (size_t i = 0; i < sections->outlines.count; i++)
        if (!outlines[i].loops.count)
            outline_append(&outlines[i], &outlines[model], 0, outlines[model].loops.count);
    return true;
}

static bool add_sections(const SectionKeys *keys, const ProfileUse *use, Sections *sections,
                         Complaint *complaint) {
    const SectionValues *given = keys->sections.items;
    const bool from_start = keys->sections.count && given->at <= 0;
    if (!(from_start && given->profile.type) && !add_outline(keys, keys->profile, use, sections, complaint))
        return false;
    if (!from_start)
        ARRAY_PUSH(sections->list, (Section){0, {1, 1, 0}});
    for (size_t i = 0; i < keys->sections.count; i++) {
        if (given[i].profile.type && !add_outline(keys, given[i].profile, use, sections, complaint))
            return *complaint->key == 'p' && param_complaint_within(complaint, "sections[%zu]", i);
        const Vec3 value = {scalar_max(given[i].scale.x, 0), scalar_max(given[i].scale.y, 0), given[i].twist};
        ARRAY_PUSH(sections->list, (Section){scalar_clamp(given[i].at, 0, 1), value,
                                             .outline = sections->outlines.count - 1});
    }
    return true;
}

static Vec3 secant(const Section *from) {
    return vec3_scale(vec3_sub(from[1].value, from->value), 1 / (from[1].at - from->at));
}

static double harmonic_mean(double a, double b) {
    return a * b > 0 ? 2 * a * b / (a + b) : 0;
}

// These slopes never overshoot, so a size stays between those of its sections (Fritsch and Butland, 1984).
static void set_slopes(Sections *sections, bool closed) {
    Section *list = sections->list.items;
    const size_t last = sections->list.count - 1;
    for (size_t i = 0; i <= last; i++) {
        const Vec3 a = secant(&list[i > 0 ? i - 1 : closed ? last - 1 : 0]);
        const Vec3 b = secant(&list[i < last ? i : closed ? 0 : last - 1]);
        list[i].slope = (Vec3){harmonic_mean(a.x, b.x), harmonic_mean(a.y, b.y), harmonic_mean(a.z, b.z)};
    }
}

bool sections_create(const SectionKeys *keys, bool closed, Sections *sections, Detail *detail,
                     Complaint *complaint) {
    const SectionValues *given = keys->sections.items;
    double largest = 1;
    for (size_t i = 0; i < keys->sections.count; i++)
        largest = scalar_max(largest, scalar_max(given[i].scale.x, given[i].scale.y));
    *sections = (Sections){.twist = keys->twist,
                           .taper = {scalar_max(keys->taper.x, 0), scalar_max(keys->taper.y, 0), 1},
                           .smooth = keys->smooth};
    sections->magnification = largest * vec3_largest(sections->taper);
    if (!check_places(keys, closed, complaint) ||
        !add_sections(keys, &(ProfileUse){detail, sections->magnification, false}, sections, complaint))
        return false;
    Section end = sections->list.items[closed ? 0 : sections->list.count - 1];
    end.at = 1;
    if (sections->list.items[sections->list.count - 1].at < 1)
        ARRAY_PUSH(sections->list, end);
    if (!fill_empty_outlines(sections)) {
        sections_free(sections);
        return true;
    }
    set_slopes(sections, closed);
    Outline *outlines = sections->outlines.items;
    for (size_t i = 1; i < sections->outlines.count; i++)
        if (!have_like_loops(outlines, &outlines[i]))
            return param_complain(
                complaint, "sections",
                "these profiles differ in their parts and holes, so one cannot turn into the "
                "next; give each the same number");
    return sections->outlines.count == 1 || outlines_match(outlines, sections->outlines.count) ||
           detail_exceed(detail, "points in its profiles", OUTLINE_MAX_POINTS, complaint);
}

Slice sections_at(const Sections *sections, double share) {
    size_t low = 0, high = sections->list.count - 1;
    while (high - low > 1)
        *(sections->list.items[(low + high) / 2].at <= share ? &low : &high) = (low + high) / 2;
    const Section *from = &sections->list.items[low], *to = from + 1;
    const double width = to->at - from->at, t = (share - from->at) / width;
    const double blend = sections->smooth ? scalar_smoothstep(t) : t;
    Vec3 value = vec3_lerp(from->value, to->value, blend);
    if (sections->smooth)
        value = vec3_add_scaled(value, vec3_sub(vec3_scale(from->slope, 1 - t), vec3_scale(to->slope, t)),
                                width * t * (1 - t));
    const Vec3 taper = vec3_add_scaled(vec3_all(1 - share), sections->taper, share);
    return (Slice){&sections->outlines.items[from->outline], &sections->outlines.items[to->outline],
                   from->outline == to->outline ? 0 : blend, vec3_mul(value, taper),
                   flat_direction(value.z + sections->twist * share)};
}
