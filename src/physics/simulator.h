// What a kind of simulator must do. The clock in shot/simulation.h makes one from each entry of `simulators`,
// and steps them in turn, after the rigid bodies. All positions are in the world.
//
// Results may depend on nothing but what these functions are given, and not on the pool's size.
#pragma once

#include "base/cpu.h"
#include "physics/archive.h"
#include "physics/collider.h"
#include "physics/forces.h"

extern const ParamFamily SIMULATOR_FAMILY;

// The keys that every type has.
typedef struct SimulatorCommon {
    const char *name, *parent;
    Vec3 position, rotation;
    int material;
    bool visible;
    List forces; // of Variants of FORCE_FAMILY
    int seed;
} SimulatorCommon;

struct SimulatorType;

// The scene at the start of the simulation, where a Passage's `before` and `after` are the same.
typedef struct Setup {
    const void *values;        // valid during the call
    const Prop *place;         // the simulator's own frame, from `parent`, `position` and `rotation`
    const ParamType *material; // the type of what it is made of
    double time, step;
    Vec3 gravity;
    uint64_t seed; // differs among a scene's simulators
    const Colliders *colliders;
    Pool *pool;
    Isa isa;

    // Props last as long as the simulator. Ask for shapes only if they are needed: they cost time each tick.
    // The name is one from the values, and an absent one gives NULL.
    const Prop *(*watch)(const struct Setup *setup, NodeRef name, bool with_shapes);
    const Prop *(*watch_node)(const struct Setup *setup, int node, bool with_shapes);
    // Whether the name is that of a simulator of this type; for an absent name, whether the scene has one.
    bool (*names_simulator)(const struct Setup *setup, NodeRef name, const struct SimulatorType *type);
    // For what will run, but not as the user hopes.
    void (*warn)(const struct Setup *setup, const Complaint *complaint);
    void *context;
} Setup;

// For a simulator that takes its whole place from the object at `key`. If that is given by name, it stays
// where it is, so this warns of a `position`, `rotation` or `parent` that will do nothing.
void setup_warn_if_placed(const Setup *setup, NodeRef object, const char *key);

// The span from `time` to `time + step`.
typedef struct Tick {
    int64_t index; // from 0, at the start of the preroll
    double time, step;
    const void *values;   // the simulator's, in the middle of the span; valid during the call
    const Forces *forces; // the scene's and the simulator's own, in the middle of the span
    const Colliders *colliders;
    Pool *pool;
    const void *final_values; // as `values`, but at the end of the span
    // How much of the picture an area at a point covers, from 0 to 1, whatever the image's size.
    double (*screen_share)(const struct Tick *tick, Vec3 point, double area);
    void *context;
} Tick;

// A moment to show. The simulator keeps what it needs of the state before its last tick.
typedef struct Moment {
    double share; // from 0, the start of the last tick, to 1, its end; 1 before the first tick
    double time, step;
    const void *values; // at that time
    Affine world_from_camera;
    Pool *pool;
} Moment;

// What `inspect` prints.
typedef struct Reading {
    size_t count;
    double kinetic_energy;
    bool wants_points;
    ARRAY(Vec3) points, velocities;
    Bounds bounds;
} Reading;

static inline void reading_add(Reading *reading, Vec3 point, Vec3 velocity, double mass) {
    reading->count++;
    reading->kinetic_energy += mass * vec3_dot(velocity, velocity) / 2;
    reading->bounds = bounds_include(reading->bounds, point);
    if (reading->wants_points) {
        ARRAY_PUSH(reading->points, point);
        ARRAY_PUSH(reading->velocities, velocity);
    }
}

static inline void reading_free(Reading *reading) {
    free(reading->points.items);
    free(reading->velocities.items);
}

typedef struct SimulatorType {
    ParamType params; // first, so that the two types convert
    // Returns NULL with a complaint. It checks sizes against their limits before it allocates.
    void *(*create)(const Setup *setup, Complaint *complaint);
    void (*destroy)(void *simulator);
    // The clock adds the time and the simulator's name to an error.
    bool (*step)(void *simulator, const Tick *tick, Error *error);
    // In place of `step`, for simulators that meet each other: all whose types have the same function here
    // take their tick in one call, each with its own Tick. After a failure `culprit` says which to blame.
    bool (*step_together)(void *const *simulators, const Tick *ticks, size_t count, size_t *culprit,
                          Error *error);
    // Lists all that `step` changes and that later calls read.
    void (*archive)(void *simulator, Archive *archive);
    // Calls reading_add for each point.
    void (*read)(const void *simulator, const Moment *moment, Reading *reading);
    // Fills in a zeroed geometry, which must not point into the simulator.
    void (*draw)(const void *simulator, const Moment *moment, Geometry *geometry);
    // Optional: the object that is drawn at each of the geometry's `copies`.
    NodeRef (*copied)(const void *values);
    // Optional: the most bytes that it is likely to need. By default, three times its archive.
    size_t (*memory)(const void *simulator);
    // Optional: where it is likely to go, for a camera that places itself. By default, where it starts.
    Bounds (*extent)(const void *simulator);
    const char *material; // JSON of what it is made of unless the scene says otherwise; may be NULL
    bool feels_pairs;     // it calls forces_add_pairs
} SimulatorType;

// Whether a coordinate or speed has left all reason, or is NaN.
static inline bool simulator_is_wild(Vec3 value) {
    return !(vec3_dot(value, value) < 1e24);
}

// Is false, so that a step can end with `return simulator_blew_up(error, "shorten physics.step")`.
#define simulator_blew_up(error, advice) error_input(error, "the simulation blew up; %s", advice)

// Each folder lists its types in a macro like this one, for simulator.c.
#define POINT_SIMULATORS(X) X(PARTICLES) X(FLOCK) X(SPRINGS)

#define DECLARE_SIMULATOR(name) extern const SimulatorType SIMULATOR_##name;
POINT_SIMULATORS(DECLARE_SIMULATOR)
