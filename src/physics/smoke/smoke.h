// Smoke and fire on a staggered grid (after Fedkiw, Stam and Jensen, "Visual Simulation of Smoke", 2001).
//
// The arrays span the domain and a rim of one cell, but only the blocks that hold something and their
// neighbours are awake. All else counts as open air that moves with the wind, and its memory is never
// touched. A step reads no farther than the fringe of blocks round those, which it fills in first.
#pragma once

#include "physics/grid/channels.h"
#include "physics/grid/poisson.h"
#include "physics/simulator.h"

enum { SMOKE_BLOCK = 8, SMOKE_MOST_CELLS = 64000000, SMOKE_MOST_SOURCES = 100, SMOKE_SIDES = 6 };

#define SMOKE_AMBIENT 293.0 // K

typedef struct SmokeSource {
    NodeRef emitter;
    double smoke, temperature, fuel, flicker, reach;
    Vec3 velocity;
} SmokeSource;

typedef struct SmokeParams {
    SmokeSource source; // first, so that the same table entries serve it and `sources`
    List sources;
    int preset;
    List domain, open;
    double spacing;
    double buoyancy, weight, vorticity, cooling, decay;
    double ignition, flame_temperature, burn_time, soot, expansion, brightness, light_strength;
} SmokeParams;

static inline const SmokeSource *smoke_source(const SmokeParams *params, size_t index) {
    return index ? (const SmokeSource *)params->sources.items + index - 1 : &params->source;
}

// The channels of `matter`. The heat is in kelvins above the air's, and the last is 1 in a solid.
enum { SOOT, HEAT, FUEL, BLOCKED };
// Of `flow`, after the velocities through the cell's three lower faces: how fast its gas expands, per second.
enum { SWELLING = 3 };

typedef enum { CELL_AIR, CELL_FLUID, CELL_SOLID, CELL_MOVING } SmokeCell;
typedef enum { BLOCK_ASLEEP, BLOCK_FRINGE, BLOCK_AWAKE } SmokeBlockState;

typedef struct SmokeBlock {
    uint64_t obstacles; // a hash of the colliders from which its cells were marked; 0 if they must be anew
    Float3 wind;
    float fastest;
    uint8_t state, next_state;
    bool occupied, has_solid;
} SmokeBlock;

typedef ARRAY(int32_t) BlockList;

// A box of cells, with both ends.
typedef struct CellBox {
    int low[3], high[3];
} CellBox;

static inline CellBox cell_box_overlap(CellBox a, CellBox b) {
    for (int axis = 0; axis < 3; axis++) {
        a.low[axis] = a.low[axis] > b.low[axis] ? a.low[axis] : b.low[axis];
        a.high[axis] = a.high[axis] < b.high[axis] ? a.high[axis] : b.high[axis];
    }
    return a;
}

// Where a source acts. It is worked out again only when its emitter moves.
typedef struct SmokeOutlet {
    const Prop *emitter;
    uint64_t signature;
    CellBox box;
    ARRAY(float) covers; // the share of each cell of the box; NaN until it is needed
} SmokeOutlet;

typedef struct Smoke {
    Vec3 origin; // the centre of cell 0, which is in the rim
    double spacing;
    int size[3], block_counts[3]; // without the rim
    int strides[3];
    bool open[SMOKE_SIDES]; // lower and upper along x, then y, then z
    uint32_t seed;
    const Prop *place;
    SmokeOutlet outlets[1 + SMOKE_MOST_SOURCES];

    // The state. Matter is 0 outside the blocks that are awake.
    Channels *matter, *flow;
    BlockList awake;
    int waiting; // the ticks since the last step
    double fastest;

    SmokeBlock *blocks;
    BlockList fringe;
    uint8_t *cells; // each a SmokeCell
    Channels *spares[2];
    ARRAY(uint32_t) rows; // for each row of each waking block, its place in the pressure's arrays
    Poisson poisson;
} Smoke;

// One step. The tick is the last of those that it covers.
typedef struct SmokeStep {
    Smoke *smoke;
    const SmokeParams *params;
    const Tick *tick;
    double time, span;
} SmokeStep;

static inline int smoke_index(const Smoke *smoke, int x, int y, int z) {
    return x + y * smoke->strides[1] + z * smoke->strides[2];
}

static inline Vec3 smoke_center(const Smoke *smoke, double x, double y, double z) {
    return vec3_add_scaled(smoke->origin, (Vec3){x, y, z}, smoke->spacing);
}

// From the faces of the cell whose flow this is, given the strides along y and z.
LANES_INLINE Channels smoke_center_velocity(const Channels *flow, int sy, int sz) {
    return (*flow + (Channels){flow[1][0], flow[sy][1], flow[sz][2], 0}) * 0.5F;
}

// Declares x, y and z, and `at`, the cell's index.
#define FOR_CELLS(smoke, box)                                                                                \
    for (int z = (box).low[2]; z <= (box).high[2]; z++)                                                      \
        for (int y = (box).low[1]; y <= (box).high[1]; y++)                                                  \
            for (int x = (box).low[0], at = smoke_index(smoke, x, y, z); x <= (box).high[0]; x++, at++)

// With the rim beside it if `rim` is set.
CellBox smoke_block_cells(const Smoke *smoke, int32_t block, bool rim);
// The cells whose centres are within the bounds; it may be empty.
CellBox smoke_cells_within(const Smoke *smoke, Bounds bounds);
Bounds smoke_cell_bounds(const Smoke *smoke, CellBox box);
// `slot` is the block's position in the list.
typedef void BlockTask(const SmokeStep *step, int32_t block, size_t slot);
void smoke_for_blocks(const SmokeStep *step, const BlockList *list, BlockTask *task);
void smoke_archive_blocks(Smoke *smoke, Archive *archive);

// The stages of a step, in order.
void smoke_place_sources(const SmokeStep *step);
// Decides which blocks are awake, and fills in the open air round them.
void smoke_wake(const SmokeStep *step);
void smoke_mark_obstacles(const SmokeStep *step);
void smoke_feed(const SmokeStep *step);
void smoke_accelerate(const SmokeStep *step);
void smoke_project(const SmokeStep *step);
void smoke_advect(const SmokeStep *step);

// Adds the collider to a hash of where things are, which stays 0 once anything moves.
uint64_t smoke_sign(uint64_t hash, const Collider *collider);
// Empty while the source gives nothing.
Bounds smoke_source_bounds(const Smoke *smoke, const SmokeParams *params, size_t index);
// The matter at a cell, after it has drifted for some time more.
Channels smoke_drifted(const Smoke *smoke, int x, int y, int z, double span);
void smoke_draw(const void *simulator, const Moment *moment, Geometry *geometry);
