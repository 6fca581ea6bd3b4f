// Resolves the names that nodes refer to each other by.
#include "render/camera.h"
#include "scene/layout.h"
#include "value/journey.h"

#include <string.h>

enum { MOST_GROUND_NODES = 2000 };

static void report_bad_name(Layout *layout, const Json *source, const char *typed, bool ambiguous) {
    const Scene *scene = layout->scene;
    const size_t length = strlen(typed);
    Guess guess = {.typed = typed};
    const char *example = NULL, *copy = NULL;
    for (size_t i = 0; layout->report->count < LAYOUT_MOST_EXPLAINED && i < scene->nodes.count; i++) {
        const char *name = scene->nodes.items[i].name;
        const char *ending = name && strlen(name) > length ? name + strlen(name) - length : NULL;
        if (name && !ambiguous)
            guess_offer(&guess, name);
        if (!example && ending && ending[-1] == '/' && strcmp(ending, typed) == 0)
            example = name;
        if (!copy && ending && strncmp(name, typed, length) == 0 && name[length] == '[')
            copy = name;
    }
    if (ambiguous)
        report_format(layout->report, source,
                      "several things are named \"%.200s\"; give more of the path, as in \"%s\"", typed,
                      example ? example : "group/name");
    else if (copy)
        report_format(layout->report, source, "\"%.200s\" is repeated; name one copy, as in \"%s\"", typed,
                      copy);
    else if (guess.best)
        report_format(layout->report, source, "nothing is named \"%.200s\"; did you mean \"%s\"?", typed,
                      guess.best);
    else
        report_format(layout->report, source,
                      "nothing is named \"%.200s\"; give that \"name\" to an object, a light or the camera",
                      typed);
}

static int resolve(Layout *layout, const Holder *holder, const char *name, const Json *source, bool follows) {
    const Node *nodes = layout->scene->nodes.items;
    const int node = names_find(&layout->names, holder->scope, name);
    if (node < 0)
        report_bad_name(layout, source, name, node == NAME_AMBIGUOUS);
    else if (follows && nodes[holder->node].family == FAMILY_OBJECT && scene_frames_subject(&nodes[node]))
        report_format(layout->report, source,
                      "the camera places itself by the objects, so none can follow it; give it "
                      "\"position\" and \"look_at\"");
    else
        return node;
    return NO_NODE;
}

// A skin or a muscle takes its shape only once all nodes are posed, which is too late to stand on.
static void add_ground(Layout *layout, Node *rider, int ground, const Json *source) {
    const Node *nodes = layout->scene->nodes.items;
    if (nodes[ground].end - ground > MOST_GROUND_NODES) {
        report_format(layout->report, source, "has more than %d parts; name a simpler surface",
                      MOST_GROUND_NODES);
        return;
    }
    rider->ground_nodes += nodes[ground].end - ground;
    for (int i = ground; i < nodes[ground].end; i++)
        for (size_t k = 0; k < nodes[i].entity->references.count; k++)
            if (!((const Reference *)nodes[i].entity->references.items)[k].posed_first)
                report_format(layout->report, source,
                              "takes its shape from other objects, so nothing can be set on it; give the "
                              "rider a joint as its \"parent\"");
}

static void resolve_holder(Layout *layout, const Holder *holder) {
    Scene *scene = layout->scene;
    Node *node = holder->node == NO_NODE ? NULL : &scene->nodes.items[holder->node];
    const List references = holder_references(scene, holder->node);
    int *links = (int *)scene_links(scene, holder->node);
    for (size_t i = 0; i < references.count; i++) {
        const Reference *reference = (const Reference *)references.items + i;
        if (reference->object == NO_ENTITY)
            links[i] =
                resolve(layout, holder, reference->name, reference->source, node && reference->posed_first);
        if (node && reference->with_parts && links[i] != NO_NODE)
            add_ground(layout, node, links[i], reference->source);
    }
    if (!node)
        return;
    if (node->ground_nodes) {
        // Those of a group's other copies, or of other instances, are counted apart.
        const uintptr_t key[] = {(uintptr_t)node->entity->source, (uintptr_t)node->group};
        int *sowing = table_slot(&layout->sowings, key, sizeof key);
        node->sowing = *sowing = *sowing == TABLE_ABSENT ? (int)layout->sowings.count : *sowing;
    }
    const Entity *entity = node->entity;
    if (entity->parent)
        node->parent = resolve(layout, holder, entity->parent, json_member(entity->source, "parent"), true);
    if (scene_linked(scene, holder->node, entity->focus) == holder->node)
        report_format(layout->report, json_member(entity->source, "focus"),
                      "the camera cannot focus on itself; name an object");
}

// A simulator that has no material of its own takes the first that its "shape" has.
static void borrow_material(Scene *scene, int simulator) {
    Node *nodes = scene->nodes.items;
    const Entity *entity = nodes[simulator].entity;
    const Param *param = entity->sound ? param_find(entity->type, "shape") : NULL;
    if (!param || param->kind != PARAM_NODE)
        return;
    const int shape =
        scene_linked(scene, simulator, *(const NodeRef *)((const char *)entity->own.values + param->offset));
    const int usual = entity->material == NO_ENTITY ? scene->default_material : entity->material;
    for (int i = shape; shape != NO_NODE && i < nodes[shape].end; i++)
        if (nodes[simulator].material == usual && nodes[i].family == FAMILY_OBJECT &&
            nodes[i].material != scene->default_material)
            nodes[simulator].material = nodes[i].material;
}

static void check_camera(Layout *layout, const Entity *camera) {
    if (camera->sound && journey_orienting(&camera->common, offsetof(CameraCommon, position)) &&
        json_member(camera->source, "look_at"))
        report_format(layout->report, json_member(camera->source, "look_at"),
                      "aims the camera, and so does \"orient\" in its path; remove one");
}

static void check_cuts(Layout *layout) {
    Scene *scene = layout->scene;
    const List cuts = ((const SceneRoot *)scene->root.values)->cuts;
    for (size_t i = 0; i < cuts.count; i++) {
        const NodeRef camera = ((const Cut *)cuts.items)[i].camera;
        const int node = scene_linked(scene, NO_NODE, camera);
        if (node != NO_NODE && scene->nodes.items[node].family != FAMILY_CAMERA)
            report_format(layout->report, ((const Reference *)scene->references.items)[camera.slot].source,
                          "\"%.200s\" is not a camera; name one of \"cameras\"", camera.name);
        if (scene->camera_node == NO_NODE)
            scene->camera_node = node;
    }
}

void layout_link(Layout *layout) {
    for (size_t i = 0; i < layout->holders.count; i++)
        resolve_holder(layout, &layout->holders.items[i]);
    for (size_t i = 0; i < layout->scene->entities[FAMILY_CAMERA].count; i++)
        check_camera(layout, &layout->scene->entities[FAMILY_CAMERA].items[i]);
    for (int i = 0; i < layout->scene->drawn_count; i++)
        if (layout->scene->nodes.items[i].family == FAMILY_SIMULATOR)
            borrow_material(layout->scene, i);
    check_cuts(layout);
}
