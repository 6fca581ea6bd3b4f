// Bézier, B-spline and NURBS surfaces.
#include "geom/swept/patches.h"
#include "geom/swept/shapes.h"
#include "math/curve_bspline.h"

#include <stdio.h>

typedef struct Degrees {
    int u, v;
} Degrees;

typedef struct Closure {
    bool u, v;
} Closure;

typedef struct Knots {
    List u, v;
} Knots;

typedef struct Surface {
    List points, patches, weights;
    Degrees degree;
    Closure closed;
    Knots knots;
    int segments;
} Surface;

static const Param DEGREE_PARAMS[] = {
    {PARAM(Degrees, u, INT, NULL, "Along each row; 3 if the points are enough"),
     RANGE(1, BSPLINE_MAX_DEGREE)},
    {PARAM(Degrees, v, INT, NULL, "Across the rows; 3 if they are enough"), RANGE(1, BSPLINE_MAX_DEGREE)},
};
static const Param CLOSURE_PARAMS[] = {
    {PARAM(Closure, u, BOOL, "false", "Each row leads back to its first point")},
    {PARAM(Closure, v, BOOL, "false", "The last row leads back to the first")},
};
static const Param KNOT_PARAMS[] = {
    {PARAM(Knots, u, LIST, NULL, "Along each row; even if left out"), RANGE(0, 2 * CURVE_MAX_POINTS),
     .flags = PARAM_FIXED, ITEMS(NUMBER, .flags = 0)},
    {PARAM(Knots, v, LIST, NULL, "Across the rows; even if left out"), RANGE(0, 2 * CURVE_MAX_POINTS),
     .flags = PARAM_FIXED, ITEMS(NUMBER, .flags = 0)},
};
static const ParamType DEGREES = {"degrees", "A surface's degree in each direction",
                                  PARAM_TABLE(Degrees, DEGREE_PARAMS)};
static const ParamType CLOSURE = {"closure", "The directions in which a surface is closed",
                                  PARAM_TABLE(Closure, CLOSURE_PARAMS)};
static const ParamType KNOTS = {"knots", "A surface's knots in each direction, counted as for a curve",
                                PARAM_TABLE(Knots, KNOT_PARAMS)};

#define ROW_0 "[-1, 0, 1], [-0.3, 0, 1], [0.3, 0, 1], [1, 0, 1]"
#define ROW_1 "[-1, 0, 0.3], [-0.3, 1, 0.3], [0.3, 1, 0.3], [1, 0, 0.3]"
#define ROW_2 "[-1, 0, -0.3], [-0.3, 1, -0.3], [0.3, 1, -0.3], [1, 0, -0.3]"
#define ROW_3 "[-1, 0, -1], [-0.3, 0, -1], [0.3, 0, -1], [1, 0, -1]"
#define DEGREE_PARAM                                                                                         \
    PARAM(Surface, degree, BLOCK, "{}", "Of each patch"), .block = &DEGREES, .flags = PARAM_UNIFORM

static const Param BEZIER_PARAMS[] = {
    {PARAM(Surface, points, LIST, "[" ROW_0 ", " ROW_1 ", " ROW_2 ", " ROW_3 "]", "The control points"),
     RANGE(1, PATCHES_MAX_POINTS), ITEMS(VEC3, .unit = "m")},
    {PARAM(Surface, patches, LIST, NULL,
           "For each patch, indices of points from 0, row after row; the points in order if left out"),
     RANGE(0, PATCHES_MAX), ITEMS(LIST, ITEMS(INT, NOT_NEGATIVE))},
    {DEGREE_PARAM},
    {SEGMENTS_PARAM(Surface, 1, "Steps along each edge of a patch")},
};

static Degrees bezier_degrees(const Surface *surface) {
    return (Degrees){surface->degree.u > 0 ? surface->degree.u : 3,
                     surface->degree.v > 0 ? surface->degree.v : 3};
}

static bool check_size(Degrees degrees, size_t patch_count, Complaint *complaint) {
    const size_t most =
        (size_t)scalar_min(PATCHES_MAX, PATCHES_MAX_POINTS / ((degrees.u + 1.0) * (degrees.v + 1)));
    return patch_count <= most ||
           param_complain(complaint, "points",
                          "these make %zu patches, and the limit at this degree is %zu; split the surface up",
                          patch_count, most);
}

static bool check_bezier(const void *values, Complaint *complaint) {
    const Surface *surface = values;
    const Degrees degrees = bezier_degrees(surface);
    const size_t size = (degrees.u + 1) * (degrees.v + 1);
    if (!surface->patches.count && surface->points.count % size)
        return param_complain(
            complaint, "points",
            "there are %zu points, but each patch of degree %d by %d takes %zu; change them or "
            "\"degree\", or list the \"patches\"",
            surface->points.count, degrees.u, degrees.v, size);
    char key[sizeof complaint->key];
    for (size_t p = 0; p < surface->patches.count; p++) {
        const List *patch = (const List *)surface->patches.items + p;
        snprintf(key, sizeof key, "patches[%zu]", p);
        if (patch->count != size)
            return param_complain(complaint, key, "has %zu indices, but a patch of degree %d by %d takes %zu",
                                  patch->count, degrees.u, degrees.v, size);
        for (size_t i = 0; i < size; i++) {
            const int index = ((const int *)patch->items)[i];
            if ((size_t)index < surface->points.count)
                continue;
            snprintf(key, sizeof key, "patches[%zu][%zu]", p, i);
            return param_complain(complaint, key, "index %d is out of range; the points run from 0 to %zu",
                                  index, surface->points.count - 1);
        }
    }
    return check_size(degrees, surface->patches.count ? surface->patches.count : surface->points.count / size,
                      complaint);
}

static bool build_bezier_mesh(const void *values, Detail *detail, Mesh *mesh, Complaint *complaint) {
    const Surface *surface = values;
    const Degrees degrees = bezier_degrees(surface);
    const List *indices = surface->patches.count ? surface->patches.items : NULL;
    const size_t size = (degrees.u + 1) * (degrees.v + 1);
    const size_t count = indices ? surface->patches.count : surface->points.count / size;
    ControlPoint *points = memory_zeroed(count * size, sizeof *points);
    Patch *patches = memory_zeroed(count, sizeof *patches);
    for (size_t p = 0; p < count; p++) {
        patches[p] = (Patch){points + p * size, degrees.u + 1, {0, 0}, {1, 1}};
        for (size_t i = 0; i < size; i++) {
            const size_t index = indices ? (size_t)((const int *)indices[p].items)[i] : p * size + i;
            points[p * size + i] = (ControlPoint){((const Vec3 *)surface->points.items)[index], 1};
        }
    }
    const bool sound = patches_tessellate(
        &(Patches){patches, count, {degrees.u, degrees.v}, surface->segments}, detail, mesh, complaint);
    free(patches);
    free(points);
    return sound;
}

static bool build_bezier(const ShapeInput *input, Geometry *geometry, Complaint *complaint) {
    return detail_build(build_bezier_mesh, input, geometry, complaint);
}

const ShapeType SHAPE_BEZIER_SURFACE = {.params = {"bezier_surface", "A set of Bézier patches",
                                                   PARAM_TABLE(Surface, BEZIER_PARAMS), check_bezier},
                                        .build = build_bezier,
                                        .tessellated = true};

// A B-spline surface has all but the last.
static const Param NURBS_PARAMS[] = {
    {PARAM(Surface, points, LIST, "[[" ROW_0 "], [" ROW_1 "], [" ROW_2 "], [" ROW_3 "]]",
           "Rows of control points; u runs along a row and v across them"),
     RANGE(2, CURVE_MAX_POINTS), ITEMS(LIST, RANGE(2, CURVE_MAX_POINTS), ITEMS(VEC3, .unit = "m"))},
    {DEGREE_PARAM},
    {PARAM(Surface, closed, BLOCK, "false", "Whether it wraps round"), .block = &CLOSURE,
     .flags = PARAM_UNIFORM},
    {PARAM(Surface, knots, BLOCK, "{}", "Where the spans meet"), .block = &KNOTS, .flags = PARAM_UNIFORM},
    {SEGMENTS_PARAM(Surface, 1, "Steps in each span")},
    {PARAM(Surface, weights, LIST, NULL, "How hard each point pulls, in the same rows; all 1 if left out"),
     RANGE(0, CURVE_MAX_POINTS), ITEMS(LIST, ITEMS(NUMBER, RANGE(1e-6, 1e6)))},
};

static Bspline spline_along(const Surface *surface) {
    return bspline_of(((const List *)surface->points.items)->count, surface->degree.u, surface->knots.u,
                      surface->closed.u);
}

static Bspline spline_across(const Surface *surface) {
    return bspline_of(surface->points.count, surface->degree.v, surface->knots.v, surface->closed.v);
}

static bool check_rows(List rows, const char *name, size_t length, Complaint *complaint) {
    for (size_t i = 0; i < rows.count; i++) {
        const size_t count = ((const List *)rows.items)[i].count;
        if (count == length)
            continue;
        param_format_complaint(
            complaint, "", "has %zu items, but the first row has %zu points; make them equal", count, length);
        return param_complaint_within(complaint, "%s[%zu]", name, i);
    }
    return true;
}

static bool check_spline(const void *values, Complaint *complaint) {
    const Surface *surface = values;
    const Bspline along = spline_along(surface), across = spline_across(surface);
    if (surface->weights.count && surface->weights.count != across.count)
        return param_complain(complaint, "weights", "there are %zu rows for %zu of points; give one for each",
                              surface->weights.count, across.count);
    if (!check_rows(surface->points, "points", along.count, complaint) ||
        !check_rows(surface->weights, "weights", along.count, complaint) ||
        !bspline_check(&along, "points[0]", "knots.u", complaint))
        return false;
    if (bspline_check(&across, "points", "knots.v", complaint))
        return check_size((Degrees){along.degree, across.degree},
                          (along.count - (along.closed ? 0 : along.degree)) *
                              (across.count - (across.closed ? 0 : across.degree)),
                          complaint);
    error_prefix(&complaint->error, "across the rows, ");
    return false;
}

// Bézier control points in both directions, with the breaks between their patches.
typedef struct Net {
    ControlPoint *points;
    size_t width;
    Curve row, column; // one of each
} Net;

static Net net_of(const Surface *surface) {
    const Bspline along = spline_along(surface), across = spline_across(surface);
    const List *rows = surface->points.items,
               *weights = surface->weights.count ? surface->weights.items : NULL;
    Net net = {0};
    ARRAY(ControlPoint) halfway = {0}; // Bézier along the rows only
    ControlPoint *row = memory_zeroed(along.count, sizeof *row);
    for (size_t j = 0; j < across.count; j++) {
        for (size_t i = 0; i < along.count; i++)
            row[i] = (ControlPoint){((const Vec3 *)rows[j].items)[i],
                                    weights ? scalar_max(((const double *)weights[j].items)[i], 1e-6) : 1};
        curve_free(&net.row);
        net.row = bspline_curve(&along, row, 1);
        net.width = net.row.span_count * along.degree + 1;
        for (size_t i = 0; i < net.width; i++)
            ARRAY_PUSH(halfway, net.row.points[i]);
    }
    for (size_t i = 0; i < net.width; i++) {
        curve_free(&net.column);
        net.column = bspline_curve(&across, halfway.items + i, net.width);
        const size_t height = net.column.span_count * across.degree + 1;
        net.points = net.points ? net.points : memory_zeroed(net.width * height, sizeof *net.points);
        for (size_t j = 0; j < height; j++)
            net.points[j * net.width + i] = net.column.points[j];
    }
    free(halfway.items);
    free(row);
    return net;
}

static bool build_spline_mesh(const void *values, Detail *detail, Mesh *mesh, Complaint *complaint) {
    const Surface *surface = values;
    Net net = net_of(surface);
    const Curve *row = &net.row, *column = &net.column;
    ARRAY(Patch) patches = {0};
    for (size_t j = 0; j < column->span_count; j++)
        for (size_t i = 0; i < row->span_count; i++)
            ARRAY_PUSH(patches, (Patch){net.points + j * column->degree * net.width + i * row->degree,
                                        net.width,
                                        {row->breaks[i], column->breaks[j]},
                                        {row->breaks[i + 1], column->breaks[j + 1]}});
    const bool sound = patches_tessellate(
        &(Patches){patches.items, patches.count, {row->degree, column->degree}, surface->segments}, detail,
        mesh, complaint);
    free(patches.items);
    free(net.points);
    curve_free(&net.row);
    curve_free(&net.column);
    return sound;
}

static bool build_spline(const ShapeInput *input, Geometry *geometry, Complaint *complaint) {
    return detail_build(build_spline_mesh, input, geometry, complaint);
}

const ShapeType SHAPE_BSPLINE_SURFACE = {
    .params = {"bspline_surface", "A smooth surface that passes near a grid of points", sizeof(Surface),
               NURBS_PARAMS, COUNT_OF(NURBS_PARAMS) - 1, check_spline},
    .build = build_spline,
    .tessellated = true};

const ShapeType SHAPE_NURBS_SURFACE = {
    .params = {"nurbs_surface", "A B-spline surface with weights, which can be an exact sphere or torus",
               PARAM_TABLE(Surface, NURBS_PARAMS), check_spline},
    .build = build_spline,
    .tessellated = true};
