#include "physics/cloth/pattern.h"

#include "base/table.h"
#include "physics/elastic/elastic.h"

enum { DEFAULT_POINTS = 2500, COARSE_TRIANGLES = 400, REFINED_ACROSS = 33 };

bool pattern_of_sheet(Pattern *pattern, Vec2 size, Vec2 resolution, const Affine *frame,
                      Complaint *complaint) {
    if (!(vec3_length(vec3_cross(frame->x, frame->z)) > 1e-12))
        return param_complain(complaint, "parent", "this is scaled to nothing at the start; give it a size");
    size = isnan(size.x) ? (Vec2){1, 1} : size;
    if (isnan(resolution.x)) {
        resolution.x = scalar_clamp(round(sqrt(DEFAULT_POINTS * size.x / size.y)), 2, DEFAULT_POINTS / 2.0);
        resolution.y = round(DEFAULT_POINTS / resolution.x);
    }
    const uint32_t columns = (uint32_t)resolution.x, rows = (uint32_t)resolution.y;
    Mesh *mesh = &pattern->mesh;
    mesh->vertex_count = mesh->source_count = (size_t)columns * rows;
    mesh->positions = memory_zeroed(mesh->vertex_count, sizeof *mesh->positions);
    mesh->uvs = memory_zeroed(mesh->vertex_count, sizeof *mesh->uvs);
    mesh->triangles = memory_zeroed(2 * mesh->vertex_count, sizeof *mesh->triangles);
    pattern->numbering = memory_zeroed(mesh->vertex_count, sizeof *pattern->numbering);
    for (uint32_t i = 0; i < mesh->vertex_count; i++) {
        const uint32_t column = i % columns, row = i / columns;
        const double u = column / (resolution.x - 1), v = row / (resolution.y - 1);
        ARRAY_PUSH(pattern->points, affine_point(frame, (Vec3){(u - 0.5) * size.x, 0, (v - 0.5) * size.y}));
        mesh->positions[i] = vec3_to_float(pattern->points.items[i]);
        mesh->uvs[i] = (Float2){(float)u, (float)(1 - v)};
        pattern->numbering[i] = i;
        if (column + 1 == columns || row + 1 == rows)
            continue;
        // The diagonals alternate, so that it folds as readily one way as the other.
        const uint32_t ring[] = {i, i + columns, i + columns + 1, i + 1, i}, first = (column + row) % 2;
        mesh->triangles[mesh->triangle_count++] = (Triangle){{ring[first], ring[first + 1], ring[first + 2]}};
        mesh->triangles[mesh->triangle_count++] =
            (Triangle){{ring[first + 2], ring[(first + 3) % 4], ring[first]}};
    }
    return true;
}

// Gives vertices that lie within a rounding error of each other the very same position.
static void close_seams(Mesh *mesh, Bounds bounds) {
    const double cell = 1e-5 * vec3_largest(bounds_size(bounds));
    Table firsts = {0};
    for (size_t i = 0; i < mesh->vertex_count; i++) {
        // The offset keeps round numbers from the cells' walls.
        const Vec3 at = vec3_scale(vec3_sub(vec3_from_float(mesh->positions[i]), bounds.min), 1 / cell);
        const Vec3 key = {floor(at.x + 0.37), floor(at.y + 0.37), floor(at.z + 0.37)};
        int *first = table_slot(&firsts, &key, sizeof key);
        *first = *first == TABLE_ABSENT ? (int)i : *first;
        mesh->positions[i] = mesh->positions[*first];
    }
    table_free(&firsts);
}

typedef struct Ranked {
    float keys[3];
    uint32_t vertex;
} Ranked;

static int compare_ranked(const void *a, const void *b) {
    const Ranked *first = a, *second = b;
    for (int k = 0; k < 3; k++)
        if (first->keys[k] != second->keys[k])
            return first->keys[k] < second->keys[k] ? -1 : 1;
    return 0;
}

// Numbers the points along the longest side, so that neighbours fall in the same block of the truss.
static void weld(Pattern *pattern, Vec3 size) {
    const Mesh *mesh = &pattern->mesh;
    const int axis = size.x == vec3_largest(size) ? 0 : size.y == vec3_largest(size) ? 1 : 2;
    Ranked *ranked = memory_zeroed(mesh->vertex_count, sizeof *ranked);
    for (size_t i = 0; i < mesh->vertex_count; i++) {
        ranked[i].vertex = (uint32_t)i;
        for (int k = 0; k < 3; k++)
            ranked[i].keys[k] = (float)vec3_axis(vec3_from_float(mesh->positions[i]), (axis + k) % 3);
    }
    qsort(ranked, mesh->vertex_count, sizeof *ranked, compare_ranked);
    pattern->numbering = memory_zeroed(mesh->vertex_count, sizeof *pattern->numbering);
    for (size_t i = 0; i < mesh->vertex_count; i++) {
        if (i == 0 || compare_ranked(&ranked[i - 1], &ranked[i]) != 0) // adding 0 drops the sign of a zero
            ARRAY_PUSH(pattern->points,
                       vec3_add(vec3_from_float(mesh->positions[ranked[i].vertex]), vec3_all(0)));
        pattern->numbering[ranked[i].vertex] = (uint32_t)pattern->points.count - 1;
    }
    free(ranked);
}

bool pattern_of_shape(Pattern *pattern, const Prop *shape, double resolution, Complaint *complaint) {
    Mesh *mesh = &pattern->mesh;
    if (!surface_of(shape, "shape", mesh, complaint))
        return false;
    const Affine identity = affine_identity();
    const Bounds bounds = mesh_bounds(mesh, &identity);
    close_seams(mesh, bounds);
    if (isnan(resolution))
        resolution = mesh->triangle_count < COARSE_TRIANGLES ? REFINED_ACROSS : 1;
    Edges parents = {0};
    // A diagonal may be longer than the spacing.
    const double longest = 1.5 * vec3_largest(bounds_size(bounds)) / (resolution - 1);
    const bool fits = surface_refine(mesh, longest, 2 * (size_t)ELASTIC_MAX_POINTS, &parents);
    free(parents.items);
    if (fits)
        weld(pattern, bounds_size(bounds));
    return (fits && pattern->points.count <= ELASTIC_MAX_POINTS) ||
           param_complain(complaint, "shape",
                          "this gives more than %d points; use a coarser mesh or resolution",
                          ELASTIC_MAX_POINTS);
}

void pattern_free(Pattern *pattern) {
    mesh_free(&pattern->mesh);
    free(pattern->points.items);
    free(pattern->numbering);
}
