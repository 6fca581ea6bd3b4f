// Von Koch's curve and snowflake, drawn in the plane y = 0.
#include "geom/poly/face_uvs.h"
#include "geom/poly/shapes.h"
#include "geom/poly/tube.h"

// One more level would take the snowflake past the limit on the corners of a polygon.
enum { MOST_LEVELS = 7, TUBE_SIDES = 64 };

typedef enum { SNOWFLAKE, RIBBON, TUBE } Kind;

typedef struct Koch {
    int kind, iterations;
    double size, thickness;
} Koch;

static const Param PARAMS[] = {
    {PARAM(Koch, kind, ENUM, "\"snowflake\"",
           "A closed prism, or one curve along x as an upright strip or a tube"),
     CHOICES("snowflake", "ribbon", "tube")},
    {PARAM(Koch, iterations, INT, "4", "How many times each line is replaced by four"),
     RANGE(0, MOST_LEVELS)},
    {PARAM(Koch, size, NUMBER, "2", "The length of the starting line, or of a side of the starting triangle"),
     NOT_NEGATIVE, .unit = "m"},
    {PARAM(Koch, thickness, NUMBER, NULL,
           "Its extent along y; by default a tenth of the size, or for a tube 0.4 of the shortest line"),
     NOT_NEGATIVE, .unit = "m"},
};

typedef ARRAY(Vec3) Outline;

// Leaves out the last point. Seen from above, the bumps are on the right.
static void add_curve(Outline *outline, Vec3 from, Vec3 to, int level) {
    if (!level) {
        ARRAY_PUSH(*outline, from);
        return;
    }
    const Vec3 right = vec3_cross(vec3_sub(to, from), (Vec3){0, sqrt(3) / 6, 0});
    const Vec3 stops[] = {from, vec3_lerp(from, to, 1.0 / 3), vec3_add(vec3_lerp(from, to, 0.5), right),
                          vec3_lerp(from, to, 2.0 / 3), to};
    for (int i = 0; i < 4; i++)
        add_curve(outline, stops[i], stops[i + 1], level - 1);
}

static Outline trace(const Koch *koch) {
    const double half = koch->size / 2, inradius = koch->size * sqrt(3) / 6;
    Outline outline = {0};
    if (koch->kind == SNOWFLAKE) {
        const Vec3 tips[] = {{-half, 0, inradius}, {half, 0, inradius}, {0, 0, -2 * inradius}};
        for (int i = 0; i < 3; i++)
            add_curve(&outline, tips[i], tips[(i + 1) % 3], koch->iterations);
        return outline;
    }
    const Vec3 end = {-half, 0, koch->iterations ? inradius / 2 : 0};
    add_curve(&outline, (Vec3){half, 0, end.z}, end, koch->iterations);
    ARRAY_PUSH(outline, end);
    return outline;
}

static void add_tube(Polygons *polygons, const Outline *outline, double radius) {
    const size_t last = outline->count - 1;
    TubeJoint *joints = memory_zeroed(outline->count, sizeof *joints);
    for (size_t i = 0; i <= last; i++) {
        const Vec3 *before = outline->items + (i ? i - 1 : 0),
                   *after = outline->items + (i < last ? i : i - 1);
        joints[i] =
            (TubeJoint){outline->items[i], vec3_normalize(vec3_sub(before[1], before[0])),
                        vec3_normalize(vec3_sub(after[1], after[0])), radius, (double)i / (double)last};
    }
    tube_add(polygons, joints, outline->count, TUBE_SIDES);
    free(joints);
}

// Point i of the outline has the vertex 2 i at the bottom and 2 i + 1 at the top.
static bool add_walls(Polygons *polygons, const Outline *outline, double height, bool closed, Error *error) {
    const uint32_t count = (uint32_t)outline->count;
    for (uint32_t i = 0; i < 2 * count; i++) {
        const Vec3 point = outline->items[i / 2];
        ARRAY_PUSH(polygons->positions,
                   vec3_to_float((Vec3){point.x, i % 2 ? height / 2 : -height / 2, point.z}));
        if (!closed)
            ARRAY_PUSH(polygons->uvs, (Float2){(float)(i >> 1) / (float)(count - 1), (float)(i % 2)});
    }
    for (uint32_t i = 0; i < count - !closed; i++) {
        const uint32_t next = (i + 1) % count, quad[] = {2 * i, 2 * next, 2 * next + 1, 2 * i + 1};
        for (int corner = 0; corner < 4; corner++)
            ARRAY_PUSH(polygons->corners, quad[corner]);
        if (!polygons_add_face(polygons, 4, error))
            return false;
    }
    for (int top = 0; closed && top < 2; top++) {
        for (uint32_t i = 0; i < count; i++)
            ARRAY_PUSH(polygons->corners, top ? 2 * i + 1 : 2 * (count - 1 - i));
        if (!polygons_add_face(polygons, count, error))
            return false;
    }
    if (closed)
        face_uvs_from_box(polygons);
    return true;
}

static bool build(const ShapeInput *input, Geometry *geometry, Complaint *complaint) {
    const Koch *koch = input->values;
    const double line = koch->size / scalar_pow(3, koch->iterations);
    const double thickness = !isnan(koch->thickness) ? koch->thickness
                             : koch->kind == TUBE    ? 0.4 * line
                                                     : 0.1 * koch->size;
    if ((float)line == 0 || (float)thickness == 0)
        return true;
    if (koch->kind == TUBE && koch->iterations && thickness > line)
        return param_complain(
            complaint, "thickness",
            "a tube this thick would run through itself; use at most %g, or fewer iterations", line);
    Outline outline = trace(koch);
    Polygons polygons = {0};
    Error error;
    if (koch->kind == TUBE)
        add_tube(&polygons, &outline, thickness / 2);
    bool done =
        (koch->kind == TUBE || add_walls(&polygons, &outline, thickness, koch->kind == SNOWFLAKE, &error)) &&
        polygons_to_mesh(&polygons, &geometry->mesh, &error);
    polygons_free(&polygons);
    free(outline.items);
    return done || param_complain(complaint, "", "%s", error.message);
}

const ShapeType SHAPE_KOCH = {.params = {"koch", "The Koch snowflake or curve", PARAM_TABLE(Koch, PARAMS)},
                              .build = build};
