// What each node needs posed before it, and an order of all nodes that meets those needs.
#include "anim/skeleton.h"
#include "scene/layout.h"

#include <assert.h>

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
void layout_order(Layout *layout) {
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
            } else if (needed != NO_NODE && state[needed] != PLACED &&
                       layout->report->count < LAYOUT_MOST_EXPLAINED) {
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
