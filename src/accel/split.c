#include "accel/split.h"

#include <math.h>

enum {
    MOST_BINS = 32,
    SAMPLE_SIZE = 1024, // more items than this say little more about the best plane
};

LANES_INLINE uint32_t weight_of(const BvhItem *item) {
    return item->kind == BVH_INSTANCE ? BVH_WIDTH : 1;
}

Span span_measure(const BvhItem *items, uint32_t first, uint32_t count) {
    Box all = box_empty(), centers = box_empty();
    uint32_t weight = 0, kinds = 0;
    for (const BvhItem *item = items + first; item < items + first + count; item++) {
        Box box = box_of(item);
        Floats center = box.min + box.max;
        all = box_merge(all, box);
        centers = box_merge(centers, (Box){center, center});
        weight += weight_of(item);
        kinds |= 1U << item->kind;
    }
    return (Span){all, centers, first, count, weight, kinds};
}

float span_area(const Span *span) {
    return box_area(span->box);
}

static bool is_mixed(const Span *span) {
    return (span->kinds & (span->kinds - 1)) != 0;
}

bool span_fits_leaf(const Span *span) {
    return span->weight <= BVH_WIDTH && !is_mixed(span);
}

static void cut(const BvhItem *items, const Span *span, uint32_t lower_count, Span halves[2]) {
    halves[0] = span_measure(items, span->first, lower_count);
    halves[1] = span_measure(items, span->first + lower_count, span->count - lower_count);
}

void span_halve(BvhItem *items, const Span *span, Span halves[2]) {
    cut(items, span, span->count / 2, halves);
}

typedef struct Bins {
    Floats start, scale; // a centre's bin is (centre - start) * scale
    int count;
    Box boxes[3][MOST_BINS];
    uint32_t weights[3][MOST_BINS];
} Bins;

static void fill_bins(Bins *bins, const BvhItem *items, const Span *span) {
    bins->count = span->count >= 4 * MOST_BINS ? MOST_BINS : 6 + (int)span->count / 5;
    Floats extent = span->centers.max - span->centers.min;
    bins->start = span->centers.min;
    bins->scale = vkeep(extent > 1e-30F, (float)bins->count * 0.9999F / extent);
    for (int axis = 0; axis < 3; axis++) {
        for (int bin = 0; bin < bins->count; bin++) {
            bins->boxes[axis][bin] = box_empty();
            bins->weights[axis][bin] = 0;
        }
    }
    // An uneven stride keeps the sample from falling into step with the rows of a grid.
    uint32_t stride = span->count / SAMPLE_SIZE;
    for (uint32_t i = 0; i < span->count;
         i += 1 + (uint32_t)((uint64_t)(i * 0x9e3779b9U) * 2 * stride >> 32)) {
        const BvhItem *item = &items[span->first + i];
        Box box = box_of(item);
        Ints bin = vto_int((box.min + box.max - bins->start) * bins->scale);
#pragma GCC unroll 3
        for (int axis = 0; axis < 3; axis++) {
            bins->boxes[axis][bin[axis]] = box_merge(bins->boxes[axis][bin[axis]], box);
            bins->weights[axis][bin[axis]] += weight_of(item);
        }
    }
}

// A leaf costs the same however full it is. An empty side gives NaN, which never wins.
LANES_INLINE float cost_of(Box box, uint32_t weight) {
    uint32_t leaves = (weight + BVH_WIDTH - 1) / BVH_WIDTH;
    return box_area(box) * (float)leaves;
}

typedef struct Plane {
    int axis;
    int bin; // the first one above the plane; 0 if no plane divides the items
} Plane;

static Plane cheapest_plane(const Bins *bins) {
    Plane best = {0, 0};
    float least = INFINITY;
    for (int axis = 0; axis < 3; axis++) {
        float above[MOST_BINS] = {0};
        Box box = box_empty();
        uint32_t weight = 0;
        for (int bin = bins->count - 1; bin > 0; bin--) {
            box = box_merge(box, bins->boxes[axis][bin]);
            weight += bins->weights[axis][bin];
            above[bin] = cost_of(box, weight);
        }
        box = box_empty();
        weight = 0;
        for (int bin = 1; bin < bins->count; bin++) {
            box = box_merge(box, bins->boxes[axis][bin - 1]);
            weight += bins->weights[axis][bin - 1];
            float cost = cost_of(box, weight) + above[bin];
            best = cost < least ? (Plane){axis, bin} : best;
            least = cost < least ? cost : least;
        }
    }
    return best;
}

// Swaps every item, which is cheaper than a branch that cannot be predicted.
LANES_INLINE uint32_t move_if(BvhItem *run, uint32_t index, uint32_t lower_count, bool is_lower) {
    BvhItem item = run[index];
    run[index] = run[lower_count];
    run[lower_count] = item;
    return lower_count + is_lower;
}

int span_split(BvhItem *items, const Span *span, Span halves[2]) {
    BvhItem *run = items + span->first;
    uint32_t lower_count = 0;
    if (span->weight <= BVH_WIDTH && is_mixed(span)) {
        for (uint32_t i = 0, kind = run[0].kind; i < span->count; i++)
            lower_count = move_if(run, i, lower_count, run[i].kind == kind);
        cut(items, span, lower_count, halves);
        return 0;
    }

    Bins bins;
    fill_bins(&bins, items, span);
    Plane plane = cheapest_plane(&bins);
    if (!plane.bin) {
        span_halve(items, span, halves);
        return 0;
    }
    const int axis = plane.axis;
    const float start = bins.start[axis], scale = bins.scale[axis], limit = (float)plane.bin;
    for (uint32_t i = 0; i < span->count; i++)
        lower_count =
            move_if(run, i, lower_count, (run[i].min[axis] + run[i].max[axis] - start) * scale < limit);
    cut(items, span, lower_count, halves);
    return axis;
}
