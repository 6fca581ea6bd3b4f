// The clock that all simulation shares. It ticks on a stage of its own, which knows nothing of the camera or
// the frames, and shows the state at any time by blending the two ticks around it.
#pragma once

#include "base/pool.h"
#include "physics/simulator.h"
#include "shot/shapes.h"

typedef struct Simulation Simulation;

// Makes the simulators and bodies, and runs no tick. Leaves `*simulation` NULL if the scene has none.
// It must be closed even if this fails.
bool simulation_open(Simulation **simulation, const Scene *scene, Report *report);
void simulation_close(Simulation *simulation);

// Without a pool it runs on the calling thread. `progress` may be NULL, and is called between ticks.
typedef void SimulationProgress(void *context, double time, double target);
void simulation_attach(Simulation *simulation, Pool *pool, SimulationProgress *progress, void *context);

// States that are kept outside the process. Zero keeps none.
typedef struct SimulationStore {
    // Fills in the bytes of the latest state that it has of a tick past `after` and not past `target`.
    bool (*fetch)(void *context, int64_t after, int64_t target, Archive *archive);
    // Called after each tick. It may save the state, with simulation_archive.
    bool (*offer)(void *context, int64_t tick, Report *report);
    void *context;
} SimulationStore;

void simulation_use_store(Simulation *simulation, SimulationStore store);
// The tick whose state shows a time.
int64_t simulation_tick_at(const Simulation *simulation, double time);

typedef struct SimulationTally {
    size_t ticks;   // that have been run
    double seconds; // spent in seeking
} SimulationTally;

// Accepts NULL.
SimulationTally simulation_tally(const Simulation *simulation);

// The result depends on the time alone. Going back a few frames is cheap; further, it starts again.
bool simulation_seek(Simulation *simulation, double time, Report *report);

// These show the time of the last seek.
// Leaves the transform alone if the node still follows its keys.
void simulation_pose(const Simulation *simulation, int node, Affine *world_from_node);
// Tells the simulators where the camera is. They are drawn when simulation_shape asks for them, and their
// changes are counted in `shapes`.
void simulation_draw(Simulation *simulation, Shapes *shapes, const Affine *world_from_camera);
// What a simulator's node draws, in the world's space. The address stays the same. NULL for other nodes.
Shape *simulation_shape(Simulation *simulation, int node);
// The object that is drawn at each copy of that shape, or NO_NODE.
int simulation_copied(const Simulation *simulation, int node);
// Of a simulator's node. The caller frees it.
Reading simulation_read(const Simulation *simulation, int node, bool points);
// Adds a body's members to its entry in `inspect`, each after a comma. Nothing for other nodes.
void simulation_inspect_object(const Simulation *simulation, int node, Text *text);
// Adds the members "simulators" and, with bodies, "contacts", each after a comma. Accepts NULL.
void simulation_inspect(const Simulation *simulation, bool points, Text *text);

// Where the simulators are likely to go, without simulating them.
Bounds simulation_extent(const Simulation *simulation);
// An estimate of the most bytes that it needs.
size_t simulation_memory(const Simulation *simulation);
// Saves or restores the whole state at the last tick.
bool simulation_archive(Simulation *simulation, Archive *archive, Report *report);
