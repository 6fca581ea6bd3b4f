#include "math/curve_types.h"

#include "math/curve_bspline.h"

static bool check_through(const void *untyped, Complaint *complaint) {
    const CurveValues *values = untyped;
    if (values->closed && values->points.count < 3 && !values->tangents.count)
        return param_complain(complaint, "points", "a closed curve needs at least 3 points, and this has %zu",
                              values->points.count);
    return param_check_one_each(complaint, "tangents", values->tangents, values->points.count, "points");
}

static bool check_bezier(const void *untyped, Complaint *complaint) {
    const CurveValues *values = untyped;
    const size_t count = values->points.count, degree = values->degree, extra = !values->closed;
    if ((count - extra) % degree == 0)
        return true;
    return param_complain(
        complaint, "points",
        "there are %zu points, but %s curve of degree %zu takes %zu, %zu, %zu and so on; change "
        "the points or \"degree\"",
        count, values->closed ? "a closed" : "an open", degree, degree + extra, 2 * degree + extra,
        3 * degree + extra);
}

static Bspline spline_of(const CurveValues *values) {
    return bspline_of(values->points.count, values->degree, values->knots, values->closed);
}

static bool check_bspline(const void *untyped, Complaint *complaint) {
    const CurveValues *values = untyped;
    const Bspline spline = spline_of(values);
    for (size_t i = 0; i < values->weights.count; i++) // keys may overshoot
        if (!(((const double *)values->weights.items)[i] > 0))
            return param_complain(complaint, "weights", "weight %zu has fallen to 0; keep it above", i);
    return param_check_one_each(complaint, "weights", values->weights, values->points.count, "points") &&
           bspline_check(&spline, "points", "knots", complaint);
}

// What a kind is built from, in either form.
typedef struct Source {
    const CurveValues *values;
    ControlPoint *points;
    Vec3 *tangents; // zero if none are given
    size_t count;
} Source;

static Curve build_chain(const Source *source, int degree) {
    const bool closed = source->values->closed;
    Curve curve = curve_create(degree, (source->count - !closed) / degree, closed);
    for (size_t i = 0; i <= curve.span_count * degree; i++)
        curve.points[i] = source->points[i < source->count ? i : 0];
    return curve;
}

static Curve build_polyline(const Source *source) {
    return build_chain(source, 1);
}

static Curve build_bezier(const Source *source) {
    return build_chain(source, source->values->degree);
}

static Curve build_from_tangents(const Source *source) {
    Curve curve = curve_create(3, source->count - !source->values->closed, source->values->closed);
    for (size_t i = 0; i <= curve.span_count; i++) {
        const size_t at = i < source->count ? i : 0;
        const Vec3 point = source->points[at].position, handle = vec3_scale(source->tangents[at], 1.0 / 3);
        curve.points[3 * i] = source->points[at];
        if (i > 0)
            curve.points[3 * i - 1] = (ControlPoint){vec3_sub(point, handle), 1};
        if (i < curve.span_count)
            curve.points[3 * i + 1] = (ControlPoint){vec3_add(point, handle), 1};
    }
    return curve;
}

static bool is_end(const Source *source, size_t i) {
    return !source->values->closed && (i == 0 || i + 1 == source->count);
}

// At an open end, a point is its own neighbour.
static size_t neighbour(const Source *source, size_t i, bool next) {
    const bool closed = source->values->closed;
    if (next)
        return i + 1 < source->count ? i + 1 : closed ? 0 : i;
    return i > 0 ? i - 1 : closed ? source->count - 1 : i;
}

static Vec3 across(const Source *source, size_t i) {
    return vec3_sub(source->points[neighbour(source, i, true)].position,
                    source->points[neighbour(source, i, false)].position);
}

static Curve build_catmull_rom(const Source *source) {
    for (size_t i = 0; i < source->count; i++)
        source->tangents[i] =
            vec3_scale(across(source, i), (1 - source->values->tension) / (is_end(source, i) ? 1 : 2));
    return build_from_tangents(source);
}

static Curve build_hermite(const Source *source) {
    return source->values->tangents.count ? build_from_tangents(source) : build_catmull_rom(source);
}

// Equal second derivatives need m[i-1] + 4 m[i] + m[i+1] = 3 (p[i+1] - p[i-1]), and none at an open end needs
// 2 m[0] + m[1] = 3 (p[1] - p[0]). Each Gauss-Seidel pass at least halves the error, open or closed.
static Curve build_natural(const Source *source) {
    Vec3 *tangents = source->tangents;
    for (int pass = 0; pass < 56; pass++) {
        for (size_t i = 0; i < source->count; i++) {
            const size_t previous = neighbour(source, i, false), next = neighbour(source, i, true);
            Vec3 rest = vec3_scale(across(source, i), 3);
            rest = previous == i ? rest : vec3_sub(rest, tangents[previous]);
            rest = next == i ? rest : vec3_sub(rest, tangents[next]);
            tangents[i] = vec3_scale(rest, is_end(source, i) ? 0.5 : 0.25);
        }
    }
    return build_from_tangents(source);
}

static Curve build_bspline(const Source *source) {
    const Bspline spline = spline_of(source->values);
    return bspline_curve(&spline, source->points, 1);
}

#define START_VEC2 "[[0, -0.5], [0.7, -0.4], [0.5, 0.5], [0, 0.5]]"
#define START_VEC3 "[[-1, 0, 0], [-0.4, 0.6, 0], [0.4, -0.6, 0], [1, 0, 0]]"
#define POINTS(vector, help)                                                                                 \
    {PARAM(CurveValues, points, LIST, START_##vector, help), RANGE(2, CURVE_MAX_POINTS),                     \
     ITEMS(vector, .unit = "m")},                                                                            \
    {                                                                                                        \
        PARAM(CurveValues, closed, BOOL, "false",                                                            \
              "Lead back to the first point, which need not be repeated")                                    \
    }
#define SPLINE_KEYS(vector)                                                                                  \
    POINTS(vector, "The control points"),                                                                    \
        {PARAM(CurveValues, degree, INT, NULL, "Of each span; 3 if the points are enough"),                  \
         RANGE(1, BSPLINE_MAX_DEGREE)},                                                                      \
    {                                                                                                        \
        PARAM(CurveValues, knots, LIST, NULL,                                                                \
              "Ascending; points + degree + 1 of them, or points + 1 if closed; even if left out"),          \
            .flags = PARAM_FIXED, RANGE(0, 2 * CURVE_MAX_POINTS), ITEMS(NUMBER, .flags = 0)                  \
    }

#define POLYLINE_KEYS(vector) POINTS(vector, "The corners")
#define BEZIER_KEYS(vector)                                                                                  \
    POINTS(vector, "The control points; each span starts on the last one of the span before"), {             \
        PARAM(CurveValues, degree, INT, "3", "Of each span"), RANGE(1, CURVE_MAX_DEGREE)                     \
    }
#define HERMITE_KEYS(vector)                                                                                 \
    POINTS(vector, "The points that it passes through"), {                                                   \
        PARAM(CurveValues, tangents, LIST, NULL,                                                             \
              "The velocity at each point, per span; catmull_rom's if left out"),                            \
            RANGE(0, CURVE_MAX_POINTS), ITEMS(vector, .unit = "m")                                           \
    }
#define CATMULL_ROM_KEYS(vector)                                                                             \
    POINTS(vector, "The points that it passes through"), {                                                   \
        PARAM(CurveValues, tension, NUMBER, "0", "Tightens the bends: 1 is straight, below 0 is slack"),     \
            RANGE(-10, 1)                                                                                    \
    }
#define CARDINAL_KEYS(vector) CATMULL_ROM_KEYS(vector)
#define NATURAL_KEYS(vector) POINTS(vector, "The points that it passes through")
#define BSPLINE_KEYS(vector) SPLINE_KEYS(vector)
#define NURBS_KEYS(vector)                                                                                   \
    SPLINE_KEYS(vector), {                                                                                   \
        PARAM(CurveValues, weights, LIST, NULL, "How hard each point pulls; all 1 if left out"),             \
            RANGE(0, CURVE_MAX_POINTS), ITEMS(NUMBER, RANGE(1e-6, 1e6))                                      \
    }

#define SEGMENTS_KEY                                                                                         \
    {                                                                                                        \
        PARAM(CurveValues, segments, INT, NULL,                                                              \
              "Straight pieces in each span; as many as look smooth if left out"),                           \
            RANGE(1, CURVE_MAX_SEGMENTS)                                                                     \
    }

#define DEFINE_KIND(KIND, name, check, help, ...)                                                            \
    static const Param KIND##_PARAMS[] = {KIND##_KEYS(VEC3)};                                                \
    static const Param FLAT_##KIND##_PARAMS[] = {KIND##_KEYS(VEC2), __VA_ARGS__};                            \
    static const ParamType CURVE_##KIND = {name, help, PARAM_TABLE(CurveValues, KIND##_PARAMS), check};      \
    const ParamType FLAT_CURVE_##KIND = {name, help, PARAM_TABLE(CurveValues, FLAT_##KIND##_PARAMS), check}

DEFINE_KIND(POLYLINE, "polyline", check_through, "Straight lines between points", );
DEFINE_KIND(BEZIER, "bezier", check_bezier, "A chain of Bézier spans", SEGMENTS_KEY);
DEFINE_KIND(HERMITE, "hermite", check_through, "A cubic through points, with given tangents", SEGMENTS_KEY);
DEFINE_KIND(CATMULL_ROM, "catmull_rom", check_through, "A cubic through points", SEGMENTS_KEY);
DEFINE_KIND(CARDINAL, "cardinal", check_through,
            "The same as catmull_rom, by the name that it has with tension", SEGMENTS_KEY);
DEFINE_KIND(NATURAL, "natural", check_through, "A cubic through points whose curvature never jumps",
            SEGMENTS_KEY);
DEFINE_KIND(BSPLINE, "bspline", check_bspline, "A smooth curve that passes near its points", SEGMENTS_KEY);
DEFINE_KIND(NURBS, "nurbs", check_bspline, "A B-spline with weights, which can be an exact conic",
            SEGMENTS_KEY);

typedef struct Circle {
    double radius;
    Vec3 center;
} Circle;

static const Param CIRCLE_PARAMS[] = {
    {PARAM(Circle, radius, NUMBER, "1", "Distance from the centre"), NOT_NEGATIVE, .unit = "m"},
    {PARAM(Circle, center, VEC3, "[0, 0, 0]", "Its middle"), .unit = "m"},
};

static const ParamType CURVE_CIRCLE = {"circle", "An exact level circle, from +X towards -Z",
                                       PARAM_TABLE(Circle, CIRCLE_PARAMS)};

// Each quarter is a rational quadratic, whose middle point is a corner of the square round the circle.
static Curve build_circle(const Circle *circle) {
    static const double COSINES[] = {1, 1, 0, -1, -1, -1, 0, 1};
    Curve curve = curve_create(2, 4, true);
    for (size_t i = 0; i <= 8; i++) {
        const Vec3 outward = {COSINES[i % 8], 0, COSINES[(i + 2) % 8]};
        curve.points[i] =
            (ControlPoint){vec3_add_scaled(circle->center, outward, circle->radius), i % 2 ? sqrt(0.5) : 1};
    }
    return curve;
}

#define LIST_KIND(kind) &CURVE_##kind,
static const ParamType *const TYPES[] = {CURVE_KINDS(LIST_KIND) & CURVE_CIRCLE, NULL};
const ParamFamily CURVE_FAMILY = {.name = "curve", .types = TYPES, .list_type = &CURVE_POLYLINE};

typedef struct Kind {
    const ParamType *spatial, *flat;
    Curve (*build)(const Source *source);
} Kind;

static const Kind *find_kind(const ParamType *type) {
    static const Kind KINDS[] = {
        {&CURVE_POLYLINE, &FLAT_CURVE_POLYLINE, build_polyline},
        {&CURVE_BEZIER, &FLAT_CURVE_BEZIER, build_bezier},
        {&CURVE_HERMITE, &FLAT_CURVE_HERMITE, build_hermite},
        {&CURVE_CATMULL_ROM, &FLAT_CURVE_CATMULL_ROM, build_catmull_rom},
        {&CURVE_CARDINAL, &FLAT_CURVE_CARDINAL, build_catmull_rom},
        {&CURVE_NATURAL, &FLAT_CURVE_NATURAL, build_natural},
        {&CURVE_BSPLINE, &FLAT_CURVE_BSPLINE, build_bspline},
        {&CURVE_NURBS, &FLAT_CURVE_NURBS, build_bspline},
    };
    for (size_t i = 0; i < COUNT_OF(KINDS); i++)
        if (type == KINDS[i].spatial || type == KINDS[i].flat)
            return &KINDS[i];
    return NULL;
}

bool curve_is_type(const ParamType *type) {
    return find_kind(type);
}

static Vec3 vector_in(List list, size_t index, bool flat) {
    if (!flat)
        return ((const Vec3 *)list.items)[index];
    const Vec2 vector = ((const Vec2 *)list.items)[index];
    return (Vec3){vector.x, vector.y, 0};
}

bool curve_build(Variant variant, Curve *curve, Complaint *complaint) {
    if (variant.type == &CURVE_CIRCLE) {
        *curve = build_circle(variant.values);
        return true;
    }
    const CurveValues *values = variant.values;
    const Kind *kind = find_kind(variant.type);
    if (!variant.type->check(values, complaint))
        return false;
    const size_t count = values->points.count;
    const bool flat = variant.type == kind->flat;
    const Source source = {values, memory_zeroed(count, sizeof(ControlPoint)),
                           memory_zeroed(count, sizeof(Vec3)), count};
    for (size_t i = 0; i < count; i++) {
        source.points[i].position = vector_in(values->points, i, flat);
        source.points[i].weight = values->weights.count ? ((const double *)values->weights.items)[i] : 1;
        if (values->tangents.count)
            source.tangents[i] = vector_in(values->tangents, i, flat);
    }
    *curve = kind->build(&source);
    free(source.points);
    free(source.tangents);
    return true;
}
