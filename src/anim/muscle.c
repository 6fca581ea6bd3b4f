#include "anim/muscle.h"

#include "anim/shapes.h"
#include "geom/exact/turning.h"

enum { RINGS = 32 };

// So that ends that meet do not make it endlessly wide.
static const double MOST_SWELLING = 4;

static const Param PARAMS[] = {
    {PARAM(Muscle, from, NODE, NULL, "The joint or object that one end is tied to"), .flags = PARAM_REQUIRED},
    {PARAM(Muscle, to, NODE, NULL, "The same for the other end"), .flags = PARAM_REQUIRED},
    {PARAM(Muscle, from_offset, VEC3, "[0, 0, 0]", "Where it is tied, in the space of \"from\""),
     .unit = "m"},
    {PARAM(Muscle, to_offset, VEC3, "[0, 0, 0]", "Where it is tied, in the space of \"to\""), .unit = "m"},
    {PARAM(Muscle, radius, NUMBER, NULL,
           "At its middle, with the joints at rest; by default a sixth of its length"),
     POSITIVE, .unit = "m"},
};

Spindle muscle_spindle(const Muscle *muscle, const Affine *places) {
    const double rest = vec3_distance(affine_point(&places[MUSCLE_REST_FROM], muscle->from_offset),
                                      affine_point(&places[MUSCLE_REST_TO], muscle->to_offset));
    Spindle spindle = {affine_point(&places[MUSCLE_FROM], muscle->from_offset),
                       affine_point(&places[MUSCLE_TO], muscle->to_offset)};
    spindle.rest_radius = scalar_or(muscle->radius, rest / 6);
    spindle.radius =
        spindle.rest_radius * scalar_min(sqrt(rest / vec3_distance(spindle.from, spindle.to)), MOST_SWELLING);
    return spindle;
}

static bool build(const ShapeInput *input, Geometry *geometry, Complaint *complaint) {
    const Muscle *muscle = input->values;
    const Affine *places = input->places;
    const Vec3 rest = vec3_sub(affine_point(&places[MUSCLE_REST_TO], muscle->to_offset),
                               affine_point(&places[MUSCLE_REST_FROM], muscle->from_offset));
    if (vec3_length(rest) == 0)
        return param_complain(complaint, "to",
                              "both ends are at one point at rest; move one with \"to_offset\"");
    const Spindle spindle = muscle_spindle(muscle, places);
    const Vec3 span = vec3_sub(spindle.to, spindle.from);
    const double half = vec3_length(span) / 2;
    if (!(half > 0))
        return true;
    Stations profile = {0};
    for (int ring = 0; ring <= RINGS; ring++) {
        const double s = 2.0 * ring / RINGS - 1, slope = 2 * s * spindle.radius;
        const double length = sqrt(half * half + slope * slope);
        ARRAY_PUSH(profile, (Station){{spindle.radius * (1 - s * s), s * half},
                                      {half / length, slope / length},
                                      (s + 1) / 2});
    }
    Mesh *mesh = &geometry->mesh;
    *mesh = turning_mesh(profile, turning_circle(TURNING_MIN_SIDES), vec3_all(1));

    // It turns with what it starts from, so that a texture does too.
    const Quat moved = quat_multiply(quat_from_affine(&places[MUSCLE_FROM]),
                                     quat_conjugate(quat_from_affine(&places[MUSCLE_REST_FROM])));
    const Quat turn = quat_multiply(quat_between(quat_rotate(moved, rest), span),
                                    quat_multiply(moved, quat_between((Vec3){0, 1, 0}, rest)));
    const Vec3 middle = vec3_lerp(spindle.from, spindle.to, 0.5);
    for (size_t i = 0; i < mesh->vertex_count; i++) {
        mesh->positions[i] =
            vec3_to_float(vec3_add(middle, quat_rotate(turn, vec3_from_float(mesh->positions[i]))));
        mesh->normals[i] = vec3_to_float(quat_rotate(turn, vec3_from_float(mesh->normals[i])));
    }
    return true;
}

const ShapeType SHAPE_MUSCLE = {.params = {"muscle",
                                           "A spindle between two joints, which swells as it shortens",
                                           PARAM_TABLE(Muscle, PARAMS)},
                                .build = build};
