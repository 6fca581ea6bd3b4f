// The lights that glowing objects become. They are kept in their instance's space, and so move with it.
#include "shade/light_lanes.h"

LANES_INLINE Poses emitter_poses(const LightQuery *query) {
    Records instances =
        VRECORDS(query->world->instances.items, (Ints)vread(&query->lights, offsetof(Light, b)).w);
    return poses_at(query->world, &instances, query->time);
}

// Lifts a point off the emitter by more than the errors of finding it and of the shadow ray's test.
LANES_INLINE Floats3 just_short(const LightQuery *query, const Poses *poses, Floats3 point, Floats3 normal,
                                Floats extent) {
    Floats3 back = v3_sub(query->point, point);
    Floats scale =
        extent + v3_dot(v3_abs(normal), v3_add(v3_add(v3_abs(point), v3_abs(poses->origin)), v3_abs(back)));
    return v3_add_scaled(point, normal, vflip(scale * 0x1p-19F, v3_dot(normal, back)));
}

typedef struct WorldTriangle {
    Floats3 corner, edge1, edge2, normal;
    Floats area;
} WorldTriangle;

LANES_INLINE WorldTriangle world_triangle(const LightQuery *query, const Poses *poses) {
    Floats3 a = vread(&query->lights, offsetof(Light, a)).xyz;
    Floats3 edge1 =
        v3_transform(&poses->world_from_local, v3_sub(vread(&query->lights, offsetof(Light, b)).xyz, a));
    Floats3 edge2 =
        v3_transform(&poses->world_from_local, v3_sub(vread(&query->lights, offsetof(Light, c)).xyz, a));
    Floats3 cross = v3_cross(edge1, edge2), normal = v3_normalize_any(cross);
    return (WorldTriangle){poses_to_world(poses, a), edge1, edge2, normal, 0.5F * v3_dot(cross, normal)};
}

static void sample_triangle(const LightQuery *query, Floats u, Floats v, LightSample *result) {
    Poses poses = emitter_poses(query);
    WorldTriangle triangle = world_triangle(query, &poses);
    // Heitz, "A Low-Distortion Map Between Triangle and Square", 2019.
    Mask upper = v > u;
    Floats3 point = v3_add_scaled(triangle.corner, triangle.edge1, vselect(upper, 0.5F * u, u - 0.5F * v));
    point = v3_add_scaled(point, triangle.edge2, vselect(upper, v - 0.5F * u, 0.5F * v));

    Floats3 offset = v3_sub(point, query->point);
    Floats square = v3_dot(offset, offset);
    result->direction = v3_scale(offset, 1 / vsqrt(square));
    Floats solid_angle = triangle.area * vabs(v3_dot(result->direction, triangle.normal)) / square;
    result->weight =
        v3_keep(solid_angle > 0, v3_scale(vread(&query->lights, offsetof(Light, strength)).xyz, solid_angle));
    result->pdf = 1 / solid_angle;
    result->end = just_short(query, &poses, point, triangle.normal,
                             v3_largest(v3_add(v3_abs(triangle.edge1), v3_abs(triangle.edge2))));
    result->distant = vsplat_int(0);
}

static void triangle_pdf(const LightQuery *query, const LightHit *hit, Floats *pdf) {
    Poses poses = emitter_poses(query);
    *pdf = hit->distance * hit->distance /
           (world_triangle(query, &poses).area * vabs(v3_dot(hit->direction, hit->normal)));
}

const LightType LANES_NAME(light_triangle) = {.sample = sample_triangle, .hit_pdf = triangle_pdf};

// A sphere of radius `size`, seen from the query's point in the instance's space. Directions are chosen
// there, so that an uneven scale makes an ellipsoid with no further work.
typedef struct BallView {
    Floats3 point; // in radii from the centre
    Floats square; // of that distance
    Mask outside;
    Floats depth; // 1 - cos of the cone that holds it; 2 from inside
} BallView;

LANES_INLINE BallView ball_view(const LightQuery *query, const Poses *poses, Floats radius) {
    Floats3 point = v3_scale(poses_to_local(poses, query->point), 1 / radius);
    Floats square = v3_dot(point, point), sine_squared = 1 / square;
    Mask outside = square > 1;
    return (BallView){point, square, outside,
                      vselect(outside, sine_squared / (1 + vsqrt_safe(1 - sine_squared)), vsplat(2))};
}

// `stretch` is the world length of the local unit direction.
LANES_INLINE Floats ball_density(const BallView *view, const Poses *poses, Floats stretch) {
    return stretch * stretch * stretch / vabs(poses->determinant) / (2 * PI_F * view->depth);
}

static void sample_ball(const LightQuery *query, Floats u, Floats v, LightSample *result) {
    Poses poses = emitter_poses(query);
    Floats radius = vread(&query->lights, offsetof(Light, a)).w, sine_squared;
    BallView view = ball_view(query, &poses, radius);
    Floats3 axis =
        v3_select(view.square > 1e-12F, v3_normalize(v3_negate(view.point)), v3_splat((Float3){0, 0, 1}));
    Floats3 local = light_cone_direction(axis, view.depth, u, v, &sine_squared);
    Floats half_chord = vsqrt_safe(1 - view.square * sine_squared);
    Floats travel = -v3_dot(view.point, local) + vselect(view.outside, -half_chord, half_chord);
    Floats3 on_sphere = v3_normalize(v3_add_scaled(view.point, local, travel));

    Floats3 direction = v3_transform(&poses.world_from_local, local);
    Floats stretch = v3_length(direction);
    Floats3 normal = v3_normalize_any(v3_transform_transposed(&poses.local_from_world, on_sphere));
    result->direction = v3_scale(direction, 1 / stretch);
    result->pdf = ball_density(&view, &poses, stretch);
    result->weight = v3_scale(vread(&query->lights, offsetof(Light, strength)).xyz, 1 / result->pdf);
    result->end = just_short(query, &poses, poses_to_world(&poses, v3_scale(on_sphere, radius)), normal,
                             radius * v3_length(v3_transform_transposed(&poses.world_from_local, normal)));
    result->distant = vsplat_int(0);
}

static void ball_pdf(const LightQuery *query, const LightHit *hit, Floats *pdf) {
    Poses poses = emitter_poses(query);
    BallView view = ball_view(query, &poses, vread(&query->lights, offsetof(Light, a)).w);
    *pdf = ball_density(&view, &poses, 1 / v3_length(v3_transform(&poses.local_from_world, hit->direction)));
}

const LightType LANES_NAME(light_ball) = {.sample = sample_ball, .hit_pdf = ball_pdf};
