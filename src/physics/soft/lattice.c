#include "physics/soft/lattice.h"

#include "base/table.h"

enum { DEFAULT_PLACES = 1000, MOST_DEFAULT_ACROSS = 64, SAMPLES = 3 };
#define LEAST_FILL 0.15F // an emptier cell would be crushed by what touches the surface in it

void lattice_fit(Lattice *lattice, const Mesh *mesh, const Affine *axes, int resolution) {
    Affine *frame = &lattice->frame, local_from_world;
    *frame = affine_identity();
    if (vec3_length(vec3_cross(axes->x, axes->y)) > 0) {
        frame->x = vec3_normalize(axes->x);
        frame->z = vec3_normalize(vec3_cross(axes->x, axes->y));
        frame->y = vec3_cross(frame->z, frame->x);
    }
    affine_invert(frame, &local_from_world);
    const Bounds bounds = mesh_bounds(mesh, &local_from_world);
    const double longest = vec3_largest(bounds_size(bounds));
    Vec3 size = bounds_size(bounds);
    const double even = scalar_pow(size.x * size.y * size.z / DEFAULT_PLACES, 1.0 / 3);
    const double cell =
        resolution > 0 ? longest / resolution : scalar_max(even, longest / MOST_DEFAULT_ACROSS);
    size = vec3_max(size, vec3_all(cell / 3));
    for (int axis = 0; axis < 3; axis++)
        lattice->counts[axis] = (int)scalar_max(round(vec3_axis(size, axis) / cell), 1);
    lattice->cell_size =
        (Vec3){size.x / lattice->counts[0], size.y / lattice->counts[1], size.z / lattice->counts[2]};
    frame->origin = affine_vector(frame, vec3_add_scaled(bounds_center(bounds), size, -0.5));
}

Vec3 lattice_coordinates(const Lattice *lattice, Vec3 point) {
    return vec3_div(frame_local_point(&lattice->frame, point), lattice->cell_size);
}

static Vec3 point_at(const Lattice *lattice, Vec3 coordinates) {
    return affine_point(&lattice->frame, vec3_mul(coordinates, lattice->cell_size));
}

// The point's place, and where it is in that, from 0 to 1.
static size_t place_of(const Lattice *lattice, Vec3 point, double within[3]) {
    const Vec3 coordinates = lattice_coordinates(lattice, point);
    size_t place = 0;
    for (int axis = 2; axis >= 0; axis--) {
        const double whole = scalar_clamp(floor(vec3_axis(coordinates, axis)), 0, lattice->counts[axis] - 1);
        within[axis] = scalar_clamp(vec3_axis(coordinates, axis) - whole, 0, 1);
        place = place * lattice->counts[axis] + (size_t)whole;
    }
    return place;
}

static Vec3 digits(size_t number, size_t first_base, size_t second_base) {
    const size_t row = number / first_base, layer = row / second_base;
    return (Vec3){(double)(number % first_base), (double)(row % second_base), (double)layer};
}

typedef struct Filling {
    const Lattice *lattice;
    const Prop *shape;
    const bool *crossed; // by the surface
    float *fills;
} Filling;

static void fill_row(void *context, size_t row, int worker) {
    (void)worker;
    const Filling *filling = context;
    const int *counts = filling->lattice->counts;
    for (size_t place = row * counts[0]; place < (row + 1) * counts[0]; place++) {
        const size_t samples = filling->crossed[place] ? SAMPLES : 1, all = samples * samples * samples;
        size_t inside = 0;
        for (size_t i = 0; i < all; i++) {
            const Vec3 within =
                vec3_scale(vec3_add(digits(i, samples, samples), vec3_all(0.5)), 1 / (double)samples);
            inside += prop_contains(
                filling->shape,
                point_at(filling->lattice, vec3_add(digits(place, counts[0], counts[1]), within)), 1);
        }
        filling->fills[place] = (float)inside / (float)all;
    }
}

void lattice_fill(Lattice *lattice, const Mesh *mesh, const Prop *shape, Pool *pool) {
    const size_t nx = lattice->counts[0], ny = lattice->counts[1], nz = lattice->counts[2];
    bool *crossed = memory_zeroed(nx * ny * nz, sizeof *crossed);
    for (size_t i = 0; i < 3 * mesh->triangle_count; i++)
        crossed[place_of(lattice, mesh_corner(mesh, i / 3, (int)(i % 3)), (double[3]){0})] = true;
    Filling filling = {lattice, shape, crossed, memory_zeroed(nx * ny * nz, sizeof(float))};
    pool_for(pool, ny * nz, fill_row, &filling);
    uint32_t *node_at = memory_zeroed((nx + 1) * (ny + 1) * (nz + 1), sizeof *node_at); // from 1
    lattice->cell_at = memory_zeroed(nx * ny * nz, sizeof *lattice->cell_at);
    for (size_t place = 0; place < nx * ny * nz; place++) {
        const float fill = filling.fills[place];
        lattice->cell_at[place] = crossed[place] || fill > 0 ? (int32_t)lattice->cells.count : -1;
        if (lattice->cell_at[place] < 0)
            continue;
        Cell cell = {.fill = fill > LEAST_FILL ? fill : LEAST_FILL};
        for (size_t k = 0; k < 8; k++) {
            const Vec3 at = vec3_add(digits(place, nx, ny), digits(k, 2, 2));
            uint32_t *node = &node_at[((size_t)at.z * (ny + 1) + (size_t)at.y) * (nx + 1) + (size_t)at.x];
            if (*node == 0) {
                ARRAY_PUSH(lattice->nodes, point_at(lattice, at));
                *node = (uint32_t)lattice->nodes.count;
            }
            cell.nodes[k] = *node - 1;
        }
        ARRAY_PUSH(lattice->cells, cell);
        lattice->volume += fill * lattice->cell_size.x * lattice->cell_size.y * lattice->cell_size.z;
    }
    free(crossed);
    free(filling.fills);
    free(node_at);
}

void lattice_free(Lattice *lattice) {
    free(lattice->cell_at);
    free(lattice->cells.items);
    free(lattice->nodes.items);
}

Rider lattice_rider(const Lattice *lattice, Vec3 point) {
    double within[3];
    const int32_t cell = lattice->cell_at[place_of(lattice, point, within)];
    Rider rider = {.weights = {1}}; // for a vertex that no triangle uses
    for (int k = 0; k < 8 && cell >= 0; k++) {
        double weight = 1;
        for (int axis = 0; axis < 3; axis++)
            weight *= k >> axis & 1 ? within[axis] : 1 - within[axis];
        rider.nodes[k] = lattice->cells.items[cell].nodes[k];
        rider.weights[k] = (float)weight;
    }
    return rider;
}

// With equal stiffnesses along edges and face diagonals, a cubic lattice is isotropic, and its Lamé
// parameters both equal the stiffness over the cell's size.
static void add_springs(const Lattice *lattice, const Cell *cell, double volume, Table *known,
                        TrussDraft *draft) {
    for (int a = 0; a < 8; a++) {
        for (int b = a + 1; b < 8; b++) {
            if ((a ^ b) == 7)
                continue;
            const uint32_t ends[] = {cell->nodes[a], cell->nodes[b]};
            int *slot = table_slot(known, ends, sizeof ends);
            if (*slot == TABLE_ABSENT) {
                *slot = (int)draft->of_kind[CONSTRAINT_SPRING].count;
                ARRAY_PUSH(draft->of_kind[CONSTRAINT_SPRING], (Constraint){{ends[0], ends[1]}, 0});
            }
            const double length = vec3_distance(lattice->nodes.items[ends[0]], lattice->nodes.items[ends[1]]);
            const double share = __builtin_popcount(a ^ b) == 1 ? 0.25 : 1;
            draft->of_kind[CONSTRAINT_SPRING].items[*slot].weight +=
                (float)(share * volume / (length * length));
        }
    }
}

void lattice_connect(const Lattice *lattice, bool springs, TrussDraft *draft) {
    // A box can be cut into five tetrahedra in two ways. Either alone would bend it askew, so both count
    // half.
    static const int TETRAHEDRA[10][4] = {{0, 1, 2, 4}, {1, 3, 0, 5}, {2, 0, 3, 6}, {3, 2, 1, 7},
                                          {4, 6, 5, 0}, {5, 4, 7, 1}, {6, 7, 4, 2}, {7, 5, 6, 3},
                                          {0, 5, 3, 6}, {1, 2, 4, 7}};
    Table known = {0};
    for (const Cell *cell = lattice->cells.items; cell < lattice->cells.items + lattice->cells.count;
         cell++) {
        const double volume = cell->fill * lattice->cell_size.x * lattice->cell_size.y * lattice->cell_size.z;
        if (springs)
            add_springs(lattice, cell, volume, &known, draft);
        for (size_t i = 0; i < COUNT_OF(TETRAHEDRA); i++) {
            Constraint element = {.weight = (float)(volume / (i < 8 ? 12 : 6))};
            for (int k = 0; k < 4; k++)
                element.points[k] = cell->nodes[TETRAHEDRA[i][k]];
            ARRAY_PUSH(draft->of_kind[springs ? CONSTRAINT_CELL : CONSTRAINT_SOLID], element);
        }
    }
    table_free(&known);
}

double lattice_crushed_share(const Lattice *lattice, const Vec3 *positions) {
    double crushed = 0;
    const double least = 0.1 * lattice->cell_size.x * lattice->cell_size.y * lattice->cell_size.z;
    for (const Cell *cell = lattice->cells.items; cell < lattice->cells.items + lattice->cells.count;
         cell++) {
        for (int k = 0; k < 8; k++) {
            Vec3 edges[3];
            for (int axis = 0; axis < 3; axis++)
                edges[axis] =
                    vec3_sub(positions[cell->nodes[k | 1 << axis]], positions[cell->nodes[k & ~(1 << axis)]]);
            if (vec3_dot(edges[0], vec3_cross(edges[1], edges[2])) < least) {
                crushed++;
                break;
            }
        }
    }
    return crushed / (double)lattice->cells.count;
}

Affine *lattice_gradients(const Lattice *lattice, const Vec3 *positions) {
    Affine *gradients = memory_zeroed(lattice->nodes.count, sizeof *gradients);
    int *uses = memory_zeroed(lattice->nodes.count, sizeof *uses);
    for (const Cell *cell = lattice->cells.items; cell < lattice->cells.items + lattice->cells.count;
         cell++) {
        Vec3 axes[3] = {0};
        for (int k = 0; k < 8; k++)
            for (int axis = 0; axis < 3; axis++)
                axes[axis] =
                    vec3_add_scaled(axes[axis], positions[cell->nodes[k]], k >> axis & 1 ? 0.25 : -0.25);
        for (int k = 0; k < 8; k++) {
            Affine *mean = &gradients[cell->nodes[k]];
            *mean = frame_lerp(mean, &(Affine){axes[0], axes[1], axes[2]}, 1.0 / ++uses[cell->nodes[k]]);
        }
    }
    free(uses);
    return gradients;
}
