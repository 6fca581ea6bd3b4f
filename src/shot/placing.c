#include "shot/placing.h"

#include "physics/simulator.h"
#include "shot/grounds.h"
#include "value/journey.h"

static const Vec3 UP = {0, 1, 0};

static Affine parent_transform(const Stage *stage, const Node *node) {
    return node->parent == NO_NODE ? affine_identity() : stage->world_from_node[node->parent];
}

// A key that only some types of light have.
static Vec3 light_vector(const Node *node, const void *values, const char *key, Vec3 otherwise) {
    const Param *param = param_find(node->entity->type, key);
    const Vec3 vector = param ? *(const Vec3 *)((const char *)values + param->offset) : otherwise;
    return isnan(vector.x) ? otherwise : vector;
}

static const Journey *light_journey(const Node *node) {
    const Param *position = param_find(node->entity->type, "position");
    return position ? journey_orienting(&node->entity->own, position->offset) : NULL;
}

// A light has its position among its own values, so what steers it moves the space that they are given in.
Affine stage_parent_transform(const Stage *stage, const Node *node) {
    if (node->family != FAMILY_LIGHT ||
        !(steering_is_used(node->entity->steering.values) || light_journey(node)))
        return parent_transform(stage, node);
    Arena scratch = {0};
    const void *values = animated_at(&node->entity->own, stage->time, &scratch);
    const Affine back =
        affine_translation(vec3_scale(light_vector(node, values, "position", vec3_all(0)), -1));
    arena_free(&scratch);
    return affine_multiply(&stage->world_from_node[node - stage->scene->nodes.items], &back);
}

// Turns what has been placed at `position` about that point.
static Affine along_path(const Stage *stage, const Journey *journey, Vec3 position, Affine placed) {
    if (!journey)
        return placed;
    Affine frame = journey_frame(journey, stage->time);
    frame.origin = position;
    placed.origin = vec3_sub(placed.origin, position);
    return affine_multiply(&frame, &placed);
}

static Affine place_light(Stage *stage, const Node *node, Steered *steered) {
    const void *values = stage_values(stage, &node->entity->own);
    const Vec3 position = light_vector(node, values, "position", vec3_all(0));
    const Journey *journey = light_journey(node);
    steered->forward = light_vector(node, values, "direction", (Vec3){0, -1, 0});
    const Vec3 aim = light_vector(node, values, "look_at", vec3_all(NAN));
    steered->forward = isnan(aim.x) ? steered->forward : vec3_sub(aim, position);
    steered->up = vec3_length(vec3_cross(steered->forward, UP)) > 0
                      ? UP
                      : (Vec3){0, 0, steered->forward.y < 0 ? 1 : -1};
    return along_path(stage, journey, position, affine_translation(position));
}

// A camera that is aimed by other means starts out looking along +Z, as objects do.
static bool place_camera(Stage *stage, const Node *node, Steered *steered, Camera *camera, Affine *placed) {
    const Entity *entity = node->entity;
    CameraCommon common = *(const CameraCommon *)stage_values(stage, &entity->common);
    const Journey *journey = journey_orienting(&entity->common, offsetof(CameraCommon, position));
    if (!isnan(common.up.x))
        steered->world_up = affine_vector(&steered->world_from_parent, common.up);
    if (isnan(common.position.x) && steering_moves(entity->steering.values))
        common.position = vec3_length(common.look_at) == 0 ? (Vec3){0, 0, -1} : vec3_all(0);
    if (isnan(common.look_at.x) && scene_aims_camera(entity))
        common.look_at = vec3_add(common.position, (Vec3){0, 0, 1});
    *camera = camera_complete(entity->type, &common, stage_values(stage, &entity->own), stage->subject,
                              stage_aspect(stage));
    if (!camera_frame(camera, placed))
        return false;
    steered->forward = (Vec3){0, 0, -1};
    steered->sight =
        vec3_length(affine_vector(&steered->world_from_parent, vec3_sub(camera->look_at, camera->position)));
    *placed = along_path(stage, journey, camera->position, *placed);
    return true;
}

// Says in the camera's own terms where its path and constraints have put it.
static void describe_camera(const Steered *steered, Camera *camera) {
    Affine parent_from_world;
    if (!affine_invert(&steered->world_from_parent, &parent_from_world))
        return;
    const Affine *place = &steered->world_from_node;
    camera->position = affine_point(&parent_from_world, place->origin);
    camera->look_at = affine_point(&parent_from_world,
                                   vec3_add_scaled(place->origin, vec3_normalize(place->z), -steered->sight));
    camera->up = affine_vector(&parent_from_world, place->y);
}

static Affine place_solid(Stage *stage, const Node *node) {
    const Animated *common = &node->entity->common;
    if (node->family == FAMILY_SIMULATOR) {
        const SimulatorCommon *values = stage_values(stage, common);
        return along_path(stage, journey_orienting(common, offsetof(SimulatorCommon, position)),
                          values->position,
                          affine_place(values->position, values->rotation, vec3_all(1), vec3_all(0)));
    }
    const ObjectCommon *values = stage_values(stage, common);
    return along_path(stage, journey_orienting(common, offsetof(ObjectCommon, position)), values->position,
                      affine_place(values->position, values->rotation, values->scale, values->pivot));
}

// A camera or light that has a point of its own to look at turns back to it after being moved.
static Steering steering_now(Stage *stage, const Node *node) {
    const Entity *entity = node->entity;
    Steering steering = *(const Steering *)stage_values(stage, &entity->steering);
    if (node->family == FAMILY_CAMERA && !steering_turns(&steering))
        steering.look_at.point = ((const CameraCommon *)stage_values(stage, &entity->common))->look_at;
    if (node->family == FAMILY_LIGHT && !steering_turns(&steering))
        steering.look_at.point =
            light_vector(node, stage_values(stage, &entity->own), "look_at", vec3_all(NAN));
    return steering;
}

bool placing_node(Stage *stage, int index, Report *report) {
    const Node *node = &stage->scene->nodes.items[index];
    Steered steered = {.world_from_parent = parent_transform(stage, node),
                       .forward = {0, 0, 1},
                       .up = UP,
                       .world_up = UP,
                       .copy = node->copy,
                       .links = scene_links(stage->scene, index),
                       .transforms = stage->world_from_node,
                       .identity = (uint64_t)node->sowing,
                       .grounds = stage->groundless ? NULL : &GROUND_CALLS,
                       .context = &(GroundContext){stage, report}};
    Camera camera;
    Affine parent_from_node;
    if (node->family != FAMILY_CAMERA)
        parent_from_node =
            node->family == FAMILY_LIGHT ? place_light(stage, node, &steered) : place_solid(stage, node);
    else if (!place_camera(stage, node, &steered, &camera, &parent_from_node))
        return report_add(report, node->entity->source,
                          "at %g s the camera looks at its own position; move \"position\" or \"look_at\"",
                          stage->time);
    steered.world_from_node = affine_multiply(&steered.world_from_parent, &parent_from_node);

    const bool constrained = steering_is_used(node->entity->steering.values);
    Complaint complaint;
    const Steering steering = constrained ? steering_now(stage, node) : (Steering){0};
    if (constrained && !steering_apply(&steering, &steered, &complaint)) {
        if (*complaint.error.message) {
            error_prefix(&complaint.error, "at %g s: ", stage->time);
            report_complaint(report, node->entity->source, &complaint);
        }
        return false;
    }
    stage->world_from_node[index] = steered.world_from_node;
    if (node->family == FAMILY_CAMERA && index == stage->camera_node) {
        if (constrained || scene_aims_camera(node->entity))
            describe_camera(&steered, &camera);
        stage->camera = camera;
    }
    return true;
}

// What has passed behind the camera counts as just as far in front, so that the focus never jumps.
void placing_focus(Stage *stage) {
    const Scene *scene = stage->scene;
    const int subject =
        scene_linked(scene, stage->camera_node, scene->nodes.items[stage->camera_node].entity->focus);
    if (subject == NO_NODE)
        return;
    const Affine *camera = &stage->world_from_node[stage->camera_node];
    const Vec3 offset = vec3_sub(stage->world_from_node[subject].origin, camera->origin);
    stage->camera.focus_distance = fabs(vec3_dot(offset, vec3_normalize(camera->z)));
}
