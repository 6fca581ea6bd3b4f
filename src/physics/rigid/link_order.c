// Puts joints in an order that keeps their matrix narrow, and cuts them into blocks where it cannot.
#include "physics/rigid/linkage.h"

#include <string.h>

enum { WIDEST_ROWS = 128 };

typedef struct Graph {
    const RigidWorld *world;
    size_t *starts, *joints; // the joints of each body that has mass
    int *body_marks, *joint_marks, mark;
    ARRAY(int) queue;
} Graph;

static bool has_mass(const RigidWorld *world, int body) {
    return world->bodies.items[body].mass > 0;
}

static Graph graph_of(const RigidWorld *world, Arena *arena) {
    Graph graph = {world, arena_alloc(arena, world->bodies.count + 2, sizeof(size_t)),
                   arena_alloc(arena, 2 * world->joints.count, sizeof(size_t)),
                   arena_alloc(arena, world->bodies.count, sizeof(int)),
                   arena_alloc(arena, world->joints.count, sizeof(int))};
    for (size_t end = 0; end < 2 * world->joints.count; end++) {
        const int body = world->joints.items[end / 2].bodies[end % 2];
        graph.starts[body + 2] += has_mass(world, body);
    }
    for (size_t body = 0; body < world->bodies.count; body++)
        graph.starts[body + 2] += graph.starts[body + 1];
    for (size_t end = 0; end < 2 * world->joints.count; end++) {
        const int body = world->joints.items[end / 2].bodies[end % 2];
        if (has_mass(world, body))
            graph.joints[graph.starts[body + 1]++] = end / 2;
    }
    return graph;
}

// Queues the bodies breadth first, writes the joints as it meets them, and returns how many those are.
static size_t explore(Graph *graph, int first, Link *links) {
    size_t count = 0;
    graph->queue.count = 0;
    graph->body_marks[first] = ++graph->mark;
    ARRAY_PUSH(graph->queue, first);
    for (size_t i = 0; i < graph->queue.count; i++) {
        const int body = graph->queue.items[i];
        for (size_t k = graph->starts[body]; k < graph->starts[body + 1]; k++) {
            const RigidJoint *joint = &graph->world->joints.items[graph->joints[k]];
            if (graph->joint_marks[graph->joints[k]] == graph->mark)
                continue;
            graph->joint_marks[graph->joints[k]] = graph->mark;
            links[count++].joint = joint;
            const int other = joint->bodies[joint->bodies[0] == body];
            if (has_mass(graph->world, other) && graph->body_marks[other] != graph->mark) {
                graph->body_marks[other] = graph->mark;
                ARRAY_PUSH(graph->queue, other);
            }
        }
    }
    return count;
}

static void add_block(Linkage *linkage, size_t first, size_t end, size_t rows, size_t factors) {
    Arena *arena = &linkage->arena;
    ARRAY_PUSH(linkage->blocks, (Block){first, end, .rows = arena_alloc(arena, rows, sizeof(Row *)),
                                        .starts = arena_alloc(arena, rows, sizeof(size_t)),
                                        .factors = arena_alloc(arena, factors, sizeof(double)),
                                        .values = arena_alloc(arena, rows, sizeof(double))});
}

// `earliest` holds, for each body, one more than the first link of the latest block that has it.
static void cut_blocks(Linkage *linkage, const RigidWorld *world, size_t first, size_t end,
                       size_t *earliest) {
    size_t total = 0, rows = 0, factors = 0;
    for (size_t i = first; i < end; i++)
        total += (size_t)link_count_rows(linkage->links[i].joint);
    Row *next = arena_alloc(&linkage->arena, total, sizeof *next);
    for (size_t i = first; i < end; i++) {
        Link *link = &linkage->links[i];
        const RigidJoint *joint = link->joint;
        *link = (Link){joint,
                       &linkage->states[joint - world->joints.items],
                       next,
                       link_count_rows(joint),
                       joint->controls.friction > 0,
                       i};
        next += link->row_count;
        for (int side = 0; side < 2; side++)
            if (earliest[joint->bodies[side]] > first && earliest[joint->bodies[side]] <= link->neighbour)
                link->neighbour = earliest[joint->bodies[side]] - 1;
        if (next - linkage->links[link->neighbour].rows > WIDEST_ROWS) {
            add_block(linkage, first, i, rows, factors);
            first = link->neighbour = i;
            rows = factors = 0;
        }
        for (int side = 0; side < 2; side++)
            if (has_mass(world, joint->bodies[side]) && earliest[joint->bodies[side]] <= first)
                earliest[joint->bodies[side]] = i + 1;
        rows += (size_t)link->row_count;
        factors += (size_t)(link->row_count * (next - linkage->links[link->neighbour].rows));
    }
    add_block(linkage, first, end, rows, factors);
}

void linkage_start(Linkage *linkage, const RigidWorld *world) {
    Arena scratch = {0};
    Graph graph = graph_of(world, &scratch);
    size_t *earliest = arena_alloc(&scratch, world->bodies.count, sizeof *earliest), placed = 0;
    linkage->states = arena_alloc(&linkage->arena, world->joints.count, sizeof(LinkState));
    linkage->links = arena_alloc(&linkage->arena, world->joints.count, sizeof(Link));
    linkage->assembly_of = arena_alloc(&linkage->arena, world->bodies.count, sizeof(int));
    memset(linkage->assembly_of, -1, world->bodies.count * sizeof(int));
    for (size_t i = 0; i < world->joints.count; i++)
        linkage->states[i].broke = INFINITY;
    for (size_t body = 0; body < world->bodies.count; body++) {
        if (graph.body_marks[body] || graph.starts[body] == graph.starts[body + 1])
            continue;
        // From a far end, as Cuthill and McKee do.
        explore(&graph, (int)body, linkage->links + placed);
        const size_t count =
            explore(&graph, graph.queue.items[graph.queue.count - 1], linkage->links + placed);
        for (size_t i = 0; i < graph.queue.count; i++)
            linkage->assembly_of[graph.queue.items[i]] = (int)linkage->assemblies.count;
        const size_t first = linkage->blocks.count;
        cut_blocks(linkage, world, placed, placed + count, earliest);
        ARRAY_PUSH(linkage->assemblies, (Assembly){first, linkage->blocks.count});
        placed += count;
    }
    free(graph.queue.items);
    arena_free(&scratch);
}

void linkage_free(Linkage *linkage) {
    free(linkage->blocks.items);
    free(linkage->assemblies.items);
    arena_free(&linkage->arena);
}
