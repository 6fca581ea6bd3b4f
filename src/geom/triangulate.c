// Ear clipping: an ear is a convex corner whose triangle the rest of the outline stays out of.
//
// Cutting an ear can only make ears of its two neighbours, so each round tests just the neighbours of the
// last round's cuts. Putting them off for a round spreads the cuts along the outline, where a fan of slivers
// would otherwise grow. Intruders are sought in a tree of boxes over the corners in Morton order.
#include "geom/triangulate.h"

enum {
    LEAF_CORNERS = 8,
    MAX_TOUCHES = 128,   // corners on an ear's edges; heaps of them would take long, so it is given up
    MAX_RESTARTS = 8,    // times that every corner is tested again when no ear is left
    FORCED_CHOICES = 32, // corners to choose among when one must go although it is no ear
};

typedef struct Corner {
    Vec2 point;
    uint32_t previous, next;
    uint32_t leaf;
    uint32_t due; // the round in which it is next tested
    bool cut;
} Corner;

// Node 1 is the root, and node n has the children 2n and 2n + 1.
typedef struct Node {
    Vec2 min, max;
    uint32_t remaining;
} Node;

// Runs counter-clockwise.
typedef struct Outline {
    Corner *corners;
    uint32_t count, remaining;
    uint32_t cursor; // some corner that remains
    Node *nodes;
    uint64_t *order; // the corners, leaf by leaf, in the low halves; Morton codes in the high ones
    uint32_t first_leaf;
    uint32_t round, *waiting, waiting_count; // the corners that are due in the next round
    Triangle *output;
} Outline;

typedef struct Ear {
    Vec2 points[3]; // the tip is in the middle, so side 2 is the new diagonal
    Node box;
    int touches;
} Ear;

static inline double side_of_ear(const Ear *ear, int side, Vec2 point) {
    return vec2_side(ear->points[side], ear->points[(side + 1) % 3], point);
}

static Node box_empty(void) {
    return (Node){{INFINITY, INFINITY}, {-INFINITY, -INFINITY}, 0};
}

static void box_include(Node *box, Vec2 point) {
    box->min = (Vec2){scalar_min(box->min.x, point.x), scalar_min(box->min.y, point.y)};
    box->max = (Vec2){scalar_max(box->max.x, point.x), scalar_max(box->max.y, point.y)};
    box->remaining++;
}

// The place of `value` in its range as 16 bits, with a gap after each.
static uint64_t spread_bits(double value, double low, double high) {
    uint32_t step = high > low ? (uint32_t)((value - low) / (high - low) * UINT16_MAX) : 0;
    uint64_t spread = 0;
    for (int bit = 0; bit < 16; bit++)
        spread |= (uint64_t)(step >> bit & 1) << 2 * bit;
    return spread;
}

static int compare_keys(const void *a, const void *b) {
    uint64_t first = *(const uint64_t *)a, second = *(const uint64_t *)b;
    return (first > second) - (first < second);
}

static void sort_corners(Outline *outline) {
    Node all = box_empty();
    outline->order = memory_resize(NULL, outline->count, sizeof(uint64_t));
    for (uint32_t i = 0; i < outline->count; i++) {
        outline->order[i] = i;
        box_include(&all, outline->corners[i].point);
    }
    if (outline->count <= LEAF_CORNERS)
        return;
    for (uint32_t i = 0; i < outline->count; i++) {
        Vec2 p = outline->corners[i].point;
        outline->order[i] |=
            spread_bits(p.x, all.min.x, all.max.x) << 32 | spread_bits(p.y, all.min.y, all.max.y) << 33;
    }
    qsort(outline->order, outline->count, sizeof(uint64_t), compare_keys);
}

static Corner *corner_in_order(const Outline *outline, uint32_t place) {
    return &outline->corners[(uint32_t)outline->order[place]];
}

static void build_tree(Outline *outline) {
    outline->first_leaf = 1;
    while (outline->first_leaf * LEAF_CORNERS < outline->count)
        outline->first_leaf *= 2;
    outline->nodes = memory_resize(NULL, 2 * outline->first_leaf, sizeof(Node));
    for (uint32_t node = 0; node < 2 * outline->first_leaf; node++)
        outline->nodes[node] = box_empty();
    sort_corners(outline);
    for (uint32_t i = 0; i < outline->count; i++) {
        Corner *corner = corner_in_order(outline, i);
        corner->leaf = outline->first_leaf + i / LEAF_CORNERS;
        for (uint32_t node = corner->leaf; node; node /= 2)
            box_include(&outline->nodes[node], corner->point);
    }
}

static bool ear_misses_box(const Ear *ear, const Node *box) {
    if (box->min.x > ear->box.max.x || box->max.x < ear->box.min.x || box->min.y > ear->box.max.y ||
        box->max.y < ear->box.min.y)
        return true;
    for (int side = 0; side < 3; side++) {
        Vec2 from = ear->points[side], to = ear->points[(side + 1) % 3];
        Vec2 leftmost = {to.y > from.y ? box->min.x : box->max.x, to.x > from.x ? box->max.y : box->min.y};
        if (vec2_side(from, to, leftmost) < 0)
            return true;
    }
    return false;
}

static bool corner_intrudes(const Outline *outline, const Corner *corner, Ear *ear) {
    bool on[3];
    for (int side = 0; side < 3; side++) {
        double depth = side_of_ear(ear, side, corner->point);
        if (depth < 0)
            return false;
        on[side] = depth == 0;
    }
    if ((!on[0] && !on[1]) || ++ear->touches > MAX_TOUCHES)
        return true;
    // A corner on the ear's old edges, as across a slit, is in the way only if one of its edges leads inside.
    for (int end = 0; end < 2; end++) {
        Vec2 toward = outline->corners[end ? corner->next : corner->previous].point;
        bool inside = true;
        for (int side = 0; side < 3; side++)
            inside &= !on[side] || side_of_ear(ear, side, toward) > 0;
        if (inside)
            return true;
    }
    return false;
}

static bool node_intrudes(const Outline *outline, uint32_t node, Ear *ear) {
    if (!outline->nodes[node].remaining || ear_misses_box(ear, &outline->nodes[node]))
        return false;
    if (node < outline->first_leaf)
        return node_intrudes(outline, 2 * node, ear) || node_intrudes(outline, 2 * node + 1, ear);
    uint32_t first = (node - outline->first_leaf) * LEAF_CORNERS;
    for (uint32_t i = first; i < first + LEAF_CORNERS && i < outline->count; i++)
        if (!corner_in_order(outline, i)->cut && corner_intrudes(outline, corner_in_order(outline, i), ear))
            return true;
    return false;
}

// Positive at a convex corner.
static double turn_at(const Outline *outline, uint32_t index) {
    const Corner *corners = outline->corners, *tip = &corners[index];
    return vec2_side(corners[tip->previous].point, tip->point, corners[tip->next].point);
}

static bool is_ear(const Outline *outline, uint32_t index) {
    if (turn_at(outline, index) <= 0)
        return false;
    const Corner *corners = outline->corners, *tip = &corners[index];
    Ear ear = {{corners[tip->previous].point, tip->point, corners[tip->next].point}, box_empty(), 0};
    for (int i = 0; i < 3; i++)
        box_include(&ear.box, ear.points[i]);
    return !node_intrudes(outline, 1, &ear);
}

// A repeated point, or one at which the outline doubles back. A point along a straight edge is neither: it
// stays until it is an ear, since a neighbouring polygon may need it.
static bool is_spike(const Outline *outline, uint32_t index) {
    const Corner *corners = outline->corners, *tip = &corners[index];
    Vec2 a = corners[tip->previous].point, b = tip->point, c = corners[tip->next].point;
    return turn_at(outline, index) == 0 && (a.x - b.x) * (c.x - b.x) + (a.y - b.y) * (c.y - b.y) >= 0;
}

static void test_next_round(Outline *outline, uint32_t index) {
    if (outline->corners[index].due <= outline->round)
        outline->waiting[outline->waiting_count++] = index;
    outline->corners[index].due = outline->round + 1;
}

// Spikes that a cut leaves go at once, because they hide which side of the outline is inside.
static void cut_corner(Outline *outline, uint32_t index) {
    while (outline->remaining > 2) {
        Corner *tip = &outline->corners[index];
        *outline->output++ = (Triangle){{tip->previous, index, tip->next}};
        tip->cut = true;
        outline->remaining--;
        for (uint32_t node = tip->leaf; node; node /= 2)
            outline->nodes[node].remaining--;
        outline->corners[tip->previous].next = outline->cursor = tip->next;
        outline->corners[tip->next].previous = tip->previous;
        test_next_round(outline, tip->previous);
        test_next_round(outline, tip->next);
        index = is_spike(outline, tip->previous) ? tip->previous : tip->next;
        if (!is_spike(outline, index))
            return;
    }
}

// The outline crosses itself, or rounding hides its ears. The smallest triangle does the least harm.
static void force_cut(Outline *outline) {
    uint32_t best = outline->cursor, index = best;
    for (int i = 1; i < FORCED_CHOICES; i++) {
        index = outline->corners[index].next;
        if (fabs(turn_at(outline, index)) < fabs(turn_at(outline, best)))
            best = index;
    }
    cut_corner(outline, best);
}

static void cut_all(Outline *outline) {
    for (uint32_t i = 0; i < outline->count; i++)
        if (!outline->corners[i].cut && is_spike(outline, i))
            cut_corner(outline, i);
    uint32_t *spare = memory_resize(NULL, outline->count, sizeof *spare);
    for (int restarts = 0; outline->remaining > 2;) {
        if (!outline->waiting_count && restarts++ < MAX_RESTARTS) {
            for (uint32_t i = 0; i < outline->count; i++)
                test_next_round(outline, i);
        } else if (!outline->waiting_count) {
            force_cut(outline);
        }
        uint32_t *due = outline->waiting, due_count = outline->waiting_count;
        outline->waiting = spare;
        outline->waiting_count = 0;
        outline->round++;
        for (uint32_t i = 0; i < due_count; i++) {
            const Corner *corner = &outline->corners[due[i]];
            if (!corner->cut && corner->due == outline->round && is_ear(outline, due[i]))
                cut_corner(outline, due[i]);
        }
        spare = due;
    }
    free(spare);
}

// Splits at the first corner if it can, as most programs do, which matters when the face is not flat.
static void split_quad(const Vec2 *points, double winding, Triangle *triangles) {
    uint32_t from = winding * vec2_side(points[0], points[1], points[2]) <= 0 ||
                    winding * vec2_side(points[0], points[2], points[3]) <= 0;
    if (winding * vec2_side(points[1], points[2], points[3]) < 0 ||
        winding * vec2_side(points[1], points[3], points[0]) < 0)
        from = 0;
    triangles[0] = (Triangle){{from, from + 1, from + 2}};
    triangles[1] = (Triangle){{from, from + 2, (from + 3) % 4}};
}

void triangulate_polygon(const Vec2 *points, uint32_t count, Triangle *triangles) {
    if (count <= 3) {
        triangles[0] = (Triangle){{0, 1, 2}};
        return;
    }
    double doubled_area = 0;
    for (uint32_t i = 2; i < count; i++)
        doubled_area += vec2_side(points[0], points[i - 1], points[i]);
    double winding = doubled_area < 0 ? -1 : 1;
    if (count == 4) {
        split_quad(points, winding, triangles);
        return;
    }
    Outline outline = {
        .corners = memory_resize(NULL, count, sizeof(Corner)),
        .count = count,
        .remaining = count,
        .waiting = memory_resize(NULL, count, sizeof(uint32_t)),
        .output = triangles,
    };
    for (uint32_t i = 0; i < count; i++)
        outline.corners[i] = (Corner){
            .point = {points[i].x, winding * points[i].y},
            .previous = (i + count - 1) % count,
            .next = (i + 1) % count,
        };
    build_tree(&outline);
    cut_all(&outline);
    free(outline.corners);
    free(outline.nodes);
    free(outline.order);
    free(outline.waiting);
}
