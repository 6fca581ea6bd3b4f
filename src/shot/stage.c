#include "shot/stage.h"

#include "physics/simulator.h"
#include "shot/grounds.h"
#include "shot/placing.h"
#include "shot/rig.h"
#include "shot/simulation.h"
#include "shot/survey.h"

const void *stage_values(Stage *stage, const Animated *animated) {
    return animated_at(animated, stage->time, &stage->scratch);
}

double stage_aspect(const Stage *stage) {
    return (double)stage->root->image.width / stage->root->image.height;
}

static bool is_within_limits(const Affine *a) {
    Vec3 sum =
        vec3_add(vec3_add(vec3_abs(a->x), vec3_abs(a->y)), vec3_add(vec3_abs(a->z), vec3_abs(a->origin)));
    return vec3_is_finite(sum) && vec3_largest(sum) <= 4 * PARAM_LARGEST;
}

static bool pose_node(Stage *stage, int index, Report *report) {
    const Node *node = &stage->scene->nodes.items[index];
    if (node->family == FAMILY_JOINT ? node->group == index - 1 && !rig_pose(stage, node->group, report)
                                     : !placing_node(stage, index, report))
        return false;
    const bool simulated =
        stage->scene->nodes.items[node->family == FAMILY_JOINT ? node->group : index].simulated;
    if (simulated && stage->live)
        simulation_pose(stage->simulation, index, &stage->world_from_node[index]);
    if (simulated && stage->place_body)
        stage->place_body(stage->body_context, index, stage->time, &stage->world_from_node[index]);
    return is_within_limits(&stage->world_from_node[index]) ||
           report_add(report, node->entity->source,
                      "at %g s its position or scale, with those of its parents, is past the limit of %g; "
                      "reduce them",
                      stage->time, PARAM_LARGEST);
}

// A node comes after the group that it is in.
static void update_visibility(Stage *stage, double time) {
    const Scene *scene = stage->scene;
    for (size_t i = 0; i < scene->nodes.count; i++) {
        const Node *node = &scene->nodes.items[i];
        Visibility own = node->visible;
        if (node->family == FAMILY_OBJECT)
            own = ((const ObjectCommon *)animated_at(&node->entity->common, time, &stage->scratch))->visible;
        if (node->family == FAMILY_SIMULATOR)
            own.camera = own.shadow =
                ((const SimulatorCommon *)animated_at(&node->entity->common, time, &stage->scratch))->visible;
        const Visibility group = node->group == NO_NODE ? own : stage->visible[node->group];
        stage->visible[i] = (Visibility){own.camera && group.camera, own.shadow && group.shadow};
    }
}

bool stage_pose_at(Stage *stage, double time, double cut_time, Report *report) {
    const Scene *scene = stage->scene;
    arena_free(&stage->scratch);
    stage->time = time;
    stage->pose_count++;
    stage->root = stage_values(stage, &scene->root);
    stage->camera_node = scene_camera_at(scene, cut_time);
    if (stage->live && !simulation_seek(stage->simulation, time, report))
        return false;
    for (size_t i = 0; i < stage->movers.count; i++)
        if (!pose_node(stage, stage->movers.items[i], report))
            return false;
    if (!stage->posed) {
        // The camera in use is posed each time, since that also fills in the stage's own.
        size_t kept = 0;
        for (size_t i = 0; i < stage->movers.count; i++) {
            const Node *node = &scene->nodes.items[stage->movers.items[i]];
            if (node->moves || node->family == FAMILY_CAMERA)
                stage->movers.items[kept++] = stage->movers.items[i];
        }
        stage->movers.count = kept;
        stage->posed = true;
    }
    if (stage->restricted)
        return true;
    if (scene->visibility_changes)
        update_visibility(stage, cut_time);
    placing_focus(stage);
    return true;
}

bool stage_pose(Stage *stage, double time, Report *report) {
    return stage_pose_at(stage, time, time, report);
}

bool stage_update_shapes(Stage *stage, Report *report) {
    if (stage->live)
        simulation_draw(stage->simulation, &stage->shapes, &stage->world_from_node[stage->camera_node]);
    return shapes_update(&stage->shapes, stage->time, report);
}

Shape *stage_shape(const Stage *stage, int node) {
    if (stage->scene->nodes.items[node].family == FAMILY_SIMULATOR)
        return stage->live ? simulation_shape(stage->simulation, node) : NULL;
    return shapes_of_node(&stage->shapes, &stage->scene->nodes.items[node]);
}

bool stage_set_time(Stage *stage, double time, Report *report) {
    const Scene *scene = stage->scene;
    const double frame = round(time * scene->fps);
    if (!scene->watched_throughout && frame >= 0 && frame < scene->frame_count &&
        scene_time(scene, (int)frame) == time && !scene_check_frame(scene, (int)frame, report))
        return false;
    return stage_pose(stage, time, report) && stage_update_shapes(stage, report);
}

void stage_restrict(Stage *stage, const int *nodes, size_t count) {
    const Scene *scene = stage->scene;
    bool *needed = memory_zeroed(scene->nodes.count, sizeof *needed);
    for (size_t i = 0; i < count; i++)
        needed[nodes[i]] = true;
    for (size_t i = scene->nodes.count; i-- > 0;) {
        const int node = scene->order[i];
        for (size_t k = needed[node] ? scene_dependency_count(scene, node) : 0; k-- > 0;)
            if (scene_dependency(scene, node, k) != NO_NODE)
                needed[scene_dependency(scene, node, k)] = true;
    }
    stage->movers.count = 0;
    for (size_t i = 0; i < scene->nodes.count; i++)
        if (needed[scene->order[i]])
            ARRAY_PUSH(stage->movers, scene->order[i]);
    free(needed);
    stage->restricted = true;
    stage->posed = false;
}

void stage_forget_poses(Stage *stage) {
    stage->movers.count = 0;
    for (size_t i = 0; i < stage->scene->nodes.count; i++)
        ARRAY_PUSH(stage->movers, stage->scene->order[i]);
    stage->restricted = stage->posed = false;
}

void stage_open_poses(Stage *stage, const Scene *scene) {
    *stage = (Stage){.scene = scene,
                     .world_from_node = memory_zeroed(scene->nodes.count, sizeof(Affine)),
                     .visible = memory_zeroed(scene->nodes.count, sizeof(Visibility)),
                     .subject = bounds_empty()};
    for (size_t i = 0; i < scene->nodes.count; i++)
        stage->visible[i] = scene->nodes.items[i].visible;
    stage_forget_poses(stage);
}

bool stage_open(Stage *stage, const Scene *scene, Report *report) {
    stage_open_poses(stage, scene);
    shapes_open(&stage->shapes, scene);
    if (!stage_pose(stage, 0, report) || !shapes_bind(&stage->shapes, stage->world_from_node, report) ||
        !simulation_open(&stage->simulation, scene, report) || !survey_timeline(stage, report))
        return false;
    stage->live = stage->simulation != NULL;
    return true;
}

void stage_close(Stage *stage) {
    if (stage->simulation)
        simulation_close(stage->simulation);
    shapes_close(&stage->shapes);
    free(stage->world_from_node);
    grounds_free(stage->grounds);
    free(stage->visible);
    free(stage->movers.items);
    arena_free(&stage->scratch);
    *stage = (Stage){0};
}
