// Finds the limbs and the trunk of a two-legged skeleton, however its joints are named and however many it
// has.
#pragma once

#include "import/model.h"

typedef enum { LEFT_ARM, RIGHT_ARM, LEFT_LEG, RIGHT_LEG } LimbKind;
enum { LIMB_COUNT = RIGHT_LEG + 1 };

// Nodes. `end` is the wrist or the ankle.
typedef struct Limb {
    int upper, lower, end;
    int collar, toes; // may be MODEL_NONE
} Limb;

typedef struct Figure {
    Limb limbs[LIMB_COUNT];
    int pelvis, chest; // where the legs meet, and the arms
    int root;          // where those two meet
    int head;          // may be MODEL_NONE
} Figure;

// Fails unless it finds all four limbs.
bool figure_find(const Model *model, Figure *figure);

// Appends what is left of a name without its namespace, letter case and way of writing the side, so that
// "mixamorig:LeftHandIndex1" and "hand_index_1.L" are alike.
void figure_add_plain_name(Text *text, const char *name);

static inline bool node_is_below(const Model *model, int node, int ancestor) {
    return node > ancestor && node < model->nodes.items[ancestor].end;
}
