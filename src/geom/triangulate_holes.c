// Holes are joined to the outline by slits, from right to left, so that the way to the right of each is clear
// of those still to come (Eberly, "Triangulation by ear clipping", 2002).
#include "geom/triangulate.h"

#include <string.h>

typedef struct Hole {
    Vec2 tip; // its rightmost point
    uint32_t first, count, tip_place;
} Hole;

typedef struct Slitted {
    const Vec2 *points;
    uint32_t *order, count;
} Slitted;

static int compare_holes(const void *a, const void *b) {
    const Hole *first = a, *second = b;
    if (first->tip.x != second->tip.x)
        return first->tip.x > second->tip.x ? -1 : 1;
    return (first->first > second->first) - (first->first < second->first);
}

// Whether the inside of the outline at the corner `at` opens toward the target.
static bool corner_faces(Vec2 previous, Vec2 at, Vec2 next, Vec2 target) {
    const bool behind = vec2_side(previous, at, target) > 0, ahead = vec2_side(at, next, target) > 0;
    return vec2_side(previous, at, next) > 0 ? behind && ahead : behind || ahead;
}

static Hole hole_of(const Vec2 *points, uint32_t first, uint32_t count) {
    const Vec2 *own = points + first;
    Hole hole = {own[0], first, count, 0};
    for (uint32_t i = 1; i < count; i++)
        if (own[i].x > hole.tip.x ||
            (own[i].x == hole.tip.x && vec2_side(own[i - 1], own[i], own[(i + 1) % count]) < 0))
            hole = (Hole){own[i], first, count, i};
    return hole;
}

// The place of a corner that can be seen from `from`.
static uint32_t find_slit_end(const Slitted *outline, Vec2 from) {
    const Vec2 *points = outline->points;
    const uint32_t *order = outline->order, count = outline->count;
    Vec2 edge[2] = {from, from}; // the first that a ray to the right meets
    double nearest = INFINITY;
    uint32_t best = 0;
    for (uint32_t i = 0, previous = count - 1; i < count; previous = i++) {
        const Vec2 a = points[order[previous]], b = points[order[i]];
        if (a.y > from.y || b.y < from.y || a.y == b.y || vec2_side(a, b, from) < 0)
            continue;
        const double x = b.y == from.y ? b.x : scalar_lerp(a.x, b.x, (from.y - a.y) / (b.y - a.y));
        if (x < nearest) {
            nearest = x;
            edge[0] = a;
            edge[1] = b;
            best = a.y == from.y || (b.y != from.y && a.x > b.x) ? previous : i;
        }
    }
    // Corners between the ray and that end of the edge may hide it. The one nearest the ray is in view.
    const Vec2 end = points[order[best]];
    const double up = end.y < from.y ? -1 : 1;
    for (uint32_t i = 0; i < count && isfinite(nearest); i++) {
        const Vec2 point = points[order[i]], chosen = points[order[best]];
        if (up * point.y < up * from.y || up * point.y > up * end.y || point.x < from.x)
            continue;
        const double nearer = up * vec2_side(from, point, chosen);
        if ((nearer > 0 || (nearer == 0 && point.x <= chosen.x)) && vec2_side(edge[0], edge[1], point) >= 0 &&
            corner_faces(points[order[(i + count - 1) % count]], point, points[order[(i + 1) % count]], from))
            best = i;
    }
    return best;
}

static void join_hole(Slitted *outline, const Hole *hole) {
    const uint32_t place = find_slit_end(outline, hole->tip);
    uint32_t *at = outline->order + place;
    memmove(at + hole->count + 2, at, (outline->count - place) * sizeof *at);
    for (uint32_t i = 0; i <= hole->count; i++)
        at[1 + i] = hole->first + (hole->tip_place + i) % hole->count;
    outline->count += hole->count + 2;
}

void triangulate_with_holes(const Vec2 *points, const uint32_t *ends, uint32_t loop_count,
                            Triangle *triangles) {
    const uint32_t hole_count = loop_count - 1, total = ends[hole_count] + 2 * hole_count;
    Slitted outline = {points, memory_zeroed(total, sizeof(uint32_t)), ends[0]};
    for (uint32_t i = 0; i < ends[0]; i++)
        outline.order[i] = i;
    Hole *holes = memory_zeroed(hole_count, sizeof *holes);
    for (uint32_t i = 0; i < hole_count; i++)
        holes[i] = hole_of(points, ends[i], ends[i + 1] - ends[i]);
    qsort(holes, hole_count, sizeof *holes, compare_holes);
    for (uint32_t i = 0; i < hole_count; i++)
        join_hole(&outline, &holes[i]);

    Vec2 *joined = memory_zeroed(total, sizeof *joined);
    for (uint32_t i = 0; i < total; i++)
        joined[i] = points[outline.order[i]];
    triangulate_polygon(joined, total, triangles);
    for (uint32_t i = 0; i + 2 < total; i++)
        for (int corner = 0; corner < 3; corner++)
            triangles[i].corners[corner] = outline.order[triangles[i].corners[corner]];
    free(joined);
    free(holes);
    free(outline.order);
}
