#include "geom/swept/edge_tree.h"

typedef struct EdgeBox {
    double left, bottom, right, top;
} EdgeBox;

static EdgeBox box_union(EdgeBox a, EdgeBox b) {
    return (EdgeBox){scalar_min(a.left, b.left), scalar_min(a.bottom, b.bottom), scalar_max(a.right, b.right),
                     scalar_max(a.top, b.top)};
}

static EdgeBox box_at(Vec3 point) {
    return (EdgeBox){point.x, point.y, point.x, point.y};
}

EdgeTree edge_tree_create(const void *edges, size_t stride, size_t count, int64_t *budget) {
    EdgeTree tree = {.first_leaf = 1};
    tree.budget = budget;
    while (tree.first_leaf < count)
        tree.first_leaf *= 2;
    tree.boxes = memory_zeroed(2 * tree.first_leaf, sizeof(EdgeBox));
    for (size_t i = 0; i < count; i++) {
        const Edge *edge = (const Edge *)((const char *)edges + i * stride);
        tree.boxes[tree.first_leaf + i] = box_union(box_at(edge->from), box_at(edge->to));
    }
    for (size_t i = count; i < tree.first_leaf; i++)
        tree.boxes[tree.first_leaf + i] = (EdgeBox){INFINITY, INFINITY, -INFINITY, -INFINITY};
    for (size_t node = tree.first_leaf - 1; node; node--)
        tree.boxes[node] = box_union(tree.boxes[2 * node], tree.boxes[2 * node + 1]);
    return tree;
}

void edge_tree_free(EdgeTree *tree) {
    free(tree->boxes);
    *tree = (EdgeTree){0};
}

EdgeSearch edge_search(const EdgeTree *tree, Vec3 a, Vec3 b) {
    return (EdgeSearch){tree, vec3_min(a, b), vec3_max(a, b), 1};
}

bool edge_search_next(EdgeSearch *search) {
    const EdgeTree *tree = search->tree;
    while (search->node && --*tree->budget >= 0) {
        const size_t node = search->node;
        const EdgeBox *box = &tree->boxes[node];
        const bool meets = box->left <= search->max.x && box->right >= search->min.x &&
                           box->bottom <= search->max.y && box->top >= search->min.y;
        if (meets && node < tree->first_leaf) {
            search->node *= 2;
            continue;
        }
        // Up past the second children and over to the next sibling, or to 0 after the last.
        const size_t onward = (node + 1) >> __builtin_ctzll(node + 1);
        search->node = onward == 1 ? 0 : onward;
        if (meets) {
            search->found = node - tree->first_leaf;
            return true;
        }
    }
    return false;
}
