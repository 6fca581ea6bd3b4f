// Moves the simulation to a time, by ticking forward from where it is or from a checkpoint.
#include "base/cpu.h"
#include "shot/bodies.h"
#include "shot/simulation_state.h"

// Checkpoints are a frame apart. As many are kept as fit the budget, and at least two.
static const size_t CHECKPOINT_BUDGET = (size_t)256 << 20;
// A long jump leaves a checkpoint this many frames before its end.
enum { FRAMES_LOOKED_BACK = 4 };
// A time this near the end of a tick, as a share of it, counts as that end.
static const double ON_THE_TICK = 1e-6;

static void archive_state(Simulation *simulation, Archive *archive) {
    ARCHIVE_VALUE(archive, simulation->tick);
    if (simulation->bodies)
        bodies_archive(simulation->bodies, archive);
    for (size_t i = 0; i < simulation->runners.count; i++)
        simulation->runners.items[i].type->archive(simulation->runners.items[i].simulator, archive);
}

bool simulation_archive(Simulation *simulation, Archive *archive, Report *report) {
    archive_state(simulation, archive);
    return !archive->restoring || simulation_resume(simulation, report);
}

static void estimate(Simulation *simulation) {
    Archive sizes = {.measuring = true};
    if (simulation->bodies)
        bodies_archive(simulation->bodies, &sizes);
    simulation->extent = bounds_empty();
    for (const Runner *runner = simulation->runners.items;
         runner < simulation->runners.items + simulation->runners.count; runner++) {
        const SimulatorType *type = runner->type;
        const Entity *entity = simulation_entity(simulation, runner->node);
        if (type->memory)
            simulation->memory += type->memory(runner->simulator);
        else
            type->archive(runner->simulator, &sizes);
        Reading reading = {.bounds = bounds_empty()};
        if (type->extent)
            reading.bounds = type->extent(runner->simulator);
        else
            type->read(runner->simulator,
                       &(Moment){1, simulation->time, simulation->step, entity->own.values}, &reading);
        if (((const SimulatorCommon *)entity->common.values)->visible)
            simulation->extent = bounds_union(simulation->extent, reading.bounds);
    }
    simulation->memory += 3 * sizes.position + scenery_memory(&simulation->scenery);
}

bool simulation_open(Simulation **opened, const Scene *scene, Report *report) {
    const PhysicsSettings *settings = &((const SceneRoot *)scene->root.values)->physics;
    Simulation *simulation = memory_zeroed(1, sizeof *simulation);
    *simulation = (Simulation){.scene = scene,
                               .step = settings->step,
                               .preroll = (int64_t)ceil(settings->preroll / settings->step - ON_THE_TICK),
                               .share = 1,
                               .world_from_camera = affine_identity()};
    bool needed = settings->joints.count > 0;
    for (int i = 0; i < (int)scene->nodes.count; i++) {
        const Node *node = &scene->nodes.items[i];
        needed |= node->simulated;
        if (node->family == FAMILY_SIMULATOR)
            ARRAY_PUSH(simulation->runners,
                       (Runner){i, (const SimulatorType *)node->entity->type, .shape.node = i});
    }
    *opened = needed || simulation->runners.count ? simulation : NULL;
    if (!*opened) {
        free(simulation);
        return true;
    }
    Error error;
    if (!cpu_choose_isa(&simulation->isa, &error)) {
        report_error(report, &error);
        return false;
    }
    simulation->time = simulation_tick_time(simulation, 0);
    if (!simulation_start(simulation, report))
        return false;
    estimate(simulation);
    return true;
}

void simulation_close(Simulation *simulation) {
    if (!simulation)
        return;
    simulation_end(simulation);
    for (size_t i = 0; i < simulation->runners.count; i++)
        shape_free(&simulation->runners.items[i].shape);
    for (size_t i = 0; i < simulation->checkpoint_count; i++)
        free(simulation->checkpoints[i].archive.bytes.items);
    free(simulation->runners.items);
    free((void *)simulation->seas.items);
    free(simulation);
}

void simulation_attach(Simulation *simulation, Pool *pool, SimulationProgress *progress, void *context) {
    if (!simulation)
        return;
    simulation->pool = simulation->scenery.pool = pool;
    simulation->progress = progress;
    simulation->progress_context = context;
}

void simulation_use_store(Simulation *simulation, SimulationStore store) {
    simulation->store = store;
}

SimulationTally simulation_tally(const Simulation *simulation) {
    return simulation ? simulation->tally : (SimulationTally){0};
}

// The latest at or before the tick, or NULL.
static Checkpoint *find_checkpoint(Simulation *simulation, int64_t tick) {
    Checkpoint *best = NULL;
    for (Checkpoint *one = simulation->checkpoints;
         one < simulation->checkpoints + simulation->checkpoint_count; one++)
        if (one->tick <= tick && (!best || one->tick > best->tick))
            best = one;
    return best;
}

static int64_t ticks_in_frames(const Simulation *simulation, double frames) {
    return (int64_t)scalar_clamp(frames / (simulation->scene->fps * simulation->step) + ON_THE_TICK, 1, 1e15);
}

// When there is no more room, it takes the place of the one that is farthest in time.
static void leave_checkpoint(Simulation *simulation) {
    const Checkpoint *latest = find_checkpoint(simulation, simulation->tick);
    if (latest && simulation->tick - latest->tick < ticks_in_frames(simulation, 1))
        return;
    Checkpoint *place = simulation->checkpoints;
    size_t bytes = 0;
    for (Checkpoint *one = place; one < simulation->checkpoints + simulation->checkpoint_count; one++) {
        bytes += one->archive.bytes.count;
        if (llabs(one->tick - simulation->tick) > llabs(place->tick - simulation->tick))
            place = one;
    }
    const size_t count = simulation->checkpoint_count;
    if (count < 2 || (count < MOST_CHECKPOINTS && bytes + bytes / count <= CHECKPOINT_BUDGET))
        place = &simulation->checkpoints[simulation->checkpoint_count++];
    place->tick = simulation->tick;
    place->archive = (Archive){.bytes = place->archive.bytes};
    archive_state(simulation, &place->archive);
}

// To a tick at or before the target, and as near to it as can be had without simulating.
static bool approach(Simulation *simulation, int64_t target, Report *report) {
    Checkpoint *checkpoint = find_checkpoint(simulation, target);
    const int64_t present = simulation->tick <= target ? simulation->tick : 0;
    simulation->watched |= simulation->tick > target;
    Archive stored = {.restoring = true};
    if (simulation->tick >= 0 && simulation->store.fetch &&
        simulation->store.fetch(simulation->store.context,
                                checkpoint && checkpoint->tick > present ? checkpoint->tick : present, target,
                                &stored)) {
        const bool restored = simulation_archive(simulation, &stored, report);
        free(stored.bytes.items);
        return restored;
    }
    if (simulation->tick < 0 || (simulation->tick > target && !checkpoint)) {
        simulation_end(simulation);
        if (!simulation_start(simulation, report))
            return false;
    }
    if (!checkpoint || (simulation->tick <= target && simulation->tick >= checkpoint->tick))
        return true;
    checkpoint->archive.restoring = true;
    checkpoint->archive.position = 0;
    return simulation_archive(simulation, &checkpoint->archive, report);
}

static bool run_to(Simulation *simulation, int64_t target, Report *report) {
    if (!approach(simulation, target, report))
        return false;
    const int64_t first = simulation->tick, lead = ticks_in_frames(simulation, FRAMES_LOOKED_BACK);
    while (simulation->tick < target) {
        if (simulation->tick == first ? simulation->watched
                                      : simulation->tick == target - lead && target - first > 2 * lead)
            leave_checkpoint(simulation);
        if (!simulation_tick(simulation, report))
            return false;
        simulation->tally.ticks++;
        if (simulation->store.offer &&
            !simulation->store.offer(simulation->store.context, simulation->tick, report))
            return false;
        if (simulation->progress)
            simulation->progress(simulation->progress_context,
                                 simulation_tick_time(simulation, simulation->tick),
                                 simulation_tick_time(simulation, target));
    }
    return true;
}

static double in_ticks(const Simulation *simulation, double time) {
    return scalar_clamp(time / simulation->step + (double)simulation->preroll, 0, 1e18);
}

int64_t simulation_tick_at(const Simulation *simulation, double time) {
    return (int64_t)ceil(in_ticks(simulation, time) - ON_THE_TICK);
}

bool simulation_seek(Simulation *simulation, double time, Report *report) {
    const double position = in_ticks(simulation, time), target = (double)simulation_tick_at(simulation, time);
    const double start = cpu_seconds();
    for (size_t i = 0; i < simulation->runners.count; i++)
        simulation->runners.items[i].drawn &= time == simulation->time;
    simulation->time = time;
    simulation->share = target - position < ON_THE_TICK ? 1 : 1 - (target - position);
    const bool arrived = run_to(simulation, (int64_t)target, report);
    if (!arrived)
        simulation->tick = -1;
    simulation->tally.seconds += cpu_seconds() - start;
    return arrived;
}

Bounds simulation_extent(const Simulation *simulation) {
    return simulation ? simulation->extent : bounds_empty();
}

size_t simulation_memory(const Simulation *simulation) {
    return simulation ? simulation->memory : 0;
}
