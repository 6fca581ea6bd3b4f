#include "shot/shapes.h"

#include <string.h>

static int *entity_slot(const Shapes *shapes, const Entity *entity) {
    return &shapes->of_entity[entity - shapes->scene->entities[FAMILY_OBJECT].items];
}

// Equal bytes mean equal parameters, since the reader zeroes padding and shares loaded files.
static int find_or_add(Shapes *shapes, Table *known, const Entity *entity) {
    int fresh = (int)shapes->list.count, index = fresh;
    if (!animated_changes(&entity->own)) {
        Text key = {0};
        text_append(&key, entity->type->name, strlen(entity->type->name) + 1);
        text_append(&key, entity->own.values, entity->own.size);
        int *slot = table_slot(known, key.bytes, key.length);
        index = *slot = *slot == TABLE_ABSENT ? fresh : *slot;
        text_free(&key);
    }
    if (index == fresh)
        ARRAY_PUSH(shapes->list, (Shape){.entity = entity});
    return index;
}

void shapes_open(Shapes *shapes, const Scene *scene) {
    const size_t count = scene->entities[FAMILY_OBJECT].count;
    *shapes = (Shapes){.scene = scene,
                       .of_entity = memset(memory_zeroed(count, sizeof(int)), 0xff, count * sizeof(int))};
    Table known = {0};
    for (const Node *node = scene->nodes.items; node < scene->nodes.items + scene->nodes.count; node++)
        if (node->family == FAMILY_OBJECT && format_shape(node->entity->type) &&
            *entity_slot(shapes, node->entity) < 0)
            *entity_slot(shapes, node->entity) = find_or_add(shapes, &known, node->entity);
    table_free(&known);
}

static void discard(Shape *shape) {
    part_free(&shape->part);
    geometry_free(&shape->geometry);
    shape->built = shape->has_part = false;
}

void shapes_close(Shapes *shapes) {
    for (size_t i = 0; i < shapes->list.count; i++) {
        discard(&shapes->list.items[i]);
        text_free(&shapes->list.items[i].signature);
    }
    free(shapes->list.items);
    free(shapes->of_entity);
    *shapes = (Shapes){0};
}

static bool build(Shape *shape, double time, Report *report) {
    const Entity *entity = shape->entity;
    Arena scratch = {0};
    Complaint complaint;
    discard(shape);
    shape->built = format_shape(entity->type)
                       ->build(&(ShapeInput){animated_at(&entity->own, time, &scratch), 0.002},
                               &shape->geometry, &complaint);
    arena_free(&scratch);
    if (shape->built)
        return true;
    if (animated_changes(&entity->own))
        error_prefix(&complaint.error, "at %g s: ", time);
    report_complaint(report, entity->source, &complaint);
    return false;
}

bool shapes_update(Shapes *shapes, double time, Report *report) {
    Text signature = {0};
    bool sound = true;
    for (size_t i = 0; i < shapes->list.count; i++) {
        Shape *shape = &shapes->list.items[i];
        signature.length = 0;
        animated_signature(&shape->entity->own, time, &signature);
        if (shape->built &&
            memcmp(text_string(&signature), text_string(&shape->signature), signature.length) == 0)
            continue;
        Text previous = shape->signature;
        shape->signature = signature;
        signature = previous;
        sound &= build(shape, time, report);
        shapes->builds++;
    }
    text_free(&signature);
    return sound;
}

Shape *shapes_of_node(const Shapes *shapes, const Node *node) {
    int index = node->family == FAMILY_OBJECT ? *entity_slot(shapes, node->entity) : -1;
    return index < 0 ? NULL : &shapes->list.items[index];
}

const Part *shape_part(Shape *shape, Pool *pool) {
    if (shape->has_part)
        return &shape->part;
    const Mesh *mesh = &shape->geometry.mesh;
    switch (shape->geometry.kind) {
    case GEOMETRY_MESH:
        shape->part =
            part_of_triangles(mesh->positions, (const uint32_t *)mesh->triangles, mesh->triangle_count, pool);
        break;
    case GEOMETRY_SPHERE:
        shape->part = part_of_sphere((float)shape->geometry.radius);
        break;
    default:
        shape->part = part_of_plane();
        break;
    }
    shape->has_part = true;
    return &shape->part;
}
