// Flattens a stage into the snapshot that the renderer sees, keeping what has not changed since the last.
#pragma once

#include "shot/figures.h"
#include "shot/shading.h"

// Zero holds no snapshot yet.
typedef struct Capture {
    Snapshot snapshot; // refers to the stage's shapes, so it is valid until the stage's time changes
    Figures figures;
    Tracks tracks;
    Slice panel, ball; // the geometry of area lights and of the fog
    FogMaterial fog;
    size_t figure_builds; // when the world was last built
    size_t world_builds;
} Capture;

// Captures the time from that at which the stage is posed until the camera's shutter closes. The stage is
// left as it was, with its shapes up to date. One capture serves one stage.
bool capture_update(Capture *capture, Stage *stage, Pool *pool, Report *report);
// The same for an exposure of any length, in seconds.
bool capture_expose(Capture *capture, Stage *stage, double exposure, Pool *pool, Report *report);
void capture_free(Capture *capture);
