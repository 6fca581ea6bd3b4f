// The Mandelbulb: the points c for which z -> z^power + c stays bounded, where a power multiplies both
// spherical angles. The solid is all that lies within `detail` of it by the usual estimate of distance, which
// is smooth at that scale, and so has normals. Lines march by the estimate and then bisect.
#include "geom/fields/crossings.h"
#include "geom/fields/ramp.h"
#include "geom/fields/shapes.h"
#include "geom/uv.h"

#include <string.h>

// A march starts afresh at each of this many fixed places on a chord, so that its steps, and with them its
// crossings, do not depend on where the caller's range begins.
enum { SECTIONS = 16, BISECTIONS = 4 };

typedef struct Mandelbulb {
    double power;
    int iterations;
    double detail;
    List colors;
} Mandelbulb;

static const Param PARAMS[] = {
    {PARAM(Mandelbulb, power, NUMBER, "8", "The exponent; whole numbers are several times as fast"),
     RANGE(2, 32)},
    {PARAM(Mandelbulb, iterations, INT, "10", "Levels of buds upon buds"), RANGE(1, 64)},
    {PARAM(Mandelbulb, detail, NUMBER, "0.002", "The size of the finest features; about a pixel looks best"),
     RANGE(1e-5, 0.1), .unit = "m"},
    {PARAM(Mandelbulb, colors, LIST, NULL,
           "Colours by how near a point's orbit comes to the centre: about 0.5 in hollows, 1 on tips"),
     RAMP_ITEMS},
};

typedef struct Bulb {
    Mandelbulb shape;
    int whole_power;     // 0 if it has a fraction
    double inner, outer; // radii of balls that are inside it, and that hold it
} Bulb;

static Vec2 complex_multiply(Vec2 a, Vec2 b) {
    return (Vec2){a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x};
}

// The power of a point: its distance is raised to it, and both of its angles are multiplied by it.
typedef struct Raised {
    Vec2 polar;    // the height and the distance from the Y axis
    Vec2 around;   // of unit length: z and x
    double growth; // radius^(power - 1)
} Raised;

// Complex powers multiply angles with no trigonometry. The three run side by side to overlap their latencies.
static Raised raise_whole(int power, Vec2 polar, Vec2 around, double radius) {
    Raised raised = {polar, around, 1};
    for (int bit = 30 - __builtin_clz((unsigned)power); bit >= 0; bit--) {
        raised =
            (Raised){complex_multiply(raised.polar, raised.polar),
                     complex_multiply(raised.around, raised.around), raised.growth * raised.growth * radius};
        if (power >> bit & 1)
            raised = (Raised){complex_multiply(raised.polar, polar), complex_multiply(raised.around, around),
                              raised.growth * radius};
    }
    return raised;
}

static Vec2 turn(Vec2 direction, double factor, double length) {
    double sine, cosine;
    scalar_sincos_degrees(scalar_degrees(scalar_atan2(direction.y, direction.x)) * factor, &sine, &cosine);
    return (Vec2){length * cosine, length * sine};
}

static Raised raise_any(double power, Vec2 polar, Vec2 around, double radius) {
    const double growth = scalar_pow(radius, power - 1);
    return (Raised){turn(polar, power, growth * radius), turn(around, power, 1), growth};
}

// For x >= 1. Six digits are plenty for an estimate, and scalar_log would take a fifth of the time.
static double rough_log(double x) {
    uint64_t bits;
    memcpy(&bits, &x, sizeof bits);
    const int twos = (int)(bits >> 52) - 1023;
    bits -= (uint64_t)twos << 52;
    memcpy(&x, &bits, sizeof x);
    const double s = (x - 1) / (x + 1), q = s * s;
    return twos * 0.6931471805599453 +
           s * (2 + q * (2.0 / 3 + q * (2.0 / 5 + q * (2.0 / 7 + q * (2.0 / 9)))));
}

typedef struct Orbit {
    double distance; // the estimate; 0 if the orbit stays
    double stretch;  // the most that it magnifies a small move
    double nearest;  // to the centre
} Orbit;

static Orbit follow(const Bulb *bulb, Vec3 start) {
    const double escaped = 4;
    Vec3 z = start;
    double radius = vec3_length(z), derivative = 1;
    Orbit orbit = {0, 1, radius};
    for (int i = 0; i < bulb->shape.iterations && radius < escaped && radius > 0; i++) {
        const double ring = sqrt(z.x * z.x + z.z * z.z);
        const Vec2 polar = {z.y, ring}, around = ring > 0 ? (Vec2){z.z / ring, z.x / ring} : (Vec2){1, 0};
        const Raised raised = bulb->whole_power ? raise_whole(bulb->whole_power, polar, around, radius)
                                                : raise_any(bulb->shape.power, polar, around, radius);
        derivative = bulb->shape.power * raised.growth * derivative + 1;
        z = vec3_add(start, (Vec3){raised.polar.y * raised.around.y, raised.polar.x,
                                   raised.polar.y * raised.around.x});
        radius = vec3_length(z);
        orbit.stretch = scalar_max(orbit.stretch, derivative);
        orbit.nearest = scalar_min(orbit.nearest, radius);
    }
    if (radius > 1)
        orbit.distance = 0.5 * radius / derivative * rough_log(radius);
    return orbit;
}

typedef struct Probe {
    double t;
    double excess; // of the distance over the detail; negative inside
    double stride; // how far it is safe to go, in metres
} Probe;

static Probe probe(const Bulb *bulb, const Line *line, double t) {
    const Vec3 point = line_at(line, t);
    const Orbit orbit = follow(bulb, point);
    const double detail = bulb->shape.detail;
    if (orbit.distance > 0)
        return (Probe){t, orbit.distance - detail, scalar_max(orbit.distance, detail)};
    // No bound is known inside, but an orbit that magnifies little is far from one that escapes.
    const double depth = scalar_max(bulb->inner - vec3_length(point), 0.05 / orbit.stretch);
    return (Probe){t, -detail, scalar_max(depth, detail)};
}

static double refine(const Bulb *bulb, const Line *line, Probe first, Probe last, double speed) {
    const double close_enough = bulb->shape.detail / (1 << BISECTIONS) / speed;
    while (last.t - first.t > close_enough) {
        const Probe middle = probe(bulb, line, (first.t + last.t) / 2);
        *((middle.excess < 0) == (first.excess < 0) ? &first : &last) = middle;
    }
    return scalar_lerp(first.t, last.t, first.excess / (first.excess - last.excess));
}

static size_t cross(const void *data, const Line *line, double after, double before, Crossing *crossings,
                    size_t room) {
    const Bulb *bulb = data;
    const double speed = vec3_length(line->direction);
    const double nearest = -vec3_dot(line->origin, line->direction) / (speed * speed);
    // Steps are counted from the middle of the chord, where rounding cannot swallow them.
    const Line chord = {line_at(line, nearest), line->direction};
    const double half = sqrt(bulb->outer * bulb->outer - vec3_dot(chord.origin, chord.origin)) / speed;
    if (!(half > 0))
        return 0;
    Crossings found = {after, before, crossings, room};
    Probe here = {.t = NAN};
    for (int section = 0; section < SECTIONS; section++) {
        const double end = half * (2.0 * (section + 1) / SECTIONS - 1);
        if (nearest + end <= after)
            continue;
        if (isnan(here.t)) {
            here = probe(bulb, &chord, half * (2.0 * section / SECTIONS - 1));
            crossings_note(&found, nearest + here.t, here.excess < 0, 0);
        }
        while (here.t < end) {
            if (crossings_complete(&found, nearest + here.t))
                return found.count;
            const Probe next = probe(bulb, &chord, scalar_min(here.t + here.stride / speed, end));
            const bool wanted = (next.excess < 0) != found.inside && nearest + next.t > after;
            crossings_note(&found, nearest + (wanted ? refine(bulb, &chord, here, next, speed) : next.t),
                           next.excess < 0, 0);
            here = next;
        }
    }
    crossings_note(&found, nearest + half, false, 0);
    return found.count;
}

static void describe(const void *data, const Line *line, const Crossing *crossing, SurfacePoint *point) {
    static const Vec3 TETRAHEDRON[] = {{1, 1, 1}, {1, -1, -1}, {-1, 1, -1}, {-1, -1, 1}};
    const Bulb *bulb = data;
    const Vec3 position = line_at(line, crossing->t);
    Vec3 outward = {0, 0, 0};
    double nearest = 0;
    for (int i = 0; i < 4; i++) {
        const Orbit orbit = follow(bulb, vec3_add_scaled(position, TETRAHEDRON[i], bulb->shape.detail / 16));
        outward = vec3_add_scaled(outward, TETRAHEDRON[i], orbit.distance);
        nearest += orbit.nearest / 4;
    }
    point->normal = crossing_normal(line, crossing, outward);
    point->uv = uv_on_globe(position);
    point->color = ramp_color(bulb->shape.colors, nearest);
}

static Bounds bounds(const void *data, const Affine *transform) {
    return affine_sphere_bounds(transform, ((const Bulb *)data)->outer);
}

static void release(void *data) {
    free((void *)((Bulb *)data)->shape.colors.items);
    free(data);
}

static const SolidType SOLID = {.cross = cross, .describe = describe, .bounds = bounds, .release = release};

// An orbit escapes most slowly when c points against z^power at every step. The radius at which that orbit's
// estimate passes `detail` holds the solid.
static double outer_radius(const Mandelbulb *shape) {
    double low = scalar_pow(2, 1 / (shape->power - 1)), high = 4;
    for (int step = 0; step < 40; step++) {
        const double start = (low + high) / 2;
        double radius = start, derivative = 1;
        for (int i = 0; i < shape->iterations && radius < 4; i++) {
            const double factor = scalar_pow(radius, shape->power - 1);
            derivative = shape->power * factor * derivative + 1;
            radius = factor * radius - start;
        }
        *(0.5 * radius * scalar_log(radius) / derivative < shape->detail ? &low : &high) = start;
    }
    return high + shape->detail;
}

static bool check(const void *values, Complaint *complaint) {
    return ramp_check(((const Mandelbulb *)values)->colors, "colors", complaint);
}

static bool build(const ShapeInput *input, Geometry *geometry, Complaint *complaint) {
    (void)complaint;
    const Mandelbulb *shape = input->values;
    const double power = shape->power;
    Bulb bulb = {*shape, power == floor(power) ? (int)power : 0,
                 (power - 1) / scalar_pow(power, power / (power - 1)), outer_radius(shape)};
    bulb.shape.colors = ramp_copy(shape->colors);
    geometry->kind = GEOMETRY_SOLID;
    geometry->solid =
        (Solid){&SOLID, memory_copy(&bulb, 1, sizeof bulb), bounds_around(vec3_all(0), vec3_all(bulb.outer)),
                .closed = true, .precision = shape->detail / 8};
    return true;
}

const ShapeType SHAPE_MANDELBULB = {.params = {"mandelbulb",
                                               "A fractal of buds upon buds, a little over 1 m in radius",
                                               PARAM_TABLE(Mandelbulb, PARAMS), .check = check},
                                    .build = build};
