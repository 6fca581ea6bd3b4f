// Each patch is an even grid. Opposite edges of a patch and the shared edges of neighbours form strips, and a
// whole strip takes the finest division that any of its patches needs. A shared edge is always evaluated from
// the same end, so both sides get the same bits.
#include "geom/swept/patches.h"

#include "base/table.h"
#include "geom/swept/builder.h"

enum { U, V };

// Disjoint sets, in which a member may be the reverse of its parent.
typedef struct Link {
    uint32_t parent;
    bool reversed;
} Link;

typedef struct Tessellator {
    const Patches *patches;
    Link *strips; // by 2 * patch + direction
    int *steps;   // the same; that of a strip's root counts
    Link *sheets; // by patch: which way it faces
    bool closed;
    Builder builder;
} Tessellator;

static Link find_root(Link *links, uint32_t member) {
    Link root = {member, false};
    while (links[root.parent].parent != root.parent) {
        Link *link = &links[root.parent];
        *link = (Link){links[link->parent].parent, link->reversed != links[link->parent].reversed};
        root = (Link){link->parent, root.reversed != link->reversed};
    }
    return root;
}

static void unite(Link *links, uint32_t a, uint32_t b, bool reversed) {
    const Link first = find_root(links, a), second = find_root(links, b);
    const bool lower = first.parent < second.parent;
    if (first.parent != second.parent)
        links[lower ? second.parent : first.parent] =
            (Link){lower ? first.parent : second.parent, (first.reversed != second.reversed) != reversed};
}

static Link *links_create(size_t count) {
    Link *links = memory_zeroed(count, sizeof *links);
    for (uint32_t i = 0; i < count; i++)
        links[i].parent = i;
    return links;
}

// The control points of the curve that runs along `direction`, at `place` across it.
static void iso_curve(const Patches *patches, const Patch *patch, int direction, double place,
                      ControlPoint *curve) {
    const size_t along = direction == U ? 1 : patch->stride, across = direction == U ? patch->stride : 1;
    const int other = patches->degrees[!direction];
    for (int i = 0; i <= patches->degrees[direction]; i++) {
        ControlPoint row[CURVE_MAX_DEGREE + 1];
        row[0] = patch->points[i * along];
        for (int k = 1; k <= other; k++)
            row[k] = patch->points[i * along + k * across];
        for (int count = other; count > 0; count--)
            for (int k = 0; k < count; k++)
                row[k] = control_point_blend(row[k], row[k + 1], place);
        curve[i] = row[0];
    }
}

typedef struct Border {
    ControlPoint points[CURVE_MAX_DEGREE + 1]; // in the order that compares lower
    bool reversed, collapsed;
} Border;

static int compare_points(const ControlPoint *a, const ControlPoint *b) {
    const double differences[] = {a->position.x - b->position.x, a->position.y - b->position.y,
                                  a->position.z - b->position.z, a->weight - b->weight};
    for (size_t i = 0; i < COUNT_OF(differences); i++)
        if (differences[i] != 0)
            return differences[i] < 0 ? -1 : 1;
    return 0;
}

static void border_of(const Patches *patches, const Patch *patch, int direction, bool far, Border *border) {
    const int degree = patches->degrees[direction];
    ControlPoint points[CURVE_MAX_DEGREE + 1];
    iso_curve(patches, patch, direction, far, points);
    int order = 0;
    for (int i = 0; i <= degree && !order; i++)
        order = compare_points(&points[i], &points[degree - i]);
    border->reversed = order > 0;
    border->collapsed = true;
    for (int i = 0; i <= degree; i++) {
        border->points[i] = points[border->reversed ? degree - i : i];
        border->points[i].position = vec3_add(border->points[i].position, vec3_all(0)); // -0 becomes 0
        border->collapsed &= vec3_distance(points[i].position, points[0].position) == 0;
    }
}

static void link_neighbours(Tessellator *tessellator) {
    const Patches *patches = tessellator->patches;
    Table owners = {0}; // by control points: 4 * patch + 2 * direction + whether its rim runs against them
    ptrdiff_t unpaired = 0;
    for (uint32_t side = 0; side < 4 * patches->count; side++) {
        const int direction = (int)side >> 1 & 1, far = (int)side & 1;
        Border border;
        border_of(patches, &patches->items[side / 4], direction, far, &border);
        if (border.collapsed)
            continue;
        const bool against = border.reversed != (far != direction);
        int *owner =
            table_slot(&owners, border.points, (patches->degrees[direction] + 1) * sizeof(ControlPoint));
        if (*owner == TABLE_ABSENT) {
            *owner = (int)(side - far + against);
            unpaired++;
            continue;
        }
        unite(tessellator->strips, *owner / 2, side / 2, false);
        unite(tessellator->sheets, *owner / 4, side / 4, *owner % 2 == against);
        unpaired--;
    }
    tessellator->closed = unpaired == 0;
    table_free(&owners);
}

// How a patch bends along one direction, from a grid of probes.
typedef struct Bending {
    double second; // the largest second derivative
    double turn;   // the most that a curve along it turns, in radians
} Bending;

static Bending bending_of(const Vec3 *grid, int probes, int along, int across) {
    Bending most = {0};
    for (int line = 0; line <= probes; line++) {
        double turn = 0;
        for (int i = 1; i < probes; i++) {
            const Vec3 *at = grid + line * across + i * along;
            const Vec3 in = vec3_sub(*at, at[-along]), out = vec3_sub(at[along], *at);
            most.second = scalar_max(vec3_distance(in, out) * probes * probes, most.second);
            if (scalar_min(vec3_length(in), vec3_length(out)) > 1e-12 * vec3_length(*at))
                turn += vec3_distance(vec3_normalize(in), vec3_normalize(out));
        }
        most.turn = scalar_max(turn * probes / (probes - 1), most.turn);
    }
    return most;
}

// The largest mixed derivative along the normal.
static double warp_of(const Vec3 *grid, int probes) {
    double most = 0;
    for (int row = 0; row < probes; row++) {
        for (int i = 0; i < probes; i++) {
            const Vec3 *low = grid + row * (probes + 1) + i, *high = low + probes + 1;
            const Vec3 normal =
                vec3_normalize(vec3_cross(vec3_sub(high[1], low[0]), vec3_sub(high[0], low[1])));
            const Vec3 mixed = vec3_sub(vec3_add(high[1], low[0]), vec3_add(high[0], low[1]));
            most = scalar_max(fabs(vec3_dot(mixed, normal)) * probes * probes, most);
        }
    }
    return most;
}

// An m by n grid strays at most (Suu / m^2 + 2 Suv / (m n) + Svv / n^2) / 8 (Filip and others, 1986).
static void choose_steps(Tessellator *tessellator, const Detail *detail) {
    const Patches *patches = tessellator->patches;
    const int probes = 2 * (int)scalar_max(patches->degrees[U], patches->degrees[V]) + 2, side = probes + 1;
    Bounds bounds = bounds_empty();
    for (const Patch *patch = patches->items; patch < patches->items + patches->count; patch++)
        for (int row = 0; row <= patches->degrees[V]; row++)
            for (int i = 0; i <= patches->degrees[U]; i++)
                bounds = bounds_include(bounds, patch->points[row * patch->stride + i].position);
    const double tolerance = detail_tolerance(detail, vec3_largest(bounds_size(bounds)));
    Vec3 *grid = memory_zeroed(side * side, sizeof *grid);
    for (uint32_t p = 0; p < patches->count; p++) {
        for (int row = 0; row < side; row++) {
            ControlPoint curve[CURVE_MAX_DEGREE + 1];
            iso_curve(patches, &patches->items[p], U, (double)row / probes, curve);
            for (int i = 0; i < side; i++)
                grid[row * side + i] = span_at(curve, patches->degrees[U], (double)i / probes).position;
        }
        const double warp = warp_of(grid, probes);
        for (int direction = U; direction <= V; direction++) {
            const Bending bending =
                bending_of(grid, probes, direction == U ? 1 : side, direction == U ? side : 1);
            const double wanted = scalar_max(1.1 * sqrt((bending.second + warp) / (4 * tolerance)),
                                             scalar_degrees(bending.turn) / detail->degrees);
            int *steps = &tessellator->steps[find_root(tessellator->strips, 2 * p + direction).parent];
            *steps = (int)scalar_clamp(ceil(wanted), scalar_max(*steps, 1), CURVE_MAX_SEGMENTS);
        }
    }
    free(grid);
}

static int steps_of(const Tessellator *tessellator, size_t patch, int direction) {
    return tessellator->patches->segments > 0
               ? tessellator->patches->segments
               : tessellator->steps[find_root(tessellator->strips, (uint32_t)(2 * patch + direction)).parent];
}

// At a pole a derivative vanishes, and the normal is its limit from inside the patch.
static Vec3 normal_from_inside(const Patches *patches, const Patch *patch, double u, double v) {
    ControlPoint row[CURVE_MAX_DEGREE + 1], column[CURVE_MAX_DEGREE + 1];
    u = scalar_lerp(u, 0.49, 1e-5);
    v = scalar_lerp(v, 0.49, 1e-5);
    iso_curve(patches, patch, U, v, row);
    iso_curve(patches, patch, V, u, column);
    return vec3_cross(vec3_normalize(span_at(row, patches->degrees[U], u).derivative),
                      vec3_normalize(span_at(column, patches->degrees[V], v).derivative));
}

static Vec3 border_point(const Border *border, int degree, int step, int steps) {
    return span_at(border->points, degree, (double)(border->reversed ? steps - step : step) / steps).position;
}

static void add_patch(Tessellator *tessellator, size_t index) {
    const Patches *patches = tessellator->patches;
    const Patch *patch = &patches->items[index];
    const int *degrees = patches->degrees, width = steps_of(tessellator, index, U),
              height = steps_of(tessellator, index, V);
    const bool reversed = find_root(tessellator->sheets, (uint32_t)index).reversed;
    Border borders[2][2];
    for (int side = 0; side < 4; side++)
        border_of(patches, patch, side / 2, side % 2, &borders[side / 2][side % 2]);
    ControlPoint *columns = memory_zeroed((width + 1) * (degrees[V] + 1), sizeof *columns);
    for (int i = 0; i <= width; i++)
        iso_curve(patches, patch, V, (double)i / width, columns + i * (degrees[V] + 1));
    for (int j = 0; j <= height; j++) {
        const double v = (double)j / height;
        ControlPoint row[CURVE_MAX_DEGREE + 1];
        iso_curve(patches, patch, U, v, row);
        for (int i = 0; i <= width; i++) {
            const double u = (double)i / width;
            CurvePoint point = span_at(row, degrees[U], u);
            const Vec3 du = point.derivative,
                       dv = span_at(columns + i * (degrees[V] + 1), degrees[V], v).derivative;
            Vec3 normal = vec3_cross(du, dv);
            if (vec3_length(normal) <= 1e-9 * (vec3_dot(du, du) + vec3_dot(dv, dv)))
                normal = normal_from_inside(patches, patch, u, v);
            if (j == 0 || j == height)
                point.position = border_point(&borders[U][j > 0], degrees[U], i, width);
            else if (i == 0 || i == width)
                point.position = border_point(&borders[V][i > 0], degrees[V], j, height);
            const size_t here = tessellator->builder.positions.count, below = here - width - 1;
            builder_vertex(&tessellator->builder, point.position, vec3_scale(normal, reversed ? -1 : 1),
                           (Vec2){scalar_lerp(patch->uv_min.x, patch->uv_max.x, u),
                                  scalar_lerp(patch->uv_min.y, patch->uv_max.y, v)});
            if (i && j)
                builder_quad(&tessellator->builder, below - 1, reversed ? here - 1 : below, here,
                             reversed ? below : here - 1);
        }
    }
    free(columns);
}

static void turn_inside_out(Mesh *mesh) {
    for (size_t i = 0; i < mesh->vertex_count; i++)
        mesh->normals[i] = (Float3){-mesh->normals[i].x, -mesh->normals[i].y, -mesh->normals[i].z};
    for (size_t i = 0; i < mesh->triangle_count; i++) {
        const uint32_t *corners = mesh->triangles[i].corners;
        mesh->triangles[i] = (Triangle){{corners[0], corners[2], corners[1]}};
    }
}

bool patches_tessellate(const Patches *patches, Detail *detail, Mesh *mesh, Complaint *complaint) {
    Tessellator tessellator = {patches, links_create(2 * patches->count),
                               memory_zeroed(2 * patches->count, sizeof(int)), links_create(patches->count)};
    link_neighbours(&tessellator);
    if (patches->segments < 1)
        choose_steps(&tessellator, detail);
    double vertices = 0;
    for (size_t i = 0; i < patches->count; i++)
        vertices += (steps_of(&tessellator, i, U) + 1.0) * (steps_of(&tessellator, i, V) + 1.0);
    const bool fits = builder_has_room(&tessellator.builder, vertices, detail, complaint);
    for (size_t i = 0; fits && i < patches->count; i++)
        add_patch(&tessellator, i);
    *mesh = builder_finish(&tessellator.builder);
    if (tessellator.closed && mesh_volume(mesh) < 0)
        turn_inside_out(mesh);
    free(tessellator.strips);
    free(tessellator.steps);
    free(tessellator.sheets);
    return fits;
}
