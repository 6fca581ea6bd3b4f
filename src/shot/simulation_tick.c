// A tick runs the animation, then the bodies, then what follows them, and then the simulators, which may push
// the bodies back.
#include "anim/water/sea.h"
#include "anim/water/shapes.h"
#include "physics/force_type.h"
#include "shot/bodies.h"
#include "shot/simulation_state.h"

void simulation_forget_tick(Simulation *simulation) {
    arena_free(&simulation->scratch);
    for (size_t i = 0; i < simulation->seas.count; i++)
        free(simulation->seas.items[i]);
    simulation->seas.count = 0;
}

static Force make_force(Simulation *simulation, const Variant *variant, int holder, double time) {
    Force force = {(const ForceType *)variant->type, variant->values};
    const int node = scene_linked(simulation->scene, holder, force_named(variant));
    if (node == NO_NODE)
        return force;
    force.place = arena_copy(&simulation->scratch, &simulation->stage.world_from_node[node], sizeof(Affine));
    const Entity *entity = simulation_entity(simulation, node);
    if (force.type == &FORCE_BUOYANCY && entity->type == &SHAPE_WATER.params) {
        ARRAY_PUSH(simulation->seas, sea_create(animated_at(&entity->own, time, &simulation->scratch), time));
        force.sea = simulation->seas.items[simulation->seas.count - 1];
    }
    return force;
}

// The shared forces, and then those of a list that the holder has.
static const Forces *add_forces(Simulation *simulation, const Forces *shared, const List *list, int holder) {
    Forces *forces = arena_copy(&simulation->scratch, shared, sizeof *shared);
    Force *items = arena_alloc(&simulation->scratch, shared->count + list->count, sizeof *items);
    for (size_t i = 0; i < shared->count; i++)
        items[i] = shared->items[i];
    for (size_t i = 0; i < list->count; i++)
        items[forces->count++] =
            make_force(simulation, (const Variant *)list->items + i, holder, shared->time);
    forces->items = items;
    return forces;
}

// In a picture of a fixed shape, so that the image's size plays no part.
static double screen_share(const Tick *tick, Vec3 point, double area) {
    const double reference_aspect = 16.0 / 9;
    Simulation *simulation = tick->context;
    Stage *stage = &simulation->camera_stage;
    if (!stage->scene)
        simulation_open_stage(simulation, stage);
    Report report = {0}; // the stage that shows the frames tells of a camera's mistakes
    const bool posed = stage_pose(stage, simulation->stage.time, &report);
    report_free(&report);
    if (!posed)
        return 0;
    const double height = camera_view_height(
        &stage->camera, stage->world_from_node[stage->camera_node].origin, (Bounds){point, point}, 0);
    return scalar_min(area / (reference_aspect * height * height), 1);
}

static bool report_failure(const Simulation *simulation, const Runner *runner, const Error *error,
                           Report *report) {
    return report_add(report, simulation_entity(simulation, runner->node)->source, "at %g s %s",
                      simulation_tick_time(simulation, simulation->tick + 1), error->message);
}

// Steps the runner along with all later ones that share its function, and marks them by clearing their ticks'
// values.
static bool step_together(Simulation *simulation, size_t first, Tick *ticks, Report *report) {
    const Runner *runners = simulation->runners.items;
    const size_t most = simulation->runners.count - first;
    void **simulators = (void **)arena_alloc(&simulation->scratch, most, sizeof *simulators);
    Tick *own_ticks = arena_alloc(&simulation->scratch, most, sizeof *own_ticks);
    size_t *members = arena_alloc(&simulation->scratch, most, sizeof *members), count = 0, culprit = 0;
    for (size_t i = first; i < simulation->runners.count; i++) {
        if (runners[i].type->step_together != runners[first].type->step_together)
            continue;
        simulators[count] = runners[i].simulator;
        own_ticks[count] = ticks[i];
        members[count++] = i;
        ticks[i].values = NULL;
    }
    Error error;
    return runners[first].type->step_together(simulators, own_ticks, count, &culprit, &error) ||
           report_failure(simulation, &runners[members[culprit]], &error, report);
}

static bool step_simulators(Simulation *simulation, const Tick *shared, Report *report) {
    Arena *scratch = &simulation->scratch;
    Tick *ticks = arena_alloc(scratch, simulation->runners.count, sizeof *ticks);
    for (size_t i = 0; i < simulation->runners.count; i++) {
        const int node = simulation->runners.items[i].node;
        const Entity *entity = simulation_entity(simulation, node);
        const SimulatorCommon *common = animated_at(&entity->common, shared->forces->time, scratch);
        ticks[i] = *shared;
        ticks[i].values = animated_at(&entity->own, shared->forces->time, scratch);
        ticks[i].final_values = animated_at(&entity->own, simulation->stage.time, scratch);
        ticks[i].forces = add_forces(simulation, shared->forces, &common->forces, node);
        ticks[i].colliders = &simulation->scenery.all;
    }
    for (size_t i = 0; i < simulation->runners.count; i++) {
        const Runner *runner = &simulation->runners.items[i];
        Error error;
        if (runner->type->step_together) {
            if (ticks[i].values && !step_together(simulation, i, ticks, report))
                return false;
        } else if (!runner->type->step(runner->simulator, &ticks[i], &error)) {
            return report_failure(simulation, runner, &error, report);
        }
    }
    return true;
}

static bool follow_bodies(Simulation *simulation, Report *report) {
    return !simulation->scenery.driven || (stage_pose(&simulation->stage, simulation->stage.time, report) &&
                                           scenery_update(&simulation->scenery, true, report));
}

static bool animate(Simulation *simulation, int64_t tick, Report *report) {
    return stage_pose(&simulation->stage, simulation_tick_time(simulation, tick), report) &&
           scenery_update(&simulation->scenery, false, report);
}

bool simulation_resume(Simulation *simulation, Report *report) {
    return animate(simulation, simulation->tick, report) && follow_bodies(simulation, report);
}

bool simulation_tick(Simulation *simulation, Report *report) {
    simulation_forget_tick(simulation);
    scenery_settle(&simulation->scenery);
    if (!animate(simulation, simulation->tick + 1, report))
        return false;
    const double time = simulation_tick_time(simulation, simulation->tick),
                 middle = time + simulation->step / 2;
    const PhysicsSettings *settings = simulation_settings(simulation, middle);
    const Tick tick = {
        .index = simulation->tick,
        .time = time,
        .step = simulation->step,
        .values = settings,
        .final_values = simulation_settings(simulation, simulation->stage.time),
        .forces = add_forces(simulation, &(Forces){middle, settings->gravity}, &settings->forces, NO_NODE),
        .colliders = &simulation->scenery.fixed,
        .pool = simulation->pool,
        .screen_share = screen_share,
        .context = simulation};
    Bodies *bodies = simulation->bodies;
    if (bodies &&
        !(bodies_step(bodies, &simulation->stage, &tick, report) && follow_bodies(simulation, report)))
        return false;
    if (!step_simulators(simulation, &tick, report))
        return false;
    if (bodies && simulation->runners.count) {
        bodies_absorb(bodies);
        if (!follow_bodies(simulation, report))
            return false;
    }
    simulation->tick++;
    return true;
}
