#include "geom/exact/revolved.h"

#include "geom/exact/form.h"
#include "geom/exact/shapes.h"
#include "geom/exact/turning.h"

// Where x^2 + z^2 < a + b y + c y^2, from y = -1 to 1.
typedef struct Revolved {
    double a, b, c;
    double end_radii[2]; // at the bottom and top, where rounding must not leave a tiny cap
    bool straight, globe;
} Revolved;

static void solve(const void *data, const Line *line, Roots *roots) {
    const Revolved *shape = data;
    const Vec3 o = line->origin, d = line->direction;
    Clip clip = CLIP_WHOLE_LINE;
    if (!shape->globe)
        clip_to_slab(&clip, 1, o.y, d.y, -1, 1);
    roots_add_quadric(roots, d.x * d.x + d.z * d.z - shape->c * d.y * d.y,
                      o.x * d.x + o.z * d.z - (shape->b / 2 + shape->c * o.y) * d.y,
                      o.x * o.x + o.z * o.z - (shape->a + (shape->b + shape->c * o.y) * o.y), clip);
}

static double normal_y(const Revolved *shape, double y) {
    return -(shape->b / 2 + shape->c * y);
}

static void describe(const void *data, Vec3 at, int face, SurfacePoint *point) {
    (void)face;
    const Revolved *shape = data;
    point->normal = (Vec3){at.x, normal_y(shape, at.y), at.z};
    point->uv = shape->globe ? uv_on_globe(at) : (Vec2){uv_around(at), 0.5 + at.y / 2};
}

static double radius_at(const Revolved *shape, double y) {
    return fabs(y) == 1 ? shape->end_radii[y > 0]
                        : sqrt(scalar_max(shape->a + (shape->b + shape->c * y) * y, 0));
}

// The farthest point is on a rim, or where a profile that bulges faces the direction.
static double support(const void *data, Vec3 direction) {
    const Revolved *shape = data;
    const double out = sqrt(direction.x * direction.x + direction.z * direction.z), up = direction.y;
    double y = 1;
    if (shape->c < 0) {
        y = up * sqrt(shape->a / (shape->c * (shape->c * out * out - up * up)));
    } else if (shape->c == 0 && shape->b * up < 0) {
        double radius = out * shape->b / (2 * up);
        y = (radius * radius - shape->a) / shape->b;
    }
    y = scalar_clamp(y, -1, 1);
    double rims = scalar_max(out * shape->end_radii[0] - up, out * shape->end_radii[1] + up);
    return scalar_max(out * radius_at(shape, y) + up * y, rims);
}

// Rings crowd where the profile bends: at the ends of a bulge, a paraboloid's tip or a narrow waist.
static double ring_height(const Revolved *shape, int ring, int rings) {
    const double share = (double)ring / rings, even = 2 * share - 1;
    if (shape->c < 0)
        return turning_arc(-90, 90, ring, rings).y;
    return shape->c > 0 ? even * fabs(even) : 1 - 2 * (1 - share) * (1 - share);
}

static Mesh mesh(const void *data, Vec3 scale, double tolerance) {
    const Revolved *shape = data;
    const int sides = turning_sides(scalar_max(scale.x, scale.z), tolerance);
    const int rings = shape->straight ? 1 : turning_sides(vec3_largest(scale), tolerance) / 2;
    Stations profile = {0};
    turning_add_cap(&profile, 0, shape->end_radii[0], -1);
    for (int ring = 0; ring <= rings; ring++) {
        double y = ring_height(shape, ring, rings), radius = radius_at(shape, y);
        Vec2 normal = shape->straight ? (Vec2){2, shape->end_radii[0] - shape->end_radii[1]}
                                      : (Vec2){radius, normal_y(shape, y)};
        if (normal.x == 0 && normal.y == 0) { // two cones meet, and each needs its own normal
            ARRAY_PUSH(profile, (Station){{0, y}, {1, shape->end_radii[0]}, 0.5});
            normal = (Vec2){1, -shape->end_radii[1]};
        }
        ARRAY_PUSH(profile,
                   (Station){{radius, y}, normal, shape->globe ? (double)ring / rings : 0.5 + y / 2});
    }
    turning_add_cap(&profile, shape->end_radii[1], 0, 1);
    return turning_mesh(profile, turning_circle(sides), scale);
}

static bool is_convex(const void *data) {
    const Revolved *shape = data;
    return shape->straight || shape->c <= 0;
}

static const Form REVOLVED = {solve, describe, support, mesh, sizeof(Revolved), .is_convex = is_convex};
static const Revolved GLOBE = {1, 0, -1, .globe = true};

Solid solid_of_ellipsoid(Vec3 radii) {
    return form_solid(&REVOLVED, &GLOBE, radii);
}

typedef struct Ellipsoid {
    Vec3 radii;
} Ellipsoid;

static const Param ELLIPSOID_PARAMS[] = {
    {PARAM(Ellipsoid, radii, VEC3, "[1, 0.5, 0.75]", "Distances from the centre along x, y and z"),
     NOT_NEGATIVE, .flags = PARAM_UNIFORM, .unit = "m"},
};

static bool build_ellipsoid(const ShapeInput *input, Geometry *geometry, Complaint *complaint) {
    (void)complaint;
    return form_build(&REVOLVED, &GLOBE, ((const Ellipsoid *)input->values)->radii, geometry);
}

const ShapeType SHAPE_ELLIPSOID = {
    .params = {"ellipsoid", "A ball stretched along its axes", PARAM_TABLE(Ellipsoid, ELLIPSOID_PARAMS)},
    .build = build_ellipsoid};

// The other four each use some of these.
typedef struct Upright {
    double radius, height, top_radius, waist;
} Upright;

#define LENGTH(field, initial, help)                                                                         \
    { PARAM(Upright, field, NUMBER, initial, help), NOT_NEGATIVE, .unit = "m" }
#define HEIGHT LENGTH(height, "2", "Full length along y")

static bool build_upright(Revolved shape, double radius, double height, Geometry *geometry) {
    return form_build(&REVOLVED, &shape, (Vec3){radius, height / 2, radius}, geometry);
}

static const Param CYLINDER_PARAMS[] = {LENGTH(radius, "1", "Distance from the axis to the side"), HEIGHT};

static bool build_cylinder(const ShapeInput *input, Geometry *geometry, Complaint *complaint) {
    (void)complaint;
    const Upright *cylinder = input->values;
    return build_upright((Revolved){1, 0, 0, {1, 1}, .straight = true}, cylinder->radius, cylinder->height,
                         geometry);
}

const ShapeType SHAPE_CYLINDER = {
    .params = {"cylinder", "A capped cylinder about Y", PARAM_TABLE(Upright, CYLINDER_PARAMS)},
    .build = build_cylinder};

static const Param CONE_PARAMS[] = {LENGTH(radius, "1", "Of the base"), HEIGHT,
                                    LENGTH(top_radius, "0", "Above 0, the top is flat")};

static bool build_cone(const ShapeInput *input, Geometry *geometry, Complaint *complaint) {
    (void)complaint;
    const Upright *cone = input->values;
    const double widest = scalar_max(cone->radius, cone->top_radius);
    const double bottom = cone->radius / widest, top = cone->top_radius / widest;
    const double middle = (bottom + top) / 2, slope = (top - bottom) / 2;
    const Revolved shape = {
        middle * middle, 2 * middle * slope, slope * slope, {bottom, top}, .straight = true};
    return build_upright(shape, widest, cone->height, geometry);
}

const ShapeType SHAPE_CONE = {
    .params = {"cone", "A capped cone about Y, with its tip up", PARAM_TABLE(Upright, CONE_PARAMS)},
    .build = build_cone};

static const Param PARABOLOID_PARAMS[] = {LENGTH(radius, "1", "Of the base"), HEIGHT};

static bool build_paraboloid(const ShapeInput *input, Geometry *geometry, Complaint *complaint) {
    (void)complaint;
    const Upright *paraboloid = input->values;
    return build_upright((Revolved){0.5, -0.5, 0, {1, 0}}, paraboloid->radius, paraboloid->height, geometry);
}

const ShapeType SHAPE_PARABOLOID = {.params = {"paraboloid", "A capped paraboloid about Y, with its tip up",
                                               PARAM_TABLE(Upright, PARABOLOID_PARAMS)},
                                    .build = build_paraboloid};

static const Param HYPERBOLOID_PARAMS[] = {
    LENGTH(radius, "1", "At both ends"),
    LENGTH(waist, "0.5", "The radius halfway up; 0 gives two cones, and more than radius a barrel"), HEIGHT};

static bool build_hyperboloid(const ShapeInput *input, Geometry *geometry, Complaint *complaint) {
    (void)complaint;
    const Upright *hyperboloid = input->values;
    const double widest = scalar_max(hyperboloid->radius, hyperboloid->waist);
    const double end = hyperboloid->radius / widest, waist = hyperboloid->waist / widest;
    return build_upright((Revolved){waist * waist, 0, end * end - waist * waist, {end, end}}, widest,
                         hyperboloid->height, geometry);
}

const ShapeType SHAPE_HYPERBOLOID = {.params = {"hyperboloid", "A capped hyperboloid of one sheet about Y",
                                                PARAM_TABLE(Upright, HYPERBOLOID_PARAMS)},
                                     .build = build_hyperboloid};
