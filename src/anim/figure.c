// The skeleton as an object, which is drawn as a capsule for each bone.
#include "anim/posture.h"
#include "anim/shapes.h"
#include "geom/exact/turning.h"
#include "geom/mesh_fill.h"

enum { MOST_SIDES = 32, LEAST_SIDES = 4, TRIANGLE_BUDGET = 2000000 };

// The usual radius is the lesser of these shares of the skeleton's size and of the bone's length.
static const double RADIUS_OF_SIZE = 0.02, RADIUS_OF_BONE = 0.4;

typedef struct Figure {
    Controls controls;
    double radius;
    const Recording *file;
    double start, speed;
    bool loop;
} Figure;

// import/ defines it. It loads a Recording.
extern const FileKind MODEL_FILE;

static const Param PARAMS[] = {
    CONTROLS_PARAMS("Its joints; with a file, changes to some of the file's"),
    {PARAM(Figure, radius, NUMBER, NULL,
           "Of the bones as drawn; by default to suit its size, and 0 hides them"),
     NOT_NEGATIVE, .unit = "m"},
    {PARAM(Figure, file, FILE, NULL, "BVH motion capture, or a model whose joints and first clip it shows"),
     .file = &MODEL_FILE},
    {PARAM(Figure, start, NUMBER, "0", "When the file's motion begins"), .flags = PARAM_FIXED, .unit = "s"},
    {PARAM(Figure, speed, NUMBER, "1",
           "Seconds of the motion per second; negative to go backwards from its end"),
     RANGE(-1e6, 1e6), .flags = PARAM_FIXED},
    {PARAM(Figure, loop, BOOL, "false", "Whether the motion repeats")},
};

static const Skeleton *recorded_skeleton(const void *values) {
    const Figure *figure = values;
    return figure->file ? &figure->file->skeleton : NULL;
}

static bool is_timed(const void *values) {
    const Figure *figure = values;
    return figure->file && figure->file->duration > 0;
}

// NOLINTNEXTLINE(readability-non-const-parameter): the type is that of Rigging.play
static void play(const void *values, double time, JointPose *poses, double *weights) {
    (void)weights;
    const Figure *figure = values;
    const double duration = figure->file->duration;
    double played = (time - figure->start) * figure->speed + (figure->speed < 0 ? duration : 0);
    if (figure->loop && duration > 0)
        played -= duration * floor(played / duration);
    figure->file->sample(figure->file, scalar_clamp(played, 0, duration), poses);
}

const Rigging SKELETON_RIGGING = {recorded_skeleton, is_timed, play};

static bool check(const void *values, Complaint *complaint) {
    const Figure *figure = values;
    if (!figure->file && !figure->controls.joints.count)
        return param_complain(complaint, "", "a skeleton needs \"joints\", or a \"file\" of motion capture");
    const char *unused = figure->start != 0   ? "start"
                         : figure->speed != 1 ? "speed"
                         : figure->loop       ? "loop"
                                              : NULL;
    if (!figure->file && unused)
        return param_complain(complaint, unused,
                              "this is about the motion in a \"file\"; name one, or remove this");
    return rigging_check(&SKELETON_RIGGING, values, complaint);
}

// The poles are at 2 and -2, so that the sign of y tells the two ends apart.
static Mesh model_capsule(size_t bones) {
    const int sides =
        4 * (int)(scalar_clamp(sqrt(TRIANGLE_BUDGET / (double)bones), LEAST_SIDES, MOST_SIDES) / 4);
    const int rings = sides / 4;
    Stations profile = {0};
    for (int end = 0; end < 2; end++) {
        for (int ring = 0; ring <= rings; ring++) {
            const Vec2 normal = turning_arc(90 * (end - 1), 90 * end, ring, rings);
            ARRAY_PUSH(
                profile,
                (Station){{normal.x, normal.y + 2 * end - 1}, normal, (3 * end + (double)ring / rings) / 4});
        }
    }
    return turning_mesh(profile, turning_circle(sides), vec3_all(1));
}

static void add_bone(Mesh *mesh, const Mesh *capsule, const Affine *parent, Vec3 rest_offset, Vec3 end,
                     double radius) {
    // It turns with its parent, so that a texture does too.
    const Quat carried = quat_multiply(quat_from_affine(parent), quat_between((Vec3){0, 1, 0}, rest_offset));
    const Quat turn = quat_multiply(
        quat_between(quat_rotate(carried, (Vec3){0, 1, 0}), vec3_sub(end, parent->origin)), carried);
    mesh_add_triangles_of(mesh, capsule);
    for (size_t i = 0; i < capsule->vertex_count; i++) {
        const Vec3 normal = quat_rotate(turn, vec3_from_float(capsule->normals[i]));
        const Vec3 center = capsule->positions[i].y > 0 ? end : parent->origin;
        mesh_add_vertex(mesh,
                        (MeshVertex){vec3_add_scaled(center, normal, radius), mesh_uv(capsule, i), normal});
    }
}

// For the bone that ends at each joint. A joint with no parent has none, unless it is given one.
static double *bone_radii(const Figure *figure, const Skeleton *skeleton, Arena *arena) {
    const JointControl **controls = controls_by_joint(&figure->controls, skeleton, arena);
    const Affine *rest = posture_rest(skeleton, arena);
    Bounds bounds = bounds_empty();
    for (size_t i = 0; i < skeleton->count; i++)
        bounds = bounds_include(bounds, rest[i].origin);
    double *radii = arena_alloc(arena, skeleton->count, sizeof *radii);
    for (size_t i = 0; i < skeleton->count; i++) {
        const int parent = skeleton->joints[i].parent;
        const bool slides = controls[i] && controls[i]->type == LINK_PRISMATIC;
        if (controls[i] && !isnan(controls[i]->radius))
            radii[i] = controls[i]->radius;
        else if (parent != NO_JOINT && !isnan(figure->radius))
            radii[i] = figure->radius;
        else if (parent != NO_JOINT)
            radii[i] = scalar_min(
                RADIUS_OF_SIZE * vec3_length(bounds_size(bounds)),
                slides ? INFINITY : RADIUS_OF_BONE * vec3_distance(rest[i].origin, rest[parent].origin));
    }
    return radii;
}

static bool build(const ShapeInput *input, Geometry *geometry, Complaint *complaint) {
    (void)complaint;
    Arena arena = {0};
    const Skeleton skeleton = rigging_skeleton(&SKELETON_RIGGING, input->values, &arena);
    const double *radii = bone_radii(input->values, &skeleton, &arena);
    size_t bones = 0;
    for (size_t i = 0; i < skeleton.count; i++)
        bones += radii[i] > 0;
    if (bones) {
        Mesh capsule = model_capsule(bones);
        geometry->mesh = mesh_with_room(bones * capsule.vertex_count, bones * capsule.triangle_count,
                                        MESH_NORMALS | MESH_UVS);
        for (size_t i = 0; i < skeleton.count; i++) {
            const Joint *joint = &skeleton.joints[i];
            if (radii[i] > 0)
                add_bone(&geometry->mesh, &capsule,
                         &input->places[joint->parent == NO_JOINT ? (int)i : joint->parent],
                         joint->rest.translation, input->places[i].origin, radii[i]);
        }
        mesh_free(&capsule);
    }
    arena_free(&arena);
    return true;
}

const ShapeType SHAPE_SKELETON = {
    .params = {"skeleton", "A tree of joints, posed by their values, by targets or by motion capture",
               PARAM_TABLE(Figure, PARAMS), .check = check},
    .build = build};
