#include "shade/light_tree.h"

#include "base/hash.h"

enum { SPATIAL_DEPTH = 40 }; // below it, lists are halved

static Bounds bounds_of(const LightCluster *cluster) {
    return bounds_around(vec3_from_float(cluster->center), vec3_from_float(cluster->half_size));
}

// Across the middle of the longest side of the centres' box. Returns the size of the first part.
static size_t split(LightCluster *leaves, size_t count) {
    Bounds centers = bounds_empty();
    for (size_t i = 0; i < count; i++)
        centers = bounds_include(centers, vec3_from_float(leaves[i].center));
    const Vec3 size = bounds_size(centers);
    const int axis = size.x == vec3_largest(size) ? 0 : size.y > size.z ? 1 : 2;
    const double middle = vec3_axis(bounds_center(centers), axis);
    size_t lower = 0;
    for (size_t i = 0; i < count; i++) {
        if (vec3_axis(vec3_from_float(leaves[i].center), axis) < middle) {
            const LightCluster leaf = leaves[i];
            leaves[i] = leaves[lower];
            leaves[lower++] = leaf;
        }
    }
    return lower ? lower : count / 2;
}

static LightCluster build(LightTree *tree, size_t first, size_t count, int depth) {
    LightCluster *leaves = tree->leaves.items + first;
    if (count == 1) {
        leaves->first = tree->ranks.items[~leaves->link] = (int32_t)first;
        return *leaves;
    }
    const size_t lower = depth < SPATIAL_DEPTH ? split(leaves, count) : count / 2,
                 children = tree->nodes.count;
    tree->nodes.count += 2;
    const LightCluster a = build(tree, first, lower, depth + 1),
                       b = build(tree, first + lower, count - lower, depth + 1);
    tree->nodes.items[children] = a;
    tree->nodes.items[children + 1] = b;
    const Bounds bounds = bounds_union(bounds_of(&a), bounds_of(&b));
    return (LightCluster){vec3_to_float(bounds_center(bounds)),
                          a.intensity + b.intensity,
                          vec3_to_float(vec3_scale(bounds_size(bounds), 0.5)),
                          (int32_t)children,
                          vec3_to_float(vec3_max(vec3_from_float(a.facing), vec3_from_float(b.facing))),
                          (int32_t)first};
}

void light_tree_build(LightTree *tree, size_t light_count) {
    const uint64_t contents =
        hash_combine(hash_bytes(tree->leaves.items, tree->leaves.count * sizeof(LightCluster)), light_count);
    if (contents == tree->built_from)
        return;
    tree->built_from = contents;
    ARRAY_RESERVE(tree->ranks, light_count);
    ARRAY_RESERVE(tree->nodes, 2 * tree->leaves.count);
    tree->ranks.count = light_count;
    memset(tree->ranks.items, 0xff, light_count * sizeof *tree->ranks.items);
    tree->nodes.count = tree->leaves.count > 0;
    if (tree->leaves.count)
        tree->nodes.items[0] = build(tree, 0, tree->leaves.count, 0);
}

void light_tree_free(LightTree *tree) {
    free(tree->leaves.items);
    free(tree->nodes.items);
    free(tree->ranks.items);
    *tree = (LightTree){0};
}
