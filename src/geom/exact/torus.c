// The torus's quartic only supplies brackets: between its turning points there is at most one root. The roots
// themselves come from the distance to the tube's centre circle, which stays well conditioned for a thin
// tube, and has no inner sheet when the tube is wider than the hole.
#include "geom/exact/form.h"
#include "geom/exact/quick.h"
#include "geom/exact/shapes.h"
#include "geom/exact/turning.h"
#include "math/roots.h"

// As a form, the two add up to 1.
typedef struct Torus {
    double major_radius, minor_radius;
} Torus;

typedef struct Probe {
    Torus torus;
    Line line;
} Probe;

// The squared distance from the centre circle, less the tube's.
static inline Sloped excess_at(const void *context, double t) {
    const Probe *probe = context;
    const Vec3 at = line_at(&probe->line, t), d = probe->line.direction;
    const double radius = sqrt(at.x * at.x + at.z * at.z), out = radius - probe->torus.major_radius;
    return (Sloped){out * out + at.y * at.y - probe->torus.minor_radius * probe->torus.minor_radius,
                    2 * (out * (at.x * d.x + at.z * d.z) / radius + at.y * d.y)};
}

static void solve(const void *data, const Line *line, Roots *roots) {
    const Probe probe = {*(const Torus *)data, *line};
    const double major = probe.torus.major_radius, minor = probe.torus.minor_radius, roomy = 1.001;
    const Vec3 o = line->origin, d = line->direction;
    const double square = vec3_dot(o, o);
    if (!(square < 1))
        return;
    Clip clip = {-sqrt(roomy - square), sqrt(roomy - square)};
    clip_to_slab(&clip, 1, o.y, d.y, -roomy * minor, roomy * minor);
    if (!(clip.from < clip.to && clip.from < roots->before && clip.to > roots->after))
        return;

    double ends[4];
    int count = roots_of_cubic(square + major * major * (1 - 2 * (d.x * d.x + d.z * d.z)) - minor * minor,
                               -2 * major * major * (o.x * d.x + o.z * d.z), clip.from, clip.to, ends);
    ends[count++] = clip.to;
    Bracket bracket = {.high = clip.from, .at_high = fabs(excess_at(&probe, clip.from).value)};
    for (int i = 0; i < count && bracket.high <= roots->before; i++) {
        double value = excess_at(&probe, ends[i]).value;
        bracket = (Bracket){bracket.high, ends[i], bracket.at_high, i + 1 < count ? value : fabs(value)};
        if ((bracket.at_low < 0) != (bracket.at_high < 0) && bracket.high >= roots->after)
            roots_add(roots, (Root){root_in_bracket(excess_at, &probe, bracket, 1e-10 * minor),
                                    bracket.at_high < 0, FACE_CURVED});
    }
}

static void describe(const void *data, Vec3 at, int face, SurfacePoint *point) {
    (void)face;
    const double radius = sqrt(at.x * at.x + at.z * at.z), out = radius - ((const Torus *)data)->major_radius;
    point->normal = (Vec3){at.x * out, at.y * radius, at.z * out};
    point->uv = (Vec2){uv_around(at), 0.5 + quick_turns(at.y, out)};
}

static double support(const void *data, Vec3 direction) {
    const Torus *torus = data;
    return torus->major_radius * sqrt(direction.x * direction.x + direction.z * direction.z) +
           torus->minor_radius * vec3_length(direction);
}

static Mesh mesh(const void *data, Vec3 scale, double tolerance) {
    const Torus *torus = data;
    const double major = torus->major_radius, minor = torus->minor_radius;
    // A tube that is wider than the hole ends on the axis.
    const bool holed = minor < major;
    const double sweep = holed ? 180 : scalar_degrees(scalar_acos(-major / minor));
    const int rings = turning_sides(minor * scale.x, tolerance);
    Stations profile = {0};
    for (int ring = 0; ring <= rings; ring++) {
        Vec2 normal = turning_arc(-sweep, sweep, ring, rings);
        double radius = holed || ring % rings ? major + minor * normal.x : 0;
        ARRAY_PUSH(
            profile,
            (Station){{radius, minor * normal.y}, normal, 0.5 + sweep / 180 * ((double)ring / rings - 0.5)});
    }
    return turning_mesh(profile, turning_circle(turning_sides(scale.x, tolerance)), scale);
}

static const Form TORUS = {solve, describe, support, mesh, sizeof(Torus)};

static const Param PARAMS[] = {
    {PARAM(Torus, major_radius, NUMBER, "1", "From the Y axis to the middle of the tube"), NOT_NEGATIVE,
     .unit = "m"},
    {PARAM(Torus, minor_radius, NUMBER, "0.25", "Of the tube; from major_radius up, the hole is closed"),
     NOT_NEGATIVE, .unit = "m"},
};

static bool build(const ShapeInput *input, Geometry *geometry, Complaint *complaint) {
    (void)complaint;
    const Torus *torus = input->values;
    const double outer = torus->major_radius + torus->minor_radius;
    return (float)torus->minor_radius == 0 ||
           form_build(&TORUS, &(Torus){torus->major_radius / outer, torus->minor_radius / outer},
                      vec3_all(outer), geometry);
}

const ShapeType SHAPE_TORUS = {.params = {"torus", "A ring about Y", PARAM_TABLE(Torus, PARAMS)},
                               .build = build};
