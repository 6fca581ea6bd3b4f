// The lights that glowing objects become. They are kept in their instance's space, and so move with it.
#include "accel/curves.h"
#include "shade/light_lanes.h"

LANES_INLINE Poses emitter_poses(const LightQuery *query) {
    Records instances =
        VRECORDS(query->world->instances.items, (Ints)vread(&query->lights, offsetof(Light, b)).w);
    return poses_at(query->world, &instances, query->time);
}

LANES_INLINE Floats3 emitter_radiance(const LightQuery *query) {
    return v3_select(light_has_flag(query, LIGHT_VARIES), v3_all(vsplat(1)),
                     vread(&query->lights, offsetof(Light, strength)).xyz);
}

// The lanes whose sites are to be filled in.
LANES_INLINE unsigned site_bits(const LightQuery *query) {
    return query->sites ? vbits(query->active & light_has_flag(query, LIGHT_VARIES)) : 0;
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

// A triangle as the query's point sees it. One that looks large is sampled by solid angle, which costs more
// than by area but has no spikes close to it.
typedef struct TriangleView {
    Mask large;
    Floats3 a, b, c; // unit directions to the corners
    Floats volume, solid_angle;
} TriangleView;

LANES_INLINE void view_triangle(const LightQuery *query, const WorldTriangle *triangle, TriangleView *view) {
    const Floats3 a = v3_sub(triangle->corner, query->point);
    const Floats3 middle = v3_add_scaled(a, v3_add(triangle->edge1, triangle->edge2), vsplat(1.0F / 3));
    view->large = query->active & (triangle->area > 0.15F * v3_dot(middle, middle));
    view->solid_angle = vsplat(0);
    if (!vany(view->large))
        return;
    view->a = v3_normalize(a);
    view->b = v3_normalize(v3_add(a, triangle->edge1));
    view->c = v3_normalize(v3_add(a, triangle->edge2));
    view->volume = vabs(v3_dot(view->a, v3_cross(view->b, view->c)));
    view->solid_angle =
        2 * vatan2(view->volume, 1 + v3_dot(view->a, view->b) + v3_dot(view->c, v3_add(view->a, view->b)));
    view->large &= view->volume > 0.01F; // or else rounding would rule
}

// Cuts off a share u of the solid angle, then goes from b towards the cut's corner (Arvo, "Stratified
// Sampling of Spherical Triangles", 1995). That corner is a, mirrored in a halfway vector, as in Peters's
// form of 2021.
static Floats3 direction_in_triangle(const TriangleView *view, Floats u, Floats v) {
    Floats sine, cosine;
    vsincos_turns(vkeep(view->large, u * view->solid_angle) / (4 * PI_F), &sine, &cosine);
    const Floats3 halfway = v3_add_scaled(
        v3_scale(view->a, view->volume * cosine - sine * v3_dot(view->c, v3_add(view->a, view->b))), view->c,
        (1 + v3_dot(view->a, view->b)) * sine);
    const Floats3 cut =
        v3_sub(v3_scale(halfway, 2 * v3_dot(view->a, halfway) / v3_dot(halfway, halfway)), view->a);
    const Floats apart = v3_dot(view->b, cut), drop = v * (1 - apart);
    return v3_normalize(v3_add_scaled(v3_scale(view->b, 1 - drop),
                                      v3_normalize(v3_add_scaled(cut, view->b, -apart)),
                                      vsqrt_safe(drop * (2 - drop))));
}

static void note_triangle_sites(const LightQuery *query, Floats second, Floats third) {
    FOR_BITS (lane, site_bits(query)) {
        const Light *light = query->lights.at[lane];
        const Vec3 a = vec3_from_float(light->a), ab = vec3_sub(vec3_from_float(light->b), a),
                   ac = vec3_sub(vec3_from_float(light->c), a);
        query->sites[lane] =
            (Site){light->instance,
                   light->primitive,
                   second[lane],
                   third[lane],
                   vec3_to_float(vec3_add_scaled(vec3_add_scaled(a, ab, second[lane]), ac, third[lane])),
                   vec3_to_float(vec3_normalize(vec3_cross(ab, ac)))};
    }
}

static void sample_triangle(const LightQuery *query, Floats u, Floats v, LightSample *result) {
    const Poses poses = emitter_poses(query);
    const WorldTriangle triangle = world_triangle(query, &poses);
    // Heitz, "A Low-Distortion Map Between Triangle and Square", 2019.
    const Mask upper = v > u;
    Floats second = vselect(upper, 0.5F * u, u - 0.5F * v), third = vselect(upper, v - 0.5F * u, 0.5F * v);
    TriangleView view;
    view_triangle(query, &triangle, &view);
    if (vany(view.large)) {
        const Floats3 direction = direction_in_triangle(&view, u, v),
                      back = v3_sub(query->point, triangle.corner);
        const Floats3 across = v3_cross(direction, triangle.edge2);
        const Floats scale = 1 / v3_dot(triangle.edge1, across);
        second = vselect(view.large, vclamp(v3_dot(back, across) * scale, 0, 1), second);
        third = vselect(
            view.large,
            vmin(vclamp(v3_dot(direction, v3_cross(back, triangle.edge1)) * scale, 0, 1), 1 - second), third);
    }
    const Floats3 point =
        v3_add_scaled(v3_add_scaled(triangle.corner, triangle.edge1, second), triangle.edge2, third);
    note_triangle_sites(query, second, third);

    const Floats3 offset = v3_sub(point, query->point);
    const Floats square = v3_dot(offset, offset);
    result->direction = v3_scale(offset, 1 / vsqrt(square));
    const Floats cosine = v3_dot(result->direction, triangle.normal);
    Floats solid_angle = triangle.area * vabs(cosine) / square;
    if (vany(view.large))
        solid_angle = vselect(view.large, view.solid_angle, solid_angle);
    const Mask shines = ~light_has_flag(query, LIGHT_ONE_SIDED) | (vflip(cosine, poses.determinant) < 0);
    result->weight = v3_keep(shines & (solid_angle > 0), v3_scale(emitter_radiance(query), solid_angle));
    result->pdf = 1 / solid_angle;
    result->end = just_short(query, &poses, point, triangle.normal,
                             v3_largest(v3_add(v3_abs(triangle.edge1), v3_abs(triangle.edge2))));
    result->distant = vsplat_int(0);
}

static void triangle_pdf(const LightQuery *query, const LightHit *hit, Floats *pdf) {
    const Poses poses = emitter_poses(query);
    const WorldTriangle triangle = world_triangle(query, &poses);
    TriangleView view;
    view_triangle(query, &triangle, &view);
    *pdf = hit->distance * hit->distance / (triangle.area * vabs(v3_dot(hit->direction, hit->normal)));
    if (vany(view.large))
        *pdf = vselect(view.large, 1 / view.solid_angle, *pdf);
}

const LightType LANES_NAME(light_triangle) = {.sample = sample_triangle, .hit_pdf = triangle_pdf};

// A sphere about `a` of radius `size`, seen from the query's point in the instance's space. Directions are
// chosen there, so that an uneven scale makes an ellipsoid with no further work.
typedef struct BallView {
    Floats3 point; // in radii from the centre
    Floats square; // of that distance
    Mask outside;
    Floats depth; // 1 - cos of the cone that holds it; 2 from inside
} BallView;

LANES_INLINE BallView ball_view(const LightQuery *query, const Poses *poses, Floats4 ball) {
    Floats3 point = v3_scale(v3_sub(poses_to_local(poses, query->point), ball.xyz), 1 / ball.w);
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
    Floats4 ball = vread(&query->lights, offsetof(Light, a));
    Floats radius = ball.w, sine_squared;
    BallView view = ball_view(query, &poses, ball);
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
    result->weight = v3_keep(view.outside | ~light_has_flag(query, LIGHT_ONE_SIDED),
                             v3_scale(emitter_radiance(query), 1 / result->pdf));
    const Floats3 point = v3_add_scaled(ball.xyz, on_sphere, radius);
    FOR_BITS (lane, site_bits(query)) {
        const Light *light = query->lights.at[lane];
        query->sites[lane] = (Site){light->instance, light->primitive, .point = v3_lane(point, lane),
                                    .normal = v3_lane(on_sphere, lane)};
    }
    result->end = just_short(query, &poses, poses_to_world(&poses, point), normal,
                             radius * v3_length(v3_transform_transposed(&poses.world_from_local, normal)));
    result->distant = vsplat_int(0);
}

static void ball_pdf(const LightQuery *query, const LightHit *hit, Floats *pdf) {
    Poses poses = emitter_poses(query);
    BallView view = ball_view(query, &poses, vread(&query->lights, offsetof(Light, a)));
    *pdf = ball_density(&view, &poses, 1 / v3_length(v3_transform(&poses.local_from_world, hit->direction)));
}

const LightType LANES_NAME(light_ball) = {.sample = sample_ball, .hit_pdf = ball_pdf};

// A solid or a segment inside the box about `a` with half sizes `b`, whose z runs along `c`. A direction is
// chosen through the faces of the box that the point sees, and the solid is then asked what lies that way, so
// its exact surface does the lighting. Choosing a face by the volume of its pyramid from the point makes the
// density distance^3 / (3 * total volume).
typedef struct BoxView {
    Matrices box_from_local; // a rotation
    Floats3 point, half;     // from the centre
    Floats3 pyramids;        // three times their volumes
    Mask outside;
} BoxView;

LANES_INLINE BoxView box_view(const LightQuery *query, const Poses *poses) {
    const Matrices basis = v3_basis(vread(&query->lights, offsetof(Light, c)).xyz);
    Floats3 point = v3_transform(
        &basis, v3_sub(poses_to_local(poses, query->point), vread(&query->lights, offsetof(Light, a)).xyz));
    Floats3 half = vread(&query->lights, offsetof(Light, b)).xyz, height = v3_sub(v3_abs(point), half);
    Floats3 pyramids = {vkeep(height.x > 0, 4 * height.x * half.y * half.z),
                        vkeep(height.y > 0, 4 * height.y * half.z * half.x),
                        vkeep(height.z > 0, 4 * height.z * half.x * half.y)};
    return (BoxView){basis, point, half, pyramids, v3_sum(pyramids) > 0};
}

// From inside the box, all directions are equally likely.
LANES_INLINE Floats box_density(const BoxView *view, const Poses *poses, Floats distance) {
    return vselect(view->outside,
                   distance * distance * distance / (v3_sum(view->pyramids) * vabs(poses->determinant)),
                   vsplat(0.25F / PI_F));
}

LANES_INLINE Floats3 point_on_box(const BoxView *view, Floats u, Floats v) {
    const Floats3 sizes = view->pyramids, p = view->point;
    const Floats place = u * v3_sum(sizes), one = vsplat(1);
    const Mask on_x = place < sizes.x, on_y = ~on_x & ((place < sizes.x + sizes.y) | (sizes.z == 0));
    Floats s = vselect(on_x, place / sizes.x,
                       vselect(on_y, (place - sizes.x) / sizes.y, (place - sizes.x - sizes.y) / sizes.z));
    s = 2 * vclamp(s, 0, 1) - 1;
    const Floats t = 2 * v - 1;
    return v3_mul(view->half, v3_select(on_x, (Floats3){vflip(one, p.x), s, t},
                                        v3_select(on_y, (Floats3){s, vflip(one, p.y), t},
                                                  (Floats3){s, t, vflip(one, p.z)})));
}

// Where a ray in the instance's space first meets a lane's solid or segment, or infinity.
static double meet(const LightQuery *query, unsigned lane, Floats3 origins, Floats3 directions, Site *site) {
    const Light *light = query->lights.at[lane];
    const Part *part = query->world->instances.items[light->instance].part;
    const Vec3 origin = vec3_from_float(v3_lane(origins, lane)),
               direction = vec3_from_float(v3_lane(directions, lane));
    if (part->kind == PART_CUSTOM) {
        CustomHit hit = {0};
        const double t = part->intersect(part->custom, origin, direction, INFINITY, &hit);
        *site = (Site){light->instance, hit.primitive, hit.uv.x, hit.uv.y, hit.point, hit.normal, hit.color};
        return t;
    }
    const Segment segment =
        curves_segment(part, (size_t)light->primitive, phase_of(query->time[lane], part->step_count));
    double along = 0;
    const double t =
        curves_cross(&segment, part, (size_t)light->primitive, query->time[lane], origin, direction, &along);
    if (t < INFINITY) {
        const Vec3 point = vec3_add_scaled(origin, direction, t),
                   center = vec3_lerp(segment.ends[0], segment.ends[1], along);
        *site = (Site){light->instance,      light->primitive,
                       (float)along,         0,
                       vec3_to_float(point), vec3_to_float(vec3_normalize(vec3_sub(point, center)))};
    }
    return t;
}

static void sample_solid(const LightQuery *query, Floats u, Floats v, LightSample *result) {
    const Poses poses = emitter_poses(query);
    const BoxView view = box_view(query, &poses);
    const Floats3 offset = v3_transform(
        &poses.world_from_local,
        v3_transform_transposed(&view.box_from_local, v3_sub(point_on_box(&view, u, v), view.point)));
    Floats sine_squared, distance = v3_length(offset);
    result->direction =
        v3_select(view.outside, v3_scale(offset, 1 / distance),
                  light_cone_direction(v3_splat((Float3){0, 0, 1}), vsplat(2), u, v, &sine_squared));
    result->pdf = box_density(&view, &poses, distance);

    const Floats3 origin = poses_to_local(&poses, query->point),
                  direction = v3_transform(&poses.local_from_world, result->direction);
    Floats3 point = {0}, normal = {0};
    Mask found = {0};
    FOR_BITS (lane, vbits(query->active & v3_is_finite(origin) & v3_is_finite(direction))) {
        Site site;
        if (meet(query, lane, origin, direction, &site) == INFINITY)
            continue;
        found[lane] = -1;
        if (query->sites)
            query->sites[lane] = site;
        v3_set_lane(&point, lane, site.point);
        v3_set_lane(&normal, lane, site.normal);
    }
    normal = v3_normalize_any(v3_transform_transposed(&poses.local_from_world, normal));
    found &= ~light_has_flag(query, LIGHT_ONE_SIDED) | (v3_dot(normal, result->direction) < 0);
    result->weight = v3_keep(found & (result->pdf > 0), v3_scale(emitter_radiance(query), 1 / result->pdf));
    result->end =
        just_short(query, &poses, poses_to_world(&poses, point), normal,
                   v3_length(v3_transform(&poses.world_from_local,
                                          v3_transform_transposed(&view.box_from_local, view.half))));
    result->distant = vsplat_int(0);
}

static void solid_pdf(const LightQuery *query, const LightHit *hit, Floats *pdf) {
    const Poses poses = emitter_poses(query);
    const BoxView view = box_view(query, &poses);
    const Floats3 d = v3_transform(&view.box_from_local,
                                   v3_transform(&poses.local_from_world, hit->direction)),
                  height = v3_sub(v3_abs(view.point), view.half);
    Floats3 entries = {vkeep(height.x > 0, height.x / vabs(d.x)), vkeep(height.y > 0, height.y / vabs(d.y)),
                       vkeep(height.z > 0, height.z / vabs(d.z))};
    *pdf = box_density(&view, &poses, v3_largest(entries));
}

const LightType LANES_NAME(light_solid) = {.sample = sample_solid, .hit_pdf = solid_pdf};
const LightType LANES_NAME(light_segment) = {.sample = sample_solid, .hit_pdf = solid_pdf};
