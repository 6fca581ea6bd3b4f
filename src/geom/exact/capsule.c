#include "geom/exact/form.h"
#include "geom/exact/quick.h"
#include "geom/exact/shapes.h"
#include "geom/exact/turning.h"

// The points within 1 of the Y axis between -reach and reach.
typedef struct Rod {
    double reach;
} Rod;

static void cover(Clip *span, double from, double to) {
    if (from < to)
        span->from = scalar_min(span->from, from), span->to = scalar_max(span->to, to);
}

// It is convex, so its span is the one that covers those of its tube and its two balls.
static void solve(const void *data, const Line *line, Roots *roots) {
    const double reach = ((const Rod *)data)->reach;
    const Vec3 o = line->origin, d = line->direction;
    const double sideways = d.x * d.x + d.z * d.z, moment = o.x * d.z - o.z * d.x;
    Clip tube = CLIP_WHOLE_LINE, span = {INFINITY, -INFINITY, FACE_CURVED, FACE_CURVED};
    if (sideways > 0) {
        if (moment * moment >= sideways)
            return;
        double middle = -(o.x * d.x + o.z * d.z), half = sqrt(sideways - moment * moment);
        tube = (Clip){(middle - half) / sideways, (middle + half) / sideways};
    } else if (o.x * o.x + o.z * o.z >= 1) {
        return;
    }
    clip_to_slab(&tube, 1, o.y, d.y, -reach, reach);
    cover(&span, tube.from, tube.to);
    for (int end = -1; end <= 1; end += 2) {
        Vec3 offset = {o.x, o.y - end * reach, o.z};
        double middle = -vec3_dot(offset, d);
        Vec3 nearest = vec3_add_scaled(offset, d, middle);
        double square = 1 - vec3_dot(nearest, nearest);
        if (square > 0)
            cover(&span, middle - sqrt(square), middle + sqrt(square));
    }
    roots_add_span(roots, span);
}

// By distance along the profile, so that an image is not squeezed on the ends.
static double v_at(const Rod *rod, double along_axis, double latitude) {
    return 0.5 + (along_axis + latitude) / (2 * rod->reach + PI);
}

static void describe(const void *data, Vec3 at, int face, SurfacePoint *point) {
    (void)face;
    const Rod *rod = data;
    const double along = scalar_clamp(at.y, -rod->reach, rod->reach);
    point->normal = (Vec3){at.x, at.y - along, at.z};
    point->uv = (Vec2){uv_around(at),
                       v_at(rod, along, 2 * PI * quick_turns(at.y - along, sqrt(at.x * at.x + at.z * at.z)))};
}

static double support(const void *data, Vec3 direction) {
    return vec3_length(direction) + ((const Rod *)data)->reach * fabs(direction.y);
}

static Mesh mesh(const void *data, Vec3 scale, double tolerance) {
    const Rod *rod = data;
    const int sides = turning_sides(scale.x, tolerance), rings = sides / 4;
    Stations profile = {0};
    for (int top = 0; top < 2; top++) {
        const double along = top ? rod->reach : -rod->reach;
        for (int ring = 0; ring <= rings; ring++) {
            Vec2 normal = turning_arc(90 * top - 90, 90 * top, ring, rings);
            double v = v_at(rod, along, PI / 2 * (top - 1 + (double)ring / rings));
            ARRAY_PUSH(profile, (Station){{normal.x, along + normal.y}, normal, v});
        }
    }
    return turning_mesh(profile, turning_circle(sides), scale);
}

static bool is_convex(const void *data) {
    (void)data;
    return true;
}

static const Form ROD = {solve, describe, support, mesh, sizeof(Rod), .is_convex = is_convex};

typedef struct Capsule {
    double radius, height;
} Capsule;

static const Param PARAMS[] = {
    {PARAM(Capsule, radius, NUMBER, "0.5", "Distance from the axis to the side"), NOT_NEGATIVE, .unit = "m"},
    {PARAM(Capsule, height, NUMBER, "2", "From tip to tip; below twice the radius, the ends are flattened"),
     NOT_NEGATIVE, .unit = "m"},
};

static bool build(const ShapeInput *input, Geometry *geometry, Complaint *complaint) {
    (void)complaint;
    const Capsule *capsule = input->values;
    const double end = scalar_min(capsule->radius, capsule->height / 2);
    return form_build(&ROD, &(Rod){capsule->height / 2 / end - 1},
                      (Vec3){capsule->radius, end, capsule->radius}, geometry);
}

const ShapeType SHAPE_CAPSULE = {
    .params = {"capsule", "A cylinder about Y with rounded ends", PARAM_TABLE(Capsule, PARAMS)},
    .build = build};
