// The bounds of an intersection or a difference, from a convex polyhedron that holds it.
//
// Each body is fenced in by planes that touch it, and the edges of what all the fences enclose are found. A
// convex cutter is then taken out of those edges alone: any point that it leaves lies in some half space that
// misses it, and that half space's part of the polyhedron has all its corners on the edges. Every step errs
// outward, so the bounds also serve to clip rays.
#include "geom/exact/as_solid.h"
#include "geom/exact/clip.h"
#include "geom/exact/csg_member.h"
#include "geom/poly/quickhull.h"

// These bound the work. What is left out only makes the bounds looser.
enum { MOST_FENCES = 600, MOST_CUTTERS = 32 };

// As shares of the polyhedron's size. Its edges are drawn in by less than the distance at which faces count
// as flush, so that a flush cutter takes them; the result is let out again by more than that.
static const double DRAWN_IN = 2e-7, LET_OUT = 2e-6;
// Planes that enclose nothing within this many times the size of the detail are taken to be endless.
static const double ENDLESS_REACH = 1e3;

// The points p with dot(normal, p) <= offset. The normal has unit length.
typedef struct Fence {
    Vec3 normal;
    double offset;
} Fence;

typedef ARRAY(Fence) Fences;
typedef ARRAY(Vec3) Points;

// The direction and the offset are in the local space.
static void add_fence(Fences *fences, const Affine *local_from_shape, Vec3 direction, double offset) {
    const Vec3 normal = {vec3_dot(local_from_shape->x, direction), vec3_dot(local_from_shape->y, direction),
                         vec3_dot(local_from_shape->z, direction)};
    const double length = vec3_length(normal);
    const Fence fence = {vec3_scale(normal, 1 / length),
                         (offset - vec3_dot(local_from_shape->origin, direction)) / length};
    if (fences->count < MOST_FENCES && isfinite(fence.offset) && length < INFINITY)
        ARRAY_PUSH(*fences, fence);
}

static void fence_box(Fences *fences, const Affine *local_from_shape, Bounds box) {
    for (int axis = 0; axis < 3; axis++) {
        add_fence(fences, local_from_shape, clip_face_normal(2 * axis), -vec3_axis(box.min, axis));
        add_fence(fences, local_from_shape, clip_face_normal(2 * axis + 1), vec3_axis(box.max, axis));
    }
}

// One of each opposite pair of the directions whose components are whole numbers from -2 to 2, but for the
// axes. They are for the box as if it were a cube.
static size_t list_slants(Vec3 size, Vec3 *slants) {
    size_t count = 0;
    for (int code = 63; code < 125; code++) {
        const int x = code / 25 - 2, y = code / 5 % 5 - 2, z = code % 5 - 2;
        if ((x % 2 || y % 2 || z % 2) && !!x + !!y + !!z > 1)
            slants[count++] = (Vec3){x / size.x, y / size.y, z / size.z};
    }
    return count;
}

// A transform whose rows are three directions measures the solid along all of them at once.
static void fence_slants(Fences *fences, const Member *body) {
    const Solid *solid = &body->solid;
    const Vec3 size = bounds_size(solid->bounds);
    if (!solid->type->bounds || !vec3_is_finite(size) || !(size.x > 0 && size.y > 0 && size.z > 0))
        return;
    Vec3 slants[48] = {0};
    const size_t count = list_slants(size, slants);
    for (size_t i = 0; i < count && fences->count < MOST_FENCES; i += 3) {
        const Vec3 rows[] = {slants[i], slants[(i + 1) % count], slants[(i + 2) % count]};
        const Affine along = {{rows[0].x, rows[1].x, rows[2].x},
                              {rows[0].y, rows[1].y, rows[2].y},
                              {rows[0].z, rows[1].z, rows[2].z}};
        const Bounds own = solid->type->bounds(solid->data, &along),
                     box = affine_bounds(&along, solid->bounds);
        for (int k = 0; k < 3 && i + (size_t)k < count; k++) {
            const double low = vec3_axis(own.min, k), high = vec3_axis(own.max, k), gain = 1e-6;
            if (high < vec3_axis(box.max, k) - gain)
                add_fence(fences, &body->local_from_shape, rows[k], high);
            if (low > vec3_axis(box.min, k) + gain)
                add_fence(fences, &body->local_from_shape, vec3_scale(rows[k], -1), -low);
        }
    }
}

static Fences fence_all(Members bodies, Members cutters, Bounds loose) {
    const Affine identity = affine_identity();
    Fences fences = {0};
    fence_box(&fences, &identity, loose);
    for (const Member *cutter = cutters.items; cutter < cutters.items + cutters.count; cutter++)
        if (solid_is_half_space(&cutter->solid))
            add_fence(&fences, &cutter->local_from_shape, (Vec3){0, -1, 0}, 0);
    for (const Member *body = bodies.items; body < bodies.items + bodies.count; body++)
        fence_box(&fences, &body->local_from_shape, body->solid.bounds);
    for (const Member *body = bodies.items; body < bodies.items + bodies.count; body++)
        fence_slants(&fences, body);
    return fences;
}

static inline bool fence_cuts(Fence fence, const Points *face) {
    double highest = -INFINITY;
    for (size_t i = 0; i < face->count; i++)
        highest = scalar_max(highest, vec3_dot(fence.normal, face->items[i]));
    return highest > fence.offset;
}

static void clip_face(const Points *face, Fence fence, Points *kept) {
    kept->count = 0;
    Vec3 last = face->items[face->count - 1];
    double last_height = vec3_dot(fence.normal, last) - fence.offset;
    for (const Vec3 *point = face->items; point < face->items + face->count; point++) {
        const double height = vec3_dot(fence.normal, *point) - fence.offset;
        if ((height > 0) != (last_height > 0))
            ARRAY_PUSH(*kept, vec3_lerp(last, *point, last_height / (last_height - height)));
        if (height <= 0)
            ARRAY_PUSH(*kept, *point);
        last = *point;
        last_height = height;
    }
}

// Each face starts as a square that spans the ball, and is clipped by the other fences. Gives both ends of
// each edge.
static Points find_edges(const Fences *fences, Vec3 center, double radius) {
    const double rounding = 1e-13 * (radius + vec3_length(center));
    Points edges = {0}, face = {0}, spare = {0};
    for (const Fence *own = fences->items; own < fences->items + fences->count; own++) {
        const Vec3 middle = vec3_add_scaled(center, own->normal, own->offset - vec3_dot(own->normal, center));
        const Vec3 u = vec3_scale(vec3_perpendicular(own->normal), radius), v = vec3_cross(own->normal, u);
        face.count = 0;
        for (int corner = 0; corner < 4; corner++)
            ARRAY_PUSH(face, vec3_add_scaled(vec3_add_scaled(middle, u, corner % 3 ? 1 : -1), v,
                                             corner < 2 ? -1 : 1));
        for (const Fence *other = fences->items; face.count && other < fences->items + fences->count;
             other++) {
            const Fence lenient = {other->normal, other->offset + rounding};
            if (!fence_cuts(lenient, &face))
                continue;
            const Points whole = face;
            clip_face(&whole, lenient, &spare);
            face = spare;
            spare = whole;
        }
        for (size_t i = 0; i < 2 * face.count; i++)
            ARRAY_PUSH(edges, face.items[(i + 1) / 2 % face.count]);
    }
    free(face.items);
    free(spare.items);
    return edges;
}

static Bounds bounds_of(const Points *points) {
    Bounds bounds = bounds_empty();
    for (size_t i = 0; i < points->count; i++)
        bounds = bounds_include(bounds, points->items[i]);
    return bounds;
}

static bool holds_point(Bounds bounds, Vec3 point) {
    return vec3_largest(vec3_max(vec3_sub(bounds.min, point), vec3_sub(point, bounds.max))) <= 0;
}

// Moves the ends that are inside the cutter to where the edge leaves it, and drops the edges that are wholly
// inside. Returns whether any changed.
static bool cut_edges(Points *edges, const Member *cutter) {
    bool changed = false;
    size_t kept = 0;
    for (size_t i = 0; i < edges->count; i += 2) {
        const Vec3 from = edges->items[i], to = edges->items[i + 1];
        const Line line = {from, vec3_sub(to, from)}, local = member_line(cutter, &line);
        if (vec3_length(local.direction) == 0) // where many fences meet; longer edges end there too
            continue;
        Crossing span[3];
        const bool meets =
            (holds_point(cutter->bounds, from) || holds_point(cutter->bounds, to)) &&
            cutter->solid.type->cross(cutter->solid.data, &local, -INFINITY, INFINITY, span, 3) == 2 &&
            span[0].entering;
        const bool loses_from = meets && span[0].t < 0 && span[1].t > 0,
                   loses_to = meets && span[0].t < 1 && span[1].t > 1;
        changed |= loses_from || loses_to;
        if (loses_from && loses_to)
            continue;
        edges->items[kept++] = loses_from ? line_at(&line, span[1].t) : from;
        edges->items[kept++] = loses_to ? line_at(&line, span[0].t) : to;
    }
    edges->count = kept;
    return changed;
}

// Replaces the edges with those of their hull. If that is flat, it fails and leaves them.
static bool wrap_edges(Points *edges) {
    const Bounds bounds = bounds_of(edges);
    const double size = vec3_largest(bounds_size(bounds));
    if (!(size > 0))
        return false;
    Float3 *rounded = memory_zeroed(edges->count, sizeof *rounded);
    for (size_t i = 0; i < edges->count; i++)
        rounded[i] = vec3_to_float(vec3_scale(vec3_sub(edges->items[i], bounds_center(bounds)), 1 / size));
    HullTriangles hull = {0};
    const bool solid = quickhull(rounded, (uint32_t)edges->count, 1e-5, &hull);
    free(rounded);
    if (!solid)
        return false;
    Points wrapped = {0};
    for (size_t i = 0; i < 3 * hull.count; i++) {
        const uint32_t *corners = hull.items[i / 3].corners, from = corners[i % 3], to = corners[(i + 1) % 3];
        for (int end = 0; end < 2 && from < to; end++)
            ARRAY_PUSH(wrapped, edges->items[end ? to : from]);
    }
    free(hull.items);
    free(edges->items);
    *edges = wrapped;
    return true;
}

static bool holds_any(Bounds bounds, const Points *points) {
    for (size_t i = 0; i < points->count; i++)
        if (holds_point(bounds, points->items[i]))
            return true;
    return false;
}

static void draw_in(Points *points) {
    Vec3 mean = vec3_all(0);
    for (size_t i = 0; i < points->count; i++)
        mean = vec3_add_scaled(mean, points->items[i], 1 / (double)points->count);
    for (size_t i = 0; i < points->count; i++)
        points->items[i] = vec3_lerp(points->items[i], mean, DRAWN_IN);
}

static void cut_all(Points *edges, Members cutters) {
    bool broken = false; // the edges are no longer those of a polyhedron
    for (size_t i = 0, tried = 0; i < cutters.count && tried < MOST_CUTTERS; i++) {
        const Member *cutter = &cutters.items[i];
        if (!cutter->solid.convex || !holds_any(cutter->bounds, edges))
            continue;
        if (broken && !wrap_edges(edges))
            return;
        broken = cut_edges(edges, cutter);
        tried++;
    }
}

static bool can_cut(Members cutters) {
    for (size_t i = 0; i < cutters.count; i++)
        if (cutters.items[i].solid.convex || solid_is_half_space(&cutters.items[i].solid))
            return true;
    return false;
}

Bounds csg_tighten(Members bodies, Members cutters, Bounds loose, Bounds detail) {
    const bool endless = !vec3_is_finite(bounds_size(loose));
    const Vec3 center = bounds_center(endless ? detail : loose);
    const double radius =
        endless ? ENDLESS_REACH * vec3_length(bounds_size(detail)) : vec3_length(bounds_size(loose));
    if ((bodies.count == 1 && !can_cut(cutters)) || !(radius > 0 && radius < INFINITY))
        return loose;
    Fences fences = fence_all(bodies, cutters, loose);
    Points edges = find_edges(&fences, center, radius);
    free(fences.items);
    Bounds bounds = bounds_of(&edges);
    const Bounds ball = bounds_around(center, vec3_all(radius / 2));
    if (endless && !(holds_point(ball, bounds.min) && holds_point(ball, bounds.max))) {
        bounds = loose;
    } else if (edges.count) {
        const Vec3 margin =
            vec3_all(LET_OUT * vec3_largest(bounds_size(bounds)) + 1e-12 * (radius + vec3_length(center)));
        draw_in(&edges);
        cut_all(&edges, cutters);
        bounds = bounds_of(&edges);
        bounds = (Bounds){vec3_sub(bounds.min, margin), vec3_add(bounds.max, margin)};
    }
    free(edges.items);
    return bounds;
}
