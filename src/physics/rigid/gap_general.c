// Distance by Gilbert, Johnson and Keerthi's method. Pieces that overlap are first pulled apart along a
// guess at the normal: the distance between them then gives a better guess, and a few rounds of that find
// the depth without a polytope to expand, on curved pieces too.
#include "physics/rigid/gap.h"

enum { MOST_STEPS = 48, MOST_ROUNDS = 12 };
// As shares of the thinner piece's thickness.
static const double PRECISION = 1e-6, TOUCHING = 1e-4, PULL = 0.02;

// Points of b - a, with the newest first.
typedef struct Simplex {
    int count;
    Vec3 points[4], on_b[4];
} Simplex;

typedef struct Nearest {
    Vec3 point;
    double weights[4]; // 0 for corners that play no part
} Nearest;

// The origin's projection on the flat through some corners, and its weights, which may be negative.
static bool project(const Simplex *simplex, unsigned corners, Nearest *nearest) {
    int index[3], count = 0;
    Vec3 e[3];
    const Vec3 first = simplex->points[0];
    for (int i = 1; i < 4; i++)
        if (corners >> i & 1) {
            e[count] = vec3_sub(simplex->points[i], first);
            index[count++] = i;
        }
    double shares[3] = {0}, whole = 1;
    *nearest = (Nearest){first, {1}};
    if (count == 1) {
        whole = vec3_dot(e[0], e[0]);
        shares[0] = -vec3_dot(first, e[0]);
        nearest->point = vec3_scale(vec3_cross(e[0], vec3_cross(first, e[0])), whole > 0 ? 1 / whole : 0);
    } else if (count == 2) {
        const Vec3 normal = vec3_cross(e[0], e[1]), across = vec3_cross(first, normal);
        whole = vec3_dot(normal, normal);
        whole = whole > 1e-22 * vec3_dot(e[0], e[0]) * vec3_dot(e[1], e[1]) ? whole : 0;
        shares[0] = vec3_dot(e[1], across);
        shares[1] = -vec3_dot(e[0], across);
        nearest->point = vec3_scale(normal, whole > 0 ? vec3_dot(normal, first) / whole : 0);
    } else if (count == 3) {
        for (int i = 0; i < 3; i++)
            shares[i] = -vec3_dot(first, vec3_cross(e[(i + 1) % 3], e[(i + 2) % 3]));
        whole = vec3_dot(e[0], vec3_cross(e[1], e[2]));
        whole = whole * whole > 1e-26 * vec3_dot(e[0], e[0]) * vec3_dot(e[1], e[1]) * vec3_dot(e[2], e[2])
                    ? whole
                    : 0;
        nearest->point = vec3_all(0);
    }
    if (whole == 0)
        return false;
    const double inverse = 1 / whole;
    for (int i = 0; i < count; i++) {
        nearest->weights[index[i]] = shares[i] * inverse;
        nearest->weights[0] -= shares[i] * inverse;
    }
    return true;
}

// Looks only at faces that hold the newest corner, since the others were no better a step ago.
static void find_nearest(const Simplex *simplex, unsigned corners, Nearest *best) {
    Nearest own;
    const bool sound = project(simplex, corners, &own);
    bool inside = sound && own.weights[0] >= 0;
    for (int i = 1; i < 4; i++)
        if (corners >> i & 1 && !(sound && own.weights[i] > 0)) {
            inside = false;
            find_nearest(simplex, corners & ~(1U << i), best);
        }
    if (inside && vec3_dot(own.point, own.point) < vec3_dot(best->point, best->point))
        *best = own;
}

typedef struct Search {
    const Convex *a, *b;
    double thickness, limit;
    Gap best; // between the cores
} Search;

static void try_normal(Search *search, Vec3 normal) {
    const Vec3 on_b = convex_support(search->b, rigid_negate(normal));
    const double distance = vec3_dot(vec3_sub(on_b, convex_support(search->a, normal)), normal);
    if (distance > search->best.distance && vec3_dot(normal, normal) > 0.5)
        search->best = (Gap){distance, normal, on_b};
}

// Improves the gap by the distance between a and a shifted b. Returns whether they are apart.
static bool descend(Search *search, Vec3 shift) {
    Simplex simplex = {0};
    Vec3 normal = search->best.normal, witness = search->best.point;
    double upper = INFINITY;
    for (int step = 0; step < MOST_STEPS; step++) {
        const Vec3 on_b = convex_support(search->b, rigid_negate(normal)),
                   apart = vec3_sub(on_b, convex_support(search->a, normal)), point = vec3_add(apart, shift);
        if (vec3_dot(apart, normal) > search->best.distance)
            search->best = (Gap){vec3_dot(apart, normal), normal, on_b};
        if (search->best.distance > search->limit ||
            upper - vec3_dot(point, normal) < PRECISION * search->thickness)
            break;
        Simplex grown = {simplex.count + 1,
                         {point, simplex.points[0], simplex.points[1], simplex.points[2]},
                         {on_b, simplex.on_b[0], simplex.on_b[1], simplex.on_b[2]}};
        Nearest nearest = {point, {1}};
        find_nearest(&grown, (1U << grown.count) - 1, &nearest);
        const double length = vec3_length(nearest.point);
        if (length < PRECISION * search->thickness)
            return false;
        if (!(length < upper))
            break;
        upper = length;
        normal = vec3_scale(nearest.point, 1 / length);
        witness = vec3_all(0);
        simplex.count = 0;
        for (int i = 0; i < grown.count; i++)
            if (nearest.weights[i] > 0) {
                witness = vec3_add_scaled(witness, grown.on_b[i], nearest.weights[i]);
                simplex.points[simplex.count] = grown.points[i];
                simplex.on_b[simplex.count++] = grown.on_b[i];
            }
    }
    search->best.point = witness;
    return true;
}

static void try_faces(Search *search, const Convex *convex, double sign) {
    if (convex->kind == CONVEX_HULL) {
        const int count = convex->hull->face_count, stride = count / 64 + 1;
        for (int i = 0; i < count; i += i < 16 ? 1 : stride) // the largest come first
            try_normal(search,
                       vec3_scale(affine_vector(&convex->frame, convex->hull->faces[i].normal), sign));
        return;
    }
    const bool triangle = convex->kind == CONVEX_TRIANGLE;
    const Vec3 axes[] = {triangle ? convex_triangle_normal(convex) : convex->frame.x, convex->frame.y,
                         convex->frame.z};
    for (int i = 0; i < (triangle ? 2 : 6); i++)
        try_normal(search, vec3_scale(axes[i / 2], i % 2 ? -1 : 1));
}

Gap gap_general(const Convex *a, const Convex *b, Vec3 hint, double limit) {
    const double radii = a->radius + b->radius,
                 thickness = scalar_min(convex_thickness(a), convex_thickness(b));
    Search search = {a, b, thickness, limit + radii, {-INFINITY, {0, 1, 0}, convex_middle(b)}};
    Gap *gap = &search.best;
    try_normal(&search, hint);
    const bool resting = gap->distance > -PULL * thickness && gap->distance < TOUCHING * thickness;
    if (gap->distance < -PULL * thickness)
        try_normal(&search, vec3_normalize(vec3_sub(convex_middle(b), convex_middle(a))));
    bool done = gap->distance > search.limit ||
                (!resting && descend(&search, vec3_all(0)) && gap->distance > TOUCHING * thickness);
    if (!done && gap->distance < -PULL * thickness) {
        try_faces(&search, a, 1);
        try_faces(&search, b, -1);
    }
    for (int round = 0; !done && round < MOST_ROUNDS; round++) {
        const double before = gap->distance,
                     pull = before > TOUCHING * thickness ? 0 : PULL * thickness - before;
        descend(&search, vec3_scale(gap->normal, pull));
        done = pull == 0 || gap->distance - before < 10 * PRECISION * thickness;
    }
    return (Gap){gap->distance - radii, gap->normal, vec3_add_scaled(gap->point, gap->normal, -b->radius)};
}
