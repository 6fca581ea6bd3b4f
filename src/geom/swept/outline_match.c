// Loops are matched by the share of their length, counted from where each passes to the right of its own
// middle. Every loop gets a point wherever any of them has one, so that all keep their corners.
#include "geom/swept/outline.h"

#define SAME_SHARE 1e-6

typedef ARRAY(double) Shares;

static bool are_like_polygons(const Outline *outlines, size_t count, size_t loop_index) {
    for (const Outline *outline = outlines; outline < outlines + count; outline++) {
        const Loop *loop = &outline->loops.items[loop_index];
        if (loop->count != outlines->loops.items[loop_index].count)
            return false;
        for (uint32_t i = 0; i < loop->count; i++)
            if (!sample_is_corner(&outline->points.items[loop->first + i]))
                return false;
    }
    return true;
}

// Sets each point's `t` to its share, from 0 to below 1.
static void measure_loop(Outline *outline, const Loop *loop) {
    CurveSample *points = outline->points.items;
    const double level = bounds_center(outline_loop_bounds(outline, loop)).y;
    double length = 0, start = 0, rightmost = -INFINITY;
    for (uint32_t i = loop->first; i < loop->first + loop->count; i++) {
        const Vec3 a = points[i].position, b = points[loop_next(loop, i)].position;
        if ((a.y <= level) != (b.y <= level)) {
            const Vec3 crossing = vec3_lerp(a, b, (level - a.y) / (b.y - a.y));
            start = crossing.x > rightmost ? length + vec3_distance(a, crossing) : start;
            rightmost = scalar_max(crossing.x, rightmost);
        }
        points[i].t = length;
        length += vec3_distance(a, b);
    }
    for (uint32_t i = loop->first; i < loop->first + loop->count; i++) {
        const double share = (points[i].t - start) / length;
        points[i].t = share < -SAME_SHARE ? share + 1 : share > 1 - SAME_SHARE ? 0 : scalar_max(share, 0);
    }
}

static int compare_shares(const void *a, const void *b) {
    const double first = *(const double *)a, second = *(const double *)b;
    return (first > second) - (first < second);
}

static Shares gather_shares(Outline *outlines, size_t count, size_t loop_index) {
    Shares shares = {0};
    ARRAY_RESERVE(shares, 1);
    for (Outline *outline = outlines; outline < outlines + count; outline++) {
        const Loop *loop = &outline->loops.items[loop_index];
        measure_loop(outline, loop);
        for (uint32_t i = 0; i < loop->count; i++)
            ARRAY_PUSH(shares, outline->points.items[loop->first + i].t);
    }
    qsort(shares.items, shares.count, sizeof(double), compare_shares);
    size_t kept = 0;
    for (size_t i = 0; i < shares.count; i++)
        if (!kept || shares.items[i] > shares.items[kept - 1] + SAME_SHARE)
            shares.items[kept++] = shares.items[i];
    shares.count = kept;
    return shares;
}

static void resample(const Outline *outline, const Loop *loop, const Shares *shares, Outline *result) {
    const CurveSample *points = outline->points.items;
    uint32_t ahead = loop->first, passed = 0;
    for (uint32_t i = loop->first; i < loop->first + loop->count; i++)
        if (points[i].t < points[loop_previous(loop, i)].t)
            ahead = i;
    ARRAY_PUSH(result->loops, (Loop){(uint32_t)result->points.count, (uint32_t)shares->count, loop->hole});
    for (size_t i = 0; i < shares->count; i++) {
        const double share = shares->items[i];
        for (; passed < loop->count && points[ahead].t < share; passed++)
            ahead = loop_next(loop, ahead);
        const CurveSample *from = &points[loop_previous(loop, ahead)], *to = &points[ahead];
        const double low = from->t - (passed == 0), high = to->t + (passed == loop->count);
        ARRAY_PUSH(result->points, high <= share + SAME_SHARE
                                       ? *to
                                       : outline_between(from, to, (share - low) / (high - low)));
    }
}

bool outlines_match(Outline *outlines, size_t count) {
    Outline *matched = memory_zeroed(count, sizeof *matched);
    bool fits = true;
    for (size_t l = 0; fits && l < outlines->loops.count; l++) {
        const bool alike = are_like_polygons(outlines, count, l);
        const Shares shares = alike ? (Shares){0} : gather_shares(outlines, count, l);
        fits = (matched->points.count + shares.count) * count <= OUTLINE_MAX_POINTS;
        for (size_t i = 0; fits && i < count; i++) {
            if (alike)
                outline_append(&matched[i], &outlines[i], l, 1);
            else
                resample(&outlines[i], &outlines[i].loops.items[l], &shares, &matched[i]);
        }
        free(shares.items);
    }
    for (size_t i = 0; i < count; i++) {
        outline_free(&outlines[i]);
        outlines[i] = matched[i];
    }
    free(matched);
    return fits;
}
