// Barr, "Superquadrics and Angle-Preserving Transformations", 1981. With |a, b|_p for (|a|^p + |b|^p)^(1/p),
// the solid is where | |x, z|_around, y |_upward < 1. Each power p is 2 over an exponent.
#include "geom/exact/form.h"
#include "geom/exact/quick.h"
#include "geom/exact/shapes.h"
#include "geom/exact/turning.h"
#include "geom/normals.h"
#include "math/roots.h"

#define TOLERANCE 1e-10
#define SHORTEST_SPLIT 1e-6 // closer than this to a graze, signs are only rounding
#define SMALLEST_EXPONENT 0.002
#define TINY 1e-30 // stands for 0 where a slope would be infinite

enum { MAX_SPLITS = 200, MAX_STEPS = 64 };

typedef struct Powers {
    double upward, around;
} Powers;

static bool is_convex(const void *data) {
    const Powers *powers = data;
    return powers->upward >= 1 && powers->around >= 1;
}

// A norm of two numbers that are not negative, and its slope with each.
typedef struct Norm {
    double value, per_a, per_b;
} Norm;

static inline Norm norm_of(double a, double b, double power) {
    const double large = scalar_max(scalar_max(a, b), TINY),
                 ratio = scalar_max(scalar_min(a, b) / large, TINY);
    const double term = power == 2 ? ratio * ratio : quick_pow(ratio, power), sum = 1 + term;
    const double root = power == 2 ? sqrt(sum) : quick_pow(sum, 1 / power);
    const double per_large = root / sum, per_small = per_large * term / ratio;
    return (Norm){large * root, a > b ? per_large : per_small, a > b ? per_small : per_large};
}

// The factor by which the solid must grow to reach the point. The gradient is for the positive octant.
static double gauge(const Powers *powers, Vec3 at, Vec3 *gradient) {
    const Norm ring = norm_of(fabs(at.x), fabs(at.z), powers->around);
    const Norm whole = norm_of(ring.value, fabs(at.y), powers->upward);
    *gradient = (Vec3){whole.per_a * ring.per_a, whole.per_b, whole.per_a * ring.per_b};
    return whole.value;
}

static Vec3 signs_of(Vec3 at) {
    return (Vec3){at.x < 0 ? -1 : 1, at.y < 0 ? -1 : 1, at.z < 0 ? -1 : 1};
}

// The gauge of a convex solid is convex along a line, so Newton's steps from outside never overshoot.
// Goes from t towards `limit`, and gives NaN for a miss. `descent` is the last slope that it went down.
static double approach(const Powers *powers, const Line *line, double t, double limit, double *descent) {
    const double way = limit > t ? 1 : -1;
    for (int round = 0; round < MAX_STEPS; round++) {
        Vec3 at = line_at(line, t), gradient;
        double excess = gauge(powers, at, &gradient) - 1;
        *descent = -way * vec3_dot(vec3_mul(gradient, signs_of(at)), line->direction);
        if (excess <= 0)
            break;
        if (!(excess < *descent * way * (limit - t)))
            return NAN;
        t += way * excess / *descent;
        // Unless the line grazes, the error after a step is about the square of that step.
        if (excess < TOLERANCE * *descent || (excess < 1e-8 && *descent > 0.1))
            break;
    }
    return t;
}

static void solve_convex(const Powers *powers, const Line *line, Clip clip, Roots *roots) {
    double descent = 0;
    const double from = approach(powers, line, clip.from, clip.to, &descent);
    if (!(from <= roots->before))
        return;
    // After a firm entry there is an exit, even if the line goes on along a flat face.
    const bool firm = descent > 1e-3;
    if (firm && from > roots->enough) {
        roots_add(roots, (Root){from, true, FACE_CURVED});
        return;
    }
    const double to = approach(powers, line, clip.to, from, &descent);
    roots_add_span(roots,
                   (Clip){from, firm ? scalar_max(to, from + TOLERANCE) : to, FACE_CURVED, FACE_CURVED});
}

// A pinched solid is where |x, z|_around plus the negated radius at height y is negative. Within an octant
// each of those two terms bends only one way, so values and slopes at two points bound it between them.
typedef struct Search {
    Powers powers;
    Line line;
    Vec3 signs; // of the octant
    int splits;
    Roots *roots;
} Search;

typedef struct Sample {
    double t, value;
    Sloped terms[2];
} Sample;

static Sample sample_at(const Search *search, double t) {
    const Vec3 at = vec3_abs(line_at(&search->line, t)), d = vec3_mul(search->line.direction, search->signs);
    const double power = search->powers.upward, height = scalar_clamp(at.y, TINY, 1);
    const Norm ring = norm_of(at.x, at.z, search->powers.around);
    const double term = quick_pow(height, power), rest = scalar_max(1 - term, TINY);
    const double radius = quick_pow(rest, 1 / power);
    return (Sample){
        t,
        ring.value - radius,
        {{ring.value, ring.per_a * d.x + ring.per_b * d.z}, {-radius, radius / rest * term / height * d.y}}};
}

static inline Sloped excess_at(const void *context, double t) {
    const Sample sample = sample_at(context, t);
    return (Sloped){sample.value, sample.terms[0].slope + sample.terms[1].slope};
}

// Whether the signs at the ends tell how many roots lie between.
static bool is_settled(const Sample *a, const Sample *b) {
    const double width = b->t - a->t;
    double least_slope = 0, most_slope = 0, sag = 0, bulge = 0;
    for (int i = 0; i < 2; i++) {
        const Sloped from = a->terms[i], to = b->terms[i];
        least_slope += scalar_min(from.slope, to.slope);
        most_slope += scalar_max(from.slope, to.slope);
        // The two tangents meet this far from the chord.
        const double chord = (to.value - from.value) / width;
        *(from.slope < to.slope ? &sag : &bulge) +=
            width / (1 / fabs(chord - from.slope) + 1 / fabs(to.slope - chord));
    }
    return least_slope >= 0 || most_slope <= 0 || scalar_min(a->value, b->value) >= sag ||
           scalar_max(a->value, b->value) < -bulge;
}

static void search_between(Search *search, const Sample *a, const Sample *b) {
    Roots *roots = search->roots;
    // What lies before `after` is still split, or the count of splits, and so the roots, would depend on it.
    if (a->t > roots->before)
        return;
    if (b->t - a->t > SHORTEST_SPLIT && search->splits < MAX_SPLITS && !is_settled(a, b)) {
        const Sample middle = sample_at(search, (a->t + b->t) / 2);
        search->splits++;
        search_between(search, a, &middle);
        search_between(search, &middle, b);
        return;
    }
    if ((a->value < 0) == (b->value < 0) || b->t < roots->after)
        return;
    if (roots->count == FORM_MAX_ROOTS) { // only rounding gives so many: this one undoes the last
        roots->count--;
        return;
    }
    // A fin may be thinner than rounding, so the face records which side of it this is.
    const int octant = (search->signs.x < 0) + 2 * (search->signs.y < 0) + 4 * (search->signs.z < 0);
    const double t = root_in_bracket(excess_at, search, (Bracket){a->t, b->t, a->value, b->value}, TOLERANCE);
    roots_add(roots, (Root){t, b->value < 0, FACE_CURVED + 1 + octant});
}

static void solve_pinched(const Powers *powers, const Line *line, Clip clip, Roots *roots) {
    Search search = {*powers, *line, .roots = roots};
    for (double from = clip.from, to; from < clip.to && from <= roots->before; from = to) {
        to = clip.to;
        for (int axis = 0; axis < 3; axis++) {
            double t = -vec3_axis(line->origin, axis) / vec3_axis(line->direction, axis);
            to = t > from && t < to ? t : to;
        }
        if (to < roots->after)
            continue;
        search.signs = signs_of(line_at(line, (from + to) / 2));
        search.splits = 0;
        Sample a = sample_at(&search, from), b = sample_at(&search, to);
        // The line starts and ends outside, whatever rounding says.
        a.value = from == clip.from ? scalar_max(a.value, 0) : a.value;
        b.value = to == clip.to ? scalar_max(b.value, 0) : b.value;
        search_between(&search, &a, &b);
    }
}

static void solve(const void *data, const Line *line, Roots *roots) {
    const Powers *powers = data;
    const Clip clip = clip_to_box(line, bounds_around(vec3_all(0), vec3_all(1)));
    if (clip.from < clip.to && clip.from <= roots->before && clip.to >= roots->after)
        (is_convex(powers) ? solve_convex : solve_pinched)(powers, line, clip, roots);
}

static void describe(const void *data, Vec3 at, int face, SurfacePoint *point) {
    const int octant = face - FACE_CURVED - 1;
    Vec3 gradient;
    gauge(data, at, &gradient);
    point->normal = vec3_mul(
        gradient, octant < 0 ? signs_of(at) : bounds_corner((Bounds){vec3_all(1), vec3_all(-1)}, octant));
    point->uv = uv_on_globe(at);
}

// By Hoelder's inequality. A pinched outline has the hull of a diamond.
static double dual_norm(double a, double b, double power) {
    return power <= 1 ? scalar_max(a, b) : norm_of(a, b, power / (power - 1)).value;
}

static double support(const void *data, Vec3 direction) {
    const Powers *powers = data;
    return dual_norm(dual_norm(fabs(direction.x), fabs(direction.z), powers->around), fabs(direction.y),
                     powers->upward);
}

// A quarter of |x, y|_power = 1, from an angle that is a multiple of 90 degrees. The normals are gradients,
// whose lengths matter when a profile's are combined with an outline's.
static void add_quarter(Stations *stations, double from, double to, double power, int steps) {
    const Vec2 middle = turning_arc(from, to, 1, 2);
    for (int step = 0; step <= steps; step++) {
        const Vec2 circle = turning_arc(from, to, step, steps);
        const Vec2 at = {scalar_pow(fabs(circle.x), 2 / power), scalar_pow(fabs(circle.y), 2 / power)};
        const Norm norm = norm_of(at.x, at.y, power);
        ARRAY_PUSH(*stations, (Station){{copysign(at.x, middle.x), copysign(at.y, middle.y)},
                                        {copysign(norm.per_a, middle.x), copysign(norm.per_b, middle.y)}});
    }
}

static Mesh mesh(const void *data, Vec3 scale, double tolerance) {
    const Powers *powers = data;
    const double sharpness = scalar_max(2, 2 / scalar_min(powers->upward, powers->around));
    const int steps = turning_sides(sharpness * vec3_largest(scale), tolerance) / 4;
    Stations profile = {0}, outline = {0};
    for (int quarter = 0; quarter < 2; quarter++)
        add_quarter(&profile, 90 * quarter - 90, 90 * quarter, powers->upward, steps);
    for (int quarter = 0; quarter < 4; quarter++)
        add_quarter(&outline, 270 - 90 * quarter, 180 - 90 * quarter, powers->around, steps);
    Mesh mesh = turning_mesh(profile, outline, scale);
    const size_t width = 4 * ((size_t)steps + 1);
    for (size_t i = 0; i < mesh.vertex_count; i++) {
        const Vec2 uv = uv_on_globe(vec3_div(vec3_from_float(mesh.positions[i]), scale));
        mesh.uvs[i] = (Float2){i % width ? (float)uv.x : 0, (float)uv.y}; // the seam has both ends of u
    }
    if (is_convex(powers))
        return mesh;
    // The true normal at a cusp says little about the faces beside it.
    free(mesh.normals);
    mesh.normals = NULL;
    Error error; // the limit on sides keeps the mesh far below the one that this checks
    if (!normals_generate(&mesh, NORMALS_DEFAULT_CREASE, &error))
        mesh_free(&mesh);
    return mesh;
}

static const Form SUPERELLIPSOID = {solve, describe, support, mesh, sizeof(Powers), .is_convex = is_convex};

typedef struct Superellipsoid {
    Vec3 radii;
    Vec2 exponents;
} Superellipsoid;

static const Param PARAMS[] = {
    {PARAM(Superellipsoid, radii, VEC3, "1", "Distances from the centre along x, y and z"), NOT_NEGATIVE,
     .flags = PARAM_UNIFORM, .unit = "m"},
    {PARAM(Superellipsoid, exponents, VEC2, "0.4",
           "North to south, then east to west: 0 is square, 1 round, 2 a diamond, and more is pinched"),
     RANGE(0, 10), .flags = PARAM_UNIFORM},
};

static bool build(const ShapeInput *input, Geometry *geometry, Complaint *complaint) {
    (void)complaint;
    const Superellipsoid *shape = input->values;
    const Powers powers = {2 / scalar_max(shape->exponents.x, SMALLEST_EXPONENT),
                           2 / scalar_max(shape->exponents.y, SMALLEST_EXPONENT)};
    return form_build(&SUPERELLIPSOID, &powers, shape->radii, geometry);
}

const ShapeType SHAPE_SUPERELLIPSOID = {.params = {"superellipsoid",
                                                   "From a rounded box through a ball to a star",
                                                   PARAM_TABLE(Superellipsoid, PARAMS)},
                                        .build = build};
