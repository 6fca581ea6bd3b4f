// The staggered grid of the `flip` method. It has only the cells that hold particles and those next to them,
// and is made anew in each step. A cell owns its three lower faces.
#pragma once

#include "physics/grid/poisson.h"
#include "physics/liquid/liquid.h"

enum { CELLS_PER_TASK = 512, OWN_NEIGHBOUR = 13 };
// In place of a neighbour that belongs to the liquid on the other side of a thin wall.
enum { ACROSS_A_WALL = -2 };

// The planes of the particles in a cell or near it, with their distances from its centre.
typedef struct CellWalls {
    Wall items[MOST_WALLS];
    int count;
    bool two_sided; // one of them may have liquid behind it
    Float3 anchor;  // a particle on the side of them that the cell serves
} CellWalls;

// What a particle reads from a face.
typedef struct FaceFlow {
    float velocity;
    float change; // by viscosity and pressure
    float shift;  // a move that evens out the density
    float mass;
} FaceFlow;

typedef struct Cell {
    FaceFlow faces[3];
    float open[3];     // the share of a cube round each face that is not solid
    float solid[3];    // the velocity of the rest
    int32_t body[3];   // the collider among the rest that can be pushed, or -1
    float covered[3];  // the share that it covers
    int32_t beside[6]; // lower and upper along x, then y, then z; or NO_CELL or ACROSS_A_WALL
    float density;     // of particles, by the trilinear kernel
    float room;        // what that would be if all but the solids were liquid
    float fullness;    // over a half in the liquid
    uint32_t unknown;  // its place in the pressure's arrays, or 0
    uint8_t known[3];  // when each face got its change and shift: 1 from the pressure, then from neighbours
    uint8_t judged;    // likewise for the fullness
} Cell;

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
    CellMap map;              // the cells with particles come first, as in the liquid's bins
    size_t occupied, bearing; // how many those are; how many with the ones next to them
    ARRAY(Cell) cells;
    ARRAY(CellWalls) walls;
    ARRAY(int32_t) blocks; // for each cell with particles, the 27 round it; itself for those across a wall
    ARRAY(int32_t) homes;  // the cell that each particle deals with
    ARRAY(Affine) frames;  // of the colliders
    ARRAY(size_t) slabs;
    ARRAY(float) scratch;
    ARRAY(BodyFace) body_faces;
    ARRAY(BodyPush) pushes;
    Poisson poisson;
    int round;
} Flip;

static inline Float3 flip_center(const Flip *flip, size_t cell) {
    const CellKey key = flip->map.keys.items[cell];
    return (Float3){((float)cell_coordinate(key, 0) + 0.5F) * FLIP_CELL,
                    ((float)cell_coordinate(key, 1) + 0.5F) * FLIP_CELL,
                    ((float)cell_coordinate(key, 2) + 0.5F) * FLIP_CELL};
}

// Calls a function for each cell below `end`, in parallel.
typedef void CellVisit(Flip *flip, size_t cell);
void flip_each_cell(Flip *flip, size_t end, CellVisit *visit);

// Makes the cells, with their neighbours and their solids.
void flip_build_cells(Flip *flip);
// From the faces' velocities and the cells' densities, finds the faces' changes and shifts.
void flip_project(Flip *flip);
