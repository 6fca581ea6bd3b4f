// What deformers need from the scene at time 0: that their names suit them, the rest pose, and the size of
// groups.
#include "shot/deformation.h"

#include "anim/deformers/morph.h"
#include "anim/deformers/skin.h"
#include "anim/posture.h"
#include "anim/shapes.h"

#include <stdio.h>
#include <string.h>

int rig_joint_count(const Scene *scene, int node) {
    const Node *nodes = scene->nodes.items;
    int end = node + 1;
    while (end < nodes[node].end && nodes[end].family == FAMILY_JOINT && nodes[end].group == node)
        end++;
    return end - node - 1;
}

// Where the pose owes nothing to the world, this gives the same bits wherever the node is.
const Affine *rig_joint_places(const Shapes *shapes, int node, double time, Arena *arena) {
    const Node *root = &shapes->scene->nodes.items[node];
    const int count = rig_joint_count(shapes->scene, node);
    if (!count)
        return NULL;
    const Controls *controls = animated_at(&root->entity->own, time, arena);
    Affine *places = arena_alloc(arena, (size_t)count, sizeof *places), root_from_world;
    if (controls->ik.count && affine_invert(&shapes->world_from_node[node], &root_from_world)) {
        for (int i = 0; i < count; i++)
            places[i] =
                affine_multiply(&root_from_world, &shapes->world_from_node[scene_joint_node(node, i)]);
        return places;
    }
    const Posture posture = posture_forward(format_rigging(root->entity->type), controls, time, arena);
    for (int i = 0; i < count; i++)
        places[i] = posture.links[i].place;
    return places;
}

// Nodes must be posed at time 0. This is where one would be then, if all joints were at rest.
static Affine rest_place(const Shapes *shapes, int node, Arena *arena) {
    const Node *nodes = shapes->scene->nodes.items;
    int joint = node;
    while (joint != NO_NODE && nodes[joint].family != FAMILY_JOINT)
        joint = nodes[joint].parent;
    Affine joint_from_world;
    if (joint == NO_NODE || !affine_invert(&shapes->world_from_node[joint], &joint_from_world))
        return shapes->world_from_node[node];
    const int root = nodes[joint].group;
    const Skeleton skeleton =
        rigging_skeleton(format_rigging(nodes[root].entity->type), nodes[root].entity->own.values, arena);
    const Affine world_from_root = rest_place(shapes, root, arena);
    const Affine world_from_joint =
        affine_multiply(&world_from_root, &posture_rest(&skeleton, arena)[joint - root - 1]);
    const Affine joint_from_node = affine_multiply(&joint_from_world, &shapes->world_from_node[node]);
    return affine_multiply(&world_from_joint, &joint_from_node);
}

static int muscle_end(const Scene *scene, int node, int end) {
    const Muscle *muscle = scene->nodes.items[node].entity->own.values;
    return scene_linked(scene, node, end ? muscle->to : muscle->from);
}

const Affine *rig_places(const Shapes *shapes, const Shape *shape, size_t *count, Arena *arena) {
    const bool muscle = shape->type == &SHAPE_MUSCLE;
    *count = muscle                           ? MUSCLE_PLACES
             : shape->type == &SHAPE_SKELETON ? (size_t)rig_joint_count(shapes->scene, shape->node)
                                              : 0;
    Affine shape_from_world;
    if (!*count || !affine_invert(&shapes->world_from_node[shape->node], &shape_from_world))
        return NULL;
    Affine *places = arena_alloc(arena, *count, sizeof *places);
    for (int i = 0; i < (int)*count; i++)
        places[i] =
            muscle && i >= MUSCLE_REST_FROM
                ? shape->rest_places[i - MUSCLE_REST_FROM]
                : affine_multiply(&shape_from_world,
                                  &shapes->world_from_node[muscle ? muscle_end(shapes->scene, shape->node, i)
                                                                  : scene_joint_node(shape->node, i)]);
    return places;
}

static bool own_from_rest(const Shapes *shapes, int node, Affine *inverse, Arena *arena, Report *report) {
    const Affine rest = rest_place(shapes, node, arena);
    return affine_invert(&rest, inverse) ||
           report_add(report, shapes->scene->nodes.items[node].entity->source,
                      "it is scaled to nothing at time 0, when it is tied to its joints; hide it with "
                      "\"visible\" instead");
}

static bool bind_shape(Shapes *shapes, Shape *shape, Arena *arena, Report *report) {
    const Scene *scene = shapes->scene;
    Affine inverse;
    if (shape->type == &SHAPE_MUSCLE) {
        if (!own_from_rest(shapes, shape->node, &inverse, arena, report))
            return false;
        shape->rest_places = memory_resize(shape->rest_places, 2, sizeof(Affine));
        for (int end = 0; end < 2; end++) {
            const Affine rest = rest_place(shapes, muscle_end(scene, shape->node, end), arena);
            shape->rest_places[end] = affine_multiply(&inverse, &rest);
        }
    }
    for (size_t i = 0; shape->deformation && i < shape->deformation->steps.count; i++) {
        Step *step = &shape->deformation->steps.items[i];
        const int holder = shape->deformation->layers.items[step->layer].node;
        if (step->type != &DEFORMER_SKIN || !((const Skinning *)step->values)->skeleton.name)
            continue;
        if (!own_from_rest(shapes, holder, &inverse, arena, report))
            return false;
        const int root = scene_linked(scene, holder, ((const Skinning *)step->values)->skeleton);
        const Entity *entity = scene->nodes.items[root].entity;
        const Skeleton skeleton = rigging_skeleton(format_rigging(entity->type), entity->own.values, arena);
        const Affine world_from_root = rest_place(shapes, root, arena),
                     layer_from_root = affine_multiply(&inverse, &world_from_root);
        const Affine *rest = posture_rest(&skeleton, arena);
        step->rest = memory_resize(step->rest, skeleton.count, sizeof(Affine));
        for (size_t k = 0; k < skeleton.count; k++)
            step->rest[k] = affine_multiply(&layer_from_root, &rest[k]);
    }
    return true;
}

// The skeleton of a file at this node, or NULL.
static const Skeleton *loaded_skeleton(const Node *node) {
    const Rigging *rigging = node->family == FAMILY_OBJECT ? format_rigging(node->entity->type) : NULL;
    return rigging ? rigging->skeleton(node->entity->own.values) : NULL;
}

static bool check_target_name(const Scene *scene, int holder, const char *name, const char *key,
                              Complaint *complaint) {
    Guess guess = {.typed = name};
    for (int i = holder; i < scene->nodes.items[holder].end; i++) {
        const Skeleton *skeleton = loaded_skeleton(&scene->nodes.items[i]);
        for (size_t k = 0; skeleton && k < skeleton->weight_count; k++) {
            if (skeleton->weight_names[k] && strcmp(skeleton->weight_names[k], name) == 0)
                return true;
            if (skeleton->weight_names[k])
                guess_offer(&guess, skeleton->weight_names[k]);
        }
    }
    if (guess.best)
        return param_complain(complaint, key,
                              "the model has no morph target \"%.200s\"; did you mean \"%.200s\"?", name,
                              guess.best);
    return param_complain(
        complaint, key, "no model here has a morph target \"%.200s\"; inspect lists those of a model", name);
}

static bool check_morph(const Shapes *shapes, int holder, const Morph *morph, Complaint *complaint) {
    const Node *nodes = shapes->scene->nodes.items;
    const MorphKey *keys = morph->targets.items;
    for (size_t i = 0; i < morph->targets.count; i++) {
        char key[sizeof complaint->key];
        snprintf(key, sizeof key, "targets[%zu]", i);
        if (keys[i].name && !check_target_name(shapes->scene, holder, keys[i].name, key, complaint))
            return false;
        if (!keys[i].name && !shapes_of_node(shapes, &nodes[holder]))
            return param_complain(
                complaint, key,
                "a %s has no vertices of its own; morph the shapes in it, or a model by \"name\"",
                nodes[holder].entity->type->name);
        if (keys[i].shape.name &&
            !shapes_of_node(shapes, &nodes[scene_linked(shapes->scene, holder, keys[i].shape)]))
            return param_complain(complaint, key,
                                  "this is not one shape; name a mesh or a solid, such as a \"union\"");
    }
    return true;
}

static bool check_skin(const Shapes *shapes, int holder, const Skinning *skinning, Complaint *complaint) {
    const Scene *scene = shapes->scene;
    if (skinning->skeleton.name) {
        const int joints = rig_joint_count(scene, scene_linked(scene, holder, skinning->skeleton));
        if (!joints)
            return param_complain(complaint, "skeleton",
                                  "\"%.200s\" has no joints; name a skeleton or a model",
                                  skinning->skeleton.name);
        return joints <= SKIN_MAX_JOINTS ||
               param_complain(complaint, "skeleton",
                              "it has %d joints, past the limit of %d for this deformer; use fewer", joints,
                              SKIN_MAX_JOINTS);
    }
    for (int i = holder; i < scene->nodes.items[holder].end; i++) {
        const Shape *shape = shapes_of_node(shapes, &scene->nodes.items[i]);
        if (shape && shape->deformation && shape->deformation->binding &&
            shape->deformation->binding->skin.bone_count)
            return true;
    }
    return param_complain(complaint, "", "it has no skin of its own; name the \"skeleton\" for it to follow");
}

static bool check_deformer(const Shapes *shapes, int holder, const Variant *deformer, Complaint *complaint) {
    const Node *nodes = shapes->scene->nodes.items;
    int first = holder;
    while (first < nodes[holder].end && !shapes_of_node(shapes, &nodes[first]))
        first++;
    if (first == nodes[holder].end)
        return param_complain(complaint, "", "this %s has no shape to deform; remove \"deformers\"",
                              nodes[holder].entity->type->name);
    if (deformer->type == &DEFORMER_MORPH.params)
        return check_morph(shapes, holder, deformer->values, complaint);
    if (deformer->type == &DEFORMER_SKIN.params)
        return check_skin(shapes, holder, deformer->values, complaint);
    if (deformer->type != &DEFORMER_BULGE.params)
        return true;
    const NodeRef muscle = ((const Bulge *)deformer->values)->muscle;
    return nodes[scene_linked(shapes->scene, holder, muscle)].entity->type == &SHAPE_MUSCLE.params ||
           param_complain(complaint, "muscle",
                          "\"%.200s\" is not a muscle; name an object of the type \"muscle\"", muscle.name);
}

static bool check_deformers(const Shapes *shapes, Report *report) {
    const Scene *scene = shapes->scene;
    bool sound = true;
    for (int node = 0; node < (int)scene->nodes.count; node++) {
        const Node *holder = &scene->nodes.items[node];
        const List list = holder->family == FAMILY_OBJECT ? deformers_of(holder->entity) : (List){0};
        for (size_t i = 0; i < list.count; i++) {
            Complaint complaint;
            sound &= check_deformer(shapes, node, (const Variant *)list.items + i, &complaint) ||
                     deformer_fail(scene, node, i, &complaint, report);
        }
    }
    return sound;
}

// The layer of a node's deformation that is this group, or NULL.
static Layer *layer_of(const Shapes *shapes, int node, int group) {
    const Node *nodes = shapes->scene->nodes.items;
    const Shape *shape = shapes_of_node(shapes, &nodes[node]);
    for (size_t i = 0; shape && shape->deformation && i < shape->deformation->layers.count; i++) {
        Layer *layer = &shape->deformation->layers.items[i];
        // A shape that instances share knows its layers by the nodes of one of them.
        if (shape->node - layer->node == node - group && nodes[layer->node].entity == nodes[group].entity)
            return layer;
    }
    return NULL;
}

// Of the undeformed shape in a group's space, as a file's skin and morphs have it at time 0.
static bool bounds_in(Shapes *shapes, Shape *shape, const Layer *layer, Bounds *bounds, Report *report) {
    Affine transform;
    *bounds = bounds_empty();
    if (!shapes_refresh_source(shapes, shape, 0, report))
        return false;
    Geometry geometry = shape->deformation->source;
    if (shape->deformation->binding) {
        Deforming job = {shapes, shape, shape->deformation};
        binding_apply(&job);
        arena_free(&job.scratch);
        geometry.mesh.positions = shape->deformation->bound.positions;
    }
    if (!layer_from_shape(shapes, layer, shape->node, 0, &transform))
        return true;
    *bounds = geometry_bounds(&geometry, &transform);
    for (size_t i = 0; i < geometry.copies.count; i++)
        *bounds = bounds_include(*bounds, affine_point(&transform, geometry.copies.items[i].origin));
    return true;
}

static bool measure_group(Shapes *shapes, int group, Report *report) {
    const Node *nodes = shapes->scene->nodes.items;
    Bounds all = bounds_empty(), own;
    double *sizes = memory_zeroed((size_t)(nodes[group].end - group), sizeof *sizes);
    bool sound = true;
    for (int i = group + 1; sound && i < nodes[group].end; i++) {
        const Layer *layer = layer_of(shapes, i, group);
        if (!layer)
            continue;
        sound = bounds_in(shapes, shapes_of_node(shapes, &nodes[i]), layer, &own, report);
        all = bounds_union(all, own);
        sizes[i - group] = vec3_largest(bounds_size(own));
    }
    const double size = vec3_largest(bounds_size(all));
    for (int i = group + 1; sound && size > 0 && i < nodes[group].end; i++) {
        Layer *layer = layer_of(shapes, i, group);
        if (layer) {
            layer->bounds = all;
            layer->share = sizes[i - group] > 0 ? sizes[i - group] / size : 1;
        }
    }
    free(sizes);
    return sound &&
           (size > 0 ||
            report_add(report, json_follow(nodes[group].entity->source, "deformers"),
                       "they take their size from what is in this %s at time 0, and that has none; give it a "
                       "bounded shape with a size then, and hide it with \"visible\" if need be",
                       nodes[group].entity->type->name));
}

bool deformation_measure(Shapes *shapes, Shape *shape, Report *report) {
    for (size_t i = 0; i < shape->deformation->layers.count; i++) {
        const Layer *layer = &shape->deformation->layers.items[i];
        if (layer->node != shape->node && bounds_is_empty(layer->bounds) &&
            !measure_group(shapes, layer->node, report))
            return false;
    }
    return true;
}

bool deformations_bind(Shapes *shapes, Report *report) {
    bool sound = check_deformers(shapes, report);
    for (size_t i = 0; sound && i < shapes->list.count; i++) {
        Arena arena = {0};
        sound = bind_shape(shapes, &shapes->list.items[i], &arena, report);
        arena_free(&arena);
    }
    for (size_t i = 0; sound && i < shapes->list.count; i++)
        sound =
            !shapes->list.items[i].deformation || deformation_measure(shapes, &shapes->list.items[i], report);
    return sound;
}
