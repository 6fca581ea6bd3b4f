// Surface nets (Gibson, 1998) over a sum of kernels. Space is cut into blocks, and only those that a ball
// reaches exist. Each block is meshed alone: a vertex on a border comes out the same on both sides, since
// each sums the balls in their own order.
#include "physics/blobs.h"

#include "base/table.h"

#include <assert.h>
#include <string.h>

enum { BLOCK = 8, NODES = BLOCK + 2, CELLS = BLOCK + 1, LONGEST_STRETCH = 32, WIDEST_BALL = 16 };
// A kernel (1 - d^2 / R^2)^3 reaches twice as far as its ball, and has this value at the ball's surface.
static const double LEVEL = 27.0 / 64;

// In cells.
typedef struct Kernel {
    Vec3 from, stretch;
    double reach;
} Kernel;

typedef struct Block {
    int corner[3]; // its lowest node, which lies one cell before those that it owns
    ARRAY(uint32_t) balls;
    ARRAY(Float3) attributes; // position, normal, colour and velocity of each vertex
    ARRAY(Triangle) triangles;
} Block;

typedef struct Meshing {
    const Geometry *balls;
    double cell;
    Kernel *kernels;
    ARRAY(Block) blocks;
} Meshing;

static Bounds kernel_bounds(const Kernel *kernel) {
    const Bounds ends =
        bounds_include((Bounds){kernel->from, kernel->from}, vec3_add(kernel->from, kernel->stretch));
    return (Bounds){vec3_sub(ends.min, vec3_all(kernel->reach)), vec3_add(ends.max, vec3_all(kernel->reach))};
}

// 1 - d^2 / R^2, and the way out from the kernel's core.
static inline double kernel_base(const Kernel *kernel, Vec3 point, Vec3 *out) {
    *out = vec3_sub(point, kernel->from);
    const double squared = vec3_dot(kernel->stretch, kernel->stretch);
    if (squared > 0)
        *out = vec3_add_scaled(*out, kernel->stretch,
                               -scalar_clamp(vec3_dot(*out, kernel->stretch) / squared, 0, 1));
    return 1 - vec3_dot(*out, *out) / (kernel->reach * kernel->reach);
}

static void list_ball(Meshing *meshing, Table *numbers, uint32_t ball) {
    const Bounds bounds = kernel_bounds(&meshing->kernels[ball]);
    int low[3], high[3], at[3];
    for (int axis = 0; axis < 3; axis++) {
        low[axis] = (int)floor((vec3_axis(bounds.min, axis) - 1) / BLOCK);
        high[axis] = (int)floor((vec3_axis(bounds.max, axis) + 2) / BLOCK);
    }
    for (at[2] = low[2]; at[2] <= high[2]; at[2]++) {
        for (at[1] = low[1]; at[1] <= high[1]; at[1]++) {
            for (at[0] = low[0]; at[0] <= high[0]; at[0]++) {
                int *number = table_slot(numbers, at, sizeof at);
                if (*number == TABLE_ABSENT) {
                    *number = (int)meshing->blocks.count;
                    ARRAY_PUSH(meshing->blocks,
                               (Block){{BLOCK * at[0] - 1, BLOCK * at[1] - 1, BLOCK * at[2] - 1}});
                }
                assert(meshing->blocks.items);
                ARRAY_PUSH(meshing->blocks.items[*number].balls, ball);
            }
        }
    }
}

typedef float Field[NODES][NODES][NODES];

// Returns whether any node is inside.
static bool sum_field(const Meshing *meshing, const Block *block, Field field) {
    memset(field, 0, sizeof(Field));
    bool any = false;
    for (size_t b = 0; b < block->balls.count; b++) {
        const Kernel *kernel = &meshing->kernels[block->balls.items[b]];
        const Bounds bounds = kernel_bounds(kernel);
        int low[3], high[3];
        for (int axis = 0; axis < 3; axis++) {
            low[axis] = (int)scalar_max(ceil(vec3_axis(bounds.min, axis)) - block->corner[axis], 0);
            high[axis] = (int)scalar_min(floor(vec3_axis(bounds.max, axis)) - block->corner[axis], NODES - 1);
        }
        for (int z = low[2]; z <= high[2]; z++) {
            for (int y = low[1]; y <= high[1]; y++) {
                for (int x = low[0]; x <= high[0]; x++) {
                    Vec3 out;
                    const Vec3 node = {block->corner[0] + x, block->corner[1] + y, block->corner[2] + z};
                    const double base = scalar_max(kernel_base(kernel, node, &out), 0);
                    field[z][y][x] += (float)(base * base * base);
                    any |= field[z][y][x] > LEVEL;
                }
            }
        }
    }
    return any;
}

typedef struct Sample {
    double value;
    Vec3 downhill, color, velocity;
} Sample;

static Sample sample_at(const Meshing *meshing, const Block *block, Vec3 point) {
    Sample sample = {0};
    for (size_t b = 0; b < block->balls.count; b++) {
        const uint32_t ball = block->balls.items[b];
        const Kernel *kernel = &meshing->kernels[ball];
        Vec3 out;
        const double base = kernel_base(kernel, point, &out), weight = base * base * base;
        if (base <= 0)
            continue;
        sample.value += weight;
        sample.downhill =
            vec3_add_scaled(sample.downhill, out, 6 * base * base / (kernel->reach * kernel->reach));
        sample.color =
            vec3_add_scaled(sample.color, vec3_from_float(meshing->balls->mesh.colors[ball]), weight);
        sample.velocity =
            vec3_add_scaled(sample.velocity, vec3_from_float(meshing->balls->velocities[ball]), weight);
    }
    return sample;
}

// At the mean of the crossings on the cell's edges, and then a step of Newton's method onto the surface.
static uint32_t add_vertex(const Meshing *meshing, Block *block, Field field, const int cell[3]) {
    Vec3 sum = {0};
    int count = 0;
    for (int corner = 0; corner < 8; corner++) {
        const int x = corner & 1, y = corner >> 1 & 1, z = corner >> 2;
        const double here = field[cell[2] + z][cell[1] + y][cell[0] + x];
        for (int axis = 0; axis < 3; axis++) {
            if (corner >> axis & 1)
                continue;
            const double there =
                field[cell[2] + z + (axis == 2)][cell[1] + y + (axis == 1)][cell[0] + x + (axis == 0)];
            if ((here > LEVEL) == (there > LEVEL))
                continue;
            sum = vec3_add_scaled(vec3_add(sum, (Vec3){x, y, z}), vec3_unit_axis(axis),
                                  (LEVEL - here) / (there - here));
            count++;
        }
    }
    const Vec3 lowest = {block->corner[0] + cell[0], block->corner[1] + cell[1], block->corner[2] + cell[2]};
    Vec3 point = vec3_add_scaled(lowest, sum, 1.0 / count);
    const Sample sample = sample_at(meshing, block, point);
    const double slope = vec3_length(sample.downhill), scale = sample.value > 0 ? 1 / sample.value : 0;
    const Vec3 normal = slope > 0 ? vec3_scale(sample.downhill, 1 / slope) : (Vec3){0, 1, 0};
    point = vec3_add_scaled(point, normal,
                            slope > 0 ? scalar_clamp((sample.value - LEVEL) / slope, -0.3, 0.3) : 0);
    ARRAY_PUSH(block->attributes, vec3_to_float(vec3_scale(point, meshing->cell)));
    ARRAY_PUSH(block->attributes, vec3_to_float(normal));
    ARRAY_PUSH(block->attributes, vec3_to_float(vec3_scale(sample.color, scale)));
    ARRAY_PUSH(block->attributes, vec3_to_float(vec3_scale(sample.velocity, scale)));
    return (uint32_t)(block->attributes.count / 4);
}

// Joins the vertices of the four cells round an edge. `numbers` counts from 1.
static void add_quad(const Meshing *meshing, Block *block, Field field, uint32_t numbers[CELLS][CELLS][CELLS],
                     const int node[3], int axis, bool leaving) {
    uint32_t quad[4];
    for (int k = 0; k < 4; k++) {
        int cell[3] = {node[0], node[1], node[2]};
        cell[(axis + 1) % 3] -= k == 1 || k == 2;
        cell[(axis + 2) % 3] -= k >= 2;
        uint32_t *number = &numbers[cell[2]][cell[1]][cell[0]];
        if (!*number)
            *number = add_vertex(meshing, block, field, cell);
        quad[leaving ? k : 3 - k] = *number - 1;
    }
    ARRAY_PUSH(block->triangles, (Triangle){{quad[0], quad[1], quad[2]}});
    ARRAY_PUSH(block->triangles, (Triangle){{quad[0], quad[2], quad[3]}});
}

static void mesh_block(void *context, size_t index, int worker) {
    (void)worker;
    const Meshing *meshing = context;
    Block *block = &meshing->blocks.items[index];
    Field field;
    if (!sum_field(meshing, block, field))
        return;
    uint32_t numbers[CELLS][CELLS][CELLS] = {0};
    for (int z = 1; z <= BLOCK; z++) {
        for (int y = 1; y <= BLOCK; y++) {
            for (int x = 1; x <= BLOCK; x++) {
                const bool inside = field[z][y][x] > LEVEL;
                const float next[] = {field[z][y][x + 1], field[z][y + 1][x], field[z + 1][y][x]};
                for (int axis = 0; axis < 3; axis++)
                    if ((next[axis] > LEVEL) != inside)
                        add_quad(meshing, block, field, numbers, (const int[]){x, y, z}, axis, inside);
            }
        }
    }
}

static Geometry join_blocks(const Meshing *meshing) {
    size_t vertices = 0, triangles = 0;
    for (size_t i = 0; i < meshing->blocks.count; i++) {
        vertices += meshing->blocks.items[i].attributes.count / 4;
        triangles += meshing->blocks.items[i].triangles.count;
    }
    Geometry geometry = {.mesh = {.positions = memory_zeroed(vertices, sizeof(Float3)),
                                  .normals = memory_zeroed(vertices, sizeof(Float3)),
                                  .colors = memory_zeroed(vertices, sizeof(Float3)),
                                  .triangles = memory_zeroed(triangles, sizeof(Triangle))},
                         .velocities = memory_zeroed(vertices, sizeof(Float3))};
    Mesh *mesh = &geometry.mesh;
    for (Block *block = meshing->blocks.items; block < meshing->blocks.items + meshing->blocks.count;
         block++) {
        const uint32_t first = (uint32_t)mesh->vertex_count;
        for (size_t i = 0; i < block->triangles.count; i++) {
            const uint32_t *corners = block->triangles.items[i].corners;
            mesh->triangles[mesh->triangle_count++] =
                (Triangle){{first + corners[0], first + corners[1], first + corners[2]}};
        }
        for (size_t i = 0; i < block->attributes.count; i += 4, mesh->vertex_count++) {
            mesh->positions[mesh->vertex_count] = block->attributes.items[i];
            mesh->normals[mesh->vertex_count] = block->attributes.items[i + 1];
            mesh->colors[mesh->vertex_count] = block->attributes.items[i + 2];
            geometry.velocities[mesh->vertex_count] = block->attributes.items[i + 3];
        }
        free(block->balls.items);
        free(block->attributes.items);
        free(block->triangles.items);
    }
    return geometry;
}

Geometry blobs_surface(const Geometry *balls, double cell, Pool *pool) {
    Meshing meshing = {balls, cell, memory_zeroed(balls->mesh.vertex_count, sizeof(Kernel))};
    Table numbers = {0};
    for (uint32_t i = 0; i < balls->mesh.vertex_count; i++) {
        Kernel *kernel = &meshing.kernels[i];
        kernel->from = vec3_scale(vec3_from_float(balls->mesh.positions[i]), 1 / cell);
        kernel->reach = 2 * scalar_min(balls->radii[i] / cell, WIDEST_BALL);
        if (balls->stretches) {
            const Vec3 stretch = vec3_from_float(balls->stretches[i]);
            kernel->stretch =
                vec3_scale(stretch, scalar_min(1 / cell, LONGEST_STRETCH / vec3_length(stretch)));
        }
        if (kernel->reach > 0.5 && vec3_length(kernel->from) < 1e9)
            list_ball(&meshing, &numbers, i);
    }
    table_free(&numbers);
    pool_for(pool, meshing.blocks.count, mesh_block, &meshing);
    const Geometry geometry = join_blocks(&meshing);
    free(meshing.kernels);
    free(meshing.blocks.items);
    return geometry;
}
