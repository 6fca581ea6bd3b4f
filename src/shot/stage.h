// A scene at one moment: where everything is, and what shape it has.
// What it holds depends on the time alone, never on the times that it was set to before.
#pragma once

#include "render/camera.h"
#include "shot/shapes.h"

// Gets the transform that a body's own animation gives it, and may write over it.
typedef void BodyPlacer(void *context, int node, double time, Affine *world_from_node);

typedef struct Stage {
    const Scene *scene;
    double time;
    const SceneRoot *root;
    Affine *world_from_node;
    Visibility *visible; // of each node
    int camera_node;
    Camera camera; // in its parent's space
    Shapes shapes;
    struct Simulation *simulation; // NULL if nothing is simulated

    bool live; // posing runs the simulation; otherwise bodies keep to their own animation

    BodyPlacer *place_body; // may be NULL
    void *body_context;

    Bounds subject;    // what a camera that places itself must show
    bool posed;        // what never moves is in its place
    bool restricted;   // to some nodes, and so without a camera
    ARRAY(int) movers; // those to pose at each time, in order; all to pose at all, until it is posed
    size_t pose_count;
    struct Grounds *grounds; // made when they are first needed
    bool groundless;         // nothing rides or is scattered
    Arena scratch;           // holds animated values until the time changes
} Stage;

// The stage must be closed even if this fails.
bool stage_open(Stage *stage, const Scene *scene, Report *report);
// One for stage_pose alone, with no shapes and no simulation.
void stage_open_poses(Stage *stage, const Scene *scene);
// From now on it poses only these nodes, and what they depend on.
void stage_restrict(Stage *stage, const int *nodes, size_t count);
// The next pose places every node afresh.
void stage_forget_poses(Stage *stage);
void stage_close(Stage *stage);
bool stage_set_time(Stage *stage, double time, Report *report);
// Moves everything, but leaves the shapes as they are. The time may be negative.
bool stage_pose(Stage *stage, double time, Report *report);
// The same, with the choice of camera and the visibility of another time, so that a shutter never spans a
// cut.
bool stage_pose_at(Stage *stage, double time, double cut_time, Report *report);

// Brings the shapes to the time of the last pose.
bool stage_update_shapes(Stage *stage, Report *report);
// What an object or a simulator draws, or NULL.
Shape *stage_shape(const Stage *stage, int node);

// Valid until the time changes.
const void *stage_values(Stage *stage, const Animated *animated);
// The transform of the space that the node is placed in.
Affine stage_parent_transform(const Stage *stage, const Node *node);
// The picture's width over its height.
double stage_aspect(const Stage *stage);
