// What ropes, hair, cloth and soft bodies all are: points held by a truss, with a skin that collides.
// Each of their simulators is a struct that starts with an Elastic, and values that start with ElasticParams.
//
// Positions are doubles that change once a tick. The substeps work in floats on the moves since then, so
// they are as exact far from the origin as near it.
#pragma once

#include "physics/elastic/contact.h"
#include "physics/elastic/skin.h"
#include "physics/simulator.h"

enum { ELASTIC_MAX_POINTS = 1000000, ELASTIC_MAX_SUBSTEPS = 2000 };
// Sizes are chosen for the Earth, whatever the scene's gravity.
#define ELASTIC_GRAVITY 9.81

typedef struct ElasticParams {
    double damping, viscosity, friction;
    bool self_collision;
    int substeps;
} ElasticParams;

// clang-format off
#define ELASTIC_PARAMS(viscosity_, friction_, self_collision_)                                               \
    {PARAM(ElasticParams, damping, NUMBER, "0", "How fast all its motion dies away"), RANGE(0, 1e6),         \
     .unit = "1/s"},                                                                                         \
    {PARAM(ElasticParams, viscosity, NUMBER, viscosity_,                                                     \
           "Friction inside it, over its stiffness: calms wobbles, but not a fall or a spin"),               \
     RANGE(0, 100), .unit = "s"},                                                                            \
    {PARAM(ElasticParams, friction, NUMBER, friction_, "Against all that it touches"), RANGE(0, 100)},       \
    {PARAM(ElasticParams, self_collision, BOOL, self_collision_, "Whether it collides with itself")},        \
    {PARAM(ElasticParams, substeps, INT, NULL,                                                               \
           "For each physics.step; by default chosen from its size, stiffness and load"),                    \
     RANGE(1, ELASTIC_MAX_SUBSTEPS)}

#define RESTITUTION_PARAM(Params)                                                                            \
    {PARAM(Params, restitution, NUMBER, "0", "Against colliders; a contact has the lower of the two"),       \
     RANGE(0, 1)}
// clang-format on

// A point that has no mass of its own, and moves with the corners of a cell.
typedef struct Rider {
    uint32_t nodes[8];
    float weights[8];
} Rider;

// Holds a point to a rigid body for one tick.
typedef struct Tie {
    uint32_t point;
    Vec3 from, to; // where the hold goes, if the body is pushed no more
    Movable *movable;
} Tie;

// A pinned point.
typedef struct Hold {
    uint32_t point;
    int pin; // its place in `pins`, or -1
    const Prop *parent;
    Vec3 local;      // in the parent's frame
    Vec3 first_move; // the pin's `move` at the start
} Hold;

// A point that ignores a collider for a time; see burial.h.
typedef struct Excuse {
    uint32_t point;
    int afterwards; // its entry in the skin's `ignored`
    double until;   // the earliest that it ends
} Excuse;

struct Elastic {
    // The points with mass come first, and riders follow them.
    size_t count, rider_count;
    Vec3 *positions;
    Quad *velocities; // with the inverse mass, which is 0 for a point that is driven
    Quad *moves;      // over the last tick, or this one so far; likewise
    Vec3 *starts;     // for the skin, where they are at rest; unless set, the first positions
    float *masses;
    double mass;
    Rider *riders;
    float *crowds; // of each point: the sum of its weights in riders
    Truss truss;
    Skin skin;
    ARRAY(Hold) holds;
    ARRAY(Excuse) excuses;
    const Prop *host; // what it grows on, and so collides with; may be NULL

    // Runs first in each tick. It sets the fields below, and may drive points.
    bool (*prepare)(Elastic *elastic, const Tick *tick, Error *error);
    Moduli moduli;
    double substep;     // the longest that will do
    double bearing;     // the longest in which it carries its own weight without stretching; may be infinite
    double hinge_step;  // the longest between two passes over the hinges
    double density;     // for buoyancy
    double restitution; // of a strand or sheet; a solid bounces by its own springiness
    double drag, lift;  // of a sheet, or the first of a strand, in air
    double air_width;   // of a strand
    double air_area;    // of a solid
    bool crushed;       // so that colliding with itself would keep it from unfolding

    // Of this tick alone.
    Quad *gains;   // accelerations; in the substeps, times their length squared
    Quad *travels; // the moves, if nothing were in the way
    Quad *strides, *predicted;
    ARRAY(Tie) ties;
    Contacts obstacles, pairs;
    double friction;
};

static inline size_t elastic_total(const Elastic *elastic) {
    return elastic->count + elastic->rider_count;
}

// The caller then fills in the positions, masses, riders and skin, and calls elastic_complete.
void elastic_allocate(Elastic *elastic, size_t count, size_t rider_count);
// Takes the positions as the rest shape, and releases the draft.
void elastic_complete(Elastic *elastic, TrussDraft *draft, Vec3 warp, Isa isa);
// Releases what it holds, but not itself.
void elastic_release(Elastic *elastic);

// The point is at the target at the end of this tick, whatever is in the way.
void elastic_drive(Elastic *elastic, uint32_t point, Vec3 target, double step);
// Gives the riders' entries of an array from those of the other points. It keeps their fourth numbers.
void elastic_carry_riders(const Elastic *elastic, Quad *values);

static inline Vec3 elastic_position(const Elastic *elastic, size_t point, double share) {
    return vec3_add_scaled(elastic->positions[point], quad_vec3(elastic->moves[point]), share - 1);
}

double elastic_energy(const Elastic *elastic); // kinetic
// Adds the point without its energy.
void elastic_read_point(const Elastic *elastic, size_t point, const Moment *moment, Reading *reading);

// For a SimulatorType.
bool elastic_step(void *const *simulators, const Tick *ticks, size_t count, size_t *culprit, Error *error);
void elastic_archive(void *simulator, Archive *archive);
// Lists the points of the skin.
void elastic_read(const void *simulator, const Moment *moment, Reading *reading);
size_t elastic_memory(const void *simulator);

#define ELASTIC_FUNCTIONS .step_together = elastic_step, .memory = elastic_memory
