#include "geom/swept/builder.h"

#include "geom/normals.h"
#include "geom/triangulate.h"

enum { MOST_CAP_POINTS = 2 * TRIANGULATE_MAX_CORNERS };

bool builder_has_room(const Builder *builder, double count, Detail *detail, Complaint *complaint) {
    return (double)builder->positions.count + count <= SWEPT_MAX_VERTICES ||
           detail_exceed(detail, "vertices", SWEPT_MAX_VERTICES, complaint);
}

void builder_vertex(Builder *builder, Vec3 position, Vec3 normal, Vec2 uv) {
    const Float3 p = vec3_to_float(position), unit = vec3_to_float(vec3_normalize(normal));
    ARRAY_PUSH(builder->positions, (Float3){p.x + 0.0F, p.y + 0.0F, p.z + 0.0F}); // adding 0 turns -0 into 0
    ARRAY_PUSH(builder->normals, normal_is_absent(unit) ? NORMALS_UNUSED : unit);
    ARRAY_PUSH(builder->uvs, (Float2){(float)uv.x, (float)uv.y});
}

static void add_triangle(Builder *builder, size_t a, size_t b, size_t c) {
    const Float3 *at = builder->positions.items;
    if (!float3_equal(at[a], at[b]) && !float3_equal(at[b], at[c]) && !float3_equal(at[c], at[a]))
        ARRAY_PUSH(builder->triangles, (Triangle){{(uint32_t)a, (uint32_t)b, (uint32_t)c}});
}

void builder_quad(Builder *builder, size_t a, size_t b, size_t c, size_t d) {
    add_triangle(builder, a, b, c);
    add_triangle(builder, a, c, d);
}

Mesh builder_finish(Builder *builder) {
    Mesh mesh = {.positions = builder->positions.items,
                 .normals = builder->normals.items,
                 .uvs = builder->uvs.items,
                 .vertex_count = builder->positions.count,
                 .triangles = builder->triangles.items,
                 .triangle_count = builder->triangles.count};
    *builder = (Builder){0};
    if (!mesh.triangle_count)
        mesh_free(&mesh);
    return mesh;
}

Columns columns_of(const Outline *outlines, size_t count, const bool *hidden) {
    Columns columns = {0};
    const CurveSample *points = outlines->points.items;
    for (size_t l = 0; l < outlines->loops.count; l++) {
        const Loop *loop = &outlines->loops.items[l];
        const size_t first = columns.count;
        double length = 0;
        for (uint32_t i = loop->first; i < loop->first + loop->count; i++) {
            if (hidden && hidden[i])
                continue;
            bool fresh = i == loop->first || (hidden && hidden[i - 1]);
            for (size_t k = 0; k < count; k++)
                fresh |= sample_is_corner(&outlines[k].points.items[i]);
            if (fresh)
                ARRAY_PUSH(columns, (Column){i, false, false, length});
            length += vec3_distance(points[i].position, points[loop_next(loop, i)].position);
            ARRAY_PUSH(columns, (Column){loop_next(loop, i), true, true, length});
        }
        for (size_t i = first; i < columns.count && length > 0; i++)
            columns.items[i].share /= length;
    }
    return columns;
}

void builder_join_rows(Builder *builder, const Columns *columns) {
    const size_t row = builder->positions.count - columns->count, before = row - columns->count;
    for (size_t i = 1; i < columns->count; i++)
        if (columns->items[i].joined)
            builder_quad(builder, before + i - 1, before + i, row + i, row + i - 1);
}

static Vec2 cap_uv(const Cap *cap, Vec3 point) {
    const Vec3 size = vec3_max(bounds_size(cap->frame), vec3_all(1e-30)),
               offset = vec3_sub(point, cap->frame.min);
    return (Vec2){cap->back ? 1 - offset.x / size.x : offset.x / size.x, offset.y / size.y};
}

static void cap_piece(Builder *builder, const Cap *cap, const Loop *loops, size_t loop_count) {
    const CurveSample *points = cap->outline->points.items;
    const size_t base = builder->positions.count;
    ARRAY(Vec2) flat = {0};
    ARRAY(uint32_t) ends = {0};
    for (const Loop *loop = loops; loop < loops + loop_count; loop++) {
        uint32_t distinct = 0;
        for (uint32_t i = loop->first; i < loop->first + loop->count; i++)
            distinct += !flat_equal(points[i].position, points[loop_next(loop, i)].position);
        for (uint32_t i = loop->first; i < loop->first + loop->count; i++) {
            if (distinct >= 3 && flat_equal(points[i].position, points[loop_next(loop, i)].position))
                continue;
            ARRAY_PUSH(flat, (Vec2){points[i].position.x, points[i].position.y});
            builder_vertex(builder, cap->positions[i], cap->normal, cap_uv(cap, points[i].position));
        }
        ARRAY_PUSH(ends, (uint32_t)flat.count);
    }
    const size_t count = flat.count + 2 * loop_count - 4;
    Triangle *triangles = memory_zeroed(count, sizeof *triangles);
    triangulate_with_holes(flat.items, ends.items, (uint32_t)loop_count, triangles);
    for (size_t i = 0; i < count; i++) {
        const uint32_t *corners = triangles[i].corners;
        add_triangle(builder, base + corners[0], base + corners[1 + cap->back],
                     base + corners[2 - cap->back]);
    }
    free(triangles);
    free(ends.items);
    free(flat.items);
}

bool builder_cap(Builder *builder, const Cap *cap, Detail *detail, Complaint *complaint) {
    if (!builder_has_room(builder, (double)cap->outline->points.count, detail, complaint))
        return false;
    for (size_t l = 0, size; l < cap->outline->loops.count; l += size) {
        const Loop *loops = &cap->outline->loops.items[l];
        size = outline_piece_size(cap->outline, l);
        if (loops[size - 1].first + loops[size - 1].count - loops->first > MOST_CAP_POINTS)
            return detail_exceed(detail, "points round one flat face", MOST_CAP_POINTS, complaint);
        cap_piece(builder, cap, loops, size);
    }
    return true;
}
