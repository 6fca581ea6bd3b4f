#include "geom/swept/extrude.h"

#include "geom/swept/builder.h"
#include "geom/swept/inset.h"
#include "geom/swept/profile.h"
#include "geom/swept/shapes.h"

// One piece of the outline on its way to becoming a solid. It moves along its own z.
typedef struct Prism {
    const Extrusion *extrusion;
    Builder *builder;
    const Outline *outline;
    Columns columns;
    int layers, bevel_steps;
    double bevel;
    Vec3 *insets; // the outline's points at each step of the bevel, from the wall to the face
} Prism;

static Vec3 to_axis(const Extrusion *extrusion, Vec3 a) {
    return extrusion->axis == EXTRUDE_Y ? (Vec3){a.x, a.z, -a.y} : a;
}

// The size and turn of the outline at some height.
typedef struct Layer {
    Vec3 scale, turn;
    double z;
} Layer;

static Layer layer_at(const Extrusion *extrusion, double share) {
    const Vec3 taper = {scalar_max(extrusion->taper.x, 0), scalar_max(extrusion->taper.y, 0), 0};
    return (Layer){vec3_add_scaled(vec3_all(1 - share), taper, share),
                   flat_direction(extrusion->twist * share), (share - 0.5) * extrusion->height};
}

static Vec3 layer_vector(const Layer *layer, Vec3 a) {
    return flat_rotate(vec3_mul(a, layer->scale), layer->turn);
}

static Vec3 layer_point(const Extrusion *extrusion, const Layer *layer, Vec3 point) {
    return to_axis(extrusion, vec3_add(layer_vector(layer, point), (Vec3){0, 0, layer->z}));
}

// `slope` is the way the surface runs: inward by its y for each x of height.
static void add_row(const Prism *prism, const Vec3 *points, double share, Vec3 slope, bool joined) {
    const Extrusion *extrusion = prism->extrusion;
    const Layer layer = layer_at(extrusion, share);
    const Layer near = layer_at(extrusion, scalar_min(share, 1 - 1e-9)); // a tip has normals too
    const Vec3 growth = {extrusion->taper.x - 1, extrusion->taper.y - 1, 0};
    for (size_t i = 0; i < prism->columns.count; i++) {
        const Column *column = &prism->columns.items[i];
        const Vec3 point = points[column->point], tangent = column_tangent(column, prism->outline);
        Vec3 rising = flat_rotate(vec3_mul(point, growth), near.turn);
        rising =
            vec3_add_scaled(rising, flat_left(layer_vector(&near, point)), scalar_radians(extrusion->twist));
        rising.z = extrusion->height;
        const Vec3 along = vec3_add_scaled(vec3_scale(rising, slope.x / extrusion->height),
                                           layer_vector(&near, flat_left(tangent)), slope.y);
        builder_vertex(prism->builder, layer_point(extrusion, &layer, point),
                       to_axis(extrusion, vec3_cross(layer_vector(&near, tangent), along)),
                       (Vec2){column->share, share});
    }
    if (joined)
        builder_join_rows(prism->builder, &prism->columns);
}

static Vec3 bevel_angle(const Prism *prism, int step) {
    return flat_direction(90.0 * step / prism->bevel_steps);
}

static void add_bevel(const Prism *prism, bool top) {
    const int steps = prism->bevel_steps;
    for (int i = 0; steps && i <= steps; i++) {
        const int step = top ? i : steps - i;
        const double drop = prism->bevel * (1 - bevel_angle(prism, step).y) / prism->extrusion->height;
        Vec3 slope = steps == 1 ? flat_direction(45) : bevel_angle(prism, step);
        slope.y *= top ? 1 : -1;
        add_row(prism, prism->insets + step * prism->outline->points.count, top ? 1 - drop : drop, slope,
                i > 0);
    }
}

static void add_wall(const Prism *prism) {
    const double low = prism->bevel / prism->extrusion->height, high = 1 - low;
    for (int i = 0; i <= prism->layers; i++)
        add_row(prism, prism->insets,
                i == prism->layers ? high : scalar_lerp(low, high, (double)i / prism->layers),
                (Vec3){1, 0, 0}, i > 0);
}

static bool add_caps(const Prism *prism, Bounds frame, Detail *detail, Complaint *complaint) {
    const size_t count = prism->outline->points.count;
    const Vec3 *points = prism->insets + prism->bevel_steps * count;
    Outline face = {0};
    outline_append(&face, prism->outline, 0, prism->outline->loops.count);
    Vec3 *positions = memory_zeroed(count, sizeof *positions);
    bool sound = true;
    for (int top = 0; sound && top < 2; top++) {
        const Layer layer = layer_at(prism->extrusion, top);
        for (size_t i = 0; i < count; i++) {
            face.points.items[i].position = points[i];
            positions[i] = layer_point(prism->extrusion, &layer, points[i]);
        }
        const Cap cap = {&face, positions, to_axis(prism->extrusion, (Vec3){0, 0, top ? 1 : -1}), !top,
                         frame};
        sound = builder_cap(prism->builder, &cap, detail, complaint);
    }
    free(positions);
    outline_free(&face);
    return sound;
}

// A bevel is small and smoothly shaded, so it does without the 64 sides of other circles.
static int bevel_steps(const Prism *prism, const Detail *detail) {
    Detail relaxed = *detail;
    relaxed.degrees *= 4;
    const int steps = detail_arc(&relaxed, prism->bevel, 90, prism->extrusion->bevel_segments);
    const int turns = detail_arc(detail, outline_reach(prism->outline),
                                 2 * prism->extrusion->twist * prism->bevel / prism->extrusion->height, 0);
    return prism->extrusion->bevel_segments > 0 ? steps : (int)scalar_max(scalar_max(steps, turns), 2);
}

static bool add_piece(Prism prism, Inset *inset, Bounds frame, Detail *detail, Complaint *complaint) {
    const double wanted = scalar_min(prism.extrusion->bevel, prism.extrusion->height / 2);
    prism.bevel = wanted > 0 ? inset_safe_depth(inset, wanted) : 0;
    if (prism.bevel < 0)
        return param_complain(
            complaint, "bevel",
            "the outline is too intricate for a bevel this wide; narrow it, or simplify the outline");
    prism.bevel_steps = prism.bevel > 0 ? bevel_steps(&prism, detail) : 0;
    prism.columns = columns_of(prism.outline, 1, NULL);
    const size_t count = prism.outline->points.count;
    const double rows = prism.layers + 1 + (prism.bevel_steps ? 2.0 * prism.bevel_steps + 2 : 0);
    bool sound = builder_has_room(prism.builder, rows * (double)prism.columns.count, detail, complaint);
    if (sound) {
        prism.insets = memory_zeroed((prism.bevel_steps + 1) * count, sizeof(Vec3));
        for (size_t i = 0; i < count; i++)
            prism.insets[i] = prism.outline->points.items[i].position;
        for (int step = 1; step <= prism.bevel_steps; step++)
            inset_positions(inset, prism.bevel * (1 - bevel_angle(&prism, step).x),
                            prism.insets + step * count);
        add_bevel(&prism, false);
        add_wall(&prism);
        add_bevel(&prism, true);
        sound = add_caps(&prism, frame, detail, complaint);
        free(prism.insets);
    }
    free(prism.columns.items);
    return sound;
}

static double magnification(const Extrusion *extrusion) {
    return scalar_max(1, scalar_max(extrusion->taper.x, extrusion->taper.y));
}

bool extrude_outline(Outline *outline, const Extrusion *extrusion, Detail *detail, Mesh *mesh,
                     Complaint *complaint) {
    if (!((float)extrusion->height > 0) || !outline->loops.count)
        return true;
    // Twisting or uneven taper warps the walls, and triangles follow a warp only if they are short both ways.
    const double reach = outline_reach(outline), radius = reach * magnification(extrusion);
    const double warp = fabs(extrusion->twist) +
                        60 * fabs(extrusion->taper.x - extrusion->taper.y) / magnification(extrusion);
    Builder builder = {0};
    Prism prism = {extrusion, &builder, .layers = detail_arc(detail, radius, 2 * warp, extrusion->segments)};
    const double step =
        extrusion->segments > 0 ? scalar_max(warp / prism.layers, 1) : detail_step(detail, radius);
    if (warp > 0 && !outlines_subdivide(outline, 1, reach * scalar_radians(step) / 2))
        return detail_exceed(detail, "points in an outline", OUTLINE_MAX_POINTS, complaint);
    const Bounds frame = outline_bounds(outline);
    bool sound = true;
    for (size_t l = 0, size; sound && l < outline->loops.count; l += size) {
        size = outline_piece_size(outline, l);
        Inset inset = {0};
        if (extrusion->bevel > 0)
            inset = inset_create(outline, l, size);
        else
            outline_append(&inset.outline, outline, l, size);
        prism.outline = &inset.outline;
        sound = add_piece(prism, &inset, frame, detail, complaint);
        inset_free(&inset);
    }
    *mesh = builder_finish(&builder);
    return sound;
}

typedef struct Extrude {
    Extrusion extrusion; // first, so that its offsets serve in the table
    Variant profile;
    List holes;
} Extrude;

static const Param PARAMS[] = {
    {PARAM(Extrude, profile, VARIANT, "\"star\"", "The outline, with points [x, z] in either order"),
     .family = &PROFILE_FAMILY},
    {HOLES_PARAM(Extrude)},
    {PARAM(Extrusion, height, NUMBER, "1", "Full length along the axis"), NOT_NEGATIVE, .unit = "m"},
    {PARAM(Extrusion, axis, ENUM, "\"y\"",
           "Along z it stands upright like text, and the profile's points are [x, y]"),
     CHOICES("y", "z")},
    {PARAM(Extrusion, twist, NUMBER, "0", "How far the top is turned from the bottom"),
     RANGE(-360000, 360000), .unit = "degrees"},
    {PARAM(Extrusion, taper, VEC2, "1", "The size of the top, as a share of the bottom's"), RANGE(0, 1e6),
     .flags = PARAM_UNIFORM},
    {PARAM(Extrusion, bevel, NUMBER, "0", BEVEL_HELP), NOT_NEGATIVE, .unit = "m"},
    {PARAM(Extrusion, bevel_segments, INT, NULL, BEVEL_SEGMENTS_HELP), RANGE(1, BEVEL_MAX_SEGMENTS)},
    {SEGMENTS_PARAM(Extrusion, 1, "Layers along the axis")},
};

static bool build_mesh(const void *values, Detail *detail, Mesh *mesh, Complaint *complaint) {
    const Extrude *shape = values;
    const ProfileUse use = {detail, magnification(&shape->extrusion), shape->extrusion.axis == EXTRUDE_Y};
    Outline outline = {0};
    const bool sound = (profile_outline(shape->profile, &use, &outline, complaint) ||
                        param_complaint_within(complaint, "profile")) &&
                       profile_cut_holes(shape->holes, &use, &outline, complaint) &&
                       extrude_outline(&outline, &shape->extrusion, detail, mesh, complaint);
    outline_free(&outline);
    return sound;
}

static bool build(const ShapeInput *input, Geometry *geometry, Complaint *complaint) {
    return detail_build(build_mesh, input, geometry, complaint);
}

const ShapeType SHAPE_EXTRUDE = {
    .params = {"extrude", "A flat profile given height", PARAM_TABLE(Extrude, PARAMS)},
    .build = build,
    .tessellated = true};
