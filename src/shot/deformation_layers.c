// Finds the deformers that reach a shape, and all that their effect depends on.
#include "shot/deformation.h"

#include "anim/deformers/morph.h"
#include "anim/deformers/skin.h"
#include "anim/shapes.h"

#include <stdio.h>

List deformers_of(const Entity *entity) {
    const ObjectCommon *common = entity->common.values;
    return common ? common->deformers : (List){0};
}

// What changes in an object's deformers, or NULL.
static const Animated *animated_deformers(const Entity *entity) {
    for (size_t i = 0; i < entity->common.track_count; i++)
        if (entity->common.tracks[i].offset == offsetof(ObjectCommon, deformers.items))
            return entity->common.tracks[i].pointee;
    return NULL;
}

// The next node whose deformers reach this one. Those of a shape that is built from it, or copies it, act on
// that shape instead.
static int enclosing(const Scene *scene, int node) {
    const Node *nodes = scene->nodes.items;
    const int group = nodes[node].group;
    return group != NO_NODE && nodes[group].family == FAMILY_OBJECT &&
                   !format_shape(nodes[group].entity->type) && node < nodes[group].end
               ? group
               : NO_NODE;
}

static bool is_plain(const Node *node) {
    return node->parent == node->group && !node->simulated &&
           !(node->entity->steering.values && steering_is_used(node->entity->steering.values));
}

void deformation_identity(const Scene *scene, int node, Text *identity) {
    int outermost = NO_NODE;
    for (int i = node; i != NO_NODE; i = enclosing(scene, i))
        outermost = deformers_of(scene->nodes.items[i].entity).count ? i : outermost;
    for (int i = node; outermost != NO_NODE && i >= outermost; i = enclosing(scene, i))
        text_append(identity, &scene->nodes.items[i].entity, sizeof(const Entity *));
}

// Bones and muscles follow their joints already, and so do a model's own meshes.
static bool is_exempt(const Shapes *shapes, int node, int holder, const Variant *deformer) {
    const Node *own = &shapes->scene->nodes.items[node];
    const bool jointed =
        own->entity->type == &SHAPE_SKELETON.params || own->entity->type == &SHAPE_MUSCLE.params;
    if (deformer->type == &DEFORMER_SKIN.params) {
        const NodeRef skeleton = ((const Skinning *)deformer->values)->skeleton;
        return skeleton.name &&
               (jointed || (format_shape(own->entity->type)->binding &&
                            format_shape(own->entity->type)->binding(own->entity->own.values) &&
                            scene_linked(shapes->scene, holder, skeleton) == own->group));
    }
    return jointed && deformer->type == &DEFORMER_BULGE.params;
}

static void add_layer(Shapes *shapes, Deformation *deformation, int node, Layer layer) {
    const Entity *entity = shapes->scene->nodes.items[layer.node].entity;
    const List list = deformers_of(entity);
    const Variant *deformers = list.items;
    for (size_t i = 0; i < list.count; i++) {
        if (is_exempt(shapes, node, layer.node, &deformers[i]))
            continue;
        Step step = {(const DeformerType *)deformers[i].type, deformation->layers.count, i,
                     deformers[i].values};
        bool linked = step.type == &DEFORMER_BULGE ||
                      (step.type == &DEFORMER_SKIN && ((const Skinning *)step.values)->skeleton.name);
        if (step.type == &DEFORMER_DISPLACE) {
            displace_step_open(shapes, &step, &deformation->changes);
        } else if (step.type == &DEFORMER_MORPH) {
            const List targets = ((const Morph *)step.values)->targets;
            step.targets = memory_zeroed(targets.count, sizeof(Target));
            for (size_t k = 0; k < targets.count; k++)
                linked |= ((const MorphKey *)targets.items)[k].shape.name != NULL;
        }
        deformation->personal |= linked || step.in_world;
        ARRAY_PUSH(deformation->steps, step);
    }
    deformation->personal |= !layer.plain;
    deformation->changes |= animated_deformers(entity) != NULL;
    ARRAY_PUSH(deformation->layers, layer);
}

Deformation *deformation_open(Shapes *shapes, int node) {
    const Node *nodes = shapes->scene->nodes.items;
    const ShapeType *type = format_shape(nodes[node].entity->type);
    Deformation deformation = {.binding =
                                   type->binding ? type->binding(nodes[node].entity->own.values) : NULL,
                               .rig_node = nodes[node].group};
    bool plain = true, shifts = false;
    for (int i = node; i != NO_NODE; i = enclosing(shapes->scene, i)) {
        if (deformers_of(nodes[i].entity).count) {
            add_layer(shapes, &deformation, node, (Layer){i, plain, bounds_empty(), 1});
            deformation.changes |= shifts;
        }
        plain &= is_plain(&nodes[i]);
        shifts |= animated_changes(&nodes[i].entity->common);
    }
    if (!deformation.binding && !deformation.steps.count) {
        free(deformation.layers.items);
        return NULL;
    }
    deformation.personal |= deformation.binding != NULL;
    deformation.changes |= deformation.personal;
    return memory_copy(&deformation, 1, sizeof deformation);
}

void deformation_close(Deformation *deformation) {
    if (!deformation)
        return;
    deformation_drop_source(deformation);
    for (size_t i = 0; i < deformation->steps.count; i++) {
        free(deformation->steps.items[i].targets);
        free(deformation->steps.items[i].rest);
        free(deformation->steps.items[i].textures.items);
    }
    mesh_free(&deformation->model);
    refine_free(&deformation->model_refinement);
    text_free(&deformation->source_signature);
    free(deformation->steps.items);
    free(deformation->layers.items);
    free(deformation);
}

// Going by the keys where it can, it gives the same bits wherever the layer is, and works at a scale of 0.
bool layer_from_shape(const Shapes *shapes, const Layer *layer, int node, double time, Affine *transform) {
    const Node *nodes = shapes->scene->nodes.items;
    *transform = affine_identity();
    if (!layer->plain) {
        Affine layer_from_world;
        if (!affine_invert(&shapes->world_from_node[layer->node], &layer_from_world))
            return false;
        *transform = affine_multiply(&layer_from_world, &shapes->world_from_node[node]);
        return true;
    }
    Arena scratch = {0};
    for (; node != layer->node; node = nodes[node].group) {
        const ObjectCommon *common = animated_at(&nodes[node].entity->common, time, &scratch);
        const Affine local = affine_place(common->position, common->rotation, common->scale, common->pivot);
        *transform = affine_multiply(&local, transform);
    }
    arena_free(&scratch);
    return true;
}

bool deformer_fail(const Scene *scene, int node, size_t index, const Complaint *complaint, Report *report) {
    char key[sizeof complaint->key + 32];
    snprintf(key, sizeof key, "deformers[%zu]%s%s", index, *complaint->key ? "." : "", complaint->key);
    return report_add(report, json_follow(scene->nodes.items[node].entity->source, key), "%s",
                      complaint->error.message);
}

static void sign_places(const Shapes *shapes, int first, int count, Text *signature) {
    text_append(signature, &shapes->world_from_node[first], (size_t)count * sizeof(Affine));
}

static bool sign_targets(Shapes *shapes, int holder, const Morph *morph, double time, Text *signature,
                         Report *report) {
    const MorphKey *keys = morph->targets.items;
    bool sound = true;
    for (size_t i = 0; i < morph->targets.count; i++) {
        if (!keys[i].shape.name)
            continue;
        const Node *node = &shapes->scene->nodes.items[scene_linked(shapes->scene, holder, keys[i].shape)];
        Shape *target = shapes_of_node(shapes, node);
        sound &= shapes_refresh(shapes, target, time, report);
        shape_sign(target, signature);
        animated_signature(&node->entity->common, time, signature);
    }
    return sound;
}

static bool sign_step(Shapes *shapes, const Step *step, int holder, double time, Text *signature,
                      Report *report) {
    const Scene *scene = shapes->scene;
    if (step->type == &DEFORMER_MORPH)
        return sign_targets(shapes, holder, step->values, time, signature, report);
    if (step->type == &DEFORMER_DISPLACE)
        displace_step_sign(shapes, step, time, signature);
    if (step->rest) {
        const int skeleton = scene_linked(scene, holder, ((const Skinning *)step->values)->skeleton);
        sign_places(shapes, skeleton + 1, rig_joint_count(scene, skeleton), signature);
    }
    if (step->type == &DEFORMER_BULGE) {
        const int node = scene_linked(scene, holder, ((const Bulge *)step->values)->muscle);
        const Muscle *muscle = scene->nodes.items[node].entity->own.values;
        animated_signature(&scene->nodes.items[node].entity->own, time, signature);
        sign_places(shapes, node, 1, signature);
        sign_places(shapes, scene_linked(scene, node, muscle->from), 1, signature);
        sign_places(shapes, scene_linked(scene, node, muscle->to), 1, signature);
    }
    if (step->rest || step->in_world || step->type == &DEFORMER_BULGE)
        sign_places(shapes, holder, 1, signature);
    return true;
}

// Brings the shapes that it morphs into up to date on the way.
bool deformation_sign(Shapes *shapes, Shape *shape, double time, Text *signature, Report *report) {
    const Deformation *deformation = shape->deformation;
    const Node *nodes = shapes->scene->nodes.items;
    bool sound = deformation_measure(shapes, shape, report);
    if (deformation->binding) {
        const Entity *rig = nodes[deformation->rig_node].entity;
        if (deformation->binding->skin.bone_count)
            sign_places(shapes, deformation->rig_node + 1,
                        rig_joint_count(shapes->scene, deformation->rig_node), signature);
        if (deformation->binding->target_count && format_rigging(rig->type)->timed(rig->own.values))
            text_append(signature, &time, sizeof time);
        animated_signature(&rig->own, time, signature);
    }
    for (size_t i = 0; i < deformation->layers.count; i++) {
        const Layer *layer = &deformation->layers.items[i];
        Affine transform;
        if (animated_deformers(nodes[layer->node].entity))
            animated_signature(animated_deformers(nodes[layer->node].entity), time, signature);
        if (layer->node != shape->node && layer_from_shape(shapes, layer, shape->node, time, &transform))
            text_append(signature, &transform, sizeof transform);
    }
    for (size_t i = 0; i < deformation->steps.count; i++) {
        const Step *step = &deformation->steps.items[i];
        sound &=
            sign_step(shapes, step, deformation->layers.items[step->layer].node, time, signature, report);
    }
    return sound;
}
