// Flattens a stage into the snapshot that the renderer sees, keeping what has not changed since the last.
#pragma once

#include "shot/shading.h"

// Zero holds no snapshot yet.
typedef struct Capture {
    Snapshot snapshot; // refers to the stage's shapes, so it is valid until the stage's time changes
    Shape panel, ball; // the geometry of area lights and of the fog
    FogMaterial fog;
    size_t shape_builds;
    size_t world_builds;
} Capture;

bool capture_update(Capture *capture, Stage *stage, Pool *pool, Report *report);
void capture_free(Capture *capture);
