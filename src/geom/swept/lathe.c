// A profile turned about the Y axis, from +X toward -Z.
#include "geom/swept/builder.h"
#include "geom/swept/fill.h"
#include "geom/swept/profile.h"
#include "geom/swept/shapes.h"

typedef struct Lathe {
    Variant profile;
    double angle;
    bool caps;
    int segments;
} Lathe;

static const Param PARAMS[] = {
    {PARAM(Lathe, profile, VARIANT,
           "{\"type\": \"bspline\", \"points\": [[0.2, -0.5], [0.6, -0.2], [0.05, 0.25], [0.2, 0.5]]}",
           "Half of the cross-section, with points [radius, y]"),
     .family = &PROFILE_FAMILY},
    {PARAM(Lathe, angle, NUMBER, "360", "How far it turns, from +X toward -Z"), RANGE(0, 360),
     .unit = "degrees"},
    {PARAM(Lathe, caps, BOOL, "true",
           "Make it solid, by covering cut faces and joining the ends of an open profile to the axis")},
    {SEGMENTS_PARAM(Lathe, 1, "Steps round the axis")},
};

static bool check(const void *values, Complaint *complaint) {
    const Lathe *lathe = values;
    return lathe->segments < 1 || lathe->angle < 180 * lathe->segments ||
           param_complain(complaint, "segments", "each step must be less than half a turn; use at least %d",
                          (int)(lathe->angle / 180) + 1);
}

// Points within rounding of the axis are put on it.
static bool keep_to_one_side(Outline *outline, Complaint *complaint) {
    const Bounds bounds = outline_bounds(outline);
    const double rounding = 2e-7 * vec3_largest(bounds_size(bounds));
    for (size_t i = 0; i < outline->points.count; i++) {
        Vec3 *position = &outline->points.items[i].position;
        if (position->x == bounds.min.x && position->x < -rounding)
            return param_complain(
                complaint, "",
                "the profile passes the axis and reaches [%.4g, %.4g]; keep its radius at 0 or "
                "more, by moving its points or its \"center\"",
                position->x, position->y);
        position->x = position->x > rounding ? position->x : 0;
    }
    return true;
}

// Joining the axis would lay a line over another, or make both ends needless, so a ring must be what is
// meant.
static bool is_ring(const Outline *outline) {
    const CurveSample *first = outline->points.items, *last = first + outline->points.count - 1;
    if (outline->points.count < 3)
        return false;
    const double innermost = outline_bounds(outline).min.x;
    return innermost > 0 &&
           (first->position.y == last->position.y ||
            (first->position.x == innermost && last->position.x == innermost &&
             first[1].position.y == first->position.y && last[-1].position.y == last->position.y));
}

// A line that runs level from the axis turns into a disk, but needs a third point to make a loop.
static void split_spoke(Outline *outline) {
    const CurveSample from = outline->points.items[0], to = outline->points.items[1];
    if (from.position.y != to.position.y || from.position.x * to.position.x != 0)
        return;
    outline->points.items[1] = outline_between(&from, &to, 0.5);
    ARRAY_PUSH(outline->points, to);
}

// Closes an open curve, by way of the axis unless it is a ring. Sets how many points the curve itself has.
static bool outline_of_curve(const Lathe *lathe, const ProfileUse *use, Outline *outline, size_t *own,
                             Complaint *complaint) {
    if (!profile_chain(lathe->profile, use, outline, complaint) || !keep_to_one_side(outline, complaint))
        return false;
    if (outline->points.count == 2)
        split_spoke(outline);
    *own = outline->points.count;
    if (!*own)
        return true;
    const Vec3 start = outline->points.items[0].position, end = outline->points.items[*own - 1].position;
    const bool open = vec3_distance(start, end) > 1e-9 * vec3_largest(bounds_size(outline_bounds(outline)));
    const bool by_axis = open && !(lathe->caps && is_ring(outline));
    if (by_axis) {
        outline_line_to(outline, (Vec3){0, end.y, 0});
        outline_line_to(outline, (Vec3){0, start.y, 0});
    }
    outline_close(outline);
    if (!open || lathe->caps) {
        if (outline_orient(outline, use->detail, complaint))
            return true;
        if (by_axis && (start.x > 0 || end.x > 0))
            error_prefix(&complaint->error,
                         "with its ends joined to the axis (see \"closed\" and \"caps\"), ");
        return false;
    }
    return true;
}

static Vec3 turned(Vec3 flat, Vec3 turn) {
    return (Vec3){flat.x * turn.x, flat.y, -flat.x * turn.y};
}

static bool add_cut_faces(Builder *builder, const Lathe *lathe, const Outline *outline, Detail *detail,
                          Complaint *complaint) {
    Vec3 *positions = memory_zeroed(outline->points.count, sizeof *positions);
    bool sound = true;
    for (int last = 0; sound && last < 2; last++) {
        const Vec3 turn = flat_direction(last ? lathe->angle : 0);
        for (size_t i = 0; i < outline->points.count; i++)
            positions[i] = turned(outline->points.items[i].position, turn);
        const Vec3 normal = vec3_scale((Vec3){turn.y, 0, turn.x}, last ? -1 : 1);
        sound = builder_cap(builder, &(Cap){outline, positions, normal, last, outline_bounds(outline)},
                            detail, complaint);
    }
    free(positions);
    return sound;
}

// The outline's own +z is against the turn, so the rows go from the last to the first.
static void add_rows(Builder *builder, const Lathe *lathe, const Outline *outline, const Columns *columns,
                     int steps) {
    const double angle = scalar_min(lathe->angle, 360);
    for (int step = steps; step >= 0; step--) {
        const double share = (double)step / steps;
        const Vec3 turn = flat_direction(angle * share);
        for (size_t i = 0; i < columns->count; i++) {
            const Column *column = &columns->items[i];
            const Vec3 tangent = column_tangent(column, outline);
            builder_vertex(builder, turned(outline->points.items[column->point].position, turn),
                           turned((Vec3){tangent.y, -tangent.x, 0}, turn), (Vec2){share, column->share});
        }
        if (step < steps)
            builder_join_rows(builder, columns);
    }
}

// Edges on the axis leave no surface, and nor do those that close a shell, which has only its `own` points.
static Columns visible_columns(const Lathe *lathe, Outline *outline, size_t own) {
    const size_t count = outline->points.count;
    const bool shell = !lathe->caps && own && own <= count;
    const bool backward = shell && outline_loop_area(outline, outline->loops.items) < 0;
    if (backward)
        outline_reverse(outline);
    const CurveSample *points = outline->points.items;
    bool *hidden = memory_zeroed(count, sizeof *hidden);
    for (size_t l = 0; l < outline->loops.count; l++) {
        const Loop *loop = &outline->loops.items[l];
        for (uint32_t i = loop->first; i < loop->first + loop->count; i++)
            hidden[i] = (points[i].position.x == 0 && points[loop_next(loop, i)].position.x == 0) ||
                        (shell && (backward ? count - 1 - i : i) >= own - 1);
    }
    const Columns columns = columns_of(outline, 1, hidden);
    free(hidden);
    return columns;
}

static bool build_mesh(const void *values, Detail *detail, Mesh *mesh, Complaint *complaint) {
    const Lathe *lathe = values;
    const ProfileUse use = {detail, 1, false};
    Outline outline = {0};
    size_t own = 0;
    bool sound = curve_is_type(lathe->profile.type)
                     ? outline_of_curve(lathe, &use, &outline, &own, complaint)
                     : profile_outline(lathe->profile, &use, &outline, complaint) &&
                           keep_to_one_side(&outline, complaint);
    sound = sound || param_complaint_within(complaint, "profile");
    if (sound && outline.loops.count && lathe->angle > 0) {
        Builder builder = {0};
        const Columns columns = visible_columns(lathe, &outline, own);
        const int steps = detail_arc(detail, outline_bounds(&outline).max.x, lathe->angle, lathe->segments);
        sound = builder_has_room(&builder, (steps + 1.0) * (double)columns.count, detail, complaint);
        if (sound)
            add_rows(&builder, lathe, &outline, &columns, steps);
        if (sound && lathe->caps && lathe->angle < 360)
            sound = add_cut_faces(&builder, lathe, &outline, detail, complaint);
        *mesh = builder_finish(&builder);
        free(columns.items);
    }
    outline_free(&outline);
    return sound;
}

static bool build(const ShapeInput *input, Geometry *geometry, Complaint *complaint) {
    return detail_build(build_mesh, input, geometry, complaint);
}

const ShapeType SHAPE_LATHE = {
    .params = {"lathe", "A profile turned about the Y axis", PARAM_TABLE(Lathe, PARAMS), check},
    .build = build,
    .tessellated = true};
