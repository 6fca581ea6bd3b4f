// The springs and finite elements among a set of points, arranged for the vector units and for threads.
//
// Constraints lie in batches of 16 that share no point. The points are cut into blocks by number, and a task
// holds the constraints inside one block. Those left over go to blocks that are shifted by a half, and the
// last few to a task of their own. All this depends on the points' numbers alone, so every instruction set
// and thread count does the same sums.
#pragma once

#include "base/cpu.h"
#include "math/vec.h"
#include "physics/archive.h"

#include <stdint.h>

// x, y, z and one more.
typedef float Quad __attribute__((vector_size(16)));

static inline Quad quad_of(Vec3 a) {
    return (Quad){(float)a.x, (float)a.y, (float)a.z, 0};
}

static inline Vec3 quad_vec3(Quad a) {
    return (Vec3){a[0], a[1], a[2]};
}

static inline float quad_dot(Quad a, Quad b) {
    const Quad product = a * b;
    return product[0] + product[1] + product[2];
}

// In the order of solving: the stiffest has the last word. A stiffness is a weight times a modulus.
typedef enum {
    CONSTRAINT_HINGE,  // bend: the angle at the edge 0-1 between the triangles with 2 and with 3
    CONSTRAINT_BOW,    // bend: keeps point 1 midway between 0 and 2
    CONSTRAINT_BRACE,  // shear: a spring between two points
    CONSTRAINT_CELL,   // bulk: the volume of a tetrahedron
    CONSTRAINT_SOLID,  // shear and bulk: a corotated tetrahedron
    CONSTRAINT_PATCH,  // stretch and shear: a triangle of woven fabric
    CONSTRAINT_SPRING, // stretch: a spring between two points
} ConstraintKind;
enum { CONSTRAINT_KINDS = CONSTRAINT_SPRING + 1 };

typedef struct Moduli {
    float stretch, shear, bend, bulk;
    float lengthening; // multiplies the rest length of each CONSTRAINT_SPRING
} Moduli;

typedef struct Constraint {
    uint32_t points[4];
    float weight;
} Constraint;

typedef struct TrussDraft {
    ARRAY(Constraint) of_kind[CONSTRAINT_KINDS];
} TrussDraft;

enum { BATCH = 16, TRUSS_PHASES = 3 };

typedef union Row {
    float values[BATCH];
    int32_t points[BATCH];
} Row;

// A batch has a row for each of a constraint's points, three for each edge from the first point as it is at
// the start of the tick, one for the weight, and then those of the rest shape.
#define ROW_EDGES(points) (points)
#define ROW_WEIGHT(points) (4 * (points)-3)
#define ROW_REST(points) (4 * (points)-2)
// Within the rest shape of a solid, which starts as a cell's does, with one over its determinant.
enum { SOLID_GRADIENTS = 1, SOLID_ROTATION = 10, SOLID_ROWS = 14 };

typedef struct Batches {
    Row *rows;
    size_t *starts; // each task's first batch, and then the end
    int points, row_count;
} Batches;

typedef struct Sweeping {
    Quad *slots; // of each point: its move since the start of the tick, or its velocity; and its inverse mass
    Moduli moduli;
    float scale;  // the substep squared; for velocities, the tick times the time constant of the viscosity
    bool damping; // the slots hold velocities
    // Hinges are dear and soft, so one pass may stand for this many substeps. With 0 they are left out.
    int hinge_substeps;
} Sweeping;

typedef void TrussProject(ConstraintKind kind, Row *rows, size_t batches, int row_count,
                          const Sweeping *sweeping);

typedef struct Truss {
    Batches of_kind[CONSTRAINT_KINDS];
    size_t point_count, block_size, block_count;
    TrussProject *project;
} Truss;

// Batches are filled up with spare points, numbered from `first_spare`. The arrays of a tick's positions
// and slots must reach that far, and hold zeros there.
size_t truss_spare_count(size_t point_count);
// Releases the draft. The truss still needs a rest shape.
Truss truss_build(TrussDraft *draft, size_t point_count, size_t first_spare, Isa isa);
void truss_free(Truss *truss);
// `warp` is the direction of the threads in patches. An element that is flat or inside out goes slack.
void truss_set_rest(Truss *truss, const Vec3 *positions, Vec3 warp);
size_t truss_bytes(const Truss *truss);
void truss_archive(Truss *truss, Archive *archive);

// The tasks of one phase may run at once. Task i of phase 0 touches only the points of block i.
size_t truss_task_count(const Truss *truss, int phase);
void truss_take_edges(Truss *truss, int phase, size_t task, const Vec3 *positions);
void truss_project(Truss *truss, int phase, size_t task, const Sweeping *sweeping);
