// The Menger sponge as an exact solid. A line is cut at the planes that divide a cube into 27, and each piece
// goes down into its own cube, so the cost follows the cubes that it meets and not the 20^level that there
// are. Places are counted in the smallest cubes, which gives a plane the same t at every level.
#include "geom/fields/crossings.h"
#include "geom/mesh_fill.h"
#include "geom/poly/shapes.h"
#include "geom/uv.h"

// At 10 levels the smallest holes are about a hundred times a float's rounding.
enum { MOST_LEVELS = 10, MOST_MESH_LEVELS = 4 };

typedef struct Menger {
    int iterations;
    Vec3 size;
} Menger;

static const Param PARAMS[] = {
    {PARAM(Menger, iterations, INT, "3", "How many times each cube is replaced by twenty"),
     RANGE(0, MOST_LEVELS)},
    {PARAM(Menger, size, VEC3, "1", "Full edge lengths"), NOT_NEGATIVE, .flags = PARAM_UNIFORM, .unit = "m"},
};

typedef struct Walk {
    double origin[3], pace[3]; // t for each cube along an axis; 0 if the line runs across it
    Crossings found;
} Walk;

// Part of the line, and the axis of the plane at which it starts.
typedef struct Stretch {
    double from, to;
    int axis;
} Stretch;

static int cubes_across(int level) {
    return level ? 3 * cubes_across(level - 1) : 1;
}

static double time_at(const Walk *walk, int axis, int plane) {
    return (plane - walk->origin[axis]) * walk->pace[axis];
}

// Finds the third of a cube that the line is in just after t, and returns when it leaves for another.
static double find_third(const Walk *walk, int axis, int low, int third, double t, int *index) {
    if (walk->pace[axis] == 0) {
        *index = (walk->origin[axis] >= low + third) + (walk->origin[axis] >= low + 2 * third);
        return INFINITY;
    }
    const double a = time_at(walk, axis, low + third), b = time_at(walk, axis, low + 2 * third);
    const double times[] = {scalar_min(a, b), scalar_max(a, b), INFINITY};
    const int passed = (t >= times[0]) + (t >= times[1]);
    *index = walk->pace[axis] > 0 ? passed : 2 - passed;
    return times[passed];
}

static void walk_cube(Walk *walk, const int *low, int across, Stretch rest) {
    if (across == 1) {
        crossings_note(&walk->found, rest.from, true, (uint64_t)rest.axis);
        return;
    }
    const int third = across / 3;
    while (rest.from < rest.to && !crossings_complete(&walk->found, rest.from)) {
        Stretch piece = rest;
        int inner[3], middles = 0;
        for (int axis = 0; axis < 3; axis++) {
            int index;
            const double leaves = find_third(walk, axis, low[axis], third, piece.from, &index);
            inner[axis] = low[axis] + index * third;
            middles += index == 1;
            if (leaves < piece.to) {
                piece.to = leaves;
                rest.axis = axis;
            }
        }
        rest.from = piece.to;
        if (piece.to <= walk->found.after)
            continue;
        if (middles >= 2)
            crossings_note(&walk->found, piece.from, false, (uint64_t)piece.axis);
        else
            walk_cube(walk, inner, third, piece);
    }
}

static size_t cross(const void *data, const Line *line, double after, double before, Crossing *crossings,
                    size_t room) {
    const Menger *menger = data;
    const int across = cubes_across(menger->iterations);
    Walk walk = {.found = {after, before, crossings, room}};
    Stretch whole = {-INFINITY, INFINITY};
    int exit_axis = 0;
    for (int axis = 0; axis < 3; axis++) {
        const double size = vec3_axis(menger->size, axis),
                     pace = size / across / vec3_axis(line->direction, axis);
        walk.origin[axis] = (vec3_axis(line->origin, axis) / size + 0.5) * across;
        walk.pace[axis] = fabs(pace) < 1e150 ? pace : 0;
        if (walk.pace[axis] == 0) {
            if (!(walk.origin[axis] >= 0 && walk.origin[axis] < across))
                return 0;
            continue;
        }
        const double a = time_at(&walk, axis, 0), b = time_at(&walk, axis, across);
        if (scalar_min(a, b) > whole.from)
            whole = (Stretch){scalar_min(a, b), whole.to, axis};
        if (scalar_max(a, b) < whole.to) {
            whole.to = scalar_max(a, b);
            exit_axis = axis;
        }
    }
    if (!(whole.from < whole.to) || isinf(whole.to))
        return 0;
    walk_cube(&walk, (const int[3]){0}, across, whole);
    if (!crossings_complete(&walk.found, whole.to))
        crossings_note(&walk.found, whole.to, false, (uint64_t)exit_axis);
    return walk.found.count;
}

static Bounds box_of(const Menger *menger) {
    return bounds_around(vec3_all(0), vec3_scale(menger->size, 0.5));
}

static void describe(const void *data, const Line *line, const Crossing *crossing, SurfacePoint *point) {
    const int axis = (int)crossing->face;
    const double sign = (vec3_axis(line->direction, axis) < 0) == crossing->entering ? 1 : -1;
    point->normal = vec3_scale(vec3_unit_axis(axis), sign);
    point->uv = uv_in_box(box_of(data), line_at(line, crossing->t), point->normal);
}

static bool is_filled(const int *cube, int across) {
    for (int axis = 0; axis < 3; axis++)
        if (cube[axis] < 0 || cube[axis] >= across)
            return false;
    for (int unit = 1; unit < across; unit *= 3)
        if ((cube[0] / unit % 3 == 1) + (cube[1] / unit % 3 == 1) + (cube[2] / unit % 3 == 1) >= 2)
            return false;
    return true;
}

static void add_square(Mesh *mesh, const Menger *menger, int across, const int *cube, int axis, bool upper) {
    const uint32_t first = (uint32_t)mesh->vertex_count;
    const Vec3 normal = vec3_scale(vec3_unit_axis(axis), upper ? 1 : -1);
    for (int corner = 0; corner < 4; corner++) {
        double place[] = {cube[0], cube[1], cube[2]};
        place[axis] += upper;
        place[(axis + 2 - upper) % 3] += corner == 1 || corner == 2;
        place[(axis + 1 + upper) % 3] += corner >= 2;
        const Vec3 point = vec3_mul(
            (Vec3){place[0] / across - 0.5, place[1] / across - 0.5, place[2] / across - 0.5}, menger->size);
        mesh_add_vertex(mesh, (MeshVertex){point, uv_in_box(box_of(menger), point, normal)});
    }
    mesh_add_quad(mesh, first, first + 1, first + 2, first + 3);
}

// Leaves out holes that are narrower than the tolerance.
static Mesh make_mesh(const void *data, double tolerance) {
    const Menger *menger = data;
    int level = menger->iterations < MOST_MESH_LEVELS ? menger->iterations : MOST_MESH_LEVELS;
    while (level && vec3_largest(menger->size) / cubes_across(level) < tolerance)
        level--;
    const int across = cubes_across(level);
    const size_t squares = (size_t)(2 * scalar_pow(20, level) + 4 * scalar_pow(8, level));
    Mesh mesh = mesh_with_room(4 * squares, 2 * squares, MESH_UVS);
    for (int i = 0; i < across * across * across; i++) {
        const int cube[] = {i % across, i / across % across, i / across / across};
        if (!is_filled(cube, across))
            continue;
        for (int side = 0; side < 6; side++) {
            int beside[] = {cube[0], cube[1], cube[2]};
            beside[side / 2] += side % 2 ? 1 : -1;
            if (!is_filled(beside, across))
                add_square(&mesh, menger, across, cube, side / 2, side % 2);
        }
    }
    return mesh;
}

static const SolidType SPONGE = {.cross = cross, .describe = describe, .mesh = make_mesh, .release = free};

static bool build(const ShapeInput *input, Geometry *geometry, Complaint *complaint) {
    (void)complaint;
    const Menger *menger = input->values;
    const Float3 size = vec3_to_float(menger->size);
    if (size.x > 0 && size.y > 0 && size.z > 0) {
        geometry->kind = GEOMETRY_SOLID;
        geometry->solid =
            (Solid){&SPONGE, memory_copy(menger, 1, sizeof *menger), box_of(menger), .closed = true};
    }
    return true;
}

const ShapeType SHAPE_MENGER = {
    .params = {"menger", "The Menger sponge, about the origin", PARAM_TABLE(Menger, PARAMS)}, .build = build};
