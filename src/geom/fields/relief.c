#include "geom/fields/relief.h"

#include "geom/mesh_fill.h"

Levels levels_create(Vec2 extent, int resolution) {
    const double longer = scalar_max(extent.x, extent.y);
    Levels levels = {1 + (int)scalar_max(1, (resolution - 1) * extent.x / longer + 0.5),
                     1 + (int)scalar_max(1, (resolution - 1) * extent.y / longer + 0.5)};
    levels.values = memory_zeroed(levels_count(&levels), sizeof *levels.values);
    return levels;
}

Vec2 levels_place(const Levels *levels, size_t index) {
    const size_t column = index % (size_t)levels->columns, row = index / (size_t)levels->columns;
    return (Vec2){(double)column / (levels->columns - 1), (double)row / (levels->rows - 1)};
}

bool relief_check(const void *values, Complaint *complaint) {
    return ramp_check(((const Relief *)values)->colors, "colors", complaint);
}

bool relief_is_empty(const Relief *relief) {
    return (float)relief->size.x == 0 || (float)relief->size.y == 0;
}

static bool has_cliffs(const Relief *relief) {
    return !isnan(relief->cliff_color.x);
}

// By central differences, or one-sided ones at the edge.
static Vec3 normal_at(const Relief *relief, const Levels *levels, size_t index) {
    const size_t columns = (size_t)levels->columns, rows = (size_t)levels->rows;
    const size_t left = index % columns > 0, right = index % columns < columns - 1;
    const size_t back = index / columns > 0, front = index / columns < rows - 1;
    const float *here = levels->values + index;
    const double run_x = (double)(left + right) * relief->size.x / (levels->columns - 1);
    const double run_z = (double)(back + front) * relief->size.y / (levels->rows - 1);
    return vec3_normalize(
        (Vec3){relief->height * (*(here - left) - here[right]) / run_x, 1,
               relief->height * (*(here - back * columns) - here[front * columns]) / run_z});
}

static Vec3 color_at(const Relief *relief, double level, Vec3 normal) {
    const double blend_degrees = 14;
    const Vec3 color = ramp_color(relief->colors, level);
    if (!has_cliffs(relief))
        return color;
    const double slope = scalar_degrees(scalar_acos(normal.y));
    return vec3_lerp(color, relief->cliff_color,
                     scalar_clamp(0.5 + (slope - relief->cliff_angle) / blend_degrees, 0, 1));
}

static void add_surface(const Relief *relief, const Levels *levels, Mesh *mesh) {
    const float *values = levels->values;
    for (size_t i = 0; i < levels_count(levels); i++) {
        const Vec2 at = levels_place(levels, i);
        const Vec3 position = {(at.x - 0.5) * relief->size.x, values[i] * relief->height,
                               (at.y - 0.5) * relief->size.y};
        const Vec3 normal = normal_at(relief, levels, i);
        mesh_add_vertex(
            mesh, (MeshVertex){position, {at.x, 1 - at.y}, normal, color_at(relief, values[i], normal)});
    }
    const uint32_t columns = (uint32_t)levels->columns, rows = (uint32_t)levels->rows;
    for (uint32_t row = 0; row + 1 < rows; row++) {
        for (uint32_t column = 0; column + 1 < columns; column++) {
            const uint32_t a = row * columns + column, b = a + columns, c = b + 1, d = a + 1;
            // The more level diagonal follows a ridge or a gully, where the other would notch it.
            const bool from_a = fabsf(values[a] - values[c]) <= fabsf(values[b] - values[d]);
            mesh_add_triangle(mesh, a, b, from_a ? c : d);
            mesh_add_triangle(mesh, from_a ? a : b, c, d);
        }
    }
}

// Four walls, and a floor that fans out to their feet, so that every edge has exactly two faces.
static void add_base(const Relief *relief, const Levels *levels, Mesh *mesh) {
    const int columns = levels->columns, rows = levels->rows;
    const struct {
        int first, step, count;
        Vec3 normal;
    } walls[] = {{(rows - 1) * columns, 1, columns, {0, 0, 1}},
                 {rows * columns - 1, -columns, rows, {1, 0, 0}},
                 {columns - 1, -1, columns, {0, 0, -1}},
                 {0, columns, rows, {-1, 0, 0}}};
    double lowest = 0;
    for (size_t i = 0; i < levels_count(levels); i++)
        lowest = scalar_min(lowest, levels->values[i]);
    const double floor_y = lowest * relief->height - relief->base;
    const Vec3 down = {0, -1, 0}, foot_color = color_at(relief, lowest, down);
    const uint32_t hub = mesh_add_vertex(mesh, (MeshVertex){{0, floor_y, 0}, {0.5, 0.5}, down, foot_color});
    for (size_t w = 0; w < COUNT_OF(walls); w++) {
        for (int i = 0; i < walls[w].count; i++) {
            const int index = walls[w].first + i * walls[w].step;
            const Vec3 top = vec3_from_float(mesh->positions[index]), foot = {top.x, floor_y, top.z};
            const double along = (double)i / (walls[w].count - 1);
            const double up = (top.y - floor_y) / (relief->height - floor_y);
            const Vec3 top_color = color_at(relief, levels->values[index], down);
            const Vec2 floor_uv = {mesh->uvs[index].x, 1 - mesh->uvs[index].y};
            const uint32_t here =
                mesh_add_vertex(mesh, (MeshVertex){top, {along, up}, walls[w].normal, top_color});
            mesh_add_vertex(mesh, (MeshVertex){foot, {along, 0}, walls[w].normal, foot_color});
            mesh_add_vertex(mesh, (MeshVertex){foot, floor_uv, down, foot_color});
            if (i == 0)
                continue;
            const uint32_t last = here - 3;
            mesh_add_quad(mesh, last, last + 1, here + 1, here);
            mesh_add_triangle(mesh, hub, here + 2, last + 2);
        }
    }
}

Mesh relief_mesh(const Relief *relief, Levels *levels) {
    const bool closed = (float)relief->base > 0;
    const size_t rim = closed ? 2 * (size_t)(levels->columns + levels->rows) : 0;
    const bool colored = relief->colors.count || has_cliffs(relief);
    Mesh mesh = mesh_with_room(levels_count(levels) + 3 * rim + 1, 2 * levels_count(levels) + 3 * rim,
                               MESH_NORMALS | MESH_UVS | (colored ? MESH_COLORS : 0));
    add_surface(relief, levels, &mesh);
    if (closed)
        add_base(relief, levels, &mesh);
    free(levels->values);
    levels->values = NULL;
    return mesh;
}
