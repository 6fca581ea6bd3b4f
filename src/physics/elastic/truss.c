#include "physics/elastic/truss.h"

#include <string.h>

ISA_DECLARE(TrussProject, truss_project_batches);

// A smaller block would be done before a sleeping thread could take it.
enum { SMALLEST_BLOCK = 2048, SPARES_PER_TASK = 4 }; // four slots fill a cache line

static const struct {
    int points, rest_rows;
} LAYOUTS[CONSTRAINT_KINDS] = {
    [CONSTRAINT_HINGE] = {4, 1},  [CONSTRAINT_BOW] = {3, 0},   [CONSTRAINT_BRACE] = {2, 1},
    [CONSTRAINT_CELL] = {4, 1},   [CONSTRAINT_PATCH] = {3, 4}, [CONSTRAINT_SOLID] = {4, SOLID_ROWS},
    [CONSTRAINT_SPRING] = {2, 1},
};

static size_t count_blocks(size_t point_count) {
    size_t blocks = 1;
    while (point_count / (2 * blocks) >= SMALLEST_BLOCK && blocks < 32)
        blocks *= 2;
    return blocks;
}

size_t truss_spare_count(size_t point_count) {
    return SPARES_PER_TASK * (2 * count_blocks(point_count) + 1);
}

size_t truss_task_count(const Truss *truss, int phase) {
    return phase == 0 ? truss->block_count : phase == 1 ? truss->block_count - 1 : 1;
}

static size_t task_number(const Truss *truss, int phase, size_t task) {
    return phase == 2 ? 2 * truss->block_count - 1 : phase * truss->block_count + task;
}

static size_t task_of(const Truss *truss, const Constraint *constraint, int points) {
    size_t low = SIZE_MAX, high = 0;
    for (int k = 0; k < points; k++) {
        low = constraint->points[k] < low ? constraint->points[k] : low;
        high = constraint->points[k] > high ? constraint->points[k] : high;
    }
    const size_t size = truss->block_size, shifted = (low + size / 2) / size;
    if (low / size == high / size)
        return task_number(truss, 0, low / size);
    if (shifted == (high + size / 2) / size)
        return task_number(truss, 1, shifted - 1);
    return task_number(truss, 2, 0);
}

typedef ARRAY(Constraint) Constraints;

// Appends the constraints colour by colour, each filled up to whole batches. It uses up the list.
static void colour(Constraints *list, int points, uint64_t *taken, uint32_t spare, Constraints *ordered) {
    Constraints colours[64] = {0};
    while (list->count) {
        size_t left = 0;
        for (size_t i = 0; i < list->count; i++) {
            const Constraint constraint = list->items[i];
            uint64_t used = 0;
            for (int k = 0; k < points; k++)
                used |= taken[constraint.points[k]];
            if (used == UINT64_MAX) {
                list->items[left++] = constraint;
                continue;
            }
            const int first_free = __builtin_ctzll(~used);
            for (int k = 0; k < points; k++)
                taken[constraint.points[k]] |= (uint64_t)1 << first_free;
            ARRAY_PUSH(colours[first_free], constraint);
        }
        list->count = left;
        for (size_t c = 0; c < COUNT_OF(colours); c++) {
            for (size_t i = 0; i < colours[c].count; i++) {
                ARRAY_PUSH(*ordered, colours[c].items[i]);
                for (int k = 0; k < points; k++)
                    taken[colours[c].items[i].points[k]] = 0;
            }
            colours[c].count = 0;
            while (ordered->count % BATCH)
                ARRAY_PUSH(*ordered, (Constraint){{spare, spare, spare, spare}, 0});
        }
    }
    for (size_t c = 0; c < COUNT_OF(colours); c++)
        free(colours[c].items);
}

static Batches arrange(const Truss *truss, ConstraintKind kind, const Constraint *constraints, size_t count,
                       size_t first_spare) {
    const int points = LAYOUTS[kind].points;
    const size_t tasks = 2 * truss->block_count;
    Batches batches = {.points = points, .row_count = ROW_REST(points) + LAYOUTS[kind].rest_rows};
    batches.starts = memory_zeroed(tasks + 1, sizeof *batches.starts);
    Constraints *lists = memory_zeroed(tasks, sizeof *lists), ordered = {0};
    uint64_t *taken = memory_zeroed(truss->point_count, sizeof *taken);
    for (size_t i = 0; i < count; i++) {
        Constraints *list = &lists[task_of(truss, &constraints[i], points)];
        ARRAY_PUSH(*list, constraints[i]);
    }
    for (size_t task = 0; task < tasks; task++) {
        colour(&lists[task], points, taken, (uint32_t)(first_spare + SPARES_PER_TASK * (task + 1)), &ordered);
        batches.starts[task + 1] = ordered.count / BATCH;
        free(lists[task].items);
    }
    batches.rows = memory_aligned_zeroed(ordered.count / BATCH * batches.row_count, sizeof(Row));
    for (size_t i = 0; i < ordered.count; i++) {
        Row *rows = batches.rows + i / BATCH * batches.row_count;
        for (int k = 0; k < points; k++)
            rows[k].points[i % BATCH] = (int32_t)ordered.items[i].points[k];
        rows[ROW_WEIGHT(points)].values[i % BATCH] = ordered.items[i].weight;
        if (kind == CONSTRAINT_SOLID)
            rows[ROW_REST(4) + SOLID_ROTATION + 3].values[i % BATCH] = 1;
    }
    free(lists);
    free(ordered.items);
    free(taken);
    return batches;
}

Truss truss_build(TrussDraft *draft, size_t point_count, size_t first_spare, Isa isa) {
    static TrussProject *const VERSIONS[] = ISA_VERSIONS(truss_project_batches);
    Truss truss = {
        .point_count = point_count, .block_count = count_blocks(point_count), .project = VERSIONS[isa]};
    truss.block_size = (point_count + truss.block_count - 1) / truss.block_count;
    for (ConstraintKind kind = 0; (int)kind < CONSTRAINT_KINDS; kind++) {
        truss.of_kind[kind] =
            arrange(&truss, kind, draft->of_kind[kind].items, draft->of_kind[kind].count, first_spare);
        free(draft->of_kind[kind].items);
    }
    *draft = (TrussDraft){0};
    return truss;
}

void truss_free(Truss *truss) {
    for (int kind = 0; kind < CONSTRAINT_KINDS; kind++) {
        free(truss->of_kind[kind].rows);
        free(truss->of_kind[kind].starts);
    }
}

static size_t batch_count(const Truss *truss, const Batches *batches) {
    return batches->starts[2 * truss->block_count];
}

size_t truss_bytes(const Truss *truss) {
    size_t rows = 0;
    for (int kind = 0; kind < CONSTRAINT_KINDS; kind++)
        rows += batch_count(truss, &truss->of_kind[kind]) * truss->of_kind[kind].row_count;
    return rows * sizeof(Row);
}

// How the weft's and the warp's directions are made of the two edges.
static void patch_rest(const Vec3 *edges, Vec3 warp, double *rest) {
    const Vec3 normal = vec3_normalize(vec3_cross(edges[0], edges[1]));
    Vec3 v = vec3_cross(normal, warp);
    v = vec3_length(v) > 0.1 ? vec3_normalize(v) : vec3_perpendicular(normal);
    const Vec3 u = vec3_cross(v, normal);
    const double u0 = vec3_dot(edges[0], u), v0 = vec3_dot(edges[0], v);
    const double u1 = vec3_dot(edges[1], u), v1 = vec3_dot(edges[1], v), determinant = u0 * v1 - u1 * v0;
    if (determinant > 0)
        memcpy(rest, (double[]){v1 / determinant, -v0 / determinant, -u1 / determinant, u0 / determinant},
               4 * sizeof *rest);
}

// One over the determinant, and the gradients of the shape functions of points 1 to 3.
static void solid_rest(const Vec3 *edges, double *rest) {
    const double determinant = vec3_dot(edges[0], vec3_cross(edges[1], edges[2]));
    if (!(determinant > 0.05 * vec3_length(edges[0]) * vec3_length(edges[1]) * vec3_length(edges[2])))
        return;
    rest[0] = 1 / determinant;
    for (int k = 0; k < 3; k++)
        for (int axis = 0; axis < 3; axis++)
            rest[SOLID_GRADIENTS + 3 * k + axis] =
                vec3_axis(vec3_cross(edges[(k + 1) % 3], edges[(k + 2) % 3]), axis) * rest[0];
}

static void measure_rest(ConstraintKind kind, const Vec3 *edges, Vec3 warp, double *rest) {
    switch (kind) {
    case CONSTRAINT_HINGE: {
        const Vec3 left = vec3_cross(edges[0], edges[1]), right = vec3_cross(edges[2], edges[0]);
        rest[0] = scalar_atan2(vec3_dot(left, edges[2]) * vec3_length(edges[0]), vec3_dot(left, right));
        break;
    }
    case CONSTRAINT_BOW:
        break;
    case CONSTRAINT_BRACE:
    case CONSTRAINT_SPRING:
        rest[0] = vec3_length(edges[0]);
        break;
    case CONSTRAINT_CELL:
    case CONSTRAINT_SOLID:
        solid_rest(edges, rest);
        break;
    case CONSTRAINT_PATCH:
        patch_rest(edges, warp, rest);
        break;
    }
}

void truss_set_rest(Truss *truss, const Vec3 *positions, Vec3 warp) {
    for (ConstraintKind kind = 0; (int)kind < CONSTRAINT_KINDS; kind++) {
        const Batches *batches = &truss->of_kind[kind];
        const int count = kind == CONSTRAINT_SOLID ? SOLID_ROTATION : LAYOUTS[kind].rest_rows;
        for (size_t i = 0; i < BATCH * batch_count(truss, batches); i++) {
            Row *rows = batches->rows + i / BATCH * batches->row_count;
            const size_t slot = i % BATCH;
            if ((size_t)rows[0].points[slot] >= truss->point_count) // a spare
                continue;
            Vec3 edges[3] = {0};
            double rest[SOLID_ROTATION] = {0};
            for (int k = 1; k < batches->points; k++)
                edges[k - 1] = vec3_sub(positions[rows[k].points[slot]], positions[rows[0].points[slot]]);
            measure_rest(kind, edges, warp, rest);
            for (int k = 0; k < count; k++)
                rows[ROW_REST(batches->points) + k].values[slot] = (float)rest[k];
        }
    }
}

void truss_archive(Truss *truss, Archive *archive) {
    const Batches *solids = &truss->of_kind[CONSTRAINT_SOLID];
    for (size_t batch = 0; batch < batch_count(truss, solids); batch++)
        archive_bytes(archive, solids->rows + batch * solids->row_count + ROW_REST(4) + SOLID_ROTATION,
                      4 * sizeof(Row));
}

void truss_take_edges(Truss *truss, int phase, size_t task, const Vec3 *positions) {
    const size_t number = task_number(truss, phase, task);
    for (int kind = 0; kind < CONSTRAINT_KINDS; kind++) {
        const Batches *batches = &truss->of_kind[kind];
        for (size_t batch = batches->starts[number]; batch < batches->starts[number + 1]; batch++) {
            Row *rows = batches->rows + batch * batches->row_count;
            for (int k = 1; k < batches->points; k++) {
                Row *edge = rows + ROW_EDGES(batches->points) + 3 * (k - 1);
                for (int slot = 0; slot < BATCH; slot++) {
                    const Vec3 span =
                        vec3_sub(positions[rows[k].points[slot]], positions[rows[0].points[slot]]);
                    edge[0].values[slot] = (float)span.x;
                    edge[1].values[slot] = (float)span.y;
                    edge[2].values[slot] = (float)span.z;
                }
            }
        }
    }
}

void truss_project(Truss *truss, int phase, size_t task, const Sweeping *sweeping) {
    const size_t number = task_number(truss, phase, task);
    for (ConstraintKind kind = 0; (int)kind < CONSTRAINT_KINDS; kind++) {
        const Batches *batches = &truss->of_kind[kind];
        const size_t first = batches->starts[number], end = batches->starts[number + 1];
        if (first < end && (kind != CONSTRAINT_HINGE || sweeping->hinge_substeps > 0))
            truss->project(kind, batches->rows + first * batches->row_count, end - first, batches->row_count,
                           sweeping);
    }
}
