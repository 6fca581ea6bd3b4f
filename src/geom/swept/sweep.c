// A profile carried along a curve.
#include "geom/swept/builder.h"
#include "geom/swept/route.h"
#include "geom/swept/sections.h"
#include "geom/swept/shapes.h"

typedef struct Sweep {
    SectionKeys keys; // first, so that its offsets serve in the table
    Variant path;
    Vec3 up;
    bool caps;
    int segments;
} Sweep;

static const Param PARAMS[] = {
    {PARAM(SectionKeys, profile, VARIANT, "{\"type\": \"circle\", \"radius\": 0.1}",
           "The cross-section, with its origin on the path"),
     .family = &PROFILE_FAMILY},
    {HOLES_PARAM(SectionKeys)},
    {PARAM(Sweep, path, VARIANT, "\"catmull_rom\"", "The curve that it follows"), .family = &CURVE_FAMILY},
    {PARAM(Sweep, up, VEC3, "[0, 1, 0]", "Where the top of the profile points at the start"),
     .flags = PARAM_NONZERO},
    {PARAM(SectionKeys, twist, NUMBER, "0", "How far the profile turns from start to end"),
     RANGE(-360000, 360000), .unit = "degrees"},
    {PARAM(SectionKeys, taper, VEC2, "1", "The size at the end, as a share of the start's"), RANGE(0, 1e6),
     .flags = PARAM_UNIFORM},
    {PARAM(SectionKeys, sections, LIST, NULL, "Other sizes, twists and profiles on the way, in order"),
     RANGE(0, SECTIONS_MAX), ITEMS(BLOCK, .block = &SECTION_TYPE)},
    {PARAM(SectionKeys, smooth, BOOL, "true", "Pass through the sections with no crease")},
    {PARAM(Sweep, caps, BOOL, "true", "Cover the ends of an open path")},
    {SEGMENTS_PARAM(Sweep, 1, "Steps along each span of the path")},
};

typedef struct Sweeper {
    const Sweep *sweep;
    Detail *detail;
    Curve curve;
    Ruler ruler;
    bool closed;
    Sections sections;
    double reach; // of the outlines, before they are enlarged
    ARRAY(Stop) stops;
    Route route;
    Columns columns;
    Vec3 *ring, *first_ring; // where each point of the outline is in space
    Builder builder;
} Sweeper;

static bool plan_route(Sweeper *sweeper, Complaint *complaint) {
    const double reach = sweeper->reach * sweeper->sections.magnification;
    RouteRequest request = {&sweeper->ruler,
                            detail_flattening(sweeper->detail,
                                              vec3_largest(bounds_size(curve_hull(&sweeper->curve))),
                                              sweeper->sweep->segments),
                            sweeper->stops.items,
                            sweeper->stops.count,
                            sweeper->closed,
                            sweeper->sweep->up,
                            reach};
    request.flattening.degrees = detail_step(sweeper->detail, reach); // the outside of a bend strays further
    sweeper->route.stations.count = 0;
    return route_create(&request, &sweeper->route, sweeper->detail, complaint);
}

// The steps that the change from a section to the next needs. Sets `warped` if it also twists the walls.
static int steps_after(const Sweeper *sweeper, const Section *from, bool *warped) {
    const Sections *sections = &sweeper->sections;
    const Vec3 change = vec3_sub(from[1].value, from->value);
    const double width = from[1].at - from->at, reach = sweeper->reach * sections->magnification;
    const double twist = fabs(change.z) + fabs(sections->twist) * width;
    const double distortion = fabs(change.x - change.y) + (from->outline != from[1].outline) +
                              fabs(sections->taper.x - sections->taper.y) * width;
    const double swelling = sweeper->reach * (scalar_max(fabs(change.x), fabs(change.y)) + distortion);
    *warped |= twist > 1e-6 || distortion > 0;
    const int steps = detail_arc(sweeper->detail, reach, 2 * twist, 0);
    if (swelling == 0)
        return steps;
    const double curved = ceil(sqrt(swelling / detail_tolerance(sweeper->detail, 2 * reach)));
    return (int)scalar_clamp(scalar_max(curved, 90 / sweeper->detail->degrees), steps, SWEPT_MAX_VERTICES);
}

static bool plan_stops(Sweeper *sweeper, Complaint *complaint) {
    Sections *sections = &sweeper->sections;
    bool warped = false;
    for (const Section *from = sections->list.items; from + 1 < sections->list.items + sections->list.count;
         from++) {
        const int wanted = steps_after(sweeper, from, &warped),
                  steps = sweeper->sweep->segments > 0 ? 1 : wanted;
        if (sweeper->stops.count + steps > ROUTE_MAX_STATIONS)
            return detail_exceed(sweeper->detail, "steps along the path", ROUTE_MAX_STATIONS, complaint);
        for (int i = 1; i <= steps; i++)
            ARRAY_PUSH(sweeper->stops,
                       (Stop){scalar_lerp(from->at, from[1].at, (double)i / steps), i == steps});
    }
    const double step = sweeper->sweep->segments > 0
                            ? sweeper->detail->degrees
                            : detail_step(sweeper->detail, sweeper->reach * sections->magnification);
    return !warped ||
           outlines_subdivide(sections->outlines.items, sections->outlines.count,
                              sweeper->reach * scalar_radians(step) / 2) ||
           detail_exceed(sweeper->detail, "points in its profiles", OUTLINE_MAX_POINTS, complaint);
}

static Vec3 frame_vector(const Frame *frame, Vec3 a) {
    return affine_vector(&(Affine){frame->x, frame->y, frame->z}, a);
}

static void place_ring(Sweeper *sweeper, const Station *station, const Frame *frame) {
    const Slice slice = sections_at(&sweeper->sections, station->share);
    for (size_t i = 0; i < slice.from->points.count; i++) {
        Vec3 point = slice_point(&slice, i);
        point.z = vec3_dot(point, frame->shear);
        sweeper->ring[i] = vec3_add(station->sample.position, frame_vector(frame, point));
    }
}

// The last ring of a closed path is the first again, perhaps turned to where the profile repeats itself.
static bool close_ring(Sweeper *sweeper, Complaint *complaint) {
    const Slice start = sections_at(&sweeper->sections, 0);
    Slice end = start;
    end.turn = flat_rotate(start.turn, flat_direction(sweeper->sweep->keys.twist));
    const double slack = 1e-5 * sweeper->reach * scalar_max(start.scale.x, start.scale.y);
    for (size_t l = 0; l < start.from->loops.count; l++) {
        const Loop *loop = &start.from->loops.items[l];
        uint32_t shift = 0, matched = 0;
        while (matched < loop->count && shift < loop->count) {
            const uint32_t own = loop->first + matched, twin = loop->first + (matched + shift) % loop->count;
            const bool meets = vec3_distance(slice_point(&end, own), slice_point(&start, twin)) <= slack;
            sweeper->ring[own] = sweeper->first_ring[twin];
            matched = meets ? matched + 1 : 0;
            shift += !meets;
        }
        if (matched < loop->count)
            return param_complain(
                complaint, "twist",
                "the ends of a closed path would not meet; use a multiple of 360, or an angle at "
                "which the profile repeats");
    }
    return true;
}

// Normals are taken a hair to one side of the station, where a tip or a crease has just one.
static void add_row(Sweeper *sweeper, const Station *station, bool arriving) {
    const double hair = arriving ? -2e-7 : 2e-7;
    const Frame *frame = arriving ? &station->before : &station->after;
    const Slice near = sections_at(&sweeper->sections, station->share + hair);
    const Slice far = sections_at(&sweeper->sections, station->share + 2 * hair);
    for (size_t i = 0; i < sweeper->columns.count; i++) {
        const Column *column = &sweeper->columns.items[i];
        const Vec3 point = slice_point(&near, column->point);
        const Vec3 across =
            slice_vector(&near, column_tangent(column, near.from), column_tangent(column, near.to));
        Vec3 along =
            vec3_scale(vec3_sub(slice_point(&far, column->point), point), 1 / (hair * sweeper->ruler.length));
        along.z = scalar_max(1 - vec3_dot(point, frame->bend), 0.01);
        builder_vertex(&sweeper->builder, sweeper->ring[column->point],
                       frame_vector(frame, vec3_cross(across, along)), (Vec2){column->share, station->share});
    }
    if (arriving)
        builder_join_rows(&sweeper->builder, &sweeper->columns);
}

static bool add_cap(Sweeper *sweeper, const Station *station, bool last, Complaint *complaint) {
    if (sweeper->closed || !sweeper->sweep->caps)
        return true;
    const Slice slice = sections_at(&sweeper->sections, last);
    const Outline *outline = last ? slice.to : slice.from;
    const Cap cap = {outline, sweeper->ring, vec3_scale(station->after.z, last ? 1 : -1), !last,
                     outline_bounds(outline)};
    return builder_cap(&sweeper->builder, &cap, sweeper->detail, complaint);
}

static bool add_surface(Sweeper *sweeper, Complaint *complaint) {
    const Station *first = sweeper->route.stations.items, *last = first + sweeper->route.stations.count - 1;
    const Outline *outlines = sweeper->sections.outlines.items;
    sweeper->columns = columns_of(outlines, sweeper->sections.outlines.count, NULL);
    double rows = 0;
    for (const Station *station = first; station <= last; station++)
        rows += 1 + station->crease;
    if (!builder_has_room(&sweeper->builder, rows * (double)sweeper->columns.count, sweeper->detail,
                          complaint))
        return false;
    sweeper->ring = memory_zeroed(outlines->points.count, sizeof(Vec3));
    place_ring(sweeper, first, &first->after);
    sweeper->first_ring = memory_copy(sweeper->ring, outlines->points.count, sizeof(Vec3));
    if (!add_cap(sweeper, first, false, complaint))
        return false;
    add_row(sweeper, first, false);
    for (const Station *station = first + 1; station <= last; station++) {
        if (station < last || !sweeper->closed)
            place_ring(sweeper, station, &station->before);
        else if (!close_ring(sweeper, complaint))
            return false;
        add_row(sweeper, station, true);
        if (station->crease && station < last)
            add_row(sweeper, station, false);
    }
    return add_cap(sweeper, last, true, complaint);
}

static bool has_girth(const Sections *sections) {
    bool wide = false, tall = false;
    for (size_t i = 0; i < sections->list.count; i++) {
        wide |= sections->list.items[i].value.x > 0;
        tall |= sections->list.items[i].value.y > 0;
    }
    return wide && tall;
}

static bool sweep_along(Sweeper *sweeper, Complaint *complaint) {
    const Curve *curve = &sweeper->curve;
    const double gap = vec3_distance(curve_at(curve, 0).position, curve_at(curve, 1).position);
    const bool has_length = sweeper->ruler.length > 1e-30;
    sweeper->closed = curve->closed || (has_length && gap <= 1e-9 * sweeper->ruler.length);
    Sections *sections = &sweeper->sections;
    if (!sections_create(&sweeper->sweep->keys, sweeper->closed, sections, sweeper->detail, complaint))
        return false;
    if (!has_length || !has_girth(sections))
        return true;
    for (size_t i = 0; i < sections->outlines.count; i++)
        sweeper->reach = scalar_max(sweeper->reach, outline_reach(&sections->outlines.items[i]));
    // A frame that goes round a closed path comes back turned. Undoing that evenly leaves no seam.
    if (sweeper->closed && !plan_route(sweeper, complaint))
        return false;
    sections->twist += sweeper->route.shortfall;
    return plan_stops(sweeper, complaint) && plan_route(sweeper, complaint) &&
           (!sweeper->route.stations.count || add_surface(sweeper, complaint));
}

static bool build_mesh(const void *values, Detail *detail, Mesh *mesh, Complaint *complaint) {
    Sweeper sweeper = {values, detail};
    if (!curve_build(sweeper.sweep->path, &sweeper.curve, complaint))
        return param_complaint_within(complaint, "path");
    sweeper.ruler = ruler_create(&sweeper.curve);
    const bool sound = sweep_along(&sweeper, complaint);
    *mesh = builder_finish(&sweeper.builder);
    free(sweeper.ring);
    free(sweeper.first_ring);
    free(sweeper.columns.items);
    free(sweeper.route.stations.items);
    free(sweeper.stops.items);
    sections_free(&sweeper.sections);
    ruler_free(&sweeper.ruler);
    curve_free(&sweeper.curve);
    return sound;
}

static bool build(const ShapeInput *input, Geometry *geometry, Complaint *complaint) {
    return detail_build(build_mesh, input, geometry, complaint);
}

const ShapeType SHAPE_SWEEP = {
    .params = {"sweep", "A profile carried along a curve", PARAM_TABLE(Sweep, PARAMS)},
    .build = build,
    .tessellated = true};
