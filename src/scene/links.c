// Resolves the names that nodes refer to each other by, and orders them so that each follows what it needs.
#include "anim/skeleton.h"
#include "render/camera.h"
#include "scene/layout.h"
#include "value/journey.h"

#include <assert.h>
#include <string.h>

enum { MOST_GROUND_NODES = 2000 };

static void report_bad_name(Layout *layout, const Json *source, const char *typed, bool ambiguous) {
    const Scene *scene = layout->scene;
    const size_t length = strlen(typed);
    Guess guess = {.typed = typed};
    const char *example = NULL, *copy = NULL;
    // Each search goes through all nodes, so only the first few mistakes get one.
    for (size_t i = 0; layout->report->count < 100 && i < scene->nodes.count; i++) {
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

bool scene_aims_camera(const Entity *camera) {
    return steering_turns(camera->steering.values) ||
           journey_orienting(&camera->common, offsetof(CameraCommon, position));
}

bool scene_frames_subject(const Node *node) {
    const Entity *entity = node->entity;
    if (node->family != FAMILY_CAMERA || !entity->sound)
        return false;
    CameraCommon common = *(const CameraCommon *)entity->common.values;
    if (scene_aims_camera(entity))
        common.look_at = vec3_all(0);
    if (steering_moves(entity->steering.values))
        common.position = vec3_all(0);
    return camera_needs_subject(entity->type, &common, entity->own.values);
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

static bool has_joints(const Scene *scene, int node) {
    return node + 1 < scene->nodes.items[node].end && scene->nodes.items[node + 1].family == FAMILY_JOINT;
}

size_t scene_dependency_count(const Scene *scene, int node) {
    const Node *own = &scene->nodes.items[node];
    return own->family == FAMILY_JOINT && own->group != node - 1
               ? 1
               : 1 + own->entity->references.count + (size_t)own->ground_nodes;
}

static int ground_node(const Scene *scene, int node, int which) {
    const List references = scene->nodes.items[node].entity->references;
    for (size_t i = 0; i < references.count; i++) {
        const int ground = scene_links(scene, node)[i];
        if (!((const Reference *)references.items)[i].with_parts || ground == NO_NODE)
            continue;
        if (ground + which < scene->nodes.items[ground].end)
            return ground + which;
        which -= scene->nodes.items[ground].end - ground;
    }
    return NO_NODE;
}

// A skeleton's joints are posed all at once, in the turn of the first.
int scene_dependency(const Scene *scene, int node, size_t which) {
    const Node *own = &scene->nodes.items[node];
    const bool joint = own->family == FAMILY_JOINT;
    if (!which)
        return !joint ? own->parent : own->group == node - 1 ? own->group : own->group + 1;
    if (which > own->entity->references.count)
        return ground_node(scene, node, (int)(which - own->entity->references.count - 1));
    const int holder = joint ? own->group : node;
    const Reference *reference = (const Reference *)own->entity->references.items + which - 1;
    return reference->posed_first && joint == (!reference->steers && has_joints(scene, holder))
               ? scene_links(scene, holder)[which - 1]
               : NO_NODE;
}

typedef struct Visit {
    int node;
    size_t next; // dependency
} Visit;

// The visits run from a node round to one that depends on it.
static void report_loop(Layout *layout, const Visit *visits, size_t count) {
    const Node *nodes = layout->scene->nodes.items;
    assert(visits && count);
    size_t first = 0;
    bool parents = true;
    for (size_t i = count; i-- > 0;) {
        const Node *node = &nodes[visits[i].node];
        parents &= visits[i].next == 1;
        if (visits[i].next > 1 || (parents && node->family != FAMILY_JOINT && node->entity->parent))
            first = i;
    }
    const Node *start = &nodes[visits[first].node];
    const List references = start->entity->references;
    const size_t slot = visits[first].next - 2;
    Text loop = {0};
    for (size_t i = 0; i <= count; i++) {
        const char *name = nodes[visits[(first + i) % count].node].name;
        text_printf(&loop, "%s%s", i ? " -> " : "", loop.length > 500 ? "..." : name ? name : "(unnamed)");
        i = loop.length > 510 ? count : i;
    }
    if (parents)
        report_format(layout->report, json_member(start->entity->source, "parent"),
                      "parents form a loop, %s; remove one \"parent\"", loop.bytes);
    else
        report_format(
            layout->report,
            slot < references.count ? ((const Reference *)references.items)[slot].source
                                    : json_follow(start->entity->source, "constraints"),
            "these are each placed by the next, in a loop: %s; remove one constraint, target or parent",
            loop.bytes);
    text_free(&loop);
}

static bool may_deform(const Scene *scene, int index) {
    const Node *node = &scene->nodes.items[index];
    const ShapeType *shape =
        node->family == FAMILY_OBJECT && node->entity->sound ? format_shape(node->entity->type) : NULL;
    bool deforms = shape && shape->timed && shape->timed(node->entity->own.values);
    for (; shape && index != NO_NODE; index = scene->nodes.items[index].group)
        deforms |=
            ((const ObjectCommon *)scene->nodes.items[index].entity->common.values)->deformers.count > 0;
    return deforms;
}

static void note_motion(Scene *scene, int index) {
    Node *node = &scene->nodes.items[index];
    const Entity *entity = node->entity;
    const ObjectCommon *object = node->family == FAMILY_OBJECT ? entity->common.values : NULL;
    node->driven = node->simulated = object && object->body;
    node->moves = node->simulated || entity_changes(entity) || animated_changes(&entity->steering);
    if (node->family == FAMILY_JOINT)
        node->moves |= format_rigging(entity->type)->timed(entity->own.values);
    for (size_t i = scene_dependency_count(scene, index); i-- > 0;) {
        const int needed = scene_dependency(scene, index, i);
        node->moves |= needed != NO_NODE && scene->nodes.items[needed].moves;
        node->moves |= needed != NO_NODE && i > entity->references.count && may_deform(scene, needed);
        node->driven |= needed != NO_NODE && scene->nodes.items[needed].driven;
    }
}

// Depth first, with a stack of its own, since a chain may be as long as the scene.
static void order_nodes(Layout *layout) {
    enum { UNSEEN = 0, PLACED = -1 };
    Scene *scene = layout->scene;
    int *state = memory_zeroed(scene->nodes.count, sizeof *state); // while open, its height on the stack
    scene->order = memory_zeroed(scene->nodes.count, sizeof *scene->order);
    ARRAY(Visit) stack = {0};
    for (int start = 0, placed = 0; start < (int)scene->nodes.count; start++) {
        for (int needed = start; needed != NO_NODE || stack.count;) {
            if (needed != NO_NODE && state[needed] == UNSEEN) {
                ARRAY_PUSH(stack, (Visit){needed});
                state[needed] = (int)stack.count;
            } else if (needed != NO_NODE && state[needed] != PLACED && layout->report->count < 100) {
                report_loop(layout, stack.items + state[needed] - 1, stack.count + 1 - (size_t)state[needed]);
            }
            Visit *top = stack.count ? &stack.items[stack.count - 1] : NULL;
            needed = NO_NODE;
            if (top && top->next < scene_dependency_count(scene, top->node)) {
                needed = scene_dependency(scene, top->node, top->next++);
            } else if (top) {
                note_motion(scene, top->node);
                state[scene->order[placed++] = top->node] = PLACED;
                stack.count--;
            }
        }
    }
    free(stack.items);
    free(state);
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
    order_nodes(layout);
}
