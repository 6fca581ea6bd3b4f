// Where the nodes, the lights and the camera go while the shutter is open.
#pragma once

#include "shot/stage.h"

enum { TRACK_MOST_STEPS = 256 };

// Transforms at evenly spread times, to be blended linearly. One that keeps still has a single one.
typedef struct PoseTrack {
    const Affine *poses;
    uint32_t step_count; // 0, or a power of two
} PoseTrack;

// How closely a track must follow the true motion.
typedef struct Precision {
    double distance;
    double reach; // of the points that matter, from the origin of the moving space
} Precision;

// Zero has everything keep still.
typedef struct Tracks {
    PoseTrack *of_node; // NULL if no node moves; a light's is of its light_place
    PoseTrack camera;   // with the axes right, up and forward of its CameraView
    Arena memory;
} Tracks;

// The stage must be at the shutter's opening, shapes and all, and is posed there again afterwards.
// All poses are in the scene's space.
bool tracks_sample(Tracks *tracks, Stage *stage, double exposure, Report *report);
void tracks_free(Tracks *tracks);
PoseTrack tracks_of_node(const Tracks *tracks, const Stage *stage, int node);

// At `step` of `step_count`, which is 0 or a power of two.
Affine track_at(PoseTrack track, uint32_t step, uint32_t step_count);
// A tenth of a pixel, for a shape with these bounds in its own space. They may be empty.
Precision track_precision(const Stage *stage, const Affine *place, Bounds bounds);
// Drops the poses that it can do without, and returns how many steps are left.
uint32_t track_simplify(Affine *poses, uint32_t step_count, Precision precision);

// Whether one of the steps, which have these lengths, is no motion but a jump, as at a step key.
bool track_jumps(const double *lengths, uint32_t step_count, uint32_t step);
