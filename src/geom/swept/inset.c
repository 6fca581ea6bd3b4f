#include "geom/swept/inset.h"

#include "geom/swept/edge_tree.h"

#define SHARP_NOTCH 100 // degrees of turn; a mitre beyond this would cut far into the stroke
#define FAN_STEP 30
#define SAFE_SHARE 0.9

// An edge and the point that it starts from, which is at origin + depth * velocity.
typedef struct Front {
    Vec3 direction;
    Vec3 origin, velocity;
    double collapse; // the depth at which it has no length
    uint32_t previous, next;
    bool gone;
} Front;

typedef struct Collapse {
    double depth;
    uint32_t front;
} Collapse;

Inset inset_create(const Outline *outline, size_t first_loop, size_t loop_count) {
    Inset inset = {.depth = INFINITY};
    ARRAY(Front) fronts = {0};
    const CurveSample *points = outline->points.items;
    for (size_t l = first_loop; l < first_loop + loop_count; l++) {
        const Loop *loop = &outline->loops.items[l];
        const size_t first = fronts.count;
        for (uint32_t i = loop->first; i < loop->first + loop->count; i++) {
            const Vec3 at = points[i].position;
            const Vec3 in = vec3_normalize(vec3_sub(at, points[loop_previous(loop, i)].position));
            const Vec3 out = vec3_normalize(vec3_sub(points[loop_next(loop, i)].position, at));
            const double turn = scalar_degrees(scalar_atan2(vec3_cross(in, out).z, vec3_dot(in, out)));
            const int count = turn < -SHARP_NOTCH ? (int)ceil(-turn / FAN_STEP) : 1;
            for (int k = 0; k < count; k++) {
                const Vec3 between = flat_rotate(in, flat_direction(turn * (k + 0.5) / count));
                const bool last = k + 1 == count;
                ARRAY_PUSH(inset.outline.points, (CurveSample){at, k ? between : points[i].before,
                                                               last ? points[i].after : between});
                ARRAY_PUSH(fronts,
                           (Front){last ? out : flat_rotate(in, flat_direction(turn * (k + 1) / count))});
            }
        }
        ARRAY_PUSH(inset.outline.loops,
                   (Loop){(uint32_t)first, (uint32_t)(fronts.count - first), loop->hole});
    }
    inset.fronts = fronts.items;
    return inset;
}

void inset_free(Inset *inset) {
    outline_free(&inset->outline);
    free(inset->fronts);
    free(inset->queue.items);
    *inset = (Inset){0};
}

// The queue is a binary heap.
static void enqueue(Inset *inset, Collapse collapse) {
    size_t place = inset->queue.count;
    ARRAY_PUSH(inset->queue, collapse);
    for (; place && inset->queue.items[(place - 1) / 2].depth > collapse.depth; place = (place - 1) / 2)
        inset->queue.items[place] = inset->queue.items[(place - 1) / 2];
    inset->queue.items[place] = collapse;
}

static Collapse dequeue(Inset *inset) {
    Collapse *heap = inset->queue.items;
    const size_t count = --inset->queue.count;
    const Collapse first = heap[0], last = heap[count];
    size_t place = 0;
    for (size_t child; (child = 2 * place + 1) < count; place = child) {
        child += child + 1 < count && heap[child + 1].depth < heap[child].depth;
        if (heap[child].depth >= last.depth)
            break;
        heap[place] = heap[child];
    }
    heap[place] = last;
    return first;
}

static Vec3 front_at(const Front *front, double depth) {
    return vec3_add_scaled(front->origin, front->velocity, depth);
}

// Sends the point along the mitre of its two edges. If they face each other, it has to stay.
static void launch(Inset *inset, Front *front, Vec3 position, double depth) {
    const Vec3 sum = vec3_add(inset->fronts[front->previous].direction, front->direction);
    const double square = vec3_dot(sum, sum);
    front->velocity = square > 1e-12 ? vec3_scale(flat_left(sum), 2 / square) : vec3_all(0);
    front->origin = vec3_add_scaled(position, front->velocity, -depth);
}

static void foresee(Inset *inset, uint32_t index, double depth) {
    Front *front = &inset->fronts[index];
    const Front *next = &inset->fronts[front->next];
    const double length = vec3_dot(vec3_sub(front_at(next, depth), front_at(front, depth)), front->direction);
    const double shrinking = vec3_dot(vec3_sub(front->velocity, next->velocity), front->direction);
    front->collapse = shrinking > 1e-12 ? depth + scalar_max(length, 0) / shrinking : INFINITY;
    if (isfinite(front->collapse))
        enqueue(inset, (Collapse){front->collapse, index});
}

static void restart(Inset *inset) {
    inset->queue.count = 0;
    for (size_t l = 0; l < inset->outline.loops.count; l++) {
        const Loop *loop = &inset->outline.loops.items[l];
        for (uint32_t i = loop->first; i < loop->first + loop->count; i++) {
            Front *front = &inset->fronts[i];
            *front =
                (Front){front->direction, .previous = loop_previous(loop, i), .next = loop_next(loop, i)};
            launch(inset, front, inset->outline.points.items[i].position, 0);
        }
    }
    for (uint32_t i = 0; i < inset->outline.points.count; i++)
        foresee(inset, i, 0);
}

// Fails if a loop vanishes on the way.
static bool advance(Inset *inset, double depth) {
    if (depth < inset->depth)
        restart(inset);
    inset->depth = INFINITY;
    while (inset->queue.count && inset->queue.items->depth < depth) {
        const Collapse collapse = dequeue(inset);
        Front *front = &inset->fronts[collapse.front];
        Front *previous = &inset->fronts[front->previous], *next = &inset->fronts[front->next];
        if (front->gone || front->collapse != collapse.depth)
            continue;
        if (next->next == front->previous)
            return false;
        front->gone = true;
        previous->next = front->next;
        next->previous = front->previous;
        launch(inset, next, front_at(next, collapse.depth), collapse.depth);
        foresee(inset, front->previous, collapse.depth);
        foresee(inset, front->next, collapse.depth);
    }
    inset->depth = depth;
    return true;
}

void inset_positions(Inset *inset, double depth, Vec3 *positions) {
    advance(inset, depth);
    for (size_t l = 0; l < inset->outline.loops.count; l++) {
        const Loop *loop = &inset->outline.loops.items[l];
        uint32_t i = loop->first;
        while (inset->fronts[i].gone)
            i++;
        // A point whose edge is gone rides with the next one.
        for (uint32_t done = 0; done < loop->count; done++, i = loop_previous(loop, i))
            positions[i] =
                inset->fronts[i].gone ? positions[loop_next(loop, i)] : front_at(&inset->fronts[i], depth);
    }
}

static double distance_to_edge(const Edge *edge, Vec3 point) {
    const Vec3 chord = vec3_sub(edge->to, edge->from);
    const double share = vec3_dot(vec3_sub(point, edge->from), chord) / vec3_dot(chord, chord);
    return vec3_distance(point, vec3_lerp(edge->from, edge->to, scalar_clamp(share, 0, 1)));
}

static bool keeps_clear(const Edge *edge, const Edge *rim, const EdgeTree *rim_tree, double distance) {
    EdgeSearch search = edge_search(rim_tree, vec3_sub(vec3_min(edge->from, edge->to), vec3_all(distance)),
                                    vec3_add(vec3_max(edge->from, edge->to), vec3_all(distance)));
    while (edge_search_next(&search))
        if (distance_to_edge(&rim[search.found], edge->from) < distance ||
            distance_to_edge(edge, rim[search.found].from) < distance)
            return false;
    return true;
}

// The first test finds sides that have passed each other, and the second mitres that overlap.
static bool is_sound_at(Inset *inset, const Edge *rim, const EdgeTree *rim_tree, double depth) {
    if (!advance(inset, depth))
        return false;
    ARRAY(Edge) edges = {0};
    bool sound = true;
    for (size_t i = 0; sound && i < inset->outline.points.count; i++) {
        const Front *front = &inset->fronts[i];
        if (front->gone)
            continue;
        const Edge edge = {front_at(front, depth), front_at(&inset->fronts[front->next], depth)};
        sound = keeps_clear(&edge, rim, rim_tree, 0.98 * depth);
        if (vec3_distance(edge.from, edge.to) > 1e-6 * depth)
            ARRAY_PUSH(edges, edge);
    }
    EdgeTree tree = edge_tree_create(edges.items, sizeof(Edge), edges.count, rim_tree->budget);
    for (size_t i = 0; sound && i < edges.count; i++) {
        const Edge *edge = &edges.items[i];
        for (EdgeSearch search = edge_search(&tree, edge->from, edge->to);
             sound && edge_search_next(&search);) {
            const Edge *other = &edges.items[search.found];
            sound = !edges_cross(edge, other) || vec3_distance(edge->to, other->from) < 1e-4 * depth ||
                    vec3_distance(edge->from, other->to) < 1e-4 * depth;
        }
    }
    edge_tree_free(&tree);
    free(edges.items);
    return sound;
}

double inset_safe_depth(Inset *inset, double wanted) {
    const Outline *outline = &inset->outline;
    Edge *rim = memory_zeroed(outline->points.count, sizeof *rim);
    for (size_t l = 0; l < outline->loops.count; l++) {
        const Loop *loop = &outline->loops.items[l];
        for (uint32_t i = loop->first; i < loop->first + loop->count; i++)
            rim[i] =
                (Edge){outline->points.items[i].position, outline->points.items[loop_next(loop, i)].position};
    }
    int64_t budget = EDGE_TREE_BUDGET;
    EdgeTree tree = edge_tree_create(rim, sizeof *rim, outline->points.count, &budget);
    double depth = wanted;
    if (!is_sound_at(inset, rim, &tree, wanted / SAFE_SHARE)) {
        // Searching from the piece's own size gives one answer for any bevel that is too wide.
        double low = 0, high = vec3_largest(bounds_size(outline_bounds(outline))) / 2;
        for (int i = 0; i < 24 && high - low > 0.02 * high; i++) {
            const double middle = (low + high) / 2;
            *(middle < wanted / SAFE_SHARE && is_sound_at(inset, rim, &tree, middle) ? &low : &high) = middle;
        }
        depth = low * SAFE_SHARE;
    }
    edge_tree_free(&tree);
    free(rim);
    return budget < 0 ? -1 : depth;
}
