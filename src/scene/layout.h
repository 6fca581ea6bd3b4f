// What the two halves of laying out a hierarchy share. Private to scene/.
#pragma once

#include "scene/names.h"
#include "scene/scene.h"

// A node that names its parent or has references, or else the top level.
typedef struct Holder {
    int node;
    const char *scope;
} Holder;

typedef struct Layout {
    Scene *scene;
    Report *report;
    struct Extent *extents; // for each object entity
    Names names;
    Table labels; // how many unnamed things have stood under each
    Table sowings;
    ARRAY(Holder) holders;
    Arena scratch;
} Layout;

static inline List holder_references(const Scene *scene, int holder) {
    return holder == NO_NODE ? scene->references : scene->nodes.items[holder].entity->references;
}

// Resolves the names that the holders use, chooses the camera, and orders the nodes.
void layout_link(Layout *layout);
