#include "scene/hierarchy.h"

#include "anim/skeleton.h"
#include "scene/layout.h"
#include "value/journey.h"

#include <string.h>

enum { MOST_DEPTH = 400, LONGEST_NAME = 200 };

// What an object expands to. Knowing it first, we can refuse a huge scene before allocating for it.
typedef struct Extent {
    enum { UNSEEN, OPEN, MEASURED } state;
    int depth;
    size_t nodes; // saturates above the limit
    bool has_names;
    Skeleton skeleton;
} Extent;

static const Entity *object_entity(const Layout *layout, int index) {
    return &layout->scene->entities[FAMILY_OBJECT].items[index];
}

// The entities below an object, some of which may be NO_ENTITY.
static List children_of(const Entity *entity) {
    for (size_t i = 0; entity->type && i < entity->type->count; i++) {
        const Param *param = &entity->type->params[i];
        const void *field = (const char *)entity->own.values + param->offset;
        if (param->kind == PARAM_ENTITY && param->family == &OBJECT_FAMILY)
            return (List){field, 1};
        if (param->item && param->item->kind == PARAM_ENTITY && param->item->family == &OBJECT_FAMILY)
            return *(const List *)field;
    }
    return (List){0};
}

// The field of a key that the families of nodes have in common by name alone, or NULL.
static const void *common_field(const Entity *entity, Family family, const char *key) {
    const Param *param = param_find(SCENE_FAMILIES[family]->common, key);
    return param ? (const char *)entity->common.values + param->offset : NULL;
}

static bool measure(Layout *layout, int index, int depth);

static bool measure_below(Layout *layout, const Entity *entity, int child, int depth, Extent *extent) {
    if (child == NO_ENTITY)
        return true;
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
    return true;
}

static bool measure_references(Layout *layout, const Entity *entity, List references, int depth,
                               Extent *extent) {
    for (size_t i = 0; i < references.count; i++)
        if (!measure_below(layout, entity, ((const Reference *)references.items)[i].object, depth, extent))
            return false;
    return true;
}

static bool measure(Layout *layout, int index, int depth) {
    const Entity *entity = object_entity(layout, index);
    Extent *extent = &layout->extents[index];
    if (depth + extent->depth > MOST_DEPTH)
        return report_add(layout->report, entity->source,
                          "groups and instances nest more than %d deep here; flatten them", MOST_DEPTH);
    if (extent->state == MEASURED)
        return true;
    const Rigging *rigging = entity->sound ? format_rigging(entity->type) : NULL;
    if (rigging)
        extent->skeleton = rigging_skeleton(rigging, entity->own.values, &layout->scratch);
    extent->state = OPEN;
    extent->nodes = 1 + extent->skeleton.count + entity->lights.count + entity->cameras.count;
    extent->has_names = entity->name || extent->nodes > 1;
    const List lists[] = {entity->parts, children_of(entity)};
    for (const List *list = lists; list < lists + COUNT_OF(lists); list++)
        for (size_t i = 0; i < list->count; i++)
            if (!measure_below(layout, entity, ((const int *)list->items)[i], depth, extent))
                return false;
    if (!measure_references(layout, entity, entity->references, depth, extent))
        return false;
    extent->state = MEASURED;
    return true;
}

static bool measure_all(Layout *layout, const SceneRoot *root) {
    Scene *scene = layout->scene;
    // Prototypes come first in the list, so a loop always closes on one of them.
    for (size_t i = 0; i < scene->entities[FAMILY_OBJECT].count; i++)
        if (!measure(layout, (int)i, 0))
            return false;
    const List lists[] = {root->objects, root->lights, root->cameras, root->simulators};
    const Family families[] = {FAMILY_OBJECT, FAMILY_LIGHT, FAMILY_CAMERA, FAMILY_SIMULATOR};
    Extent total = {0};
    for (size_t k = 0; k < COUNT_OF(lists); k++) {
        for (size_t i = 0; i < lists[k].count; i++) {
            const int index = ((const int *)lists[k].items)[i];
            if (index == NO_ENTITY)
                continue;
            const Entity *entity = &scene->entities[families[k]].items[index];
            total.nodes += k ? 1 : layout->extents[index].nodes;
            if (k && !measure_references(layout, entity, entity->references, 0, &total))
                return false;
            if (total.nodes > SCENE_MAX_NODES)
                return report_add(
                    layout->report, entity->source,
                    "brings the scene past the limit of %d objects, counting those in instances; use fewer",
                    SCENE_MAX_NODES);
        }
    }
    if (!measure_references(layout, NULL, scene->references, 0, &total) ||
        (total.nodes > SCENE_MAX_NODES &&
         !report_add(layout->report, scene->document.root, "has more than %d objects; use fewer",
                     SCENE_MAX_NODES)))
        return false;
    ARRAY_RESERVE(scene->nodes, total.nodes + 1);
    return true;
}

static void add_holder(Layout *layout, int node, const char *scope) {
    ARRAY_PUSH(layout->holders, (Holder){node, scope});
    for (size_t i = holder_references(layout->scene, node).count; i > 0; i--)
        ARRAY_PUSH(layout->scene->links, NO_NODE);
}

static int add_node(Layout *layout, Node node, const char *scope, const char *name) {
    Scene *scene = layout->scene;
    const int index = (int)scene->nodes.count;
    const Json *source = name ? json_follow(node.entity->source, "name") : NULL;
    const bool joint = node.family == FAMILY_JOINT;
    Error error;
    node.name = NULL;
    if (name && (!*name || strchr(name, '/') || strlen(name) > LONGEST_NAME)) {
        if (!joint)
            report_format(layout->report, source, "a name takes 1 to %d characters, and no slash",
                          LONGEST_NAME);
    } else if (name) {
        Text path = {0};
        text_printf(&path, "%s%s", scope, name);
        if (node.entity->repeated && !joint && name[strlen(name) - 1] != ']')
            text_printf(&path, "[%d]", node.copy);
        if (names_add(&layout->names, path.bytes, index, &error))
            node.name = arena_string(&scene->arena, path.bytes);
        else if (!joint) // a file's joints may share a name, which then goes to the first
            report_format(layout->report, source, "%s", error.message);
        text_free(&path);
    }
    node.end = index + 1;
    node.first_link = joint ? scene->nodes.items[node.group].first_link : (int)scene->links.count;
    ARRAY_PUSH(scene->nodes, node);
    if (!joint && (node.entity->parent || node.entity->references.count))
        add_holder(layout, index, scope);
    return index;
}

// What has no name but may occur many times gives its parts one like "tree[3]" to stand under.
static const char *inner_scope(Layout *layout, const Node *node, const Extent *extent, const char *scope) {
    const Entity *entity = node->entity;
    const int prototype =
        entity->type == &INSTANCE_TYPE ? ((const Reuse *)entity->own.values)->of : NO_ENTITY;
    // The joints of a prototype stand directly under the name of its instance, as in "extra/Head".
    const bool instanced =
        node->group != NO_NODE && layout->scene->nodes.items[node->group].entity->type == &INSTANCE_TYPE;
    const bool labelled = prototype != NO_ENTITY || entity->repeated ||
                          (!instanced && (entity->parts.count || extent->skeleton.count));
    if (!node->name && (!labelled || !extent->has_names || names_are_full(&layout->names)))
        return scope;
    if (node->name)
        return arena_printf(&layout->scratch, "%s/", node->name);
    const char *label =
        prototype != NO_ENTITY ? object_entity(layout, prototype)->source->string : entity->type->name;
    const int occurrence = ++*table_slot(&layout->labels, label, strlen(label));
    return arena_printf(&layout->scratch, "%s%.100s[%d]/", scope, label, occurrence);
}

// A shape that is built from its children, or copies them, takes them as they stand in its own space.
static void check_part_of(Layout *layout, const Entity *entity, const ParamType *owner) {
    const ObjectCommon *common = entity->common.values;
    const ShapeType *shape = entity->type ? format_shape(entity->type) : NULL;
    if (common->parent)
        report_format(layout->report, json_member(entity->source, "parent"),
                      "a part of this \"%s\" cannot have a parent; animate it directly, or move it out",
                      owner->name);
    const char *key = common->body ? "body" : common->collider ? "collider" : NULL;
    if (key)
        report_format(layout->report, json_member(entity->source, key),
                      "a part of this \"%s\" cannot have a %s of its own; give it to the whole", owner->name,
                      key);
    if (format_shape(owner)->children != CHILDREN_OPERANDS)
        return;
    if (steering_is_used(entity->steering.values) ||
        journey_orienting(&entity->common, offsetof(ObjectCommon, position)))
        report_format(
            layout->report, entity->source,
            "a part of this \"%s\" cannot have constraints, look_at or orient; give them to the whole",
            owner->name);
    if (common->visible.camera != common->visible.shadow)
        report_format(layout->report, json_member(entity->source, "visible"),
                      "a part of this \"%s\" is there or not as a whole; write true or false", owner->name);
    if (entity->type == &LOD_TYPE || (shape && shape->children == CHILDREN_COPIED))
        report_format(layout->report, entity->source,
                      "\"%s\" is not one solid, so it cannot be a part of this \"%s\"; move it out",
                      entity->type->name, owner->name);
}

// Whether the bool at this address is ever true.
static bool ever_true(Layout *layout, const Animated *common, const bool *field) {
    for (size_t i = 0; i < common->track_count; i++)
        if ((const char *)common->values + common->tracks[i].offset == (const char *)field)
            return layout->scene->visibility_changes = true;
    return *field;
}

// The copies of a repeat stand side by side.
static int count_copy(const Entity *entities, List list, size_t position, int previous) {
    const int *items = list.items;
    return position && items[position - 1] != NO_ENTITY && entities[items[position]].repeated &&
                   entities[items[position - 1]].source == entities[items[position]].source
               ? previous + 1
               : 0;
}

// Lights, cameras or simulators.
static void add_others(Layout *layout, List list, Family family, int model, const char *scope) {
    Scene *scene = layout->scene;
    const Entity *entities = scene->entities[family].items;
    Node node = {.family = family, .group = model};
    for (size_t i = 0; i < list.count; i++) {
        if (((const int *)list.items)[i] == NO_ENTITY)
            continue;
        node.entity = &entities[((const int *)list.items)[i]];
        node.parent = model == NO_NODE ? NO_NODE : scene_joint_node(model, node.entity->joint);
        node.copy = count_copy(entities, list, i, node.copy);
        const bool simulator = family == FAMILY_SIMULATOR;
        const int *material = simulator ? common_field(node.entity, family, "material") : NULL;
        const bool *visible = simulator ? common_field(node.entity, family, "visible") : NULL;
        node.material = material && *material != NO_ENTITY ? *material : node.entity->material;
        node.material = node.material == NO_ENTITY ? scene->default_material : node.material;
        node.visible.camera = node.visible.shadow =
            !visible || ever_true(layout, &node.entity->common, visible);
        add_node(layout, node, scope, node.entity->name);
    }
}

static void add_joints(Layout *layout, int index, const Skeleton *skeleton, const char *scope) {
    Node node = layout->scene->nodes.items[index];
    node.family = FAMILY_JOINT;
    node.group = index;
    for (const Joint *joint = skeleton->joints; joint && joint < skeleton->joints + skeleton->count;
         joint++) {
        node.parent = joint->parent == NO_JOINT ? index : scene_joint_node(index, joint->parent);
        add_node(layout, node, scope, joint->name);
    }
}

// `owner` is the nearest shape around the objects, or NULL.
static void add_objects(Layout *layout, List list, Node inherited, const char *scope,
                        const ParamType *owner) {
    Scene *scene = layout->scene;
    for (size_t i = 0; i < list.count; i++) {
        const int index = ((const int *)list.items)[i];
        const Entity *entity = index == NO_ENTITY ? NULL : object_entity(layout, index);
        const ObjectCommon *common = entity ? entity->common.values : NULL;
        if (!common)
            continue;
        inherited.copy = count_copy(scene->entities[FAMILY_OBJECT].items, list, i, inherited.copy);
        Node node = inherited;
        node.entity = entity;
        node.material = common->material == NO_ENTITY ? inherited.material : common->material;
        if (node.material == scene->default_material && entity->material != NO_ENTITY)
            node.material = entity->material;
        node.visible.camera &= ever_true(layout, &entity->common, &common->visible.camera);
        node.visible.shadow &= ever_true(layout, &entity->common, &common->visible.shadow);
        if (owner)
            check_part_of(layout, entity, owner);
        const int added = add_node(layout, node, scope, entity->name);
        const Extent *extent = &layout->extents[index];
        if (extent->nodes == 1)
            continue;
        const char *inner = inner_scope(layout, &scene->nodes.items[added], extent, scope);
        const ShapeType *shape = entity->type ? format_shape(entity->type) : NULL;
        node.parent = node.group = added;
        add_joints(layout, added, &extent->skeleton, inner);
        for (const int *part = entity->parts.items, *end = part ? part + entity->parts.count : NULL;
             part != end; part++) {
            Node hung = node;
            hung.parent = scene_joint_node(added, object_entity(layout, *part)->joint);
            add_objects(layout, (List){part, 1}, hung, inner, owner);
        }
        add_objects(layout, children_of(entity), node, inner,
                    shape && shape->children != CHILDREN_NONE ? entity->type : owner);
        add_others(layout, entity->lights, FAMILY_LIGHT, added, inner);
        add_others(layout, entity->cameras, FAMILY_CAMERA, added, inner);
        scene->nodes.items[added].end = (int)scene->nodes.count;
    }
}

// Objects that are defined inside a reference come after all others, so that they are nothing's children.
static void add_referred(Layout *layout) {
    Scene *scene = layout->scene;
    scene->drawn_count = (int)scene->nodes.count;
    for (size_t h = 0; h < layout->holders.count; h++) {
        const Holder holder = layout->holders.items[h];
        const List references = holder_references(scene, holder.node);
        for (size_t i = 0; i < references.count; i++) {
            const int *object = &((const Reference *)references.items)[i].object;
            if (*object == NO_ENTITY)
                continue;
            ((int *)scene_links(scene, holder.node))[i] = (int)scene->nodes.count;
            const Node node = {.family = FAMILY_OBJECT,
                               .parent = holder.node,
                               .group = NO_NODE,
                               .material = holder.node == NO_NODE ? scene->default_material
                                                                  : scene->nodes.items[holder.node].material,
                               .visible = {true, true}};
            add_objects(layout, (List){object, 1}, node, holder.scope, NULL);
        }
    }
}

void hierarchy_build(Scene *scene, Report *report) {
    const SceneRoot *root = scene->root.values;
    Layout layout = {scene, report, memory_zeroed(scene->entities[FAMILY_OBJECT].count, sizeof(Extent))};
    ARRAY_RESERVE(scene->links, 1);
    if (measure_all(&layout, root)) {
        add_holder(&layout, NO_NODE, "");
        add_objects(&layout, root->objects,
                    (Node){.family = FAMILY_OBJECT,
                           .parent = NO_NODE,
                           .group = NO_NODE,
                           .material = scene->default_material,
                           .visible = {true, true}},
                    "", NULL);
        add_others(&layout, root->simulators, FAMILY_SIMULATOR, NO_NODE, "");
        add_others(&layout, root->lights, FAMILY_LIGHT, NO_NODE, "");
        const size_t first_camera = scene->nodes.count;
        add_others(&layout, (List){&root->camera, 1}, FAMILY_CAMERA, NO_NODE, "");
        add_others(&layout, root->cameras, FAMILY_CAMERA, NO_NODE, "");
        scene->camera_node = scene->nodes.count > first_camera ? (int)first_camera : NO_NODE;
        add_referred(&layout);
        for (Node *node = scene->nodes.items; node < scene->nodes.items + scene->nodes.count; node++)
            node->name = node->name ? names_shortest(&layout.names, node->name) : NULL;
        layout_link(&layout);
        layout_order(&layout);
    }
    free(layout.extents);
    free(layout.holders.items);
    table_free(&layout.labels);
    table_free(&layout.sowings);
    names_free(&layout.names);
    arena_free(&layout.scratch);
}
