// Dual contouring (Ju, Losasso, Schaefer and Warren, "Dual Contouring of Hermite Data", 2002). Each cell that
// the surface passes through gets one vertex, where the tangent planes on its edges meet, which keeps edges
// and corners sharp. Each grid edge that joins inside to outside gets a quad, which closes the mesh.
#include "geom/exact/contour.h"

#include "geom/exact/as_solid.h"
#include "geom/exact/form.h"
#include "geom/mesh_fill.h"
#include "geom/normals.h"

#include <assert.h>

enum { FEWEST_CELLS = 12, CROSSINGS_AT_ONCE = 32 };

// Where the surface cuts a grid edge. Points and normals are in grid space, where a cell is a unit cube.
typedef struct Cut {
    Vec3 point, normal;
    size_t node; // at the edge's lower end
    int axis;
} Cut;

// Sums over the cuts on a cell's edges, measured from its lowest corner.
typedef struct Cell {
    Vec3 corner, points, pull, color;
    Affine planes; // of normal * normal^T
    Vec2 uv;
    int count;
} Cell;

typedef struct Grid {
    const Solid *solid;
    Bounds region;
    Vec3 origin, spacing;
    int nodes[3];
    size_t strides[3];
    bool *inside;          // by node
    uint32_t *cell_number; // by its lowest node, from 1
    ARRAY(Crossing) row;   // along the line in hand
    ARRAY(Cut) cuts;
    ARRAY(Cell) cells;
    bool colored;
} Grid;

// The outermost nodes lie beyond the region. Uneven borders keep the others off faces at round coordinates.
static void lay_out(Grid *grid, double tolerance) {
    static const double BORDERS[] = {0.4871, 0.5347, 0.4519};
    const Vec3 size = bounds_size(grid->region);
    const double longest = vec3_largest(size);
    const double most = scalar_clamp(2 * sqrt(longest / tolerance), CONTOUR_MIN_CELLS, CONTOUR_MAX_CELLS);
    double spacing[3] = {0};
    for (int axis = 0; axis < 3; axis++) {
        double cells = ceil(scalar_max(most * (vec3_axis(size, axis) / longest), FEWEST_CELLS));
        spacing[axis] = vec3_axis(size, axis) / cells;
        grid->nodes[axis] = (int)cells + 2;
        grid->strides[axis] = axis ? grid->strides[axis - 1] * (size_t)grid->nodes[axis - 1] : 1;
    }
    grid->spacing = (Vec3){spacing[0], spacing[1], spacing[2]};
    grid->origin =
        vec3_sub(grid->region.min, vec3_mul(grid->spacing, (Vec3){BORDERS[0], BORDERS[1], BORDERS[2]}));
}

static Vec3 node_point(const Grid *grid, size_t node) {
    size_t x = node % grid->strides[1], y = node % grid->strides[2] / grid->strides[1],
           z = node / grid->strides[2];
    return (Vec3){(double)x, (double)y, (double)z};
}

// Its t counts nodes.
static Line row_line(const Grid *grid, size_t first, int axis) {
    return (Line){vec3_add(grid->origin, vec3_mul(node_point(grid, first), grid->spacing)),
                  vec3_mul(vec3_unit_axis(axis), grid->spacing)};
}

// Returns whether the line starts inside.
static bool trace_row(Grid *grid, const Line *line, int axis) {
    const double end = grid->nodes[axis];
    bool starts_inside = false;
    grid->row.count = 0;
    for (double after = 0; after < end;) {
        ARRAY_RESERVE(grid->row, grid->row.count + CROSSINGS_AT_ONCE);
        Passage passage = solid_passage(grid->solid, line, after, end, grid->row.items + grid->row.count,
                                        CROSSINGS_AT_ONCE);
        starts_inside = after == 0 ? passage.inside : starts_inside;
        grid->row.count += passage.count;
        after = passage.horizon;
    }
    return starts_inside;
}

// Rows along x alone decide what is inside, so that the three directions cannot disagree.
static void classify_row(Grid *grid, size_t first, bool inside) {
    size_t next = 0;
    for (int x = 1; x + 1 < grid->nodes[0]; x++) {
        for (; next < grid->row.count && grid->row.items[next].t <= x; next++)
            inside = grid->row.items[next].entering;
        grid->inside[first + (size_t)x] = inside;
    }
}

// The lowest nodes of the four cells round an edge, counter-clockwise about its axis.
static void cells_around(const Grid *grid, const Cut *cut, size_t nodes[4]) {
    size_t u = grid->strides[(cut->axis + 1) % 3], v = grid->strides[(cut->axis + 2) % 3];
    nodes[0] = cut->node - u - v, nodes[1] = cut->node - v, nodes[2] = cut->node, nodes[3] = cut->node - u;
}

static void add_cut(Grid *grid, const Cut *cut, const SurfacePoint *surface) {
    size_t nodes[4];
    cells_around(grid, cut, nodes);
    for (int i = 0; i < 4; i++) {
        if (!grid->cell_number[nodes[i]]) {
            ARRAY_PUSH(grid->cells, (Cell){.corner = node_point(grid, nodes[i]), .uv = surface->uv});
            grid->cell_number[nodes[i]] = (uint32_t)grid->cells.count;
        }
        assert(grid->cells.items);
        Cell *cell = &grid->cells.items[grid->cell_number[nodes[i]] - 1];
        const Vec3 point = vec3_sub(cut->point, cell->corner), normal = cut->normal;
        cell->points = vec3_add(cell->points, point);
        cell->pull = vec3_add_scaled(cell->pull, normal, vec3_dot(normal, point));
        cell->planes.x = vec3_add_scaled(cell->planes.x, normal, normal.x);
        cell->planes.y = vec3_add_scaled(cell->planes.y, normal, normal.y);
        cell->planes.z = vec3_add_scaled(cell->planes.z, normal, normal.z);
        cell->color = vec3_add(cell->color, surface->color);
        cell->count++;
    }
    grid->colored |= surface->color.x != 1 || surface->color.y != 1 || surface->color.z != 1;
    ARRAY_PUSH(grid->cuts, *cut);
}

static void cut_row(Grid *grid, const Line *line, size_t first, int axis) {
    const double overlap = 1e-3; // for a node that lies on the surface
    const Crossing *next = grid->row.items, *end = next + grid->row.count;
    for (int step = 0; step + 1 < grid->nodes[axis]; step++) {
        const size_t node = first + (size_t)step * grid->strides[axis];
        const bool entering = grid->inside[node + grid->strides[axis]];
        if (grid->inside[node] == entering)
            continue;
        while (next < end && (next->t < step - overlap || (next->t < step + 1 && next->entering != entering)))
            next++;
        // With no crossing here, the region's side has cut the solid off.
        SurfacePoint surface = {.color = {1, 1, 1}};
        double t = step + 0.5;
        if (next < end && next->t <= step + 1 + overlap) {
            t = next->t;
            grid->solid->type->describe(grid->solid->data, line, next, &surface);
        } else {
            surface.normal = vec3_unit_axis(axis);
        }
        Cut cut = {vec3_add_scaled(node_point(grid, first), vec3_unit_axis(axis), t),
                   vec3_normalize(vec3_mul(surface.normal, grid->spacing)), node, axis};
        add_cut(grid, &cut, &surface);
    }
}

static void find_cuts(Grid *grid) {
    for (int axis = 0; axis < 3; axis++) {
        const int u = (axis + 1) % 3, v = (axis + 2) % 3;
        for (int j = 1; j + 1 < grid->nodes[v]; j++) {
            for (int i = 1; i + 1 < grid->nodes[u]; i++) {
                const size_t first = (size_t)i * grid->strides[u] + (size_t)j * grid->strides[v];
                const Line line = row_line(grid, first, axis);
                const bool starts_inside = trace_row(grid, &line, axis);
                if (axis == 0)
                    classify_row(grid, first, starts_inside);
                cut_row(grid, &line, first, axis);
            }
        }
    }
}

// Damped steps from the mean of the cuts converge where the planes differ, and barely move where they agree.
static Vec3 cell_vertex(const Cell *cell) {
    const double damping = 0.05, overhang = 0.5;
    Affine damped = cell->planes, inverse;
    damped.x.x += damping, damped.y.y += damping, damped.z.z += damping;
    Vec3 point = vec3_scale(cell->points, 1.0 / cell->count);
    if (affine_invert(&damped, &inverse))
        for (int round = 0; round < 4; round++)
            point = vec3_add(
                point, affine_vector(&inverse, vec3_sub(cell->pull, affine_vector(&cell->planes, point))));
    return vec3_add(cell->corner, vec3_clamp(point, -overhang, 1 + overhang));
}

static void add_quad(const Grid *grid, const Cut *cut, const Vec3 *vertices, Mesh *mesh) {
    size_t nodes[4];
    cells_around(grid, cut, nodes);
    uint32_t corners[4];
    double heights[4];
    for (int i = 0; i < 4; i++) {
        corners[i] = grid->cell_number[nodes[grid->inside[cut->node] ? i : 3 - i]] - 1;
        heights[i] = vec3_dot(vec3_sub(vertices[corners[i]], cut->point), cut->normal);
    }
    // The diagonal that stays nearer the surface.
    int first = fabs(heights[0] + heights[2]) > fabs(heights[1] + heights[3]);
    mesh_add_quad(mesh, corners[first], corners[first + 1], corners[first + 2], corners[(first + 3) % 4]);
}

static Mesh join_cells(const Grid *grid) {
    const size_t count = grid->cells.count;
    Mesh mesh = mesh_with_room(count, 2 * grid->cuts.count, MESH_UVS | (grid->colored ? MESH_COLORS : 0));
    Vec3 *vertices = memory_zeroed(count, sizeof *vertices);
    for (size_t i = 0; i < count; i++) {
        const Cell *cell = &grid->cells.items[i];
        vertices[i] = cell_vertex(cell);
        Vec3 position = vec3_add(grid->origin, vec3_mul(vertices[i], grid->spacing));
        position = vec3_min(vec3_max(position, grid->region.min), grid->region.max);
        mesh_add_vertex(
            &mesh, (MeshVertex){position, cell->uv, .color = vec3_scale(cell->color, 1.0 / cell->count)});
    }
    for (size_t i = 0; i < grid->cuts.count; i++)
        add_quad(grid, &grid->cuts.items[i], vertices, &mesh);
    free(vertices);
    return mesh;
}

Mesh solid_contour(const Solid *solid, Bounds region, double tolerance) {
    const Vec3 size = bounds_size(region);
    if (!(size.x > 0 && size.y > 0 && size.z > 0 && vec3_is_finite(size)))
        return (Mesh){0};
    Grid grid = {.solid = solid, .region = region};
    lay_out(&grid, tolerance);
    const size_t nodes = grid.strides[2] * (size_t)grid.nodes[2];
    grid.inside = memory_zeroed(nodes, sizeof *grid.inside);
    grid.cell_number = memory_zeroed(nodes, sizeof *grid.cell_number);
    find_cuts(&grid);
    Mesh mesh = grid.cuts.count ? join_cells(&grid) : (Mesh){0};
    free(grid.inside);
    free(grid.cell_number);
    free(grid.row.items);
    free(grid.cuts.items);
    free(grid.cells.items);
    Error error; // the grid's limit keeps the mesh far below the one that this checks
    if (mesh.triangle_count && !normals_generate(&mesh, NORMALS_DEFAULT_CREASE, &error))
        mesh_free(&mesh);
    return mesh;
}
