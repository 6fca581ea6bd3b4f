// The state that both methods share. Lengths are in spacings from the liquid's origin, so a particle has a
// volume of 1; time is in seconds.
#pragma once

#include "base/cpu.h"
#include "physics/liquid/bins.h"
#include "physics/liquid/params.h"
#include "physics/liquid/walls.h"

enum { DROPS_PER_TASK = 1024 };

typedef struct Drop {
    Float3 position, velocity;
    Float3 earlier_position, earlier_velocity; // at the start of the span
    float crowding;                            // the density round it, as a share of that at rest
    float strain;                              // pbf: its compression of late
    uint32_t id;
} Drop;

// `share` is of the span.
static inline Float3 drop_position(const Drop *drop, double share) {
    return f3_lerp(drop->position, drop->earlier_position, (float)(1 - share));
}

static inline Float3 drop_velocity(const Drop *drop, double share) {
    return f3_lerp(drop->velocity, drop->earlier_velocity, (float)(1 - share));
}

// A particle beside a rigid body that it can push.
typedef struct BodyContact {
    Movable *body;
    Wall *wall;
    size_t drop;
    Vec3 point;
    const Wall *floor; // another solid that meets the body here, or NULL
    double load;       // the mass of all the body's contacts over its own, as they meet it
} BodyContact;

// What the liquid remembers of a body.
typedef struct Bearing {
    Vec3 final_velocity; // as the liquid left it
    double burden;       // the mass of liquid that has pressed it down of late
    double falling;      // 1, or 0 if something else bore it in this tick
    double support;      // the seconds for which it still counts as standing, since contacts come and go
    double buoyant;      // 1 if it is lighter than the liquid, or 0
} Bearing;

typedef struct Nozzle {
    const Prop *holder;
    double flowed; // in spacings, since its last layer of particles
} Nozzle;

// The ticks that are taken at once. The drops are at its end.
typedef struct Span {
    int ticks, spent;
    Bounds bounds; // in the world: of all that the liquid can meet in it
} Span;

typedef struct Liquid {
    bool is_spray; // first, as in Spray: the two take their ticks together
    LiquidMethod method;
    Space space;
    double mass; // of a particle
    Tank tank;
    const Prop *place;
    const Colliders *colliders;
    ARRAY(const Prop *) drains;
    Bounds extent, arena; // in the world: where it is likely to be, and where it can meet anything
    double likely_count, gravity;
    uint64_t seed;

    // What a tick changes.
    ARRAY(Drop) drops, spare; // the second is scratch
    Span span;
    ARRAY(Nozzle) nozzles;
    ARRAY(Bearing) bearings; // for each collider
    uint32_t next_id;
    double pressure, sound; // pbf: the mean of late, over the density; the speed of sound

    // Made anew in each step. The drops are then in the order of the bins.
    Bins bins;
    ARRAY(Float3) starts, accelerations;
    WallLists walls;
    _Atomic bool unruly; // a drop has blown up, or gone out of reach
    ARRAY(BodyContact) contacts;
    ARRAY(double) loads;
    ARRAY(Movable) saved_bodies;
    ARRAY(ColliderList) near; // for each worker
    WallMemo memo;
    Isa isa;
    struct Pbf *pbf;
    struct Flip *flip;
} Liquid;

// From a moment of the last tick to a share of the span.
static inline double liquid_share(const Liquid *liquid, double share) {
    return (liquid->span.spent - 1 + share) / liquid->span.ticks;
}

// A span, or a part of a tick, short enough that few particles go farther than their walls can see.
typedef struct Step {
    Liquid *liquid;
    const Tick *tick;
    const LiquidParams *params;
    double start, end; // shares of the tick
    double thrust;     // multiplies the forces
    float length;
    float speed, wall_speed; // that of all but the fastest few particles; that of the fastest collider
    Surroundings around;     // at its start
    TankSides final_sides;
} Step;

static inline size_t liquid_tasks(size_t count) {
    return (count + DROPS_PER_TASK - 1) / DROPS_PER_TASK;
}

static inline size_t liquid_task_end(size_t task, size_t count) {
    return (task + 1) * DROPS_PER_TASK < count ? (task + 1) * DROPS_PER_TASK : count;
}

// For light work, which is not worth waking the pool for unless there is much of it.
static inline void liquid_for_drops(const Liquid *liquid, Pool *pool, PoolTask *task, void *context) {
    const size_t tasks = liquid_tasks(liquid->drops.count);
    pool_for(tasks > 4 ? pool : NULL, tasks, task, context);
}

// In the world.
void liquid_add_drop(Liquid *liquid, Vec3 position, Vec3 velocity);

// fill.c
bool liquid_fill(Liquid *liquid, const Setup *setup, Complaint *complaint);
// sources.c
bool liquid_open_sources(Liquid *liquid, const Setup *setup, Complaint *complaint);
void liquid_warn_of_gaps(const Liquid *liquid, const Setup *setup);
// These two act at the end of a tick.
bool liquid_pour(Liquid *liquid, const Tick *tick, Error *error);
void liquid_drain(Liquid *liquid, const Tick *tick);

// pace.c
bool liquid_tick(Liquid *liquid, const Tick *tick, Error *error);
// step.c: fills in the step's surroundings, and returns false if the liquid has blown up.
bool liquid_step(Step *step);
// coupling.c: the first two begin and end a tick.
void liquid_meet_bodies(Liquid *liquid, const Tick *tick);
void liquid_leave_bodies(Liquid *liquid, const Tick *tick);
void liquid_find_contacts(const Step *step);
// The velocity that a point of a wall's body has at a moment of the tick.
Float3 liquid_body_velocity(const Step *step, const Wall *wall, Vec3 point, double share);
// Gives the bodies the walls' blows, and the walls the bodies' new velocities. `sudden` blows are those of
// particles that took on a body's velocity as if it could not yield.
void liquid_push_bodies(const Step *step, double share, bool sudden);

// The methods move the drops through a step, from their walls and accelerations.
#define PBF_CELL 1.95F
#define FLIP_CELL 2.0F
void pbf_step(const Step *step);
void pbf_free(struct Pbf *pbf);
void flip_step(const Step *step);
void flip_free(struct Flip *flip);

// surface.c
void liquid_draw(const void *simulator, const Moment *moment, Geometry *geometry);
// spray.c: the `step_together` of both types.
bool liquids_step(void *const *simulators, const Tick *ticks, size_t count, size_t *culprit, Error *error);
