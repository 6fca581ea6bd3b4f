#include "scene/material_graph.h"

#include "shade/material.h"

// Counting each as often as it is named. A loop has no end of them.
enum { MOST_INGREDIENTS = 256 };

// Returns false once the budget is spent, and then notes whether the walk came back to where it began.
static bool walk(const Entity *materials, int index, int start, int *budget, bool *looped) {
    if (!materials[index].sound)
        return true;
    const List *parts = &((const MaterialParams *)materials[index].own.values)->materials;
    for (size_t i = 0; i < parts->count; i++) {
        const int part = ((const int *)parts->items)[i];
        *looped |= part == start;
        if (--*budget < 0 || !walk(materials, part, start, budget, looped))
            return false;
    }
    return true;
}

void material_graph_check(const Scene *scene, Report *report) {
    const Entity *materials = scene->entities[FAMILY_MATERIAL].items;
    for (int i = 0; i < (int)scene->entities[FAMILY_MATERIAL].count; i++) {
        int budget = MOST_INGREDIENTS;
        bool looped = false;
        if (walk(materials, i, i, &budget, &looped))
            continue;
        if (looped)
            report_format(report, materials[i].source,
                          "this mixture is one of its own materials; break the loop");
        else
            report_format(report, materials[i].source,
                          "with those of its parts, it mixes more than the limit of %d materials; use fewer",
                          MOST_INGREDIENTS);
    }
}
