// Skin weights that a scene lists.
#include "anim/controls.h"
#include "anim/deformers/skin.h"

#include <stdio.h>

static bool take_vertex(const Skeleton *skeleton, const Table *names, List weights, size_t vertex,
                        Influence *influences, Complaint *complaint) {
    const List own = ((const List *)weights.items)[vertex];
    const JointWeight *given = own.items;
    char key[sizeof complaint->key];
    snprintf(key, sizeof key, "weights[%zu]", vertex);
    double sum = 0;
    for (size_t k = 0; k < own.count; k++)
        sum += given[k].weight;
    if (!(sum > 0))
        return param_complain(complaint, key, "the vertex follows no joint; give one a weight above 0");
    for (size_t k = 0; k < own.count; k++) {
        const int joint = joint_names_find(names, given[k].joint);
        if (joint == NO_JOINT)
            return joint_names_complain(skeleton, given[k].joint, key, complaint);
        influences[k] = (Influence){(uint32_t)joint, (float)(given[k].weight / sum)};
    }
    return true;
}

// Keeps the heaviest of the joints that either end follows.
static void blend_halfway(const Influence *first, const Influence *second, Influence *result) {
    Influence all[2 * SKIN_PER_VERTEX] = {0};
    size_t count = 0;
    for (size_t i = 0; i < COUNT_OF(all); i++) {
        const Influence next = i < SKIN_PER_VERTEX ? first[i] : second[i - SKIN_PER_VERTEX];
        size_t slot = 0;
        while (slot < count && all[slot].bone != next.bone)
            slot++;
        count += slot == count;
        all[slot] = (Influence){next.bone, all[slot].weight + next.weight};
    }
    float sum = 0;
    for (size_t k = 0; k < SKIN_PER_VERTEX; k++) {
        Influence *best = all;
        for (Influence *other = all; other < all + count; other++)
            if (other->weight > best->weight || (other->weight == best->weight && other->bone < best->bone))
                best = other;
        result[k] = *best;
        sum += best->weight;
        best->weight = 0;
    }
    for (size_t k = 0; k < SKIN_PER_VERTEX; k++)
        result[k].weight /= sum;
}

static bool check_count(List weights, const Mesh *mesh, Complaint *complaint) {
    const size_t own = mesh->source_count ? mesh->source_count : mesh->vertex_count;
    for (size_t i = own; i < mesh->vertex_count; i++)
        if (mesh_original(mesh, i) >= own)
            return param_complain(
                complaint, "weights",
                "the shape adds vertices that a list cannot name, such as those of walls; leave the "
                "weights out");
    return weights.count == own ||
           param_complain(
               complaint, "weights",
               "there are %zu here, and the shape has %zu vertices; give one for each, or leave them out",
               weights.count, own);
}

Influence *skin_take_weights(const Skeleton *skeleton, List weights, const Mesh *coarse,
                             const Refinement *splitting, Complaint *complaint) {
    const size_t splits = splitting ? splitting->splits.count : 0;
    bool sound = check_count(weights, coarse, complaint);
    Table names = joint_names_index(skeleton);
    Influence(*all)[SKIN_PER_VERTEX] = memory_zeroed(coarse->vertex_count + splits, sizeof *all);
    for (size_t i = 0; sound && i < coarse->vertex_count; i++)
        sound = take_vertex(skeleton, &names, weights, mesh_original(coarse, i), all[i], complaint);
    table_free(&names);
    for (size_t i = 0; sound && i < splits; i++) {
        const uint32_t *ends = splitting->splits.items[i].ends;
        blend_halfway(all[ends[0]], all[ends[1]], all[coarse->vertex_count + i]);
    }
    if (sound)
        return *all;
    free(all);
    return NULL;
}
