#include "shot/shapes.h"

#include "anim/shapes.h"
#include "base/hash.h"
#include "shot/deformation.h"

#include <string.h>

// The end of the nodes that a shape is built from.
static int parts_end(const Scene *scene, int node, const ShapeType *type) {
    return type->children == CHILDREN_OPERANDS ? scene->nodes.items[node].end : node + 1;
}

static bool has_personal_parts(const Shapes *shapes, int node, const ShapeType *type) {
    for (int i = node + 1; i < parts_end(shapes->scene, node, type); i++)
        if (shapes->of_node[i] >= 0 && shapes->list.items[shapes->of_node[i]].personal)
            return true;
    return false;
}

// Equal bytes mean equal parameters, since the reader zeroes padding and shares loaded files.
static int find_or_add(Shapes *shapes, Table *known, int node, bool deforms, Text *key) {
    const Entity *entity = shapes->scene->nodes.items[node].entity;
    const ShapeType *type = format_shape(entity->type);
    text_clear(key);
    text_append(key, &entity->type, sizeof(const ParamType *));
    animated_identity(&entity->own, key);
    if (deforms)
        deformation_identity(shapes->scene, node, key);
    int *slot = table_slot(known, key->bytes, key->length);
    if (*slot != TABLE_ABSENT && !shapes->list.items[*slot].personal)
        return *slot;
    Shape shape = {
        .node = node, .type = type, .tolerance = INFINITY, .deformation = deformation_open(shapes, node)};
    shape.personal = type == &SHAPE_SKELETON || type == &SHAPE_MUSCLE ||
                     has_personal_parts(shapes, node, type) ||
                     (shape.deformation && shape.deformation->personal);
    ARRAY_PUSH(shapes->list, shape);
    return *slot = (int)shapes->list.count - 1;
}

void shapes_open(Shapes *shapes, const Scene *scene) {
    *shapes = (Shapes){.scene = scene, .of_node = memory_zeroed(scene->nodes.count, sizeof(int))};
    const Entity *entities = scene->entities[FAMILY_OBJECT].items;
    const size_t count = scene->entities[FAMILY_OBJECT].count;
    bool deforms = false;
    for (size_t i = 0; i < count; i++)
        deforms |= deformers_of(&entities[i]).count > 0;
    int *shared = memory_zeroed(count, sizeof *shared); // by entity: one more than the shape of all its nodes
    Table known = {0};
    Text key = {0};
    for (int i = (int)scene->nodes.count; i-- > 0;) {
        const Node *node = &scene->nodes.items[i];
        shapes->of_node[i] = -1;
        if (node->family != FAMILY_OBJECT || !format_shape(node->entity->type))
            continue;
        int *hint = &shared[node->entity - entities];
        shapes->of_node[i] = *hint ? *hint - 1 : find_or_add(shapes, &known, i, deforms, &key);
        if (!deforms && !shapes->list.items[shapes->of_node[i]].personal)
            *hint = shapes->of_node[i] + 1;
    }
    text_free(&key);
    table_free(&known);
    free(shared);
}

static void discard(Shape *shape) {
    geometry_free(&shape->geometry);
    shape->built = false;
}

void shape_free(Shape *shape) {
    discard(shape);
    deformation_close(shape->deformation);
    text_free(&shape->signature);
    free(shape->eyes.items);
    free(shape->rest_places);
}

void shapes_close(Shapes *shapes) {
    for (size_t i = 0; i < shapes->list.count; i++)
        shape_free(&shapes->list.items[i]);
    relief_close(shapes->relief);
    free(shapes->list.items);
    free(shapes->of_node);
    *shapes = (Shapes){0};
}

// The operands of one shape, as they are collected.
typedef struct Assembly {
    const Shapes *shapes;
    int root;
    double time;
    Arena scratch;
    ARRAY(Operand) operands;
} Assembly;

static void collect_operands(Assembly *assembly, int index, const Affine *shape_from_parent, int child) {
    const Node *nodes = assembly->shapes->scene->nodes.items, *node = &nodes[index];
    if (node->family != FAMILY_OBJECT)
        return;
    const ObjectCommon *common = animated_at(&node->entity->common, assembly->time, &assembly->scratch);
    const Affine parent_from_node =
        affine_place(common->position, common->rotation, common->scale, common->pivot);
    Affine shape_from_node = affine_multiply(shape_from_parent, &parent_from_node), inverse;
    if (!common->visible.camera || !affine_invert(&shape_from_node, &inverse))
        return;
    const Shape *shape = shapes_of_node(assembly->shapes, node);
    if (shape) {
        ARRAY_PUSH(assembly->operands,
                   (Operand){&shape->geometry, shape_from_node, child, index - assembly->root});
        return;
    }
    // The parts of a model hang on its joints.
    const Affine *joints = rig_joint_places(assembly->shapes, index, assembly->time, &assembly->scratch);
    for (int inner = index + 1; inner < node->end; inner = nodes[inner].end) {
        const int joint = nodes[inner].parent - index - 1;
        const Affine shape_from_inner = joints && joint >= 0 && nodes[inner].family == FAMILY_OBJECT
                                            ? affine_multiply(&shape_from_node, &joints[joint])
                                            : shape_from_node;
        collect_operands(assembly, inner, &shape_from_inner, child);
    }
}

static Bounds own_bounds(const Geometry *geometry) {
    const Affine identity = affine_identity();
    Bounds bounds = geometry_bounds(geometry, &identity);
    double radius = geometry->kind == GEOMETRY_POINTS && !geometry->radii ? geometry->radius : 0;
    for (size_t i = 0; geometry->radii && i < geometry->mesh.vertex_count; i++)
        radius = scalar_max(radius, geometry->radii[i]);
    return (Bounds){vec3_sub(bounds.min, vec3_all(radius)), vec3_add(bounds.max, vec3_all(radius))};
}

bool shapes_build(const Shapes *shapes, const Shape *shape, const void *values, double time,
                  Geometry *geometry, Complaint *complaint) {
    const Node *nodes = shapes->scene->nodes.items;
    const Affine identity = affine_identity();
    Assembly assembly = {.shapes = shapes, .root = shape->node, .time = time};
    int child_count = 0;
    for (int child = shape->node + 1; child < parts_end(shapes->scene, shape->node, shape->type);
         child = nodes[child].end)
        collect_operands(&assembly, child, &identity, child_count++);
    size_t place_count;
    const ShapeInput input = {
        .values = values ? values : animated_at(&nodes[shape->node].entity->own, time, &assembly.scratch),
        .tolerance = shape->tolerance,
        .operands = assembly.operands.items,
        .operand_count = assembly.operands.count,
        .child_count = (size_t)child_count,
        .time = time,
        .frame = time * shapes->scene->fps,
        .pool = shapes->pool,
        .places = rig_places(shapes, shape, &place_count, &assembly.scratch),
        .eyes = shape->eyes.items,
        .eye_count = shape->eyes.count};
    // What is scaled to nothing has no space for its joints to be in, and nothing to show.
    const bool built = (place_count && !input.places) || shape->type->build(&input, geometry, complaint);
    arena_free(&assembly.scratch);
    free(assembly.operands.items);
    return built;
}

static bool is_timed(const Shapes *shapes, const Shape *shape) {
    return shape->type->timed &&
           shape->type->timed(shapes->scene->nodes.items[shape->node].entity->own.values);
}

void shape_sign(const Shape *shape, Text *signature) {
    const uint64_t hash = hash_bytes(text_string(&shape->signature), shape->signature.length);
    text_append(signature, &hash, sizeof hash);
}

// Brings the operands up to date on the way, and adds up their versions.
static bool sign(Shapes *shapes, const Shape *shape, double time, Text *signature, size_t *versions,
                 Report *report) {
    const Node *nodes = shapes->scene->nodes.items;
    if (shape->type->tessellated)
        text_append(signature, &shape->tolerance, sizeof shape->tolerance);
    if (shape->type->graded)
        text_append(signature, &shape->eyes.count, sizeof shape->eyes.count);
    if (is_timed(shapes, shape))
        text_append(signature, &time, sizeof time);
    animated_signature(&nodes[shape->node].entity->own, time, signature);
    Arena scratch = {0};
    size_t count;
    const Affine *places = rig_places(shapes, shape, &count, &scratch);
    if (places)
        text_append(signature, places, count * sizeof *places);

    bool sound = true;
    for (int i = shape->node + 1; i < parts_end(shapes->scene, shape->node, shape->type);) {
        Shape *operand = shapes_of_node(shapes, &nodes[i]);
        animated_signature(&nodes[i].entity->common, time, signature);
        if (!operand && rig_joint_count(shapes->scene, i) && nodes[i + 1].moves)
            text_append(signature, rig_joint_places(shapes, i, time, &scratch),
                        (size_t)rig_joint_count(shapes->scene, i) * sizeof(Affine));
        if (operand) {
            sound &= shapes_refresh(shapes, operand, time, report);
            shape_sign(operand, signature);
            *versions += operand->version;
        }
        i = operand ? nodes[i].end : i + 1;
    }
    arena_free(&scratch);
    return sound;
}

// Keeps the new signature if it differs, and frees the other.
static bool renew_signature(Text *kept, Text *fresh) {
    const bool differs =
        kept->length != fresh->length || memcmp(text_string(kept), text_string(fresh), kept->length) != 0;
    text_free(differs ? kept : fresh);
    if (differs)
        *kept = *fresh;
    return differs;
}

bool shapes_refresh_source(Shapes *shapes, Shape *shape, double time, Report *report) {
    Deformation *deformation = shape->deformation;
    bool *built = deformation ? &deformation->source_built : &shape->built;
    Text signature = {0};
    size_t versions = 0;
    const bool complete = sign(shapes, shape, time, &signature, &versions, report);
    if (!renew_signature(deformation ? &deformation->source_signature : &shape->signature, &signature) &&
        *built && complete && versions == shape->operand_versions)
        return true;
    discard(shape);
    shape->operand_versions = versions;
    shape->version = ++shapes->builds;
    if (deformation)
        deformation_drop_source(deformation);
    Complaint complaint;
    *built = complete && shapes_build(shapes, shape, NULL, time,
                                      deformation ? &deformation->source : &shape->geometry, &complaint);
    const Node *node = &shapes->scene->nodes.items[shape->node];
    if (*built && !deformation) {
        shape->bounds = own_bounds(&shape->geometry);
    } else if (!*built && complete) {
        if (animated_changes(&node->entity->own))
            error_prefix(&complaint.error, "at %g s: ", time);
        if (node->name)
            error_prefix(&complaint.error, "in \"%s\": ", node->name);
        report_complaint(report, node->entity->source, &complaint);
    }
    return *built;
}

static bool deform(Shapes *shapes, Shape *shape, double time, Report *report) {
    Text signature = {0};
    text_append(&signature, text_string(&shape->deformation->source_signature),
                shape->deformation->source_signature.length);
    const bool complete = deformation_sign(shapes, shape, time, &signature, report);
    if (!renew_signature(&shape->signature, &signature) && shape->built && complete)
        return true;
    shape->version = ++shapes->builds;
    shape->built = complete && deformation_apply(shapes, shape, time, report);
    if (shape->built && shape->geometry.kind != GEOMETRY_MESH)
        shape->bounds = own_bounds(&shape->geometry);
    return shape->built;
}

bool shapes_refresh(Shapes *shapes, Shape *shape, double time, Report *report) {
    if (shape->updating)
        return report_add(report, shapes->scene->nodes.items[shape->node].entity->source,
                          "it morphs into a shape that is made from it in turn; break the loop");
    if (shape->pass == shapes->pass)
        return shape->built;
    shape->updating = true;
    const bool built = shapes_refresh_source(shapes, shape, time, report) &&
                       (!shape->deformation || deform(shapes, shape, time, report));
    shape->updating = false;
    shape->pass = shapes->pass;
    return built;
}

bool shapes_bind(Shapes *shapes, const Affine *world_from_node, Report *report) {
    shapes->world_from_node = world_from_node;
    shapes->pass++;
    return deformations_bind(shapes, report);
}

bool shapes_update(Shapes *shapes, double time, Report *report) {
    bool sound = true;
    shapes->pass++;
    for (size_t i = 0; i < shapes->list.count; i++)
        sound &= shapes_refresh(shapes, &shapes->list.items[i], time, report);
    return sound;
}

bool shapes_update_node(Shapes *shapes, int node, double time, Report *report) {
    const Node *nodes = shapes->scene->nodes.items;
    bool sound = true;
    shapes->pass++;
    for (int i = nodes[node].end; i-- > node;) {
        Shape *shape = shapes_of_node(shapes, &nodes[i]);
        sound &= !shape || shapes_refresh(shapes, shape, time, report);
    }
    return sound;
}

Shape *shapes_of_node(const Shapes *shapes, const Node *node) {
    const int index = shapes->of_node[node - shapes->scene->nodes.items];
    return index < 0 ? NULL : &shapes->list.items[index];
}

bool shapes_source_changes(const Shapes *shapes, const Shape *shape) {
    const Node *nodes = shapes->scene->nodes.items, *node = &nodes[shape->node];
    bool changes = animated_changes(&node->entity->own) || is_timed(shapes, shape) ||
                   shape->type == &SHAPE_MUSCLE || (shape->type == &SHAPE_SKELETON && node[1].moves);
    for (int i = shape->node + 1; !changes && i < parts_end(shapes->scene, shape->node, shape->type); i++) {
        const Shape *part = shapes_of_node(shapes, &nodes[i]);
        changes = entity_changes(nodes[i].entity) || (nodes[i].family == FAMILY_JOINT && nodes[i].moves) ||
                  (part && (is_timed(shapes, part) || (part->deformation && part->deformation->changes)));
    }
    return changes;
}

bool shapes_node_changes(const Shapes *shapes, int node) {
    const Node *nodes = shapes->scene->nodes.items;
    bool changes = false;
    for (int i = node; i < nodes[node].end && !changes; i++) {
        const Shape *shape = shapes_of_node(shapes, &nodes[i]);
        changes =
            (i != node &&
             (entity_changes(nodes[i].entity) || (nodes[i].family == FAMILY_JOINT && nodes[i].moves))) ||
            (shape &&
             (shapes_source_changes(shapes, shape) || (shape->deformation && shape->deformation->changes)));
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

Geometry shape_take_geometry(Shape *shape) {
    const Geometry geometry = shape->geometry;
    shape->geometry = (Geometry){0};
    shape->built = false;
    return geometry;
}
