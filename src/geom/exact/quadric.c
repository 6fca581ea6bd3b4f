#include "geom/exact/form.h"
#include "geom/exact/shapes.h"

enum { COEFFICIENT_COUNT = 10 };

// Where p . (M p) + 2 origin . p + constant is negative, in the cube from -1 to 1. M is symmetric.
typedef struct Polynomial {
    Affine half_gradient;
    double constant;
} Polynomial;

static void solve(const void *data, const Line *line, Roots *roots) {
    const Polynomial *shape = data;
    const Clip clip = clip_to_box(line, bounds_around(vec3_all(0), vec3_all(1)));
    if (!(clip.from < clip.to))
        return;
    const Vec3 o = line->origin, d = line->direction, slope = affine_point(&shape->half_gradient, o);
    roots_add_quadric(roots, vec3_dot(d, affine_vector(&shape->half_gradient, d)), vec3_dot(slope, d),
                      vec3_dot(vec3_add(slope, shape->half_gradient.origin), o) + shape->constant, clip);
}

static void describe(const void *data, Vec3 at, int face, SurfacePoint *point) {
    (void)face;
    point->normal = affine_point(&((const Polynomial *)data)->half_gradient, at);
    point->uv = uv_on_globe(at);
}

// The points p with dot(normal, p) = offset.
typedef struct Plane {
    Vec3 normal;
    double offset;
} Plane;

// Where the gradient is at right angles to `tangent`.
static Plane tangent_plane(const Polynomial *shape, Vec3 tangent) {
    return (Plane){affine_vector(&shape->half_gradient, tangent),
                   -vec3_dot(shape->half_gradient.origin, tangent)};
}

// The support among the solid's points on the line where two planes meet.
static double support_on(const Polynomial *shape, Plane a, Plane b, Vec3 direction) {
    const Vec3 along = vec3_cross(a.normal, b.normal);
    const Vec3 moment = vec3_sub(vec3_scale(b.normal, a.offset), vec3_scale(a.normal, b.offset));
    const Line line = {vec3_scale(vec3_cross(moment, along), 1 / vec3_dot(along, along)),
                       vec3_normalize(along)};
    double best = -INFINITY;
    if (!vec3_is_finite(line.origin))
        return best;
    Roots roots = {0};
    solve(shape, &line, &roots);
    for (int i = 0; i < roots.count; i++)
        best = scalar_max(best, vec3_dot(direction, line_at(&line, roots.items[i].t)));
    return best;
}

// The farthest point is on an edge of the cube, or where the outline on a face or the surface itself faces
// the direction. Each of those conditions is a line. Where one degenerates, an earlier kind has the answer.
static double support(const void *data, Vec3 direction) {
    const Polynomial *shape = data;
    const double inset = 1 - 0x1p-48; // so that rounding leaves a line on a face inside the cube
    const Vec3 toward = vec3_length(direction) > 0 ? vec3_normalize(direction) : vec3_unit_axis(0);
    const Vec3 tangent = vec3_perpendicular(toward);
    double best = support_on(shape, tangent_plane(shape, tangent),
                             tangent_plane(shape, vec3_cross(toward, tangent)), direction);
    for (int face = 0; face < 6; face++) {
        const Plane side = {clip_face_normal(face), inset};
        Vec3 level = vec3_cross(side.normal, toward);
        level = vec3_length(level) > 1e-9 ? vec3_normalize(level) : vec3_perpendicular(side.normal);
        best = scalar_max(best, support_on(shape, side, tangent_plane(shape, level), direction));
        for (int other = 0; other < face / 2 * 2; other++)
            best =
                scalar_max(best, support_on(shape, side, (Plane){clip_face_normal(other), inset}, direction));
    }
    return best;
}

static const Form POLYNOMIAL = {solve, describe, support, NULL, sizeof(Polynomial)};

typedef struct Quadric {
    List coefficients;
    Vec3 size;
} Quadric;

static const Param PARAMS[] = {
    {PARAM(Quadric, coefficients, LIST, "[1, 0, -1, 0, 0, 0, 0, 1, 0, 0]",
           "Of x^2, y^2, z^2, xy, xz, yz, x, y, z and 1; the solid is where the sum is negative"),
     RANGE(COEFFICIENT_COUNT, COEFFICIENT_COUNT), ITEMS(NUMBER, .flags = 0)},
    {PARAM(Quadric, size, VEC3, "2", "Full edge lengths of the box that clips and caps it"), NOT_NEGATIVE,
     .flags = PARAM_UNIFORM, .unit = "m"},
};

static bool build(const ShapeInput *input, Geometry *geometry, Complaint *complaint) {
    (void)complaint;
    const Quadric *quadric = input->values;
    const double *given = quadric->coefficients.items;
    const Vec3 s = vec3_scale(quadric->size, 0.5);
    const double factors[] = {s.x * s.x,     s.y * s.y, s.z * s.z, s.x * s.y / 2, s.x * s.z / 2,
                              s.y * s.z / 2, s.x / 2,   s.y / 2,   s.z / 2,       1};
    double k[COEFFICIENT_COUNT], largest = 0;
    for (int i = 0; i < COEFFICIENT_COUNT; i++)
        largest = scalar_max(largest, fabs(given[i] * factors[i]));
    if (largest == 0)
        return true;
    for (int i = 0; i < COEFFICIENT_COUNT; i++)
        k[i] = given[i] * factors[i] / largest;
    const Polynomial shape = {
        {{k[0], k[3], k[4]}, {k[3], k[1], k[5]}, {k[4], k[5], k[2]}, {k[6], k[7], k[8]}}, k[9]};
    return form_build(&POLYNOMIAL, &shape, s, geometry);
}

const ShapeType SHAPE_QUADRIC = {
    .params = {"quadric", "Any surface of the second degree, as a solid within a box; by default a saddle",
               PARAM_TABLE(Quadric, PARAMS)},
    .build = build};
