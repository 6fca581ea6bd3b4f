#include "scene/texture_graph.h"

typedef enum { UNSEEN, OPEN, SOUND, FAULTY } Progress;

typedef struct Measure {
    Progress progress;
    int depth, cost;
} Measure;

typedef struct Walk {
    const Scene *scene;
    Report *report;
    Measure *measures;
    int current; // whose inputs are being visited
    int level;
} Walk;

static void blame(Walk *walk, int index, const char *problem, int limit) {
    const Json *source = walk->scene->entities[FAMILY_TEXTURE].items[index].source;
    report_format(walk->report, source, "%s %d; use fewer, or bake some into an image", problem, limit);
}

static void measure(Walk *walk, int index);

static void add_input(void *context, int input) {
    Walk *walk = context;
    Measure *own = &walk->measures[walk->current], *inner = &walk->measures[input - 1];
    if (own->progress == FAULTY)
        return;
    if (inner->progress == OPEN)
        report_format(walk->report, walk->scene->entities[FAMILY_TEXTURE].items[input - 1].source,
                      "this texture is one of its own inputs; break the loop, or if it is named after a "
                      "colour that it uses, rename it");
    else if (inner->progress == UNSEEN && walk->level < TEXTURE_MAX_DEPTH)
        measure(walk, input - 1);
    if (inner->progress == UNSEEN || (inner->progress == SOUND && inner->depth == TEXTURE_MAX_DEPTH)) {
        blame(walk, walk->current, "textures are nested here past the limit of", TEXTURE_MAX_DEPTH);
    } else if (inner->progress == SOUND && own->cost + inner->cost > TEXTURE_MAX_COST) {
        blame(walk, walk->current, "with its inputs and theirs, its lookups pass the limit of",
              TEXTURE_MAX_COST);
    } else if (inner->progress == SOUND) {
        own->cost += inner->cost;
        own->depth = own->depth > inner->depth ? own->depth : inner->depth + 1;
        return;
    }
    own->progress = FAULTY;
}

static void measure(Walk *walk, int index) {
    const Entity *entity = &walk->scene->entities[FAMILY_TEXTURE].items[index];
    Measure *own = &walk->measures[index];
    *own = (Measure){entity->sound ? OPEN : FAULTY, 1, 1};
    if (!entity->sound)
        return;
    const Texture texture = {entity->type, entity->common.values, entity->own.values};
    Complaint complaint;
    if (!texture_check(&texture, &complaint))
        report_complaint(walk->report, entity->source, &complaint);
    Walk inner = {walk->scene, walk->report, walk->measures, index, walk->level + 1};
    texture_visit_inputs(&texture, add_input, &inner);
    if (own->progress == OPEN)
        own->progress = SOUND;
}

void texture_graph_check(const Scene *scene, Report *report) {
    const size_t count = scene->entities[FAMILY_TEXTURE].count;
    Walk walk = {scene, report, memory_zeroed(count, sizeof(Measure))};
    for (size_t i = 0; i < count; i++)
        if (walk.measures[i].progress == UNSEEN)
            measure(&walk, (int)i);
    free(walk.measures);
}
