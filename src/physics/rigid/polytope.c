#include "physics/rigid/polytope.h"

#include "geom/poly/quickhull.h"

#include <string.h>

// As shares of the diagonal.
static const double FLAT = 1e-6, NEGLIGIBLE = 1e-4;

Bounds polytope_point_bounds(const PointList *points) {
    Bounds bounds = bounds_empty();
    for (size_t i = 0; i < points->count; i++)
        bounds = bounds_include(bounds, vec3_from_float(points->items[i]));
    return bounds;
}

static double diagonal(const PointList *points) {
    return vec3_length(bounds_size(polytope_point_bounds(points)));
}

bool polytope_walls(const PointList *points, Walls *walls) {
    HullTriangles triangles = {0};
    walls->count = 0;
    if (!quickhull(points->items, (uint32_t)points->count, FLAT * diagonal(points), &triangles))
        return false;
    for (size_t i = 0; i < triangles.count; i++) {
        const uint32_t *c = triangles.items[i].corners;
        const Vec3 first = vec3_from_float(points->items[c[0]]),
                   u = vec3_sub(vec3_from_float(points->items[c[1]]), first),
                   v = vec3_sub(vec3_from_float(points->items[c[2]]), first), face = vec3_cross(u, v);
        const double area = vec3_length(face) / 2;
        // A sliver's normal is rounding noise.
        const Vec3 normal =
            area > FLAT * (vec3_dot(u, u) + vec3_dot(v, v)) ? vec3_normalize(face) : vec3_all(0);
        ARRAY_PUSH(*walls, (Wall){normal, vec3_dot(normal, first), area, {c[0], c[1], c[2]}});
    }
    free(triangles.items);
    return walls->count && walls->items;
}

static double height_above(const Wall *wall, Float3 point) {
    return vec3_dot(wall->normal, vec3_from_float(point)) - wall->offset;
}

static int compare_walls(const void *a, const void *b) {
    const Wall *p = a, *q = b;
    return p->area != q->area ? (p->area < q->area) - (p->area > q->area)
                              : memcmp(p->corners, q->corners, sizeof p->corners);
}

static void keep_hull_vertices(PointList *points, const Walls *walls) {
    bool *used = memory_zeroed(points->count, sizeof *used);
    for (size_t i = 0; i < walls->count; i++)
        for (int k = 0; k < 3; k++)
            used[walls->items[i].corners[k]] = true;
    size_t kept = 0;
    for (size_t i = 0; i < points->count; i++)
        if (used[i])
            points->items[kept++] = points->items[i];
    points->count = kept;
    free(used);
}

static uint32_t farthest_point(const PointList *points, Vec3 direction) {
    uint32_t best = 0;
    double most = -INFINITY;
    for (uint32_t i = 0; i < points->count; i++) {
        const double along = vec3_dot(vec3_from_float(points->items[i]), direction);
        best = along > most ? i : best;
        most = scalar_max(along, most);
    }
    return best;
}

static void choose(PointList *chosen, Float3 point) {
    for (size_t i = 0; i < chosen->count; i++)
        if (float3_equal(chosen->items[i], point))
            return;
    ARRAY_PUSH(*chosen, point);
}

// Adds the points that stand farthest outside the walls, which it spoils. Returns whether there were any.
static bool refine(const PointList *points, Walls *walls, double tolerance, size_t most, PointList *chosen) {
    for (size_t i = 0; i < walls->count; i++) {
        Wall *wall = &walls->items[i];
        wall->corners[0] = farthest_point(points, wall->normal);
        wall->area = height_above(wall, points->items[wall->corners[0]]);
    }
    qsort(walls->items, walls->count, sizeof *walls->items, compare_walls);
    const size_t before = chosen->count;
    const double least = scalar_max(tolerance, walls->items[0].area / 2);
    for (size_t i = 0; i < walls->count && walls->items[i].area > least && chosen->count < most; i++)
        choose(chosen, points->items[walls->items[i].corners[0]]);
    return chosen->count > before;
}

bool polytope_thin_out(PointList *points, int most) {
    Walls walls = {0};
    if (!polytope_walls(points, &walls))
        return false;
    // The largest triangle and the point farthest below it make a solid to start from.
    qsort(walls.items, walls.count, sizeof *walls.items, compare_walls);
    PointList chosen = {0};
    for (int k = 0; k < 3; k++)
        choose(&chosen, points->items[walls.items[0].corners[k]]);
    choose(&chosen, points->items[farthest_point(points, vec3_scale(walls.items[0].normal, -1))]);
    keep_hull_vertices(points, &walls);
    for (int k = 0; k < 6; k++) {
        const Vec3 axis = vec3_unit_axis(k / 2);
        choose(&chosen, points->items[farthest_point(points, vec3_scale(axis, k % 2 ? 1 : -1))]);
    }
    const double tolerance = NEGLIGIBLE * diagonal(points);
    bool solid = false;
    while (polytope_walls(&chosen, &walls)) {
        solid = true;
        if (chosen.count >= (size_t)most || !refine(points, &walls, tolerance, (size_t)most, &chosen))
            break;
    }
    free(walls.items);
    free(points->items);
    *points = chosen;
    return solid;
}

typedef struct Flat {
    double x, y;
    uint16_t point;
} Flat;

static int compare_flats(const void *a, const void *b) {
    const Flat *p = a, *q = b;
    return p->x != q->x   ? (p->x > q->x) - (p->x < q->x)
           : p->y != q->y ? (p->y > q->y) - (p->y < q->y)
                          : p->point - q->point;
}

// Twice the area, positive for a left turn.
static double bend(const Flat *a, const Flat *b, const Flat *c) {
    return (b->x - a->x) * (c->y - a->y) - (b->y - a->y) * (c->x - a->x);
}

// Andrew's monotone chain. `outline` has room for twice the count.
static int outline_of(Flat *flats, int count, Flat *outline) {
    qsort(flats, (size_t)count, sizeof *flats, compare_flats);
    int size = 0;
    for (int i = 0, floor = 0; i < 2 * count - 1; i++) {
        const Flat *next = &flats[i < count ? i : 2 * count - 2 - i];
        floor = i == count ? size - 1 : floor;
        while (size >= floor + 2 && bend(&outline[size - 2], &outline[size - 1], next) <= 0)
            size--;
        outline[size++] = *next;
    }
    return size - 1;
}

typedef struct Draft {
    ARRAY(PolytopeFace) faces;
    ARRAY(uint16_t) corners;
    int degrees[POLYTOPE_MAX_VERTICES]; // 0 for a point inside the hull
} Draft;

// Makes a face of all the points in a wall's plane, and retires the later walls that it covers.
static void add_face(Draft *draft, const PointList *points, Walls *walls, size_t seed, double tolerance) {
    const Wall wall = walls->items[seed];
    const Vec3 u = vec3_perpendicular(wall.normal), v = vec3_cross(wall.normal, u);
    Flat flats[POLYTOPE_MAX_VERTICES], outline[2 * POLYTOPE_MAX_VERTICES];
    bool inside[POLYTOPE_MAX_VERTICES] = {0};
    int count = 0;
    for (size_t i = 0; i < points->count; i++) {
        const Vec3 point = vec3_from_float(points->items[i]);
        inside[i] = height_above(&wall, points->items[i]) > -tolerance;
        if (inside[i] && draft->degrees[i])
            flats[count++] = (Flat){vec3_dot(point, u), vec3_dot(point, v), (uint16_t)i};
    }
    count = outline_of(flats, count, outline);
    if (count < 3)
        return;
    ARRAY_PUSH(draft->faces, (PolytopeFace){wall.normal, (int)draft->corners.count, count});
    for (int i = 0; i < count; i++)
        ARRAY_PUSH(draft->corners, outline[i].point);
    for (Wall *other = &walls->items[seed]; other < walls->items + walls->count; other++)
        if (inside[other->corners[0]] && inside[other->corners[1]] && inside[other->corners[2]] &&
            vec3_dot(other->normal, wall.normal) > 0.5)
            other->normal = vec3_all(0), other->face = (uint16_t)(draft->faces.count - 1);
}

// Keeps only the points that are on the hull, in their order, and lists the spokes of each.
static void link_vertices(Polytope *polytope, Draft *draft, const PointList *points, const Walls *walls,
                          Arena *arena) {
    const int *degrees = draft->degrees;
    uint16_t places[POLYTOPE_MAX_VERTICES] = {0};
    Vec3 *vertices = arena_alloc(arena, points->count, sizeof *vertices);
    int *starts = arena_alloc(arena, points->count + 2, sizeof *starts), count = 0;
    for (size_t i = 0; i < points->count; i++)
        if (degrees[i]) {
            vertices[count] = vec3_from_float(points->items[i]);
            polytope->middle = vec3_add(polytope->middle, vertices[count]);
            starts[count + 2] = starts[count + 1] + degrees[i];
            places[i] = (uint16_t)count++;
        }
    for (size_t i = 0; i < draft->corners.count; i++)
        draft->corners.items[i] = places[draft->corners.items[i]];
    Spoke *fans = arena_alloc(arena, 3 * walls->count, sizeof *fans);
    for (const Wall *wall = walls->items; wall < walls->items + walls->count; wall++)
        for (int k = 0; k < 3; k++)
            fans[starts[places[wall->corners[k]] + 1]++] =
                (Spoke){places[wall->corners[(k + 1) % 3]], wall->face};
    polytope->middle = vec3_scale(polytope->middle, 1.0 / count);
    polytope->vertex_count = count;
    polytope->vertices = vertices;
    polytope->fan_starts = starts;
    polytope->fans = fans;
}

// The first vertices are spread all round, and from the best of those it climbs along the edges.
int polytope_farthest(const Polytope *polytope, Vec3 direction) {
    int best = 0;
    double most = -INFINITY;
    for (int i = 0; i < polytope->vertex_count && i < POLYTOPE_FEW_VERTICES; i++) {
        const double along = vec3_dot(polytope->vertices[i], direction);
        best = along > most ? i : best;
        most = scalar_max(along, most);
    }
    for (int from = -1; polytope->vertex_count > POLYTOPE_FEW_VERTICES && from != best;) {
        from = best;
        for (int i = polytope->fan_starts[from]; i < polytope->fan_starts[from + 1]; i++) {
            const double along = vec3_dot(polytope->vertices[polytope->fans[i].vertex], direction);
            best = along > most ? polytope->fans[i].vertex : best;
            most = scalar_max(along, most);
        }
    }
    return best;
}

const Polytope *polytope_build(const PointList *points, Arena *arena) {
    Walls walls = {0};
    if (!polytope_walls(points, &walls))
        return NULL;
    qsort(walls.items, walls.count, sizeof *walls.items, compare_walls);
    Draft draft = {0};
    for (size_t i = 0; i < 3 * walls.count; i++)
        draft.degrees[walls.items[i / 3].corners[i % 3]]++;
    const double tolerance = NEGLIGIBLE / 4 * diagonal(points);
    for (size_t i = 0; i < walls.count; i++)
        if (vec3_length(walls.items[i].normal) > 0)
            add_face(&draft, points, &walls, i, tolerance);
    if (!draft.faces.count) {
        free(walls.items);
        return NULL;
    }

    Polytope *polytope = arena_alloc(arena, 1, sizeof *polytope);
    link_vertices(polytope, &draft, points, &walls, arena);
    free(walls.items);
    polytope->face_count = (int)draft.faces.count;
    polytope->faces = arena_copy(arena, draft.faces.items, draft.faces.count * sizeof(PolytopeFace));
    polytope->corners = arena_copy(arena, draft.corners.items, draft.corners.count * sizeof(uint16_t));
    polytope->thickness = INFINITY;
    for (const PolytopeFace *face = polytope->faces; face < polytope->faces + polytope->face_count; face++) {
        const Vec3 top = polytope->vertices[polytope->corners[face->first]],
                   bottom = polytope->vertices[polytope_farthest(polytope, vec3_scale(face->normal, -1))];
        const double width = vec3_dot(vec3_sub(top, bottom), face->normal);
        polytope->thickness = scalar_min(polytope->thickness, scalar_max(width, tolerance) / 2);
    }
    free(draft.faces.items);
    free(draft.corners.items);
    return polytope;
}
