#include "math/affine.h"

static void turn(double *a, double *b, double sine, double cosine) {
    double turned = *a * cosine - *b * sine;
    *b = *a * sine + *b * cosine;
    *a = turned;
}

Affine affine_place(Vec3 position, Vec3 degrees, Vec3 scale, Vec3 pivot) {
    Vec3 sine, cosine;
    scalar_sincos_degrees(degrees.x, &sine.x, &cosine.x);
    scalar_sincos_degrees(degrees.y, &sine.y, &cosine.y);
    scalar_sincos_degrees(degrees.z, &sine.z, &cosine.z);
    Vec3 axes[] = {{scale.x, 0, 0}, {0, scale.y, 0}, {0, 0, scale.z}};
    for (Vec3 *axis = axes; axis < axes + 3; axis++) {
        turn(&axis->y, &axis->z, sine.x, cosine.x);
        turn(&axis->z, &axis->x, sine.y, cosine.y);
        turn(&axis->x, &axis->y, sine.z, cosine.z);
    }
    Affine placed = {axes[0], axes[1], axes[2], position};
    placed.origin = vec3_add(position, vec3_sub(pivot, affine_vector(&placed, pivot)));
    return placed;
}

Affine affine_multiply(const Affine *outer, const Affine *inner) {
    return (Affine){affine_vector(outer, inner->x), affine_vector(outer, inner->y),
                    affine_vector(outer, inner->z), affine_point(outer, inner->origin)};
}

// The inverse transpose of the linear part, times the determinant.
static Affine cofactors(const Affine *a) {
    return (Affine){vec3_cross(a->y, a->z), vec3_cross(a->z, a->x), vec3_cross(a->x, a->y), {0, 0, 0}};
}

static Affine transpose(const Affine *a) {
    return (Affine){affine_row(a, 0), affine_row(a, 1), affine_row(a, 2), {0, 0, 0}};
}

bool affine_invert(const Affine *a, Affine *inverse) {
    double determinant = affine_determinant(a);
    double volume = vec3_length(a->x) * vec3_length(a->y) * vec3_length(a->z);
    if (!(fabs(determinant) > 1e-12 * volume) || !isfinite(1 / determinant))
        return false;
    Affine rows = cofactors(a);
    Affine result = transpose(&rows);
    result.x = vec3_scale(result.x, 1 / determinant);
    result.y = vec3_scale(result.y, 1 / determinant);
    result.z = vec3_scale(result.z, 1 / determinant);
    result.origin = vec3_scale(affine_vector(&result, a->origin), -1);
    *inverse = result;
    return true;
}

bool affine_thicken(Affine *a) {
    const double thinnest = 1e-9; // of the width
    // When one direction collapses, the cofactors map just that direction to the normal of what is left.
    Affine across = cofactors(a);
    double area =
        sqrt(vec3_dot(across.x, across.x) + vec3_dot(across.y, across.y) + vec3_dot(across.z, across.z));
    double square = vec3_dot(a->x, a->x) + vec3_dot(a->y, a->y) + vec3_dot(a->z, a->z);
    if (!(area > 1e-12 * square))
        return false;
    if (fabs(affine_determinant(a)) >= thinnest * area * sqrt(area))
        return true;
    double factor = 1e-6 / sqrt(area);
    a->x = vec3_add_scaled(a->x, across.x, factor);
    a->y = vec3_add_scaled(a->y, across.y, factor);
    a->z = vec3_add_scaled(a->z, across.z, factor);
    return true;
}

Vec3 affine_normal(const Affine *a, Vec3 normal) {
    Affine rows = cofactors(a);
    return vec3_normalize(vec3_scale(affine_vector(&rows, normal), affine_determinant(a) < 0 ? -1 : 1));
}

bool affine_is_even(const Affine *a, double tolerance) {
    double square = vec3_dot(a->x, a->x);
    Vec3 stretch = {0, vec3_dot(a->y, a->y) - square, vec3_dot(a->z, a->z) - square};
    Vec3 shear = {vec3_dot(a->x, a->y), vec3_dot(a->y, a->z), vec3_dot(a->z, a->x)};
    return vec3_largest(vec3_max(vec3_abs(stretch), vec3_abs(shear))) <= tolerance * square;
}

Bounds affine_bounds(const Affine *a, Bounds bounds) {
    if (bounds_is_empty(bounds))
        return bounds_empty();
    Affine absolute = {vec3_abs(a->x), vec3_abs(a->y), vec3_abs(a->z), {0, 0, 0}};
    return bounds_around(affine_point(a, bounds_center(bounds)),
                         affine_vector(&absolute, vec3_scale(bounds_size(bounds), 0.5)));
}

Bounds affine_sphere_bounds(const Affine *a, double radius) {
    Affine rows = transpose(a);
    Vec3 reach = {vec3_length(rows.x), vec3_length(rows.y), vec3_length(rows.z)};
    return bounds_around(a->origin, vec3_scale(reach, radius));
}

FloatAffine affine_to_float(const Affine *a) {
    return (FloatAffine){{
        {(float)a->x.x, (float)a->y.x, (float)a->z.x, (float)a->origin.x},
        {(float)a->x.y, (float)a->y.y, (float)a->z.y, (float)a->origin.y},
        {(float)a->x.z, (float)a->y.z, (float)a->z.z, (float)a->origin.z},
    }};
}

Affine affine_from_float(const FloatAffine *a) {
    const float *x = a->rows[0], *y = a->rows[1], *z = a->rows[2];
    return (Affine){{x[0], y[0], z[0]}, {x[1], y[1], z[1]}, {x[2], y[2], z[2]}, {x[3], y[3], z[3]}};
}
