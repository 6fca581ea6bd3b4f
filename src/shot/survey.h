// Looks over the whole timeline once, whichever frames are wanted, and settles what must not change from
// frame to frame: what an unplaced camera shows, and how finely each shape is tessellated.
#pragma once

#include "shot/stage.h"

bool survey_timeline(Stage *stage, Report *report);
