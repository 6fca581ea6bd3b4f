// What the stages of laying out a hierarchy share. Private to scene/.
#pragma once

#include "scene/names.h"
#include "scene/scene.h"

// Explaining a mistake can take a search through all nodes, so only the first few get one.
enum { LAYOUT_MOST_EXPLAINED = 100 };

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
    Table labels;  // how many unnamed things have stood under each
    Table sowings; // the number of each repeat that is set on a surface
    ARRAY(Holder) holders;
    Arena scratch;
} Layout;

static inline List holder_references(const Scene *scene, int holder) {
    return holder == NO_NODE ? scene->references : scene->nodes.items[holder].entity->references;
}

// Resolves the names that the holders use, and chooses the camera.
void layout_link(Layout *layout);
// Then fills in the scene's order, and what moves. Reports loops.
void layout_order(Layout *layout);
