// Makes the bodies and simulators from the scene as it is at the start, and ends them.
#include "base/hash.h"
#include "physics/force_type.h"
#include "shot/bodies.h"
#include "shot/simulation_state.h"

static void place_body(void *context, int node, double time, Affine *world_from_node) {
    (void)time;
    const Simulation *simulation = context;
    if (simulation->bodies)
        bodies_place(simulation->bodies, node, 1, world_from_node);
}

void simulation_open_stage(Simulation *simulation, Stage *stage) {
    stage_open_poses(stage, simulation->scene);
    stage->place_body = place_body;
    stage->body_context = simulation;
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

// Where the simulator gives the name.
static const Json *source_of_name(const Making *making, NodeRef name) {
    const Reference *references = simulation_entity(making->simulation, making->node)->references.items;
    return references[name.slot].source;
}

static const Prop *watch(const Setup *setup, NodeRef name, bool with_shapes) {
    const Making *making = setup->context;
    const Scene *scene = making->simulation->scene;
    const int node = scene_linked(scene, making->node, name);
    if (node == NO_NODE)
        return NULL;
    const bool shapeless = scene->nodes.items[node].family == FAMILY_SIMULATOR;
    if (with_shapes && shapeless)
        report_format(making->report, source_of_name(making, name),
                      "\"%.200s\" is a simulator, whose shape others cannot use; name an object", name.name);
    return watch_node(setup, node, with_shapes && !shapeless);
}

static bool names_simulator(const Setup *setup, NodeRef name, const SimulatorType *type) {
    const Making *making = setup->context;
    const Simulation *simulation = making->simulation;
    const int node = scene_linked(simulation->scene, making->node, name);
    for (size_t i = 0; i < simulation->runners.count; i++) {
        const Runner *runner = &simulation->runners.items[i];
        if (runner->type == type && (node == NO_NODE || runner->node == node))
            return true;
    }
    return false;
}

static void warn(const Setup *setup, const Complaint *complaint) {
    const Making *making = setup->context;
    if (!making->simulation->started_before)
        report_warn(making->report,
                    json_follow(simulation_entity(making->simulation, making->node)->source, complaint->key),
                    "%s", complaint->error.message);
}

// What the bodies and the simulators both get.
static Setup make_setup(Making *making, const void *values, const Colliders *colliders) {
    Simulation *simulation = making->simulation;
    const double time = simulation->stage.time;
    return (Setup){.values = values,
                   .time = time,
                   .step = simulation->step,
                   .gravity = simulation_settings(simulation, time)->gravity,
                   .colliders = colliders,
                   .pool = simulation->pool,
                   .isa = simulation->isa,
                   .watch_node = watch_node,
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
                report, json_follow(simulation_entity(simulation, runner->node)->source, "forces"),
                "\"%s\" acts among particles, masses and bodies, and not within a %s; remove it",
                force->type->name, runner->type->params.name);
    return true;
}

// Copies of a simulator could be copies of themselves, without end.
static bool check_copied(const Making *making, const SimulatorType *type) {
    const Scene *scene = making->simulation->scene;
    const NodeRef name =
        type->copied ? type->copied(scene->nodes.items[making->node].entity->own.values) : (NodeRef){0};
    const int node = scene_linked(scene, making->node, name);
    return node == NO_NODE || scene->nodes.items[node].family == FAMILY_OBJECT ||
           report_add(making->report, source_of_name(making, name),
                      "\"%.200s\" is not an object, so it cannot be copied; name one, or define one here",
                      name.name);
}

static bool make_simulator(Simulation *simulation, Runner *runner, Report *report) {
    const Entity *entity = simulation_entity(simulation, runner->node);
    const SimulatorCommon *common = entity->common.values;
    Making making = {simulation, runner->node, report};
    if (!check_forces(simulation, runner, &common->forces, report) || !check_copied(&making, runner->type))
        return false;
    Setup setup = make_setup(&making, animated_at(&entity->own, simulation->stage.time, &simulation->scratch),
                             &simulation->scenery.all);
    const Scene *scene = simulation->scene;
    setup.place = watch_node(&setup, runner->node, false);
    setup.material = scene->entities[FAMILY_MATERIAL].items[scene->nodes.items[runner->node].material].type;
    setup.watch = watch;
    setup.names_simulator = names_simulator;
    setup.warn = warn;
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
    simulation_open_stage(simulation, stage);
    if (!stage_pose(stage, 0, report) || !scenery_open(&simulation->scenery, stage, simulation->step, report))
        return false;
    restrict_stage(stage);
    if (!stage_pose(stage, time, report) || !scenery_add_colliders(&simulation->scenery, report))
        return false;
    simulation->scenery.pool = simulation->pool;

    Making making = {simulation, NO_NODE, report};
    const Setup setup =
        make_setup(&making, simulation_settings(simulation, time), &simulation->scenery.fixed);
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
    simulation_forget_tick(simulation);
    simulation->tick = -1;
}
