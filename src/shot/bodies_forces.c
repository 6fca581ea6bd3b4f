// The forces on the bodies: the scene's, and unless those bring a liquid of their own, that of its waters.
#include "anim/water/sea.h"
#include "anim/water/shapes.h"
#include "physics/force_type.h"
#include "shot/bodies_state.h"

#include <stdlib.h>

static bool is_solid(const Scene *scene, int node) {
    for (; node != NO_NODE; node = scene->nodes.items[node].group) {
        const Node *holder = &scene->nodes.items[node];
        if (holder->simulated || ((const ObjectCommon *)holder->entity->common.values)->collider)
            return true;
    }
    return false;
}

void bodies_find_waters(Bodies *bodies) {
    const Scene *scene = bodies->scene;
    for (int node = 0; node < (int)scene->nodes.count; node++)
        if (scene->nodes.items[node].entity->type == &SHAPE_WATER.params && !is_solid(scene, node))
            ARRAY_PUSH(bodies->waters, node);
}

void bodies_feel_forces(Bodies *bodies, const Stage *stage, const Tick *tick) {
    const size_t given = tick->forces->count,
                 waters = forces_have_liquid(tick->forces) ? 0 : bodies->waters.count;
    Arena scratch = {0};
    Force *items = arena_alloc(&scratch, given + waters, sizeof *items);
    Sea **seas = (Sea **)arena_alloc(&scratch, waters, sizeof(Sea *));
    Forces forces = {tick->forces->time, tick->forces->gravity, items, given + waters};
    for (size_t i = 0; i < given; i++)
        items[i] = tick->forces->items[i];
    for (size_t i = 0; i < waters; i++) {
        const int node = bodies->waters.items[i];
        const Animated *values = &bodies->scene->nodes.items[node].entity->own;
        seas[i] = sea_create(animated_at(values, forces.time, &scratch), forces.time);
        items[given + i] = force_of_water(&stage->world_from_node[node], seas[i]);
    }
    for (size_t i = 0; forces_have_liquid(&forces) && i < bodies->shapes.count; i++)
        rigid_shape_sample(bodies->shapes.items[i]);
    exposure_apply(&bodies->exposure, bodies->world.bodies.items, bodies->members.count, &forces, tick->step,
                   tick->pool);
    for (size_t i = 0; i < waters; i++)
        free(seas[i]);
    arena_free(&scratch);
}
