// The warps that work along an axis: bend, twist and taper (Barr, 1984), and stretch.
#include "anim/deformer.h"

typedef struct Axial {
    Deformer common;
    Vec3 axis, center, toward;
    Vec2 range;
    double angle, scale, power;
} Axial;

// Distances along the axis are from the center.
typedef struct Spine {
    const Axial *values;
    Vec3 center, axis, toward;
    double start, length;
    double low, high; // beyond these, it only carries points along
    double rate;      // in degrees per metre
} Spine;

// clang-format off
#define AXIAL_PARAMS                                                                                         \
    {PARAM(Axial, axis, VEC3, "[0, 1, 0]", "The direction that it works along"), .flags = PARAM_NONZERO},    \
    {PARAM(Axial, range, VEC2, NULL, "Where along the axis it starts and ends; by default the whole object"),\
     .unit = "m"},                                                                                           \
    {PARAM(Axial, center, VEC3, NULL,                                                                        \
           "The point of the axis that stays put; by default the object's middle, at the start of the range"),\
     .unit = "m"},                                                                                           \
    DEFORMER_PARAMS("64")
// clang-format on

static bool check_axial(const void *values, Complaint *complaint) {
    const Axial *axial = values;
    return !(axial->range.x >= axial->range.y) ||
           param_complain(complaint, "range", "%g is not below %g; put the start first", axial->range.x,
                          axial->range.y);
}

static const void *prepare(const WarpInput *input, Arena *arena, Complaint *complaint) {
    const Axial *axial = input->values;
    const Vec3 axis = vec3_normalize(axial->axis), middle = bounds_center(input->bounds);
    const double reach = vec3_dot(bounds_size(input->bounds), vec3_abs(axis)) / 2,
                 margin = warp_margin(input->bounds);
    const bool whole = isnan(axial->range.x);
    const Vec2 range =
        whole ? (Vec2){vec3_dot(middle, axis) - reach, vec3_dot(middle, axis) + reach} : axial->range;
    if (whole && reach <= margin) {
        param_format_complaint(complaint, "axis",
                               "the object has no length along the axis; choose another \"axis\"");
        return NULL;
    }
    Spine spine = {axial,
                   isnan(axial->center.x) ? vec3_add_scaled(middle, axis, range.x - vec3_dot(middle, axis))
                                          : axial->center,
                   axis};
    spine.start = range.x - vec3_dot(spine.center, axis);
    spine.length = range.y - range.x;
    spine.low = whole ? -INFINITY : spine.start - margin;
    spine.high = whole ? INFINITY : spine.start + spine.length + margin;
    spine.rate = axial->angle / spine.length;
    const Vec3 toward = vec3_length(axial->toward) > 0 ? axial->toward
                        : fabs(axis.x) > 0.7           ? (Vec3){0, 1, 0}
                                                       : (Vec3){1, 0, 0};
    spine.toward = vec3_normalize(vec3_across(toward, axis));
    return arena_copy(arena, &spine, sizeof spine);
}

// A point in terms of the spine.
typedef struct Slice {
    double along;
    double inside; // how much of the way from the center to here is within the range
    double before; // and how much of it comes before that
    Vec3 across;
} Slice;

static inline Slice locate(const Spine *spine, Vec3 point) {
    const Vec3 offset = vec3_sub(point, spine->center);
    const double along = vec3_dot(offset, spine->axis), before = scalar_clamp(0, spine->low, spine->high);
    return (Slice){along, scalar_clamp(along, spine->low, spine->high) - before, before,
                   vec3_add_scaled(offset, spine->axis, -along)};
}

static inline Vec3 assemble(const Spine *spine, double along, Vec3 across) {
    return vec3_add(vec3_add_scaled(spine->center, spine->axis, along), across);
}

static const Param BEND_PARAMS[] = {
    {PARAM(Axial, angle, NUMBER, "90", "How far the axis turns over the range"), .unit = "degrees"},
    {PARAM(Axial, toward, VEC3, NULL, "The side that it bends to; by default +X, or +Y for an axis along X"),
     .flags = PARAM_NONZERO},
    AXIAL_PARAMS,
};

static bool check_bend(const void *values, Complaint *complaint) {
    const Axial *bend = values;
    if (!isnan(bend->toward.x) &&
        vec3_length(vec3_cross(vec3_normalize(bend->axis), vec3_normalize(bend->toward))) < 1e-6)
        return param_complain(complaint, "toward", "this lies along the axis; give a direction across it");
    return check_axial(values, complaint);
}

static Vec3 bend(const void *prepared, Vec3 point) {
    const Spine *spine = prepared;
    if (fabs(spine->rate) < 1e-100)
        return point;
    const Slice at = locate(spine, point);
    double half_sine, half_cosine;
    scalar_sincos_degrees(spine->rate * at.inside / 2, &half_sine, &half_cosine);
    const double sine = 2 * half_sine * half_cosine, sag = 2 * half_sine * half_sine;
    const double arm = 1 / scalar_radians(spine->rate) - vec3_dot(at.across, spine->toward);
    const double beyond = at.along - at.inside - at.before;
    return assemble(spine, at.before + arm * sine + beyond * (1 - sag),
                    vec3_add_scaled(at.across, spine->toward, arm * sag + beyond * sine));
}

const DeformerType DEFORMER_BEND = {{"bend", "Curves an axis into an arc of the same length",
                                     PARAM_TABLE(Axial, BEND_PARAMS), .check = check_bend},
                                    prepare,
                                    bend};

static const Param TWIST_PARAMS[] = {
    {PARAM(Axial, angle, NUMBER, "90", "How far the end of the range is turned against its start"),
     .unit = "degrees"},
    AXIAL_PARAMS,
};

static Vec3 twist(const void *prepared, Vec3 point) {
    const Spine *spine = prepared;
    const Slice at = locate(spine, point);
    double sine, cosine;
    scalar_sincos_degrees(spine->rate * at.inside, &sine, &cosine);
    return assemble(spine, at.along,
                    vec3_add_scaled(vec3_scale(at.across, cosine), vec3_cross(spine->axis, at.across), sine));
}

const DeformerType DEFORMER_TWIST = {
    {"twist", "Wrings it about an axis", PARAM_TABLE(Axial, TWIST_PARAMS), .check = check_axial},
    prepare,
    twist};

static const Param TAPER_PARAMS[] = {
    {PARAM(Axial, scale, NUMBER, "0.5", "Its width at the end of the range, against that at the start"),
     NOT_NEGATIVE},
    {PARAM(Axial, power, NUMBER, "1", "1 gives straight sides; more keeps the change for the end"),
     RANGE(1, 16)},
    AXIAL_PARAMS,
};

static Vec3 taper(const void *prepared, Vec3 point) {
    const double narrowest = 1e-5; // so that a tip still has normals
    const Spine *spine = prepared;
    const Slice at = locate(spine, point);
    double share = (at.inside + at.before - spine->start) / spine->length;
    if (spine->values->power != 1)
        share = share > 0 ? scalar_pow(share, spine->values->power) : 0;
    const double width = scalar_lerp(1, scalar_max(spine->values->scale, narrowest), share);
    return assemble(spine, at.along, vec3_scale(at.across, scalar_max(width, narrowest / 2)));
}

const DeformerType DEFORMER_TAPER = {
    {"taper", "Narrows or widens it along an axis", PARAM_TABLE(Axial, TAPER_PARAMS), .check = check_axial},
    prepare,
    taper};

static const Param STRETCH_PARAMS[] = {
    {PARAM(Axial, scale, NUMBER, "1.5", "Its new length over its old; below 1 squashes"), RANGE(1e-6, 1e6)},
    AXIAL_PARAMS,
};

// The whole object stretches evenly. Within a range, the change eases in and out so that no step shows: the
// rate is 1 + (scale - 1) * 6u(1 - u), which a squash to a third would bring to 0.
static Vec3 stretch(const void *prepared, Vec3 point) {
    const Spine *spine = prepared;
    const Slice at = locate(spine, point);
    const double scale = spine->values->scale;
    if (isinf(spine->high))
        return assemble(spine, at.along * scale, vec3_scale(at.across, 1 / sqrt(scale)));
    const double u = scalar_clamp((at.along - spine->start) / spine->length, 0, 1);
    const double home = scalar_clamp(-spine->start / spine->length, 0, 1);
    const double gain = (scale - 1) * spine->length * (scalar_smoothstep(u) - scalar_smoothstep(home));
    return assemble(spine, at.along + gain,
                    vec3_scale(at.across, 1 / sqrt(1 + (scale - 1) * 6 * u * (1 - u))));
}

static bool check_stretch(const void *values, Complaint *complaint) {
    const Axial *axial = values;
    if (!isnan(axial->range.x) && axial->scale < 0.35)
        return param_complain(
            complaint, "scale",
            "a range cannot be squashed to less than 0.35; raise this, or remove \"range\"");
    return check_axial(values, complaint);
}

const DeformerType DEFORMER_STRETCH = {{"stretch",
                                        "Stretches or squashes it along an axis, and keeps its volume",
                                        PARAM_TABLE(Axial, STRETCH_PARAMS), .check = check_stretch},
                                       prepare,
                                       stretch};
