// What the files of the clock share.
#pragma once

#include "physics/settings.h"
#include "physics/simulator.h"
#include "shot/simulation.h"
#include "shot/simulation_scenery.h"

// One entry of `simulators`.
typedef struct Runner {
    int node;
    const SimulatorType *type;
    void *simulator;
    Shape shape;
    bool drawn; // the shape shows the time of the last seek
} Runner;

typedef struct Checkpoint {
    int64_t tick;
    Archive archive;
} Checkpoint;

enum { MOST_CHECKPOINTS = 8 };

struct Simulation {
    const Scene *scene;
    double step;
    Isa isa;
    int64_t preroll; // in ticks, so that one of them ends at time 0
    Pool *pool;
    SimulationProgress *progress;
    void *progress_context;
    SimulationStore store;
    SimulationTally tally;

    Stage stage;
    Stage camera_stage; // opened only if a simulator asks about the picture
    Scenery scenery;
    struct Bodies *bodies;
    ARRAY(Runner) runners; // in the order of their nodes
    int64_t tick;          // how many have run; -1 if the state is unusable
    Arena scratch;         // lasts for a tick
    ARRAY(struct Sea *) seas;
    bool started_before;

    double time, share; // of the last seek
    Affine world_from_camera;
    Shapes *shapes; // of the stage that shows it
    bool watched;   // a shutter or a neighbouring frame may ask for the past
    Checkpoint checkpoints[MOST_CHECKPOINTS];
    size_t checkpoint_count;
    Bounds extent;
    size_t memory;
};

static inline double simulation_tick_time(const Simulation *simulation, int64_t tick) {
    return (double)(tick - simulation->preroll) * simulation->step;
}

static inline const Entity *simulation_entity(const Simulation *simulation, int node) {
    return simulation->scene->nodes.items[node].entity;
}

// They last for the tick.
static inline const PhysicsSettings *simulation_settings(Simulation *simulation, double time) {
    return &((const SceneRoot *)animated_at(&simulation->scene->root, time, &simulation->scratch))->physics;
}

// simulation_start.c
// Makes the bodies and simulators, as they are before the first tick. They must be ended even if this fails.
bool simulation_start(Simulation *simulation, Report *report);
void simulation_end(Simulation *simulation);
// For poses alone, with the bodies where the last tick left them.
void simulation_open_stage(Simulation *simulation, Stage *stage);
// The name that `inspect` and messages use.
void simulation_add_name(const Simulation *simulation, const Runner *runner, Text *text);

// simulation_tick.c
bool simulation_tick(Simulation *simulation, Report *report);
// Frees what lasts for a tick.
void simulation_forget_tick(Simulation *simulation);
// Brings the colliders and props to the present tick, after the state has been restored.
bool simulation_resume(Simulation *simulation, Report *report);
