// What the camera's rays meet first, for compositing. The result depends on neither threads nor instruction
// set.
#pragma once

#include "base/cpu.h"
#include "render/settings.h"
#include "render/snapshot.h"

typedef enum { PASS_DEPTH, PASS_NORMAL, PASS_ALBEDO, PASS_MOTION, PASS_ID, PASS_COUNT } Pass;
#define PASS_NAMES "depth", "normal", "albedo", "motion", "id"

#define PASS_SKY_DEPTH 1e10F

// Normals and albedos are filtered and blurred like the picture, and are 0 where nothing is. The rest cannot
// be averaged, and are of the ray through each pixel's centre as the shutter opens:
//   depth   in x: along the line of sight, or in a panorama from the camera
//   motion  in x and y: pixels to the right and down, from the snapshot's opening to its close
//   id      in x: one more than the object's node, or 0
// Each has the size of the crop, or is empty. Zero holds none.
typedef struct Passes {
    Image images[PASS_COUNT];
} Passes;

typedef struct PassRequest {
    const Snapshot *snapshot;
    const ImageSettings *image;
    const RenderSettings *render;
    int frame;
    Pool *pool;
    Isa isa;
} PassRequest;

// Draws those with their bit in `wanted`, and leaves the others as they are.
void passes_draw(const PassRequest *request, unsigned wanted, Passes *passes);
void passes_free(Passes *passes);
