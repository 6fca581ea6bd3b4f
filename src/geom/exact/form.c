#include "geom/exact/form.h"

#include "geom/exact/contour.h"
#include "math/roots.h"

#include <string.h>

typedef struct Scaled {
    const Form *form;
    Vec3 scale, inverse;
    double shape[];
} Scaled;

void roots_add_quadric(Roots *roots, double a, double half_b, double c, Clip clip) {
    double at[2];
    if (!roots_of_quadratic(a, half_b, c, at)) {
        if (a < 0 || (a == 0 && c < 0))
            roots_add_span(roots, clip);
        return;
    }
    // Negative between the roots, or else on both sides of them.
    const double ends[2][2] = {{a < 0 ? -INFINITY : at[0], a < 0 ? at[0] : at[1]}, {at[1], INFINITY}};
    for (int i = 0; i < (a < 0 ? 2 : 1); i++) {
        Clip span = clip;
        if (ends[i][0] > span.from)
            span.from = ends[i][0], span.from_face = FACE_CURVED;
        if (ends[i][1] < span.to)
            span.to = ends[i][1], span.to_face = FACE_CURVED;
        roots_add_span(roots, span);
    }
}

static size_t cross(const void *data, const Line *line, double after, double before, Crossing *crossings,
                    size_t room) {
    const Scaled *scaled = data;
    Vec3 origin = vec3_mul(line->origin, scaled->inverse), step = vec3_mul(line->direction, scaled->inverse);
    const double speed = vec3_length(step), pace = 1 / speed;
    step = vec3_scale(step, pace);
    const double shift = -vec3_dot(origin, step), rounding = 1e-9 + 1e-14 * fabs(shift);
    Roots roots;
    roots.after = after * speed - shift - rounding;
    roots.before = before * speed - shift + rounding;
    roots.enough = room == 1 ? roots.after + 2 * rounding : INFINITY;
    roots.count = 0;
    scaled->form->solve(scaled->shape, &(Line){vec3_add_scaled(origin, step, shift), step}, &roots);

    size_t count = 0;
    for (int i = 0; i < roots.count && count < room; i++) {
        const Root *root = &roots.items[i];
        double t = (shift + root->t) * pace;
        if (i + 1 < roots.count && (shift + root[1].t) * pace <= t)
            i++; // a pair that t cannot tell apart
        else if (t > after && t <= before)
            crossings[count++] = (Crossing){t, root->entering, 0, (uint64_t)root->face};
    }
    return count;
}

Vec3 normal_or_facing(Vec3 normal, const Line *line, const Crossing *crossing) {
    double square = vec3_dot(normal, normal);
    if (square > 0 && square < INFINITY)
        return vec3_scale(normal, 1 / sqrt(square));
    return vec3_normalize(vec3_scale(line->direction, crossing->entering ? -1 : 1));
}

static void describe(const void *data, const Line *line, const Crossing *crossing, SurfacePoint *point) {
    const Scaled *scaled = data;
    const Vec3 at = vec3_mul(line_at(line, crossing->t), scaled->inverse);
    const int face = (int)crossing->face;
    if (face < FACE_CURVED) {
        point->normal = clip_face_normal(face);
        point->uv = uv_on_face(at, face);
        return;
    }
    scaled->form->describe(scaled->shape, at, face, point);
    point->normal = normal_or_facing(vec3_mul(point->normal, scaled->inverse), line, crossing);
}

static Bounds bounds(const void *data, const Affine *transform) {
    const Scaled *scaled = data;
    double reach[2][3];
    for (int axis = 0; axis < 3; axis++) {
        const Vec3 row = vec3_mul(affine_row(transform, axis), scaled->scale);
        reach[0][axis] = scaled->form->support(scaled->shape, vec3_scale(row, -1));
        reach[1][axis] = scaled->form->support(scaled->shape, row);
    }
    return (Bounds){vec3_sub(transform->origin, (Vec3){reach[0][0], reach[0][1], reach[0][2]}),
                    vec3_add(transform->origin, (Vec3){reach[1][0], reach[1][1], reach[1][2]})};
}

static Mesh mesh(const void *data, double tolerance);

static const SolidType FORM_TYPE = {cross, describe, bounds, mesh, free};

static Solid solid_of(const Scaled *scaled) {
    const Affine identity = affine_identity();
    return (Solid){&FORM_TYPE, (void *)scaled, bounds(scaled, &identity), .closed = !scaled->form->open,
                   .convex = scaled->form->is_convex && scaled->form->is_convex(scaled->shape)};
}

static Mesh mesh(const void *data, double tolerance) {
    const Scaled *scaled = data;
    if (scaled->form->mesh)
        return scaled->form->mesh(scaled->shape, scaled->scale, tolerance);
    const Solid solid = solid_of(scaled);
    return solid_contour(&solid, solid.bounds, tolerance);
}

Solid form_solid(const Form *form, const void *shape, Vec3 scale) {
    Scaled *scaled = memory_zeroed(1, sizeof *scaled + form->size);
    *scaled = (Scaled){form, scale, vec3_div(vec3_all(1), scale)};
    memcpy(scaled->shape, shape, form->size);
    return solid_of(scaled);
}

bool form_build(const Form *form, const void *shape, Vec3 scale, Geometry *geometry) {
    if (!((float)scale.x > 0 && (float)scale.y > 0 && (float)scale.z > 0))
        return true;
    *geometry = (Geometry){.kind = GEOMETRY_SOLID, .solid = form_solid(form, shape, scale)};
    if (bounds_is_empty(geometry->solid.bounds))
        geometry_free(geometry);
    return true;
}
