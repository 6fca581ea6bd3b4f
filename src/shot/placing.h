// Places one node at the stage's time: by its own keys, then along its path, then by its constraints.
// Private to the stage.
#pragma once

#include "shot/stage.h"

// What it depends on must be in place. For the camera in use, this also fills in the stage's camera.
bool placing_node(Stage *stage, int node, Report *report);
// Once all nodes are in place.
void placing_focus(Stage *stage);
