#include "shot/rig.h"

#include "anim/ik/ik.h"
#include "shot/inspect_text.h"

static Vec3 locate(const Stage *stage, int node, const Spot *spot, const Affine *skeleton_from_world) {
    const int named = scene_linked(stage->scene, node, spot->node);
    return affine_point(skeleton_from_world,
                        named == NO_NODE ? spot->point : stage->world_from_node[named].origin);
}

static void reach(const Stage *stage, int node, const Controls *controls, Posture *posture, Arena *arena) {
    Affine skeleton_from_world;
    if (!controls->ik.count || !affine_invert(&stage->world_from_node[node], &skeleton_from_world))
        return;
    const IkGoal *goals = controls->ik.items;
    IkPoints *points = arena_alloc(arena, controls->ik.count, sizeof *points);
    for (size_t i = 0; i < controls->ik.count; i++)
        points[i] = (IkPoints){locate(stage, node, &goals[i].target, &skeleton_from_world),
                               locate(stage, node, &goals[i].pole, &skeleton_from_world)};
    ik_solve(posture, controls, points, arena);
}

bool rig_pose(Stage *stage, int node, Report *report) {
    const Entity *entity = stage->scene->nodes.items[node].entity;
    Arena arena = {0};
    const void *values = animated_at(&entity->own, stage->time, &arena);
    Posture posture = posture_forward(format_rigging(entity->type), values, stage->time, &arena);
    reach(stage, node, values, &posture, &arena);
    bool sound = true;
    for (size_t i = 0; i < posture.skeleton.count; i++) {
        Affine *place = &stage->world_from_node[scene_joint_node(node, (int)i)];
        *place = affine_multiply(&stage->world_from_node[node], &posture.links[i].place);
        sound &= vec3_length(place->x) + vec3_length(place->y) + vec3_length(place->z) +
                     vec3_length(place->origin) <=
                 8 * PARAM_LARGEST;
    }
    arena_free(&arena);
    return sound ||
           report_add(
               report, entity->source,
               "at %g s the position or scale of one of its joints is past the limit of %g; reduce them",
               stage->time, PARAM_LARGEST);
}

void rig_describe(const Stage *stage, int node, Text *text) {
    const Node *holder = &stage->scene->nodes.items[node];
    const Rigging *rigging = holder->family == FAMILY_OBJECT ? format_rigging(holder->entity->type) : NULL;
    if (!rigging)
        return;
    Arena arena = {0};
    const Skeleton skeleton = rigging_skeleton(rigging, holder->entity->own.values, &arena);
    Table names = joint_names_index(&skeleton);
    const char *separator = "";
    text_add(text, ", \"joints\": {");
    for (int i = 0; i < (int)skeleton.count; i++) {
        if (joint_names_find(&names, skeleton.joints[i].name) != i)
            continue;
        text_add(text, separator);
        text_add_quoted(text, skeleton.joints[i].name);
        inspect_add_vector(text, ": ", stage->world_from_node[scene_joint_node(node, i)].origin);
        separator = ", ";
    }
    text_add(text, "}");
    table_free(&names);
    arena_free(&arena);
}
