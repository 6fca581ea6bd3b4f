#include "shot/stage.h"

#include "shot/survey.h"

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
    case FAMILY_LIGHT: {
        const Param *position = param_find(node->entity->type, "position");
        if (position)
            *parent_from_node = affine_translation(
                *(const Vec3 *)((const char *)stage_values(stage, &node->entity->own) + position->offset));
        break;
    }
    case FAMILY_CAMERA:
        stage->camera = camera_complete(node->entity->type, common, stage_values(stage, &node->entity->own),
                                        stage->subject, stage_aspect(stage));
        return camera_frame(&stage->camera, parent_from_node);
    case FAMILY_MATERIAL:
    case FAMILY_TEXTURE:
        break;
    }
    return true;
}

static bool is_within_limits(const Affine *a) {
    Vec3 sum =
        vec3_add(vec3_add(vec3_abs(a->x), vec3_abs(a->y)), vec3_add(vec3_abs(a->z), vec3_abs(a->origin)));
    return vec3_is_finite(sum) && vec3_largest(sum) <= 4 * PARAM_LARGEST;
}

// What has passed behind the camera counts as just as far in front, so that the focus never jumps.
static void follow_focus(Stage *stage) {
    const Affine *camera = &stage->world_from_node[stage->scene->camera_node];
    const Vec3 offset = vec3_sub(stage->world_from_node[stage->scene->focus_node].origin, camera->origin);
    stage->camera.focus_distance = fabs(vec3_dot(offset, vec3_normalize(camera->z)));
}

bool stage_pose(Stage *stage, double time, Report *report) {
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
    if (scene->focus_node != NO_NODE)
        follow_focus(stage);
    stage->posed = true;
    return true;
}

bool stage_set_time(Stage *stage, double time, Report *report) {
    return stage_pose(stage, time, report) && shapes_update(&stage->shapes, time, report);
}

bool stage_open(Stage *stage, const Scene *scene, Report *report) {
    *stage = (Stage){.scene = scene,
                     .world_from_node = memory_zeroed(scene->nodes.count, sizeof(Affine)),
                     .subject = bounds_empty()};
    shapes_open(&stage->shapes, scene);
    return survey_timeline(stage, report);
}

void stage_close(Stage *stage) {
    shapes_close(&stage->shapes);
    free(stage->world_from_node);
    arena_free(&stage->scratch);
    *stage = (Stage){0};
}
