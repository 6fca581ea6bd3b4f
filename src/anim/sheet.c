#include "anim/sheet.h"

#include "geom/normals.h"

#include <string.h>

enum { SPAN = 4096 };

// The two other corners of a triangle, as seen from one.
typedef struct Blade {
    uint32_t ahead, behind;
} Blade;

// A fan is the triangles round the vertices that share a position and a normal. Its widest blade is first.
typedef struct Fans {
    uint32_t *of_vertex;
    uint32_t *starts; // by fan, and one more
    Blade *blades;
} Fans;

typedef struct Spans {
    size_t count;
    SpanTask *task;
    void *context;
} Spans;

static void run_span(void *context, size_t index, int worker) {
    (void)worker;
    const Spans *spans = context;
    spans->task(spans->context, index * SPAN,
                (index + 1) * SPAN < spans->count ? (index + 1) * SPAN : spans->count);
}

void spans_for(Pool *pool, size_t count, SpanTask *task, void *context) {
    pool_for(count > SPAN ? pool : NULL, (count + SPAN - 1) / SPAN, run_span, &(Spans){count, task, context});
}

void sheet_free(Sheet *sheet) {
    free(sheet->positions);
    free(sheet->normals);
    free(sheet->spare);
    free(sheet->twins);
    if (sheet->fans) {
        free(sheet->fans->of_vertex);
        free(sheet->fans->starts);
        free(sheet->fans->blades);
        free(sheet->fans);
    }
    *sheet = (Sheet){0};
}

void sheet_open(Sheet *sheet, const Mesh *rest, Pool *pool) {
    const size_t count = rest->vertex_count;
    sheet_free(sheet);
    *sheet = (Sheet){*rest,
                     pool,
                     count,
                     memory_aligned(count, sizeof(Float3)),
                     rest->normals ? memory_aligned(count, sizeof(Float3)) : NULL,
                     memory_aligned(count, sizeof(Float3))};
}

void sheet_reset(Sheet *sheet) {
    if (sheet->count)
        memcpy(sheet->positions, sheet->rest.positions, sheet->count * sizeof(Float3));
    if (sheet->normals)
        memcpy(sheet->normals, sheet->rest.normals, sheet->count * sizeof(Float3));
}

typedef struct Transforming {
    Sheet *sheet;
    const Affine *transform;
} Transforming;

static void transform_span(void *context, size_t first, size_t end) {
    const Transforming *job = context;
    const Affine *a = job->transform;
    const double sign = affine_determinant(a) < 0 ? -1 : 1;
    const Affine for_normals = {vec3_scale(vec3_cross(a->y, a->z), sign),
                                vec3_scale(vec3_cross(a->z, a->x), sign),
                                vec3_scale(vec3_cross(a->x, a->y), sign)};
    Float3 *positions = job->sheet->positions, *normals = job->sheet->normals;
    for (size_t i = first; i < end; i++) {
        positions[i] = vec3_to_float(affine_point(a, vec3_from_float(positions[i])));
        if (normals)
            set_normal(&normals[i], affine_vector(&for_normals, vec3_from_float(normals[i])));
    }
}

void sheet_transform(Sheet *sheet, const Affine *transform) {
    spans_for(sheet->pool, sheet->count, transform_span, &(Transforming){sheet, transform});
}

const uint32_t *sheet_twins(Sheet *sheet) {
    if (!sheet->twins)
        sheet->twins = normals_weld(&sheet->rest, false);
    return sheet->twins;
}

static double span_squared(const Mesh *mesh, uint32_t from, uint32_t to) {
    const Vec3 edge = vec3_sub(vec3_from_float(mesh->positions[from]), vec3_from_float(mesh->positions[to]));
    return vec3_dot(edge, edge);
}

static Fans *find_fans(const Mesh *mesh) {
    Fans fans = {normals_weld(mesh, true), memory_zeroed(mesh->vertex_count + 2, sizeof(uint32_t)),
                 memory_aligned(3 * mesh->triangle_count, sizeof(Blade))};
    for (size_t i = 0; i < mesh->triangle_count; i++)
        for (int corner = 0; corner < 3; corner++)
            fans.starts[fans.of_vertex[mesh->triangles[i].corners[corner]] + 2]++;
    for (size_t fan = 0; fan < mesh->vertex_count; fan++)
        fans.starts[fan + 2] += fans.starts[fan + 1];
    for (size_t i = 0; i < mesh->triangle_count; i++) {
        const uint32_t *corners = mesh->triangles[i].corners;
        for (int k = 0; k < 3; k++)
            fans.blades[fans.starts[fans.of_vertex[corners[k]] + 1]++] =
                (Blade){corners[(k + 1) % 3], corners[(k + 2) % 3]};
    }
    for (uint32_t fan = 0; fan < mesh->vertex_count; fan++) {
        Blade *first = fans.blades + fans.starts[fan];
        for (Blade *blade = first; blade < fans.blades + fans.starts[fan + 1]; blade++) {
            const Blade held = *first;
            if (span_squared(mesh, fan, blade->ahead) > span_squared(mesh, fan, held.ahead))
                *first = *blade, *blade = held;
        }
    }
    return memory_copy(&fans, 1, sizeof fans);
}

// Unit axes that turn with the surface at a vertex. Fails where it has no area.
static inline bool surface_frame(const Fans *fans, const Float3 *positions, size_t vertex, Vec3 axes[3]) {
    const uint32_t fan = fans->of_vertex[vertex];
    const Blade *first = fans->blades + fans->starts[fan], *end = fans->blades + fans->starts[fan + 1];
    const Vec3 center = vec3_from_float(positions[vertex]);
    Vec3 normal = vec3_all(0);
    for (const Blade *blade = first; blade < end; blade++)
        normal = vec3_add(normal, vec3_cross(vec3_sub(vec3_from_float(positions[blade->ahead]), center),
                                             vec3_sub(vec3_from_float(positions[blade->behind]), center)));
    if (first == end)
        return false;
    const Vec3 side = vec3_cross(normal, vec3_sub(vec3_from_float(positions[first->ahead]), center));
    if (!(vec3_dot(side, side) > 0))
        return false;
    axes[0] = vec3_scale(normal, 1 / vec3_length(normal));
    axes[1] = vec3_scale(side, 1 / vec3_length(side));
    axes[2] = vec3_cross(axes[0], axes[1]);
    return true;
}

static void carry_normals(void *context, size_t first, size_t end) {
    const Sheet *sheet = context;
    for (size_t i = first; i < end; i++) {
        Vec3 before[3], after[3], normal = vec3_all(0);
        if (!surface_frame(sheet->fans, sheet->positions, i, before) ||
            !surface_frame(sheet->fans, sheet->spare, i, after))
            continue;
        for (int axis = 0; axis < 3; axis++)
            normal = vec3_add_scaled(normal, after[axis],
                                     vec3_dot(before[axis], vec3_from_float(sheet->normals[i])));
        set_normal(&sheet->normals[i], normal);
    }
}

void sheet_commit(Sheet *sheet) {
    if (sheet->normals && sheet->rest.triangle_count) {
        if (!sheet->fans)
            sheet->fans = find_fans(&sheet->rest);
        spans_for(sheet->pool, sheet->count, carry_normals, sheet);
    }
    Float3 *old = sheet->positions;
    sheet->positions = sheet->spare;
    sheet->spare = old;
}

static void accumulate(Float3 *sum, Vec3 more) {
    *sum = vec3_to_float(vec3_add(vec3_from_float(*sum), more));
}

Float3 *sheet_mean_normals(Sheet *sheet) {
    const uint32_t *twins = sheet_twins(sheet);
    Float3 *means = memory_zeroed(sheet->count, sizeof *means);
    float *counts = memory_zeroed(sheet->count, sizeof *counts);
    Mesh moved = sheet->rest;
    moved.positions = sheet->positions;
    for (size_t i = 0; sheet->normals && i < sheet->count; i++) {
        accumulate(&means[twins[i]], vec3_from_float(sheet->normals[i]));
        counts[twins[i]]++;
    }
    for (size_t i = 0; !sheet->normals && i < moved.triangle_count; i++) {
        const Vec3 face = vec3_normalize(mesh_face_vector(&moved, i));
        for (int corner = 0; corner < 3; corner++) {
            accumulate(&means[twins[moved.triangles[i].corners[corner]]], face);
            counts[twins[moved.triangles[i].corners[corner]]]++;
        }
    }
    for (size_t i = 0; i < sheet->count; i++)
        if (counts[i] > 1)
            means[i] = vec3_to_float(vec3_scale(vec3_from_float(means[i]), 1 / counts[i]));
    free(counts);
    return means;
}
