#include "scene/hierarchy.h"

#include "render/camera.h"
#include "scene/names.h"
#include "shade/light.h"

#include <string.h>

enum { MOST_DEPTH = 200, LONGEST_NAME = 200 };

// What an object expands to. Knowing it first, we can refuse a huge scene before allocating for it.
typedef struct Extent {
    enum { UNSEEN, OPEN, MEASURED } state;
    int depth;
    size_t nodes; // saturates above the limit
    bool has_names;
    int instances; // placed so far, of a prototype
} Extent;

// A node that names its parent.
typedef struct Follower {
    int node;
    const char *scope, *parent;
} Follower;

typedef struct Layout {
    Scene *scene;
    Report *report;
    Extent *extents; // for each object entity
    Names names;
    ARRAY(Follower) followers;
} Layout;

static const Entity *object_entity(const Layout *layout, int index) {
    return &layout->scene->entities[FAMILY_OBJECT].items[index];
}

// The entities below an object, some of which may be NO_ENTITY.
static List children_of(const Entity *entity) {
    for (size_t i = 0; entity->type && i < entity->type->count; i++) {
        const Param *param = &entity->type->params[i];
        const void *field = (const char *)entity->own.values + param->offset;
        if (param->family == &OBJECT_FAMILY)
            return (List){field, 1};
        if (param->item && param->item->family == &OBJECT_FAMILY)
            return *(const List *)field;
    }
    return (List){0};
}

static bool measure(Layout *layout, int index, int depth) {
    const Entity *entity = object_entity(layout, index);
    Extent *extent = &layout->extents[index];
    if (depth + extent->depth > MOST_DEPTH)
        return report_add(layout->report, entity->source,
                          "groups and instances nest more than %d deep here; flatten them", MOST_DEPTH);
    if (extent->state == MEASURED)
        return true;
    const ObjectCommon *common = entity->common.values;
    *extent = (Extent){.state = OPEN, .nodes = 1, .has_names = common && common->name};
    const List children = children_of(entity);
    for (size_t i = 0; i < children.count; i++) {
        const int child = ((const int *)children.items)[i];
        if (child == NO_ENTITY)
            continue;
        const Extent *below = &layout->extents[child];
        if (below->state == OPEN)
            return report_add(layout->report, json_follow(entity->source, "of"),
                              "the prototype \"%.100s\" contains itself; break the loop",
                              object_entity(layout, child)->source->string);
        if (!measure(layout, child, depth + 1))
            return false;
        extent->nodes += extent->nodes > SCENE_MAX_NODES ? 0 : below->nodes;
        extent->depth = below->depth + 1 > extent->depth ? below->depth + 1 : extent->depth;
        extent->has_names |= below->has_names;
    }
    extent->state = MEASURED;
    return true;
}

static bool measure_all(Layout *layout, List top) {
    // Prototypes come first in the list, so a loop always closes on one of them.
    for (size_t i = 0; i < layout->scene->entities[FAMILY_OBJECT].count; i++)
        if (!measure(layout, (int)i, 0))
            return false;
    size_t total = 0;
    for (size_t i = 0; i < top.count; i++) {
        const int index = ((const int *)top.items)[i];
        total += index == NO_ENTITY ? 0 : layout->extents[index].nodes;
        if (total > SCENE_MAX_NODES)
            return report_add(
                layout->report, object_entity(layout, index)->source,
                "brings the scene past the limit of %d objects, counting those in instances; use fewer",
                SCENE_MAX_NODES);
    }
    ARRAY_RESERVE(layout->scene->nodes, total);
    return true;
}

static const char *join(Layout *layout, const char *a, const char *b) {
    size_t a_length = strlen(a), b_length = strlen(b);
    char *joined = arena_alloc(&layout->scene->arena, a_length + b_length + 1, 1);
    memcpy(mempcpy(joined, a, a_length), b, b_length + 1);
    return joined;
}

static int add_node(Layout *layout, Node node, const char *scope, const char *name, const char *parent) {
    const int index = (int)layout->scene->nodes.count;
    const Json *source = json_member(node.entity->source, "name");
    Error error;
    if (name && (!*name || strchr(name, '/') || strlen(name) > LONGEST_NAME)) {
        report_format(layout->report, source, "a name takes 1 to %d characters, and no slash", LONGEST_NAME);
    } else if (name) {
        Text path = {0};
        text_printf(&path, "%s%s", scope, name);
        if (names_add(&layout->names, path.bytes, index, &error))
            node.name = arena_string(&layout->scene->arena, path.bytes);
        else
            report_format(layout->report, source, "%s", error.message);
        text_free(&path);
    }
    if (parent)
        ARRAY_PUSH(layout->followers, (Follower){index, scope, parent});
    node.end = index + 1;
    ARRAY_PUSH(layout->scene->nodes, node);
    return index;
}

// An instance without a name gives its parts one like "tree[3]" to stand under.
static const char *inner_scope(Layout *layout, const Node *node, const char *scope) {
    if (node->name)
        return join(layout, node->name, "/");
    const int prototype =
        node->entity->type == &INSTANCE_TYPE ? ((const Reuse *)node->entity->own.values)->of : NO_ENTITY;
    if (prototype == NO_ENTITY || !layout->extents[prototype].has_names || names_are_full(&layout->names))
        return scope;
    Text label = {0};
    text_printf(&label, "%.100s[%d]/", object_entity(layout, prototype)->source->string,
                layout->extents[prototype].instances++);
    const char *inner = join(layout, scope, label.bytes);
    text_free(&label);
    return inner;
}

// A shape that is built from its children, or copies them, takes them as they stand in its own space.
static void check_part_of(Layout *layout, const Entity *entity, const ParamType *owner) {
    const ObjectCommon *common = entity->common.values;
    const ShapeType *shape = entity->type ? format_shape(entity->type) : NULL;
    if (common->parent)
        report_format(layout->report, json_member(entity->source, "parent"),
                      "a part of this \"%s\" cannot have a parent; animate it directly, or move it out",
                      owner->name);
    if (format_shape(owner)->children != CHILDREN_OPERANDS)
        return;
    if (common->visible.camera != common->visible.shadow)
        report_format(layout->report, json_member(entity->source, "visible"),
                      "a part of this \"%s\" is there or not as a whole; write true or false", owner->name);
    if (entity->type == &LOD_TYPE || (shape && shape->children == CHILDREN_COPIED))
        report_format(layout->report, entity->source,
                      "\"%s\" is not one solid, so it cannot be a part of this \"%s\"; move it out",
                      entity->type->name, owner->name);
}

// `owner` is the nearest shape around the objects, or NULL.
static void add_objects(Layout *layout, List entities, Node inherited, const char *scope,
                        const ParamType *owner) {
    Scene *scene = layout->scene;
    for (size_t i = 0; i < entities.count; i++) {
        const int entity = ((const int *)entities.items)[i];
        const ObjectCommon *common =
            entity == NO_ENTITY ? NULL : object_entity(layout, entity)->common.values;
        if (!common)
            continue;
        Node node = inherited;
        node.entity = object_entity(layout, entity);
        node.material = common->material == NO_ENTITY ? inherited.material : common->material;
        node.visible.camera &= common->visible.camera;
        node.visible.shadow &= common->visible.shadow;
        if (owner)
            check_part_of(layout, node.entity, owner);
        const int index = add_node(layout, node, scope, common->name, common->parent);
        const List children = children_of(node.entity);
        if (!children.count)
            continue;
        node.parent = index;
        add_objects(layout, children, node, inner_scope(layout, &scene->nodes.items[index], scope),
                    format_shape(node.entity->type) ? node.entity->type : owner);
        scene->nodes.items[index].end = (int)scene->nodes.count;
    }
}

static void add_lights_and_camera(Layout *layout, const SceneRoot *root) {
    Scene *scene = layout->scene;
    for (size_t i = 0; i < root->lights.count; i++) {
        const int index = ((const int *)root->lights.items)[i];
        if (index == NO_ENTITY)
            continue;
        const Entity *entity = &scene->entities[FAMILY_LIGHT].items[index];
        const LightCommon *light = entity->common.values;
        add_node(layout, (Node){entity, FAMILY_LIGHT, NO_NODE}, "", light->name, light->parent);
    }
    if (root->camera != NO_ENTITY) {
        const Entity *entity = &scene->entities[FAMILY_CAMERA].items[root->camera];
        const CameraCommon *camera = entity->common.values;
        scene->camera_node =
            add_node(layout, (Node){entity, FAMILY_CAMERA, NO_NODE}, "", camera->name, camera->parent);
    }
}

static void report_bad_name(Layout *layout, const Follower *follower, const char *key, bool ambiguous) {
    const Scene *scene = layout->scene;
    const Json *source = json_member(scene->nodes.items[follower->node].entity->source, key);
    const size_t length = strlen(follower->parent);
    Guess guess = {.typed = follower->parent};
    const char *example = NULL;
    // Each search goes through all nodes, so only the first few mistakes get one.
    for (size_t i = 0; layout->report->count < 100 && i < scene->nodes.count; i++) {
        const char *name = scene->nodes.items[i].name;
        const char *ending = name && strlen(name) > length ? name + strlen(name) - length : NULL;
        if (name && !ambiguous)
            guess_offer(&guess, name);
        if (!example && ending && ending[-1] == '/' && strcmp(ending, follower->parent) == 0)
            example = name;
    }
    if (ambiguous)
        report_format(layout->report, source,
                      "several things are named \"%.200s\"; give more of the path, as in \"%s\"",
                      follower->parent, example ? example : "group/name");
    else if (guess.best)
        report_format(layout->report, source, "nothing is named \"%.200s\"; did you mean \"%s\"?",
                      follower->parent, guess.best);
    else
        report_format(layout->report, source,
                      "nothing is named \"%.200s\"; give that \"name\" to an object, a light or the camera",
                      follower->parent);
}

static bool frames_the_scene(const Node *node) {
    const Entity *entity = node->entity;
    return node->family == FAMILY_CAMERA && entity->sound &&
           camera_needs_subject(entity->type, entity->common.values, entity->own.values);
}

static void resolve_parents(Layout *layout) {
    Node *nodes = layout->scene->nodes.items;
    for (size_t i = 0; i < layout->followers.count; i++) {
        const Follower *follower = &layout->followers.items[i];
        Node *node = &nodes[follower->node];
        const int parent = names_find(&layout->names, follower->scope, follower->parent);
        if (parent < 0)
            report_bad_name(layout, follower, "parent", parent == NAME_AMBIGUOUS);
        else if (node->family == FAMILY_OBJECT && frames_the_scene(&nodes[parent]))
            report_format(layout->report, json_member(node->entity->source, "parent"),
                          "the camera places itself by the objects, so none can follow it; give it "
                          "\"position\" and \"look_at\"");
        else
            node->parent = parent;
    }
}

static void resolve_focus(Layout *layout, const SceneRoot *root) {
    Scene *scene = layout->scene;
    const Entity *camera = root->camera == NO_ENTITY ? NULL : scene->nodes.items[scene->camera_node].entity;
    const char *name =
        camera && camera->own.values ? ((const CameraParams *)camera->own.values)->focus : NULL;
    scene->focus_node = name ? names_find(&layout->names, "", name) : NO_NODE;
    if (name && scene->focus_node < 0)
        report_bad_name(layout, &(Follower){scene->camera_node, "", name}, "focus",
                        scene->focus_node == NAME_AMBIGUOUS);
    else if (name && scene->focus_node == scene->camera_node)
        report_format(layout->report, json_member(camera->source, "focus"),
                      "the camera cannot focus on itself; name an object");
}

static void report_loop(Layout *layout, int first) {
    const Node *nodes = layout->scene->nodes.items;
    while (!json_member(nodes[first].entity->source, "parent"))
        first = nodes[first].parent;
    Text loop = {0};
    int node = first;
    do {
        text_printf(&loop, "%s -> ", nodes[node].name ? nodes[node].name : "(unnamed)");
        node = nodes[node].parent;
    } while (node != first && loop.length < 500);
    report_format(layout->report, json_member(nodes[first].entity->source, "parent"),
                  "parents form a loop, %s%s; remove one \"parent\"", loop.bytes,
                  node == first && nodes[first].name ? nodes[first].name : "...");
    text_free(&loop);
}

// Climbs from each node to one that has its place, and then places those on the way, top first.
static void order_nodes(Layout *layout) {
    Scene *scene = layout->scene;
    Node *nodes = scene->nodes.items;
    int *climber =
        memory_zeroed(scene->nodes.count, sizeof *climber); // one more than the node whose climb got here
    scene->order = memory_zeroed(scene->nodes.count, sizeof *scene->order);
    for (int start = 0, placed = 0; start < (int)scene->nodes.count; start++) {
        int length = 0, top = start;
        for (; top != NO_NODE && !climber[top]; top = nodes[top].parent, length++)
            climber[top] = start + 1;
        if (top != NO_NODE && climber[top] == start + 1)
            report_loop(layout, top);
        for (int node = start, step = length; step-- > 0; node = nodes[node].parent)
            scene->order[placed + step] = node;
        placed += length;
    }
    free(climber);
    for (size_t i = 0; i < scene->nodes.count; i++) {
        Node *node = &nodes[scene->order[i]];
        node->moves = entity_changes(node->entity) || (node->parent != NO_NODE && nodes[node->parent].moves);
    }
}

void hierarchy_build(Scene *scene, Report *report) {
    const SceneRoot *root = scene->root.values;
    Layout layout = {scene, report, memory_zeroed(scene->entities[FAMILY_OBJECT].count, sizeof(Extent))};
    if (measure_all(&layout, root->objects)) {
        add_objects(&layout, root->objects,
                    (Node){.family = FAMILY_OBJECT,
                           .parent = NO_NODE,
                           .material = scene->default_material,
                           .visible = {true, true}},
                    "", NULL);
        add_lights_and_camera(&layout, root);
        for (Node *node = scene->nodes.items; node < scene->nodes.items + scene->nodes.count; node++)
            node->name = node->name ? names_shortest(&layout.names, node->name) : NULL;
        resolve_parents(&layout);
        resolve_focus(&layout, root);
        order_nodes(&layout);
    }
    free(layout.extents);
    free(layout.followers.items);
    names_free(&layout.names);
}
