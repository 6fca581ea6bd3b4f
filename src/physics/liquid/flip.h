// The staggered grid of the `flip` method. It has only the cells that hold particles and those next to them,
// and is made anew in each step. A cell owns its three lower faces, which are the first three of its
// Channels.
#pragma once

#include "physics/grid/channels.h"
#include "physics/grid/poisson.h"
#include "physics/liquid/liquid.h"

enum { CENTER = 3, OWN_NEIGHBOUR = 13 };
// The first cell stands for all that are absent. It has no mass, and knows nothing.
enum { VOID_CELL = 0 };
#define NO_HOME UINT32_MAX

// What the particles give to a cell.
typedef struct Load {
    Channels momentum, mass;
} Load;

// What they read from it.
typedef struct Flow {
    Channels velocity; // at the CENTER: its fullness, which is over a half in the liquid
    Channels change;   // by viscosity and pressure
    Channels shift;    // a move that evens out the density
    Mask known;        // whether the change and shift are settled; at the CENTER, the fullness
} Flow;

typedef enum { CELL_EMPTY, CELL_OCCUPIED, CELL_BORROWING } CellRole;

typedef struct Cell {
    Channels open;      // the share that is not solid: of a cube round each face, and of the CENTER's kernel
    Channels solid;     // the velocity of the rest
    uint32_t beside[6]; // lower and upper along x, then y, then z
    uint32_t unknown;   // its place in the pressure's arrays, or 0
    uint8_t parted;     // a bit for each of `beside` that serves the liquid beyond a thin wall
    uint8_t role, wall_count;
    bool two_sided; // one of its walls may have liquid behind it
} Cell;

// The planes of the particles in a cell or near it, with their distances from its centre. Only a cell with a
// `wall_count` has these.
typedef struct CellWalls {
    Channels lower, upper; // what they leave open at its six faces
    Float3 anchor;         // a particle on the side of them that the cell serves
    bool stirs;            // one of them moves, or can be pushed
    Wall items[MOST_WALLS];
    Channels covers[2][MOST_WALLS]; // by each, of the lower and upper faces
} CellWalls;

// For each face, the collider there that can be pushed, or -1, and the share that it covers.
typedef struct Cover {
    int32_t body[3];
    float share[3];
} Cover;

// The 27 cells round one of the liquid's bins.
typedef struct Block {
    uint32_t rows[9]; // the middle one of each three along x
    uint32_t parted;  // a bit for each that is across a wall, and for which the bin's own stands in
    Float3 anchor;    // the particle that is nearest to the centre
} Block;

static inline uint32_t block_own(const Block *block) {
    return block->rows[OWN_NEIGHBOUR / 3];
}

// A face that a rigid body covers, at least in part.
typedef struct BodyFace {
    Movable *body;
    uint32_t lower, upper; // unknowns
    int32_t collider;
    int axis;
    float covered;
    Vec3 point;
} BodyFace;

typedef struct BodyPush {
    Vec3 force, torque;
} BodyPush;

typedef struct Flip {
    const Step *step;
    CellList keys, spare_keys; // in order, but for the cells that flip_add_owner appends
    ARRAY(Cell) cells;
    ARRAY(Load) loads;
    ARRAY(Flow) flows;
    ARRAY(CellWalls) walls;
    ARRAY(Cover) covers;   // only in a step with contacts
    ARRAY(Block) blocks;   // for each bin
    ARRAY(uint32_t) homes; // the block that each particle deals with, or NO_HOME
    ARRAY(Affine) frames;  // of the colliders
    ARRAY(size_t) slabs;
    ARRAY(uint32_t) wet, pending; // the cells with a pressure; those that a round works on
    ARRAY(Flow) answers;          // of a round
    ARRAY(float) crowdings, pressures;
    ARRAY(BodyFace) body_faces;
    ARRAY(BodyPush) pushes;
    Poisson poisson;
    int round;
} Flip;

static inline Float3 flip_center(const Flip *flip, size_t cell) {
    return cell_center(flip->keys.items[cell], FLIP_CELL);
}

// The cell on one side that shares its liquid, or VOID_CELL.
static inline uint32_t flip_neighbour(const Cell *cell, int side) {
    return cell->beside[side] & ((cell->parted >> side & 1U) - 1);
}

// Calls a function for runs of the numbers from `first` to `end`, in parallel.
typedef void FlipVisit(Flip *flip, size_t first, size_t end);
void flip_each(Flip *flip, size_t first, size_t end, FlipVisit *visit);

// flip_cells.c: makes the cells, with their neighbours and their walls.
void flip_build_cells(Flip *flip);
// Gives a cell with walls the neighbour that owns its upper face along an axis.
void flip_add_owner(Flip *flip, size_t index, int axis);

// flip_solids.c: the first fills in a cell's `lower`, `upper` and `stirs`. The second then finds how open its
// faces are, and how their solids move.
void flip_measure_walls(Flip *flip, size_t index);
void flip_measure_faces(Flip *flip, size_t index);
// The wall's collider, if that is a box or ball that is thick enough to be measured as it is.
const Collider *flip_stout_collider(const Flip *flip, const Wall *wall);

// flip_bodies.c: the first makes the bodies unknowns of the pressure's system, and the second gives them its
// push.
void flip_join_bodies(Flip *flip);
void flip_push_bodies(const Flip *flip);

// flip_project.c: from the loads, finds the flows.
void flip_project(Flip *flip);
