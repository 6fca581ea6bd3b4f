#include "geom/swept/profile.h"

#include "geom/swept/drawing.h"
#include "geom/swept/fill.h"

// The values of every profile that is not a curve.
typedef struct Figure {
    Vec2 center, size, radii;
    double radius, inner_radius, corner_radius, exponent, fit;
    int segments, sides, points, fill_rule;
    const char *d;
    List view_box;
} Figure;

typedef struct FigureType {
    ParamType params; // first, so that the two types convert
    // Makes a tidy outline about the origin.
    bool (*draw)(const Figure *figure, Detail *detail, Outline *outline, Complaint *complaint);
} FigureType;

#define CENTER_PARAM PARAM(Figure, center, VEC2, "[0, 0]", "Where its middle is"), .unit = "m"

static void add_arc(Outline *outline, Vec3 center, double radius, double start, double degrees, int count) {
    outline_line_to(outline, vec3_add_scaled(center, flat_direction(start), radius));
    CurveSample *joint = &outline->points.items[outline->points.count - 1];
    sample_join(joint, joint->before, flat_left(flat_direction(start)));
    for (int i = 1; i <= count; i++) {
        const Vec3 spoke = flat_direction(start + degrees * i / count);
        ARRAY_PUSH(outline->points,
                   (CurveSample){vec3_add_scaled(center, spoke, radius), flat_left(spoke), flat_left(spoke)});
    }
}

static const Param CIRCLE_PARAMS[] = {
    {PARAM(Figure, radius, NUMBER, "0.5", "Distance from the middle to the edge"), NOT_NEGATIVE, .unit = "m"},
    {CENTER_PARAM},
    {SEGMENTS_PARAM(Figure, 3, "Straight pieces round it")},
};

static bool draw_circle(const Figure *figure, Detail *detail, Outline *outline, Complaint *complaint) {
    (void)complaint;
    if (figure->radius > 0)
        add_arc(outline, vec3_all(0), figure->radius, 0, 360,
                detail_arc(detail, figure->radius, 360, figure->segments));
    outline_close(outline);
    return true;
}

static const Param RECTANGLE_PARAMS[] = {
    {PARAM(Figure, size, VEC2, "1", "Full edge lengths"), NOT_NEGATIVE, .flags = PARAM_UNIFORM, .unit = "m"},
    {PARAM(Figure, corner_radius, NUMBER, "0", "Rounds the corners, up to half the shorter edge"),
     NOT_NEGATIVE, .unit = "m"},
    {CENTER_PARAM},
    {SEGMENTS_PARAM(Figure, 1, "Straight pieces in each rounded corner")},
};

static bool draw_rectangle(const Figure *figure, Detail *detail, Outline *outline, Complaint *complaint) {
    (void)complaint;
    const double most = scalar_min(figure->size.x, figure->size.y) / 2;
    const double radius = scalar_clamp(figure->corner_radius, 0, most);
    for (int i = 0; most > 0 && i < 4; i++) {
        const Vec3 center = {(figure->size.x / 2 - radius) * (i == 0 || i == 3 ? 1 : -1),
                             (figure->size.y / 2 - radius) * (i < 2 ? 1 : -1), 0};
        if (radius > 1e-6 * most)
            add_arc(outline, center, radius, 90 * i, 90, detail_arc(detail, radius, 90, figure->segments));
        else
            outline_line_to(outline, center);
    }
    outline_close(outline);
    return true;
}

static const Param POLYGON_PARAMS[] = {
    {PARAM(Figure, sides, INT, "6", "How many it has"), RANGE(3, CURVE_MAX_SEGMENTS)},
    {PARAM(Figure, radius, NUMBER, "0.5", "Distance from the middle to the corners"), NOT_NEGATIVE,
     .unit = "m"},
    {CENTER_PARAM},
};

static bool draw_polygon(const Figure *figure, Detail *detail, Outline *outline, Complaint *complaint) {
    (void)detail, (void)complaint;
    for (int i = 0; figure->radius > 0 && i < figure->sides; i++)
        outline_line_to(outline, vec3_scale(flat_direction(90 + 360.0 * i / figure->sides), figure->radius));
    outline_close(outline);
    return true;
}

static const Param STAR_PARAMS[] = {
    {PARAM(Figure, points, INT, "5", "How many it has"), RANGE(2, 1000)},
    {PARAM(Figure, radius, NUMBER, "0.5", "Distance from the middle to the points"), NOT_NEGATIVE,
     .unit = "m"},
    {PARAM(Figure, inner_radius, NUMBER, NULL, "Distance to the notches; half the radius if left out"),
     NOT_NEGATIVE, .unit = "m"},
    {CENTER_PARAM},
};

static bool draw_star(const Figure *figure, Detail *detail, Outline *outline, Complaint *complaint) {
    (void)detail, (void)complaint;
    const double radii[] = {figure->radius,
                            isnan(figure->inner_radius) ? figure->radius / 2 : figure->inner_radius};
    for (int i = 0; radii[0] > 0 && radii[1] > 0 && i < 2 * figure->points; i++)
        outline_line_to(outline, vec3_scale(flat_direction(90 + 180.0 * i / figure->points), radii[i % 2]));
    outline_close(outline);
    return true;
}

static const Param SUPERELLIPSE_PARAMS[] = {
    {PARAM(Figure, radii, VEC2, "0.5", "Half its width and height"), NOT_NEGATIVE, .flags = PARAM_UNIFORM,
     .unit = "m"},
    {PARAM(Figure, exponent, NUMBER, "0.5",
           "Near 0 a rectangle, 1 an ellipse, 2 a diamond, and pinched above"),
     RANGE(0.02, 8)},
    {CENTER_PARAM},
    {SEGMENTS_PARAM(Figure, 1, "Straight pieces in each eighth of it")},
};

// The curve x^n + y^n = 1 from the x axis to the diagonal, by whichever coordinate changes faster.
static CurveSample superellipse_at(double n, double t) {
    const double diagonal = scalar_pow(0.5, 1 / n), given = scalar_lerp(n < 1, diagonal, t);
    const double other = t == 1 ? given : scalar_pow(1 - scalar_pow(given, n), 1 / n);
    const Vec3 position = n < 1 ? (Vec3){given, other, 0} : (Vec3){other, given, 0};
    const double slope = n == 1 ? 1 : scalar_pow(position.y / position.x, fabs(n - 1));
    const Vec3 tangent = vec3_normalize(n < 1 ? (Vec3){-1, slope, 0} : (Vec3){-slope, 1, 0});
    return (CurveSample){position, tangent, tangent, t};
}

static void refine_superellipse(double n, const Flattening *flattening, double t, int depth,
                                CurveSamples *eighth) {
    const CurveSample from = eighth->items[eighth->count - 1], to = superellipse_at(n, t);
    const double turn = vec3_distance(from.after, to.before),
                 chord = vec3_distance(from.position, to.position);
    if (depth == 10 ||
        (turn <= scalar_radians(flattening->degrees) && chord * turn / 4 <= flattening->tolerance)) {
        ARRAY_PUSH(*eighth, to);
        return;
    }
    refine_superellipse(n, flattening, (from.t + t) / 2, depth + 1, eighth);
    refine_superellipse(n, flattening, t, depth + 1, eighth);
}

static bool draw_superellipse(const Figure *figure, Detail *detail, Outline *outline, Complaint *complaint) {
    (void)complaint;
    if (!(scalar_min(figure->radii.x, figure->radii.y) > 1e-30))
        return true;
    const double n = 2 / scalar_clamp(figure->exponent, 0.02, 8),
                 radius = scalar_max(figure->radii.x, figure->radii.y);
    Flattening flattening = detail_flattening(detail, 2 * radius, figure->segments);
    flattening.tolerance /= radius;
    CurveSamples eighth = {0};
    ARRAY_PUSH(eighth, superellipse_at(n, 0));
    for (int i = 1; i <= figure->segments; i++)
        ARRAY_PUSH(eighth, superellipse_at(n, (double)i / figure->segments));
    if (figure->segments < 1)
        refine_superellipse(n, &flattening, 1, 0, &eighth);
    const size_t count = eighth.count - 1;
    for (size_t i = 0; i < 8 * count; i++) {
        const size_t quarter = i / (2 * count), place = i % (2 * count);
        CurveSample point = eighth.items[place <= count ? place : 2 * count - place];
        if (place > count) {
            point.position = (Vec3){point.position.y, point.position.x, 0};
            point.before = point.after = (Vec3){-point.after.y, -point.after.x, 0};
        }
        if (place == 0)
            point.before.x = -point.after.x;
        const Vec3 turn = flat_direction(90.0 * (double)quarter);
        ARRAY_PUSH(outline->points,
                   (CurveSample){flat_rotate(point.position, turn), flat_rotate(point.before, turn),
                                 flat_rotate(point.after, turn)});
    }
    ARRAY_PUSH(outline->loops, (Loop){0, (uint32_t)outline->points.count});
    outline_transform(outline, figure->radii, (Vec2){0, 0});
    free(eighth.items);
    return true;
}

static const Param SVG_PARAMS[] = {
    {PARAM(Figure, d, STRING, "\"M0 3C-7-2-2-6 0-2C2-6 7-2 0 3Z\"",
           "Path data, as in the attribute of that name")},
    {PARAM(Figure, fill_rule, ENUM, "\"nonzero\"", "What is inside where loops overlap"),
     CHOICES("nonzero", "evenodd")},
    {.name = "size",
     .kind = PARAM_NUMBER,
     .offset = offsetof(Figure, fit),
     .initial = "1",
     .help = "The longer side of the drawing, or of its view_box",
     NOT_NEGATIVE,
     .unit = "m"},
    {PARAM(Figure, view_box, LIST, NULL,
           "The left, top, width and height of the part to centre and size, so that several paths line up"),
     .flags = PARAM_FIXED, RANGE(4, 4), ITEMS(NUMBER, .flags = 0)},
    {CENTER_PARAM},
    {SEGMENTS_PARAM(Figure, 1, "Straight pieces in each curve")},
};

static bool check_svg(const void *values, Complaint *complaint) {
    const Figure *figure = values;
    const double *box = figure->view_box.items;
    if (figure->view_box.count && !(box[2] > 0 && box[3] > 0))
        return param_complain(complaint, "view_box",
                              "its last two numbers are a width and a height; make them more than 0");
    Drawing drawing = {0};
    Error error;
    const bool sound = drawing_add_svg(&drawing, figure->d, &error);
    free(drawing.strokes.items);
    return sound || param_complain(complaint, "d", "%s", error.message);
}

// The same at any level of detail, so that the drawing does not shift.
static Bounds svg_frame(const Figure *figure, const Drawing *drawing) {
    const double *box = figure->view_box.items;
    if (figure->view_box.count)
        return (Bounds){{box[0], box[1], 0}, {box[0] + box[2], box[1] + box[3], 0}};
    enum { STEPS = 64 };
    Bounds bounds = bounds_empty();
    for (size_t i = 0; i < drawing->strokes.count; i++) {
        const Stroke *stroke = &drawing->strokes.items[i];
        for (int k = 0; k <= STEPS; k += stroke->degree == 1 ? STEPS : 1)
            bounds =
                bounds_include(bounds, span_at(stroke->points, stroke->degree, (double)k / STEPS).position);
    }
    return bounds;
}

static bool flatten_svg(const Figure *figure, const Drawing *drawing, Detail *detail, Outline *outline,
                        Complaint *complaint) {
    const Bounds frame = svg_frame(figure, drawing);
    const double extent = vec3_largest(bounds_size(frame)), scale = figure->fit / extent;
    if (!(extent > 1e-12))
        return param_complain(complaint, "d", "the path draws nothing; add lines or curves after its M");
    if (!(scale > 1e-30))
        return true;
    Flattening flattening = detail_flattening(detail, figure->fit, figure->segments);
    flattening.tolerance /= scale;
    if (!drawing_flatten(drawing, &flattening, outline))
        return detail_exceed(detail, "points in an outline", OUTLINE_MAX_POINTS, complaint);
    const Vec3 middle = bounds_center(frame);
    outline_transform(outline, (Vec2){scale, -scale}, (Vec2){-middle.x * scale, middle.y * scale});
    if (outline_reach(outline) > PARAM_LARGEST)
        return param_complain(complaint, "view_box", "the path lies far outside this; give the box round it");
    return outline_fill(outline, figure->fill_rule, detail, complaint);
}

static bool draw_svg(const Figure *figure, Detail *detail, Outline *outline, Complaint *complaint) {
    Drawing drawing = {0};
    Error error;
    const bool sound = drawing_add_svg(&drawing, figure->d, &error)
                           ? flatten_svg(figure, &drawing, detail, outline, complaint)
                           : param_complain(complaint, "d", "%s", error.message);
    free(drawing.strokes.items);
    return sound;
}

static const FigureType CIRCLE = {{"circle", "A circle", PARAM_TABLE(Figure, CIRCLE_PARAMS)}, draw_circle};
static const FigureType RECTANGLE = {
    {"rectangle", "A rectangle, with sharp or rounded corners", PARAM_TABLE(Figure, RECTANGLE_PARAMS)},
    draw_rectangle};
static const FigureType POLYGON = {
    {"polygon", "A regular polygon, with a corner at the top", PARAM_TABLE(Figure, POLYGON_PARAMS)},
    draw_polygon};
static const FigureType STAR = {{"star", "A star, with a point at the top", PARAM_TABLE(Figure, STAR_PARAMS)},
                                draw_star};
static const FigureType SUPERELLIPSE = {
    {"superellipse", "An ellipse, squared off or pinched", PARAM_TABLE(Figure, SUPERELLIPSE_PARAMS)},
    draw_superellipse};
static const FigureType SVG = {
    {"svg", "What an SVG path fills, the right way up", PARAM_TABLE(Figure, SVG_PARAMS), check_svg},
    draw_svg};

#define LIST_CURVE(kind) &FLAT_CURVE_##kind,
static const ParamType *const TYPES[] = {
    &CIRCLE.params, &RECTANGLE.params,           &POLYGON.params, &STAR.params, &SUPERELLIPSE.params,
    &SVG.params,    CURVE_KINDS(LIST_CURVE) NULL};
const ParamFamily PROFILE_FAMILY = {.name = "profile", .types = TYPES, .list_type = &FLAT_CURVE_POLYLINE};

static Detail magnified(const ProfileUse *use) {
    Detail detail = *use->detail;
    detail.tolerance /= scalar_max(use->magnification, 1);
    return detail;
}

bool profile_chain(Variant profile, const ProfileUse *use, Outline *outline, Complaint *complaint) {
    Curve curve;
    if (!curve_build(profile, &curve, complaint))
        return false;
    const Detail detail = magnified(use);
    const Flattening flattening = detail_flattening(&detail, vec3_largest(bounds_size(curve_hull(&curve))),
                                                    ((const CurveValues *)profile.values)->segments);
    const bool fits = curve_flatten(&curve, &flattening, &outline->points);
    curve_free(&curve);
    return fits || detail_exceed(use->detail, "points in an outline", OUTLINE_MAX_POINTS, complaint);
}

static void mirror(Outline *outline) {
    outline_transform(outline, (Vec2){1, -1}, (Vec2){0, 0});
    outline_reverse(outline);
}

bool profile_outline(Variant profile, const ProfileUse *use, Outline *outline, Complaint *complaint) {
    if (curve_is_type(profile.type)) {
        if (!profile_chain(profile, use, outline, complaint))
            return false;
        const CurveValues *values = profile.values;
        if (profile.type == &FLAT_CURVE_POLYLINE && values->points.count < 3)
            return param_complain(complaint, "points", "2 points enclose nothing; give at least 3");
        outline_close(outline);
        if (!outline_orient(outline, use->detail, complaint))
            return false;
        if (use->downward)
            mirror(outline);
        return true;
    }
    const Figure *figure = profile.values;
    Detail detail = magnified(use);
    const bool sound = ((const FigureType *)profile.type)->draw(figure, &detail, outline, complaint);
    use->detail->exceeded = detail.exceeded;
    outline_transform(outline, (Vec2){1, 1},
                      (Vec2){figure->center.x, use->downward ? -figure->center.y : figure->center.y});
    return sound;
}

bool profile_cut_holes(List holes, const ProfileUse *use, Outline *outline, Complaint *complaint) {
    for (size_t i = 0; i < holes.count; i++) {
        Outline hole = {0};
        const bool sound = profile_outline(((const Variant *)holes.items)[i], use, &hole, complaint);
        outline_reverse(&hole);
        outline_append(outline, &hole, 0, hole.loops.count);
        outline_free(&hole);
        if (!sound)
            return param_complaint_within(complaint, "holes[%zu]", i);
        if (outline->points.count > OUTLINE_MAX_POINTS)
            return detail_exceed(use->detail, "points in an outline", OUTLINE_MAX_POINTS, complaint);
    }
    return !holes.count || outline_fill(outline, FILL_POSITIVE, use->detail, complaint) ||
           param_complaint_within(complaint, "holes");
}
