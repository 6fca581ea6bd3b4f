// Samples the density in bricks of the lattice, only round the particles, and joins up where it is a half.
#include "physics/liquid/surface.h"

#include "math/lanes.h"

enum { SIDE = 8, NODES = SIDE * SIDE * SIDE, WIDE = SIDE + 1, BRICKS_PER_TASK = 16 };
// A particle with less density than this counts for more, so that drops and sheets keep their volume.
static const float SPARSE = 0.7F;
// Behind a wall, the density fades to nothing between these depths.
static const float FADE_START = 0.5F, FADE_END = 1.1F;

typedef struct Brick {
    float values[NODES];      // the density, less a half
    uint16_t vertices[NODES]; // of the cube whose lowest corner each node is, from 1 within the brick
    uint32_t first_vertex;
    ARRAY(Float3) positions;
    ARRAY(Triangle) triangles;
} Brick;

typedef struct Weaving {
    const Cloud *cloud;
    CellMap map;
    Brick *bricks;
    uint32_t *starts, *members; // the particles that reach each brick
    void (*visit)(struct Weaving *weaving, size_t brick);
} Weaving;

static int node_index(int x, int y, int z) {
    return x + SIDE * (y + SIDE * z);
}

// The bricks of a particle's nodes and of the cubes round them, which are at most two along each axis.
static int bricks_of(Float3 position, CellKey keys[8]) {
    int low[3], high[3], count = 0;
    for (int axis = 0; axis < 3; axis++) {
        const float node = f3_axis(position, axis) / SURFACE_STEP, reach = SURFACE_REACH / SURFACE_STEP;
        low[axis] = float_floor((node - reach) / SIDE);
        high[axis] = float_floor((node + reach) / SIDE);
    }
    for (int z = low[2]; z <= high[2]; z++)
        for (int y = low[1]; y <= high[1]; y++)
            for (int x = low[0]; x <= high[0]; x++)
                keys[count++] = cell_key(x, y, z);
    return count;
}

static void list_members(Weaving *weaving) {
    const Cloud *cloud = weaving->cloud;
    ARRAY(uint32_t) counts = {0};
    CellKey keys[8];
    size_t total = 0;
    for (size_t i = 0; i < cloud->count; i++)
        for (int k = bricks_of(cloud->positions[i], keys); k-- > 0; total++) {
            const size_t brick = (size_t)cell_map_add(&weaving->map, keys[k]);
            ARRAY_RESERVE(counts, brick + 1);
            if (brick == counts.count)
                counts.items[counts.count++] = 0;
            counts.items[brick]++;
        }
    weaving->starts = memory_zeroed(counts.count + 2, sizeof(uint32_t));
    weaving->members = memory_zeroed(total, sizeof(uint32_t));
    for (size_t brick = 0; brick < counts.count; brick++)
        weaving->starts[brick + 2] = weaving->starts[brick + 1] + counts.items[brick];
    for (size_t i = 0; i < cloud->count; i++)
        for (int k = bricks_of(cloud->positions[i], keys); k-- > 0;)
            weaving->members[weaving->starts[cell_map_find(&weaving->map, keys[k]) + 1]++] = (uint32_t)i;
    free(counts.items);
}

static Float3 brick_corner(const Weaving *weaving, size_t brick) {
    const CellKey key = weaving->map.keys.items[brick];
    return f3_scale((Float3){(float)cell_coordinate(key, 0), (float)cell_coordinate(key, 1),
                             (float)cell_coordinate(key, 2)},
                    SIDE * SURFACE_STEP);
}

// What multiplies a particle's kernel at nodes with these distances from one of its walls.
static inline Floats wall_factor(Floats distance) {
    const Floats t = vclamp(distance * (1 / SURFACE_REACH), -FADE_END / SURFACE_REACH, 1);
    return vclamp((distance + FADE_END) * (1 / (FADE_END - FADE_START)), 0, 1) / SURFACE_OPEN_SHARE(t);
}

static void splat(const Cloud *cloud, uint32_t particle, Float3 corner, float *values) {
    const Float3 at = f3_sub(cloud->positions[particle], corner);
    const float weight = float_max(SPARSE / cloud->densities[particle], 1) / SURFACE_INTEGRAL;
    const float scale = 1 / (SURFACE_REACH * SURFACE_REACH);
    const Wall *walls = cloud->walls[particle];
    int first[3], last[3];
    for (int axis = 0; axis < 3; axis++) {
        first[axis] = (int)float_clamp((f3_axis(at, axis) - SURFACE_REACH) / SURFACE_STEP + 1, 0, SIDE);
        last[axis] = (int)float_clamp((f3_axis(at, axis) + SURFACE_REACH) / SURFACE_STEP, 0, SIDE - 1);
    }
    for (int x = first[0] - first[0] % LANES; x <= last[0]; x += LANES) {
        const Floats dx = vto_float(vlane_numbers() + x) * SURFACE_STEP - at.x, along = 1 - dx * dx * scale;
        for (int z = first[2]; z <= last[2]; z++)
            for (int y = first[1]; y <= last[1]; y++) {
                const float dy = (float)y * SURFACE_STEP - at.y, dz = (float)z * SURFACE_STEP - at.z;
                const Floats rest = vmax(along - (dy * dy + dz * dz) * scale, vsplat(0));
                Floats value = rest * rest * rest * weight;
                for (const Wall *wall = walls; wall < walls + cloud->wall_counts[particle]; wall++)
                    value *= wall_factor(wall->distance + wall->normal.y * dy + wall->normal.z * dz +
                                         wall->normal.x * dx);
                float *row = values + node_index(x, y, z);
                vstore(row, vload(row) + value);
            }
    }
}

static void sample(Weaving *weaving, size_t index) {
    float *values = weaving->bricks[index].values;
    for (int i = 0; i < NODES; i++)
        values[i] = -0.5F;
    for (uint32_t i = weaving->starts[index]; i < weaving->starts[index + 1]; i++)
        splat(weaving->cloud, weaving->members[i], brick_corner(weaving, index), values);
}

// The brick and the seven that follow it or come before it; NULL where there is none.
static void find_octet(const Weaving *weaving, size_t index, int sign, const Brick *octet[8]) {
    for (int k = 0; k < 8; k++) {
        const int32_t other =
            cell_map_find(&weaving->map, cell_offset(weaving->map.keys.items[index], sign * (k & 1),
                                                     sign * (k >> 1 & 1), sign * (k >> 2)));
        octet[k] = other == NO_CELL ? NULL : &weaving->bricks[other];
    }
}

// With a further layer from the next bricks.
static void load_values(const Weaving *weaving, size_t index, float values[WIDE][WIDE][WIDE]) {
    const Brick *octet[8];
    find_octet(weaving, index, 1, octet);
    for (int z = 0; z < WIDE; z++)
        for (int y = 0; y < WIDE; y++)
            for (int x = 0; x < WIDE; x++) {
                const Brick *brick = octet[x / SIDE + y / SIDE * 2 + z / SIDE * 4];
                values[z][y][x] = brick ? brick->values[node_index(x % SIDE, y % SIDE, z % SIDE)] : -0.5F;
            }
}

// The mean of the points where the surface crosses a unit cube's edges.
static Float3 mean_crossing(const float corners[8]) {
    Float3 sum = {0};
    float count = 0;
    for (int k = 0; k < 8; k++)
        for (int axis = 0; axis < 3; axis++) {
            const float from = corners[k], to = corners[k | 1 << axis];
            if ((from > 0) == (to > 0))
                continue;
            sum = f3_add(sum, f3_add((Float3){(float)(k & 1), (float)(k >> 1 & 1), (float)(k >> 2)},
                                     f3_along(axis, float_clamp(from / (from - to), 0.01F, 0.99F))));
            count++;
        }
    return f3_scale(sum, 1 / count);
}

static void place_vertices(Weaving *weaving, size_t index) {
    Brick *brick = &weaving->bricks[index];
    float values[WIDE][WIDE][WIDE];
    load_values(weaving, index, values);
    for (int i = 0; i < NODES; i++) {
        const int x = i % SIDE, y = i / SIDE % SIDE, z = i / (SIDE * SIDE);
        float corners[8];
        int inside = 0;
        for (int k = 0; k < 8; k++) {
            corners[k] = values[z + (k >> 2)][y + (k >> 1 & 1)][x + (k & 1)];
            inside += corners[k] > 0;
        }
        if (inside % 8 == 0)
            continue;
        const Float3 nodes = f3_add(mean_crossing(corners), (Float3){(float)x, (float)y, (float)z});
        ARRAY_PUSH(brick->positions, f3_add_scaled(brick_corner(weaving, index), nodes, SURFACE_STEP));
        brick->vertices[i] = (uint16_t)brick->positions.count;
    }
}

// The cube may lie one step before the brick.
static uint32_t vertex_of(const Brick *const before[8], const int cube[3]) {
    const Brick *brick = before[(cube[0] < 0) + 2 * (cube[1] < 0) + 4 * (cube[2] < 0)];
    const int own =
        brick ? brick->vertices[node_index(cube[0] & (SIDE - 1), cube[1] & (SIDE - 1), cube[2] & (SIDE - 1))]
              : 0;
    return own ? brick->first_vertex + (uint32_t)own - 1 : NO_VERTEX;
}

static void join_vertices(Weaving *weaving, size_t index) {
    Brick *brick = &weaving->bricks[index];
    if (!brick->positions.count)
        return;
    float values[WIDE][WIDE][WIDE];
    const Brick *before[8];
    load_values(weaving, index, values);
    find_octet(weaving, index, -1, before);
    for (int i = 0; i < NODES; i++) {
        const int x = i % SIDE, y = i / SIDE % SIDE, z = i / (SIDE * SIDE);
        for (int axis = 0; axis < 3 && brick->vertices[i]; axis++) {
            const bool inside = values[z][y][x] > 0;
            if (inside == (values[z + (axis == 2)][y + (axis == 1)][x + (axis == 0)] > 0))
                continue;
            uint32_t quad[4]; // counter-clockwise about the axis
            for (int k = 0; k < 4; k++) {
                int cube[3] = {x, y, z};
                cube[(axis + 1) % 3] -= k == 1 || k == 2;
                cube[(axis + 2) % 3] -= k >= 2;
                quad[k] = vertex_of(before, cube);
            }
            ARRAY_PUSH(brick->triangles, (Triangle){{quad[0], quad[inside ? 1 : 3], quad[2]}});
            ARRAY_PUSH(brick->triangles, (Triangle){{quad[0], quad[2], quad[inside ? 3 : 1]}});
        }
    }
}

static void visit_task(void *context, size_t task, int worker) {
    (void)worker;
    Weaving *weaving = context;
    for (size_t i = task * BRICKS_PER_TASK; i < (task + 1) * BRICKS_PER_TASK && i < weaving->map.keys.count;
         i++)
        weaving->visit(weaving, i);
}

static void each_brick(Weaving *weaving, void (*visit)(Weaving *, size_t)) {
    weaving->visit = visit;
    pool_for(weaving->cloud->pool, (weaving->map.keys.count + BRICKS_PER_TASK - 1) / BRICKS_PER_TASK,
             visit_task, weaving);
}

static void note_neighbour(Net *net, uint32_t vertex, uint32_t other) {
    uint32_t *slot = net->beside[vertex];
    while (*slot != NO_VERTEX && *slot != other)
        slot++;
    *slot = other;
}

Net surface_net(const Cloud *cloud) {
    Weaving weaving = {cloud};
    list_members(&weaving);
    const size_t count = weaving.map.keys.count;
    weaving.bricks = memory_zeroed(count, sizeof(Brick));
    each_brick(&weaving, sample);
    each_brick(&weaving, place_vertices);
    Net net = {0};
    for (Brick *brick = weaving.bricks; brick < weaving.bricks + count; brick++) {
        brick->first_vertex = (uint32_t)net.vertex_count;
        net.vertex_count += brick->positions.count;
    }
    each_brick(&weaving, join_vertices);
    net.positions = memory_zeroed(net.vertex_count, sizeof(Float3));
    net.beside = memset(memory_zeroed(net.vertex_count, sizeof *net.beside), 0xff,
                        net.vertex_count * sizeof *net.beside);
    for (Brick *brick = weaving.bricks; brick < weaving.bricks + count; brick++) {
        for (size_t i = 0; i < brick->positions.count; i++)
            net.positions[brick->first_vertex + i] = brick->positions.items[i];
        for (size_t i = 0; i < brick->triangles.count; i++) {
            const uint32_t *corners = brick->triangles.items[i].corners;
            ARRAY_PUSH(net.triangles, brick->triangles.items[i]);
            // All but the quad's diagonal. The other way along each edge comes from the quad across it.
            note_neighbour(&net, corners[i % 2], corners[i % 2 + 1]);
            note_neighbour(&net, corners[i % 2 + 1], corners[(i % 2 + 2) % 3]);
        }
        free(brick->positions.items);
        free(brick->triangles.items);
    }
    cell_map_free(&weaving.map);
    free(weaving.bricks);
    free(weaving.starts);
    free(weaving.members);
    return net;
}
