// The feature of one piece is clipped to the outline of the other's face, as seen along the normal.
#include "physics/rigid/footprint.h"

// Cosines between a face's normal and the gap's: the same but for rounding, and too steep to clip against.
static const double SQUARE = 0.99995, STEEP = 0.5;

typedef struct Outline {
    int count;
    Vec3 points[FOOTPRINT_ROOM];
} Outline;

// Keeps what is at most `offset` along `out`.
static void clip(const Outline *from, Vec3 out, double offset, Outline *to) {
    to->count = 0;
    Vec3 last = from->points[from->count - 1];
    double last_height = vec3_dot(last, out) - offset;
    for (int i = 0; i < from->count && to->count + 2 < FOOTPRINT_ROOM; i++) {
        const Vec3 point = from->points[i];
        const double height = vec3_dot(point, out) - offset;
        if ((height > 0) != (last_height > 0) && (i > 0 || from->count > 2))
            to->points[to->count++] = vec3_lerp(last, point, last_height / (last_height - height));
        if (height <= 0)
            to->points[to->count++] = point;
        last = point;
        last_height = height;
    }
}

// Gives the points of `other` over the face, whose outline is grown by `border`, and their heights along
// `up`.
static int over_face(const Feature *face, const Feature *other, Vec3 up, double border, Tread *treads) {
    Outline outlines[2], *outline = outlines;
    outline->count = other->count;
    for (int i = 0; i < other->count; i++)
        outline->points[i] = other->points[i];
    for (int i = 0, last = face->count - 1; i < face->count && outline->count; last = i++) {
        const Vec3 out = vec3_cross(vec3_sub(face->points[i], face->points[last]), up);
        Outline *next = outline == outlines ? outlines + 1 : outlines;
        clip(outline, out, vec3_dot(out, face->points[i]) + border * vec3_length(out), next);
        outline = next;
    }
    const Vec3 slope = vec3_scale(face->normal, 1 / vec3_dot(face->normal, up));
    for (int i = 0; i < outline->count; i++)
        treads[i] =
            (Tread){outline->points[i], vec3_dot(vec3_sub(outline->points[i], face->points[0]), slope)};
    return outline->count;
}

// The edge that reaches farthest along a direction.
static void keep_edge(Feature *feature, Vec3 direction) {
    int best = 0;
    for (int i = 1; i < feature->count; i++)
        best =
            vec3_dot(feature->points[i], direction) > vec3_dot(feature->points[best], direction) ? i : best;
    const Vec3 tip = feature->points[best], next = feature->points[(best + 1) % feature->count],
               last = feature->points[(best + feature->count - 1) % feature->count];
    feature->points[0] = tip;
    feature->points[1] = vec3_dot(next, direction) > vec3_dot(last, direction) ? next : last;
}

// The ends of the stretch over which two edges run side by side.
static int along_edges(Feature *a, Feature *b, Vec3 normal, double slop, Tread *treads) {
    keep_edge(a, normal);
    keep_edge(b, rigid_negate(normal));
    const Vec3 start = a->points[0], way = vec3_normalize(vec3_sub(a->points[1], start));
    Outline whole = {2, {b->points[0], b->points[1]}}, cut;
    clip(&whole, way, vec3_dot(way, a->points[1]), &cut);
    if (!cut.count)
        return 0;
    clip(&cut, rigid_negate(way), -vec3_dot(way, start), &whole);
    int count = 0;
    for (int i = 0; i < whole.count; i++) {
        Vec3 apart = vec3_sub(whole.points[i], start);
        apart = vec3_across(apart, way);
        const double height = vec3_dot(apart, normal);
        if (vec3_length(vec3_add_scaled(apart, normal, -height)) < 10 * slop)
            treads[count++] = (Tread){whole.points[i], height};
    }
    return count;
}

static int over_plane(const Convex *plane, const Convex *b, Tread *treads) {
    Feature feature;
    convex_feature(b, rigid_negate(plane->frame.y), &feature);
    for (int i = 0; i < feature.count; i++)
        treads[i] = (Tread){feature.points[i],
                            vec3_dot(vec3_sub(feature.points[i], plane->frame.origin), plane->frame.y)};
    return feature.count;
}

static bool is_sharp(const Convex *convex) {
    return convex->kind == CONVEX_BOX || convex->kind == CONVEX_HULL;
}

// The treads of the cores. `complete` says that the gap's own point is not to be added.
static int clip_features(const Convex *a, const Convex *b, double slop, Footprint *footprint, bool *complete,
                         Tread *treads) {
    const Convex *pieces[] = {a, b};
    Feature features[2];
    double cosines[2];
    for (int side = 0; side < 2; side++) {
        const Vec3 out = vec3_scale(footprint->normal, side ? -1 : 1);
        convex_feature(pieces[side], out, &features[side]);
        cosines[side] = features[side].count > 2 ? vec3_dot(features[side].normal, out) : -1;
    }
    const int side = cosines[1] > cosines[0] + 1e-9;
    Feature *face = &features[side], *other = &features[!side];
    if (cosines[side] < STEEP)
        return face->count > 1 && other->count > 1
                   ? along_edges(&features[0], &features[1], footprint->normal, slop, treads)
                   : 0;
    const bool square = cosines[side] > SQUARE;
    const Vec3 up = square ? face->normal : vec3_scale(footprint->normal, side ? -1 : 1);
    if (square && convex_is_curved(pieces[!side]))
        convex_feature(pieces[!side], rigid_negate(up), other);
    // Faces that share no more than a sliver do not touch, so that a box slides from one tile to the next.
    *complete = square && is_sharp(a) && is_sharp(b);
    const int count = over_face(face, other, up, *complete ? -slop : slop / 8, treads);
    for (int i = 0; side && i < count; i++)
        treads[i].point = vec3_add_scaled(treads[i].point, up, -treads[i].gap);
    if (count) {
        footprint->normal = vec3_scale(up, side ? -1 : 1);
        footprint->on_face = cosines[0] > SQUARE;
    }
    return count;
}

static bool faces_ball(const Convex *a, Vec3 normal) {
    if (a->kind == CONVEX_BALL || a->kind == CONVEX_ROD)
        return false;
    Feature feature;
    convex_feature(a, normal, &feature);
    return feature.count > 2 && vec3_dot(feature.normal, normal) > 1 - 1e-10;
}

void footprint_find(const Convex *a, const Convex *b, const Gap *gap, double reach, double slop,
                    Footprint *footprint) {
    footprint->normal = gap->normal;
    footprint->on_face = a->kind == CONVEX_PLANE;
    Tread treads[FOOTPRINT_ROOM + 1];
    bool complete = a->kind == CONVEX_PLANE;
    int found = 0, count = 0;
    if (a->kind == CONVEX_PLANE)
        found = over_plane(a, b, treads);
    else if (b->kind == CONVEX_BALL)
        footprint->on_face = faces_ball(a, gap->normal);
    else if (a->kind != CONVEX_BALL)
        found = clip_features(a, b, slop, footprint, &complete, treads);

    double least = INFINITY;
    for (int i = 0; i < found; i++) {
        const double distance = scalar_max(treads[i].gap - a->radius - b->radius, gap->distance);
        least = scalar_min(least, distance);
        if (distance <= reach)
            treads[count++] =
                (Tread){vec3_add_scaled(treads[i].point, footprint->normal, -b->radius), distance};
    }
    const bool missed =
        complete ? gap->distance < scalar_min(least, 0) - 2 * slop : gap->distance < least - slop / 4;
    if (missed && !isnan(gap->point.x))
        treads[count++] = (Tread){gap->point, gap->distance};
    footprint->count = footprint_reduce(treads, count, footprint->normal, slop);
    for (int i = 0; i < footprint->count; i++)
        footprint->treads[i] = treads[i];
}

// How much a point would add to those chosen: its distance from the first, and then the area that it gains.
static double gain(const Tread *chosen, int count, Vec3 point, Vec3 normal) {
    if (count == 1)
        return vec3_distance(point, chosen[0].point);
    double most = 0;
    for (int i = 0; i < count; i++) {
        const Vec3 from = chosen[i].point, edge = vec3_sub(chosen[(i + 1) % count].point, from);
        most = scalar_max(most, vec3_dot(vec3_cross(vec3_sub(point, from), edge), normal));
    }
    return most;
}

static void swap(Tread *a, Tread *b) {
    const Tread kept = *a;
    *a = *b;
    *b = kept;
}

// A later point must be clearly better than an earlier one, so that the choice does not flicker.
int footprint_reduce(Tread *treads, int count, Vec3 normal, double slop) {
    if (count <= FOOTPRINT_POINTS)
        return count;
    int deepest = 0;
    for (int i = 1; i < count; i++)
        deepest = treads[i].gap < treads[deepest].gap - slop / 16 ? i : deepest;
    swap(&treads[0], &treads[deepest]);
    for (int chosen = 1; chosen < FOOTPRINT_POINTS; chosen++) {
        int best = 0;
        double most = 0;
        for (int i = chosen; i < count; i++) {
            // Those that touch count for more than those that only may.
            const double worth = gain(treads, chosen, treads[i].point, normal) /
                                 (2 * slop + scalar_max(treads[i].gap - scalar_max(treads[0].gap, 0), 0));
            if (worth > most * 1.02)
                most = worth, best = i;
        }
        if (!best)
            return chosen;
        swap(&treads[chosen], &treads[best]);
        if (chosen == 2 && vec3_dot(vec3_cross(vec3_sub(treads[1].point, treads[0].point),
                                               vec3_sub(treads[2].point, treads[0].point)),
                                    normal) < 0)
            swap(&treads[1], &treads[2]);
    }
    return FOOTPRINT_POINTS;
}
