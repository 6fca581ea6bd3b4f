// Queries run in the collider's own frame, where it stands still and only the ball moves. A sweep is a
// conservative advancement: the ball moves on to the plane that separates it from a convex piece, which it
// cannot pass through on the way, until it touches or draws away.
#include "physics/collider.h"

#include "physics/frame.h"

enum { MOST_ADVANCES = 48 };

// `room` holds the frame of a collider that moves.
static inline const Affine *frame_at(const Collider *collider, double share, Affine *room) {
    if (!collider->frame.moves || share <= 0)
        return &collider->frame.before;
    *room = passage_at(&collider->frame, share);
    return room;
}

// The part of an edge's length at which it comes nearest.
static double along_edge(Vec3 from, Vec3 to, Vec3 point) {
    const Vec3 edge = vec3_sub(to, from);
    return scalar_clamp(vec3_dot(vec3_sub(point, from), edge) / vec3_dot(edge, edge), 0, 1);
}

Vec3 triangle_nearest(const Vec3 corners[3], Vec3 point, double weights[3]) {
    const Vec3 u = vec3_sub(corners[1], corners[0]), v = vec3_sub(corners[2], corners[0]);
    const Vec3 offset = vec3_sub(point, corners[0]);
    const double uu = vec3_dot(u, u), uv = vec3_dot(u, v), vv = vec3_dot(v, v);
    const double pu = vec3_dot(offset, u), pv = vec3_dot(offset, v), area = uu * vv - uv * uv;
    const bool flat = !(area > 1e-14 * uu * vv);
    const double s = vv * pu - uv * pv, t = uu * pv - uv * pu, sides[3] = {area - s - t, s, t};
    if (!flat && sides[0] >= 0 && s >= 0 && t >= 0) {
        for (int k = 0; k < 3; k++)
            weights[k] = sides[k] / area;
        return vec3_add_scaled(vec3_add_scaled(corners[0], u, weights[1]), v, weights[2]);
    }
    Vec3 nearest = corners[0];
    double least = INFINITY;
    weights[0] = 1, weights[1] = weights[2] = 0;
    for (int k = 0; k < 3; k++) {
        if (!flat && sides[k] >= 0)
            continue;
        const int from = (k + 1) % 3, to = (k + 2) % 3;
        const double share = along_edge(corners[from], corners[to], point);
        const Vec3 candidate = vec3_lerp(corners[from], corners[to], share), gap = vec3_sub(point, candidate);
        if (vec3_dot(gap, gap) < least) {
            least = vec3_dot(gap, gap);
            nearest = candidate;
            weights[k] = 0, weights[from] = 1 - share, weights[to] = share;
        }
    }
    return nearest;
}

static inline void nearest_on_box(Vec3 half, Vec3 point, Touch *touch) {
    touch->point = vec3_min(vec3_max(point, vec3_scale(half, -1)), half);
    const Vec3 gap = vec3_sub(point, touch->point);
    touch->distance = vec3_length(gap);
    if (touch->distance > 0) {
        touch->normal = vec3_scale(gap, 1 / touch->distance);
        return;
    }
    const Vec3 depth = vec3_sub(vec3_abs(point), half);
    touch->distance = vec3_largest(depth);
    touch->normal = touch->distance == depth.y   ? (Vec3){0, copysign(1, point.y), 0}
                    : touch->distance == depth.x ? (Vec3){copysign(1, point.x), 0, 0}
                                                 : (Vec3){0, 0, copysign(1, point.z)};
    touch->point = vec3_add_scaled(point, touch->normal, -touch->distance);
}

static inline void nearest_on_convex(const Collider *collider, Vec3 point, Touch *touch) {
    if (collider->kind == COLLIDER_PLANE) {
        touch->point = (Vec3){point.x, 0, point.z};
        touch->normal = (Vec3){0, 1, 0};
        touch->distance = point.y;
    } else if (collider->kind == COLLIDER_SPHERE) {
        const double length = vec3_length(point);
        touch->normal = length > 0 ? vec3_scale(point, 1 / length) : (Vec3){0, 1, 0};
        touch->point = vec3_scale(touch->normal, collider->half_size.x);
        touch->distance = length - collider->half_size.x;
    } else {
        nearest_on_box(collider->half_size, point, touch);
    }
}

static Vec3 face_normal(const Vec3 corners[3]) {
    return vec3_normalize(vec3_cross(vec3_sub(corners[1], corners[0]), vec3_sub(corners[2], corners[0])));
}

// Of the faces that meet at the nearest edge or corner, the one that looks most squarely at the point, or
// away from it, tells whether it is inside.
static bool nearest_on_shell(const Shell *shell, Vec3 point, double share, double reach, Touch *touch) {
    const double tie = 1e-7 * vec3_largest(bounds_size(shell->bounds));
    double least = reach, facing = 0;
    Vec3 face = {0, 1, 0};
    bool found = false;
    BoxSearch search;
    box_search_start(&search, &shell->tree, bounds_around(point, vec3_all(reach)));
    box_search_focus(&search, point, reach);
    for (uint32_t triangle; box_search_next(&search, &triangle);) {
        Vec3 corners[3];
        double weights[3];
        shell_triangle(shell, triangle, share, corners);
        const Vec3 nearest = triangle_nearest(corners, point, weights), gap = vec3_sub(point, nearest);
        const double distance = vec3_length(gap);
        if (distance > (found ? least + tie : reach))
            continue;
        const Vec3 normal = face_normal(corners);
        const double side = distance > 0 ? vec3_dot(normal, gap) / distance : vec3_dot(normal, normal);
        if (found && distance > least - tie && fabs(side) <= fabs(facing))
            continue;
        *touch = (Touch){.point = nearest, .distance = distance, .triangle = triangle};
        found = true, facing = side, face = vec3_dot(normal, normal) > 0 ? normal : face;
        least = scalar_min(least, distance);
        box_search_focus(&search, point, least + tie);
    }
    if (!found)
        return false;
    const double sign = shell->closed && facing < 0 ? -1 : 1;
    touch->normal = touch->distance > 1e-3 * tie
                        ? vec3_scale(vec3_sub(point, touch->point), sign / touch->distance)
                        : vec3_scale(face, facing < 0 && !shell->closed ? -1 : 1);
    touch->distance *= sign;
    return true;
}

// Takes a touch from the collider's frame to the world, and adds the surface's velocity.
static inline void finish(const Collider *collider, double share, Touch *touch) {
    Affine room;
    const Affine *frame = frame_at(collider, share, &room);
    const Passage *passage = &collider->frame;
    Vec3 before = touch->point, after = touch->point;
    touch->velocity = vec3_all(0);
    const bool deforms = collider->kind == COLLIDER_MESH && collider->shell->earlier;
    if (deforms) {
        Vec3 now[3], early[3], late[3];
        double weights[3];
        shell_triangle(collider->shell, touch->triangle, share, now);
        shell_triangle(collider->shell, touch->triangle, 0, early);
        shell_triangle(collider->shell, touch->triangle, 1, late);
        triangle_nearest(now, touch->point, weights);
        before = after = vec3_all(0);
        for (int k = 0; k < 3; k++) {
            before = vec3_add_scaled(before, early[k], weights[k]);
            after = vec3_add_scaled(after, late[k], weights[k]);
        }
    }
    if (passage->movable && !deforms)
        touch->velocity = movable_velocity(passage->movable, affine_point(&passage->after, after));
    else if (passage->moves || deforms)
        touch->velocity =
            vec3_scale(vec3_sub(affine_point(&passage->after, after), affine_point(&passage->before, before)),
                       1 / collider->step);
    touch->point = affine_point(frame, touch->point);
    touch->normal = affine_vector(frame, touch->normal);
    touch->share = share;
}

bool collider_nearest(const Collider *collider, Vec3 point, double share, double reach, Touch *touch) {
    if (bounds_is_empty(collider->bounds))
        return false;
    Affine room;
    const Vec3 local = frame_local_point(frame_at(collider, share, &room), point);
    if (collider->kind != COLLIDER_MESH) {
        touch->triangle = 0;
        nearest_on_convex(collider, local, touch);
        if (touch->distance > reach)
            return false;
    } else if (!nearest_on_shell(collider->shell, local, share, reach, touch)) {
        return false;
    }
    finish(collider, share, touch);
    return true;
}

// A sweep in the collider's frame. Here a touch's `share` is of the sweep's own length.
typedef struct Path {
    Vec3 from, move;
    double radius, slack; // a gap below the slack is a touch
    double start, end;
} Path;

static inline bool sweep_convex(const Collider *collider, const Path *path, Touch *touch) {
    touch->share = 0;
    touch->triangle = 0;
    for (int advance = 0; advance < MOST_ADVANCES; advance++) {
        nearest_on_convex(collider, vec3_add_scaled(path->from, path->move, touch->share), touch);
        const double gap = touch->distance - path->radius, closing = -vec3_dot(touch->normal, path->move);
        if (gap >= closing * (1 - touch->share))
            return false;
        if (gap <= path->slack)
            break;
        touch->share += (gap - path->slack / 2) / closing;
    }
    return true;
}

static bool sweep_triangle(const Shell *shell, uint32_t triangle, const Path *path, double limit,
                           Touch *touch) {
    Vec3 first[3], moves[3], corners[3];
    shell_triangle(shell, triangle, path->start, first);
    shell_triangle(shell, triangle, path->end, moves);
    for (int k = 0; k < 3; k++)
        moves[k] = vec3_sub(moves[k], first[k]);
    *touch = (Touch){.triangle = triangle};
    for (int advance = 0; advance < MOST_ADVANCES; advance++) {
        const Vec3 center = vec3_add_scaled(path->from, path->move, touch->share);
        for (int k = 0; k < 3; k++)
            corners[k] = vec3_add_scaled(first[k], moves[k], touch->share);
        double weights[3], closing = -INFINITY;
        touch->point = triangle_nearest(corners, center, weights);
        touch->distance = vec3_distance(center, touch->point);
        if (touch->distance > 1e-3 * path->slack) {
            touch->normal = vec3_scale(vec3_sub(center, touch->point), 1 / touch->distance);
        } else { // right on it, and so on its front
            touch->normal = face_normal(corners);
            if (vec3_dot(touch->normal, touch->normal) == 0)
                return false;
        }
        for (int k = 0; k < 3; k++)
            closing = scalar_max(closing, vec3_dot(touch->normal, vec3_sub(moves[k], path->move)));
        const double gap = touch->distance - path->radius;
        if (gap >= closing * (1 - touch->share))
            return false;
        if (gap <= path->slack)
            break;
        touch->share += (gap - path->slack / 2) / closing;
        if (touch->share > limit)
            return false;
    }
    return true;
}

static bool sweep_shell(const Shell *shell, const Path *path, Touch *touch) {
    bool found = false;
    BoxSearch search;
    const Bounds ends = bounds_include((Bounds){path->from, path->from}, vec3_add(path->from, path->move));
    box_search_start(&search, &shell->tree, box_widen(ends, path->radius + path->slack));
    for (uint32_t triangle; box_search_next(&search, &triangle);) {
        Touch candidate;
        if (!sweep_triangle(shell, triangle, path, found ? touch->share : 1, &candidate) ||
            (found && candidate.share == touch->share && candidate.distance >= touch->distance))
            continue;
        *touch = candidate;
        found = true;
    }
    if (!found || !shell->closed)
        return found;

    // A ball that meets a face from behind may have strayed inside, and is then shown the way out.
    const double share = touch->share, moment = scalar_lerp(path->start, path->end, share);
    Vec3 corners[3];
    Touch way_out;
    shell_triangle(shell, touch->triangle, moment, corners);
    if (vec3_dot(face_normal(corners), touch->normal) < 0 &&
        nearest_on_shell(shell, vec3_add_scaled(path->from, path->move, share), moment,
                         touch->distance + path->slack, &way_out) &&
        way_out.distance < 0) {
        *touch = way_out;
        touch->share = share;
    }
    return true;
}

bool collider_sweep(const Collider *collider, const Sweep *sweep, Touch *touch) {
    if (bounds_is_empty(collider->bounds))
        return false;
    Affine room;
    const Vec3 from = frame_local_point(frame_at(collider, sweep->start, &room), sweep->from);
    const Vec3 move = vec3_sub(frame_local_point(frame_at(collider, sweep->end, &room), sweep->to), from);
    const double slack = 1e-6 * (sweep->radius + vec3_largest(vec3_abs(move))) + 1e-12;
    const Path path = {from, move, sweep->radius, slack, sweep->start, sweep->end};
    if (!(collider->kind == COLLIDER_MESH ? sweep_shell(collider->shell, &path, touch)
                                          : sweep_convex(collider, &path, touch)))
        return false;
    finish(collider, scalar_lerp(sweep->start, sweep->end, touch->share), touch);
    return true;
}
