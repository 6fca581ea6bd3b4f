// Joints as rows of constraints. Those that hang together are solved at once, by factoring their matrix, so
// that a chain is as stiff under a heavy load as under a light one.
#pragma once

#include "physics/rigid/mover.h"
#include "physics/rigid/world.h"

enum { LINK_MAX_ROWS = 8 };

// Wants the speed of B against A, linear . (vB - vA) + angular[1] . wB - angular[0] . wA, to have some value.
typedef struct Row {
    Vec3 linear, angular[2];
    Vec3 response[2];    // each inverse inertia times its `angular`
    double wanted, kept; // that value while errors are being corrected, and afterwards
    double low, high;    // bounds on the impulse; both 0 for a row that does nothing now
    double diagonal;     // the speed that its own unit impulse gives it
    bool free;           // its impulse is not held at a bound
    bool apart; // it is solved alone, before the block, since it meets its bounds too often to factor
    const struct Link *link;
} Row;

// What outlasts a tick.
typedef struct LinkState {
    double impulses[LINK_MAX_ROWS]; // of one substep
    double angle;                   // of a hinge, counting whole turns
    double broke;                   // the time; infinite while it holds
} LinkState;

typedef struct Link {
    const RigidJoint *joint;
    LinkState *state;
    Row *rows;
    int row_count;
    bool rubs;          // it has rows for friction
    size_t neighbour;   // the first link of its block that shares a body with it
    Vec3 force, torque; // the impulses that it has carried in this tick
    Row spring;
    double stretch;
} Link;

// Some links in a row, whose matrix is narrow enough to factor.
typedef struct Block {
    size_t first, end;
    bool factored;
    size_t count;    // of free rows
    Row **rows;      // those
    size_t *starts;  // for each, the first column that is not zero
    double *factors; // row by row: L from that column, and then the inverse of D
    double *values;
} Block;

// Blocks that share bodies, which one thread solves in turn.
typedef struct Assembly {
    size_t first, end;
    bool moves;
} Assembly;

// Zero is empty.
typedef struct Linkage {
    LinkState *states; // by joint
    Link *links;
    ARRAY(Block) blocks;
    ARRAY(Assembly) assemblies;
    int *assembly_of; // by body; -1 for none
    Arena arena;
} Linkage;

// Where the solver is.
typedef struct LinkMoment {
    const RigidWorld *world;
    const Substep *substep;
    const Vec3 *inverse_inertia; // by body, about its own axes
    const RigidTick *tick;
} LinkMoment;

void linkage_start(Linkage *linkage, const RigidWorld *world);
void linkage_free(Linkage *linkage);

int link_count_rows(const RigidJoint *joint);
// Sets the rows for where the bodies are now.
void link_build(Link *link, const LinkMoment *moment);

typedef enum {
    LINKS_PREPARE,
    LINKS_SOLVE, // with the last substep's impulses to start from, and errors corrected
    LINKS_RELAX,
    LINKS_SHARE, // spreads a knock
} LinkPass;

void linkage_run(const Linkage *linkage, size_t assembly, LinkPass pass, const LinkMoment *moment);
