// What the files of the clock share.
#pragma once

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

// Makes the bodies and simulators, as they are before the first tick. They must be ended even if this fails.
bool simulation_start(Simulation *simulation, Report *report);
void simulation_end(Simulation *simulation);
bool simulation_tick(Simulation *simulation, Report *report);
// Brings the colliders and props to the present tick, after the state has been restored.
bool simulation_resume(Simulation *simulation, Report *report);
// The name that `inspect` and messages use.
void simulation_add_name(const Simulation *simulation, const Runner *runner, Text *text);
