// Deformers change a shape's mesh, one after another, in the space of the object that lists them.
// Warps move each point by where it is alone. The others need more from the scene, and have their own
// headers.
#pragma once

#include "anim/muscle.h"
#include "anim/sheet.h"
#include "base/arena.h"

extern const ParamFamily DEFORMER_FAMILY;

enum { DEFORMERS_MAX = 100, DEFORMER_MAX_RESOLUTION = 2048 };

typedef struct Region {
    Vec3 center, radius;
    double softness;
} Region;

// Every deformer's struct starts with this.
typedef struct Deformer {
    int resolution;
    const Region *within; // NULL for everywhere
} Deformer;

extern const ParamType REGION_TYPE;

// clang-format off
#define DEFORMER_PARAMS(usual_resolution)                                                                    \
    {PARAM(Deformer, resolution, INT, usual_resolution,                                                      \
           "Long edges are split until about this many span the object; 0 leaves them"),                     \
     RANGE(0, DEFORMER_MAX_RESOLUTION)},                                                                     \
    {PARAM(Deformer, within, BLOCK, NULL, "The part that it acts on; by default all"),                       \
     .block = &REGION_TYPE, .flags = PARAM_OPTIONAL}
// clang-format on

typedef struct WarpInput {
    const void *values;
    Bounds bounds;   // of the undeformed object; not empty
    Spindle spindle; // for a bulge
} WarpInput;

typedef struct DeformerType {
    ParamType params; // first, so that the two types convert
    // A warp has both of these. `prepare` gives what `move` needs, or NULL if the object is too flat for it.
    const void *(*prepare)(const WarpInput *input, Arena *arena, Complaint *complaint);
    Vec3 (*move)(const void *prepared, Vec3 point);
    // Optional, where it costs less than three moves: the derivative at a point, with where it goes as the
    // origin.
    Affine (*linearize)(const void *prepared, Vec3 point);
} DeformerType;

#define DEFORMERS(X)                                                                                         \
    X(BEND)                                                                                                  \
    X(TWIST) X(TAPER) X(STRETCH) X(FFD) X(NOISE) X(WAVE) X(TRANSFORM) X(BULGE) X(MORPH) X(SKIN) X(DISPLACE)
#define DECLARE_DEFORMER(name) extern const DeformerType DEFORMER_##name;
DEFORMERS(DECLARE_DEFORMER)

typedef struct Bulge {
    Deformer common;
    NodeRef muscle;
    double reach;
} Bulge;

// How far beyond the edge of its range a warp should carry on as it does inside. Normals come from points a
// tenth of this apart, and those of a surface that ends on that edge must not feel what lies beyond.
double warp_margin(Bounds bounds);
// Normals follow the derivative of the warp, so they are exact however coarse the mesh is.
void warp_sheet(const DeformerType *type, const WarpInput *input, const void *prepared, Sheet *sheet);
// Moves the sheet to its spare positions, as far as the deformer's region lets it.
void deformer_commit(const Deformer *deformer, Sheet *sheet);
