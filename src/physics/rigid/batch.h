// What the solver's vector code works on. It is in single precision, and measured from where the tick starts,
// so that it is as accurate far from the origin as near it.
#pragma once

#include "base/cpu.h"
#include "physics/rigid/contact.h"

#include <stdalign.h>

// The same for every instruction set, so that all do the same arithmetic.
enum { BATCH_WIDTH = 16 };

// A body, in groups of four words. All that contacts touch is in one cache line.
typedef struct Mover {
    alignas(64) Float3 velocity;
    float unused_1;
    Float3 spin;
    float unused_2;
    Float3 moved;
    float unused_3;
    Float3 turned; // the sum of its turns, which contacts take to be small
    float unused_4;
} Mover;

// The rest of it. One that is guided or asleep has no inverse mass, acceleration or gyroscopic terms.
typedef struct Drive {
    Float3 inverse_inertia; // in the world's axes: xx, yy, zz
    float inverse_mass;
    Float3 inverse_products; // yz, zx, xy
    float flying;            // 1 if nothing holds it, or else 0
    Float3 kick;             // per substep
    float keep;              // the share of its velocity that damping leaves in a substep
    Float3 spin_kick;
    float spin_keep;
    Float3 gyroscopic; // (Iy - Iz) / Ix, and so on
    float unused;
    Float3 start; // its rotation at the start, as a quaternion
    float start_w;
    Float3 change; // the rotation since then
    float change_w;
} Drive;

typedef float Column[BATCH_WIDTH];

typedef struct BatchPoint {
    Column arms[2][3];
    Column gap, mass, sliding_mass, grip; // the last is the coefficient of friction
    Column impulse, friction[3];
} BatchPoint;

// Manifolds that share no moving body, in the world's axes.
typedef struct Batch {
    alignas(64) int32_t bodies[2][BATCH_WIDTH];
    Column inverse_mass[2], inverse_inertia[2][6];
    Column normal[3], push_speed, total; // the last sums the normal impulses of the substeps
    BatchPoint points[FOOTPRINT_POINTS];
    Column drift[3], rolling[3], rolling_arm, rolling_mass;
    Manifold *manifolds[BATCH_WIDTH];
    uint32_t pairs[BATCH_WIDTH];
    int point_count;
    bool rolls, drifts;
    uint32_t striking; // a bit for each lane that may take a knock in the coming substep
} Batch;

typedef struct Substep {
    Mover *movers; // both arrays are padded to whole batches, with at least one spare
    Drive *drives;
    Batch *batches;
    float length, elapsed; // in seconds; the second counts from the start of the tick
    float slow;            // below this speed nothing slides or bounces
    // A contact is a stiff, damped spring, in the form of Catto's "Solver2D" (2024).
    float push_rate, mass_scale;
} Substep;

typedef enum {
    PASS_PREPARE, // batches: from their manifolds
    PASS_KICK,    // bodies, a batch's width at a time: forces
    PASS_WARM,    // batches: the impulses of the last substep
    PASS_SOLVE,   // batches: with overlaps pushed apart
    PASS_DRIFT,   // bodies: motion
    PASS_RELAX,   // batches: takes back the speed that pushing apart gave, and applies friction
    PASS_STORE,   // batches: to their manifolds
} Pass;

typedef void BatchRun(const Substep *substep, Pass pass, size_t first, size_t end);
ISA_DECLARE(BatchRun, rigid_batch_run);
