// Barber, Dobkin and Huhdanpaa's Quickhull (1996). The points are put on an integer grid much finer than a
// float, where the side of a plane that a point is on has an exact answer. So coplanar and repeated points
// need no tolerance, and cannot tear the surface.
#include "geom/poly/quickhull.h"

#include "geom/polygons.h"

#define NONE UINT32_MAX

// A volume is six products of three coordinates, which must fit in 127 bits.
enum { GRID_BITS = 40 };

typedef __int128 Wide;

typedef struct GridPoint {
    int64_t x, y, z;
} GridPoint;

typedef struct Facet {
    HullTriangle triangle;
    uint32_t outside; // heads the chain of points above it, of which the first is the farthest
    bool removed;
    Wide normal[3], farthest;
} Facet;

typedef struct Hull {
    GridPoint *points;
    uint32_t *next_outside;
    uint32_t *rim_facet; // by point: the new facet whose edge on the horizon starts there
    ARRAY(Facet) facets;
    Indices spare, waiting, visible, fresh; // facets
} Hull;

static GridPoint *snap_to_grid(const Float3 *points, uint32_t count) {
    Bounds bounds = bounds_empty();
    for (uint32_t i = 0; i < count; i++)
        bounds = bounds_include(bounds, vec3_from_float(points[i]));
    int exponent;
    frexp(vec3_largest(bounds_size(bounds)), &exponent);
    GridPoint *snapped = memory_zeroed(count, sizeof *snapped);
    for (uint32_t i = 0; i < count; i++) {
        Vec3 p = vec3_scale(vec3_sub(vec3_from_float(points[i]), bounds.min), ldexp(1, GRID_BITS - exponent));
        snapped[i] = (GridPoint){(int64_t)p.x, (int64_t)p.y, (int64_t)p.z};
    }
    return snapped;
}

static GridPoint between(const Hull *hull, uint32_t from, uint32_t to) {
    const GridPoint a = hull->points[from], b = hull->points[to];
    return (GridPoint){b.x - a.x, b.y - a.y, b.z - a.z};
}

static Wide height_above(const Hull *hull, const Facet *facet, uint32_t point) {
    const GridPoint offset = between(hull, facet->triangle.corners[0], point);
    return facet->normal[0] * offset.x + facet->normal[1] * offset.y + facet->normal[2] * offset.z;
}

static uint32_t add_facet(Hull *hull, HullTriangle triangle) {
    const GridPoint u = between(hull, triangle.corners[0], triangle.corners[1]);
    const GridPoint v = between(hull, triangle.corners[0], triangle.corners[2]);
    if (!hull->spare.count) {
        ARRAY_PUSH(hull->spare, (uint32_t)hull->facets.count);
        ARRAY_PUSH(hull->facets, (Facet){0});
    }
    const uint32_t index = hull->spare.items[--hull->spare.count];
    hull->facets.items[index] =
        (Facet){triangle, NONE,
                .normal = {(Wide)u.y * v.z - (Wide)u.z * v.y, (Wide)u.z * v.x - (Wide)u.x * v.z,
                           (Wide)u.x * v.y - (Wide)u.y * v.x}};
    ARRAY_PUSH(hull->fresh, index);
    return index;
}

// A point that is above none of the new facets is inside for good.
static void assign_point(Hull *hull, uint32_t point) {
    for (size_t i = 0; i < hull->fresh.count; i++) {
        Facet *facet = &hull->facets.items[hull->fresh.items[i]];
        const Wide height = height_above(hull, facet, point);
        if (height <= 0)
            continue;
        if (facet->outside == NONE)
            ARRAY_PUSH(hull->waiting, hull->fresh.items[i]);
        uint32_t *link = height > facet->farthest ? &facet->outside : &hull->next_outside[facet->outside];
        facet->farthest = height > facet->farthest ? height : facet->farthest;
        hull->next_outside[point] = *link;
        *link = point;
        return;
    }
}

// Removes the facets that the point sees, and joins it to the edges round the hole.
static void raise_cone(Hull *hull, uint32_t seen, uint32_t apex) {
    hull->visible.count = hull->fresh.count = 0;
    hull->facets.items[seen].removed = true;
    ARRAY_PUSH(hull->visible, seen);
    for (size_t i = 0; i < hull->visible.count; i++) {
        const HullTriangle old = hull->facets.items[hull->visible.items[i]].triangle;
        for (int side = 0; side < 3; side++) {
            const uint32_t from = old.corners[side], to = old.corners[(side + 1) % 3];
            const uint32_t across = old.neighbours[side];
            if (hull->facets.items[across].removed)
                continue;
            if (height_above(hull, &hull->facets.items[across], apex) > 0) {
                hull->facets.items[across].removed = true;
                ARRAY_PUSH(hull->visible, across);
                continue;
            }
            hull->rim_facet[from] = add_facet(hull, (HullTriangle){{from, to, apex}, {across}});
            HullTriangle *kept = &hull->facets.items[across].triangle;
            kept->neighbours[kept->corners[0] == to   ? 0
                             : kept->corners[1] == to ? 1
                                                      : 2] = hull->rim_facet[from];
        }
    }
    for (size_t i = 0; i < hull->fresh.count; i++) {
        HullTriangle *triangle = &hull->facets.items[hull->fresh.items[i]].triangle;
        triangle->neighbours[1] = hull->rim_facet[triangle->corners[1]];
        hull->facets.items[triangle->neighbours[1]].triangle.neighbours[2] = hull->fresh.items[i];
    }
}

static void expand(Hull *hull, uint32_t seen) {
    raise_cone(hull, seen, hull->facets.items[seen].outside);
    for (size_t i = 0; i < hull->visible.count; i++) {
        for (uint32_t point = hull->facets.items[hull->visible.items[i]].outside, next; point != NONE;
             point = next) {
            next = hull->next_outside[point];
            assign_point(hull, point);
        }
        ARRAY_PUSH(hull->spare, hull->visible.items[i]);
    }
}

// Each corner is the point farthest from the point, line or plane of those before it.
static bool find_tetrahedron(const Float3 *points, uint32_t count, double flatness, uint32_t *corners) {
    Vec3 origin = vec3_from_float(points[0]), axes[3];
    for (int found = 0; found < 4; found++) {
        Vec3 longest = vec3_all(0);
        for (uint32_t i = 0; i < count; i++) {
            Vec3 rest = vec3_sub(vec3_from_float(points[i]), origin);
            for (int axis = 0; axis < found - 1; axis++)
                rest = vec3_across(rest, axes[axis]);
            if (vec3_dot(rest, rest) > vec3_dot(longest, longest)) {
                longest = rest;
                corners[found] = i;
            }
        }
        if (vec3_length(longest) <= flatness)
            return false;
        if (found)
            axes[found - 1] = vec3_normalize(longest);
        else
            origin = vec3_from_float(points[corners[0]]);
    }
    return true;
}

// Two triangles back to back, one of which the fourth corner sees.
static void start(Hull *hull, const uint32_t *corners, uint32_t count) {
    add_facet(hull, (HullTriangle){{corners[0], corners[1], corners[2]}, {1, 1, 1}});
    add_facet(hull, (HullTriangle){{corners[0], corners[2], corners[1]}, {0, 0, 0}});
    const uint32_t seen = height_above(hull, &hull->facets.items[0], corners[3]) <= 0;
    raise_cone(hull, seen, corners[3]);
    ARRAY_PUSH(hull->fresh, !seen);
    for (uint32_t point = 0; point < count; point++)
        assign_point(hull, point);
}

static void collect(const Hull *hull, HullTriangles *triangles) {
    uint32_t *places = memory_zeroed(hull->facets.count, sizeof *places);
    for (size_t i = 0; i < hull->facets.count; i++) {
        places[i] = (uint32_t)triangles->count;
        if (!hull->facets.items[i].removed)
            ARRAY_PUSH(*triangles, hull->facets.items[i].triangle);
    }
    for (size_t i = 0; i < triangles->count; i++)
        for (int side = 0; side < 3; side++)
            triangles->items[i].neighbours[side] = places[triangles->items[i].neighbours[side]];
    free(places);
}

bool quickhull(const Float3 *points, uint32_t count, double flatness, HullTriangles *triangles) {
    uint32_t corners[4] = {0};
    if (count < 4 || !find_tetrahedron(points, count, flatness, corners))
        return false;
    Hull hull = {snap_to_grid(points, count), memory_zeroed(count, sizeof(uint32_t)),
                 memory_zeroed(count, sizeof(uint32_t))};
    start(&hull, corners, count);
    // Oldest first refines the hull evenly, which keeps facets from growing long and thin.
    for (size_t i = 0; i < hull.waiting.count; i++) {
        const Facet *facet = &hull.facets.items[hull.waiting.items[i]];
        if (!facet->removed && facet->outside != NONE)
            expand(&hull, hull.waiting.items[i]);
    }
    collect(&hull, triangles);
    free(hull.points);
    free(hull.next_outside);
    free(hull.rim_facet);
    free(hull.facets.items);
    free(hull.spare.items);
    free(hull.waiting.items);
    free(hull.visible.items);
    free(hull.fresh.items);
    return true;
}
