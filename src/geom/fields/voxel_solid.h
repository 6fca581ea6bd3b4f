// The part of a volume that passes a threshold, as a solid that is traced through an octree.
#pragma once

#include "geom/fields/volume.h"
#include "geom/geometry.h"

// What a voxel keeps of the solid that it was made from.
typedef struct Finish {
    int piece;
    Float3 color;
} Finish;

typedef struct VoxelInput {
    const Volume *volume;
    Bounds box;       // that the volume fills; it has some size on each axis
    double threshold; // values from here up are solid; NaN for halfway between the lowest and the highest
    bool smooth;
    Bounds cutaway;
    List ramp;            // for the faces of the cutaway; with no stops, from dark at the threshold to white
    bool color_all;       // the ramp colours the other faces too
    const Volume *labels; // optional: each voxel's position in `finishes`
    List finishes;
} VoxelInput;

// It keeps nothing that the input points to. The geometry stays empty if nothing passes the threshold.
void voxel_solid_build(const VoxelInput *input, Geometry *geometry);
