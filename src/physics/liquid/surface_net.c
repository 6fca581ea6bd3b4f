// Samples the density in bricks of the lattice, only round the particles, and joins up where it is a half.
#include "physics/grid/channels.h"
#include "physics/liquid/surface.h"

enum { SIDE = BRICK_SIDE, BRICKS_PER_TASK = 8 };
static const float BRICK_SIZE = SIDE * SURFACE_STEP;

// A bit for each node of a layer, or for the cube whose lowest corner that is.
typedef uint64_t Layer;
static const Layer FIRST_COLUMN = 0x0101010101010101U;

typedef struct Brick {
    float values[BRICK_NODES]; // the density, less a half
    Layer inside[SIDE], crossed[SIDE];
    Crowd crowd;
    size_t first_vertex, first_triangle; // counts, until they are added up
    uint16_t vertices[BRICK_NODES];      // of each cube that is crossed, within the brick
} Brick;

typedef struct Weaving {
    const Cloud *cloud;
    CellMap map;
    Brick *bricks;
    uint32_t *starts, *bins; // those that reach each brick
    Net net;
    void (*visit)(struct Weaving *weaving, size_t brick);
} Weaving;

typedef struct Reach {
    uint32_t brick, bin;
} Reach;

// A particle belongs to the bricks of its nodes and of the cubes round them.
static void find_bricks(Weaving *weaving) {
    const Cloud *cloud = weaving->cloud;
    ARRAY(Reach) reaches = {0};
    for (size_t bin = 0; bin < cloud->bins.cells.count; bin++) {
        Channels least = vsplat(INFINITY), most = vsplat(-INFINITY);
        for (uint32_t i = cloud->bins.starts.items[bin]; i < cloud->bins.starts.items[bin + 1]; i++)
            least = vmin(least, channels_of(cloud->positions[i])),
            most = vmax(most, channels_of(cloud->positions[i]));
        const Ints low = channels_floor((least - SURFACE_REACH) * (1 / BRICK_SIZE)),
                   high = channels_floor((most + SURFACE_REACH) * (1 / BRICK_SIZE));
        for (int z = low[2]; z <= high[2]; z++)
            for (int y = low[1]; y <= high[1]; y++)
                for (int x = low[0]; x <= high[0]; x++)
                    ARRAY_PUSH(reaches, (Reach){(uint32_t)cell_map_add(&weaving->map, cell_key(x, y, z)),
                                                (uint32_t)bin});
    }
    uint32_t *starts = weaving->starts = memory_zeroed(weaving->map.keys.count + 2, sizeof(uint32_t));
    weaving->bins = memory_zeroed(reaches.count, sizeof(uint32_t));
    for (size_t i = 0; i < reaches.count; i++)
        starts[reaches.items[i].brick + 2]++;
    for (size_t brick = 0; brick < weaving->map.keys.count; brick++)
        starts[brick + 2] += starts[brick + 1];
    for (size_t i = 0; i < reaches.count; i++)
        weaving->bins[starts[reaches.items[i].brick + 1]++] = reaches.items[i].bin;
    free(reaches.items);
}

static Float3 brick_corner(const Weaving *weaving, size_t brick) {
    return f3_scale(cell_corner(weaving->map.keys.items[brick]), BRICK_SIZE);
}

static Crowd find_crowd(const Weaving *weaving, size_t brick) {
    const uint32_t *starts = weaving->cloud->bins.starts.items,
                   *first = weaving->bins + weaving->starts[brick],
                   *end = weaving->bins + weaving->starts[brick + 1];
    size_t most = 0;
    for (const uint32_t *bin = first; bin < end; bin++)
        most += starts[*bin + 1] - starts[*bin];
    Crowd crowd = {memory_resize(NULL, most, sizeof(uint32_t))};
    const Channels center = channels_of(brick_corner(weaving, brick)) + BRICK_SIZE / 2;
    for (const uint32_t *bin = first; bin < end; bin++)
        for (uint32_t i = starts[*bin], last = starts[*bin + 1]; i < last; i++) {
            const Channels outside =
                vmax(vabs(channels_of(weaving->cloud->positions[i]) - center) - BRICK_SIZE / 2, vsplat(0));
            crowd.members[crowd.count] = i;
            crowd.count += channels_dot(outside, outside) < SURFACE_REACH * SURFACE_REACH;
        }
    return crowd;
}

static void sample(Weaving *weaving, size_t index) {
    static SurfaceSample *const VERSIONS[] = ISA_VERSIONS(surface_sample);
    Brick *brick = &weaving->bricks[index];
    brick->crowd = find_crowd(weaving, index);
    VERSIONS[weaving->cloud->isa](weaving->cloud, brick->crowd, brick_corner(weaving, index), brick->values);
    for (size_t z = 0; z < SIDE; z++) {
        brick->inside[z] = 0;
        for (size_t node = 0; node < BRICK_AREA; node += LANES)
            brick->inside[z] |= (Layer)vbits(vload(brick->values + z * BRICK_AREA + node) > 0) << node;
    }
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

// Which cubes have each of their four corners in a layer inside. The layer may be the first of the next
// brick.
static void find_corners(const Brick *const after[8], int z, Layer corners[4]) {
    Layer own[4], next[2];
    for (int k = 0; k < 4; k++)
        own[k] = after[k + z / SIDE * 4] ? after[k + z / SIDE * 4]->inside[z % SIDE] : 0;
    for (size_t k = 0; k < 2; k++)
        next[k] = (own[2 * k] & ~FIRST_COLUMN) >> 1 | (own[2 * k + 1] & FIRST_COLUMN) << (SIDE - 1);
    corners[0] = own[0];
    corners[1] = next[0];
    corners[2] = own[0] >> SIDE | own[2] << (BRICK_AREA - SIDE);
    corners[3] = next[0] >> SIDE | next[1] << (BRICK_AREA - SIDE);
}

static void find_crossings(Weaving *weaving, size_t index) {
    Brick *brick = &weaving->bricks[index];
    const Brick *after[8];
    find_octet(weaving, index, 1, after);
    brick->first_vertex = brick->first_triangle = 0;
    for (int z = 0; z < SIDE; z++) {
        Layer corners[8], crossed = 0;
        find_corners(after, z, corners);
        find_corners(after, z + 1, corners + 4);
        for (int k = 1; k < 8; k++)
            crossed |= corners[0] ^ corners[k];
        for (int axis = 0; axis < 3; axis++)
            brick->first_triangle += 2 * (size_t)__builtin_popcountll(corners[0] ^ corners[1 << axis]);
        for (brick->crossed[z] = crossed; crossed; crossed &= crossed - 1)
            brick->vertices[z * BRICK_AREA + __builtin_ctzll(crossed)] = (uint16_t)brick->first_vertex++;
    }
}

// The mean of the points where the surface crosses a unit cube's edges.
LANES_INLINE Channels mean_crossing(const float c[8]) {
    const Channels from[] = {{c[0], c[2], c[4], c[6]}, {c[0], c[4], c[1], c[5]}, {c[0], c[1], c[2], c[3]}},
                   to[] = {{c[1], c[3], c[5], c[7]}, {c[2], c[6], c[3], c[7]}, {c[4], c[5], c[6], c[7]}};
    Channels sums[4] = {{0}};
    _Pragma("GCC unroll 3") for (int axis = 0; axis < 3; axis++) {
        const Mask crossed = (from[axis] > 0) ^ (to[axis] > 0);
        sums[axis] += vkeep(crossed, vclamp(from[axis] / (from[axis] - to[axis]), 0.01F, 0.99F));
        sums[(axis + 1) % 3] += vkeep(crossed, (Channels){0, 1, 0, 1});
        sums[(axis + 2) % 3] += vkeep(crossed, (Channels){0, 0, 1, 1});
        sums[3] += vkeep(crossed, vsplat(1));
    }
    const Floats4 columns = vtranspose(sums[0], sums[1], sums[2], sums[3]);
    const Channels sum = v3_sum(columns.xyz) + columns.w;
    return sum / sum[3];
}

// A brick with the ones on either side of it. Places may lie one step outside it, but not on both sides at
// once.
typedef struct Neighbourhood {
    const Brick *before[8], *after[8];
} Neighbourhood;

LANES_INLINE int octant_of(Ints place) {
    return (int)vbits((place & ~(SIDE - 1)) != 0) & 7;
}

LANES_INLINE int node_of(Ints place) {
    place &= SIDE - 1;
    return place[0] + SIDE * place[1] + BRICK_AREA * place[2];
}

// The cube must be crossed.
LANES_INLINE uint32_t vertex_of(const Brick *const octet[8], Ints cube) {
    const Brick *brick = octet[octant_of(cube)];
    return (uint32_t)brick->first_vertex + brick->vertices[node_of(cube)];
}

static const Ints STEPS[] = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}};

// `inside` has a bit for each corner. The surface goes on through each face whose corners differ.
LANES_INLINE void find_neighbours(const Neighbourhood *near, Ints cube, unsigned inside, uint32_t beside[6]) {
    static const unsigned FACES[] = {0x55, 0xaa, 0x33, 0xcc, 0x0f, 0xf0};
    uint32_t found[7] = {NO_VERTEX, NO_VERTEX, NO_VERTEX, NO_VERTEX, NO_VERTEX, NO_VERTEX};
    int count = 0;
    _Pragma("GCC unroll 6") for (int side = 0; side < 6; side++) {
        const int crossed = -(((inside & FACES[side]) != 0) & ((inside & FACES[side]) != FACES[side]));
        const Ints step = STEPS[side / 2] & crossed;
        found[count] =
            (side % 2 ? vertex_of(near->after, cube + step) : vertex_of(near->before, cube - step)) |
            ~(uint32_t)crossed;
        count -= crossed;
    }
    memcpy(beside, found, 6 * sizeof *beside);
}

// For the three edges from a cube's lowest corner. Returns the end of those that it adds.
LANES_INLINE Triangle *add_quads(const Neighbourhood *near, Ints cube, unsigned inside, Triangle *next) {
    const unsigned own = inside & 1, ends = (inside >> 1 & 3) | (inside >> 2 & 4);
    FOR_BITS (axis, own ? ~ends & 7 : ends) {
        const Ints first = STEPS[(axis + 1) % 3], second = STEPS[(axis + 2) % 3];
        const uint32_t quad[] = {vertex_of(near->before, cube), vertex_of(near->before, cube - first),
                                 vertex_of(near->before, cube - first - second),
                                 vertex_of(near->before, cube - second)}; // counter-clockwise about the axis
        *next++ = (Triangle){{quad[0], quad[3 - 2 * own], quad[2]}};
        *next++ = (Triangle){{quad[0], quad[2], quad[1 + 2 * own]}};
    }
    return next;
}

static void weave(Weaving *weaving, size_t index) {
    static SurfaceFeel *const VERSIONS[] = ISA_VERSIONS(surface_feel);
    const Brick *brick = &weaving->bricks[index];
    Neighbourhood near;
    find_octet(weaving, index, -1, near.before);
    find_octet(weaving, index, 1, near.after);
    const Channels corner = channels_of(brick_corner(weaving, index));
    Float3 *positions = weaving->net.positions + brick->first_vertex;
    NetVertex *vertices = weaving->net.vertices + brick->first_vertex;
    Triangle *triangles = weaving->net.triangles + brick->first_triangle;
    size_t count = 0;
    for (int z = 0; z < SIDE; z++)
        for (Layer crossed = brick->crossed[z]; crossed; crossed &= crossed - 1, count++) {
            const Ints cube = {__builtin_ctzll(crossed) % SIDE, __builtin_ctzll(crossed) / SIDE, z};
            float corners[8];
            unsigned inside = 0;
            _Pragma("GCC unroll 8") for (int k = 0; k < 8; k++) {
                const Ints node = cube + (Ints){k & 1, k >> 1 & 1, k >> 2};
                const Brick *holder = near.after[octant_of(node)];
                corners[k] = holder ? holder->values[node_of(node)] : -0.5F;
                inside |= (unsigned)(corners[k] > 0) << k;
            }
            positions[count] =
                channels_xyz(corner + (mean_crossing(corners) + vto_float(cube)) * SURFACE_STEP);
            find_neighbours(&near, cube, inside, vertices[count].beside);
            triangles = add_quads(&near, cube, inside, triangles);
        }
    Feeling feelings[BRICK_NODES];
    VERSIONS[weaving->cloud->isa](weaving->cloud, brick->crowd, positions, count, feelings);
    for (size_t i = 0; i < count; i++)
        vertices[i].feeling = feelings[i];
    free(brick->crowd.members);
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

Net surface_net(const Cloud *cloud) {
    Weaving weaving = {cloud};
    find_bricks(&weaving);
    const size_t count = weaving.map.keys.count;
    weaving.bricks = memory_resize(NULL, count, sizeof(Brick));
    each_brick(&weaving, sample);
    each_brick(&weaving, find_crossings);
    Net *net = &weaving.net;
    for (Brick *brick = weaving.bricks; brick < weaving.bricks + count; brick++) {
        net->vertex_count += brick->first_vertex, net->triangle_count += brick->first_triangle;
        brick->first_vertex = net->vertex_count - brick->first_vertex;
        brick->first_triangle = net->triangle_count - brick->first_triangle;
    }
    net->positions = memory_resize(NULL, net->vertex_count, sizeof(Float3));
    net->vertices = memory_resize(NULL, net->vertex_count, sizeof(NetVertex));
    net->triangles = memory_resize(NULL, net->triangle_count, sizeof(Triangle));
    each_brick(&weaving, weave);
    cell_map_free(&weaving.map);
    free(weaving.bricks);
    free(weaving.starts);
    free(weaving.bins);
    return *net;
}
