// Skeletons on a stage. Joint k of the skeleton at node n is node n + 1 + k.
#pragma once

#include "shot/stage.h"

// Places all the joints of a node that has a rigging. It and the targets that it names must be placed
// already.
bool rig_pose(Stage *stage, int node, Report *report);
// Appends `, "joints": {...}` for a node that has a rigging.
void rig_describe(const Stage *stage, int node, Text *text);
