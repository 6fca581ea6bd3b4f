// A tick runs the animation, then the bodies, then what follows them, and then the simulators, which may push
// the bodies back.
#include "anim/water/sea.h"
#include "anim/water/shapes.h"
#include "base/hash.h"
#include "physics/force_type.h"
#include "physics/settings.h"
#include "shot/bodies.h"
#include "shot/simulation_state.h"

static const Entity *entity_of(const Simulation *simulation, int node) {
    return simulation->scene->nodes.items[node].entity;
}

static const PhysicsSettings *settings_at(Simulation *simulation, double time) {
    return &((const SceneRoot *)animated_at(&simulation->scene->root, time, &simulation->scratch))->physics;
}

static void place_body(void *context, int node, double time, Affine *world_from_node) {
    (void)time;
    const Simulation *simulation = context;
    if (simulation->bodies)
        bodies_place(simulation->bodies, node, 1, world_from_node);
}

// What a Setup's functions need.
typedef struct Making {
    Simulation *simulation;
    int node; // of the simulator, or NO_NODE for the bodies
    Report *report;
} Making;

static const Prop *watch_node(const Setup *setup, int node, bool with_shapes) {
    const Making *making = setup->context;
    const Watching shapes = making->node == NO_NODE ? WATCH_BODY : WATCH_SHAPES;
    return scenery_watch(&making->simulation->scenery, node, with_shapes ? shapes : WATCH_FRAME,
                         making->report);
}

static const Prop *watch(const Setup *setup, NodeRef name, bool with_shapes) {
    const Making *making = setup->context;
    const int node = scene_linked(making->simulation->scene, making->node, name);
    return node == NO_NODE ? NULL : watch_node(setup, node, with_shapes);
}

static const Json *source_of(const Simulation *simulation, int node) {
    return node == NO_NODE ? simulation->scene->document.root : entity_of(simulation, node)->source;
}

static void warn(const Setup *setup, const Complaint *complaint) {
    const Making *making = setup->context;
    const Json *source = source_of(making->simulation, making->node),
               *key = json_follow(source, complaint->key);
    if (!making->simulation->started_before)
        report_warn(making->report, key ? key : source, "%s", complaint->error.message);
}

static Setup make_setup(Making *making, const void *values, const Colliders *colliders) {
    Simulation *simulation = making->simulation;
    const double time = simulation->stage.time;
    return (Setup){.values = values,
                   .time = time,
                   .step = simulation->step,
                   .gravity = settings_at(simulation, time)->gravity,
                   .colliders = colliders,
                   .pool = simulation->pool,
                   .watch = watch,
                   .watch_node = watch_node,
                   .warn = warn,
                   .context = making};
}

void simulation_add_name(const Simulation *simulation, const Runner *runner, Text *text) {
    const char *name = simulation->scene->nodes.items[runner->node].name;
    if (name)
        text_add(text, name);
    else
        text_printf(text, "simulators[%td]", runner - simulation->runners.items);
}

static bool check_forces(const Simulation *simulation, const Runner *runner, const List *forces,
                         Report *report) {
    for (const Variant *force = forces->items; force < (const Variant *)forces->items + forces->count;
         force++)
        if (((const ForceType *)force->type)->add_pairs && !runner->type->feels_pairs)
            return report_add(
                report, json_follow(source_of(simulation, runner->node), "forces"),
                "\"%s\" acts among particles, masses and bodies, and not within a %s; remove it",
                force->type->name, runner->type->params.name);
    return true;
}

static bool make_simulator(Simulation *simulation, Runner *runner, Report *report) {
    const Entity *entity = entity_of(simulation, runner->node);
    const SimulatorCommon *common = entity->common.values;
    if (!check_forces(simulation, runner, &common->forces, report))
        return false;
    Making making = {simulation, runner->node, report};
    Setup setup = make_setup(&making, animated_at(&entity->own, simulation->stage.time, &simulation->scratch),
                             &simulation->scenery.all);
    setup.place = watch_node(&setup, runner->node, false);
    // A name keeps a simulator's choices the same when others are added before it.
    Text name = {0};
    simulation_add_name(simulation, runner, &name);
    setup.seed = hash_combine(hash_bytes(name.bytes, name.length), (uint64_t)common->seed);
    text_free(&name);
    Complaint complaint;
    runner->simulator = runner->type->create(&setup, &complaint);
    if (!runner->simulator)
        report_complaint(report, entity->source, &complaint);
    return runner->simulator != NULL;
}

typedef struct Needs {
    bool *taken;
    ARRAY(int) nodes;
} Needs;

// With those below it.
static void need(Needs *needs, const Scene *scene, int node) {
    if (node == NO_NODE || needs->taken[node])
        return;
    for (int i = node; i < scene->nodes.items[node].end; i++) {
        if (!needs->taken[i])
            ARRAY_PUSH(needs->nodes, i);
        needs->taken[i] = true;
    }
}

// Spares each tick the posing of what physics never meets.
static void restrict_stage(Stage *stage) {
    const Scene *scene = stage->scene;
    Needs needs = {memory_zeroed(scene->nodes.count, sizeof(bool))};
    for (size_t slot = 0; slot < scene->references.count; slot++)
        need(&needs, scene, scene_links(scene, NO_NODE)[slot]);
    for (int i = 0; i < (int)scene->nodes.count; i++) {
        const Node *node = &scene->nodes.items[i];
        if (scene_is_physical(node) || node->family == FAMILY_JOINT)
            need(&needs, scene, i);
    }
    for (size_t i = 0; i < needs.nodes.count; i++) {
        const int index = needs.nodes.items[i];
        for (int holder = index; holder != NO_NODE; holder = scene->nodes.items[holder].group) {
            const Node *node = &scene->nodes.items[holder];
            for (size_t slot = 0; node->family != FAMILY_JOINT && slot < node->entity->references.count;
                 slot++)
                need(&needs, scene, scene_links(scene, holder)[slot]);
        }
    }
    stage_restrict(stage, needs.nodes.items, needs.nodes.count);
    free(needs.taken);
    free(needs.nodes.items);
}

bool simulation_start(Simulation *simulation, Report *report) {
    Stage *stage = &simulation->stage;
    const size_t mistakes = report->count;
    const double time = simulation_tick_time(simulation, 0);
    stage_open_poses(stage, simulation->scene);
    stage->place_body = place_body;
    stage->body_context = simulation;
    if (!stage_pose(stage, 0, report) || !scenery_open(&simulation->scenery, stage, simulation->step, report))
        return false;
    restrict_stage(stage);
    if (!stage_pose(stage, time, report) || !scenery_add_colliders(&simulation->scenery, report))
        return false;
    simulation->scenery.pool = simulation->pool;

    Making making = {simulation, NO_NODE, report};
    const Setup setup = make_setup(&making, settings_at(simulation, time), &simulation->scenery.fixed);
    if (!bodies_open(&simulation->bodies, stage, &setup, report) ||
        !scenery_add_bodies(&simulation->scenery, simulation->bodies, simulation->runners.count > 0, report))
        return false;
    bool sound = true;
    for (size_t i = 0; i < simulation->runners.count; i++)
        sound &= make_simulator(simulation, &simulation->runners.items[i], report);
    simulation->started_before = true;
    sound &= report->count == mistakes;
    simulation->tick = sound ? 0 : -1;
    return sound;
}

static void forget_tick(Simulation *simulation) {
    arena_free(&simulation->scratch);
    for (size_t i = 0; i < simulation->seas.count; i++)
        free(simulation->seas.items[i]);
    simulation->seas.count = 0;
}

void simulation_end(Simulation *simulation) {
    for (size_t i = 0; i < simulation->runners.count; i++) {
        Runner *runner = &simulation->runners.items[i];
        if (runner->simulator)
            runner->type->destroy(runner->simulator);
        runner->simulator = NULL;
    }
    if (simulation->bodies)
        bodies_close(simulation->bodies);
    simulation->bodies = NULL;
    scenery_close(&simulation->scenery);
    stage_close(&simulation->stage);
    stage_close(&simulation->camera_stage);
    forget_tick(simulation);
    simulation->tick = -1;
}

static Force make_force(Simulation *simulation, const Variant *variant, int holder, double time) {
    Force force = {(const ForceType *)variant->type, variant->values};
    const int node = scene_linked(simulation->scene, holder, force_named(variant));
    if (node == NO_NODE)
        return force;
    force.place = arena_copy(&simulation->scratch, &simulation->stage.world_from_node[node], sizeof(Affine));
    const Entity *entity = entity_of(simulation, node);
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
        stage_open_poses(stage, simulation->scene);
    stage->place_body = place_body;
    stage->body_context = simulation;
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
    return report_add(report, source_of(simulation, runner->node), "at %g s %s",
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
        const Entity *entity = entity_of(simulation, node);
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
    forget_tick(simulation);
    scenery_settle(&simulation->scenery);
    if (!animate(simulation, simulation->tick + 1, report))
        return false;
    const double time = simulation_tick_time(simulation, simulation->tick),
                 middle = time + simulation->step / 2;
    const PhysicsSettings *settings = settings_at(simulation, middle);
    const Tick tick = {
        .index = simulation->tick,
        .time = time,
        .step = simulation->step,
        .values = settings,
        .final_values = settings_at(simulation, simulation->stage.time),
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
