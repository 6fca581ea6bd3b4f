#include "accel/curves.h"

Segment curves_segment(const Part *part, size_t primitive, Phase phase) {
    const size_t first = part->corners[primitive];
    return (Segment){{vec3_from_float(part_position_at(part, first, phase)),
                      vec3_from_float(part_position_at(part, first + 1, phase))},
                     {part_radius_at(part, first, phase), part_radius_at(part, first + 1, phase)}};
}

// The cone that touches both balls. There is none if one ball holds the other.
typedef struct Cone {
    Vec3 axis;
    double length;
    double sine, cosine_squared; // of the angle by which it narrows
} Cone;

static Cone cone_of(const Segment *segment) {
    const Vec3 span = vec3_sub(segment->ends[1], segment->ends[0]);
    const double length = vec3_length(span), narrowing = segment->radii[0] - segment->radii[1];
    if (!(length > fabs(narrowing)))
        return (Cone){.length = length};
    const double inverse = 1 / length, sine = narrowing * inverse;
    return (Cone){vec3_scale(span, inverse), length, sine, 1 - sine * sine};
}

// Where a line enters and leaves a segment, which is convex.
typedef struct Passage {
    double t[2], along[2];
} Passage;

static void include(Passage *passage, double t, double along) {
    if (t < passage->t[0])
        passage->t[0] = t, passage->along[0] = along;
    if (t > passage->t[1])
        passage->t[1] = t, passage->along[1] = along;
}

static void pass_ball(Passage *passage, Vec3 from_center, Vec3 direction, double radius, double along) {
    const double a = vec3_dot(direction, direction), b = vec3_dot(from_center, direction);
    const double square = b * b - a * (vec3_dot(from_center, from_center) - radius * radius);
    if (!(square > 0))
        return;
    include(passage, (-b - sqrt(square)) / a, along);
    include(passage, (-b + sqrt(square)) / a, along);
}

// At a distance z along the axis and d from it, the cone has d cos + z sin = radius.
// Returns whether the line both enters and leaves through it.
static bool pass_cone(Passage *passage, const Cone *cone, Vec3 from_start, Vec3 direction, double radius) {
    const double z = vec3_dot(from_start, cone->axis), rate = vec3_dot(direction, cone->axis);
    const Vec3 out = vec3_add_scaled(from_start, cone->axis, -z),
               across = vec3_add_scaled(direction, cone->axis, -rate);
    const double room = radius - z * cone->sine, closing = rate * cone->sine;
    const double a = cone->cosine_squared * vec3_dot(across, across) - closing * closing,
                 b = cone->cosine_squared * vec3_dot(out, across) + room * closing,
                 c = cone->cosine_squared * vec3_dot(out, out) - room * room, square = b * b - a * c;
    if (!(square > 0))
        return false;
    const double q = -(b + copysign(sqrt(square), b)), roots[] = {q / a, c / q};
    const double scale = 1 / (cone->cosine_squared * cone->length);
    int count = 0;
    for (int i = 0; i < 2; i++) {
        const double along = (z + roots[i] * rate - radius * cone->sine) * scale;
        if (along >= 0 && along <= 1) {
            include(passage, roots[i], along);
            count++;
        }
    }
    return count == 2;
}

static bool holds(const Segment *segment, Vec3 point) {
    const Cone cone = cone_of(segment);
    double along = segment->radii[1] > segment->radii[0];
    if (cone.cosine_squared > 0) {
        const Vec3 from_start = vec3_sub(point, segment->ends[0]);
        const double z = vec3_dot(from_start, cone.axis),
                     away = vec3_length(vec3_add_scaled(from_start, cone.axis, -z));
        along = scalar_clamp((z - away * cone.sine / sqrt(cone.cosine_squared)) / cone.length, 0, 1);
    }
    // The ball at a joint belongs to both of its segments.
    return vec3_distance(point, vec3_lerp(segment->ends[0], segment->ends[1], along)) <
           (1 - 1e-7) * scalar_lerp(segment->radii[0], segment->radii[1], along);
}

static bool is_buried(const Part *part, size_t primitive, float time, Vec3 point, int side) {
    const size_t other = side ? primitive + 1 : primitive - 1;
    if (!curves_joined(part, primitive + (size_t)side) || !part_has(part, other, time))
        return false;
    const Segment neighbour = curves_segment(part, other, phase_of(time, part->step_count));
    return holds(&neighbour, point);
}

double curves_cross(const Segment *segment, const Part *part, size_t primitive, float time, Vec3 origin,
                    Vec3 direction, double *along) {
    const double joint_reach = 8; // in radii; a neighbour covers no more unless the strand doubles back
    const Cone cone = cone_of(segment);
    // Starting beside the segment keeps the squares small.
    const double start =
        vec3_dot(vec3_sub(segment->ends[0], origin), direction) / vec3_dot(direction, direction);
    const Vec3 near = vec3_add_scaled(origin, direction, start);
    Passage passage = {{INFINITY, -INFINITY}};
    if (!(cone.cosine_squared > 0 &&
          pass_cone(&passage, &cone, vec3_sub(near, segment->ends[0]), direction, segment->radii[0])))
        for (int end = 0; end < 2; end++)
            pass_ball(&passage, vec3_sub(near, segment->ends[end]), direction, segment->radii[end], end);

    for (int i = 0; i < 2 && passage.t[0] < passage.t[1]; i++) {
        if (!(start + passage.t[i] > 0))
            continue;
        const Vec3 point = vec3_add_scaled(near, direction, passage.t[i]);
        bool buried = false;
        for (int side = 0; side < 2 && !buried; side++)
            buried = fabs(passage.along[i] - side) * cone.length <= joint_reach * segment->radii[side] &&
                     is_buried(part, primitive, time, point, side);
        if (buried)
            continue;
        *along = passage.along[i];
        return start + passage.t[i];
    }
    return INFINITY;
}
