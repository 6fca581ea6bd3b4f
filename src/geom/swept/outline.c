#include "geom/swept/outline.h"

void outline_free(Outline *outline) {
    free(outline->points.items);
    free(outline->loops.items);
    *outline = (Outline){0};
}

size_t outline_loose_start(const Outline *outline) {
    if (!outline->loops.count)
        return 0;
    const Loop *last = &outline->loops.items[outline->loops.count - 1];
    return last->first + last->count;
}

void outline_line_to(Outline *outline, Vec3 position) {
    Vec3 tangent = {0};
    if (outline->points.count > outline_loose_start(outline)) {
        CurveSample *last = &outline->points.items[outline->points.count - 1];
        if (flat_equal(last->position, position))
            return;
        tangent = vec3_normalize(vec3_sub(position, last->position));
        sample_join(last, last->before, tangent);
    }
    ARRAY_PUSH(outline->points, (CurveSample){position, tangent, tangent});
}

void outline_close(Outline *outline) {
    const size_t first = outline_loose_start(outline);
    if (outline->points.count < first + 3) {
        outline->points.count = first;
        return;
    }
    Loop loop = {(uint32_t)first, (uint32_t)(outline->points.count - first)};
    const Vec3 start = outline->points.items[first].position;
    const double gap = vec3_distance(start, outline->points.items[outline->points.count - 1].position);
    if (gap > 1e-9 * outline_loop_length(outline, &loop))
        outline_line_to(outline, start);
    CurveSample *points = outline->points.items;
    outline->points.count--; // the last point is the first again
    sample_join(&points[first], points[outline->points.count].before, points[first].after);
    loop.count = (uint32_t)(outline->points.count - first);
    if (loop.count >= 3)
        ARRAY_PUSH(outline->loops, loop);
    else
        outline->points.count = first;
}

void outline_append(Outline *outline, const Outline *other, size_t first_loop, size_t loop_count) {
    for (size_t i = first_loop; i < first_loop + loop_count; i++) {
        const Loop loop = other->loops.items[i];
        ARRAY_PUSH(outline->loops, (Loop){(uint32_t)outline->points.count, loop.count, loop.hole});
        for (uint32_t k = 0; k < loop.count; k++)
            ARRAY_PUSH(outline->points, other->points.items[loop.first + k]);
    }
}

size_t outline_piece_size(const Outline *outline, size_t first_loop) {
    size_t end = first_loop + 1;
    while (end < outline->loops.count && outline->loops.items[end].hole)
        end++;
    return end - first_loop;
}

double outline_loop_area(const Outline *outline, const Loop *loop) {
    const CurveSample *points = outline->points.items + loop->first;
    double doubled = 0;
    for (uint32_t i = 2; i < loop->count; i++)
        doubled += flat_side(points[0].position, points[i - 1].position, points[i].position);
    return doubled / 2;
}

double outline_loop_length(const Outline *outline, const Loop *loop) {
    const CurveSample *points = outline->points.items;
    double length = 0;
    for (uint32_t i = loop->first; i < loop->first + loop->count; i++)
        length += vec3_distance(points[i].position, points[loop_next(loop, i)].position);
    return length;
}

Bounds outline_loop_bounds(const Outline *outline, const Loop *loop) {
    Bounds bounds = bounds_empty();
    for (uint32_t i = loop->first; i < loop->first + loop->count; i++)
        bounds = bounds_include(bounds, outline->points.items[i].position);
    return bounds;
}

Bounds outline_bounds(const Outline *outline) {
    return outline_loop_bounds(outline, &(Loop){0, (uint32_t)outline->points.count});
}

double outline_reach(const Outline *outline) {
    double reach = 0;
    for (size_t i = 0; i < outline->points.count; i++)
        reach = scalar_max(vec3_length(outline->points.items[i].position), reach);
    return reach;
}

void outline_reverse(Outline *outline) {
    for (size_t i = 0; i < outline->loops.count; i++) {
        const Loop *loop = &outline->loops.items[i];
        CurveSample *points = outline->points.items + loop->first;
        for (uint32_t low = 1, high = loop->count - 1; low < high; low++, high--) {
            const CurveSample held = points[low];
            points[low] = points[high];
            points[high] = held;
        }
        for (uint32_t k = 0; k < loop->count; k++)
            points[k] = (CurveSample){points[k].position, vec3_scale(points[k].after, -1),
                                      vec3_scale(points[k].before, -1)};
    }
}

void outline_transform(Outline *outline, Vec2 scale, Vec2 offset) {
    const Vec3 factors = {scale.x, scale.y, 0};
    for (size_t i = 0; i < outline->points.count; i++) {
        CurveSample *point = &outline->points.items[i];
        point->position = vec3_add(vec3_mul(point->position, factors), (Vec3){offset.x, offset.y, 0});
        point->before = vec3_normalize(vec3_mul(point->before, factors));
        point->after = vec3_normalize(vec3_mul(point->after, factors));
    }
}

CurveSample outline_between(const CurveSample *from, const CurveSample *to, double share) {
    const Vec3 tangent = vec3_normalize(vec3_lerp(from->after, to->before, share));
    return (CurveSample){vec3_lerp(from->position, to->position, share), tangent, tangent};
}

static double edge_pieces(const Outline *outlines, size_t count, uint32_t from, uint32_t to, double length) {
    double longest = 0;
    for (const Outline *outline = outlines; outline < outlines + count; outline++)
        longest = scalar_max(
            vec3_distance(outline->points.items[from].position, outline->points.items[to].position), longest);
    return scalar_max(ceil(longest / length - 1e-3), 1); // edges that are equal but for rounding must agree
}

bool outlines_subdivide(Outline *outlines, size_t count, double length) {
    double *pieces = memory_zeroed(outlines->points.count, sizeof *pieces), total = 0;
    for (size_t l = 0; l < outlines->loops.count; l++) {
        const Loop *loop = &outlines->loops.items[l];
        for (uint32_t i = loop->first; i < loop->first + loop->count; i++)
            total += pieces[i] = edge_pieces(outlines, count, i, loop_next(loop, i), length);
    }
    const bool fits = total * (double)count <= OUTLINE_MAX_POINTS;
    for (Outline *outline = outlines; fits && outline < outlines + count; outline++) {
        const CurveSample *points = outline->points.items;
        CurveSamples finer = {0};
        for (size_t l = 0; l < outline->loops.count; l++) {
            const Loop loop = outline->loops.items[l];
            const size_t first = finer.count;
            for (uint32_t i = loop.first; i < loop.first + loop.count; i++) {
                ARRAY_PUSH(finer, points[i]);
                for (int k = 1; k < pieces[i]; k++)
                    ARRAY_PUSH(finer,
                               outline_between(&points[i], &points[loop_next(&loop, i)], k / pieces[i]));
            }
            outline->loops.items[l] = (Loop){(uint32_t)first, (uint32_t)(finer.count - first), loop.hole};
        }
        free(outline->points.items);
        outline->points = finer;
    }
    free(pieces);
    return fits;
}
