#include "shot/shapes.h"

#include <string.h>

static int *entity_slot(const Shapes *shapes, const Entity *entity) {
    return &shapes->of_entity[entity - shapes->scene->entities[FAMILY_OBJECT].items];
}

// Equal bytes mean equal parameters, since the reader zeroes padding and shares loaded files.
static int find_or_add(Shapes *shapes, Table *known, int node) {
    const Entity *entity = shapes->scene->nodes.items[node].entity;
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
        ARRAY_PUSH(shapes->list,
                   (Shape){.node = node, .type = format_shape(entity->type), .tolerance = INFINITY});
    return index;
}

void shapes_open(Shapes *shapes, const Scene *scene) {
    const size_t count = scene->entities[FAMILY_OBJECT].count;
    *shapes = (Shapes){.scene = scene,
                       .of_entity = memset(memory_zeroed(count, sizeof(int)), 0xff, count * sizeof(int))};
    Table known = {0};
    for (int i = (int)scene->nodes.count; i-- > 0;) {
        const Node *node = &scene->nodes.items[i];
        if (node->family == FAMILY_OBJECT && format_shape(node->entity->type) &&
            *entity_slot(shapes, node->entity) < 0)
            *entity_slot(shapes, node->entity) = find_or_add(shapes, &known, i);
    }
    table_free(&known);
}

static void discard(Shape *shape) {
    part_free(&shape->part);
    geometry_free(&shape->geometry);
    shape->built = shape->has_part = false;
}

void shape_free(Shape *shape) {
    discard(shape);
    text_free(&shape->signature);
    free(shape->eyes.items);
}

void shapes_close(Shapes *shapes) {
    for (size_t i = 0; i < shapes->list.count; i++)
        shape_free(&shapes->list.items[i]);
    free(shapes->list.items);
    free(shapes->of_entity);
    *shapes = (Shapes){0};
}

// The operands of one shape, as they are collected.
typedef struct Assembly {
    const Shapes *shapes;
    int root;
    double time;
    Arena scratch;
    ARRAY(Operand) operands;
    bool complete; // none of them failed to build
} Assembly;

static void collect_operands(Assembly *assembly, int index, const Affine *shape_from_parent, int child) {
    const Node *nodes = assembly->shapes->scene->nodes.items, *node = &nodes[index];
    const ObjectCommon *common = animated_at(&node->entity->common, assembly->time, &assembly->scratch);
    const Affine parent_from_node =
        affine_place(common->position, common->rotation, common->scale, common->pivot);
    Affine shape_from_node = affine_multiply(shape_from_parent, &parent_from_node), inverse;
    if (!common->visible.camera || !affine_invert(&shape_from_node, &inverse))
        return;
    const Shape *shape = shapes_of_node(assembly->shapes, node);
    if (shape) {
        assembly->complete &= shape->built;
        ARRAY_PUSH(assembly->operands,
                   (Operand){&shape->geometry, shape_from_node, child, index - assembly->root});
        return;
    }
    for (int inner = index + 1; inner < node->end; inner = nodes[inner].end)
        collect_operands(assembly, inner, &shape_from_node, child);
}

static Bounds own_bounds(const Geometry *geometry) {
    const Affine identity = affine_identity();
    Bounds bounds = geometry_bounds(geometry, &identity);
    double radius = geometry->kind == GEOMETRY_POINTS && !geometry->radii ? geometry->radius : 0;
    for (size_t i = 0; geometry->radii && i < geometry->mesh.vertex_count; i++)
        radius = scalar_max(radius, geometry->radii[i]);
    return (Bounds){vec3_sub(bounds.min, vec3_all(radius)), vec3_add(bounds.max, vec3_all(radius))};
}

static void build(const Shapes *shapes, Shape *shape, double time, Report *report) {
    const Node *nodes = shapes->scene->nodes.items, *node = &nodes[shape->node];
    const Affine identity = affine_identity();
    Assembly assembly = {.shapes = shapes, .root = shape->node, .time = time, .complete = true};
    int child_count = 0;
    for (int child = shape->node + 1; shape->type->children == CHILDREN_OPERANDS && child < node->end;
         child = nodes[child].end)
        collect_operands(&assembly, child, &identity, child_count++);

    const ShapeInput input = {animated_at(&node->entity->own, time, &assembly.scratch),
                              shape->tolerance,
                              assembly.operands.items,
                              assembly.operands.count,
                              (size_t)child_count,
                              time,
                              shapes->pool,
                              NULL,
                              shape->eyes.items,
                              shape->eyes.count};
    Complaint complaint;
    discard(shape);
    shape->built = assembly.complete && shape->type->build(&input, &shape->geometry, &complaint);
    arena_free(&assembly.scratch);
    free(assembly.operands.items);
    if (shape->built) {
        shape->bounds = own_bounds(&shape->geometry);
    } else if (assembly.complete) {
        if (animated_changes(&node->entity->own))
            error_prefix(&complaint.error, "at %g s: ", time);
        if (node->name)
            error_prefix(&complaint.error, "in \"%s\": ", node->name);
        report_complaint(report, node->entity->source, &complaint);
    }
}

static void sign(const Shapes *shapes, const Shape *shape, double time, Text *signature) {
    const Node *nodes = shapes->scene->nodes.items;
    const int end = shape->type->children == CHILDREN_OPERANDS ? nodes[shape->node].end : shape->node + 1;
    signature->length = 0;
    for (int i = shape->node; i < end; i++) {
        const Shape *own = shapes_of_node(shapes, &nodes[i]);
        if (own && own->type->tessellated)
            text_append(signature, &own->tolerance, sizeof own->tolerance);
        if (own && own->type->graded)
            text_append(signature, &own->eyes.count, sizeof own->eyes.count);
        if (own && own->type->timed && own->type->timed(nodes[i].entity->own.values))
            text_append(signature, &time, sizeof time);
        animated_signature(&nodes[i].entity->own, time, signature);
        if (i != shape->node)
            animated_signature(&nodes[i].entity->common, time, signature);
    }
}

static bool update(Shapes *shapes, Shape *shape, double time, Text *signature, Report *report) {
    sign(shapes, shape, time, signature);
    if (shape->built &&
        memcmp(text_string(signature), text_string(&shape->signature), signature->length) == 0)
        return true;
    Text previous = shape->signature;
    shape->signature = *signature;
    *signature = previous;
    build(shapes, shape, time, report);
    shape->version = ++shapes->builds;
    return shape->built;
}

bool shapes_bind(Shapes *shapes, const Affine *world_from_node, Report *report) {
    (void)report;
    shapes->world_from_node = world_from_node;
    return true;
}

bool shapes_update(Shapes *shapes, double time, Report *report) {
    Text signature = {0};
    bool sound = true;
    for (size_t i = 0; i < shapes->list.count; i++)
        sound &= update(shapes, &shapes->list.items[i], time, &signature, report);
    text_free(&signature);
    return sound;
}

bool shapes_update_node(Shapes *shapes, int node, double time, Report *report) {
    const Node *nodes = shapes->scene->nodes.items;
    Text signature = {0};
    bool sound = true;
    for (int i = nodes[node].end; i-- > node;) {
        Shape *shape = shapes_of_node(shapes, &nodes[i]);
        sound &= !shape || update(shapes, shape, time, &signature, report);
    }
    text_free(&signature);
    return sound;
}

Shape *shapes_of_node(const Shapes *shapes, const Node *node) {
    int index = node->family == FAMILY_OBJECT ? *entity_slot(shapes, node->entity) : -1;
    return index < 0 ? NULL : &shapes->list.items[index];
}

bool shapes_node_changes(const Shapes *shapes, int node) {
    const Node *nodes = shapes->scene->nodes.items;
    bool changes = false;
    for (int i = node; i < nodes[node].end; i++) {
        const Shape *shape = shapes_of_node(shapes, &nodes[i]);
        changes |= animated_changes(&nodes[i].entity->own) ||
                   (i != node && entity_changes(nodes[i].entity)) ||
                   (shape && shape->type->timed && shape->type->timed(nodes[i].entity->own.values));
    }
    return changes;
}

void shape_set_geometry(Shapes *shapes, Shape *shape, Geometry geometry) {
    discard(shape);
    shape->geometry = geometry;
    shape->bounds = own_bounds(&geometry);
    shape->version = ++shapes->builds;
    shape->built = true;
}

const Part *shape_part(Shape *shape, Accelerator accelerator, Pool *pool) {
    if (!shape->has_part) {
        shape->part = geometry_part(&shape->geometry);
        part_build(&shape->part, accelerator, pool);
        shape->has_part = true;
    }
    return &shape->part;
}
