// A scene at one moment: where everything is, and what shape it has.
// What it holds depends on the time alone, never on the times that it was set to before.
#pragma once

#include "render/camera.h"
#include "shot/shapes.h"

typedef struct Stage {
    const Scene *scene;
    double time;
    const SceneRoot *root;
    Affine *world_from_node;
    Camera camera; // in its parent's space
    Shapes shapes;

    Bounds subject; // what a camera that places itself must show
    bool posed;
    Arena scratch; // holds animated values until the time changes
} Stage;

// The stage must be closed even if this fails.
bool stage_open(Stage *stage, const Scene *scene, Report *report);
void stage_close(Stage *stage);
bool stage_set_time(Stage *stage, double time, Report *report);
// Moves everything, but leaves the shapes as they are.
bool stage_pose(Stage *stage, double time, Report *report);

// Valid until the time changes.
const void *stage_values(Stage *stage, const Animated *animated);
// The transform of the space that the node is placed in.
Affine stage_parent_transform(const Stage *stage, const Node *node);
// The picture's width over its height.
double stage_aspect(const Stage *stage);
