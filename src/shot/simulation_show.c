// The simulation at the time of its last seek, for the renderer and for `inspect`.
#include "shot/bodies.h"
#include "shot/inspect_text.h"
#include "shot/simulation_state.h"

#include <string.h>

void simulation_pose(const Simulation *simulation, int node, Affine *world_from_node) {
    if (simulation->bodies)
        bodies_place(simulation->bodies, node, simulation->share, world_from_node);
}

static Runner *find_runner(const Simulation *simulation, int node) {
    size_t low = 0, high = simulation ? simulation->runners.count : 0;
    while (low < high) {
        const size_t middle = (low + high) / 2;
        Runner *runner = &simulation->runners.items[middle];
        if (runner->node == node)
            return runner;
        if (runner->node < node)
            low = middle + 1;
        else
            high = middle;
    }
    return NULL;
}

// A time on a tick is that tick's own, so that all frame rates show it alike.
static Moment moment_of(const Simulation *simulation, const Runner *runner, Arena *arena) {
    const double time =
        simulation_tick_time(simulation, simulation->tick) - (1 - simulation->share) * simulation->step;
    return (Moment){simulation->share,
                    time,
                    simulation->step,
                    animated_at(&simulation_entity(simulation, runner->node)->own, time, arena),
                    simulation->world_from_camera,
                    simulation->pool};
}

void simulation_draw(Simulation *simulation, Shapes *shapes, const Affine *world_from_camera) {
    // NOLINTNEXTLINE(bugprone-suspicious-memory-comparison): equal bits only spare the work
    const bool moved = memcmp(&simulation->world_from_camera, world_from_camera, sizeof(Affine)) != 0;
    simulation->shapes = shapes;
    simulation->world_from_camera = *world_from_camera;
    for (size_t i = 0; i < simulation->runners.count; i++) {
        simulation->runners.items[i].drawn &= !moved;
        shapes->builds += !simulation->runners.items[i].drawn;
    }
}

Shape *simulation_shape(Simulation *simulation, int node) {
    Runner *runner = find_runner(simulation, node);
    if (runner && !(runner->drawn && runner->shape.built) && simulation->shapes && simulation->tick >= 0) {
        Arena arena = {0};
        Geometry geometry = {0};
        const Moment moment = moment_of(simulation, runner, &arena);
        shape_set_geometry(simulation->shapes, &runner->shape, geometry); // frees the last one first
        runner->type->draw(runner->simulator, &moment, &geometry);
        shape_set_geometry(simulation->shapes, &runner->shape, geometry);
        runner->drawn = simulation->watched = true;
        arena_free(&arena);
    }
    return runner ? &runner->shape : NULL;
}

int simulation_copied(const Simulation *simulation, int node) {
    const Runner *runner = find_runner(simulation, node);
    if (!runner || !runner->type->copied)
        return NO_NODE;
    return scene_linked(simulation->scene, node,
                        runner->type->copied(simulation_entity(simulation, node)->own.values));
}

void simulation_inspect_object(const Simulation *simulation, int node, Text *text) {
    if (simulation && simulation->bodies)
        bodies_inspect_object(simulation->bodies, node, simulation->share, text);
}

Reading simulation_read(const Simulation *simulation, int node, bool points) {
    const Runner *runner = find_runner(simulation, node);
    Arena arena = {0};
    const Moment moment = moment_of(simulation, runner, &arena);
    Reading reading = {.wants_points = points, .bounds = bounds_empty()};
    runner->type->read(runner->simulator, &moment, &reading);
    arena_free(&arena);
    return reading;
}

static void inspect_runner(const Simulation *simulation, const Runner *runner, bool points, Text *text) {
    Reading reading = simulation_read(simulation, runner->node, points);
    Text name = {0};
    simulation_add_name(simulation, runner, &name);
    text_add_quoted(text, name.bytes);
    text_printf(text, ": {\"count\": %zu, \"kinetic_energy\": ", reading.count);
    text_add_number(text, reading.kinetic_energy);
    inspect_add_bounds(text, reading.bounds);
    if (points) {
        inspect_add_vectors(text, ", \"points\": ", reading.points.items, reading.points.count);
        inspect_add_vectors(text, ", \"velocities\": ", reading.velocities.items, reading.velocities.count);
    }
    text_add(text, "}");
    text_free(&name);
    reading_free(&reading);
}

void simulation_inspect(const Simulation *simulation, bool points, Text *text) {
    text_add(text, ", \"simulators\": {");
    for (size_t i = 0; simulation && i < simulation->runners.count; i++) {
        text_add(text, i ? ", " : "");
        inspect_runner(simulation, &simulation->runners.items[i], points, text);
    }
    text_add(text, "}");
    if (simulation && simulation->bodies)
        bodies_inspect_contacts(simulation->bodies, simulation->time - 1 / simulation->scene->fps,
                                simulation->time, text);
}
