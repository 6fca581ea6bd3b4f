// The state of a stage as data.
#pragma once

#include "shot/stage.h"

// Appends one line of JSON. With `points`, meshes list their vertices.
void inspect_frame(const Stage *stage, int frame, bool points, Text *text);
