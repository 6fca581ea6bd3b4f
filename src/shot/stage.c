#include "shot/stage.h"

#include "shade/light.h"

// Spread over the timeline, to find all the places that the objects go.
enum { FRAMING_SAMPLES = 25 };

const void *stage_values(Stage *stage, const Animated *animated) {
    return animated_at(animated, stage->time, &stage->scratch);
}

Affine stage_parent_transform(const Stage *stage, const Node *node) {
    return node->parent == NO_NODE ? affine_identity() : stage->world_from_node[node->parent];
}

double stage_aspect(const Stage *stage) {
    return (double)stage->root->image.width / stage->root->image.height;
}

static bool place_node(Stage *stage, const Node *node, Affine *parent_from_node) {
    const void *common = stage_values(stage, &node->entity->common);
    switch (node->family) {
    case FAMILY_OBJECT: {
        const ObjectCommon *object = common;
        *parent_from_node = affine_place(object->position, object->rotation, object->scale, object->pivot);
        break;
    }
    case FAMILY_LIGHT:
        *parent_from_node =
            affine_translation(((const LightParams *)stage_values(stage, &node->entity->own))->position);
        break;
    case FAMILY_CAMERA:
        stage->camera = camera_complete(node->entity->type, common, stage_values(stage, &node->entity->own),
                                        stage->subject, stage_aspect(stage));
        return camera_frame(&stage->camera, parent_from_node);
    case FAMILY_MATERIAL:
        break;
    }
    return true;
}

static bool is_within_limits(const Affine *a) {
    Vec3 sum =
        vec3_add(vec3_add(vec3_abs(a->x), vec3_abs(a->y)), vec3_add(vec3_abs(a->z), vec3_abs(a->origin)));
    return vec3_is_finite(sum) && vec3_largest(sum) <= 4 * PARAM_LARGEST;
}

bool stage_set_time(Stage *stage, double time, Report *report) {
    const Scene *scene = stage->scene;
    arena_free(&stage->scratch);
    stage->time = time;
    stage->root = stage_values(stage, &scene->root);
    for (size_t i = 0; i < scene->nodes.count; i++) {
        const int index = scene->order[i];
        const Node *node = &scene->nodes.items[index];
        if (stage->posed && !node->moves)
            continue;
        Affine parent_from_node = affine_identity(), world_from_parent = stage_parent_transform(stage, node);
        if (!place_node(stage, node, &parent_from_node))
            return report_add(
                report, node->entity->source,
                "at %g s the camera looks at its own position; move \"position\" or \"look_at\"", time);
        stage->world_from_node[index] = affine_multiply(&world_from_parent, &parent_from_node);
        if (!is_within_limits(&stage->world_from_node[index]))
            return report_add(report, node->entity->source,
                              "at %g s its position or scale, with those of its parents, is past the limit "
                              "of %g; reduce them",
                              time, PARAM_LARGEST);
    }
    stage->posed = true;
    return shapes_update(&stage->shapes, time, report);
}

static Bounds own_bounds(const Stage *stage, int node) {
    const Shape *shape = shapes_of_node(&stage->shapes, &stage->scene->nodes.items[node]);
    return shape ? geometry_bounds(&shape->geometry, &stage->world_from_node[node]) : bounds_empty();
}

Bounds stage_bounds(const Stage *stage, int node) {
    Bounds bounds = bounds_empty();
    for (int i = node; i < stage->scene->nodes.items[node].end; i++)
        bounds = bounds_union(bounds, own_bounds(stage, i));
    return bounds;
}

// Boxes round boxes are near enough here, and spare going through a mesh for each of its instances.
static Bounds visible_bounds(const Stage *stage) {
    const Affine identity = affine_identity();
    const Shape *shapes = stage->shapes.list.items;
    Bounds *boxes = memory_zeroed(stage->shapes.list.count, sizeof *boxes), bounds = bounds_empty();
    for (size_t i = 0; i < stage->shapes.list.count; i++)
        boxes[i] = geometry_bounds(&shapes[i].geometry, &identity);
    for (size_t i = 0; i < stage->scene->nodes.count; i++) {
        const Node *node = &stage->scene->nodes.items[i];
        const Shape *shape = shapes_of_node(&stage->shapes, node);
        if (shape && node->visible.camera)
            bounds = bounds_union(bounds, affine_bounds(&stage->world_from_node[i], boxes[shape - shapes]));
    }
    free(boxes);
    return bounds;
}

bool stage_open(Stage *stage, const Scene *scene, Report *report) {
    *stage = (Stage){.scene = scene,
                     .world_from_node = memory_zeroed(scene->nodes.count, sizeof(Affine)),
                     .subject = bounds_empty()};
    shapes_open(&stage->shapes, scene);
    const Entity *camera = scene->nodes.items[scene->camera_node].entity;
    if (!camera_needs_subject(camera->type, camera->common.values, camera->own.values))
        return true;

    const int samples = scene->frame_count < FRAMING_SAMPLES ? scene->frame_count : FRAMING_SAMPLES;
    Bounds subject = bounds_empty();
    for (long i = 0; i < samples; i++) {
        if (!stage_set_time(stage,
                            scene_time(scene, (int)(i ? i * (scene->frame_count - 1) / (samples - 1) : 0)),
                            report))
            return false;
        subject = bounds_union(subject, visible_bounds(stage));
    }
    stage->subject = subject;
    stage->posed = false;
    return true;
}

void stage_close(Stage *stage) {
    shapes_close(&stage->shapes);
    free(stage->world_from_node);
    arena_free(&stage->scratch);
    *stage = (Stage){0};
}
